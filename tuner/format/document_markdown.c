/* Markdown that MkDocs and CommonMark read alike. */
#include "tuner/format/document.h"

#include <ctype.h>
#include <string.h>

/* Python-Markdown takes a backslash before few characters, so the others become entities. */
static void text_write(const char *text, FILE *out)
{
    text += strspn(text, " ");
    const char *after_number = text + strspn(text, "0123456789");

    for (const char *c = text; *c; c++) {
        const bool opens_list = c == after_number && strchr(".)", *c) && (!c[1] || c[1] == ' ');

        if (strchr("<>&", *c))
            fputs(*c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;", out);
        else if (strchr("*_[]{}#", *c) || opens_list)
            fprintf(out, "\\%c", *c);
        else if (strchr("\\`|~^$", *c) || (c == text && ispunct((unsigned char)*c)))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    }
}

static void table_write(const struct table *table, FILE *out)
{
    if (table->caption && *table->caption) {
        fputs("**", out);
        text_write(table->caption, out);
        fputs("**\n\n", out);
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            fputs("| ", out);
            text_write(table_text(table, row, column), out);
            fputc(' ', out);
        }
        fputs("|\n", out);
        if (row)
            continue;
        ARRAY_FOREACH (const struct table_column, column, table->columns)
            fputs(column->alignment == ALIGN_RIGHT ? "|--:" : "|---", out);
        fputs("|\n", out);
    }
}

/* Longer than any run of backticks in the code. */
static void fence_write(const char *code, size_t least, FILE *out)
{
    size_t length = least, run = 0;

    for (const char *c = code; *c; c++) {
        run = *c == '`' ? run + 1 : 0;
        length += run == length;
    }
    while (length--)
        fputc('`', out);
}

static void source_write(const struct table *table, FILE *out)
{
    const char *padding = strchr(table->command, '`') ? " " : "";

    fputc('\n', out);
    text_write(table->source, out);
    fputs("\n" COMMAND_LEAD " ", out);
    fence_write(table->command, 1, out);
    fprintf(out, "%s%s%s", padding, table->command, padding);
    fence_write(table->command, 1, out);
    fputc('\n', out);
}

void block_write_markdown(const struct block *block, FILE *out)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        fprintf(out, "%.*s ", block->level, "###");
        text_write(block->text, out);
        break;
    case BLOCK_PARAGRAPH:
        text_write(block->text, out);
        break;
    case BLOCK_CODE:
        fence_write(block->text, 3, out);
        fprintf(out, "%s\n%s\n", block->language, block->text);
        fence_write(block->text, 3, out);
        break;
    case BLOCK_TABLE:
        table_write(block->table, out);
        if (block->table->source)
            source_write(block->table, out);
        return;
    }
    fputc('\n', out);
}

/* reStructuredText that needs only docutils. */
#include "tuner/format/document.h"

#include <ctype.h>
#include <string.h>

/* Returns the bytes written. */
static int text_write(const char *text, FILE *out)
{
    text += strspn(text, " ");
    const size_t first_word = strcspn(text, " ");
    /* An escaped space vanishes, and keeps what follows from opening a list, a directive or a rule. */
    const bool may_open_block =
        first_word && (!isalnum((unsigned char)*text) || strchr(".)", text[first_word - 1]));
    int length = fprintf(out, "%s", may_open_block ? "\\ " : "");

    for (const char *c = text; *c; c++) {
        /* A colon may start a link or a literal block. */
        const bool is_markup = strchr("\\*`_|@", *c) || (*c == ':' && c[1] != ' ');
        /* Sphinx would curl quotes, and make a dash of the hyphens before an option. */
        const bool is_typeset = strchr("\"'", *c) || (*c == '-' && c > text && c[-1] == '-');

        length += fprintf(out, "%s%c", is_markup || is_typeset ? "\\" : "", *c);
    }
    return length;
}

static void table_write(const struct table *table, FILE *out)
{
    fputs(table->caption ? ".. list-table:: " : ".. list-table::", out);
    text_write(table->caption ? table->caption : "", out);
    /* docutils refuses a table of headings alone. */
    fputs(table->cells.count ? "\n   :header-rows: 1\n\n" : "\n\n", out);
    for (size_t row = 0; row < table_row_count(table); row++)
        for (size_t column = 0; column < table->columns.count; column++) {
            const char *text = table_text(table, row, column);

            fprintf(out, "   %c -%s", column ? ' ' : '*', *text ? " " : "");
            text_write(text, out);
            fputc('\n', out);
        }
    if (table->source) {
        fputc('\n', out);
        text_write(table->source, out);
        fputs("\n" COMMAND_LEAD " :literal:`", out);
        for (const char *c = table->command; *c; c++)
            fprintf(out, "%s%c", strchr("\\`", *c) ? "\\" : "", *c);
        fputs("`\n", out);
    }
}

void block_write_rst(const struct block *block, FILE *out)
{
    switch (block->kind) {
    case BLOCK_HEADING: {
        const int length = text_write(block->text, out);

        fputc('\n', out);
        for (int i = 0; i < length; i++)
            fputc("=-~"[block->level - 1], out);
        break;
    }
    case BLOCK_PARAGRAPH:
        text_write(block->text, out);
        break;
    case BLOCK_CODE:
        fputs("::\n\n   ", out);
        for (const char *c = block->text; *c; c++)
            fprintf(out, "%c%s", *c, *c == '\n' && c[1] != '\n' ? "   " : "");
        break;
    case BLOCK_TABLE:
        table_write(block->table, out);
        return;
    }
    fputc('\n', out);
}

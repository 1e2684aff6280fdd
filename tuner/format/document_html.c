#include "tuner/format/document.h"

void html_write_text(const char *text, FILE *out)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;",
    };

    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < COUNT_OF(entities) && entities[*c])
            fputs(entities[*c], out);
        else
            fputc(*c, out);
}

static void element_write(const char *name, const char *attributes, const char *text, FILE *out)
{
    fprintf(out, "<%s%s>", name, attributes);
    html_write_text(text, out);
    fprintf(out, "</%s>", name);
}

static void table_write(const struct table *table, FILE *out)
{
    fputs("<table>", out);
    if (table->caption)
        element_write("caption", "", table->caption, out);
    for (size_t row = 0; row < table_row_count(table); row++) {
        fputs(row ? "<tr>" : "\n<thead><tr>", out);
        for (size_t column = 0; column < table->columns.count; column++)
            element_write(
                row ? "td" : "th",
                table->columns.items[column].alignment == ALIGN_RIGHT ? " style=\"text-align:right\"" : "",
                table_text(table, row, column), out);
        fputs(row ? "</tr>\n" : "</tr></thead>\n<tbody>\n", out);
    }
    fputs("</tbody></table>", out);
    if (table->source) {
        fputs("\n<p><small>", out);
        html_write_text(table->source, out);
        fputs(" " COMMAND_LEAD " ", out);
        element_write("code", "", table->command, out);
        fputs("</small></p>", out);
    }
}

void block_write_html(const struct block *block, FILE *out)
{
    static const char *const headings[DEEPEST_HEADING] = { "h1", "h2", "h3" };

    switch (block->kind) {
    case BLOCK_HEADING:
        element_write(headings[block->level - 1], "", block->text, out);
        break;
    case BLOCK_PARAGRAPH:
        element_write("p", "", block->text, out);
        break;
    case BLOCK_CODE:
        fputs("<pre>", out);
        element_write("code", "", block->text, out);
        fputs("</pre>", out);
        break;
    case BLOCK_TABLE:
        table_write(block->table, out);
        break;
    }
    fputc('\n', out);
}

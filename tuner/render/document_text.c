/* For a terminal. */
#include "tuner/render/document.h"

#include "tuner/render/prose.h"

#include <stdlib.h>

static void table_write(const struct table *table, FILE *out)
{
    size_t *widths = xcalloc(table->columns.count, sizeof *widths);

    for (size_t column = 0; column < table->columns.count; column++)
        widths[column] = table_column_width(table, column);
    if (table->caption)
        prose_print(out, 0, "%s", table->caption);
    for (size_t row = 0; row < table_row_count(table); row++) {
        int owed = 0; /* spaces, held back so that no line ends in them */

        for (size_t column = 0; column < table->columns.count; column++) {
            const char *text = table_text(table, row, column);
            const int padding = (int)(widths[column] - character_count(text));
            const bool is_right = table->columns.items[column].alignment == ALIGN_RIGHT;

            owed += 2 + (is_right ? padding : 0);
            if (*text) {
                fprintf(out, "%*s%s", owed, "", text);
                owed = 0;
            }
            owed += is_right ? 0 : padding;
        }
        fputc('\n', out);
    }
    free(widths);
}

void block_write_text(const struct block *block, FILE *out)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        fprintf(out, "%s\n", block->text);
        for (size_t i = character_count(block->text); i; i--)
            fputc(block->level == 1 ? '=' : '-', out);
        fputc('\n', out);
        break;
    case BLOCK_PARAGRAPH:
        prose_print(out, 0, "%s", block->text);
        break;
    case BLOCK_CODE:
        /* Not indented, so that a here-document can be pasted. */
        fprintf(out, "%s\n", block->text);
        break;
    case BLOCK_TABLE:
        table_write(block->table, out);
        break;
    }
}

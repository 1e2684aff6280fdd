/* For a terminal. */
#include "tuner/format/document.h"

#include "tuner/format/prose.h"

#include <limits.h>
#include <stdlib.h>

enum { LATEST_WRAPPED_COLUMN = 60 };

static void table_write(const struct table *table, FILE *out)
{
    size_t *widths = xcalloc(table->columns.count, sizeof *widths);

    for (size_t column = 0; column < table->columns.count; column++)
        widths[column] = table_column_width(table, column);
    if (table->caption)
        prose_print(out, 0, "%s", table->caption);
    for (size_t row = 0; row < table_row_count(table); row++) {
        struct text line;
        int indent = 0;

        text_open(&line);
        for (size_t column = 0; column < table->columns.count; column++) {
            const char *text = table_text(table, row, column);
            const int padding = (int)(widths[column] - character_count(text));
            const bool is_right = table->columns.items[column].alignment == ALIGN_RIGHT;

            indent = (int)ftell(line.out) + 2;
            fprintf(line.out, "  %*s%s%*s", is_right ? padding : 0, "", text, is_right ? 0 : padding, "");
        }
        /* The last column wraps, if the screen has room for it. */
        char *text = text_close(&line);
        prose_print(out, indent <= LATEST_WRAPPED_COLUMN ? indent + 2 : INT_MAX, "%s", text);
        free(text);
    }
    if (table->source) {
        prose_print(out, 0, "%s", table->source);
        fprintf(out, COMMAND_LEAD ": %s\n", table->command);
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

#include "tuner/format/document.h"

#include "tuner/format/csv.h"
#include "tuner/format/prose.h"

#include <assert.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void document_heading(struct document *document, int level, const char *format, ...)
{
    va_list args;

    assert(level >= 1 && level <= DEEPEST_HEADING);
    va_start(args, format);
    *ARRAY_APPEND(document->blocks) =
        (struct block){ .kind = BLOCK_HEADING, .text = prose_vformat(format, args), .level = level };
    va_end(args);
}

void document_paragraph(struct document *document, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    *ARRAY_APPEND(document->blocks) =
        (struct block){ .kind = BLOCK_PARAGRAPH, .text = prose_vformat(format, args) };
    va_end(args);
}

void document_notes(struct document *document, const struct strlist *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        document_paragraph(document, "Note: %s.", notes->items[i]);
}

void document_code(struct document *document, const char *language, const char *code)
{
    size_t length = strlen(code);

    while (length && isspace((unsigned char)code[length - 1]))
        length--;
    if (!length)
        return;
    *ARRAY_APPEND(document->blocks) = (struct block){ .kind = BLOCK_CODE,
                                                      .text = prose_tame(xstrndup(code, length)),
                                                      .language = language };
}

struct table *document_table(struct document *document, const char *caption)
{
    struct table *table = xcalloc(1, sizeof *table);

    table->caption = caption ? prose_flatten(xstrdup(caption)) : NULL;
    *ARRAY_APPEND(document->blocks) = (struct block){ .kind = BLOCK_TABLE, .table = table };
    return table;
}

static void table_destroy(struct table *table)
{
    if (!table)
        return;
    ARRAY_FOREACH (struct table_column, column, table->columns)
        free(column->heading);
    free(table->columns.items);
    free(table->caption);
    free(table->source);
    free(table->command);
    strlist_clear(&table->cells);
    free(table);
}

void document_remove_last(struct document *document)
{
    const struct block *block = &document->blocks.items[--document->blocks.count];

    free(block->text);
    table_destroy(block->table);
}

void document_clear(struct document *document)
{
    while (document->blocks.count)
        document_remove_last(document);
    free(document->blocks.items);
    *document = (struct document){ 0 };
}

void table_add_column(struct table *table, const char *heading, enum alignment alignment)
{
    assert(!table->cells.count);
    *ARRAY_APPEND(table->columns) = (struct table_column){ prose_flatten(xstrdup(heading)), alignment };
}

void table_add_columns(struct table *table, enum alignment alignment, const char *const *headings)
{
    for (; *headings; headings++)
        table_add_column(table, *headings, alignment);
}

void table_take_cell(struct table *table, char *text)
{
    strlist_take(&table->cells, prose_flatten(text));
}

void table_add_cell(struct table *table, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    strlist_take(&table->cells, prose_vformat(format, args));
    va_end(args);
}

void table_set_source(struct table *table, const char *source, const char *command)
{
    free(table->source);
    free(table->command);
    table->source = source ? prose_flatten(xstrdup(source)) : NULL;
    table->command = source ? prose_flatten(xstrdup(command)) : NULL;
}

size_t table_row_count(const struct table *table)
{
    assert(table->columns.count && table->cells.count % table->columns.count == 0);
    return 1 + table->cells.count / table->columns.count;
}

const char *table_text(const struct table *table, size_t row, size_t column)
{
    return row ? table->cells.items[(row - 1) * table->columns.count + column]
               : table->columns.items[column].heading;
}

size_t character_count(const char *utf8)
{
    size_t count = 0;

    for (const char *c = utf8; *c; c++)
        count += ((unsigned char)*c & 0xc0) != 0x80;
    return count;
}

size_t table_column_width(const struct table *table, size_t column)
{
    size_t width = 0;

    for (size_t row = 0; row < table_row_count(table); row++) {
        const size_t count = character_count(table_text(table, row, column));

        width = count > width ? count : width;
    }
    return width;
}

static void row_write_csv(const struct table *table, size_t row, FILE *out)
{
    for (size_t column = 0; column < table->columns.count; column++) {
        fputs(column ? "," : "", out);
        csv_write_text(table_text(table, row, column), out);
    }
    if (table->source) {
        fputc(',', out);
        csv_write_text(row ? table->source : "Source", out);
        fputc(',', out);
        csv_write_text(row ? table->command : COMMAND_LEAD, out);
    }
    fputc('\n', out);
}

static void tables_write_csv(const struct document *document, FILE *out)
{
    size_t tables = 0, written = 0;

    ARRAY_FOREACH (const struct block, block, document->blocks)
        tables += block->kind == BLOCK_TABLE;
    ARRAY_FOREACH (const struct block, block, document->blocks) {
        const struct table *table = block->table;

        if (!table)
            continue;
        fputs(written++ ? "\n" : "", out);
        if (tables > 1 && table->caption) {
            csv_write_text(table->caption, out);
            fputc('\n', out);
        }
        for (size_t row = 0; row < table_row_count(table); row++)
            row_write_csv(table, row, out);
    }
}

void document_write(const struct document *document, enum document_format format, FILE *out)
{
#define ADDRESS_OF(id, name, writer) writer,
    static void (*const writers[])(const struct block *, FILE *) = { DOCUMENT_FORMATS(ADDRESS_OF) };

    if (format == DOCUMENT_CSV) {
        tables_write_csv(document, out);
        return;
    }
    for (size_t i = 0; i < document->blocks.count; i++) {
        fputs(i ? "\n" : "", out);
        writers[format](&document->blocks.items[i], out);
    }
}

#include "tuner/tools/import/import_lines.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void log_note(struct log *log, size_t line, const char *format, ...)
{
    struct text text;
    va_list args;

    va_start(args, format);
    vfprintf(text_open(&text), format, args);
    va_end(args);
    *ARRAY_APPEND(log->notes) = (struct log_note){ line, line, text_close(&text) };
}

static int note_order(const void *left, const void *right)
{
    const struct log_note *a = left, *b = right;

    return a->first_line != b->first_line ? (a->first_line > b->first_line) - (a->first_line < b->first_line)
                                          : strcmp(a->reason, b->reason);
}

void log_tidy_notes(struct log *log)
{
    struct log_note *notes = log->notes.items;
    size_t kept = 0;

    if (notes)
        qsort(notes, log->notes.count, sizeof *notes, note_order);
    ARRAY_FOREACH (const struct log_note, note, log->notes)
        if (kept && note->first_line <= notes[kept - 1].last_line + 1 &&
            same_text(note->reason, notes[kept - 1].reason)) {
            notes[kept - 1].last_line = note->last_line;
            free(note->reason);
        } else
            notes[kept++] = *note;
    log->notes.count = kept;
}

struct log_table *log_add_table(struct log *log, size_t line, const char *benchmark, const char *suite)
{
    struct log_table *table = ARRAY_APPEND(log->tables);

    *table = (struct log_table){ .line = line, .benchmark = xstrdup(benchmark) };
    /* The suites time and average in different ways, so their figures must not share a cell. */
    strlist_addf(&table->parameters, "suite=%s", suite);
    return table;
}

void table_add_datatype(struct log_table *table, const char *name)
{
    const char *bare = name ? text_after(name, "MPI_") : NULL;
    const struct name datatype = name_of(bare ? bare : name ? name : "unknown");

    if (strstr(table->benchmark, "reduce") ||
        (name && !same_text(datatype.text, "char") && !same_text(datatype.text, "byte")))
        strlist_addf(&table->parameters, "datatype=%s", datatype.text);
}

bool table_continues(const struct log_table *table, size_t bytes, bool is_after_text)
{
    if (!table->rows.count)
        return true;
    const size_t last = table->rows.items[table->rows.count - 1].bytes;
    return bytes > last && (!is_after_text || !last || bytes == 2 * last);
}

void table_add_row(struct log *log, struct log_table *table, size_t line, struct log_row row)
{
    if (row.status == STATUS_OK && !isnormal(row.time_us))
        row = (struct log_row){ .bytes = row.bytes,
                                .status = STATUS_SKIPPED,
                                .detail = "the figure in the log is rounded to zero" };
    if (row.status == STATUS_WRONG)
        row = (struct log_row){ .bytes = row.bytes,
                                .status = STATUS_WRONG,
                                .detail = "the benchmark's validation failed" };
    if (row.status != STATUS_OK)
        log_note(log, line, "%s", row.detail);
    *ARRAY_APPEND(table->rows) = row;
}

static int table_order(const void *left, const void *right)
{
    const struct log_table *a = left, *b = right;

    return (a->line > b->line) - (a->line < b->line);
}

static const char *stray_line_describe(const struct log_line *line)
{
    if (line_is_numeric(line))
        return "figures that follow no heading of a table";
    if (strcasestr(line->text, "warn") || strcasestr(line->text, "error"))
        return "a warning or error; check that the run was what you meant";
    return "other text";
}

struct log log_parse(char *text, const char *path)
{
    struct log_lines lines = log_lines_split(text);
    struct log log = { 0 };

    osu_parse(&lines, path, &log);
    imb_parse(&lines, &log);
    ARRAY_FOREACH (const struct log_line, line, lines)
        if (!line->is_explained && !line->is_comment)
            log_note(&log, line->number, "%s", stray_line_describe(line));
    ARRAY_FOREACH (struct log_table, table, log.tables) {
        strlist_sort(&table->parameters);
        if (!table->rows.count)
            log_note(&log, table->line, "a table of %s with no rows", table->benchmark);
    }
    if (log.tables.items)
        qsort(log.tables.items, log.tables.count, sizeof *log.tables.items, table_order);
    log_tidy_notes(&log);
    free(lines.items);
    return log;
}

void log_clear(struct log *log)
{
    ARRAY_FOREACH (struct log_table, table, log->tables) {
        free(table->benchmark);
        strlist_clear(&table->parameters);
        free(table->rows.items);
    }
    ARRAY_FOREACH (struct log_note, note, log->notes)
        free(note->reason);
    free(log->tables.items);
    free(log->notes.items);
    strlist_clear(&log->assumptions);
    free(log->date);
    free(log->kernel);
    free(log->library);
    free(log->library_file);
    free(log->ucx);
    free(log->mpi);
}

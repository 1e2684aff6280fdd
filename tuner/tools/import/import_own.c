/* The records that mpituner-bench writes, as a log. They say by themselves what library and shape ran. */
#include "tuner/tools/import/import_lines.h"

#include "common/json.h"
#include "tuner/format/rows.h"
#include "tuner/mpi/family.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A column that only --format csv has. */
#define CSV_SIGN "overlap_percent"

enum { RECORD_FORMAT = 1 };

struct reader {
    struct log *log;
    size_t line;
    struct shape shape;
    size_t first_table;     /* of the run that is being read */
    size_t open_run;        /* the line of a run that has not ended; or 0 */
    struct strlist columns; /* of CSV, once its heading was read */
    char separator;
};

bool text_holds_records(const char *text)
{
    return strstr(text, "\"type\":\"run\"") || strstr(text, "\"type\": \"run\"") || strstr(text, CSV_SIGN);
}

/* "openmpi-4.1.4". The caller frees it. */
static char *library_name(const struct mpi_family *family, const char *library)
{
    const char *number = strrchr(library, ' ');

    return number && isdigit((unsigned char)number[1]) ? xformat("%s-%s", family->name, number + 1)
                                                       : xstrdup(family->name);
}

/* NULL unless it is one. The caller frees it. */
static char *date_read(const char *text)
{
    const char *end = text ? strptime(text, "%F", &(struct tm){ 0 }) : NULL;

    return end && !*end ? xstrdup(text) : NULL;
}

static void run_close(struct reader *reader)
{
    if (reader->open_run && !reader->columns.count)
        log_note(reader->log, reader->open_run, "the rest of a run that did not reach its end");
}

static int run_read(struct reader *reader, const cJSON *record, struct error *err)
{
    const int ranks = json_count(record, "ranks", 0), nodes = json_count(record, "nodes", 0);
    struct log *log = reader->log;
    char *library;

    if (json_count(record, "format", 0) > RECORD_FORMAT)
        return fail_input(err, "a later mpituner-bench wrote it; use the mpituner that came with that");
    if (!nodes || !ranks || ranks > MOST_RANKS || ranks % nodes)
        return fail_input(err, "\"ranks\" and \"nodes\" must be counts that give each node as many ranks");
    const struct mpi_family *family = mpi_family_find(json_text(record, "library"), &library);

    if (log->library) {
        const bool is_same = same_text(library, log->library) &&
                             same_text(json_text(record, "library_file"), log->library_file);

        free(library);
        if (!is_same)
            return fail_input(err, "a run of another library begins; keep a file for each");
    } else {
        log->library = library;
        log->mpi = library_name(family, library);
        log->library_file = xstrdup(json_text(record, "library_file"));
        log->ucx = xstrdup(json_text(record, "ucx"));
        log->date = date_read(json_text(record, "date"));
        log->method = json_count(record, "method", 0);
    }
    run_close(reader);
    reader->shape = (struct shape){ nodes, ranks / nodes, 1, 0, BUFFERS_HOST };
    reader->first_table = log->tables.count;
    reader->open_run = reader->line;
    return 0;
}

/* The last one, if this size continues it. */
static struct log_table *table_for(struct reader *reader, const cJSON *record, size_t bytes)
{
    struct log *log = reader->log;
    struct log_table table = { .line = reader->line, .shape = reader->shape };
    struct log_table *last =
        log->tables.count > reader->first_table ? &log->tables.items[log->tables.count - 1] : NULL;
    const cJSON *parameter;

    cJSON_ArrayForEach (parameter, json_get(record, "parameters"))
        if (parameter->string && cJSON_IsString(parameter))
            strlist_addf(&table.parameters, "%s=%s", parameter->string, parameter->valuestring);
    strlist_sort(&table.parameters);
    bool continues = last && same_text(last->benchmark, json_text(record, "benchmark")) &&
                     last->parameters.count == table.parameters.count && table_continues(last, bytes, false);

    for (size_t i = 0; continues && i < table.parameters.count; i++)
        continues = same_text(last->parameters.items[i], table.parameters.items[i]);
    if (continues) {
        strlist_clear(&table.parameters);
        return last;
    }
    table.benchmark = xstrdup(json_text(record, "benchmark"));
    last = ARRAY_APPEND(log->tables);
    *last = table;
    return last;
}

static void result_read(struct reader *reader, const cJSON *record)
{
    struct log_row row = { .bytes = (size_t)json_count(record, "bytes", 0) };

    if (!reader->open_run || !json_text(record, "benchmark") || json_count(record, "bytes", -1) < 0 ||
        !status_parse(json_text(record, "status"), &row.status))
        log_note(reader->log, reader->line, "a damaged record");
    else if (json_text(record, "algorithm") || json_text(record, "unit"))
        log_note(reader->log, reader->line, "no time of the library's own algorithm");
    else {
        struct log_table *table = table_for(reader, record, row.bytes);

        row.time_us = row.status == STATUS_OK ? fmax(0, json_number(record, "median_us", 0)) : 0;
        row.detail =
            row.status == STATUS_OK ? NULL : "the benchmark gave no time here, and its file says why";
        if (row.bytes && row.time_us > 0)
            table->messages =
                fmax(0, round(json_number(record, "mb_per_s", 0) * row.time_us / (double)row.bytes));
        table_add_row(reader->log, table, reader->line, row);
    }
}

static int json_line_read(struct reader *reader, const char *line, struct error *err)
{
    /* A launcher may have put its label before it. */
    const char *start = strchr(line, '{');
    cJSON *record = start ? json_parse(start, err) : NULL;
    const char *type = json_text(record, "type");
    const int rc = same_text(type, "run") ? run_read(reader, record, err) : 0;

    if (same_text(type, "result"))
        result_read(reader, record);
    else if (same_text(type, "end"))
        reader->open_run = 0;
    else if (!type)
        log_note(reader->log, reader->line, "%s", start ? "a damaged record" : "other text");
    cJSON_Delete(record);
    return rc;
}

/* Fails on a figure that a spreadsheet has written its own way. */
static int field_add(cJSON *record, const char *column, const char *field, struct error *err)
{
    static const char *const figures[] = {
        "bytes", "median_us", "mb_per_s", "nodes", "ranks", "method", NULL
    };
    struct strlist words = { 0 };
    char *end;

    if (is_one_of(column, figures)) {
        cJSON_AddNumberToObject(record, column, strtod(field, &end));
        return *end ? fail_input(err, "its %s, \"%.40s\", is not written like 1234.56", column, field) : 0;
    }
    if (!same_text(column, "parameters")) {
        json_add_text(record, column, field);
        return 0;
    }
    cJSON *parameters = checked(cJSON_AddObjectToObject(record, column));

    strlist_split(&words, field, " ");
    for (size_t i = 0; i < words.count; i++) {
        char *value = words.items[i];
        const char *name = strsep(&value, "=");

        json_add_text(parameters, name, value);
    }
    strlist_clear(&words);
    return 0;
}

/* A row holds the keys of both its result and its run. */
static int row_record_read(struct reader *reader, const struct strlist *fields, struct error *err)
{
    const struct reader before = *reader;
    cJSON *record = checked(cJSON_CreateObject());
    int rc = 0;

    for (size_t i = 0; i < fields->count && !rc; i++)
        rc = *fields->items[i] ? field_add(record, reader->columns.items[i], fields->items[i], err) : 0;
    rc = rc ? rc : run_read(reader, record, err);
    if (before.open_run && !shape_compare(&before.shape, &reader->shape))
        reader->first_table = before.first_table;
    if (!rc)
        result_read(reader, record);
    cJSON_Delete(record);
    return rc;
}

static int csv_line_read(struct reader *reader, const char *line, bool is_heading, struct error *err)
{
    struct strlist fields = { 0 };
    int rc = 0;

    if (is_heading) {
        run_close(reader);
        reader->open_run = 0;
        reader->separator = line[strcspn(line, ",;\t")];
    }
    row_read(&(struct row_reader){ .at = line, .separator = reader->separator },
             is_heading ? &reader->columns : &fields);
    const bool is_whole = fields.count == reader->columns.count;

    row_trim(&fields, 0);
    if (fields.count && is_whole)
        rc = row_record_read(reader, &fields, err);
    else if (fields.count)
        log_note(reader->log, reader->line, "a row that is cut short, or other text");
    strlist_clear(&fields);
    return rc;
}

int records_parse(const char *text, struct log *log, struct error *err)
{
    struct reader reader = { log, .line = 1 };
    int rc = 0;

    for (; *text && !rc; text = line_next(text), reader.line++) {
        char *line = xstrndup(text, strcspn(text, "\r\n"));
        const bool is_heading = strstr(line, CSV_SIGN) && !strpbrk(line, "{:") && strpbrk(line, ",;\t");

        if (line[strspn(line, " \t")] &&
            (is_heading || reader.columns.count ? csv_line_read(&reader, line, is_heading, err)
                                                : json_line_read(&reader, line, err)))
            rc = fail_within(err, "line %zu", reader.line);
        free(line);
    }
    run_close(&reader);
    if (!rc && !log->library)
        rc = fail_input(err, "%s",
                        reader.columns.count
                            ? "this CSV of mpituner-bench holds no whole row"
                            : "the records of mpituner-bench must stay one to a line, as it wrote them");
    strlist_clear(&reader.columns);
    return rc;
}

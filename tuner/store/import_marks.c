#include "tuner/store/import_marks.h"

#include "common/file.h"
#include "common/hash.h"
#include "tuner/store/capacity.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

/* A short table is told by the one before it too. */
static uint64_t figures_hash(const struct log_table *table, uint64_t previous)
{
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%s %" PRIx64, table->benchmark, table->rows.count < TELLING_ROWS ? previous : 0);
    for (size_t i = 0; i < table->parameters.count; i++)
        fprintf(out, " %s", table->parameters.items[i]);
    ARRAY_FOREACH (const struct log_row, row, table->rows)
        fprintf(out, " %zu %.9e", row->bytes, row->time_us);
    char *figures = text_close(&text);
    const uint64_t hash = hash_text(figures);
    free(figures);
    return hash;
}

struct mark *marks_of(const struct imported_file *file, const struct import_request *request)
{
    struct mark *marks = xcalloc(file->log.tables.count, sizeof *marks);
    char *settings = candidate_label(&request->candidate);
    uint64_t hash = 0;

    for (size_t i = 0; i < file->log.tables.count; i++) {
        char *label = xformat("%d %d %s\n%s", file->shapes[i].nodes, file->shapes[i].ranks_per_node,
                              request->mpi, settings);

        hash = figures_hash(&file->log.tables.items[i], hash);
        snprintf(marks[i].text, sizeof marks[i].text, "%016" PRIx64 "-%016" PRIx64, hash, hash_text(label));
        free(label);
    }
    free(settings);
    return marks;
}

static int whole_order(const void *left, const void *right)
{
    return strcmp(left, right);
}

static int figures_order(const void *left, const void *right)
{
    return strncmp(left, right, HASH_DIGITS);
}

bool marks_add(struct marks *marks, const struct mark *mark)
{
    if (tfind(mark->text, &marks->whole, whole_order))
        return false;
    char *copy = xstrdup(mark->text);
    checked(tsearch(copy, &marks->whole, whole_order));
    checked(tsearch(copy, &marks->figures, figures_order));
    return true;
}

bool marks_contradict(const struct marks *marks, const struct mark *mark)
{
    return tfind(mark->text, &marks->figures, figures_order) &&
           !tfind(mark->text, &marks->whole, whole_order);
}

static void record_read(const char *line, struct marks *marks)
{
    struct error torn; /* loading the results has refused any other damage */
    cJSON *record = json_parse(line, &torn);
    struct strlist texts = { 0 };

    if (record)
        json_read_strings(json_get(record, MARKS_KEY), &texts);
    for (size_t i = 0; i < texts.count; i++) {
        struct mark mark;

        snprintf(mark.text, sizeof mark.text, "%s", texts.items[i]);
        marks_add(marks, &mark);
    }
    strlist_clear(&texts);
    cJSON_Delete(record);
}

int marks_load(const struct results *results, struct marks *marks, struct error *err)
{
    for (size_t i = 0; i < results->allocations.count; i++) {
        char *path = xformat("%s/journal-%s.jsonl", results->directory, results->allocations.items[i]);
        char *text = file_read(path, MOST_RESULTS_BYTES, NULL, err);

        free(path);
        if (!text)
            return -1;
        for (char *rest = text; rest;)
            record_read(strsep(&rest, "\n"), marks);
        free(text);
    }
    return 0;
}

static void leave_alone(void *shared)
{
    (void)shared;
}

void marks_clear(struct marks *marks)
{
    tdestroy(marks->figures, leave_alone);
    tdestroy(marks->whole, free);
    *marks = (struct marks){ 0 };
}

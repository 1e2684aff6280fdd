#include "tuner/tools/import/import_marks.h"

#include "common/hash.h"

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

struct marks marks_gather(const struct results *results)
{
    struct marks marks = { 0 };
    struct mark mark;

    ARRAY_FOREACH (struct target *const, target, results->targets)
        ARRAY_FOREACH (const struct launch, launch, (*target)->launches)
            for (size_t i = 0; i < launch->marks.count; i++) {
                snprintf(mark.text, sizeof mark.text, "%s", launch->marks.items[i]);
                marks_add(&marks, &mark);
            }
    return marks;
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

#include "tuner/tools/import/import_known.h"

#include <stdlib.h>

#define STORED_PRECISION 1e-9

struct figure {
    const struct target *target; /* NULL if the results have none of its shape yet */
    uint32_t cell;
    double value;        /* 0 for a gap */
    struct log_row *row; /* of the file; NULL for a stored figure */
    size_t place;        /* in the file */
};

/* Those of one log. */
struct figures {
    struct figure *items;
    size_t count;
    int launches;
};

static int figure_compare(const struct figure *a, const struct figure *b, double precision)
{
    if (a->target != b->target)
        return (uintptr_t)a->target < (uintptr_t)b->target ? -1 : 1;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return (a->value > b->value * (1 + precision)) - (a->value < b->value * (1 - precision));
}

static int figure_order(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    const int order = figure_compare(a, b, 0);

    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static void figures_sort(struct figures *figures)
{
    if (figures->count)
        qsort(figures->items, figures->count, sizeof *figures->items, figure_order);
}

/* Both are sorted. A stored figure matches one row only, since a log's repeats may print the same. */
static size_t figures_match(const struct figures *file, const struct figures *stored, bool sets_known)
{
    size_t shared = 0;

    for (size_t i = 0, j = 0; i < file->count && j < stored->count;) {
        const int order = figure_compare(&file->items[i], &stored->items[j], STORED_PRECISION);

        shared += !order;
        file->items[i].row->is_known |= sets_known && !order;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

/* One for each allocation. The caller frees them, and their items. */
static struct figures *stored_gather(const struct results *results, const struct import_request *request)
{
    struct figures *logs = xcalloc(results->allocations.count, sizeof *logs);

    ARRAY_FOREACH (struct target *const, target, results->targets) {
        const ptrdiff_t wanted = same_text((*target)->mpi, request->mpi)
                                     ? target_find_candidate(*target, &request->candidate)
                                     : -1;

        ARRAY_FOREACH (const struct launch, launch, (*target)->launches) {
            struct figures *log = &logs[launch->allocation];

            if ((ptrdiff_t)launch->candidate != wanted)
                continue;
            log->launches++;
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                *ARRAY_APPEND(*log) = (struct figure){ *target, timing->cell, timing->value, NULL, 0 };
            ARRAY_FOREACH (const struct gap, gap, launch->gaps)
                *ARRAY_APPEND(*log) = (struct figure){ *target, gap->cell, 0, NULL, 0 };
        }
    }
    return logs;
}

struct overlap overlap_find(const struct results *results, const struct import_request *request,
                            struct log *log)
{
    struct figures *logs = stored_gather(results, request), file = { 0 };
    struct overlap overlap = { 0 };
    size_t most_shared = 0, place = 0;

    ARRAY_FOREACH (struct log_table, table, log->tables) {
        const struct target *target = results_find_target(results, request->mpi, &table->shape);

        ARRAY_FOREACH (struct log_row, row, table->rows) {
            row->is_known = false;
            *ARRAY_APPEND(file) = (struct figure){ target, row->cell, row->time_us, row, place++ };
        }
    }
    figures_sort(&file);
    for (size_t i = 0; i < results->allocations.count; i++) {
        figures_sort(&logs[i]);
        const size_t shared = figures_match(&file, &logs[i], false);
        const bool is_same_log = shared == logs[i].count || shared == file.count;

        if (is_same_log)
            figures_match(&file, &logs[i], true);
        if (is_same_log && shared > most_shared) {
            most_shared = shared;
            overlap = (struct overlap){ results->allocations.items[i], logs[i].launches };
        }
        free(logs[i].items);
    }
    free(logs);
    free(file.items);
    return overlap;
}

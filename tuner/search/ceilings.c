#include "tuner/search/ceilings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_LOAD_BYTES (4.0 * 1024 * 1024)
/* A root that alone holds a block of every rank has its node's memory and adapter to itself. */
#define LONE_ROOT_EASE 16

bool ceilings_apply(const struct search *search)
{
    const struct plan *plan = search->plan;

    return shape_is_large(&search->target->shape) && plan->sizes.count > FEW_SIZES && !plan->profile &&
           !plan_has_application(plan);
}

/* By the name's stem, which all forms of a collective share. */
double benchmark_load(const char *benchmark, const struct shape *shape)
{
    if (!shape_is_large(shape) || strstr(benchmark, "neighbor") || strstr(benchmark, "reduce"))
        return 1;
    if (strstr(benchmark, "alltoall") || strstr(benchmark, "allgather"))
        return shape_ranks(shape);
    return strstr(benchmark, "gather") || strstr(benchmark, "scatter")
               ? (double)shape_ranks(shape) / LONE_ROOT_EASE
               : 1;
}

/* At the rate of the largest size in the default's first launch. */
static double bytes_within_time(const struct search *search, const char *benchmark)
{
    const struct launch *first = NULL;
    double largest = 0, bytes = INFINITY;

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        if (!first && launch->candidate == DEFAULT_CANDIDATE && launch->status == STATUS_OK)
            first = launch;
    for (size_t i = 0; first && i < first->timings.count; i++) {
        const struct timing *timing = &first->timings.items[i];
        const struct cell *cell = &search->results->cells.items[timing->cell];

        if (same_text(cell->benchmark, benchmark) && (double)cell->bytes > largest) {
            largest = (double)cell->bytes;
            bytes = largest * MOST_CELL_TIME_S * 1e6 / timing->value;
        }
    }
    return bytes;
}

size_t ceiling_bytes(const struct search *search, const char *benchmark)
{
    const struct sizes *sizes = &search->plan->sizes;
    const double load = benchmark_load(benchmark, &search->target->shape),
                 most = ceilings_apply(search) ? fmin(load > 1 ? MOST_LOAD_BYTES / load : INFINITY,
                                                      bytes_within_time(search, benchmark))
                                               : INFINITY;
    size_t at = sizes->count - 1;

    while (at && (double)sizes->items[at] > most)
        at--;
    return sizes->items[at];
}

void ceilings_describe(const struct search *search, struct strlist *notes)
{
    const struct plan *plan = search->plan;
    struct strlist limits = { 0 };

    for (size_t i = 0; ceilings_apply(search) && i < plan->benchmarks.count; i++) {
        const size_t bytes = ceiling_bytes(search, plan->benchmarks.items[i]);

        if (bytes < plan->sizes.items[plan->sizes.count - 1])
            strlist_addf(&limits, "%s at %s", plan->benchmarks.items[i], bytes_format(bytes).text);
    }
    char *list = strlist_join(&limits, ", ");

    if (limits.count)
        strlist_addf(notes,
                     "to save time on %d ranks, sizes end early: %s. A plan with at most %d sizes measures "
                     "them all",
                     shape_ranks(&search->target->shape), list, FEW_SIZES);
    free(list);
    strlist_clear(&limits);
}

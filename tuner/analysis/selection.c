#include "tuner/analysis/selection.h"

#include "tuner/analysis/carry_over.h"
#include "tuner/model/paths.h"

#include <math.h>
#include <stdlib.h>

static const struct dimension {
    const char *option;
    size_t offset;
} dimensions[] = {
    { "--nodes", offsetof(struct shape, nodes) },
    { "--ranks-per-node", offsetof(struct shape, ranks_per_node) },
    { "--threads-per-rank", offsetof(struct shape, threads_per_rank) },
    { "--gpus-per-node", offsetof(struct shape, gpus_per_node) },
};

static int count_along(const struct shape *shape, const struct dimension *dimension)
{
    return *(const int *)((const char *)shape + dimension->offset);
}

static bool shape_matches(const struct shape *shape, const struct shape *wanted)
{
    for (const struct dimension *dimension = dimensions; dimension < dimensions + COUNT_OF(dimensions);
         dimension++)
        if (count_along(wanted, dimension) != ANY_COUNT &&
            count_along(wanted, dimension) != count_along(shape, dimension))
            return false;
    return true;
}

static bool library_matches(const struct target *target, const struct wanted *wanted)
{
    return !wanted->mpi || same_text(wanted->mpi, target->mpi);
}

/* The wanted shape, with what it leaves open taken from `measured`. */
static struct shape shape_completed(const struct shape *wanted, const struct shape *measured)
{
    struct shape shape = *wanted;

    for (const struct dimension *dimension = dimensions; dimension < dimensions + COUNT_OF(dimensions);
         dimension++)
        if (count_along(wanted, dimension) == ANY_COUNT)
            *(int *)((char *)&shape + dimension->offset) = count_along(measured, dimension);
    return shape;
}

static void nearest_select(const struct results *results, const struct wanted *wanted,
                           struct selection *selection)
{
    const struct shape *nearest = NULL;
    double least = INFINITY;

    ARRAY_FOREACH (struct target *const, target, results->targets) {
        const struct shape asked = shape_completed(&wanted->shape, &(*target)->shape);
        const double distance = shape_distance(&asked, &(*target)->shape);

        if (library_matches(*target, wanted) && distance <= least) { /* of two equally near, the larger */
            nearest = &(*target)->shape;
            least = distance;
        }
    }
    ARRAY_FOREACH (struct target *const, target, results->targets)
        if (nearest && library_matches(*target, wanted) && !shape_compare(nearest, &(*target)->shape)) {
            const struct shape asked = shape_completed(&wanted->shape, nearest);
            struct advice *advice = ARRAY_APPEND(selection->advice);

            *advice = advice_derive(results, *target);
            advice->is_nearest = true;
            carry_over_doubts(advice, &asked, &advice->notes);
        }
}

int selection_make(const struct results *results, const struct wanted *wanted, struct selection *selection,
                   struct error *err)
{
    *selection =
        (struct selection){ .results = results, .tuning_directory = sweep_tuning_directory(results) };
    if (results_check_library(results, wanted->mpi, err))
        return -1;
    ARRAY_FOREACH (struct target *const, target, results->targets)
        if (library_matches(*target, wanted) && shape_matches(&(*target)->shape, &wanted->shape))
            *ARRAY_APPEND(selection->advice) = advice_derive(results, *target);
    if (!selection->advice.count)
        nearest_select(results, wanted, selection);
    const struct advice *advice = selection->advice.items;
    for (size_t first = 0, end = 0; first < selection->advice.count; first = end) {
        while (end < selection->advice.count &&
               !shape_compare(&advice[first].target->shape, &advice[end].target->shape))
            end++;
        if (end - first > 1)
            *ARRAY_APPEND(selection->choices) = library_choice_make(results, &advice[first], end - first);
    }
    return 0;
}

void selection_clear(struct selection *selection)
{
    ARRAY_FOREACH (struct advice, advice, selection->advice)
        advice_clear(advice);
    ARRAY_FOREACH (struct library_choice, choice, selection->choices)
        library_choice_clear(choice);
    free(selection->choices.items);
    free(selection->advice.items);
    free(selection->tuning_directory);
    strlist_clear(&selection->notes);
    *selection = (struct selection){ 0 };
}

/* Adds "--option a|b" if there is more than one value. Clears `values`. */
static void choice_add(const char *option, struct strlist *values, struct strlist *choices)
{
    char *list = strlist_join(values, "|");

    if (values->count > 1)
        strlist_addf(choices, "%s %s", option, list);
    free(list);
    strlist_clear(values);
}

int selection_check_single(const struct selection *selection, struct error *err)
{
    struct strlist choices = { 0 }, values = { 0 };

    if (selection->advice.count == 1)
        return 0;
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        strlist_add_once(&values, advice->target->mpi);
    choice_add("--mpi", &values, &choices);
    for (const struct dimension *dimension = dimensions; dimension < dimensions + COUNT_OF(dimensions);
         dimension++) {
        ARRAY_FOREACH (const struct advice, advice, selection->advice) {
            char count[16];

            snprintf(count, sizeof count, "%d", count_along(&advice->target->shape, dimension));
            strlist_add_once(&values, count);
        }
        choice_add(dimension->option, &values, &choices);
    }
    char *list = strlist_join(&choices, " and ");
    fail_input(err, "this format holds one piece of advice, and there are %zu; choose with %s",
               selection->advice.count, list);
    free(list);
    strlist_clear(&choices);
    return -1;
}

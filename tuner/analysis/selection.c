#include "tuner/analysis/selection.h"

#include "tuner/analysis/carry_over.h"
#include "tuner/analysis/completion.h"
#include "tuner/model/paths.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *option;
    size_t offset;
} dimensions[DIMENSION_COUNT] = {
    { "--nodes", offsetof(struct shape, nodes) },
    { "--ranks-per-node", offsetof(struct shape, ranks_per_node) },
    { "--threads-per-rank", offsetof(struct shape, threads_per_rank) },
    { "--gpus-per-node", offsetof(struct shape, gpus_per_node) },
};

static int *count_along(struct shape *shape, enum dimension dimension)
{
    return (int *)((char *)shape + dimensions[dimension].offset);
}

void wanted_options(const struct wanted *wanted, struct strlist *words)
{
    if (wanted->mpi) {
        strlist_add(words, "--mpi");
        strlist_add(words, wanted->mpi);
    }
    for (enum dimension i = 0; i < DIMENSION_COUNT; i++)
        if (wanted->counts[i].is_given) {
            strlist_add(words, dimensions[i].option);
            strlist_addf(words, "%d", wanted->counts[i].count);
        }
    if (wanted->buffers.is_given) {
        strlist_add(words, "--buffers");
        strlist_add(words, buffers_names[wanted->buffers.count]);
    }
}

/* The wanted shape, with what it leaves open taken from `shape`. */
static struct shape shape_asked(const struct wanted *wanted, struct shape shape)
{
    for (enum dimension i = 0; i < DIMENSION_COUNT; i++)
        if (wanted->counts[i].is_given)
            *count_along(&shape, i) = wanted->counts[i].count;
    return shape;
}

/* NAN for another library, or other buffers. */
static double distance_from(const struct wanted *wanted, const struct target *target)
{
    const struct shape asked = shape_asked(wanted, target->shape);

    if (wanted->buffers.is_given && wanted->buffers.count != (int)target->shape.buffers)
        return NAN;
    return !wanted->mpi || same_text(wanted->mpi, target->mpi) ? shape_distance(&asked, &target->shape) : NAN;
}

static void advice_select(const struct wanted *wanted, struct selection *selection)
{
    struct shape nearest = { 0 };
    double least = INFINITY;

    ARRAY_FOREACH (struct target *const, target, selection->results->targets)
        if (distance_from(wanted, *target) <= least) { /* of two equally near, the larger */
            nearest = (*target)->shape;
            least = distance_from(wanted, *target);
        }
    ARRAY_FOREACH (struct target *const, target, selection->results->targets) {
        if (distance_from(wanted, *target) != least ||
            (least > 0 && !shape_is_same_job(&nearest, &(*target)->shape)))
            continue;
        const struct shape asked = shape_asked(wanted, (*target)->shape);
        struct advice *advice = ARRAY_APPEND(selection->advice);

        *advice = advice_derive(selection->results, *target);
        advice->is_nearest = least > 0;
        if (advice->is_nearest)
            carry_over(advice, &asked);
    }
}

static void waiting_note(struct selection *selection)
{
    ARRAY_FOREACH (const int, nodes, selection->plan->nodes) {
        struct completion completion = completion_at(selection->results, selection->plan, *nodes);

        if (!completion.launches && !completion.shortfalls.count)
            strlist_addf(&selection->notes,
                         "not known yet: anything about %d node%s, where nothing has been measured; see "
                         "`mpituner status`",
                         *nodes, plural((size_t)*nodes));
        completion_clear(&completion);
    }
}

/* Adds the choice among the advice that took turns with `first`, unless an earlier piece did too. */
static void layouts_add(struct selection *selection, const struct advice *first)
{
    ARRAY_OF(struct advice) rivals = { 0 };
    bool is_first = true, has_other_shape = false;

    ARRAY_FOREACH (const struct advice, other, selection->advice)
        if (plan_compares_shapes(selection->plan, &other->target->shape, &first->target->shape)) {
            *ARRAY_APPEND(rivals) = *other;
            is_first &= other >= first;
            has_other_shape |= shape_compare(&other->target->shape, &first->target->shape) != 0;
        }
    if (is_first && has_other_shape)
        *ARRAY_APPEND(selection->layouts) =
            library_choice_make(selection->results, rivals.items, rivals.count);
    else
        free(rivals.items);
}

int selection_make(const struct results *results, struct plan *plan, const struct wanted *wanted,
                   struct selection *selection, struct error *err)
{
    *selection =
        (struct selection){ results, plan, plan && plan_has_application(plan) ? &plan->application : NULL,
                            .tuning_directory = sweep_tuning_directory(results) };
    if (results_check_library(results, wanted->mpi, err))
        return -1;
    advice_select(wanted, selection);
    if (wanted->buffers.is_given && !selection->advice.count)
        return fail_input(err, "nothing was tuned with %s buffers; a plan asks for that with \"buffers\"",
                          buffers_titles[wanted->buffers.count]);
    const struct advice *advice = selection->advice.items;
    for (size_t first = 0, end = 0; first < selection->advice.count; first = end) {
        while (end < selection->advice.count &&
               !shape_compare(&advice[first].target->shape, &advice[end].target->shape))
            end++;
        if (end - first > 1)
            *ARRAY_APPEND(selection->choices) = library_choice_make(results, &advice[first], end - first);
    }
    for (size_t i = 0; selection->application && i < selection->advice.count; i++)
        layouts_add(selection, &advice[i]);
    if (plan)
        waiting_note(selection);
    return 0;
}

void selection_measure(struct selection *selection)
{
    selection->series = series_list_make(&selection->results->cells);
    ARRAY_FOREACH (struct advice, advice, selection->advice)
        measurements_add(selection->results, &selection->series, advice);
}

const struct advice *selection_counterpart(const struct selection *selection, const struct advice *advice)
{
    const struct target *own = advice->target;

    ARRAY_FOREACH (const struct advice, other, selection->advice)
        if (!other->target->shape.buffers != !own->shape.buffers &&
            shape_is_same_job(&other->target->shape, &own->shape) && same_text(other->target->mpi, own->mpi))
            return other;
    return NULL;
}

void selection_clear(struct selection *selection)
{
    ARRAY_FOREACH (struct advice, advice, selection->advice) {
        measurements_destroy(advice);
        advice_clear(advice);
    }
    ARRAY_FOREACH (struct library_choice, choice, selection->choices)
        library_choice_clear(choice);
    ARRAY_FOREACH (struct library_choice, choice, selection->layouts) {
        free((struct advice *)choice->advice.items);
        library_choice_clear(choice);
    }
    free(selection->layouts.items);
    free(selection->choices.items);
    free(selection->advice.items);
    free(selection->tuning_directory);
    series_list_clear(&selection->series);
    strlist_clear(&selection->notes);
    plan_destroy(selection->plan);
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
    for (enum dimension i = 0; i < DIMENSION_COUNT; i++) {
        ARRAY_FOREACH (const struct advice, advice, selection->advice) {
            struct shape shape = advice->target->shape;
            char count[16];

            snprintf(count, sizeof count, "%d", *count_along(&shape, i));
            strlist_add_once(&values, count);
        }
        choice_add(dimensions[i].option, &values, &choices);
    }
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        strlist_add_once(&values, buffers_names[advice->target->shape.buffers]);
    choice_add("--buffers", &values, &choices);
    char *list = strlist_join(&choices, " and ");
    fail_input(err, "this format holds one piece of advice, and there are %zu; choose with %s",
               selection->advice.count, list);
    free(list);
    strlist_clear(&choices);
    return -1;
}

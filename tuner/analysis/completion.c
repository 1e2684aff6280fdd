#include "tuner/analysis/completion.h"

#include "tuner/judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool awaits_turns(const struct results *results, const struct plan *plan, const struct target *target)
{
    ARRAY_FOREACH (struct target *const, other, results->targets)
        if (*other != target && plan_compares_shapes(plan, &(*other)->shape, &target->shape) &&
            (*other)->ending == ENDING_COMPLETE)
            return target_default_launches(target, STAGE_LIBRARIES) < LEAST_ROUNDS;
    return false;
}

/* From its note, which is all that is stored. 0 if there is none, or if a confirmation was cut short, since
 * that goes on under any budget. */
static double wanted_budget(const struct target *target)
{
    static const char before[] = "; raise the budget to ";
    const char *note = target->ending == ENDING_OUT_OF_BUDGET ? target->ending_note : NULL;
    const char *start = note && !strstr(note, "to finish confirming") ? strstr(note, before) : NULL;
    const char *end = start ? strstr(start, " or more") : NULL;
    struct error unreadable;
    double seconds = 0;

    if (!end)
        return 0;
    char *text = xstrndup(start + strlen(before), (size_t)(end - start) - strlen(before));
    duration_parse(text, &seconds, &unreadable);
    free(text);
    return seconds;
}

static void target_account(const struct results *results, const struct plan *plan,
                           const struct target *target, struct completion *completion)
{
    bool *reported = xcalloc(target->candidates.count, sizeof *reported);

    completion->searches++;
    completion->finished += target->ending == ENDING_COMPLETE && !awaits_turns(results, plan, target);
    completion->starved += wanted_budget(target) > 0;
    completion->wanted_budget_s = fmax(completion->wanted_budget_s, wanted_budget(target));
    completion->launches += target->launches.count;
    completion->seconds += target_seconds(target);
    if (target->ending == ENDING_OUT_OF_BUDGET && target->ending_note)
        strlist_addf(&completion->shortfalls, "%s on %s: %s", target->mpi, shape_format(&target->shape).text,
                     target->ending_note);
    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (!status_is_fault(launch->status) || reported[launch->candidate])
            continue;
        char *label = candidate_summary(&target->candidates.items[launch->candidate]);
        strlist_addf(&completion->failures, "%s, %s: %s: %s", target->mpi, label,
                     status_names[launch->status], launch->detail);
        reported[launch->candidate] = true;
        free(label);
    }
    free(reported);
}

static double latest_budget(const struct results *results, const struct plan *plan, int nodes)
{
    const struct survey *latest = NULL;

    ARRAY_FOREACH (struct target *const, target, results->targets)
        ARRAY_FOREACH (const struct survey, survey, (*target)->surveys)
            if ((*target)->shape.nodes == nodes && survey->budget_s > 0 &&
                (!latest || strverscmp(survey->allocation, latest->allocation) > 0))
                latest = survey;
    return latest ? latest->budget_s : plan->budget_s;
}

/* 0 if it has made no estimate. */
static double expected_seconds(const struct target *target)
{
    const struct launch *latest = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        latest = launch->expected_s > 0 ? launch : latest;
    return target->ending == ENDING_COMPLETE ? target_seconds(target)
           : latest                          ? fmax(latest->expected_s, target_seconds(target))
                                             : 0;
}

/* A search that has not begun is taken to last as long as the others. */
static double seconds_left(const struct results *results, int nodes, const struct completion *completion)
{
    double sum_s = 0, estimates = 0;

    ARRAY_FOREACH (struct target *const, target, results->targets) {
        const double expected_s = (*target)->shape.nodes == nodes ? expected_seconds(*target) : 0;

        sum_s += expected_s;
        estimates += expected_s > 0;
    }
    if (completion->finished == completion->searches)
        return 0;
    return estimates > 0
               ? fmax(0, fmin(sum_s / estimates * (double)completion->searches, completion->budget_s) -
                             completion->seconds)
               : NAN;
}

struct completion completion_at(const struct results *results, const struct plan *plan, int nodes)
{
    struct completion completion = { .budget_s = latest_budget(results, plan, nodes) };
    const struct shapes shapes = plan_shapes(plan, nodes, 1);

    ARRAY_FOREACH (struct target *const, target, results->targets)
        if ((*target)->shape.nodes == nodes)
            target_account(results, plan, *target, &completion);
    if (completion.searches < shapes.count * plan->libraries.count)
        completion.searches = shapes.count * plan->libraries.count;
    completion.left_s = seconds_left(results, nodes, &completion);
    free(shapes.items);
    return completion;
}

void completion_clear(struct completion *completion)
{
    strlist_clear(&completion->failures);
    strlist_clear(&completion->shortfalls);
}

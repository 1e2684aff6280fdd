#include "tuner/analysis/advice.h"

#include <stdlib.h>
#include <string.h>

#include "tuner/analysis/imported.h"
#include "tuner/judge/conclusion.h"
#include "tuner/model/tunables.h"

static void order_note(const struct candidate *candidate, struct advice *advice)
{
    struct strlist reductions = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_ALGORITHM &&
            (strstr(setting->name, "reduce") || strstr(setting->name, "scan")))
            strlist_add_once(&reductions, setting->name);
    char *names = strlist_join(&reductions, ", ");
    if (reductions.count)
        strlist_addf(&advice->notes,
                     "the rules for %s can change the order, and so the rounding, of floating-point sums",
                     names);
    free(names);
    strlist_clear(&reductions);
}

static void allocator_note(struct advice *advice)
{
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings)
        if (variable_acts_on_program(advised->setting->name) && !advice->verdict->is_on_application)
            strlist_addf(&advice->notes,
                         "%s acts on the whole program, not on MPI alone; \"application\" in a plan confirms "
                         "it on yours",
                         advised->setting->name);
}

/* Where UCX has GPU transports, no list without them is advised. Elsewhere, naming them would make every rank
 * print a warning. */
static void gpu_transports_note(struct advice *advice)
{
    const struct setting *list =
        candidate_find(&advice->target->candidates.items[advice->candidate], KNOB_VARIABLE, "UCX_TLS");

    advice->may_crash_gpu_jobs = list && !target_survey(advice->target)->vets_gpus &&
                                 !ucx_tls_keeps(list->value, BUFFERS_CUDA, "copy") &&
                                 !ucx_tls_keeps(list->value, BUFFERS_ROCM, "copy");
    if (advice->may_crash_gpu_jobs)
        strlist_add(&advice->notes,
                    "this UCX_TLS has no GPU transport and would crash a program that passes GPU buffers, so "
                    "it is not set where there are GPUs; sweep on such nodes for their own advice");
}

static void skipped_sizes_note(const struct results *results, struct advice *advice)
{
    ARRAY_FOREACH (const struct launch, launch, advice->target->launches) {
        if (launch->candidate != DEFAULT_CANDIDATE || launch->status != STATUS_OK)
            continue;
        if (launch->gaps.count) {
            const struct cell *cell = &results->cells.items[launch->gaps.items[0].cell];

            strlist_addf(&advice->notes, "%zu of %zu timings were skipped, such as %s at %s: %s",
                         launch->gaps.count, launch->gaps.count + launch->timings.count, cell->benchmark,
                         bytes_format(cell->bytes).text, launch->gaps.items[0].detail);
        }
        return;
    }
}

static struct advice measured_advice(const struct results *results, const struct target *target)
{
    const struct survey *survey = target_survey(target);
    struct advice advice = { .target = target, .recipe = &survey->recipe, .verdict = target->verdict };

    if (!advice.verdict)
        advice.verdict = advice.own_verdict = verdict_reach(results, target, target->ending);
    strlist_add_all(&advice.notes, &survey->warnings);
    skipped_sizes_note(results, &advice);
    if (advice.verdict->attempt) {
        const struct proposal *proposal = &target->proposals.items[advice.verdict->attempt - 1];

        advice.candidate = proposal->candidate;
        advice.recipe = &proposal->recipe;
        advice.confirmed = true;
        order_note(&target->candidates.items[proposal->candidate], &advice);
        allocator_note(&advice);
        strlist_add_all(&advice.notes, &proposal->recipe.cautions);
    }
    strlist_add_all(&advice.notes, &advice.verdict->notes);
    if (target->ending == ENDING_NONE && !advice.confirmed)
        strlist_add(&advice.notes, "the sweep is not finished; the command that started it continues it");
    if (target->ending_note)
        strlist_add(&advice.notes, target->ending_note);
    return advice;
}

static enum grounds grounds_of(const struct advice *advice)
{
    const struct verdict *verdict = advice->verdict;

    if (verdict->kind == VERDICT_INSUFFICIENT_DATA)
        return GROUNDS_TOO_LITTLE_DATA;
    if (verdict->kind == VERDICT_KEEP_DEFAULTS)
        return target_tried_only_default(advice->target) ? GROUNDS_NOTHING_TRIED : GROUNDS_NOTHING_FASTER;
    if (target_is_imported(advice->target))
        return GROUNDS_LOGS;
    if (verdict->is_on_application)
        return GROUNDS_APPLICATION;
    return verdict->predicted.median > 0 ? GROUNDS_PROFILE : GROUNDS_BENCHMARKS;
}

struct advice advice_derive(const struct results *results, const struct target *target)
{
    struct advice advice =
        target_is_imported(target) ? imported_advice(results, target) : measured_advice(results, target);

    advice.grounds = grounds_of(&advice);
    gpu_transports_note(&advice);
    return advice;
}

void advice_clear(struct advice *advice)
{
    if (advice->whole_recipe) {
        free(advice->recipe->variables.items);
        free((struct recipe *)advice->recipe);
        advice->recipe = advice->whole_recipe;
    }
    if (advice->target && target_is_imported(advice->target)) {
        recipe_clear((struct recipe *)advice->recipe);
        free((struct recipe *)advice->recipe);
    }
    verdict_destroy(advice->own_verdict);
    free(advice->contradictions.items);
    strlist_clear(&advice->notes);
}

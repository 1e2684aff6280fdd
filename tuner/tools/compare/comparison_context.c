/* What may explain a change, and what became of the old advice. */
#include "tuner/tools/compare/comparison_steps.h"

#include "tuner/analysis/advice.h"

#include <stdlib.h>

static void texts_contrast(const char *what, const char *before, const char *now, struct strlist *differences)
{
    before = before && *before ? before : "none";
    now = now && *now ? now : "none";
    if (!same_text(before, now))
        strlist_addf(differences, "%s: %s, now %s", what, before, now);
}

static void lists_contrast(const char *what, const struct strlist *before, const struct strlist *now,
                           struct strlist *differences)
{
    char *old = strlist_join(before, " "), *new = strlist_join(now, " ");

    texts_contrast(what, old, new, differences);
    free(old);
    free(new);
}

static struct strlist variables_of(const struct recipe *recipe)
{
    struct strlist variables = { 0 };

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        strlist_addf(&variables, "%s=%s", variable->name, variable->value ? variable->value : "(unset)");
    strlist_sort(&variables);
    return variables;
}

static void libraries_contrast(const struct target *before, const struct target *now,
                               struct strlist *differences)
{
    const struct survey *old = target_survey(before), *new = target_survey(now);
    struct strlist old_variables = variables_of(&old->recipe), new_variables = variables_of(&new->recipe);

    survey_compare_stacks(old, new, differences);
    texts_contrast("setup", old->recipe.setup, new->recipe.setup, differences);
    lists_contrast("the plan's variables", &old_variables, &new_variables, differences);
    if (same_text(old->library, new->library))
        omissions_contrast(&old->omitted_file, &new->omitted_file, differences);
    omissions_contrast(&old->omitted_variables, &new->omitted_variables, differences);
    omissions_contrast(&old->recipe.omissions, &new->recipe.omissions, differences);
    strlist_clear(&old_variables);
    strlist_clear(&new_variables);
}

int sameness_check(const char *what, const struct side_target *a, const struct side_target *b,
                   struct error *err)
{
    struct strlist differences = { 0 };

    libraries_contrast(a->target, b->target, &differences);
    const int rc =
        differences.count
            ? fail_input(err, "%s must be the same throughout, but %s differs between %s and %s: %s", what,
                         a->target->mpi, a->results->directory, b->results->directory, differences.items[0])
            : 0;
    strlist_clear(&differences);
    return rc;
}

static struct strlist hosts_of(const struct side_targets *targets)
{
    struct strlist hosts = { 0 };

    ARRAY_FOREACH (const struct side_target, part, *targets)
        ARRAY_FOREACH (const struct survey, survey, part->target->surveys)
            strlist_add_all(&hosts, &survey->hosts);
    strlist_sort(&hosts);
    for (size_t i = hosts.count; i-- > 1;)
        if (same_text(hosts.items[i], hosts.items[i - 1]))
            strlist_remove(&hosts, i);
    return hosts;
}

void matchup_describe_stack(struct matchup *matchup)
{
    const struct target *before = side_latest(&matchup->sides[SIDE_OLD]),
                        *now = side_latest(&matchup->sides[SIDE_NEW]);
    const struct survey *old = target_survey(before), *new = target_survey(now);
    struct strlist old_hosts = hosts_of(&matchup->sides[SIDE_OLD]),
                   new_hosts = hosts_of(&matchup->sides[SIDE_NEW]);

    libraries_contrast(before, now, &matchup->stack);
    texts_contrast("kernel", old->kernel, new->kernel, &matchup->stack);
    lists_contrast("transports", &old->transports, &new->transports, &matchup->stack);
    lists_contrast("nodes", &old_hosts, &new_hosts, &matchup->stack);
    strlist_clear(&old_hosts);
    strlist_clear(&new_hosts);
}

/* Keeps the stage that has the most rounds of the advice. It is judged on the cells of its old verdict. */
static void advice_measure(const struct side_target *part, const struct candidate *advised,
                           const struct verdict *verdict, struct old_advice *old)
{
    static const enum stage stages[] = { STAGE_CONFIRM, STAGE_RECONFIRM, STAGE_LIBRARIES, STAGE_RACE };
    const ptrdiff_t index = target_find_candidate(part->target, advised);

    if (index < 0)
        return;
    ARRAY_FOREACH (const struct launch, launch, part->target->launches)
        if (launch->candidate == (size_t)index && launch->stage != STAGE_ALGORITHMS &&
            launch->status >= STATUS_IGNORED)
            old->detail = launch->detail ? launch->detail : status_names[launch->status];
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        struct pairs pairs = pairs_between(part->results, part->target, WHOLE_STAGE(stages[i]),
                                           DEFAULT_CANDIDATE, (size_t)index);
        bool *cells = mask_create(&pairs);

        mask_mark(&pairs, cells, APPLICATION_CELL, ALL_SIZES, true);
        ARRAY_FOREACH (const struct advised_setting, setting, verdict->settings)
            mask_mark(&pairs, cells, setting->setting->knob == KNOB_ALGORITHM ? setting->setting->name : NULL,
                      setting->sizes, true);
        const struct estimate estimate = judge_gain(&pairs, cells);

        if (estimate.rounds > old->estimate.rounds)
            old->estimate = estimate;
        free(cells);
        pairs_clear(&pairs);
    }
}

static enum advice_fate fate_of(const struct old_advice *old)
{
    const enum finding finding = judge_finding(old->estimate);

    if (old->detail)
        return FATE_BROKEN;
    if (!old->estimate.rounds)
        return FATE_NOT_MEASURED;
    return finding == FINDING_FASTER ? FATE_HELPS : finding == FINDING_SLOWER ? FATE_HARMS : FATE_UNCLEAR;
}

void matchup_judge_old_advice(struct matchup *matchup)
{
    const struct side_targets *old = &matchup->sides[SIDE_OLD];
    const struct target *target = side_latest(old);
    struct advice advice = advice_derive(old->items[old->count - 1].results, target);
    const struct candidate *advised = &target->candidates.items[advice.candidate];

    /* Advice from logs was never confirmed, so there is no gain to hold it to. */
    if (advice.confirmed) {
        ARRAY_FOREACH (const struct side_target, part, matchup->sides[SIDE_NEW])
            advice_measure(part, advised, advice.verdict, &matchup->advice);
        matchup->advice.settings = candidate_summary(advised);
        matchup->advice.fate = fate_of(&matchup->advice);
    }
    advice_clear(&advice);
}

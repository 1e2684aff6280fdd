#include "tuner/judge/vetting.h"

#include <math.h>

#include "tuner/judge/judge.h"
#include "tuner/judge/rules.h"

static bool default_failed_beside(const struct target *target, const struct launch *launch)
{
    ARRAY_FOREACH (const struct launch, other, target->vettings)
        if (other->candidate == DEFAULT_CANDIDATE && launches_share_round(other, launch) &&
            status_is_fault(other->status))
            return true;
    return false;
}

static void fault_describe(const struct results *results, const struct launch *launch,
                           struct vetting *vetting)
{
    vetting->outcome = OUTCOME_FAILED;
    vetting->status = launch->status;
    vetting->detail = launch->detail;
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        if (status_is_fault(gap->status)) {
            const struct cell *cell = &results->cells.items[gap->cell];

            vetting->effect = (struct effect){ cell->benchmark, { cell->bytes, cell->bytes }, NAN };
        }
}

/* Harm is a cell that is over BAND_CHANGE slower in every round. A plain loss needs no rounds to check it
 * again. A round that gave no timings, for want of memory, leaves nothing to ask. */
static void probe_judge(const struct results *results, const struct target *target, size_t candidate,
                        size_t launches, struct vetting *vetting)
{
    struct target probes = *target;

    probes.launches = target->vettings;
    struct pairs pairs =
        pairs_between(results, &probes, WHOLE_STAGE(STAGE_PROBE), DEFAULT_CANDIDATE, candidate);

    for (uint32_t index = 0; index < pairs.cell_count; index++) {
        const struct estimate estimate = judge_cell(&pairs, index);
        const struct cell *cell = &results->cells.items[index];

        if (!(estimate.best_round < -BAND_CHANGE) || estimate.rounds < pairs.rounds)
            continue;
        if (estimate.rounds <
            LEAST_TESTED_VALUES + (estimate.best_round < -PLAIN_CHANGE ? 0 : RECHECK_ROUNDS))
            strlist_add_once(&vetting->doubts, cell->benchmark);
        else if (!(vetting->effect.speedup <= exp(estimate.gain.median)))
            vetting->effect =
                (struct effect){ cell->benchmark, { cell->bytes, cell->bytes }, exp(estimate.gain.median) };
    }
    vetting->outcome = vetting->effect.benchmark                              ? OUTCOME_FAILED
                       : vetting->doubts.count && launches < MOST_RACE_ROUNDS ? OUTCOME_UNFINISHED
                                                                              : OUTCOME_PASSED;
    pairs_clear(&pairs);
}

/* A crash that was put down to sharing the nodes leaves its group short, and the count begins again. */
static bool has_worked_often(const struct target *target, size_t candidate)
{
    int in_a_row = 0;

    ARRAY_FOREACH (const struct launch, launch, target->vettings) {
        int stored = 0;

        if (launch->stage != STAGE_REPEAT || launch->candidate != candidate)
            continue;
        ARRAY_FOREACH (const struct launch, other, target->vettings)
            stored += launches_share_round(other, launch);
        in_a_row = stored < launch->group ? 0 : in_a_row + 1;
    }
    return in_a_row >= REPEATED_LAUNCHES;
}

/* The rules for the call that failed; or else a launch-level setting; or else the rules of one collective. */
static void suspect_choose(const struct candidate *candidate, struct vetting *vetting)
{
    const struct setting *last = NULL;

    ARRAY_FOREACH (const struct setting, part, *candidate)
        if (!setting_is_rule(part))
            last = part;
        else if (same_text(part->name, vetting->effect.benchmark) &&
                 size_range_holds(rule_reach(candidate, part), vetting->effect.sizes.min_bytes))
            candidate_set(&vetting->suspect, part);
    const bool has_rule = vetting->suspect.count > 0;

    ARRAY_FOREACH (const struct setting, part, *candidate)
        if (!has_rule && (last ? part == last : same_text(part->name, candidate->items->name)))
            candidate_set(&vetting->suspect, part);
    vetting->rest = candidate_without(candidate, &vetting->suspect);
}

struct vetting vetting_judge(const struct results *results, const struct target *target, enum stage stage,
                             const struct candidate *candidate)
{
    const size_t index = (size_t)target_find_candidate(target, candidate);
    struct vetting vetting = { candidate->count ? OUTCOME_UNFINISHED : OUTCOME_PASSED,
                               .effect.speedup = NAN };
    size_t launches = 0;

    ARRAY_FOREACH (const struct launch, launch, target->vettings) {
        if (launch->stage != stage || launch->candidate != index || !candidate->count)
            continue;
        launches++;
        if (status_is_fault(launch->status) && !default_failed_beside(target, launch))
            fault_describe(results, launch, &vetting);
    }
    if (launches && vetting.outcome != OUTCOME_FAILED) {
        if (stage == STAGE_PROBE)
            probe_judge(results, target, index, launches, &vetting);
        else if (stage == STAGE_CONFORMANCE || has_worked_often(target, index))
            vetting.outcome = OUTCOME_PASSED;
    }
    /* No number of launches without a rare crash clears a part as surely as one convicts it. */
    if (vetting.outcome == OUTCOME_FAILED && stage == STAGE_REPEAT)
        vetting.suspect = candidate_copy(candidate);
    else if (vetting.outcome == OUTCOME_FAILED)
        suspect_choose(candidate, &vetting);
    return vetting;
}

bool vetting_convicts(const struct results *results, const struct target *target, enum stage stage,
                      const struct vetting *vetting)
{
    struct vetting rest = vetting_judge(results, target, stage, &vetting->rest);
    const bool convicts = vetting->outcome == OUTCOME_FAILED && rest.outcome == OUTCOME_PASSED;

    vetting_clear(&rest);
    return convicts;
}

void vetting_clear(struct vetting *vetting)
{
    strlist_clear(&vetting->doubts);
    candidate_clear(&vetting->suspect);
    candidate_clear(&vetting->rest);
}

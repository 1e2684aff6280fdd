#include "tuner/search/vetting_rounds.h"

#include "tuner/judge/method.h"
#include "tuner/judge/vetting.h"
#include "tuner/search/schedule.h"

/* The parts that a stage is about: for a probe, those that act beyond the sizes tuned. */
static struct candidate parts_choose(enum stage stage, const struct candidate *candidate)
{
    const bool has_variable =
        candidate_find(candidate, KNOB_VARIABLE, NULL) || candidate_find(candidate, KNOB_HINT, NULL);
    struct candidate parts = { 0 };

    ARRAY_FOREACH (const struct setting, part, *candidate) {
        const bool is_rule = setting_is_rule(part);

        if (stage == STAGE_REPEAT ? has_variable && !is_rule
            : stage == STAGE_PROBE
                ? !is_rule || (part->sizes.max_bytes == NO_UPPER_SIZE && !same_text(part->name, "barrier"))
                : true)
            candidate_set(&parts, part);
    }
    return parts;
}

/* Only the conformance pass is of the exact advice. The others need not run again once a part is dropped. */
static bool has_passed_within_more(const struct search *search, enum stage stage,
                                   const struct candidate *parts)
{
    bool has_passed = false;

    ARRAY_FOREACH (const struct candidate, whole, search->target->candidates) {
        if (stage == STAGE_CONFORMANCE || whole->count <= parts->count || !candidate_contains(whole, parts))
            continue;
        struct vetting vetting = vetting_judge(search->results, search->target, stage, whole);

        has_passed |= vetting.outcome == OUTCOME_PASSED;
        vetting_clear(&vetting);
    }
    return has_passed;
}

static void round_fill(struct search *search, enum stage stage, const struct candidate *candidate,
                       const struct vetting *vetting, struct round *next)
{
    const size_t seats = search->runner->seats < USUAL_SEATS ? search->runner->seats : USUAL_SEATS;

    *next = (struct round){ .stage = stage,
                            .references = stage == STAGE_PROBE,
                            .is_optional = stage == STAGE_REPEAT };
    strlist_add_all(&next->benchmarks, &vetting->doubts);
    if (stage == STAGE_PROBE)
        round_add(next, search, &(struct candidate){ 0 });
    for (size_t i = 0; i < (stage == STAGE_REPEAT ? seats : 1); i++)
        round_add(next, search, candidate);
}

void vetting_next(struct search *search, enum stage stage, const struct candidate *candidate,
                  struct round *next)
{
    struct candidate parts = parts_choose(stage, candidate);
    bool is_open = schedule_vets(search, stage) && !has_passed_within_more(search, stage, &parts);

    while (is_open) {
        struct vetting vetting = vetting_judge(search->results, search->target, stage, &parts);

        if (vetting.outcome == OUTCOME_UNFINISHED)
            round_fill(search, stage, &parts, &vetting, next);
        is_open = vetting.outcome == OUTCOME_FAILED;
        candidate_clear(&parts);
        parts = candidate_copy(&vetting.rest);
        vetting_clear(&vetting);
    }
    candidate_clear(&parts);
}

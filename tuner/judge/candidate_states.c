#include "tuner/judge/candidate_states.h"

#include <stdlib.h>
#include <string.h>

/* A crash among switched algorithms may be their doing, but a wrong result that none shares is not. */
static bool is_candidates_fault(const struct launch *launch)
{
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        if (gap->algorithm != DEFAULT_ALGORITHM && status_is_fault(gap->status))
            return false;
    return launch->stage == STAGE_ALGORITHMS ? launch->status == STATUS_WRONG && !launch->forced.count
                                             : status_is_fault(launch->status);
}

static void statuses_gather(const struct target *target, struct candidate_state *states)
{
    const struct candidate *candidates = target->candidates.items;

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        struct candidate_state *state = &states[launch->candidate];
        const bool is_fault = is_candidates_fault(launch);

        if (launch->stage == STAGE_RACE) {
            state->launches++;
            state->placement = state->placement ? state->placement : launch->placement;
        }
        /* The sweep stops where the default fails, and is resumed once the cause is mended. */
        if (launch->candidate == DEFAULT_CANDIDATE || launch->status == STATUS_OK ||
            !(is_fault || launch->stage == STAGE_RACE))
            continue;
        for (size_t i = 1; i < target->candidates.count; i++)
            if (launch->status > states[i].status &&
                (i == launch->candidate ||
                 (is_fault && candidate_contains(&candidates[i], &candidates[launch->candidate])))) {
                states[i].status = launch->status;
                states[i].detail = launch->detail;
            }
    }
}

static bool same_variables(const struct candidate *a, const struct candidate *b)
{
    for (int turn = 0; turn < 2; turn++)
        ARRAY_FOREACH (const struct setting, setting, *(turn ? a : b))
            if (setting->knob >= KNOB_VARIABLE && !candidate_holds(turn ? b : a, setting))
                return false;
    return true;
}

static bool is_plainer(const struct candidate *a, const struct candidate *b)
{
    char *a_label = candidate_label(a), *b_label = candidate_label(b);
    const bool plainer = a->count != b->count ? a->count < b->count : strcmp(a_label, b_label) < 0;

    free(a_label);
    free(b_label);
    return plainer;
}

struct candidate_state *candidate_states(const struct target *target)
{
    const struct candidate *candidates = target->candidates.items;
    struct candidate_state *states = xcalloc(target->candidates.count, sizeof *states);

    statuses_gather(target, states);
    for (size_t i = 0; i < target->candidates.count; i++) {
        states[i].same_as = i;
        for (size_t other = 0; states[i].placement && other < target->candidates.count; other++)
            if (other != i && states[other].placement == states[i].placement &&
                status_is_usable(states[other].status) &&
                same_variables(&candidates[other], &candidates[i]) &&
                is_plainer(&candidates[other], &candidates[states[i].same_as]))
                states[i].same_as = other;
    }
    return states;
}

bool candidate_is_alive(const struct candidate_state *states, size_t candidate)
{
    return states[candidate].launches && status_is_usable(states[candidate].status) &&
           states[candidate].same_as == candidate;
}

const char *candidate_caveat(const struct target *target, const struct candidate *candidate)
{
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        if (candidate_overlaps(candidate, &exclusion->unsafe))
            return exclusion->detail;
    return NULL;
}

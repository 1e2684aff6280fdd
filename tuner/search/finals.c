#include "tuner/search/finals.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/candidate_states.h"
#include "tuner/search/race.h"

/* Whether it has worked in each of its runs of the application, and has had too few. */
static bool wants_trial(const struct target *target, size_t candidate)
{
    int runs = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_FINALS && launch->candidate == candidate)
            runs += status_is_usable(launch->status) ? 1 : LEAST_TESTED_VALUES;
    return runs < LEAST_TESTED_VALUES;
}

/* What the benchmarks cannot judge is added to the winner, a knob at a time. `best` is that winner's gain. */
static size_t application_settings_judge(struct search *search, const struct candidate *barred, size_t winner,
                                         double best, struct round *next)
{
    const struct target *target = search->target;
    struct candidate_state *states = candidate_states(target);
    size_t base = winner;
    double to_beat = best + TIE_GAIN / 2;

    ARRAY_FOREACH (const struct setting, setting, search->space->on_application) {
        if (setting == search->space->on_application.items || !setting_conflicts(setting - 1, setting)) {
            if (next->entries.count > next->references)
                break;
            base = winner;
            to_beat = best + TIE_GAIN / 2;
        }
        struct candidate candidate = candidate_copy(&target->candidates.items[base]);

        if (setting_needs_bound_ranks(setting) && !candidate_find(&candidate, KNOB_BIND, NULL) &&
            target->shape.ranks_per_node > 1)
            candidate_set(&candidate, &core_binding);
        candidate_set(&candidate, setting);
        const ptrdiff_t index = target_find_candidate(target, &candidate);
        struct pairs pairs = pairs_between(search->results, target, WHOLE_STAGE(STAGE_FINALS),
                                           DEFAULT_CANDIDATE, (size_t)index);
        const bool is_open =
            !candidate_overlaps(&candidate, barred) && (index < 0 || status_is_usable(states[index].status));
        const double gain = is_open && pairs.rounds ? judge_gain(&pairs, NULL).gain.median : 0;

        if (is_open && wants_trial(target, (size_t)index))
            round_add(next, search, &candidate);
        if (gain > to_beat) {
            winner = (size_t)index;
            to_beat = best = gain;
        }
        pairs_clear(&pairs);
        candidate_clear(&candidate);
    }
    free(states);
    return winner;
}

/* Each finalist leads once the settings of those before it are barred, so that they really differ. */
size_t application_trials_judge(struct search *search, const struct confirmation *confirmation,
                                struct round *next)
{
    const struct target *target = search->target;
    struct candidate taken = candidate_copy(&confirmation->barred);
    size_t winner = DEFAULT_CANDIDATE;
    double best = TIE_GAIN / 2;

    *next = (struct round){ .stage = STAGE_FINALS, .references = 1 };
    round_add(next, search, &(struct candidate){ 0 });
    for (int place = 0; place < MOST_LEADERS; place++) {
        struct round unwanted = { 0 };
        const size_t finalist = race_judge(search, confirmation, &taken, &unwanted);
        struct pairs pairs =
            pairs_between(search->results, target, WHOLE_STAGE(STAGE_FINALS), DEFAULT_CANDIDATE, finalist);
        /* One that the budget does not reach is left for confirmation to judge. */
        const double gain = pairs.rounds ? judge_gain(&pairs, NULL).gain.median : TIE_GAIN;

        if (finalist != DEFAULT_CANDIDATE && pairs.rounds < LEAST_TESTED_VALUES)
            round_add(next, search, &target->candidates.items[finalist]);
        if (finalist != DEFAULT_CANDIDATE && gain > best) {
            winner = finalist;
            best = gain;
        }
        ARRAY_FOREACH (const struct setting, setting, target->candidates.items[finalist])
            setting_copy(setting, ARRAY_APPEND(taken));
        round_clear(&unwanted);
        pairs_clear(&pairs);
    }
    winner = application_settings_judge(search, &confirmation->barred, winner, best, next);
    round_shorten(next, INFINITY);
    candidate_clear(&taken);
    return winner;
}

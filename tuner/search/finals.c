#include "tuner/search/finals.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/standings.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>

/* Each is the leader once the settings of those before it are barred, so that they really differ. */
static struct field shortlist_make(const struct search *search)
{
    struct standings standings = standings_compute(search->results, search->target);
    struct field shortlist = { 0 };

    for (size_t leader;
         shortlist.count < MOST_FINALISTS &&
         (leader = standings_leader(search->results, search->target, &standings)) != DEFAULT_CANDIDATE;) {
        field_add(&shortlist, &search->target->candidates.items[leader]);
        standings_bar(&standings, search->target, &search->target->candidates.items[leader]);
    }
    standings_clear(&standings);
    return shortlist;
}

static struct estimate estimate_of(const struct search *search, size_t candidate)
{
    struct pairs pairs =
        pairs_between(search->results, search->target, STAGE_FINALS, DEFAULT_CANDIDATE, candidate, SIZE_MAX);
    const struct estimate estimate = pairs_estimate(&pairs, NULL, 1);

    pairs_clear(&pairs);
    return estimate;
}

static bool is_out(const struct target *target, size_t candidate)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_FINALS && launch->candidate == candidate &&
            !status_is_usable(launch->status))
            return true;
    return false;
}

/* The finalists that still want a round, beside the default. */
static struct field round_choose(const struct search *search, const struct field *shortlist)
{
    struct field field = { 0 };

    ARRAY_FOREACH (const struct candidate, finalist, *shortlist) {
        const size_t index = (size_t)target_find_candidate(search->target, finalist);

        if (!is_out(search->target, index) && estimate_of(search, index).rounds < FINALISTS_ROUNDS)
            field_add(&field, finalist);
    }
    if (field.count)
        field_add(&field, &(struct candidate){ 0 });
    return field;
}

int finals_run(struct search *search, struct leader *winner, struct error *err)
{
    struct field shortlist = shortlist_make(search);
    int rc = 0;

    for (bool more = true; more && !rc;) {
        struct field field = round_choose(search, &shortlist);
        const double needed_s =
            (double)(field.count + 2 * LEAST_ROUNDS) * schedule_launch_seconds(search, STAGE_FINALS);

        more = field.count && target_seconds(search->target) + needed_s <= search->budget_s;
        rc = more ? round_run(search, STAGE_FINALS, &field, err) : 0;
        field_clear(&field);
    }
    *winner = (struct leader){ DEFAULT_CANDIDATE, ALL_SIZES, 0, TIE_GAIN };
    ARRAY_FOREACH (const struct candidate, finalist, shortlist) {
        const size_t index = (size_t)target_find_candidate(search->target, finalist);
        const struct estimate estimate = estimate_of(search, index);
        /* One that the budget did not reach is left for confirmation to judge. */
        const double gain = estimate.rounds ? estimate.gain.median : TIE_GAIN;

        if (!is_out(search->target, index) && gain > fmax(winner->gain, TIE_GAIN / 2))
            *winner =
                (struct leader){ index, ALL_SIZES, gain, estimate.rounds > 1 ? estimate.wildness : TIE_GAIN };
    }
    field_clear(&shortlist);
    return rc;
}

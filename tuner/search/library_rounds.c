#include "tuner/search/library_rounds.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "tuner/analysis/advice.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

static bool has_other_layout(const struct search *search)
{
    const struct shape *shape = &search->target->shape;

    ARRAY_FOREACH (struct target *const, other, search->results->targets)
        if (shape_compare(&(*other)->shape, shape) &&
            plan_compares_shapes(search->plan, &(*other)->shape, shape))
            return true;
    return false;
}

double library_rounds_seconds(const struct search *search)
{
    /* The default, and the advice if there can be any. */
    const int seats = search->plan->libraries.count < 2 && !has_other_layout(search) ? 0
                      : space_is_empty(search->space)                                ? 1
                                                                                     : 2;

    return LEAST_ROUNDS * seats * schedule_launch_seconds(search, STAGE_LIBRARIES);
}

void library_rounds_reserve(struct search *search)
{
    search->reserved_s = fmin(library_rounds_seconds(search), search->budget_s / 2);
    search->budget_s -= search->reserved_s;
}

/* A library whose default stops working leaves the others to go on. */
static bool has_dropped_out(const struct search *search)
{
    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        if (launch->stage == STAGE_LIBRARIES && launch->candidate == DEFAULT_CANDIDATE &&
            (launch->status != STATUS_OK || !launch->timings.count) &&
            same_text(search->results->allocations.items[launch->allocation],
                      journal_allocation(search->journal)))
            return true;
    return false;
}

/* Whether each benchmark's ratio between the two defaults is known to within a tie. */
static bool is_settled(const struct search *first, const struct search *other)
{
    struct pairs pairs =
        pairs_across(first->results, (struct library_side){ first->target, DEFAULT_CANDIDATE },
                     (struct library_side){ other->target, DEFAULT_CANDIDATE });
    bool is_known = true;

    for (size_t i = 0; is_known && i <= first->plan->benchmarks.count; i++) {
        bool *cells = mask_create(&pairs);

        mask_mark(&pairs, cells, i < first->plan->benchmarks.count ? first->plan->benchmarks.items[i] : NULL,
                  ALL_SIZES, true);
        const struct estimate estimate = judge_gain(&pairs, cells);

        is_known =
            !estimate.cells || t_test_reach(estimate.test, ERROR_RATE / (double)estimate.cells) < TIE_GAIN;
        free(cells);
    }
    pairs_clear(&pairs);
    return is_known;
}

/* Returns the rounds that all of them have had. */
static int round_fill(struct search *searches, size_t count, struct round *round)
{
    int done = INT_MAX;

    *round = (struct round){ .stage = STAGE_LIBRARIES };
    for (struct search *search = searches; search < searches + count; search++) {
        if (has_dropped_out(search))
            continue;
        struct advice advice = advice_derive(search->results, search->target);

        done = (int)fmin(done, target_default_launches(search->target, STAGE_LIBRARIES));
        round_add(round, search, &(struct candidate){ 0 });
        if (advice.candidate != DEFAULT_CANDIDATE)
            round_add(round, search, &search->target->candidates.items[advice.candidate]);
        advice_clear(&advice);
    }
    return done;
}

/* Many libraries get fewer rounds than a pair, whose difference `compare` is to judge. */
static bool ratios_want_more(const struct round *round, int done)
{
    bool is_open = false;

    ARRAY_FOREACH (const struct entry, entry, round->entries)
        if (!entry->candidate.count && entry != round->entries.items)
            is_open = is_open || !is_settled(round->entries.items[0].search, entry->search);
    return is_open && (done + 1) * (int)round->entries.count <= MOST_ROUNDS;
}

int library_rounds_extend(struct search *searches, size_t count, double spare_s, struct library_turns *turns,
                          struct error *err)
{
    const int wanted = turns->wanted;
    int rc = 0;

    for (bool goes_on = true; goes_on && !rc;) {
        struct round round;
        double round_s = 0;
        const int done = turns->done = round_fill(searches, count, &round);

        for (size_t i = 0; i < count; i++)
            turns->lacks_library |= has_dropped_out(&searches[i]);
        strlist_add_all(&round.benchmarks, &turns->benchmarks);
        ARRAY_FOREACH (const struct entry, entry, round.entries)
            round_s += schedule_launch_seconds(entry->search, STAGE_LIBRARIES);
        goes_on = done < LEAST_ROUNDS ||
                  (round_s <= spare_s && (wanted ? done < wanted : ratios_want_more(&round, done)));
        if (goes_on) {
            progress_update(searches->progress,
                            has_other_layout(searches) ? "comparing the layouts" : "comparing the libraries",
                            (size_t)done * round.entries.count,
                            fmax(1, fmax(wanted, LEAST_ROUNDS) - done) * round_s);
            rc = round_run(&round, err);
            spare_s -= round_s;
        }
        round_clear(&round);
    }
    return rc;
}

int library_rounds_run(struct search *searches, size_t count, double spare_s, struct error *err)
{
    int rc = library_rounds_extend(searches, count, spare_s, &(struct library_turns){ 0 }, err);

    for (struct search *search = searches; search < searches + count && !rc; search++) {
        const struct target *target = search->target;

        if (has_dropped_out(search))
            progress_say(search->progress, "Left %s out of the remaining rounds: its default stopped working",
                         target->mpi);
        /* A fault in these rounds has withdrawn it. */
        if (!target->verdict)
            rc = search_store_verdict(search, ENDING_COMPLETE, NULL, err);
    }
    return rc;
}

#include "tuner/search/algorithms.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/search/ceilings.h"

/* Launches that went wrong as a whole, after which an algorithm is tried alone, and then given up. */
enum { MOST_LOST_LAUNCHES = 2 };

/* What is known of an algorithm that needs a launch of its own. */
struct screened {
    const struct algorithm_choice *choice;
    char *entry; /* "allreduce:ring" */
    int timed_launches, lost_launches;
    /* By cell, or for one that must serve every size, first of all its mean. NAN if there is none. */
    double *gains;
    double merit; /* 0 unless it wants another round */
};

static bool won_at_smaller_shape(const struct search *search, const struct algorithm_choice *choice)
{
    ARRAY_FOREACH (const struct setting, rule, search->hint)
        if (setting_is_rule(rule) && same_text(rule->name, choice->collective) &&
            same_text(rule->value, choice->name))
            return true;
    return false;
}

/* One that is plainly slower than the library's choice at every size so far will not win between them. */
static bool is_contender(const struct search *search, size_t leader, const struct algorithm_choice *choice)
{
    struct results *results = search->results;
    struct pairs pairs =
        pairs_within(results, search->target, leader, results_intern(&results->algorithms, choice->name));
    double best = NAN;

    for (uint32_t cell = 0; cell < pairs.cell_count; cell++)
        if (same_text(results->cells.items[cell].benchmark, choice->collective))
            best = fmax(best, judge_cell(&pairs, cell).best_round);
    pairs_clear(&pairs);
    return !(best < -PLAIN_CHANGE) || won_at_smaller_shape(search, choice);
}

/* Where sizes may be left out, the first launch screens all on a few, and the others time the contenders on
 * all. A launch that an algorithm brought down does not count: the next goes on without that algorithm. */
static bool switched_next(const struct search *search, size_t leader, struct round *next)
{
    int whole = 0, lost = 0;

    ARRAY_FOREACH (const struct launch, launch, search->target->launches) {
        bool cut_short = false;

        ARRAY_FOREACH (const struct gap, gap, launch->gaps)
            cut_short |= gap->status == STATUS_FAILED || gap->status == STATUS_TIMEOUT;
        if (launch->stage == STAGE_ALGORITHMS && launch->candidate == leader) {
            lost += launch->status != STATUS_OK;
            whole += launch->status == STATUS_OK && !cut_short;
        }
    }
    if (whole >= LEAST_TESTED_VALUES || lost >= MOST_LOST_LAUNCHES)
        return false;
    next->coverage = whole ? COVERAGE_EVERY_SIZE : COVERAGE_USUAL;
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        if (!algorithm_fault(search->results, search->target, choice->collective, choice->name) &&
            (!whole || !ceilings_apply(search) || is_contender(search, leader, choice)))
            strlist_addf(&next->algorithms, "%s:%s", choice->collective, choice->name);
    return next->algorithms.count > 0;
}

static struct screened screened_of(const struct search *search, size_t leader,
                                   const struct algorithm_choice *choice)
{
    struct results *results = search->results;
    struct pairs pairs =
        pairs_within(results, search->target, leader, results_intern(&results->algorithms, choice->name));
    struct screened screened = { choice, xformat("%s:%s", choice->collective, choice->name),
                                 .gains = xcalloc(pairs.cell_count, sizeof(double)) };
    bool *cells = mask_create(&pairs), harms = false;

    mask_mark(&pairs, cells, choice->collective, ALL_SIZES, true);
    const struct estimate whole = judge_gain(&pairs, cells);

    for (uint32_t cell = 0; cell < pairs.cell_count; cell++) {
        screened.gains[cell] = cells[cell] ? judge_cell(&pairs, cell).gain.median : NAN;
        harms |= screened.gains[cell] < -BAND_CHANGE;
    }
    for (size_t cell = 0; !choice->by_size && cell < pairs.cell_count; cell++)
        screened.gains[cell] = cell || harms ? NAN : whole.gain.median;
    screened.timed_launches = (int)whole.rounds;
    screened.lost_launches = -screened.timed_launches;
    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        screened.lost_launches +=
            launch->candidate == leader && strlist_contains(&launch->forced, screened.entry);
    free(cells);
    pairs_clear(&pairs);
    return screened;
}

/* Each is timed once. The two best of a collective at some size go on, if they gain there. */
static double merit_of(const struct search *search, const struct screened *all, size_t count,
                       const struct screened *one)
{
    const bool is_exact = target_survey(search->target)->origin == ORIGIN_SIMULATED;
    double merit = 0;

    if (one->lost_launches > MOST_LOST_LAUNCHES || one->timed_launches >= LEAST_TESTED_VALUES - is_exact)
        return 0;
    for (size_t cell = 0; cell < search->results->cells.count; cell++) {
        int better = 0;

        for (const struct screened *rival = all; one->gains[cell] >= TIE_GAIN && rival < all + count; rival++)
            better += same_text(rival->choice->collective, one->choice->collective) &&
                      (rival->gains[cell] > one->gains[cell] ||
                       (rival->gains[cell] == one->gains[cell] && rival < one));
        merit += one->gains[cell] >= TIE_GAIN && better < 2 ? one->gains[cell] / (1 + better) : 0;
    }
    if (one->timed_launches)
        return merit;
    return shape_is_large(&search->target->shape) && won_at_smaller_shape(search, one->choice) ? INFINITY
                                                                                               : DBL_MAX;
}

/* A launch forces one algorithm for each collective. Those of a lost launch part company, so that only the
 * culprit loses another, and then goes alone. `lost` is the most that any of a seat's algorithms has lost. */
static void seat_find(struct round *round, const struct screened *screened, int lost[USUAL_SEATS])
{
    const size_t prefix = strlen(screened->choice->collective) + 1;
    const bool goes_alone = screened->lost_launches >= MOST_LOST_LAUNCHES;

    for (size_t seat = 1; seat < USUAL_SEATS; seat++) {
        const struct entry reference = round->entries.items[0];
        struct entry *entry = seat < round->entries.count
                                  ? &round->entries.items[seat]
                                  : round_add(round, reference.search, &reference.candidate);
        bool fits = lost[seat] < MOST_LOST_LAUNCHES && !(lost[seat] && screened->lost_launches > 0) &&
                    !(goes_alone && entry->forced.count);

        for (size_t i = 0; i < entry->forced.count; i++)
            fits &= strncmp(entry->forced.items[i], screened->entry, prefix) != 0;
        if (fits) {
            strlist_add(&entry->forced, screened->entry);
            lost[seat] = (int)fmax(lost[seat], screened->lost_launches);
            return;
        }
    }
}

/* The best come first, so that they share a launch as they would in the advice. */
static void forced_next(struct search *search, size_t leader, struct round *next)
{
    ARRAY_OF(struct screened) all = { 0 };
    int lost[USUAL_SEATS] = { 0 };

    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        if (!algorithm_fault(search->results, search->target, choice->collective, choice->name))
            *ARRAY_APPEND(all) = screened_of(search, leader, choice);
    next->coverage = COVERAGE_EVERY_SIZE;
    ARRAY_FOREACH (struct screened, one, all) {
        one->merit = merit_of(search, all.items, all.count, one);
        if (one->merit > 0 && !one->timed_launches && ceilings_apply(search))
            next->coverage = COVERAGE_USUAL;
    }
    for (;;) {
        struct screened *best = NULL;

        ARRAY_FOREACH (struct screened, one, all)
            best = one->merit > (best ? best->merit : 0) ? one : best;
        if (!best)
            break;
        if (!best->timed_launches || next->coverage == COVERAGE_EVERY_SIZE)
            seat_find(next, best, lost);
        best->merit = 0;
    }
    ARRAY_FOREACH (struct screened, one, all) {
        free(one->entry);
        free(one->gains);
    }
    free(all.items);
}

void algorithms_next(struct search *search, size_t leader, struct round *next)
{
    *next = (struct round){ .stage = STAGE_ALGORITHMS, .references = search->space->forces_algorithms };
    round_add(next, search, &search->target->candidates.items[leader]);
    if (search->space->forces_algorithms)
        forced_next(search, leader, next);
    round_shorten(next,
                  search->space->forces_algorithms || switched_next(search, leader, next) ? INFINITY : 0);
}

void algorithms_exclude_untried(struct search *search)
{
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms) {
        char *entry = xformat("%s:%s", choice->collective, choice->name),
             *label = xformat("%s=%s", choice->collective, choice->name);
        bool is_tried = false;

        ARRAY_FOREACH (const struct launch, launch, search->target->launches)
            is_tried |= launch->stage == STAGE_ALGORITHMS &&
                        (!search->space->forces_algorithms || strlist_contains(&launch->forced, entry));
        if (!is_tried)
            target_exclude(search->target, label, STATUS_SKIPPED, UNREACHED_DETAIL);
        free(entry);
        free(label);
    }
}

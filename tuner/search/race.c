#include "tuner/search/race.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/candidate_states.h"
#include "tuner/judge/changes.h"
#include "tuner/search/thresholds.h"

/* The base with something added, and what that adds. */
struct entrant {
    struct candidate addition, candidate;
    size_t index; /* among the target's candidates; DEFAULT_CANDIDATE until it is launched */
    bool is_alive;
    bool may_lead;
    struct estimate gain;
    double error; /* of that gain */
    struct estimate region_gain;
    double region_error;
    double best_band, worst_band; /* while there are too few rounds for `faster` and `harm` */
    struct effect region;         /* where it gains most */
    struct effect won; /* that of an earlier base, if it was a winner there; otherwise all zeroes */
    bool wins_again;   /* there, which in lockstep one round can show */
    enum evidence faster;
    enum evidence harm;       /* against the default */
    struct size_range harmed; /* once that is shown */
};

struct entrants {
    struct entrant *items;
    size_t count;
};

struct race {
    struct search *search;
    const struct confirmation *confirmation;
    const struct candidate *barred;
    struct candidate_state *states;
    double noise;
    struct pairs twins;
    size_t base;
    struct entrants entrants;
    struct candidate raced_thresholds; /* under this base or an earlier one */
    struct size_range *spared;         /* by each of the space's thresholds */
};

static const struct candidate *base_of(const struct race *race)
{
    return &race->search->target->candidates.items[race->base];
}

static bool is_large(const struct race *race)
{
    return shape_is_large(&race->search->target->shape);
}

/* NULL unless it has raced. */
static const struct candidate_state *state_of(const struct race *race, const struct candidate *candidate)
{
    const ptrdiff_t index = target_find_candidate(race->search->target, candidate);

    return index >= 0 && race->states[index].launches ? &race->states[index] : NULL;
}

static bool is_alive(const struct race *race, const struct candidate *candidate)
{
    const struct candidate_state *state = state_of(race, candidate);

    return state && candidate_is_alive(race->states, (size_t)(state - race->states));
}

static struct estimate gain_in(const struct pairs *pairs, struct effect region)
{
    bool *cells = mask_create(pairs);

    mask_mark(pairs, cells, region.benchmark, region.sizes, true);
    const struct estimate gain = judge_gain(pairs, cells);

    free(cells);
    return gain;
}

static struct size_range slower_sizes(const struct pairs *pairs)
{
    const struct effects slower = judge_effects(pairs, SLOWER);
    struct size_range sizes = NO_SIZES;

    ARRAY_FOREACH (const struct effect, effect, slower)
        sizes = size_range_join(sizes, effect->sizes);
    free(slower.items);
    return sizes;
}

static void entrant_judge(const struct race *race, struct entrant *entrant)
{
    const struct results *results = race->search->results;
    const struct target *target = race->search->target;
    struct pairs added = pairs_between(results, target, WHOLE_STAGE(STAGE_RACE), race->base, entrant->index),
                 whole = pairs_between(results, target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE,
                                       entrant->index);

    entrant->gain = judge_gain(&added, NULL);
    entrant->error = fmax(race->noise, entrant->gain.test.deviation) / sqrt((double)added.rounds);
    entrant->region = judge_best_region(&added);
    entrant->region_gain = gain_in(&added, entrant->region);
    entrant->region.speedup = exp(entrant->region_gain.gain.median);
    entrant->wins_again =
        entrant->won.speedup > 1 && added.is_lockstep &&
        gain_in(&added, entrant->won).worst_round >= fmax(BAND_CHANGE, log(entrant->won.speedup) / 2);
    entrant->region_error =
        fmax(race->noise * sqrt((double)entrant->gain.cells / (double)entrant->region_gain.cells),
             entrant->region_gain.test.deviation) /
        sqrt((double)added.rounds);
    if (added.rounds < LEAST_TESTED_VALUES) {
        entrant->best_band = judge_extreme_band(&added, FASTER);
        entrant->worst_band = judge_extreme_band(&added, SLOWER);
    }
    entrant->faster = judge_bands(&added, FASTER);
    whole.twins = &race->twins;
    entrant->harm = judge_bands(&whole, SLOWER);
    entrant->harmed = entrant->harm == EVIDENCE_SHOWN ? slower_sizes(&whole) : NO_SIZES;
    entrant->may_lead = added.rounds && !candidate_caveat(target, &entrant->candidate);
    pairs_clear(&added);
    pairs_clear(&whole);
}

static bool tunes_allocator(const struct candidate *candidate)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (variable_acts_on_program(setting->name))
            return true;
    return false;
}

/* Each of the allocator's settings spares the same page faults, so one is enough. */
static bool both_tune_allocator(const struct candidate *a, const struct candidate *b)
{
    return tunes_allocator(a) && tunes_allocator(b);
}

static void winner_add(struct race *race, const struct candidate *addition, struct effect won)
{
    struct candidate candidate = candidate_copy(base_of(race));

    candidate_merge(&candidate, addition);
    struct candidate placement = candidate;

    while (placement.count && !setting_places_ranks(&placement.items[placement.count - 1]))
        placement.count--;
    bool is_wanted = candidate.count > base_of(race)->count &&
                     !candidate_overlaps(&candidate, race->barred) &&
                     (!state_of(race, &placement) || is_alive(race, &placement));

    is_wanted &= !both_tune_allocator(base_of(race), addition);
    ARRAY_FOREACH (const struct entrant, other, race->entrants)
        is_wanted &= !candidate_equal(&other->candidate, &candidate);
    if (!is_wanted) {
        candidate_clear(&candidate);
        return;
    }
    const struct candidate_state *state = state_of(race, &candidate);
    struct entrant *entrant = ARRAY_APPEND(race->entrants);

    *entrant = (struct entrant){ candidate_copy(addition), candidate,
                                 state ? (size_t)(state - race->states) : DEFAULT_CANDIDATE,
                                 .is_alive = is_alive(race, &candidate), .won = won };
    if (entrant->is_alive)
        entrant_judge(race, entrant);
}

static void entrant_add(struct race *race, const struct candidate *addition)
{
    winner_add(race, addition, (struct effect){ 0 });
}

static void entrants_clear(struct entrants *entrants)
{
    ARRAY_FOREACH (struct entrant, entrant, *entrants) {
        candidate_clear(&entrant->addition);
        candidate_clear(&entrant->candidate);
    }
    free(entrants->items);
    *entrants = (struct entrants){ 0 };
}

/* It has run alone, and did not lose far more than a partner could make up for. */
static bool may_be_paired(const struct race *race, const struct setting *setting)
{
    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (entrant->candidate.count == 1 && setting_equal(entrant->candidate.items, setting))
            return entrant->gain.gain.median + DOUBT * entrant->error > -2 * BAND_CHANGE &&
                   entrant->gain.rounds;
    return false;
}

/* The winner of a smaller shape comes first. Knobs take turns, so that a short budget sees something of each.
 * A transport may win under one placement only, which a large shape tries only if that placement wins. */
static void first_entrants_add(struct race *race)
{
    const struct space *space = race->search->space;
    struct candidate several = { 0 };

    ARRAY_FOREACH (const struct setting, setting, space->settings)
        if (candidate_holds(&race->search->hint, setting))
            candidate_set(&several, setting);
    ARRAY_FOREACH (const struct offered_row, threshold, space->thresholds) {
        const struct setting *moved =
            candidate_find(&race->search->hint, KNOB_VARIABLE, threshold->row->name);

        if (moved && is_large(race))
            candidate_set(&several, moved);
    }
    entrant_add(race, &several);
    for (size_t turn = 0, entered = 0; entered < space->settings.count; turn++)
        for (size_t i = 0, place = 0; i < space->settings.count; i++) {
            place = i && setting_conflicts(&space->settings.items[i - 1], &space->settings.items[i])
                        ? place + 1
                        : 0;
            entered += place == turn;
            if (place == turn)
                entrant_add(race, &(struct candidate){ &space->settings.items[i], 1 });
        }
    ARRAY_FOREACH (struct setting, transport, space->settings)
        ARRAY_FOREACH (struct setting, placement, space->settings) {
            if (is_large(race) || !setting_picks_transport(transport) || !setting_places_ranks(placement) ||
                !may_be_paired(race, transport) || !may_be_paired(race, placement))
                continue;
            candidate_clear(&several);
            candidate_set(&several, placement);
            candidate_set(&several, transport);
            entrant_add(race, &several);
        }
    ARRAY_FOREACH (struct setting, setting, space->settings) {
        if (!setting_needs_bound_ranks(setting) || !may_be_paired(race, &core_binding))
            continue;
        candidate_clear(&several);
        candidate_set(&several, &core_binding);
        candidate_set(&several, setting);
        entrant_add(race, &several);
    }
    candidate_clear(&several);
}

/* Each further setting must pay for itself. */
static double merit_of(const struct entrant *entrant, double gain)
{
    return gain - TIE_GAIN * (double)(entrant->candidate.count - 1);
}

/* The best of many regions and bands is flattered, so those get no benefit of the doubt. */
static bool is_hopeful(const struct entrant *entrant)
{
    return entrant->gain.gain.median + DOUBT * entrant->error >= TIE_GAIN ||
           (entrant->addition.count == 1 &&
            (entrant->region_gain.gain.median >= fmax(TIE_GAIN, entrant->region_error) ||
             entrant->best_band >= 2 * BAND_CHANGE || entrant->faster != EVIDENCE_NONE));
}

static bool is_tested(const struct entrant *entrant)
{
    return entrant->gain.rounds >= LEAST_TESTED_VALUES ||
           (entrant->wins_again && entrant->worst_band > -2 * BAND_CHANGE);
}

static bool is_clear(const struct estimate *estimate, double error)
{
    return estimate->rounds >= LEAST_TESTED_VALUES && estimate->gain.median >= TIE_GAIN &&
           estimate->gain.median - DOUBT * error > TIE_GAIN / 2;
}

static bool gains_clearly(const struct entrant *entrant)
{
    return entrant->wins_again || is_clear(&entrant->gain, entrant->error) ||
           is_clear(&entrant->region_gain, entrant->region_error) || entrant->faster == EVIDENCE_SHOWN;
}

static bool is_winner(const struct entrant *entrant)
{
    return entrant->may_lead && entrant->harm != EVIDENCE_SHOWN &&
           (entrant->gain.gain.median >= TIE_GAIN ||
            (gains_clearly(entrant) && entrant->gain.gain.median + DOUBT * entrant->error > 0));
}

static bool candidates_conflict(const struct candidate *a, const struct candidate *b)
{
    ARRAY_FOREACH (const struct setting, setting, *a)
        if (candidate_find(b, setting->knob, setting->name))
            return true;
    return both_tune_allocator(a, b);
}

/* Whether it is among the values of its knob that are left after so many halvings. Two are always left. */
static bool survives_halving(const struct race *race, const struct entrant *entrant, size_t halvings)
{
    size_t rivals = 0, better = 0;

    ARRAY_FOREACH (const struct entrant, other, race->entrants) {
        if (other->addition.count != entrant->addition.count ||
            (other->addition.count == 1 &&
             !setting_conflicts(other->addition.items, entrant->addition.items)))
            continue;
        rivals++;
        better += other->may_lead && other->harm == EVIDENCE_NONE && is_hopeful(other) &&
                  other->gain.gain.median > entrant->gain.gain.median;
    }
    return (double)better < fmax(2, ldexp((double)rivals, -(int)halvings));
}

/* One that is far behind another can matter only beside that one, so its next round is under the next base.
 * One that looks like a trade-off goes on, to be listed as such. */
static bool is_deferred(const struct race *race, const struct entrant *entrant)
{
    if (!entrant->gain.rounds || entrant->gain.rounds >= LEAST_TESTED_VALUES || !entrant->may_lead ||
        (entrant->best_band > PLAIN_CHANGE && entrant->worst_band < -PLAIN_CHANGE))
        return false;
    ARRAY_FOREACH (const struct entrant, other, race->entrants)
        if (is_winner(other) && !candidates_conflict(&other->addition, &entrant->addition) &&
            other->gain.gain.median - DOUBT * other->error >
                entrant->gain.gain.median + DOUBT * entrant->error + TIE_GAIN)
            return true;
    return false;
}

/* What a setting gains changes with the machine's state. So among those that gain alike, the best worst round
 * wins. */
static const struct entrant *winner_find(const struct race *race)
{
    const struct entrant *best = NULL, *steadiest = NULL;

    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (is_winner(entrant) &&
            (!best || is_tested(entrant) > is_tested(best) ||
             (is_tested(entrant) == is_tested(best) &&
              merit_of(entrant, entrant->gain.gain.median) > merit_of(best, best->gain.gain.median))))
            steadiest = best = entrant;
    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (best && is_winner(entrant) && is_tested(entrant) &&
            merit_of(entrant, entrant->gain.gain.median) >
                merit_of(best, best->gain.gain.median) - TIE_GAIN &&
            merit_of(entrant, entrant->gain.worst_round) > merit_of(steadiest, steadiest->gain.worst_round))
            steadiest = entrant;
    return steadiest;
}

/* A winner that is not the next base races again under that one, so its doubts can wait until then. */
static bool waits_for_next_base(const struct race *race, const struct entrant *entrant)
{
    const struct entrant *next = is_winner(entrant) && is_tested(entrant) ? winner_find(race) : entrant;

    return next != entrant && gains_clearly(entrant) &&
           !candidates_conflict(&next->addition, &entrant->addition);
}

/* Its gain where that is greatest, in proportion to the noise of so many cells. */
static double promise_of(const struct entrant *entrant)
{
    return entrant->region_gain.gain.median * sqrt((double)entrant->region_gain.cells);
}

/* On a large shape, each further round has a fixed number of seats for all the knobs together. */
static bool lacks_seat(const struct race *race, const struct entrant *entrant)
{
    static const size_t seats_after[] = { [1] = 12, 6, 3, 3 };
    const size_t rounds = entrant->gain.rounds;
    size_t ahead = 0;

    ARRAY_FOREACH (const struct entrant, other, race->entrants)
        ahead +=
            other->gain.rounds > rounds || (other->gain.rounds == rounds && other->may_lead &&
                                            is_hopeful(other) && promise_of(other) > promise_of(entrant));
    return is_large(race) && (rounds >= COUNT_OF(seats_after) || ahead >= seats_after[rounds]);
}

static bool wants_round(const struct race *race, const struct entrant *entrant)
{
    const size_t rounds = entrant->gain.rounds;

    if (entrant->index == DEFAULT_CANDIDATE || (entrant->is_alive && !rounds))
        return entrant->index == DEFAULT_CANDIDATE ||
               race->states[entrant->index].launches < MOST_RACE_ROUNDS;
    if (!entrant->is_alive || rounds >= MOST_RACE_ROUNDS || !is_hopeful(entrant) ||
        !survives_halving(race, entrant, rounds) || is_deferred(race, entrant) ||
        waits_for_next_base(race, entrant) || lacks_seat(race, entrant))
        return false;
    if (!is_tested(entrant) || entrant->harm == EVIDENCE_SUSPECTED)
        return true;
    if (entrant->harm == EVIDENCE_SHOWN || gains_clearly(entrant))
        return false;
    return entrant->faster == EVIDENCE_SUSPECTED ||
           DOUBT * fmax(entrant->error, entrant->region_error) > TIE_GAIN / 2;
}

static bool has_untried(const struct race *race)
{
    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (!entrant->gain.rounds && entrant->addition.count == 1 && wants_round(race, entrant))
            return true;
    return false;
}

static void round_fill(const struct race *race, struct round *next)
{
    struct search *search = race->search;
    const size_t seats = search->runner->seats;
    const bool seats_tried = !has_untried(race);

    *next = (struct round){ .stage = STAGE_RACE, .is_optional = true };
    round_add(next, search, &(struct candidate){ 0 });
    if (race->base != DEFAULT_CANDIDATE || (seats > 2 && race->twins.rounds < LEAST_TESTED_VALUES))
        round_add(next, search, base_of(race));
    next->references = next->entries.count;
    /* The untried come first. Those that are alone decide who else is worth another round. */
    for (int is_tried = 0; is_tried <= seats_tried; is_tried++)
        ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
            if ((entrant->gain.rounds > 0) == is_tried && wants_round(race, entrant)) {
                next->is_optional &=
                    entrant->candidate.count > 1 || entrant->gain.rounds >= LEAST_TESTED_VALUES;
                round_add(next, search, &entrant->candidate);
            }
    /* Launches that take no turns should still be close in time. */
    round_shorten(next, seats == 1 ? USUAL_SEATS / 2.0 + 1
                                   : fmax((double)next->references + 1, fmin((double)seats, USUAL_SEATS)));
}

static bool goes_on_to_next_base(const struct race *race, const struct entrant *entrant)
{
    return (is_winner(entrant) || (is_deferred(race, entrant) && is_hopeful(entrant))) &&
           survives_halving(race, entrant, MOST_RACE_ROUNDS);
}

/* Beside the other winners, what may act only under the new base: placements and transports under a
 * placement, and a variable that the library bypasses by default, as it does UCX_TLS until UCX is chosen. */
static void base_advance(struct race *race, size_t winner)
{
    struct race before = *race;
    const bool was_placed = base_of(race)->count && setting_places_ranks(base_of(race)->items);

    race->base = winner;
    race->entrants = (struct entrants){ 0 };
    ARRAY_FOREACH (const struct entrant, entrant, before.entrants)
        if (goes_on_to_next_base(&before, entrant))
            winner_add(race, &entrant->addition, is_winner(entrant) ? entrant->region : (struct effect){ 0 });
    ARRAY_FOREACH (struct setting, setting, race->search->space->settings) {
        const struct candidate alone = { setting, 1 };
        const struct candidate_state *state = state_of(race, &alone);

        if (state && (status_is_usable(state->status)
                          ? setting_places_ranks(base_of(race)->items) && !(is_large(race) && was_placed) &&
                                (setting_places_ranks(setting) || setting_places_threads(setting) ||
                                 setting_picks_transport(setting))
                          : state->status == STATUS_IGNORED && !setting_places_ranks(setting) &&
                                candidate_find(base_of(race), KNOB_VARIABLE, NULL)))
            entrant_add(race, &alone);
    }
    ARRAY_FOREACH (struct setting, dormant, race->search->space->dormant)
        if (tunable_is_chosen_by(tunable_find(dormant->name), base_of(race)))
            entrant_add(race, &(struct candidate){ dormant, 1 });
    entrants_clear(&before.entrants);
}

/* Widens `sizes` to those that any value of the variable has slowed, in confirmation or under this base. */
static void harms_gather(const struct race *race, const char *name, struct size_range *sizes)
{
    ARRAY_FOREACH (const struct harm, harm, race->confirmation->harms)
        if (same_text(harm->setting->name, name))
            *sizes = size_range_join(*sizes, harm->sizes);
    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (entrant->harm == EVIDENCE_SHOWN && candidate_find(&entrant->addition, KNOB_VARIABLE, name))
            *sizes = size_range_join(*sizes, entrant->harmed);
}

/* Its curves are timed once, so they wait for the buffers that it will have. */
static bool awaits_buffers(const struct race *race, const struct tunable *threshold)
{
    ARRAY_FOREACH (const struct entrant, entrant, race->entrants)
        if (setting_shapes_threshold(entrant->addition.items, threshold) &&
            (goes_on_to_next_base(race, entrant) || wants_round(race, entrant)))
            return true;
    return false;
}

/* Fills `next` while curves are wanted. Then each threshold that they would move becomes an entrant. A value
 * that does harm is followed by one that stops short of it. */
static void thresholds_enter(struct race *race, struct round *next)
{
    *next = thresholds_round(base_of(race));
    for (size_t i = 0; i < race->search->space->thresholds.count; i++) {
        const struct offered_row *threshold = &race->search->space->thresholds.items[i];

        for (bool is_new = !awaits_buffers(race, threshold->row); is_new;) {
            harms_gather(race, threshold->row->name, &race->spared[i]);
            struct candidate moved =
                threshold_move(race->search, threshold, base_of(race), race->spared[i], next);

            is_new = !candidate_contains(&race->raced_thresholds, &moved);
            if (is_new)
                entrant_add(race, &moved);
            candidate_merge(&race->raced_thresholds, &moved);
            candidate_clear(&moved);
        }
    }
}

/* Takes in one winner after another. Returns the leader once a round is wanted, or nothing more wins. */
static size_t winners_stack(struct race *race, struct round *next)
{
    for (;;) {
        struct round curves;

        thresholds_enter(race, &curves);
        round_fill(race, next);
        const struct entrant *winner = winner_find(race);

        /* Other settings have had their first round by then, so a short budget sees something of each. */
        if (curves.entries.count && !has_untried(race)) {
            round_clear(next);
            *next = curves;
        } else
            round_clear(&curves);
        if (!winner || next->entries.count)
            return winner ? winner->index : race->base;
        round_clear(next);
        base_advance(race, winner->index);
    }
}

size_t race_judge(struct search *search, const struct confirmation *confirmation,
                  const struct candidate *barred, struct round *next)
{
    struct pairs twins = pairs_of_twins(search->results, search->target);
    /* Until it is known, the noise is taken to be large. */
    struct race race = { search,
                         confirmation,
                         barred,
                         candidate_states(search->target),
                         twins.rounds ? judge_noise(&twins) : BAND_CHANGE,
                         twins,
                         .base = DEFAULT_CANDIDATE,
                         .spared = xcalloc(search->space->thresholds.count, sizeof *race.spared) };

    for (size_t i = 0; i < search->space->thresholds.count; i++)
        race.spared[i] = NO_SIZES;
    first_entrants_add(&race);
    const size_t leader = winners_stack(&race, next);

    candidate_clear(&race.raced_thresholds);
    entrants_clear(&race.entrants);
    free(race.states);
    free(race.spared);
    pairs_clear(&twins);
    return leader;
}

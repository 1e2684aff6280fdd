#include "tuner/search/heat.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FINAL_ROUNDS = 6,
    MOST_NOISY_ROUNDS = 20,
    TRADEOFF_ROUNDS = 5,
    MOST_TRADEOFFS = 2,
    MOST_CONTENDERS = 8,
    MOST_OTHER_PAIRS = 12
};

#define LEAST_NOISE 0.02
/* One launch in the machine's slow mode can look this much worse than it is. */
#define WILD_LOSS 0.9
/* A benchmark that gains this much makes a setting a trade-off worth reporting. */
#define NICHE_GAIN 0.18
#define SURPRISE 0.13

struct chooser {
    const struct target *target;
    const struct space *space;
    const struct standings *standings;
    size_t leader; /* the front runner */
    size_t base;   /* the same, less what it has not been shown to need */
    size_t room;   /* for challengers */
    struct field heat;
};

struct ranked {
    size_t index;
    double merit;
};

struct ranking {
    struct ranked *items;
    size_t count;
};

static int best_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : (a->index > b->index) - (a->index < b->index);
}

static void ranking_sort(struct ranking *ranking)
{
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, best_first);
}

/* NULL if it has never been launched. */
static const struct standing *standing_of(const struct chooser *chooser, const struct candidate *candidate)
{
    const ptrdiff_t index = target_find_candidate(chooser->target, candidate);

    return index >= 0 && chooser->standings->items[index].launches ? &chooser->standings->items[index] : NULL;
}

static bool is_alive(const struct chooser *chooser, const struct standing *standing)
{
    return standing && standing_is_alive(chooser->standings, (size_t)(standing - chooser->standings->items));
}

static const struct standing *standing_alone(const struct chooser *chooser, struct setting *setting)
{
    return standing_of(chooser, &(struct candidate){ setting, 1 });
}

/* Enters a candidate that has fewer rounds than wanted, if there is room. */
static void enter(struct chooser *chooser, const struct candidate *candidate, size_t rounds)
{
    const struct standing *standing = standing_of(chooser, candidate);

    if (chooser->heat.count < chooser->room && candidate->count &&
        (!standing || (is_alive(chooser, standing) && standing->rounds < rounds)))
        field_add(&chooser->heat, candidate);
}

static void enter_best(struct chooser *chooser, struct ranking *ranking, size_t most, size_t rounds)
{
    ranking_sort(ranking);
    for (size_t i = 0; i < ranking->count && i < most; i++)
        enter(chooser, &chooser->target->candidates.items[ranking->items[i].index], rounds);
    free(ranking->items);
}

/* As far as this shape has its settings. */
static void enter_hint(struct chooser *chooser, const struct candidate *hint)
{
    struct candidate offered = { 0 };

    ARRAY_FOREACH (const struct setting, setting, chooser->space->settings)
        if (candidate_holds(hint, setting))
            candidate_set(&offered, setting);
    enter(chooser, &offered, ROUNDS_TO_LEAD);
    candidate_clear(&offered);
}

/* Knobs take turns, so that a short budget sees something of each. */
static void enter_singles(struct chooser *chooser)
{
    const size_t count = chooser->space->settings.count;
    struct setting *settings = chooser->space->settings.items;
    struct ranking turns = { 0 };

    for (size_t i = 0, turn = 0; i < count; i++) {
        turn = i && setting_conflicts(&settings[i - 1], &settings[i]) ? turn + 1 : 0;
        *ARRAY_APPEND(turns) = (struct ranked){ i, -(double)turn };
    }
    ranking_sort(&turns);
    ARRAY_FOREACH (const struct ranked, single, turns)
        enter(chooser, &(struct candidate){ &settings[single->index], 1 }, 1);
    free(turns.items);
}

/* Those that could still turn out to beat the leader. */
static void enter_contenders(struct chooser *chooser, size_t most, size_t rounds, bool exploring)
{
    const struct standings *standings = chooser->standings;
    /* While much is untried, a leader's challengers get no benefit of the doubt. */
    const double noise =
        exploring && chooser->base ? 0 : fmax(isnan(standings->noise) ? 0.1 : standings->noise, LEAST_NOISE);
    const double to_beat = fmax(standings->items[chooser->base].gain, TIE_GAIN / 2);
    struct ranking contenders = { 0 };

    for (size_t i = 1; i < standings->count; i++) {
        const struct standing *standing = &standings->items[i];
        const double seen = standing->rounds < ROUNDS_TO_LEAD ? standing->best_round : standing->gain;
        /* A longer candidate must do more than tie. */
        const double handicap = chooser->base && chooser->target->candidates.items[i].count >
                                                     chooser->target->candidates.items[chooser->base].count
                                    ? TIE_GAIN
                                    : 0;
        const double hope =
            fmax(seen - handicap + 1.5 * noise / sqrt((double)standing->rounds), standing->scope_gain / 4);

        if (standing_is_eligible(standings, i) && standing->rounds && hope >= to_beat)
            *ARRAY_APPEND(contenders) = (struct ranked){ i, seen };
    }
    enter_best(chooser, &contenders, most, rounds);
}

static void enter_tradeoffs(struct chooser *chooser)
{
    struct ranking niches = { 0 };

    for (size_t i = 1; i < chooser->standings->count; i++) {
        const struct standing *standing = &chooser->standings->items[i];

        if (chooser->target->candidates.items[i].count == 1 && is_alive(chooser, standing) &&
            standing->best_benchmark >= (standing->advisable ? NICHE_GAIN : TIE_GAIN))
            *ARRAY_APPEND(niches) = (struct ranked){ i, standing->best_benchmark };
    }
    enter_best(chooser, &niches, MOST_TRADEOFFS, TRADEOFF_ROUNDS);
}

/* Where launches differ wildly, a few rounds can hide a real gain. */
static void enter_long_shots(struct chooser *chooser)
{
    const struct standings *standings = chooser->standings;
    struct ranking hopefuls = { 0 };

    for (size_t i = 1; chooser->leader == DEFAULT_CANDIDATE && i < standings->count; i++) {
        const struct standing *standing = &standings->items[i];
        const double doubt = 2.5 * standings->wildness / sqrt((double)standing->rounds);

        if (standing_is_eligible(standings, i) && standing->rounds && standing->gain + doubt >= NICHE_GAIN)
            *ARRAY_APPEND(hopefuls) = (struct ranked){ i, standing->gain + doubt };
    }
    enter_best(chooser, &hopefuls, HEAT_SIZE, MOST_NOISY_ROUNDS);
}

/* The leader beside itself less each setting, since they are compared directly. */
static void enter_finalists(struct chooser *chooser, const struct results *results)
{
    const struct candidate *leader = &chooser->target->candidates.items[chooser->leader];

    enter(chooser, leader, FINAL_ROUNDS);
    for (size_t i = 0; leader->count > 1 && i < leader->count; i++) {
        struct candidate without = candidate_copy(leader);

        candidate_remove(&without, i);
        const ptrdiff_t index = target_find_candidate(chooser->target, &without);
        struct pairs pairs =
            pairs_between(results, chooser->target, STAGE_RACE, (size_t)index, chooser->leader, SIZE_MAX);
        const struct standing *standing = standing_of(chooser, &without);
        if (pairs.rounds < ROUNDS_TO_ADD && (!standing || is_alive(chooser, standing))) {
            enter(chooser, leader, SIZE_MAX);
            enter(chooser, &without, SIZE_MAX);
        }
        pairs_clear(&pairs);
        candidate_clear(&without);
    }
    enter_contenders(chooser, HEAT_SIZE - 1, FINAL_ROUNDS, false);
}

/* Whether its placement is known to be refused, or to be the same as that of a plainer candidate. */
static bool placement_is_spent(const struct chooser *chooser, const struct candidate *candidate)
{
    struct candidate placement = *candidate;

    while (placement.count && placement.items[placement.count - 1].knob >= KNOB_VARIABLE)
        placement.count--;
    const struct standing *standing = standing_of(chooser, &placement);
    return standing && !is_alive(chooser, standing);
}

static void enter_combination(struct chooser *chooser, const struct candidate *base,
                              const struct setting *setting)
{
    struct candidate combined = candidate_copy(base);

    candidate_set(&combined, setting);
    if (!placement_is_spent(chooser, &combined))
        enter(chooser, &combined, 1);
    candidate_clear(&combined);
}

/* The settings that may join others, most promising first. */
static struct ranking partners_rank(const struct chooser *chooser)
{
    struct ranking partners = { 0 };

    ARRAY_FOREACH (struct setting, setting, chooser->space->settings) {
        const struct standing *alone = standing_alone(chooser, setting);

        if (alone && alone->rounds && status_is_usable(alone->status) && alone->advisable)
            *ARRAY_APPEND(partners) =
                (struct ranked){ (size_t)(setting - chooser->space->settings.items), alone->gain };
    }
    ranking_sort(&partners);
    return partners;
}

static bool is_placement_with_transport(const struct setting *a, const struct setting *b)
{
    static const char *const transports[] = { "UCX_TLS", "UCX_NET_DEVICES", "FI_PROVIDER", NULL };

    return (a->knob < KNOB_VARIABLE && is_one_of(b->name, transports)) ||
           (b->knob < KNOB_VARIABLE && is_one_of(a->name, transports));
}

/* Every placement with every transport, or else a few of the other pairs. */
static void enter_pairs(struct chooser *chooser, const struct ranking *partners, bool of_transports)
{
    struct setting *settings = chooser->space->settings.items;
    size_t pairs = 0;

    for (size_t second = 1; second < partners->count && chooser->heat.count < chooser->room; second++)
        for (size_t first = 0; first < second; first++) {
            struct setting *a = &settings[partners->items[first].index],
                           *b = &settings[partners->items[second].index];

            if (!setting_conflicts(a, b) && is_placement_with_transport(a, b) == of_transports &&
                (of_transports || pairs++ < MOST_OTHER_PAIRS))
                enter_combination(chooser, &(struct candidate){ a, 1 }, b);
        }
}

/* What a candidate gains beyond its settings' own gains. */
static double synergy_of(const struct chooser *chooser, size_t index)
{
    double synergy = chooser->standings->items[index].gain;

    ARRAY_FOREACH (struct setting, setting, chooser->target->candidates.items[index]) {
        const struct standing *alone = standing_alone(chooser, setting);

        synergy -= alone && alone->rounds ? alone->gain : 0;
    }
    return synergy;
}

/* Settings that gain only together join the leader together. */
static void enter_crosses(struct chooser *chooser)
{
    struct ranking pairs = { 0 };

    for (size_t i = 1; i < chooser->standings->count; i++)
        if (chooser->target->candidates.items[i].count == 2 && standing_is_eligible(chooser->standings, i) &&
            chooser->standings->items[i].gain >= TIE_GAIN && synergy_of(chooser, i) >= 2 * TIE_GAIN)
            *ARRAY_APPEND(pairs) = (struct ranked){ i, chooser->standings->items[i].gain };
    ranking_sort(&pairs);
    ARRAY_FOREACH (const struct ranked, pair, pairs) {
        struct candidate crossed = candidate_copy(&chooser->target->candidates.items[chooser->base]);

        ARRAY_FOREACH (const struct setting, setting, chooser->target->candidates.items[pair->index])
            candidate_set(&crossed, setting);
        if (!placement_is_spent(chooser, &crossed))
            enter(chooser, &crossed, 1);
        candidate_clear(&crossed);
    }
    free(pairs.items);
}

/* The leader with one knob turned; then pairs, since a transport may win under one placement only. */
static void enter_combinations(struct chooser *chooser)
{
    struct setting *settings = chooser->space->settings.items;
    struct ranking partners = partners_rank(chooser);

    ARRAY_FOREACH (const struct ranked, partner, partners)
        enter_combination(chooser, &chooser->target->candidates.items[chooser->base],
                          &settings[partner->index]);
    enter_crosses(chooser);
    /* What the library bypasses by default may act under the leader, as UCX_TLS does once UCX is chosen. */
    ARRAY_FOREACH (struct setting, setting, chooser->space->settings) {
        const struct standing *alone = standing_alone(chooser, setting);
        const struct candidate *leader = &chooser->target->candidates.items[chooser->leader];

        if (alone && alone->status == STATUS_IGNORED && setting->knob >= KNOB_VARIABLE &&
            candidate_find(leader, KNOB_VARIABLE, NULL))
            enter_combination(chooser, leader, setting);
    }
    enter_pairs(chooser, &partners, true);
    enter_pairs(chooser, &partners, false);
    free(partners.items);
}

static void enter_second_looks(struct chooser *chooser)
{
    ARRAY_FOREACH (struct setting, setting, chooser->space->settings) {
        const struct standing *alone = standing_alone(chooser, setting);

        if (alone && alone->gain > -WILD_LOSS)
            enter(chooser, &(struct candidate){ setting, 1 }, 2);
    }
    /* A combination that is far from the sum of its parts may have met a slow launch, on either side. */
    for (size_t i = 1; i < chooser->standings->count; i++)
        if (chooser->target->candidates.items[i].count > 1 && fabs(synergy_of(chooser, i)) > SURPRISE)
            enter(chooser, &chooser->target->candidates.items[i], ROUNDS_TO_LEAD);
}

struct field heat_choose(const struct search *search, const struct standings *standings, double launches_left)
{
    /* What settling a leader takes, and the finals after that. */
    const double leader_launches = 2 * (ROUNDS_TO_LEAD - 1),
                 final_launches = (FINAL_ROUNDS - ROUNDS_TO_LEAD + 1) * (HEAT_SIZE + 1);
    struct chooser chooser = { search->target,
                               search->space,
                               standings,
                               standings_front_runner(search->results, search->target, standings),
                               standings_leader(search->results, search->target, standings),
                               (size_t)fmin(HEAT_SIZE, fmax(1, launches_left / ROUNDS_TO_LEAD - 1)),
                               { 0 } };

    enter_hint(&chooser, &search->hint);
    if (launches_left >= leader_launches + 2 || standings->count == 1)
        enter_singles(&chooser);
    if (!chooser.heat.count)
        enter_contenders(&chooser, launches_left > final_launches ? MOST_CONTENDERS : chooser.room,
                         ROUNDS_TO_LEAD, launches_left > final_launches);
    if (!chooser.heat.count && launches_left > final_launches) {
        enter_second_looks(&chooser);
        enter_combinations(&chooser);
    }
    if (!chooser.heat.count) {
        chooser.room = (size_t)fmin(HEAT_SIZE, fmax(2, launches_left - 1));
        enter_finalists(&chooser, search->results);
        enter_tradeoffs(&chooser);
        enter_singles(&chooser);
        enter_second_looks(&chooser);
    }
    if (!chooser.heat.count)
        enter_long_shots(&chooser);
    /* To keep the defaults, we must know the noise. */
    if (chooser.heat.count ||
        (chooser.leader == DEFAULT_CANDIDATE && standings->noise_pairs < LEAST_ROUNDS - 1))
        field_add(&chooser.heat, &(struct candidate){ 0 });
    return chooser.heat;
}

#include "tuner/analysis/standings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a setting must add for a longer candidate to come first. */
#define SETTING_COST 0.005
/* Lets one of five rounds go against a setting, since the machine may change its mode in any round. */
#define ADDITION_ERROR_RATE 0.4

static bool candidate_contains(const struct candidate *whole, const struct candidate *part)
{
    ARRAY_FOREACH (const struct setting, setting, *part)
        if (!candidate_holds(whole, setting))
            return false;
    return true;
}

/* A crash among switched algorithms may be their doing, but a wrong result that none shares is not. */
static bool candidate_is_wrong(const struct launch *launch)
{
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        if (gap->algorithm != DEFAULT_ALGORITHM && status_is_fault(gap->status))
            return false;
    return launch->stage == STAGE_ALGORITHMS && launch->status == STATUS_WRONG;
}

static void statuses_gather(const struct target *target, struct standing *items)
{
    const struct candidate *candidates = target->candidates.items;

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        struct standing *standing = &items[launch->candidate];

        if (launch->stage != STAGE_RACE && !candidate_is_wrong(launch))
            continue;
        standing->launches++;
        standing->placement = standing->placement ? standing->placement : launch->placement;
        /* The sweep stops where the default fails, and is resumed once the cause is mended. */
        for (size_t i = 1; launch->candidate != DEFAULT_CANDIDATE && launch->status != STATUS_OK &&
                           i < target->candidates.count;
             i++)
            if (launch->status > items[i].status &&
                (i == launch->candidate ||
                 (status_is_fault(launch->status) &&
                  candidate_contains(&candidates[i], &candidates[launch->candidate])))) {
                items[i].status = launch->status;
                items[i].detail = launch->detail;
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

static size_t plainest_twin(const struct target *target, const struct standing *items, size_t index)
{
    const struct candidate *candidates = target->candidates.items;
    size_t twin = index;

    for (size_t other = 0; items[index].placement && other < target->candidates.count; other++)
        if (other != index && items[other].placement == items[index].placement &&
            status_is_usable(items[other].status) && same_variables(&candidates[other], &candidates[index]) &&
            is_plainer(&candidates[other], &candidates[twin]))
            twin = other;
    return twin;
}

static bool is_advisable(const struct target *target, const struct candidate *candidate)
{
    bool advisable = true;

    for (size_t i = 0; target->exclusions.count && i < candidate->count; i++) {
        char *label = setting_label(&candidate->items[i]);

        ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
            advisable &= !status_is_usable(exclusion->status) || strcmp(exclusion->setting, label) != 0;
        free(label);
    }
    return advisable;
}

static double scope_gain(const struct pairs *pairs, struct size_range *scope)
{
    bool *mask = mask_create(pairs);

    *scope = pairs_gaining_sizes(pairs);
    mask_mark(pairs, mask, NULL, *scope, true);
    const double gain = pairs_gain(pairs, mask);
    free(mask);
    return gain;
}

static double best_benchmark_gain(const struct pairs *pairs)
{
    struct strlist done = { 0 };
    bool *mask = mask_create(pairs);
    double best = NAN;

    for (size_t cell = 0; cell < pairs->cell_count; cell++) {
        const char *benchmark = pairs->cells->items[cell].benchmark;

        if (strlist_contains(&done, benchmark))
            continue;
        strlist_add(&done, benchmark);
        memset(mask, 0, pairs->cell_count * sizeof *mask);
        mask_mark(pairs, mask, benchmark, ALL_SIZES, true);
        best = fmax(best, pairs_gain(pairs, mask));
    }
    strlist_clear(&done);
    free(mask);
    return best;
}

static void gains_gather(const struct results *results, const struct target *target, size_t index,
                         struct standing *standing)
{
    struct pairs pairs = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, index, SIZE_MAX);
    bool *harmed = pairs_clear_changes(&pairs, SLOWER, RACE_HARM_RATE);

    standing->rounds = pairs.rounds;
    standing->gain = pairs_gain(&pairs, NULL);
    standing->best_round = pairs_estimate(&pairs, NULL, 1).best_round;
    standing->best_benchmark = best_benchmark_gain(&pairs);
    standing->scope_gain = scope_gain(&pairs, &standing->scope);
    standing->harmful = mask_count(&pairs, harmed) > 0;
    free(harmed);
    pairs_clear(&pairs);
}

/* A harmful setting must not come back beside an idle one that has had fewer rounds. Once the cells that it
 * harms are known, a like loss on them is proof enough. */
static void harm_share(const struct results *results, const struct target *target, size_t harmful,
                       struct standing *items)
{
    const struct candidate *candidates = target->candidates.items;
    struct pairs known = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, harmful, SIZE_MAX);
    bool *harmed = pairs_clear_changes(&known, SLOWER, RACE_HARM_RATE);

    for (size_t i = 1; i < target->candidates.count; i++) {
        if (items[i].harmful || items[i].rounds < ROUNDS_TO_LEAD ||
            !candidate_contains(&candidates[i], &candidates[harmful]))
            continue;
        struct pairs pairs = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, i, SIZE_MAX);

        items[i].harmful = pairs_gain(&pairs, harmed) < -HARM_LOSS;
        pairs_clear(&pairs);
    }
    free(harmed);
    pairs_clear(&known);
}

struct standings standings_compute(const struct results *results, const struct target *target)
{
    struct standings standings = { .items = xcalloc(target->candidates.count, sizeof *standings.items),
                                   .count = target->candidates.count };
    struct pairs noise = pairs_of_repeats(results, target, STAGE_RACE, DEFAULT_CANDIDATE);

    statuses_gather(target, standings.items);
    for (size_t i = 0; i < standings.count; i++) {
        standings.items[i].same_as = plainest_twin(target, standings.items, i);
        standings.items[i].advisable = is_advisable(target, &target->candidates.items[i]);
        gains_gather(results, target, i, &standings.items[i]);
    }
    for (size_t i = 1; i < standings.count; i++)
        if (standings.items[i].harmful)
            harm_share(results, target, i, standings.items);
    standings.noise = noise.rounds > 1 ? pairs_estimate(&noise, NULL, 1).spread : NAN;
    standings.wildness = noise.rounds > 1 ? pairs_estimate(&noise, NULL, 1).wildness : NAN;
    standings.noise_pairs = noise.rounds;
    pairs_clear(&noise);
    return standings;
}

void standings_clear(struct standings *standings)
{
    free(standings->items);
    *standings = (struct standings){ 0 };
}

bool standing_is_alive(const struct standings *standings, size_t candidate)
{
    const struct standing *standing = &standings->items[candidate];

    return standing->launches && status_is_usable(standing->status) && standing->same_as == candidate;
}

bool standing_is_eligible(const struct standings *standings, size_t candidate)
{
    return standing_is_alive(standings, candidate) && standings->items[candidate].advisable &&
           !standings->items[candidate].harmful;
}

/* Whether a candidate clearly beats a shorter one, in the rounds that they shared. */
static bool adds_gain(const struct pairs *pairs)
{
    struct size_range scope;
    const double added = scope_gain(pairs, &scope);
    bool *mask = mask_create(pairs);

    mask_mark(pairs, mask, NULL, scope, true);
    /* The best of many candidates and ranges flatters, so it must gain in nearly every round. */
    const struct estimate estimate = pairs_estimate(pairs, mask, ADDITION_ERROR_RATE);

    free(mask);
    return added - estimate_doubt(estimate) >= TIE_GAIN && estimate.gain.low > TIE_GAIN / 2 &&
           pairs_gain(pairs, NULL) > SETTING_COST;
}

/* The same by way of the default, which needs no round in common. */
static bool leads_clearly(const struct standings *standings, size_t longer, size_t shorter)
{
    const struct standing *a = &standings->items[longer], *b = &standings->items[shorter];
    const double doubt = standings->noise * sqrt(1.0 / (double)a->rounds + 1.0 / (double)b->rounds);

    return a->gain - b->gain >= TIE_GAIN + (isnan(doubt) ? 2 * TIE_GAIN : doubt);
}

static bool can_lead(const struct standings *standings, size_t index)
{
    return standing_is_eligible(standings, index) && standings->items[index].rounds >= ROUNDS_TO_LEAD &&
           standings->items[index].scope_gain >= TIE_GAIN;
}

/* The best of the candidates that lack one setting which adds nothing; or the candidate itself. */
static size_t shorter_equal(const struct results *results, const struct target *target,
                            const struct standings *standings, size_t index, bool needs_proof)
{
    const struct standing *items = standings->items;
    size_t found = index;

    for (size_t i = 0; i < target->candidates.items[index].count; i++) {
        struct candidate without = candidate_copy(&target->candidates.items[index]);

        candidate_remove(&without, i);
        const ptrdiff_t shorter = target_find_candidate(target, &without);
        candidate_clear(&without);
        if (shorter <= DEFAULT_CANDIDATE || !standing_is_eligible(standings, (size_t)shorter) ||
            (found != index && items[found].gain >= items[shorter].gain))
            continue;
        struct pairs pairs = pairs_between(results, target, STAGE_RACE, (size_t)shorter, index, SIZE_MAX);
        const bool adds = (pairs.rounds >= ROUNDS_TO_LEAD && adds_gain(&pairs)) ||
                          leads_clearly(standings, index, (size_t)shorter);
        if (!adds && (needs_proof || pairs.rounds >= ROUNDS_TO_ADD))
            found = (size_t)shorter;
        pairs_clear(&pairs);
    }
    return found;
}

static size_t best_find(const struct results *results, const struct target *target,
                        const struct standings *standings, bool needs_proof)
{
    size_t leader = DEFAULT_CANDIDATE;
    double best = 0;

    for (size_t i = 1; i < standings->count; i++) {
        const double merit =
            standings->items[i].gain - SETTING_COST * (double)target->candidates.items[i].count;

        if (can_lead(standings, i) && merit > best) {
            leader = i;
            best = merit;
        }
    }
    for (size_t shorter;
         (shorter = shorter_equal(results, target, standings, leader, needs_proof)) != leader;)
        leader = shorter;
    return leader;
}

size_t standings_front_runner(const struct results *results, const struct target *target,
                              const struct standings *standings)
{
    return best_find(results, target, standings, false);
}

size_t standings_leader(const struct results *results, const struct target *target,
                        const struct standings *standings)
{
    return best_find(results, target, standings, true);
}

void standings_bar(struct standings *standings, const struct target *target, const struct candidate *part)
{
    for (size_t i = 1; i < standings->count; i++)
        ARRAY_FOREACH (const struct setting, setting, *part)
            standings->items[i].advisable &= !candidate_holds(&target->candidates.items[i], setting);
}

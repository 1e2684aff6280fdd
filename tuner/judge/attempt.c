#include "tuner/judge/attempt.h"

#include <stdlib.h>

#include "tuner/judge/changes.h"
#include "tuner/model/tunables.h"

const struct candidate *attempt_candidate(const struct target *target, size_t attempt)
{
    return &target->candidates.items[target->proposals.items[attempt - 1].candidate];
}

struct launch_span attempt_span(const struct target *target, size_t attempt)
{
    const struct proposal *proposal = &target->proposals.items[attempt - 1];

    return (struct launch_span){ attempt > 1 ? STAGE_RECONFIRM : STAGE_CONFIRM, proposal->first_launch,
                                 attempt < target->proposals.count ? proposal[1].first_launch
                                                                   : target->launches.count };
}

struct pairs attempt_pairs(const struct results *results, const struct target *target, size_t attempt)
{
    return pairs_between(results, target, attempt_span(target, attempt), DEFAULT_CANDIDATE,
                         target->proposals.items[attempt - 1].candidate);
}

void part_seats(const struct candidate *proposed, const struct setting *part, struct candidate *with,
                struct candidate *without)
{
    *with = setting_is_rule(part) ? candidate_copy(proposed) : candidate_without_rules(proposed);
    for (size_t i = with->count; i--;)
        if (setting_shapes_threshold(part, tunable_find(with->items[i].name)))
            candidate_remove(with, i);
    *without = setting_is_rule(part)
                   ? candidate_without_rules(proposed)
                   : candidate_without(with, &(struct candidate){ (struct setting *)part, 1 });
}

struct candidate collective_seat(const struct candidate *proposed, const char *collective)
{
    struct candidate seat = { 0 };

    ARRAY_FOREACH (const struct setting, part, *proposed)
        if (!setting_is_rule(part) || !same_text(part->name, collective))
            candidate_set(&seat, part);
    return seat;
}

static struct pairs part_pairs(const struct results *results, const struct target *target,
                               struct launch_span span, const struct candidate *whole,
                               const struct setting *part)
{
    struct candidate with, without;

    part_seats(whole, part, &with, &without);
    const struct pairs pairs =
        pairs_between(results, target, span, (size_t)target_find_candidate(target, &without),
                      (size_t)target_find_candidate(target, &with));

    candidate_clear(&with);
    candidate_clear(&without);
    return pairs;
}

struct pairs attempt_part_pairs(const struct results *results, const struct target *target, size_t attempt,
                                const struct setting *part)
{
    struct pairs pairs =
        part_pairs(results, target, attempt_span(target, attempt), attempt_candidate(target, attempt), part);

    while (!pairs.rounds && --attempt && candidate_holds(attempt_candidate(target, attempt), part))
        pairs = part_pairs(results, target, attempt_span(target, attempt), attempt_candidate(target, attempt),
                           part);
    return pairs;
}

/* What the setting added in the race before this attempt, to as much of the proposal as it was tried with. */
static struct pairs race_pairs(const struct results *results, const struct target *target, size_t attempt,
                               const struct setting *part)
{
    const struct launch_span race = { STAGE_RACE, 0, attempt_span(target, attempt).first };
    struct pairs found = pairs_between(results, target, (struct launch_span){ 0 }, 0, 0);
    size_t most = 0;

    ARRAY_FOREACH (const struct candidate, with, target->candidates) {
        if (with->count <= most || !candidate_holds(with, part) ||
            !candidate_contains(attempt_candidate(target, attempt), with))
            continue;
        struct pairs pairs = part_pairs(results, target, race, with, part);

        if (pairs.rounds >= LEAST_TESTED_VALUES) {
            pairs_clear(&found);
            found = pairs;
            most = with->count;
        } else
            pairs_clear(&pairs);
    }
    return found;
}

/* The region and the bands in which it gained, unless it gained in the rest as well. */
static struct size_range gains_mark(const struct pairs *race, bool *mask)
{
    struct effects faster =
        pairs_weight(race, NULL) > 0 ? (struct effects){ 0 } : judge_effects(race, FASTER);
    const struct effect region = judge_best_region(race);
    struct size_range sizes = NO_SIZES;
    bool *rest = mask_create(race);

    mask_mark(race, rest, region.benchmark, region.sizes, true);
    if (judge_gain(race, rest).gain.median >= TIE_GAIN)
        *ARRAY_APPEND(faster) = region;
    mask_mark(race, rest, NULL, ALL_SIZES, true);
    ARRAY_FOREACH (const struct effect, effect, faster) {
        mask_mark(race, rest, effect->benchmark, effect->sizes, false);
        mask_mark(race, mask, effect->benchmark, effect->sizes, true);
        sizes = size_range_join(sizes, effect->sizes);
    }
    if (!faster.count || !(judge_gain(race, rest).gain.median < TIE_GAIN))
        mask_mark(race, mask, NULL, sizes = ALL_SIZES, true);
    free(rest);
    free(faster.items);
    return sizes;
}

bool *attempt_cells(const struct results *results, const struct target *target, size_t attempt,
                    const struct setting *part, struct size_range *sizes)
{
    const struct proposal *proposal = &target->proposals.items[attempt - 1];
    const struct pairs all = { .cells = &results->cells, .cell_count = results->cells.count };
    bool *mask = mask_create(&all);

    ARRAY_FOREACH (const struct setting, setting, *attempt_candidate(target, attempt)) {
        struct size_range range = setting_is_rule(setting) ? setting->sizes : proposal->scope;

        if (part && setting != part)
            continue;
        if (setting_is_rule(setting) || !proposal->method)
            mask_mark(&all, mask, setting_is_rule(setting) ? setting->name : NULL, range, true);
        else {
            struct pairs race = race_pairs(results, target, attempt, setting);

            range = gains_mark(&race, mask);
            pairs_clear(&race);
        }
        if (sizes)
            *sizes = range;
    }
    mask_mark(&all, mask, APPLICATION_CELL, ALL_SIZES, true);
    return mask;
}

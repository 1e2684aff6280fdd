/* The independent samples that a matchup is judged on. */
#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool launch_is_baseline(const struct launch *launch)
{
    return launch->candidate == DEFAULT_CANDIDATE && launch->stage != STAGE_ALGORITHMS &&
           !stage_confirms(launch->stage);
}

/* A copy of a sweep is no further evidence. It looks among the first `earlier` rows, since the rounds of one
 * sweep may well agree, as where a program prints few digits. */
static void last_drop_if_copy(struct pairs *samples, size_t earlier)
{
    const size_t cells = samples->cell_count;

    for (size_t i = 0; i < earlier; i++)
        if (!memcmp(&samples->gains[i * cells], &samples->gains[(samples->rounds - 1) * cells],
                    cells * sizeof(double))) {
            samples->rounds--;
            return;
        }
}

/* A round gives the gain of `other` over `base`. */
static void rounds_add(struct pairs *samples, struct cells *cells, const struct results *results,
                       const struct target *base, const struct target *other)
{
    struct pairs pairs = pairs_across(results, (struct library_side){ base, DEFAULT_CANDIDATE },
                                      (struct library_side){ other, DEFAULT_CANDIDATE });
    const size_t earlier = samples->rounds;

    for (size_t round = 0; round < pairs.rounds; round++) {
        double *row = pairs_add_round(samples);

        for (size_t cell = 0; cell < pairs.cell_count; cell++)
            row[cells_intern(cells, &results->cells.items[cell])] =
                pairs.gains[round * pairs.cell_count + cell];
        last_drop_if_copy(samples, earlier);
    }
    pairs_clear(&pairs);
}

/* A cell's lower quartile stands for the allocation, since disturbances only slow a launch. */
static void allocation_add(struct pairs *samples, struct cells *cells, const struct side_target *part,
                           size_t allocation)
{
    const struct cells *own = &part->results->cells;
    ARRAY_OF(double) *times = xcalloc(own->count, sizeof *times);
    double *row = NULL;

    ARRAY_FOREACH (const struct launch, launch, part->target->launches) {
        if (launch->allocation != allocation || !launch_is_baseline(launch) ||
            !status_is_usable(launch->status))
            continue;
        ARRAY_FOREACH (const struct timing, timing, launch->timings)
            *ARRAY_APPEND(times[timing->cell]) =
                log(timing->value) * (own->items[timing->cell].higher_is_better ? -1 : 1);
    }
    for (size_t cell = 0; cell < own->count; cell++) {
        if (!times[cell].count)
            continue;
        row = row ? row : pairs_add_round(samples);
        row[cells_intern(cells, &own->items[cell])] =
            -lower_quartile_of(times[cell].items, times[cell].count);
        free(times[cell].items);
    }
    if (row)
        last_drop_if_copy(samples, samples->rounds - 1);
    free(times);
}

/* Allocations need not hold the same cells: a log is often of one benchmark, at sizes of its own. Counts the
 * most rows that a shared cell has on each side, and says whether any cell has LEAST_ALLOCATIONS on both. If
 * so, it empties the other cells, and makes each relative to its old mean, so that rows of unlike cells
 * compare. */
static bool allocations_align(struct pairs samples[SIDE_COUNT], size_t repeats[SIDE_COUNT])
{
    const size_t cell_count = samples->cell_count;
    double *centres = xcalloc(cell_count, sizeof *centres);
    bool has_enough = false;

    for (uint32_t cell = 0; cell < cell_count; cell++) {
        const struct estimate sides[SIDE_COUNT] = { judge_cell(&samples[SIDE_OLD], cell),
                                                    judge_cell(&samples[SIDE_NEW], cell) };
        const bool is_enough =
            sides[SIDE_OLD].rounds >= LEAST_ALLOCATIONS && sides[SIDE_NEW].rounds >= LEAST_ALLOCATIONS;

        centres[cell] = is_enough ? sides[SIDE_OLD].test.mean : NAN;
        has_enough |= is_enough;
        for (int side = 0; side < SIDE_COUNT; side++)
            if (sides[!side].rounds && sides[side].rounds > repeats[side])
                repeats[side] = sides[side].rounds;
    }
    for (int side = 0; has_enough && side < SIDE_COUNT; side++)
        for (size_t i = 0; i < samples[side].rounds * cell_count; i++)
            samples[side].gains[i] -= centres[i % cell_count];
    free(centres);
    return has_enough;
}

static int reference_rounds_add(struct workings *workings, struct error *err)
{
    struct comparison *comparison = workings->comparison;
    struct side_target first = { 0 };

    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct side_target, part, workings->matchup->sides[side]) {
            const struct side_target reference = { part->results, .target = results_find_target(
                                                                      part->results, comparison->reference,
                                                                      &part->target->shape) };

            if (!reference.target)
                continue;
            first = first.target ? first : reference;
            if (sameness_check("the reference", &first, &reference, err))
                return -1;
            rounds_add(&workings->samples[side], &comparison->cells, part->results, reference.target,
                       part->target);
        }
    return 0;
}

int samples_gather(struct workings *workings, struct error *err)
{
    struct matchup *matchup = workings->matchup;
    struct cells *cells = &workings->comparison->cells;
    struct pairs *samples = workings->samples;

    ARRAY_FOREACH (const struct side_target, old, matchup->sides[SIDE_OLD])
        ARRAY_FOREACH (const struct side_target, new, matchup->sides[SIDE_NEW])
            if (old->results == new->results)
                rounds_add(&samples[SIDE_NEW], cells, old->results, old->target, new->target);
    if (samples[SIDE_NEW].rounds >= LEAST_ROUNDS) {
        matchup->basis = BASIS_INTERLEAVED;
        matchup->sample_counts[SIDE_OLD] = matchup->sample_counts[SIDE_NEW] = samples[SIDE_NEW].rounds;
        return 0;
    }
    pairs_clear(&samples[SIDE_NEW]);
    if (workings->comparison->reference && reference_rounds_add(workings, err))
        return -1;
    if (samples[SIDE_OLD].rounds >= LEAST_ROUNDS && samples[SIDE_NEW].rounds >= LEAST_ROUNDS) {
        matchup->basis = BASIS_REFERENCE;
        for (int side = 0; side < SIDE_COUNT; side++)
            matchup->sample_counts[side] = samples[side].rounds;
        return 0;
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        pairs_clear(&samples[side]);
        ARRAY_FOREACH (const struct side_target, part, matchup->sides[side])
            for (size_t allocation = 0; allocation < part->results->allocations.count; allocation++)
                allocation_add(&samples[side], cells, part, allocation);
    }
    if (allocations_align(samples, matchup->sample_counts))
        matchup->basis = BASIS_ALLOCATIONS;
    return 0;
}

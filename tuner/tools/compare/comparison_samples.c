#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool launch_is_baseline(const struct launch *launch)
{
    return launch->candidate == DEFAULT_CANDIDATE && launch->stage != STAGE_ALGORITHMS &&
           !stage_confirms(launch->stage);
}

static double *row_create(const struct cells *cells)
{
    double *row = xcalloc(cells->count, sizeof *row);

    for (size_t cell = 0; cell < cells->count; cell++)
        row[cell] = NAN;
    return row;
}

/* A copy of a sweep is no further evidence. */
static void samples_take(struct samples *samples, const struct cells *cells, double *row)
{
    for (size_t i = 0; i < samples->count; i++)
        if (!memcmp(samples->items[i], row, cells->count * sizeof *row)) {
            free(row);
            return;
        }
    *ARRAY_APPEND(*samples) = row;
}

void samples_add_rounds(struct samples *samples, struct cells *cells, const struct results *results,
                        const struct target *base, const struct target *other)
{
    struct pairs pairs = pairs_across(results, (struct entrant){ base, DEFAULT_CANDIDATE },
                                      (struct entrant){ other, DEFAULT_CANDIDATE });

    for (size_t round = 0; round < pairs.rounds; round++) {
        double *row = row_create(cells);

        for (size_t cell = 0; cell < pairs.cell_count; cell++)
            row[cells_intern(cells, &results->cells.items[cell])] =
                -pairs.gains[round * pairs.cell_count + cell];
        samples_take(samples, cells, row);
    }
    pairs_clear(&pairs);
}

/* A cell's lower quartile stands for the allocation, since disturbances only slow a launch. */
static void allocation_add(struct samples *samples, struct cells *cells, const struct contender_part *part,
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
        row = row ? row : row_create(cells);
        row[cells_intern(cells, &own->items[cell])] = lower_quartile_of(times[cell].items, times[cell].count);
        free(times[cell].items);
    }
    if (row)
        samples_take(samples, cells, row);
    free(times);
}

void samples_add_allocations(struct samples *samples, struct cells *cells, const struct contender *contender)
{
    ARRAY_FOREACH (const struct contender_part, part, *contender)
        for (size_t allocation = 0; allocation < part->results->allocations.count; allocation++)
            allocation_add(samples, cells, part, allocation);
}

struct cell_samples samples_of_cell(const struct samples *samples, uint32_t cell)
{
    struct cell_samples found = { 0 };

    for (size_t i = 0; i < samples->count; i++)
        if (!isnan(samples->items[i][cell]))
            found.mean += (samples->items[i][cell] - found.mean) / (double)++found.count;
    return found;
}

bool samples_align(struct samples samples[SIDE_COUNT], size_t cell_count, size_t repeats[SIDE_COUNT])
{
    double *centres = xcalloc(cell_count, sizeof *centres);
    bool has_enough = false;

    repeats[SIDE_OLD] = repeats[SIDE_NEW] = 0;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        const struct cell_samples sides[SIDE_COUNT] = { samples_of_cell(&samples[SIDE_OLD], cell),
                                                        samples_of_cell(&samples[SIDE_NEW], cell) };
        const bool is_enough =
            sides[SIDE_OLD].count >= LEAST_ALLOCATIONS && sides[SIDE_NEW].count >= LEAST_ALLOCATIONS;

        centres[cell] = is_enough ? sides[SIDE_OLD].mean : NAN;
        has_enough |= is_enough;
        for (int side = 0; side < SIDE_COUNT; side++)
            if (sides[!side].count && sides[side].count > repeats[side])
                repeats[side] = sides[side].count;
    }
    for (int side = 0; has_enough && side < SIDE_COUNT; side++)
        for (size_t i = 0; i < samples[side].count; i++)
            for (size_t cell = 0; cell < cell_count; cell++)
                samples[side].items[i][cell] -= centres[cell];
    free(centres);
    return has_enough;
}

void samples_clear(struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        free(samples->items[i]);
    free(samples->items);
    *samples = (struct samples){ 0 };
}

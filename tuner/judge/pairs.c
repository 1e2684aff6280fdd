#include "tuner/judge/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct pairs pairs_start(const struct results *results)
{
    return (struct pairs){ .cells = &results->cells, .cell_count = results->cells.count };
}

double *pairs_add_round(struct pairs *pairs)
{
    pairs->gains = array_grow(pairs->gains, pairs->rounds, (pairs->cell_count + 1) * sizeof *pairs->gains);
    double *gains = &pairs->gains[pairs->rounds++ * pairs->cell_count];

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        gains[cell] = NAN;
    return gains;
}

/* The reference counts with the library's own algorithms. */
static void round_add(struct pairs *pairs, const struct launch *reference, const struct launch *candidate,
                      uint32_t algorithm)
{
    double *before = xcalloc(pairs->cell_count, sizeof *before), *gains = NULL;

    ARRAY_FOREACH (const struct timing, timing, reference->timings)
        if (timing->algorithm == DEFAULT_ALGORITHM)
            before[timing->cell] = timing->value;
    ARRAY_FOREACH (const struct timing, timing, candidate->timings)
        if (timing->algorithm == algorithm && before[timing->cell] > 0) {
            pairs->is_lockstep =
                (pairs->is_lockstep || !pairs->rounds) && reference->group > 1 && candidate->group > 1;
            gains = gains ? gains : pairs_add_round(pairs);
            gains[timing->cell] = log(before[timing->cell] / timing->value) *
                                  (pairs->cells->items[timing->cell].higher_is_better ? -1 : 1);
        }
    free(before);
}

static bool launch_is(const struct launch *launch, enum stage stage, size_t candidate)
{
    return launch->stage == stage && launch->candidate == candidate && status_is_usable(launch->status);
}

struct pairs pairs_between(const struct results *results, const struct target *target,
                           struct launch_span span, size_t reference, size_t candidate)
{
    const struct launch *launches = target->launches.items;
    const size_t end = span.end < target->launches.count ? span.end : target->launches.count;
    struct pairs pairs = pairs_start(results);

    /* One writer makes a round without a break, so its launches are next to each other. */
    for (size_t i = span.first; i < end;) {
        const struct launch *first = &launches[i], *before = NULL, *after = NULL;
        int grouped = 0;

        for (; i < end && launches_share_round(first, &launches[i]); i++) {
            before = launch_is(&launches[i], span.stage, reference) ? &launches[i] : before;
            after = launch_is(&launches[i], span.stage, candidate) ? &launches[i] : after;
            grouped += launches[i].group > 1;
        }
        if (before && after) {
            round_add(&pairs, before, after, DEFAULT_ALGORITHM);
            pairs.is_lockstep &= grouped <= before->group; /* or the round took several groups */
        }
    }
    return pairs;
}

struct pairs pairs_of_twins_before(const struct results *results, const struct target *target, size_t end)
{
    struct pairs pairs = pairs_start(results);
    const struct launch *previous = NULL;

    for (size_t i = 0; i < end; i++) {
        const struct launch *launch = &target->launches.items[i];

        if (!launch_is(launch,
                       stage_confirms(launch->stage) && launch->group > 1 ? launch->stage : STAGE_RACE,
                       DEFAULT_CANDIDATE))
            continue;
        if (previous &&
            (launches_share_round(previous, launch) || (launch->group == 1 && previous->stage == STAGE_RACE &&
                                                        previous->allocation == launch->allocation)))
            round_add(&pairs, previous, launch, DEFAULT_ALGORITHM);
        previous = launch;
    }
    return pairs;
}

struct pairs pairs_of_twins(const struct results *results, const struct target *target)
{
    return pairs_of_twins_before(results, target, target->launches.count);
}

struct pairs pairs_within(const struct results *results, const struct target *target, size_t candidate,
                          uint32_t algorithm)
{
    const struct launch *launches = target->launches.items;
    struct pairs pairs = pairs_start(results);

    for (size_t first = 0, end = 0; first < target->launches.count; first = end) {
        const struct launch *reference = NULL;

        for (; end < target->launches.count && launches_share_round(&launches[first], &launches[end]); end++)
            if (launch_is(&launches[end], STAGE_ALGORITHMS, candidate) && !launches[end].forced.count)
                reference = &launches[end];
        for (size_t i = first; reference && i < end; i++)
            if (launch_is(&launches[i], STAGE_ALGORITHMS, candidate))
                round_add(&pairs, reference, &launches[i], algorithm);
    }
    return pairs;
}

struct pairs pairs_across(const struct results *results, struct library_side reference,
                          struct library_side other)
{
    struct pairs pairs = pairs_start(results);

    ARRAY_FOREACH (const struct launch, before, reference.target->launches)
        for (size_t i = 0;
             launch_is(before, STAGE_LIBRARIES, reference.candidate) && i < other.target->launches.count;
             i++) {
            const struct launch *after = &other.target->launches.items[i];

            if (launch_is(after, STAGE_LIBRARIES, other.candidate) && launches_share_round(before, after))
                round_add(&pairs, before, after, DEFAULT_ALGORITHM);
        }
    return pairs;
}

void pairs_append(struct pairs *pairs, const struct pairs *more)
{
    for (size_t round = 0; round < more->rounds; round++) {
        pairs->is_lockstep = (pairs->is_lockstep || !pairs->rounds) && more->is_lockstep;
        memcpy(pairs_add_round(pairs), &more->gains[round * more->cell_count],
               more->cell_count * sizeof *more->gains);
    }
}

void pairs_clear(struct pairs *pairs)
{
    free(pairs->gains);
    pairs->gains = NULL;
    pairs->rounds = 0;
}

bool *mask_create(const struct pairs *pairs)
{
    return xcalloc(pairs->cell_count, sizeof(bool));
}

void mask_mark(const struct pairs *pairs, bool *mask, const char *benchmark, struct size_range sizes,
               bool flag)
{
    for (size_t i = 0; i < pairs->cell_count; i++) {
        const struct cell *cell = &pairs->cells->items[i];

        if (size_range_holds(sizes, cell->bytes) && (!benchmark || !strcmp(benchmark, cell->benchmark)))
            mask[i] = flag;
    }
}

bool pairs_have_cell(const struct pairs *pairs, size_t cell)
{
    for (size_t round = 0; round < pairs->rounds; round++)
        if (!isnan(pairs->gains[round * pairs->cell_count + cell]))
            return true;
    return false;
}

bool pairs_are_of_application(const struct pairs *pairs)
{
    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if (cell_is_application(&pairs->cells->items[cell]) && pairs_have_cell(pairs, cell))
            return true;
    return false;
}

double pairs_weight(const struct pairs *pairs, const bool *mask)
{
    double weight = 0;

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if ((!mask || mask[cell]) && pairs->cells->items[cell].weight > 0 && pairs_have_cell(pairs, cell))
            weight += pairs->cells->items[cell].weight;
    return weight;
}

double run_gain(double weight, double gain)
{
    return -log(1 - fmin(1, weight) * (1 - exp(-gain)));
}

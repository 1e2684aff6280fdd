#include "benchmarks/harness/measure.h"

#include "benchmarks/cell/validation.h"
#include "benchmarks/harness/timing.h"

#include <math.h>

void measure_name_figures(struct cell *cell)
{
    if (cell->bench->counts_messages)
        cell->figures[0] = (struct figure){ "messages_per_s", "Messages/s", NAN };
    if (cell->bench->overlaps) {
        cell->figures[0] = (struct figure){ "overlapped_us", "With compute (us)", NAN };
        cell->figures[1] = (struct figure){ "overlap_percent", "Overlap (%)", NAN };
    }
}

/* Times the call again, with as much computation as it took alone. With no overlap, that takes twice as long.
 */
static void overlap_measure(struct session *session, struct cell *cell, struct variant *alone, uint64_t seed)
{
    struct cell busy = *cell;
    struct variant variant = { .has_run = true };

    busy.compute_s = 1e-6 * alone->outcome.median_us;
    busy.samples_us = NULL;
    timing_measure(session, &busy, &(struct variants){ &variant, 1 }, seed + 1);
    if (variant.outcome.status != STATUS_OK) {
        alone->outcome = variant.outcome;
        return;
    }
    cell->figures[0].value = variant.outcome.median_us;
    cell->figures[1].value = 100 * fmin(1, fmax(0, 2 - variant.outcome.median_us / alone->outcome.median_us));
}

static void gauge_measure(const struct session *session, struct cell *cell, struct outcome *outcome,
                          uint64_t seed)
{
    validation_run(cell, (unsigned)seed, outcome);
    if (outcome_agree(outcome, cell->team))
        outcome->reading = team_max(cell->team, cell->bench->gauge.read(session->beginning));
}

static bool hook_call(int (*hook)(struct cell *cell), struct cell *cell, struct outcome *outcome)
{
    if (!hook)
        return true;
    outcome_note_call(outcome, hook(cell));
    return outcome_agree(outcome, cell->team);
}

void measure_cell(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed)
{
    const struct bench *bench = cell->bench;
    struct variant *first = &variants->items[0]; /* the only one, where there is more to do than the loop */

    if (!hook_call(bench->open, cell, &first->outcome))
        return;
    if (bench->gauge.read)
        gauge_measure(session, cell, &first->outcome, seed);
    else
        timing_measure(session, cell, variants, seed);
    if (bench->overlaps && first->outcome.status == STATUS_OK)
        overlap_measure(session, cell, first, seed);
    if (bench->counts_messages && first->outcome.status == STATUS_OK)
        cell->figures[0].value = 1e6 * cell->streams / first->outcome.median_us;
    hook_call(bench->close, cell, &first->outcome);
}

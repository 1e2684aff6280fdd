#include "benchmarks/harness/timing.h"

#include "benchmarks/harness/sampling.h"
#include "benchmarks/harness/validation.h"

#include <math.h>
#include <stdlib.h>

/* Each variant's samples are spread over this many blocks, so that all meet the same drift. */
enum { BLOCKS = 5 };

/* One variant in one cell. */
struct trial {
    struct variant *variant;
    int batch;   /* calls in a sample */
    int samples; /* 0 once it has dropped out */
    double *seconds;
};

struct timing {
    struct session *session;
    struct cell *cell;
    unsigned round; /* of the test data; the same on all ranks */
};

void timing_announce(struct session *session, const struct cell *cell, const struct variant *variant)
{
    progress_set(&session->progress, "%s %zu %s", cell->bench->name, cell->bytes, variant_name(variant, "-"));
}

static void variant_enter(struct timing *timing, struct variant *variant)
{
    timing_announce(timing->session, timing->cell, variant);
    if (variant->is_forced && !timing->session->switcher->force(&variant->algorithm, timing->cell))
        outcome_set(&variant->outcome, STATUS_IGNORED, "the library does not let MPI_T choose the algorithm");
}

static void variant_leave(struct timing *timing, const struct variant *variant)
{
    if (variant->is_forced)
        timing->session->switcher->restore(timing->cell);
}

/* Returns this rank's time. It goes on after an error, since the other ranks do. */
static double sample_take(struct timing *timing, int batch, struct outcome *outcome)
{
    const struct cell *cell = timing->cell;
    int (*const run)(const struct cell *) = cell->bench->run;
    int code = MPI_SUCCESS;

    if (cell->is_rewritten)
        validation_fill(cell, ++timing->round);

    const double start = team_start(cell->team);
    for (int i = 0; i < batch; i++) {
        const int result = run(cell);

        if (result != MPI_SUCCESS)
            code = result;
    }
    const double seconds = MPI_Wtime() - start;

    outcome_note_call(outcome, code);
    return seconds;
}

static bool cell_is_batched(const struct cell *cell)
{
    return cell->bench->may_batch && !cell->is_rewritten;
}

/* Returns the wall time that one of the calls took, with its share of synchronisation. */
static double calls_make(struct timing *timing, int calls, struct outcome *outcome)
{
    const int batch = cell_is_batched(timing->cell) ? calls : 1;
    const double start = MPI_Wtime();

    for (int made = 0; made < calls; made += batch)
        sample_take(timing, batch, outcome);
    return team_max(timing->cell->team, MPI_Wtime() - start) / calls;
}

/* The first call under a forced algorithm also shows whether the library obeys. */
static double first_call_make(struct timing *timing, struct variant *variant)
{
    if (!variant->is_forced)
        return calls_make(timing, 1, &variant->outcome);
    const double start = MPI_Wtime();
    timing->session->switcher->probe(&variant->algorithm, timing->cell, &variant->outcome);
    return team_max(timing->cell->team, MPI_Wtime() - start);
}

static void trial_warm_up(struct timing *timing, struct trial *trial)
{
    const double cell_time_s = timing->session->config->cell_time_s;
    struct variant *variant = trial->variant;
    struct warm_up warm_up = { .is_first = !variant->has_run, .calls = 1 };

    warm_up.call_s = first_call_make(timing, variant);
    if (!outcome_agree(&variant->outcome, timing->cell->team))
        return;
    /* Every simulated call takes the same time, so one is enough. */
    for (int calls; !IS_SIMULATED && (calls = warm_up_next_calls(&warm_up, cell_time_s));) {
        const double call_s = calls_make(timing, calls, &variant->outcome);

        /* The least, so that one interruption does not cost the cell its samples. */
        warm_up.call_s = fmin(warm_up.call_s, call_s);
        warm_up.calls += calls;
        warm_up.spent_s += calls * call_s;
    }
    variant->has_run = true;
    trial->batch =
        cell_is_batched(timing->cell) && !IS_SIMULATED ? batch_size(warm_up.call_s, cell_time_s) : 1;
    trial->samples = IS_SIMULATED ? 1 : sample_count(trial->batch * warm_up.call_s, cell_time_s);
    trial->seconds = xcalloc((size_t)trial->samples, sizeof *trial->seconds);
}

static void trial_begin(struct timing *timing, struct trial *trial)
{
    const struct session *session = timing->session;
    struct variant *variant = trial->variant;
    const char *obstacle =
        variant->is_forced ? session->switcher->obstacle(&variant->algorithm, timing->cell, &session->world)
                           : NULL;

    if (obstacle) {
        outcome_set(&variant->outcome, STATUS_IGNORED, "%s", obstacle);
        return;
    }
    variant_enter(timing, variant);
    if (outcome_agree(&variant->outcome, timing->cell->team))
        trial_warm_up(timing, trial);
    variant_leave(timing, variant);
}

static void trial_time_block(struct timing *timing, struct trial *trial, int block)
{
    const int first = trial->samples * block / BLOCKS, end = trial->samples * (block + 1) / BLOCKS;

    if (first == end)
        return;
    variant_enter(timing, trial->variant);
    for (int i = first; i < end; i++)
        trial->seconds[i] = sample_take(timing, trial->batch, &trial->variant->outcome);
    variant_leave(timing, trial->variant);
}

/* Validation comes last, to check the path that was timed: libraries change theirs after a few calls. */
static void trial_finish(struct timing *timing, struct trial *trial)
{
    const struct cell *cell = timing->cell;
    const int messages = trial->batch * (cell->bench->messages_per_call ? cell->bench->messages_per_call : 1);
    struct outcome *outcome = &trial->variant->outcome;

    if (!trial->samples)
        return;
    variant_enter(timing, trial->variant);
    validation_run(cell, ++timing->round, outcome);
    variant_leave(timing, trial->variant);
    if (!outcome_agree(outcome, cell->team))
        return;
    team_combine(cell->team, TEAM_MAX, trial->seconds, (size_t)trial->samples);
    outcome->median_us = 1e6 * median_of(trial->seconds, (size_t)trial->samples) / messages;
    outcome->samples = trial->samples;
}

void timing_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed)
{
    const size_t count = variants->count;
    struct random random = { seed };
    struct timing timing = { session, cell, (unsigned)random_next(&random) };
    struct trial *trials = xcalloc(count, sizeof *trials);
    size_t *order = xcalloc(count, sizeof *order);

    validation_fill(cell, timing.round);
    for (size_t i = 0; i < count; i++) {
        trials[i].variant = &variants->items[i];
        trial_begin(&timing, &trials[i]);
    }
    /* Waiting out a message's flight means spinning, which a shared or simulated CPU pays dearly for. */
    if (!session->world.is_crowded && !IS_SIMULATED)
        team_calibrate(cell->team);
    for (int block = 0; block < BLOCKS; block++) {
        random_order(&random, order, count);
        for (size_t i = 0; i < count; i++)
            trial_time_block(&timing, &trials[order[i]], block);
    }
    for (size_t i = 0; i < count; i++) {
        trial_finish(&timing, &trials[i]);
        free(trials[i].seconds);
    }
    free(order);
    free(trials);
}

double timing_mb_per_s(const struct cell *cell, const struct outcome *outcome)
{
    if (!cell->bench->directions || !(outcome->median_us > 0))
        return NAN;
    return cell->bench->directions * fmax(1, cell->streams) * (double)cell->bytes / outcome->median_us;
}

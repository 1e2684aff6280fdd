#include "benchmarks/harness/timing.h"

#include "benchmarks/cell/validation.h"
#include "benchmarks/ranks/cache.h"
#include "benchmarks/ranks/clock.h"
#include "benchmarks/ranks/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each variant's samples are spread over this many blocks, so that all meet the same drift. */
enum { BLOCKS = 5 };

/* One variant in one cell. */
struct trial {
    struct variant *variant;
    int batch;   /* calls in a sample */
    int samples; /* 0 once it has dropped out */
    double *seconds;
    double *kept_us; /* NULL, or where the samples go in the order taken */
};

struct timing {
    struct session *session;
    struct cell *cell;
    unsigned round; /* of the test data; the same on all ranks */
    bool is_warm;   /* some variant has warmed up on these buffers */
    struct clock clock;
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

static void buffer_evict(const struct buffer *buffer)
{
    cache_evict(buffer->data, (size_t)buffer->blocks * buffer->block_bytes);
}

/* All that comes before a sample. Returns the time at which it starts. */
static double sample_begin(struct timing *timing)
{
    struct cell *cell = timing->cell;

    if (cell->method.rotates_root)
        cell->root = (cell->root + 1) % cell->ranks;
    if (cell->is_rewritten)
        validation_fill(cell, ++timing->round);
    if (cell->method.is_cold) {
        buffer_evict(&cell->send);
        buffer_evict(&cell->receive);
    }
    /* Simulated ranks share one clock, and always start by it. */
    if (cell->method.start == START_CLOCK && !IS_SIMULATED)
        return clock_start(&timing->clock, cell->team);
    return team_start(cell->team);
}

/* Returns this rank's time. It goes on after an error, since the other ranks do. */
static double sample_take(struct timing *timing, int batch, struct outcome *outcome)
{
    const struct cell *cell = timing->cell;
    int (*const run)(const struct cell *) = cell->bench->run;
    int code = MPI_SUCCESS;

    const double start = sample_begin(timing);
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
    return cell->bench->may_batch && !cell->is_rewritten && !cell->method.is_cold;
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
    struct warm_up warm_up = {
        .is_first = !variant->has_run,
        .meets_new_buffers = !timing->is_warm && timing->cell->bench->messages_per_call < SETTLING_PASSES,
        .calls = 1,
    };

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
    variant->has_run = timing->is_warm = true;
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
    /* So that all variants meet the same roots. */
    if (timing->cell->method.rotates_root)
        timing->cell->root = first % timing->cell->ranks;
    for (int i = first; i < end; i++)
        trial->seconds[i] = sample_take(timing, trial->batch, &trial->variant->outcome);
    variant_leave(timing, trial->variant);
}

static void trial_summarise(const struct cell *cell, const struct trial *trial)
{
    const int messages = trial->batch * (cell->bench->messages_per_call ? cell->bench->messages_per_call : 1);
    const size_t count = (size_t)trial->samples;
    struct outcome *outcome = &trial->variant->outcome;
    double *times = trial->seconds;

    for (size_t i = 0; i < count; i++)
        times[i] *= 1e6 / messages;
    outcome->rank_mean_us = bench_is_collective(cell->bench)
                                ? team_sum(cell->team, mean_of(times, count)) / cell->team->size
                                : NAN;
    team_combine(cell->team, TEAM_MAX, times, count);
    if (trial->kept_us)
        memcpy(trial->kept_us, times, count * sizeof *times);
    outcome->median_us = median_of(times, count);
    outcome->spread_us = spread_of(times, count);
    outcome->samples = trial->samples;
    outcome->calls_per_sample = trial->batch;
}

/* Validation comes last, to check the path that was timed: libraries change theirs after a few calls. */
static void trial_finish(struct timing *timing, struct trial *trial)
{
    struct cell *cell = timing->cell;
    struct outcome *outcome = &trial->variant->outcome;

    if (!trial->samples)
        return;
    variant_enter(timing, trial->variant);
    /* Of rotating roots: the last, the middle and the first. */
    for (int i = cell->method.rotates_root ? 2 : 0; i >= 0; i--) {
        if (cell->method.rotates_root)
            cell->root = i * (cell->ranks - 1) / 2;
        validation_run(cell, ++timing->round, outcome);
    }
    variant_leave(timing, trial->variant);
    if (outcome_agree(outcome, cell->team))
        trial_summarise(cell, trial);
}

void timing_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed)
{
    const size_t count = variants->count;
    struct random random = { seed };
    struct timing timing = { .session = session, .cell = cell, .round = (unsigned)random_next(&random) };
    struct trial *trials = xcalloc(count, sizeof *trials);
    size_t *order = xcalloc(count, sizeof *order);

    validation_fill(cell, timing.round);
    for (size_t i = 0; i < count; i++) {
        trials[i].variant = &variants->items[i];
        trials[i].kept_us = cell->samples_us ? cell->samples_us[i] : NULL;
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

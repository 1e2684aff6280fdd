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

struct timing {
    struct session *session;
    struct cell *cell;
    MPI_Comm comm;  /* the cell's own, which a forced algorithm may replace */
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

static void variant_leave(struct timing *timing)
{
    controls_restore();
    timing->cell->comm = timing->comm;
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
        cache_evict(cell->send.data, buffer_bytes(&cell->send));
        cache_evict(cell->receive.data, buffer_bytes(&cell->receive));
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

/* Of rotating roots: the last, the middle and the first. */
static void variant_validate(struct timing *timing, struct variant *variant)
{
    struct cell *cell = timing->cell;

    for (int i = cell->method.rotates_root ? 2 : 0; i >= 0; i--) {
        if (cell->method.rotates_root)
            cell->root = i * (cell->ranks - 1) / 2;
        validation_run(cell, ++timing->round, &variant->outcome);
    }
}

/* The first call under a forced algorithm also shows whether the library obeys. */
static double first_call_make(struct timing *timing, struct variant *variant)
{
    /* A simulator pays dearly for each call, and keeps to one path, so its warm-up is the validation. */
    if (IS_SIMULATED) {
        variant_validate(timing, variant);
        return 0;
    }
    if (!variant->is_forced)
        return calls_make(timing, 1, &variant->outcome);
    const double start = MPI_Wtime();
    if (timing->session->switcher->probe)
        timing->session->switcher->probe(&variant->algorithm, timing->cell, &variant->outcome);
    else
        outcome_note_call(&variant->outcome, timing->cell->bench->run(timing->cell));
    return team_max(timing->cell->team, MPI_Wtime() - start);
}

static void variant_warm_up(struct timing *timing, struct variant *variant)
{
    const double cell_time_s = timing->session->config->cell_time_s;
    struct outcome *outcome = &variant->outcome;
    struct warm_up warm_up = {
        .is_first = !variant->has_run,
        .meets_new_buffers = !timing->is_warm && timing->cell->bench->messages_per_call < SETTLING_PASSES,
        .calls = 1,
    };

    warm_up.call_s = first_call_make(timing, variant);
    if (!outcome_agree(outcome, timing->cell->team))
        return;
    /* Every simulated call takes the same time, so one is enough. */
    for (int calls; !IS_SIMULATED && (calls = warm_up_next_calls(&warm_up, cell_time_s));) {
        const double call_s = calls_make(timing, calls, outcome);

        /* The least, so that one interruption does not cost the cell its samples. */
        warm_up.call_s = fmin(warm_up.call_s, call_s);
        warm_up.calls += calls;
        warm_up.spent_s += calls * call_s;
    }
    variant->has_run = timing->is_warm = true;
    outcome->calls_per_sample =
        cell_is_batched(timing->cell) && !IS_SIMULATED ? batch_size(warm_up.call_s, cell_time_s) : 1;
    outcome->samples =
        IS_SIMULATED ? 1
                     : sample_count(outcome->calls_per_sample * warm_up.call_s,
                                    timing->cell->bench->messages_per_call >= SETTLING_PASSES, cell_time_s);
    variant->samples_us = xcalloc((size_t)outcome->samples, sizeof *variant->samples_us);
}

/* A variant that drops out here has no samples. */
static void variant_begin(struct timing *timing, struct variant *variant)
{
    const struct session *session = timing->session;
    const char *obstacle =
        variant->is_forced ? session->switcher->obstacle(&variant->algorithm, timing->cell, &session->world)
                           : NULL;

    if (obstacle) {
        outcome_set(&variant->outcome, STATUS_IGNORED, "%s", obstacle);
        return;
    }
    variant_enter(timing, variant);
    if (outcome_agree(&variant->outcome, timing->cell->team))
        variant_warm_up(timing, variant);
    variant_leave(timing);
}

static void variant_time_block(struct timing *timing, struct variant *variant, int block)
{
    struct outcome *outcome = &variant->outcome;
    const int first = outcome->samples * block / BLOCKS, end = outcome->samples * (block + 1) / BLOCKS;
    const int batch = outcome->calls_per_sample, per_call = timing->cell->bench->messages_per_call;
    const double scale = 1e6 / (batch * (per_call ? per_call : 1));

    if (first == end)
        return;
    variant_enter(timing, variant);
    /* So that all variants meet the same roots. */
    if (timing->cell->method.rotates_root)
        timing->cell->root = first % timing->cell->ranks;
    for (int i = first; i < end; i++)
        variant->samples_us[i] = scale * sample_take(timing, batch, outcome);
    variant_leave(timing);
}

static void variant_summarise(const struct cell *cell, struct variant *variant)
{
    struct outcome *outcome = &variant->outcome;
    const size_t count = (size_t)outcome->samples;
    double *times = variant->samples_us, *sorted = xcalloc(count, sizeof *sorted);

    outcome->rank_mean_us = bench_is_collective(cell->bench)
                                ? team_sum(cell->team, mean_of(times, count)) / cell->team->size
                                : NAN;
    team_combine(cell->team, TEAM_MAX, times, count);
    outcome->median_us = median_of(memcpy(sorted, times, count * sizeof *times), count);
    outcome->spread_us = spread_of(sorted, count);
    free(sorted);
}

/* Validation comes last, to check the path that was timed: libraries change theirs after a few calls. */
static void variant_finish(struct timing *timing, struct variant *variant)
{
    struct cell *cell = timing->cell;
    struct outcome *outcome = &variant->outcome;

    if (!outcome->samples)
        return;
    variant_enter(timing, variant);
    if (!IS_SIMULATED)
        variant_validate(timing, variant);
    variant_leave(timing);
    if (outcome_agree(outcome, cell->team))
        variant_summarise(cell, variant);
}

void timing_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed)
{
    const size_t count = variants->count;
    struct random random = { seed };
    struct timing timing = { session, cell, cell->comm, .round = (unsigned)random_next(&random) };
    size_t *order = xcalloc(count, sizeof *order);

    validation_fill(cell, timing.round);
    ARRAY_FOREACH (struct variant, variant, *variants)
        variant_begin(&timing, variant);
    /* Waiting out a message's flight means spinning, which a shared or simulated CPU pays dearly for. */
    if (!session->world.is_crowded && !IS_SIMULATED)
        team_calibrate(cell->team);
    for (int block = 0; block < BLOCKS; block++) {
        random_order(&random, order, count);
        for (size_t i = 0; i < count; i++)
            variant_time_block(&timing, &variants->items[order[i]], block);
    }
    ARRAY_FOREACH (struct variant, variant, *variants)
        variant_finish(&timing, variant);
    free(order);
}

struct figures timing_figures(const struct cell *cell, const struct outcome *outcome)
{
    const double median_us = outcome->median_us,
                 bytes = cell->bench->directions * fmax(1, cell->streams) * (double)cell->bytes;
    /* With no overlap, the call and as much computation take twice as long as the call. */
    const double overlap = fmin(1, fmax(0, 2 - outcome->overlapped_us / median_us));
    struct figures figures = { 0 };

    if (cell->bench->directions)
        figures.items[figures.count++] =
            (struct figure){ "mb_per_s", "Bandwidth (MB/s)", median_us > 0 ? bytes / median_us : NAN };
    if (cell->bench->counts_messages)
        figures.items[figures.count++] =
            (struct figure){ "messages_per_s", "Messages/s", 1e6 * cell->streams / median_us };
    if (cell->bench->overlaps) {
        figures.items[figures.count++] =
            (struct figure){ "overlapped_us", "With compute (us)", outcome->overlapped_us };
        figures.items[figures.count++] = (struct figure){ "overlap_percent", "Overlap (%)", 100 * overlap };
    }
    return figures;
}

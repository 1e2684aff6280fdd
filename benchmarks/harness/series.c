/* A series is one benchmark with one set of parameters, over the sizes: one table of the output. */
#include "benchmarks/harness/series.h"

#include "benchmarks/cell/validation.h"
#include "benchmarks/harness/records.h"
#include "benchmarks/harness/table.h"
#include "benchmarks/harness/timing.h"

#include <math.h>
#include <stdlib.h>

/* Changing turns takes as long as a short cell, and leaves the caches cold, so a few of those share one. */
#define TURN_S 0.8e-3
enum { LARGEST_SHORT_CELL_BYTES = 4096 };

/* Returns whether the cell can be measured. If not, every variant says why. */
static bool cell_prepare(struct session *session, struct cell *cell, struct variants *variants)
{
    struct outcome outcome = { 0 };
    const char *obstacle = cell->team->index >= 0 && cell->bench->prepare ? cell->bench->prepare(cell) : NULL;

    if (cell->memory && !bench_takes_gpu_buffers(cell->bench))
        obstacle = "GPU buffers are for the point-to-point and the blocking collective benchmarks";
    if (obstacle)
        outcome_set(&outcome, STATUS_SKIPPED, "%s", obstacle);
    arena_place(&session->arena, cell, &session->world.node, &outcome);
    const bool is_ready = outcome_agree(&outcome, &session->world.all);
    ARRAY_FOREACH (struct variant, variant, *variants)
        variant->outcome = outcome;
    return is_ready;
}

/* Times the call again, with as much computation as it took alone. */
static void overlap_measure(struct session *session, const struct cell *cell, struct outcome *alone,
                            uint64_t seed)
{
    struct cell busy = *cell;
    struct variant variant = { .has_run = true };

    busy.compute_s = 1e-6 * alone->median_us;
    timing_measure(session, &busy, &(struct variants){ &variant, 1 }, seed + 1);
    alone->overlapped_us = variant.outcome.median_us;
    if (variant.outcome.status != STATUS_OK)
        *alone = variant.outcome;
    free(variant.samples_us);
}

static bool hook_call(int (*hook)(struct cell *cell), struct cell *cell, struct outcome *outcome)
{
    if (!hook)
        return true;
    outcome_note_call(outcome, hook(cell));
    return outcome_agree(outcome, cell->team);
}

/* The members of the cell's team call it. Only a plain collective has more than one variant. */
static void team_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed)
{
    const struct bench *bench = cell->bench;
    struct outcome *outcome = &variants->items[0].outcome;

    if (!hook_call(bench->open, cell, outcome))
        return;
    if (bench->gauge.read) {
        validation_run(cell, (unsigned)seed, outcome);
        if (outcome_agree(outcome, cell->team))
            outcome->reading = team_max(cell->team, bench->gauge.read(&session->startup));
    } else
        timing_measure(session, cell, variants, seed);
    if (bench->overlaps && outcome->status == STATUS_OK)
        overlap_measure(session, cell, outcome, seed);
    hook_call(bench->close, cell, outcome);
}

/* Wakes the ranks outside a pair, and gives them its results. */
static void results_share(const struct session *session, const struct team *pair, struct variant *variant)
{
    const struct team *all = &session->world.all;

    team_rest(all);
    team_broadcast(all, team_rank_of(pair, 0), &variant->outcome, sizeof variant->outcome);
    if (!session->config->wants_samples)
        return;
    const size_t bytes = (size_t)variant->outcome.samples * sizeof *variant->samples_us;

    if (!variant->samples_us)
        variant->samples_us = xcalloc(bytes, 1);
    team_broadcast(all, team_rank_of(pair, 0), variant->samples_us, bytes);
}

static void cell_measure(struct session *session, struct cell *cell, struct variants *variants)
{
    const uint64_t seed = random_next(&session->random);

    timing_announce(session, cell, &variants->items[0]);
    if (cell_prepare(session, cell, variants)) {
        if (cell->team->index >= 0)
            team_measure(session, cell, variants, seed);
        if (cell->team->size < session->world.all.size)
            results_share(session, cell->team, &variants->items[0]);
    }
    free(cell->counts);
    free(cell->displacements);
    free(cell->types);
    free(cell->state);
}

static void cell_report(struct session *session, const struct cell *cell, struct variants *variants)
{
    ARRAY_FOREACH (struct variant, variant, *variants) {
        if (session->records)
            records_write_result(session, cell, variant);
        free(variant->samples_us);
        variant->samples_us = NULL;
        if (!status_is_fault(variant->outcome.status))
            continue;
        session->has_found_fault = true;
        if (!cell->rank)
            fprintf(stderr, PROGRAM ": %s at %s under %s: %s\n", cell->bench->name,
                    bytes_format(cell->bytes).text, variant_name(variant, "the default"),
                    variant->outcome.detail);
    }
}

static bool cell_is_wanted(const struct config *config, const struct cell *cell)
{
    ARRAY_FOREACH (const struct named_cell, named, config->only)
        if (named->bench == cell->bench && named->bytes == cell->bytes)
            return true;
    return !config->only.count;
}

static int series_run(struct session *session, const struct cell *model, struct variants *variants,
                      struct error *err)
{
    const struct sizes *sizes =
        model->is_rewritten ? &session->config->rewritten_sizes : &session->config->sizes;
    const size_t cells = model->bench->has_no_size ? !model->is_rewritten : sizes->count;
    struct table table = { .out = session->table, .shows_statistics = session->config->wants_statistics };
    double turn_s = INFINITY;
    int rc = 0;

    for (size_t i = 0; i < cells && !rc; i++) {
        struct cell cell = *model;

        cell.bytes = model->bench->has_no_size ? 0 : sizes->items[i];
        if (!cell_is_wanted(session->config, &cell))
            continue;
        /* By the plan and not by the clock, so that every job's turn holds the same cells. */
        turn_s += cell.bytes > LARGEST_SHORT_CELL_BYTES ? INFINITY : session->config->cell_time_s;
        if (turn_s > TURN_S) {
            lockstep_pass(&session->lockstep);
            turn_s = session->config->cell_time_s;
        }
        cell_measure(session, &cell, variants);
        cell_report(session, &cell, variants);
        if (table.out)
            table_print_row(&table, &cell, variants);
        rc = session_flush(session, err);
    }
    table_finish(&table);
    return rc;
}

/* The parameter has the values that `import` gives to OSU's runs. */
static void memory_choose(enum buffers buffers, bool leads_from_host, struct cell *cell)
{
    if (!buffers || cell->bench->has_no_size)
        return;
    cell->memory = !cell->locality   ? buffers_names[buffers]
                   : leads_from_host ? "host_to_device"
                                     : "device_to_device";
    cell->is_on_gpu = cell->team->index >= (leads_from_host ? 1 : 0);
}

/* `pair` is NULL where all ranks take part. */
static int placement_run(struct session *session, const struct bench *bench, const struct pair *pair,
                         bool leads_from_host, struct error *err)
{
    struct variants variants = variants_choose(&session->config->algorithms, session->switcher, bench);
    struct team team = session->world.all;
    struct cell model = {
        .bench = bench,
        .options = &session->config->bench_options,
        .method = method_honoured(session->config->method, bench->honours),
        .team = &team,
        .comm = MPI_COMM_WORLD,
        .rank = team.index,
        .ranks = team.size,
    };
    int rc = 0;

    if (pair) {
        model.locality = pair->locality;
        team.members = pair->ranks;
        team.size = 2;
        team.index = model.rank == pair->ranks[0] ? 0 : model.rank == pair->ranks[1] ? 1 : -1;
    }
    memory_choose(session->gpu.buffers, leads_from_host, &model);
    for (; !rc; model.form++) {
        struct cell cell = model;

        if (bench->form_describe ? !bench->form_describe(&cell) : cell.form > 0)
            break;
        rc = series_run(session, &cell, &variants, err);
        cell.is_rewritten = true;
        rc = rc ? rc : series_run(session, &cell, &variants, err);
        variants.items[0].has_run = false;
    }
    free(variants.items);
    return rc;
}

int series_run_all(struct session *session, const struct bench *bench, struct error *err)
{
    if (bench->kind != BENCH_PAIR)
        return placement_run(session, bench, NULL, false, err);
    for (int i = 0; i < session->world.pair_count; i++)
        if (placement_run(session, bench, &session->world.pairs[i], false, err) ||
            (session->gpu.buffers && bench_takes_gpu_buffers(bench) &&
             placement_run(session, bench, &session->world.pairs[i], true, err)))
            return -1;
    return 0;
}

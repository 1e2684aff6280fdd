/* A series is one benchmark with one set of parameters, over the sizes: one table of the output. */
#include "benchmarks/harness/series.h"

#include "benchmarks/harness/measure.h"
#include "benchmarks/harness/records.h"
#include "benchmarks/harness/table.h"
#include "benchmarks/harness/timing.h"

#include <stdlib.h>

/* Returns whether the cell can be measured. If not, every variant says why. */
static bool cell_prepare(struct session *session, struct cell *cell, struct variants *variants)
{
    struct outcome outcome = { 0 };
    const char *obstacle = cell->team->index >= 0 && cell->bench->prepare ? cell->bench->prepare(cell) : NULL;

    if (obstacle)
        outcome_set(&outcome, STATUS_SKIPPED, "%s", obstacle);
    arena_place(&session->arena, cell, &session->world.node, &outcome);
    const bool is_ready = outcome_agree(&outcome, &session->world.all);
    ARRAY_FOREACH (struct variant, variant, *variants)
        variant->outcome = outcome;
    return is_ready;
}

static void cell_measure(struct session *session, struct cell *cell, struct variants *variants)
{
    const struct team *all = &session->world.all;
    const uint64_t seed = random_next(&session->random);

    timing_announce(session, cell, &variants->items[0]);
    if (cell_prepare(session, cell, variants)) {
        if (cell->team->index >= 0)
            measure_cell(session, cell, variants, seed);
        if (cell->team->size < all->size) {
            team_rest(all);
            team_broadcast(all, team_rank_of(cell->team, 0), variants->items,
                           variants->count * sizeof *variants->items);
            if (cell->samples_us)
                team_broadcast(all, team_rank_of(cell->team, 0), cell->samples_us,
                               variants->count * sizeof *cell->samples_us);
        }
    }
    free(cell->counts);
    free(cell->displacements);
    free(cell->types);
    free(cell->state);
}

static void cell_report(struct session *session, const struct cell *cell, const struct variants *variants)
{
    ARRAY_FOREACH (const struct variant, variant, *variants) {
        if (session->records)
            records_write_result(cell, variant, (size_t)(variant - variants->items), session->records);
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
    int rc = 0;

    for (size_t i = 0; i < cells && !rc; i++) {
        struct cell cell = *model;

        cell.bytes = model->bench->has_no_size ? 0 : sizes->items[i];
        if (!cell_is_wanted(session->config, &cell))
            continue;
        lockstep_pass(&session->lockstep);
        cell_measure(session, &cell, variants);
        cell_report(session, &cell, variants);
        if (table.out)
            table_print_row(&table, &cell, variants);
        rc = session_flush(session, err);
    }
    table_finish(&table);
    return rc;
}

/* Each with buffers left alone, then rewritten. */
static int forms_run(struct session *session, const struct cell *model, struct variants *variants,
                     struct error *err)
{
    bool (*const describe)(struct cell *) = model->bench->form_describe;

    for (int form = 0;; form++) {
        struct cell cell = *model;

        cell.form = form;
        if (describe ? !describe(&cell) : form > 0)
            return 0;
        if (series_run(session, &cell, variants, err))
            return -1;
        cell.is_rewritten = true;
        if (series_run(session, &cell, variants, err))
            return -1;
        variants->items[0].has_run = false;
    }
}

/* `pair` is NULL where all ranks take part. */
static int placement_run(struct session *session, const struct bench *bench, const struct pair *pair,
                         struct error *err)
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

    if (session->config->wants_samples)
        model.samples_us = xcalloc(variants.count, sizeof *model.samples_us);
    if (pair) {
        model.locality = pair->locality;
        team.members = pair->ranks;
        team.size = 2;
        team.index = model.rank == pair->ranks[0] ? 0 : model.rank == pair->ranks[1] ? 1 : -1;
    }
    measure_name_figures(&model);
    const int rc = forms_run(session, &model, &variants, err);
    free(model.samples_us);
    free(variants.items);
    return rc;
}

int series_run_all(struct session *session, const struct bench *bench, struct error *err)
{
    if (bench->kind != BENCH_PAIR)
        return placement_run(session, bench, NULL, err);
    for (int i = 0; i < session->world.pair_count; i++)
        if (placement_run(session, bench, &session->world.pairs[i], err))
            return -1;
    return 0;
}

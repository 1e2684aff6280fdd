/* Heat maps of speed-ups by message size: of the advice, and of each algorithm. */
#include "tuner/render/report/report_parts.h"

#include "tuner/analysis/imported_contrast.h"
#include "tuner/judge/confirmation.h"

#include <math.h>
#include <stdlib.h>

/* A map in the making. Its columns are known only once all its tiles are. */
struct gain_map {
    struct heatmap map;
    struct sizes tile_sizes; /* by tile, so neither sorted nor distinct */
};

/* Under three rounds give nothing but a tie. Takes over `row`. `noun` is what the estimate counts. */
static void tile_add(struct gain_map *gains, char *row, size_t bytes, struct estimate estimate,
                     const char *noun)
{
    struct strlist *rows = &gains->map.rows;
    const struct interval speedup = speedup_of(estimate_bounds(estimate));
    const bool is_tie = estimate.rounds < LEAST_TESTED_VALUES || judge_finding(estimate) == FINDING_TIE;

    if (!rows->count || !same_text(rows->items[rows->count - 1], row))
        strlist_add(rows, row);
    *ARRAY_APPEND(gains->tile_sizes) = bytes;
    *ARRAY_APPEND(gains->map.tiles) = (struct heat_tile){
        .row = rows->count - 1,
        .value = speedup.median,
        .is_even = is_tie,
        .label = is_tie ? NULL : xformat(speedup.median < 9.95 ? "%#.2gx" : "%.0fx", speedup.median),
        .detail = xformat("%s%.2fx (%s %.2f to %.2f, %zu %s%s)", is_tie ? "a tie, " : "", speedup.median,
                          isfinite(estimate.gain.low) ? "interval" : "range", speedup.low, speedup.high,
                          estimate.rounds, noun, plural(estimate.rounds)),
    };
    free(row);
}

static int by_size(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return (a > b) - (a < b);
}

static void gain_map_draw(struct canvas *canvas, struct gain_map *gains, const char *name, const char *title)
{
    struct heatmap *map = &gains->map;
    struct sizes sizes = { 0 };

    ARRAY_FOREACH (const size_t, bytes, gains->tile_sizes)
        sizes_add(&sizes, *bytes);
    ARRAY_FOREACH (const size_t, bytes, sizes)
        strlist_add(&map->columns, bytes_format(*bytes).text);
    for (size_t i = 0; sizes.items && i < gains->tile_sizes.count; i++) {
        const size_t *found =
            bsearch(&gains->tile_sizes.items[i], sizes.items, sizes.count, sizeof *found, by_size);

        map->tiles.items[i].column = (size_t)(found - sizes.items);
    }
    map->caption.title = title;
    map->scale = HEAT_SPEEDUP;
    map->column_title = "Message size";
    map->key_title = "Speed-up; blue is faster";
    canvas_add_heatmap(canvas, name, map);
    sizes_clear(&sizes);
    sizes_clear(&gains->tile_sizes);
}

/* The pairs that confirmed the advice. Without any, those of the candidate that did best in the race. */
static struct pairs pairs_to_show(const struct canvas *canvas, size_t *candidate)
{
    const struct results *results = canvas->selection->results;
    const struct advice *advice = canvas->advice;
    const struct target *target = advice->target;
    struct pairs best = { 0 };

    *candidate = advice->candidate;
    if (advice->confirmed)
        return attempt_pairs(results, target, advice->verdict->attempt);
    for (size_t other = DEFAULT_CANDIDATE + 1; other < target->candidates.count; other++) {
        struct pairs pairs =
            pairs_between(results, target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE, other);

        if (pairs.rounds >= LEAST_TESTED_VALUES &&
            (!best.rounds || judge_gain(&pairs, NULL).gain.median > judge_gain(&best, NULL).gain.median)) {
            pairs_clear(&best);
            best = pairs;
            *candidate = other;
        } else
            pairs_clear(&pairs);
    }
    return best;
}

static void gains_draw(struct canvas *canvas, bool rewritten)
{
    const struct cells *cells = &canvas->selection->results->cells;
    size_t candidate = DEFAULT_CANDIDATE;
    struct pairs pairs = pairs_to_show(canvas, &candidate);
    struct gain_map gains = { 0 };
    uint32_t *order = cells_sorted(cells);
    char *label = candidate_summary(&canvas->advice->target->candidates.items[candidate]),
         *title = canvas->advice->confirmed ? xstrdup("Advice against the default")
                                            : xformat("Not confirmed: %s", label);

    for (size_t i = 0; i < pairs.cell_count; i++) {
        const struct cell *cell = &cells->items[order[i]];

        if (cell_is_rewritten(cell) == rewritten && !cell_is_application(cell) &&
            pairs_have_cell(&pairs, order[i]))
            tile_add(&gains, series_title(cell, true), cell->bytes, judge_cell(&pairs, order[i]), "round");
    }
    gain_map_draw(canvas, &gains, rewritten ? "gain rewritten" : "gain", title);
    free(title);
    free(label);
    free(order);
    pairs_clear(&pairs);
}

/* The advice. Without any, the fastest of those that have enough logs, or else the default. */
static size_t logged_candidate_to_show(const struct canvas *canvas)
{
    const struct advice *advice = canvas->advice;
    size_t best = advice->candidate;
    double best_gain = -INFINITY;

    for (size_t i = DEFAULT_CANDIDATE + 1;
         advice->candidate == DEFAULT_CANDIDATE && i < advice->target->candidates.count; i++) {
        struct contrast contrast = contrast_with_default(canvas->selection->results, advice->target, i);

        if (contrast.estimate.rounds >= ENOUGH_LOGS && contrast.estimate.gain.median > best_gain) {
            best = i;
            best_gain = contrast.estimate.gain.median;
        }
        contrast_clear(&contrast);
    }
    return best;
}

static void logged_gains_draw(struct canvas *canvas)
{
    const struct target *target = canvas->advice->target;
    const size_t candidate = logged_candidate_to_show(canvas);

    if (candidate == DEFAULT_CANDIDATE)
        return;
    const struct cell_gains found = cell_gains_over_default(canvas->selection->results, target, candidate);
    char *label = candidate_summary(&target->candidates.items[candidate]),
         *title = xformat("Not confirmed: %s", label);
    struct gain_map gains = { 0 };
    ARRAY_FOREACH (const struct cell_gain, each, found)
        if (each->logs >= ENOUGH_LOGS)
            tile_add(&gains, series_title(each->cell, true), each->cell->bytes,
                     (struct estimate){ .gain = each->gain, .rounds = each->logs }, "log");
    gain_map_draw(canvas, &gains, "gain", title);
    free(title);
    free(label);
    free(found.items);
}

void part_write_gains(struct canvas *canvas)
{
    if (target_is_imported(canvas->advice->target))
        logged_gains_draw(canvas);
    else
        gains_draw(canvas, false);
}

void part_write_rewritten_gains(struct canvas *canvas)
{
    gains_draw(canvas, true);
}

void part_write_algorithms(struct canvas *canvas)
{
    const struct results *results = canvas->selection->results;
    const struct target *target = canvas->advice->target;
    const struct cells *cells = &results->cells;
    const struct launch *latest = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status))
            latest = launch;
    if (!latest)
        return;
    struct pairs *pairs = xcalloc(results->algorithms.count, sizeof *pairs);
    uint32_t *order = cells_sorted(cells);
    for (uint32_t algorithm = DEFAULT_ALGORITHM + 1; algorithm < results->algorithms.count; algorithm++)
        pairs[algorithm] = pairs_within(results, target, latest->candidate, algorithm);
    for (size_t first = 0, end = 0; first < cells->count && !canvas->is_full; first = end) {
        const struct cell *cell = &cells->items[order[first]];
        struct gain_map gains = { 0 };

        while (end < cells->count && cell_same_series(cell, &cells->items[order[end]]))
            end++;
        if (cell_is_rewritten(cell))
            continue;
        for (size_t algorithm = DEFAULT_ALGORITHM + 1; algorithm < results->algorithms.count; algorithm++)
            for (size_t i = first; i < end; i++)
                if (pairs_have_cell(&pairs[algorithm], order[i]))
                    tile_add(&gains, xstrdup(results->algorithms.items[algorithm]),
                             cells->items[order[i]].bytes, judge_cell(&pairs[algorithm], order[i]), "round");
        char *series = series_title(cell, true), *file_name = series_file_name(cell),
             *name = xformat("algorithms %s", file_name), *title = xformat("Algorithms for %s", series);
        gain_map_draw(canvas, &gains, name, title);
        free(title);
        free(name);
        free(file_name);
        free(series);
    }
    for (size_t algorithm = 0; algorithm < results->algorithms.count; algorithm++)
        pairs_clear(&pairs[algorithm]);
    free(pairs);
    free(order);
}

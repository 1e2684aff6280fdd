/* Heat maps of speed-ups by message size: of the advice, and of each algorithm. */
#include "tuner/render/report/report_parts.h"

#include <math.h>
#include <stdlib.h>

struct gain_row {
    char *name;
    const struct series *series;
    const struct cell_gain *gains;
    const char *noun; /* what their rounds count */
};

struct gain_rows {
    struct gain_row *items;
    size_t count;
};

static struct heat_tile tile_of(const struct cell_gain *gain, size_t row, size_t column, const char *noun)
{
    const struct interval speedup = speedup_of(gain->bounds);
    const size_t rounds = gain->estimate.rounds;

    return (struct heat_tile){
        row,
        column,
        speedup.median,
        .is_even = gain->is_tie,
        .label = gain->is_tie ? NULL : xformat(speedup.median < 9.95 ? "%#.2gx" : "%.0fx", speedup.median),
        .detail = xformat("%s%.2fx (%s %.2f to %.2f, %zu %s%s)", gain->is_tie ? "a tie, " : "",
                          speedup.median, isfinite(gain->estimate.gain.low) ? "interval" : "range",
                          speedup.low, speedup.high, rounds, noun, plural(rounds)),
    };
}

/* Takes over all but the canvas. Rows and sizes without a gain are left out. */
static void rows_draw(struct canvas *canvas, struct gain_rows rows, char *name, char *title)
{
    const struct cell *cells = canvas->selection->results->cells.items;
    struct heatmap map = { .scale = HEAT_SPEEDUP,
                           .column_title = "Message size",
                           .key_title = "Speed-up; blue is faster" };
    struct sizes sizes = { 0 };

    ARRAY_FOREACH (const struct gain_row, row, rows)
        ARRAY_FOREACH (const uint32_t, index, row->series->cells)
            if (row->gains[*index].estimate.rounds)
                sizes_add(&sizes, cells[*index].bytes);
    ARRAY_FOREACH (const size_t, bytes, sizes)
        strlist_add(&map.columns, bytes_format(*bytes).text);
    ARRAY_FOREACH (const struct gain_row, row, rows) {
        const size_t before = map.tiles.count;
        size_t column = 0;

        ARRAY_FOREACH (const uint32_t, index, row->series->cells) {
            while (column < sizes.count && sizes.items[column] < cells[*index].bytes)
                column++;
            if (row->gains[*index].estimate.rounds)
                *ARRAY_APPEND(map.tiles) = tile_of(&row->gains[*index], map.rows.count, column, row->noun);
        }
        if (map.tiles.count > before)
            strlist_add(&map.rows, row->name);
        free(row->name);
    }
    canvas_add_heatmap(canvas, &map, name, title);
    sizes_clear(&sizes);
    free(rows.items);
}

void part_write_gains(struct canvas *canvas)
{
    const struct advice *advice = canvas->advice;
    char *label = candidate_summary(&advice->target->candidates.items[advice->measurements->leader]);
    const char *noun = target_is_imported(advice->target) ? "log" : "round";
    struct gain_rows rows = { 0 };

    ARRAY_FOREACH (const struct series, series, canvas->selection->series)
        if (advice->measurements->gains && canvas_shows(canvas, series))
            *ARRAY_APPEND(rows) =
                (struct gain_row){ series_title(series, true), series, advice->measurements->gains, noun };
    rows_draw(canvas, rows, xstrdup(canvas->is_for_rewritten ? "gain rewritten" : "gain"),
              advice->confirmed ? xstrdup("Advice against the default")
                                : xformat("Not confirmed: %s", label));
    free(label);
}

void part_write_algorithms(struct canvas *canvas)
{
    ARRAY_FOREACH (const struct series, series, canvas->selection->series) {
        if (!canvas_shows(canvas, series))
            continue;
        char *title = series_title(series, true);
        struct gain_rows rows = { 0 };

        ARRAY_FOREACH (const struct timed_algorithm, algorithm,
                       canvas->advice->measurements->algorithms.timed)
            *ARRAY_APPEND(rows) =
                (struct gain_row){ xstrdup(algorithm->name), series, algorithm->gains, "round" };
        rows_draw(canvas, rows, series_file_name("algorithms", series), xformat("Algorithms for %s", title));
        free(title);
    }
}

/* Heat maps of speed-ups by message size: of the advice, and of each algorithm. */
#include "tuner/render/report/report_parts.h"

#include <math.h>
#include <stdlib.h>

/* With more in a row, a tile has room for two digits only. */
enum { MOST_WIDE_TILES = 22 };

/* `noun` is what the rounds of the gain count. */
static struct heat_tile tile_of(const struct cell_gain *gain, const struct heatmap *map, size_t column,
                                const char *noun)
{
    const struct interval speedup = speedup_of(gain->bounds);
    const size_t rounds = gain->estimate.rounds;

    return (struct heat_tile){
        map->rows.count,
        column,
        speedup.median,
        .is_even = gain->is_tie,
        .label = gain->is_tie ? NULL
                 : map->columns.count <= MOST_WIDE_TILES
                     ? xstrdup(speedup_format(speedup.median).text)
                     : xformat(speedup.median < 9.95 ? "%#.2gx" : "%.0fx", speedup.median),
        .detail = xformat("%s%.2fx (%s %.2f to %.2f, %zu %s%s)", gain->is_tie ? "a tie, " : "",
                          speedup.median, isfinite(gain->estimate.gain.low) ? "interval" : "range",
                          speedup.low, speedup.high, rounds, noun, plural(rounds)),
    };
}

/* Frees `name` and `title`. */
static void rows_draw(struct canvas *canvas, struct gain_rows rows, const char *noun, char *name, char *title)
{
    const struct cell *cells = canvas->selection->results->cells.items;
    struct heatmap map = { .scale = HEAT_SPEEDUP,
                           .column_title = "Message size",
                           .key_title = "Speed-up; blue is faster" };
    struct sizes sizes = { 0 };

    ARRAY_FOREACH (const struct gain_row, row, rows)
        ARRAY_FOREACH (const struct cell_gain, gain, row->gains)
            if (canvas_shows(canvas, row->series))
                sizes_add(&sizes, cells[gain->cell].bytes);
    ARRAY_FOREACH (const size_t, bytes, sizes)
        strlist_add(&map.columns, bytes_format(*bytes).text);
    ARRAY_FOREACH (const struct gain_row, row, rows) {
        size_t column = 0;

        if (!canvas_shows(canvas, row->series))
            continue;
        ARRAY_FOREACH (const struct cell_gain, gain, row->gains) {
            while (column < sizes.count && sizes.items[column] < cells[gain->cell].bytes)
                column++;
            *ARRAY_APPEND(map.tiles) = tile_of(gain, &map, column, noun);
        }
        strlist_take(&map.rows, row->algorithm ? xstrdup(row->algorithm) : series_title(row->series, true));
    }
    canvas_add_heatmap(canvas, &map, name, title);
    sizes_clear(&sizes);
}

void part_write_gains(struct canvas *canvas)
{
    const struct advice *advice = canvas->advice;
    char *label = candidate_summary(&advice->target->candidates.items[advice->measurements->leader]);

    rows_draw(canvas, advice->measurements->gains, target_is_imported(advice->target) ? "log" : "round",
              xstrdup(canvas->is_for_rewritten ? "gain rewritten" : "gain"),
              advice->confirmed ? xstrdup("Advice against the default")
                                : xformat("Not confirmed: %s", label));
    free(label);
}

void part_write_algorithms(struct canvas *canvas)
{
    const struct gain_rows *all = &canvas->advice->measurements->algorithms.gains;

    for (size_t first = 0, end = 0; first < all->count; first = end) {
        const struct series *series = all->items[first].series;
        char *title = series_title(series, true);

        while (end < all->count && all->items[end].series == series)
            end++;
        rows_draw(canvas, (struct gain_rows){ &all->items[first], end - first }, "round",
                  series_file_name("algorithms", series), xformat("Algorithms for %s", title));
        free(title);
    }
}

#include "tuner/format/heatmap.h"

#include <math.h>
#include <stdlib.h>

#define FULL_SPEEDUP 3.0
/* The range of opacity in which the text stays readable, on light and dark. */
#define FAINTEST 0.14
#define DEEPEST 0.72

enum {
    LEAST_WIDTH = 430,
    MOST_WIDTH = 1160,
    WIDEST_ROW_LABEL = 250,
    WIDEST_TILE = 64,
    ROW_HEIGHT = 24,
    TALLEST_GRID = 1200,
    LABEL_HEIGHT = 14,
    TOP = SVG_CAPTION_HEIGHT + 2,
    KEY_STEP = 44,
};

struct grid {
    const struct heatmap *map;
    double left, tile_width, tile_height;
    double greatest;
    FILE *out;
};

void heatmap_clear(struct heatmap *map)
{
    ARRAY_FOREACH (struct heat_tile, tile, map->tiles) {
        free(tile->label);
        free(tile->detail);
    }
    free(map->tiles.items);
    strlist_clear(&map->rows);
    strlist_clear(&map->columns);
    *map = (struct heatmap){ 0 };
}

static double widest(const struct strlist *labels)
{
    double width = 0;

    for (size_t i = 0; i < labels->count; i++)
        width = fmax(width, svg_text_width(labels->items[i]));
    return width;
}

static bool has_colour(const struct heatmap *map, double value)
{
    return isfinite(value) && (map->scale == HEAT_LINEAR || value > 0);
}

/* From -1, the deepest orange, to 1, the deepest blue. */
static double depth_of(const struct grid *grid, double value)
{
    if (grid->map->scale == HEAT_SPEEDUP)
        return fmax(-1, fmin(1, log(value) / log(FULL_SPEEDUP)));
    return grid->greatest > 0 ? value / grid->greatest : 0;
}

static void paint_write(const struct grid *grid, double value, bool is_even)
{
    if (is_even || !has_colour(grid->map, value)) {
        fputs(" class=\"even\"/>", grid->out);
        return;
    }
    const double depth = depth_of(grid, value);
    fprintf(grid->out, " class=\"%s\" fill-opacity=\"%.2f\"/>", depth < 0 ? "down" : "up",
            FAINTEST + (DEEPEST - FAINTEST) * fabs(depth));
}

static void tile_write(const struct grid *grid, const struct heat_tile *tile)
{
    const double x = grid->left + (double)tile->column * grid->tile_width,
                 y = TOP + (double)tile->row * grid->tile_height,
                 gap = fmin(2, fmin(grid->tile_width, grid->tile_height) / 8);
    FILE *out = grid->out;

    fputs("<g class=\"tile\"><title>", out);
    svg_escape(grid->map->rows.items[tile->row], out);
    fputs(", ", out);
    svg_escape(grid->map->columns.items[tile->column], out);
    fputs(": ", out);
    svg_escape(tile->detail ? tile->detail : quantity_format(grid->map->quantity, tile->value).text, out);
    fprintf(out, "</title><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\"", x, y,
            grid->tile_width - gap, grid->tile_height - gap);
    paint_write(grid, tile->value, tile->is_even);
    if (tile->label && svg_text_width(tile->label) < grid->tile_width && grid->tile_height >= LABEL_HEIGHT)
        svg_text(x + (grid->tile_width - gap) / 2, y + grid->tile_height / 2 + 3,
                 tile->is_even ? "soft small mid" : "small mid", grid->tile_width, tile->label, out);
    fputs("</g>\n", out);
}

static void labels_write(const struct grid *grid, double bottom)
{
    const struct heatmap *map = grid->map;
    const size_t row_stride = (size_t)ceil(LABEL_HEIGHT / grid->tile_height),
                 column_stride = (size_t)ceil((widest(&map->columns) + 1) / grid->tile_width);

    for (size_t i = 0; i < map->rows.count; i += row_stride)
        svg_text(grid->left - 8, TOP + ((double)i + 0.5) * grid->tile_height + 3, "small end",
                 WIDEST_ROW_LABEL, map->rows.items[i], grid->out);
    for (size_t i = 0; i < map->columns.count; i += column_stride)
        svg_text(grid->left + ((double)i + 0.5) * grid->tile_width - 1, bottom + 13, "soft small mid",
                 MOST_WIDTH, map->columns.items[i], grid->out);
    svg_text(grid->left + (double)map->columns.count * grid->tile_width / 2, bottom + 30, "soft small mid",
             LEAST_WIDTH, map->column_title, grid->out);
    fputc('\n', grid->out);
}

static void key_write(const struct grid *grid, double y, double width)
{
    const double speedups[] = { 1 / FULL_SPEEDUP, 1 / 1.5, 1, 1.5, FULL_SPEEDUP };
    const bool is_speedup = grid->map->scale == HEAT_SPEEDUP;
    const size_t count = is_speedup ? COUNT_OF(speedups) : grid->greatest > 0 ? 2 : 1;
    double x = SVG_MARGIN;

    for (size_t i = 0; i < count; i++) {
        const double value = is_speedup ? speedups[i] : i ? grid->greatest : 0;
        struct short_text label = quantity_format(grid->map->quantity, value);

        if (is_speedup)
            snprintf(label.text, sizeof label.text,
                     value == 1       ? "tie"
                     : i + 1 == count ? "%.2gx+"
                                      : "%.2gx",
                     value);
        const double step = fmax(KEY_STEP, svg_text_width(label.text) + 8);
        fprintf(grid->out, "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"18\" rx=\"2\"", x, y,
                step - 2);
        paint_write(grid, value, is_speedup && value == 1);
        svg_text(x + step / 2 - 1, y + 13, "small mid", step, label.text, grid->out);
        x += step;
    }
    svg_text(x + 6, y + 13, "soft small", width - x - SVG_MARGIN, grid->map->key_title, grid->out);
    fputc('\n', grid->out);
}

void heatmap_write_svg(const struct heatmap *map, enum svg_home home, FILE *out)
{
    const double columns = fmax(1, (double)map->columns.count), rows = fmax(1, (double)map->rows.count),
                 left = SVG_MARGIN + fmin(widest(&map->rows), WIDEST_ROW_LABEL) + 8;
    struct grid grid = { .map = map,
                         .left = left,
                         .tile_width = fmin(WIDEST_TILE, (MOST_WIDTH - SVG_MARGIN - left) / columns),
                         .tile_height = fmin(ROW_HEIGHT, TALLEST_GRID / rows),
                         .out = out };
    const double width = fmax(LEAST_WIDTH, left + columns * grid.tile_width + SVG_MARGIN),
                 bottom = TOP + rows * grid.tile_height;

    ARRAY_FOREACH (const struct heat_tile, tile, map->tiles)
        if (has_colour(map, tile->value))
            grid.greatest = fmax(grid.greatest, tile->value);
    svg_open(&map->caption, width, bottom + 70, home, out);
    ARRAY_FOREACH (const struct heat_tile, tile, map->tiles)
        tile_write(&grid, tile);
    labels_write(&grid, bottom);
    key_write(&grid, bottom + 40, width);
    svg_close(out);
}

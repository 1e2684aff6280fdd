#include "tuner/format/chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDTH = 400,
    LEFT = 62,
    RIGHT = WIDTH - SVG_MARGIN,
    INSET = 14, /* between the plot's sides and its outermost points */
    TOP = SVG_CAPTION_HEIGHT + 22,
    BOTTOM = TOP + 170,
    LEGEND_TOP = BOTTOM + 56,
    LEGEND_LINE = 17,
    KEY_WIDTH = 26,
    MOST_MARKED_POINTS = 40,
    LONE_POINT_GAP = 18,
};

/* Paths from a point's centre. */
static const char *const markers[CHART_STYLES] = {
    "m-2.4-2.4h4.8v4.8h-4.8z", "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z",
    "m0-3.8l3.5 6.2h-7z",      "m0-3.7l3.7 3.7-3.7 3.7-3.7-3.7z",
    "m0 3.8l3.5-6.2h-7z",      "m-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z",
    "m3.8 0l-6.2 3.5v-7z",
};

struct plot {
    struct chart chart; /* a copy with only the points that can be shown */
    struct scale x, y;
    ARRAY_OF(double) xs; /* of all points, ascending and without repeats */
    FILE *out;
};

struct chart_series *chart_add_series(struct chart *chart, const char *name, size_t style)
{
    struct chart_series *series = ARRAY_APPEND(chart->series);

    *series = (struct chart_series){ .name = xstrdup(name), .style = style % CHART_STYLES };
    return series;
}

void chart_clear(struct chart *chart)
{
    ARRAY_FOREACH (struct chart_series, series, chart->series) {
        free(series->name);
        free(series->points.items);
    }
    free(chart->series.items);
    *chart = (struct chart){ 0 };
}

static void plot_fit(struct plot *plot, const struct chart *chart)
{
    ARRAY_OF(double) ys = { 0 };
    size_t distinct = 0;

    ARRAY_FOREACH (const struct chart_series, series, chart->series) {
        struct chart_series *shown = chart_add_series(&plot->chart, series->name, series->style);

        shown->is_reference = series->is_reference;
        ARRAY_FOREACH (const struct chart_point, point, series->points) {
            struct interval y = point->y;

            if (!axis_can_show(&chart->x, point->x) || !axis_can_show(&chart->y, y.median))
                continue;
            if (series->is_reference || !axis_can_show(&chart->y, y.low) || !axis_can_show(&chart->y, y.high))
                y.low = y.high = y.median;
            *ARRAY_APPEND(shown->points) = (struct chart_point){ point->x, y };
            *ARRAY_APPEND(plot->xs) = point->x;
            *ARRAY_APPEND(ys) = y.low;
            *ARRAY_APPEND(ys) = y.high;
        }
    }
    values_sort(plot->xs.items, plot->xs.count);
    for (size_t i = 0; i < plot->xs.count; i++)
        if (!distinct || plot->xs.items[i] > plot->xs.items[distinct - 1])
            plot->xs.items[distinct++] = plot->xs.items[i];
    plot->xs.count = distinct;
    plot->x = scale_fit(&chart->x, plot->xs.items, distinct);
    plot->y = scale_fit(&chart->y, ys.items, ys.count);
    free(ys.items);
}

static double across(const struct plot *plot, double x)
{
    return LEFT + INSET + scale_place(&plot->x, x) * (RIGHT - LEFT - 2 * INSET);
}

static double down(const struct plot *plot, double y)
{
    return BOTTOM - scale_place(&plot->y, y) * (BOTTOM - TOP);
}

static void axes_write(const struct plot *plot)
{
    const struct scale *x = &plot->x, *y = &plot->y;
    FILE *out = plot->out;

    fprintf(out, "<path class=\"grid\" d=\"M%d %dH%d", LEFT, BOTTOM, RIGHT);
    for (size_t i = 0; i < x->tick_count; i++)
        fprintf(out, "M%.1f %dV%d", across(plot, x->ticks[i]), TOP, BOTTOM + 4);
    for (size_t i = 0; i < y->tick_count; i++)
        fprintf(out, "M%d %.1fH%d", LEFT, down(plot, y->ticks[i]), RIGHT);
    fputs("\"/>\n", out);
    for (size_t i = 0; i < x->tick_count; i++)
        svg_text(across(plot, x->ticks[i]), BOTTOM + 17, "soft small mid", WIDTH,
                 quantity_format(x->axis->quantity, x->ticks[i]).text, out);
    for (size_t i = 0; i < y->tick_count; i++)
        svg_text(LEFT - 6, down(plot, y->ticks[i]) + 4, "soft small end", WIDTH,
                 quantity_format(y->axis->quantity, y->ticks[i]).text, out);
    svg_text((LEFT + RIGHT) / 2.0, BOTTOM + 34, "soft small mid", RIGHT - LEFT, x->axis->title, out);
    svg_text(SVG_MARGIN, TOP - 12, "soft small", RIGHT - SVG_MARGIN, y->axis->title, out);
    fputc('\n', out);
}

static void band_write(const struct plot *plot, const struct chart_series *series)
{
    const struct chart_point *points = series->points.items;

    fprintf(plot->out, "<path class=\"band k%zu\" d=\"M", series->style);
    for (size_t i = 0; i < series->points.count; i++)
        fprintf(plot->out, "%.1f %.1f ", across(plot, points[i].x), down(plot, points[i].y.high));
    for (size_t i = series->points.count; i--;)
        fprintf(plot->out, "%.1f %.1f ", across(plot, points[i].x), down(plot, points[i].y.low));
    fputs("z\"/>\n", plot->out);
}

static void line_write(const struct plot *plot, const struct chart_series *series)
{
    const struct chart_point *first = series->points.items;
    /* Where all points share one x, they stand side by side. */
    const double count = (double)plot->chart.series.count,
                 rank = (double)(series - plot->chart.series.items) - (count - 1) / 2,
                 shift = plot->xs.count == 1 ? rank * fmin(LONE_POINT_GAP, (RIGHT - LEFT) / count) : 0;
    FILE *out = plot->out;

    fprintf(out, "<path class=\"line k%zu%s\" d=\"M", series->style, series->is_reference ? " dashed" : "");
    if (series->points.count == 1)
        fprintf(out, "%.1f %.1fV%.1f", across(plot, first->x) + shift, down(plot, first->y.low),
                down(plot, first->y.high));
    else
        ARRAY_FOREACH (const struct chart_point, point, series->points)
            fprintf(out, "%.1f %.1f ", across(plot, point->x), down(plot, point->y.median));
    fputs("\"/>\n", out);
    if (series->is_reference)
        return;
    fprintf(out, "<path class=\"mark k%zu\" d=\"", series->style);
    for (size_t i = 0; i < series->points.count; i += series->points.count / MOST_MARKED_POINTS + 1)
        fprintf(out, "M%.1f %.1f%s", across(plot, first[i].x) + shift, down(plot, first[i].y.median),
                markers[series->style]);
    fputs("\"/>\n", out);
}

static void value_write(const struct chart_series *series, enum quantity quantity, struct interval y,
                        FILE *out)
{
    fputc('\n', out);
    svg_escape(series->name, out);
    fprintf(out, ": %s", quantity_format(quantity, y.median).text);
    if (y.low < y.high)
        fprintf(out, " (%s to %s)", quantity_format(quantity, y.low).text,
                quantity_format(quantity, y.high).text);
}

/* An unseen strip around each x, which tells every series' value on hover. */
static void probes_write(const struct plot *plot)
{
    size_t *next = xcalloc(plot->chart.series.count, sizeof *next);
    const double *xs = plot->xs.items;
    double left = LEFT;

    for (size_t i = 0; i < plot->xs.count; i++) {
        const double right =
            i + 1 < plot->xs.count ? (across(plot, xs[i]) + across(plot, xs[i + 1])) / 2 : RIGHT;

        fprintf(plot->out, "<path class=\"probe\" d=\"M%.1f %dH%.1fV%dH%.1fz\"><title>%s", left, TOP, right,
                BOTTOM, left, quantity_format(plot->x.axis->quantity, xs[i]).text);
        for (size_t at = 0; at < plot->chart.series.count; at++) {
            const struct chart_series *series = &plot->chart.series.items[at];

            while (next[at] < series->points.count && series->points.items[next[at]].x <= xs[i])
                value_write(series, plot->y.axis->quantity, series->points.items[next[at]++].y, plot->out);
        }
        fputs("</title></path>\n", plot->out);
        left = right;
    }
    free(next);
}

/* Returns the baseline of its last row. */
static int legend_write(const struct chart *chart, FILE *out)
{
    double x = SVG_MARGIN;
    int y = LEGEND_TOP;

    ARRAY_FOREACH (const struct chart_series, series, chart->series) {
        const double width = KEY_WIDTH + svg_text_width(series->name);

        if (x > SVG_MARGIN && x + width > RIGHT) {
            x = SVG_MARGIN;
            y += LEGEND_LINE;
        }
        fprintf(out, "<path class=\"line k%zu%s\" d=\"M%.0f %dh20\"/>", series->style,
                series->is_reference ? " dashed" : "", x, y - 4);
        if (!series->is_reference)
            fprintf(out, "<path class=\"mark k%zu\" d=\"M%.0f %d%s\"/>", series->style, x + 10, y - 4,
                    markers[series->style]);
        svg_text(x + KEY_WIDTH, y, "small", RIGHT - x - KEY_WIDTH, series->name, out);
        fputc('\n', out);
        x += width + 14;
    }
    return y;
}

void chart_write_svg(const struct chart *chart, enum svg_home home, FILE *out)
{
    struct plot plot = { .out = out };
    struct text text;
    const int height = legend_write(chart, text_open(&text)) + SVG_MARGIN;
    char *legend = text_close(&text);

    plot_fit(&plot, chart);
    svg_open(&chart->caption, WIDTH, height, home, out);
    axes_write(&plot);
    ARRAY_FOREACH (const struct chart_series, series, plot.chart.series)
        if (series->points.count > 1 && !series->is_reference)
            band_write(&plot, series);
    /* The first series lie on top. */
    for (size_t i = plot.chart.series.count; i--;)
        if (plot.chart.series.items[i].points.count)
            line_write(&plot, &plot.chart.series.items[i]);
    probes_write(&plot);
    fputs(legend, out);
    svg_close(out);
    free(legend);
    free(plot.xs.items);
    chart_clear(&plot.chart);
}

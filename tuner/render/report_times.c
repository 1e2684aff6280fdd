/* Time and bandwidth against message size, with a line for each candidate or library. */
#include "tuner/render/report_parts.h"

#include "tuner/analysis/figures.h"

#include <stdlib.h>

enum { STYLE_DEFAULT, STYLE_ADVICE, STYLE_FIRST_OTHER };

struct line {
    char *name;
    struct figure *figures;
};

/* The lines that a run of charts shares. A line's place is its style, so places may be empty. */
struct view {
    struct line lines[CHART_STYLES];
    const char *name; /* begins the names of its charts */
    bool rewritten;
    bool spans_libraries;
    const char *warning; /* if it spans libraries */
};

/* Takes over `name`. */
static struct line line_of(const struct canvas *canvas, const struct target *target, size_t candidate,
                           char *name)
{
    return (struct line){ name,
                          figures_of(canvas->selection->results, target, candidate, DEFAULT_ALGORITHM) };
}

static struct interval rate_of(const struct cell *cell, struct interval time)
{
    return (struct interval){ cell_mb_per_s(cell, time.high), cell_mb_per_s(cell, time.median),
                              cell_mb_per_s(cell, time.low) };
}

/* `run` holds the cells of one series. */
static void series_draw(struct canvas *canvas, const struct view *view, const uint32_t *run, size_t count,
                        bool as_rate)
{
    const struct cell *cells = canvas->selection->results->cells.items, *first = &cells[run[0]];
    const bool is_time = !as_rate && same_text(first->unit, TIME_UNIT);
    char *title = series_title(first),
         *name = xformat("%s%s %s", view->name,
                         as_rate   ? "bandwidth"
                         : is_time ? "time"
                                   : "value",
                         title),
         *y_title = xformat("%s, %s is better",
                            as_rate   ? "Bandwidth in MB/s"
                            : is_time ? "Time"
                                      : first->unit,
                            as_rate || first->higher_is_better ? "higher" : "lower");
    char *heading = xformat("%s%s", title, as_rate ? " in MB/s" : "");
    struct chart chart = { .caption = { .title = heading, .warning = view->warning },
                           .x = { "Message size", QUANTITY_SIZE, true },
                           .y = { y_title, is_time ? QUANTITY_TIME : QUANTITY_NUMBER, true } };

    for (const struct line *line = view->lines; line < view->lines + CHART_STYLES; line++) {
        struct chart_series *series = NULL;

        for (size_t i = 0; line->figures && i < count; i++) {
            const struct cell *cell = &cells[run[i]];
            const struct figure *figure = &line->figures[run[i]];

            if (!figure->launches || (as_rate && !cell->bytes))
                continue;
            series = series ? series : chart_add_series(&chart, line->name, (size_t)(line - view->lines));
            *ARRAY_APPEND(series->points) =
                (struct chart_point){ (double)cell->bytes,
                                      as_rate ? rate_of(cell, figure->value) : figure->value };
        }
    }
    if (chart.series.count)
        canvas_add_chart(canvas, name, view->spans_libraries, &chart);
    free(heading);
    free(y_title);
    free(name);
    free(title);
}

/* Clears the view's lines. */
static void view_draw(struct canvas *canvas, struct view *view)
{
    const struct cells *cells = &canvas->selection->results->cells;
    uint32_t *order = cells_sorted(cells);

    fputs("<div class=\"charts\">\n", canvas->out);
    for (int as_rate = 0; as_rate <= 1; as_rate++)
        for (size_t first = 0, end = 0; first < cells->count && !canvas->is_full; first = end) {
            const struct cell *cell = &cells->items[order[first]];

            while (end < cells->count && cell_same_series(cell, &cells->items[order[end]]))
                end++;
            if (cell_is_rewritten(cell) == view->rewritten &&
                (!as_rate || (cell->messages > 0 && same_text(cell->unit, TIME_UNIT))))
                series_draw(canvas, view, &order[first], end - first, as_rate);
        }
    fputs("</div>\n", canvas->out);
    for (struct line *line = view->lines; line < view->lines + CHART_STYLES; line++) {
        free(line->name);
        free(line->figures);
        *line = (struct line){ 0 };
    }
    free(order);
}

static void view_add_default_and_advice(const struct canvas *canvas, struct view *view)
{
    const struct advice *advice = canvas->advice;

    view->lines[STYLE_DEFAULT] = line_of(canvas, advice->target, DEFAULT_CANDIDATE, xstrdup("default"));
    if (advice->candidate != DEFAULT_CANDIDATE)
        view->lines[STYLE_ADVICE] = line_of(canvas, advice->target, advice->candidate,
                                            xstrdup(advice->confirmed ? "advice" : "advice, not confirmed"));
}

void part_write_times(struct canvas *canvas)
{
    struct view view = { .name = "" };

    view_add_default_and_advice(canvas, &view);
    view_draw(canvas, &view);
}

void part_write_rewritten_times(struct canvas *canvas)
{
    struct view view = { .name = "", .rewritten = true };

    view_add_default_and_advice(canvas, &view);
    view_draw(canvas, &view);
}

void part_write_candidates(struct canvas *canvas)
{
    const struct target *target = canvas->advice->target;
    bool *is_left = xcalloc(target->candidates.count, sizeof *is_left);
    size_t next = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        is_left[launch->candidate] |= status_is_usable(launch->status) && launch->timings.count;
    is_left[DEFAULT_CANDIDATE] = is_left[canvas->advice->candidate] = false;
    for (int group = 1; !canvas->is_full; group++) {
        struct view view = { 0 };
        size_t style = STYLE_FIRST_OTHER;
        struct strlist names = { 0 };

        for (; next < target->candidates.count && style < CHART_STYLES; next++)
            if (is_left[next]) {
                view.lines[style] =
                    line_of(canvas, target, next, candidate_summary(&target->candidates.items[next]));
                strlist_add(&names, view.lines[style++].name);
            }
        if (!names.count)
            break;
        char *name = xformat("candidates%d ", group), *list = strlist_join(&names, " · ");
        view.name = name;
        view_add_default_and_advice(canvas, &view);
        fprintf(canvas->out, "<details%s><summary>", group == 1 ? " open" : "");
        html_write_text(list, canvas->out);
        fputs("</summary>\n", canvas->out);
        view_draw(canvas, &view);
        fputs("</details>\n", canvas->out);
        strlist_clear(&names);
        free(list);
        free(name);
    }
    free(is_left);
}

void part_write_library_times(struct canvas *canvas)
{
    const struct advice *first = canvas->advice, *end = first, *all = canvas->selection->advice.items;

    if (first > all && !shape_compare(&first[-1].target->shape, &first->target->shape))
        return;
    while (end < all + canvas->selection->advice.count &&
           !shape_compare(&end->target->shape, &first->target->shape))
        end++;
    const struct advice *next = first;
    for (int group = 1; end - first > 1 && next < end && !canvas->is_full; group++) {
        char *name = group > 1 ? xformat("group%d ", group) : xstrdup("");
        struct view view = { .name = name, .spans_libraries = true };

        for (size_t style = STYLE_ADVICE; style < CHART_STYLES && next < end; style++, next++) {
            const char *warning = target_warning(next->target);

            view.lines[style] = line_of(
                canvas, next->target, next->candidate,
                xformat("%s%s", next->target->mpi, next->candidate == DEFAULT_CANDIDATE ? "" : ", tuned"));
            if (warning)
                view.warning =
                    view.warning && !same_text(view.warning, warning) ? "imported, simulated" : warning;
        }
        view_draw(canvas, &view);
        free(name);
    }
}

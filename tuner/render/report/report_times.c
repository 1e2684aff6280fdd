/* Time and bandwidth against message size, with a line for each candidate or library. */
#include "tuner/render/report/report_parts.h"

#include "tuner/analysis/figures.h"

#include <stdlib.h>
#include <string.h>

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

/* `run` holds the cells of one series. */
static void series_draw(struct canvas *canvas, const struct view *view, const uint32_t *run, size_t count,
                        enum reading reading)
{
    const struct cell *cells = canvas->selection->results->cells.items, *first = &cells[run[0]];
    const bool as_rate = reading != READING_AS_STORED,
               is_time = !as_rate && same_text(first->unit, TIME_UNIT);
    static const char *const kinds[] = {
        [READING_AS_STORED] = "value", [READING_BANDWIDTH] = "bandwidth", [READING_MESSAGE_RATE] = "rate"
    };
    char *title = series_title(first, true), *file_name = series_file_name(first),
         *name = xformat("%s%s %s", view->name, is_time ? "time" : kinds[reading], file_name),
         *y_title = xformat("%s%s, %s is better",
                            reading == READING_BANDWIDTH ? "Bandwidth in "
                            : as_rate                    ? "Messages in "
                                                         : "",
                            is_time ? "Time" : reading_unit(reading, first),
                            as_rate || first->higher_is_better ? "higher" : "lower");
    char *heading = xformat("%s%s", title, reading != series_reading(first) ? " in MB/s" : "");
    struct chart chart = { .caption = { .title = heading, .warning = view->warning },
                           .x = { "Message size", QUANTITY_SIZE, true },
                           .y = { y_title, is_time ? QUANTITY_TIME : QUANTITY_NUMBER, true } };

    for (const struct line *line = view->lines; line < view->lines + CHART_STYLES; line++) {
        struct chart_series *series = NULL;

        for (size_t i = 0; line->figures && i < count; i++) {
            const struct cell *cell = &cells[run[i]];
            const struct figure *figure = &line->figures[run[i]];

            if (!figure->launches || (reading == READING_BANDWIDTH && !cell->bytes))
                continue;
            series = series ? series : chart_add_series(&chart, line->name, (size_t)(line - view->lines));
            *ARRAY_APPEND(series->points) =
                (struct chart_point){ (double)cell->bytes, reading_of(reading, cell, figure->value) };
        }
    }
    if (chart.series.count)
        canvas_add_chart(canvas, name, view->spans_libraries, &chart);
    free(heading);
    free(y_title);
    free(name);
    free(file_name);
    free(title);
}

/* Exchanges are read as a bandwidth too. Nobody looks for one under "latency". */
static bool has_second_reading(const struct cell *cell)
{
    return cell->messages > 0 && same_text(cell->unit, TIME_UNIT) &&
           series_reading(cell) != READING_BANDWIDTH && !strstr(cell->benchmark, "latency");
}

/* Clears the view's lines. */
static void view_draw(struct canvas *canvas, struct view *view)
{
    const struct cells *cells = &canvas->selection->results->cells;
    uint32_t *order = cells_sorted(cells);

    fputs("<div class=\"charts\">\n", canvas->out);
    for (int again = 0; again <= 1; again++)
        for (size_t first = 0, end = 0; first < cells->count && !canvas->is_full; first = end) {
            const struct cell *cell = &cells->items[order[first]];

            while (end < cells->count && cell_same_series(cell, &cells->items[order[end]]))
                end++;
            if (cell_is_rewritten(cell) == view->rewritten && !cell_is_application(cell) &&
                (!again || has_second_reading(cell)))
                series_draw(canvas, view, &order[first], end - first,
                            again ? READING_BANDWIDTH : series_reading(cell));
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

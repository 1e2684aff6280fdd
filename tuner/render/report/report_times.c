/* Time and bandwidth against message size, with a line for each candidate or library. */
#include "tuner/render/report/report_parts.h"

#include <stdlib.h>

enum { STYLE_DEFAULT, STYLE_ADVICE, STYLE_FIRST_OTHER };

struct line {
    char *name;
    struct figures figures;
};

/* The lines that a run of charts shares. A line's place is its style, so places may be empty. */
struct view {
    struct line lines[CHART_STYLES];
    char prefix[32]; /* of the names of its charts */
    bool spans_libraries;
    const char *warning;          /* if it spans libraries */
    const struct advice *on_host; /* whose default is drawn beside those with GPU buffers; or NULL */
};

/* Takes over `name`. */
static struct line line_of(const struct advice *advice, size_t candidate, char *name)
{
    return (struct line){ name, advice->measurements->candidates[candidate].figures };
}

/* NULL unless it has GPU buffers, and the same was measured without. */
static const struct series *series_on_host(const struct series_list *list, const struct series *series)
{
    ARRAY_FOREACH (const struct series, other, *list)
        if (cell_is_on_gpu(series->first) && !cell_is_on_gpu(other->first) &&
            same_text(other->first->benchmark, series->first->benchmark) &&
            other->is_rewritten == series->is_rewritten &&
            same_text(cell_parameter(other->first, "locality").text,
                      cell_parameter(series->first, "locality").text))
            return other;
    return NULL;
}

static void line_draw(const struct canvas *canvas, const struct line *line, size_t style,
                      const struct series *series, enum reading reading, struct chart *chart)
{
    struct chart_series *drawn = NULL;

    ARRAY_FOREACH (const uint32_t, index, series->cells) {
        const struct cell *cell = &canvas->selection->results->cells.items[*index];
        const struct figure *figure = figures_find(&line->figures, *index);

        if (!figure || (reading == READING_BANDWIDTH && !cell->bytes))
            continue;
        drawn = drawn ? drawn : chart_add_series(chart, line->name, style);
        *ARRAY_APPEND(drawn->points) =
            (struct chart_point){ (double)cell->bytes, reading_of(reading, cell, figure->value) };
    }
}

static void series_draw(struct canvas *canvas, const struct view *view, const struct series *series,
                        enum reading reading)
{
    static const struct {
        const char *name, *axis_lead;
    } words[] = { [READING_AS_STORED] = { "value", "" },
                  [READING_BANDWIDTH] = { "bandwidth", "Bandwidth in " },
                  [READING_MESSAGE_RATE] = { "rate", "Messages in " } };
    const bool is_rate = reading != READING_AS_STORED,
               is_time = !is_rate && same_text(series->first->unit, TIME_UNIT);
    char *title = series_title(series, true),
         *lead = xformat("%s%s", view->prefix, is_time ? "time" : words[reading].name),
         *y_title = xformat("%s%s, %s is better", words[reading].axis_lead,
                            is_time ? "Time" : reading_unit(reading, series->first),
                            is_rate || series->first->higher_is_better ? "higher" : "lower");
    struct chart chart = { .caption.warning = view->warning,
                           .x = { "Message size", QUANTITY_SIZE, true },
                           .y = { y_title, is_time ? QUANTITY_TIME : QUANTITY_NUMBER, true } };

    const struct series *plain = view->on_host ? series_on_host(&canvas->selection->series, series) : NULL;

    for (size_t style = 0; style < CHART_STYLES; style++)
        line_draw(canvas, &view->lines[style], style, series, reading, &chart);
    if (plain && chart.series.count) {
        const struct line line = line_of(view->on_host, DEFAULT_CANDIDATE, (char *)"default, host buffers");

        line_draw(canvas, &line, STYLE_FIRST_OTHER, plain, reading, &chart);
    }
    canvas_add_chart(canvas, &chart, view->spans_libraries, series_file_name(lead, series),
                     xformat("%s%s", title, reading != series->reading ? " in MB/s" : ""));
    free(y_title);
    free(lead);
    free(title);
}

/* Frees the names of the view's lines. */
static void view_draw(struct canvas *canvas, struct view *view)
{
    fputs("<div class=\"charts\">\n", canvas->out);
    ARRAY_FOREACH (const struct series, series, canvas->selection->series)
        if (canvas_shows(canvas, series))
            series_draw(canvas, view, series, series->reading);
    ARRAY_FOREACH (const struct series, series, canvas->selection->series)
        if (canvas_shows(canvas, series) && series->has_bandwidth_too)
            series_draw(canvas, view, series, READING_BANDWIDTH);
    fputs("</div>\n", canvas->out);
    for (size_t style = 0; style < CHART_STYLES; style++)
        free(view->lines[style].name);
}

static void view_draw_with_advice(struct canvas *canvas, struct view *view)
{
    const struct advice *advice = canvas->advice;

    view->lines[STYLE_DEFAULT] = line_of(advice, DEFAULT_CANDIDATE, xstrdup("default"));
    if (advice->candidate != DEFAULT_CANDIDATE)
        view->lines[STYLE_ADVICE] = line_of(advice, advice->candidate,
                                            xstrdup(advice->confirmed ? "advice" : "advice, not confirmed"));
    view_draw(canvas, view);
}

void part_write_times(struct canvas *canvas)
{
    view_draw_with_advice(
        canvas, &(struct view){ .on_host = selection_counterpart(canvas->selection, canvas->advice) });
}

void part_write_candidates(struct canvas *canvas)
{
    const struct advice *advice = canvas->advice;
    size_t next = DEFAULT_CANDIDATE + 1;

    for (int group = 1; !canvas->is_full; group++) {
        struct view view = { 0 };
        size_t style = STYLE_FIRST_OTHER;

        for (; next < advice->target->candidates.count && style < CHART_STYLES; next++)
            if (next != advice->candidate && advice->measurements->candidates[next].figures.count)
                view.lines[style++] =
                    line_of(advice, next, candidate_summary(&advice->target->candidates.items[next]));
        if (style == STYLE_FIRST_OTHER)
            break;
        snprintf(view.prefix, sizeof view.prefix, "candidates%d ", group);
        fprintf(canvas->out, "<details%s><summary>", group == 1 ? " open" : "");
        for (size_t i = STYLE_FIRST_OTHER; i < style; i++) {
            html_write_text(view.lines[i].name, canvas->out);
            fputs(i + 1 < style ? " · " : "</summary>\n", canvas->out);
        }
        view_draw_with_advice(canvas, &view);
        fputs("</details>\n", canvas->out);
    }
}

static void libraries_draw(struct canvas *canvas, const struct advice *next, const struct advice *end)
{
    for (int group = 1; next < end && !canvas->is_full; group++) {
        struct view view = { .spans_libraries = true };

        if (group > 1)
            snprintf(view.prefix, sizeof view.prefix, "group%d ", group);
        for (size_t style = STYLE_ADVICE; style < CHART_STYLES && next < end; style++, next++) {
            const char *warning = target_warning(next->target);

            view.lines[style] = line_of(
                next, next->candidate,
                xformat("%s%s", next->target->mpi, next->candidate == DEFAULT_CANDIDATE ? "" : ", tuned"));
            if (warning)
                view.warning =
                    view.warning && !same_text(view.warning, warning) ? "imported, simulated" : warning;
        }
        view_draw(canvas, &view);
    }
}

/* They are drawn with a shape's first library. */
void part_write_library_times(struct canvas *canvas)
{
    ARRAY_FOREACH (const struct library_choice, choice, canvas->selection->choices)
        if (choice->advice.items == canvas->advice)
            libraries_draw(canvas, canvas->advice, canvas->advice + choice->advice.count);
}

/* Figures that no program gives, and so show that a table was misread or cut short. */
#include <math.h>

#include "tuner/tools/scale/scaling_text.h"

/* Caches can double or treble the efficiency from one size to the next. A lost digit makes it tenfold. */
#define LARGEST_LEAP 4.0
#define LARGEST_LEAP_AT_A_CUT 2.0
/* A rate of the whole job's work nearly doubles with the job. */
#define LARGEST_WEAK_LEAP_OF_A_RATE 1.4
#define CLEARLY_SLOWER 0.8

static int direction_check(const struct scaling *scaling, struct error *err)
{
    const struct study *study = scaling->study;
    const struct scaling_row *largest = &scaling->rows.items[scaling->rows.count - 1];
    const bool is_rate = study->metric_is_rate;

    while (!largest->is_best)
        largest--;
    const bool is_reversed = scaling->request.is_weak ? largest->efficiency.median > 1 / CLEARLY_SLOWER
                                                      : largest->speedup.median < CLEARLY_SLOWER;
    if (!study->is_guessed || !is_reversed)
        return 0;
    return fail_input(err,
                      "as %s, the figures under \"%.80s\" make larger jobs %s; head the column \"time\" if "
                      "less is faster, or name it with --rate-column if more is",
                      is_rate ? "rates" : "times", study->figure_heading,
                      scaling->request.is_weak ? "faster than ideal" : "slower");
}

/* The best job of the next smaller size, or else of the next larger; or NULL. */
static const struct scaling_row *neighbour_of(const struct scaling *scaling, const struct scaling_row *row)
{
    const struct scaling_row *found = NULL;

    ARRAY_FOREACH (const struct scaling_row, other, scaling->rows)
        if (other->is_best && other->size != row->size && (other->size < row->size || !found))
            found = other;
    return found;
}

/* A cut takes digits away, which makes a time look good and a rate bad. */
static int cut_check(const struct scaling *scaling, const struct scaling_row *row, struct error *err)
{
    const struct scaling_row *other = neighbour_of(scaling, row);
    const struct runs *runs = &row->job->runs[scaling->judged];

    if (!other)
        return 0;
    const double slowdown = runs->items[runs->count - 1] / other->values[scaling->judged].median,
                 ideal = (double)other->size / row->size;
    if ((scaling->study->metric_is_rate ? slowdown / fmax(ideal, 1) : fmin(ideal, 1) / slowdown) <=
        LARGEST_LEAP_AT_A_CUT)
        return 0;
    return fail_input(err,
                      "line %zu seems cut short: it has no line end, and its figure is far too small beside "
                      "that of %s. Mend it, or end the line if it is whole",
                      row->job->line, scaling_size_format(scaling, other->size).text);
}

int scaling_check_table(const struct scaling *scaling, struct error *err)
{
    const bool is_weak_rate = scaling->request.is_weak && scaling->study->metric_is_rate;
    double best = 1;

    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        if (row->job->line == scaling->study->unended_line && cut_check(scaling, row, err))
            return -1;
    if (direction_check(scaling, err))
        return -1;
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        if (row->efficiency.median > best * (is_weak_rate ? LARGEST_WEAK_LEAP_OF_A_RATE : LARGEST_LEAP))
            return fail_input(err, "line %zu gives %s an efficiency of %.0f%%; %s", row->job->line,
                              scaling_size_format(scaling, row->size).text, 100 * row->efficiency.median,
                              is_weak_rate ? "if the rate counts the whole job's work, leave out --weak"
                                           : "a figure is cut short, or a run ended early. If all is right, "
                                             "leave out the smaller jobs, which are no fair baseline");
        best = fmax(best, row->efficiency.median);
    }
    return 0;
}

#include "tuner/format/chart_axis.h"

#include <math.h>
#include <stdlib.h>

/* Beyond these, steps between ticks overflow or vanish. */
#define LARGEST_VALUE 1e18
#define SMALLEST_VALUE 1e-18
#define ROUNDING 1e-9

enum { USUAL_STEPS = 5 };

static struct short_text digits_format(double value, const char *unit)
{
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.3g", value);
    const double rounded = fabs(strtod(out.text, NULL));
    if (rounded >= 1e3 && rounded < 1e6)
        snprintf(out.text, sizeof out.text, "%s%d,%03d%s", value < 0 ? "-" : "", (int)rounded / 1000,
                 (int)rounded % 1000, unit);
    else
        snprintf(out.text, sizeof out.text, "%.3g%s", value, unit);
    return out;
}

struct short_text quantity_format(enum quantity quantity, double value)
{
    struct short_text out;

    if (quantity == QUANTITY_SIZE)
        return bytes_format((size_t)value);
    if (quantity == QUANTITY_NUMBER || value == 0)
        return digits_format(value, "");
    if (quantity == QUANTITY_TIME)
        return value >= 999500  ? digits_format(value / 1e6, " s")
               : value >= 999.5 ? digits_format(value / 1e3, " ms")
                                : digits_format(value, " µs");
    snprintf(out.text, sizeof out.text, "%.0f", value);
    return out;
}

bool axis_can_show(const struct axis *axis, double value)
{
    if (!(fabs(value) <= LARGEST_VALUE))
        return false;
    return axis->quantity == QUANTITY_SIZE ? value >= 0 : !axis->is_log || value >= SMALLEST_VALUE;
}

static bool is_whole(const struct axis *axis)
{
    return axis->quantity == QUANTITY_SIZE || axis->quantity == QUANTITY_COUNT;
}

static void tick_add(struct scale *scale, double value)
{
    if (scale->tick_count < MOST_TICKS)
        scale->ticks[scale->tick_count++] = value;
}

/* 1, 2, 5, 10, 20 and so on are the rungs 0, 1, 2, 3, 4. */
static double rung_value(int rung)
{
    const int decade = (int)floor(rung / 3.0);

    return (double[]){ 1, 2, 5 }[rung - 3 * decade] * pow(10, decade);
}

static int rung_at_least(double value)
{
    int rung = 3 * (int)floor(log10(value));

    while (rung_value(rung) < value * (1 - ROUNDING))
        rung++;
    return rung;
}

static void linear_fit(struct scale *scale)
{
    const double low = fmin(scale->low, 0), high = fmax(scale->high, 0),
                 span = high - low > SMALLEST_VALUE ? high - low : 1,
                 least = fmax(span / USUAL_STEPS, is_whole(scale->axis) ? 1 : 0),
                 step = scale->axis->quantity == QUANTITY_SIZE ? exp2(ceil(log2(least)))
                                                               : rung_value(rung_at_least(least));
    const int first = (int)floor(low / step), last = (int)ceil((low + span) / step - ROUNDING);

    for (int i = first; i <= last; i++)
        tick_add(scale, i * step);
    scale->low = first * step;
    scale->high = last * step;
}

static void doublings_fit(struct scale *scale, bool has_zero)
{
    const int first = (int)ceil(log2(scale->low)), last = (int)floor(log2(scale->high)),
              stride = (last - first) / (USUAL_STEPS + 1) + 1;

    if (has_zero)
        tick_add(scale, 0);
    if (last > first) {
        /* Counted from the top, and clear of the label of zero. */
        for (int power = first + (last - first) % stride; power <= last; power += stride)
            if (!has_zero || power - first + 1 >= stride)
                tick_add(scale, exp2(power));
    } else {
        tick_add(scale, scale->low);
        if (scale->high > scale->low)
            tick_add(scale, scale->high);
    }
    scale->zero = scale->low / 2;
    scale->low = has_zero ? scale->zero : scale->low;
}

static void decades_fit(struct scale *scale)
{
    const int first = rung_at_least(scale->low * (1 + 2 * ROUNDING)) - 1,
              last = (int)fmax(rung_at_least(scale->high), first + 1),
              stride = last - first < MOST_TICKS ? 1 : 3 * ((last - first) / (3 * MOST_TICKS) + 1);

    for (int rung = first; rung <= last; rung++)
        if (rung % stride == 0)
            tick_add(scale, rung_value(rung));
    scale->low = rung_value(first);
    scale->high = rung_value(last);
}

struct scale scale_fit(const struct axis *axis, const double *values, size_t count)
{
    struct scale scale = { .axis = axis, .low = INFINITY, .high = -INFINITY };
    bool has_zero = false;

    for (size_t i = 0; i < count; i++) {
        has_zero |= values[i] == 0;
        if (values[i] > 0 || !axis->is_log) {
            scale.low = fmin(scale.low, values[i]);
            scale.high = fmax(scale.high, values[i]);
        }
    }
    if (scale.low > scale.high && axis->is_log)
        return (struct scale){ .axis = axis, .low = 1, .high = 1, .zero = 1, .tick_count = has_zero };
    if (!axis->is_log)
        linear_fit(&scale);
    else if (is_whole(axis))
        doublings_fit(&scale, has_zero);
    else
        decades_fit(&scale);
    return scale;
}

double scale_place(const struct scale *scale, double value)
{
    if (scale->high <= scale->low)
        return 0.5;
    if (!scale->axis->is_log)
        return (value - scale->low) / (scale->high - scale->low);
    return log((value > 0 ? value : scale->zero) / scale->low) / log(scale->high / scale->low);
}

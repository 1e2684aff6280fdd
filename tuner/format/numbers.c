#include "tuner/format/numbers.h"

#include <math.h>

enum { FEWEST_DIGITS = 2, LONE_VALUE_DIGITS = 3, MOST_DIGITS = 4 };
/* Keeps 0.3 / 0.1 from counting as less than 3. */
#define ROUNDING_SLACK 1e-9
/* Below this, one decimal would lose most of a gain. */
#define SMALL_SPEEDUP 1.15

/* The power of ten of the last digit to print. */
static int last_place(struct interval value)
{
    const double first = value.median > 0 ? floor(log10(value.median)) : 0;
    const double noise = (value.high - value.low) / 2;

    if (!(noise > 0))
        return (int)first + 1 - LONE_VALUE_DIGITS;
    double place = fmin(first + 1 - FEWEST_DIGITS, floor(log10(noise) + ROUNDING_SLACK));
    /* Rounding must not hide that a speed-up's interval lies to one side of 1. */
    const double clearance = fmax(value.low - 1, 1 - value.high);
    if (clearance > 0)
        place = fmin(place, fmax(place - 1, floor(log10(clearance) + ROUNDING_SLACK)));
    return (int)fmax(first + 1 - MOST_DIGITS, place);
}

static struct short_text steps_format(double steps, int place)
{
    struct short_text number;

    snprintf(number.text, sizeof number.text, "%.*f", place < 0 ? -place : 0, steps * pow(10, place));
    return number;
}

struct short_text number_format(struct interval value)
{
    if (!isfinite(value.median))
        return (struct short_text){ "" };
    const int place = last_place(value);
    return steps_format(round(value.median / pow(10, place)), place);
}

struct short_text interval_format(struct interval value)
{
    struct short_text range = { "" };

    if (!isfinite(value.high - value.low) || value.high <= value.low)
        return range;
    const int place = last_place(value);
    /* A low end far below the median keeps a digit, rather than become zero. */
    const int low_place = value.low > 0 ? (int)fmin(place, floor(log10(value.low))) : place;
    snprintf(range.text, sizeof range.text, "%.29s to %.29s",
             steps_format(floor(value.low / pow(10, low_place) + ROUNDING_SLACK), low_place).text,
             steps_format(ceil(value.high / pow(10, place) - ROUNDING_SLACK), place).text);
    return range;
}

struct interval speedup_of(struct interval gain)
{
    return (struct interval){ exp(gain.low), exp(gain.median), exp(gain.high) };
}

struct short_text speedup_format(double speedup)
{
    struct short_text text;

    if (speedup > 1 && speedup < SMALL_SPEEDUP)
        snprintf(text.text, sizeof text.text, "%.2fx", speedup);
    else
        snprintf(text.text, sizeof text.text, "%.60sx",
                 number_format((struct interval){ 0, speedup, INFINITY }).text);
    return text;
}

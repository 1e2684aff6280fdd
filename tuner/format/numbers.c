#include "tuner/format/numbers.h"

#include <math.h>

enum { FEWEST_DIGITS = 2, LONE_VALUE_DIGITS = 3, MOST_DIGITS = 4 };
/* Keeps 0.3 / 0.1 from counting as less than 3. */
#define ROUNDING_SLACK 1e-9
/* Below this, two decimals would show nothing. */
#define TINY_SPEEDUP 0.005

/* The power of ten of the last digit to print. */
static int last_place(struct interval value)
{
    const double first = value.median > 0 ? floor(log10(value.median)) : 0;
    const double noise = (value.high - value.low) / 2;

    if (!(noise > 0))
        return (int)first + 1 - LONE_VALUE_DIGITS;
    return (int)fmax(first + 1 - MOST_DIGITS,
                     fmin(first + 1 - FEWEST_DIGITS, floor(log10(noise) + ROUNDING_SLACK)));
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

struct short_text factor_format(double speedup)
{
    struct short_text text = { "" };

    if (isfinite(speedup))
        snprintf(text.text, sizeof text.text, speedup < TINY_SPEEDUP ? "%.1g" : "%.2f", speedup);
    return text;
}

struct short_text factor_range_format(struct interval speedup)
{
    struct short_text range = { "" };

    if (isfinite(speedup.high - speedup.low) && speedup.low < speedup.high)
        snprintf(range.text, sizeof range.text, "%.29s to %.29s", factor_format(speedup.low).text,
                 factor_format(speedup.high).text);
    return range;
}

struct short_text speedup_format(double speedup)
{
    struct short_text text = { "" };

    if (isfinite(speedup))
        snprintf(text.text, sizeof text.text, "%.60sx", factor_format(speedup).text);
    return text;
}

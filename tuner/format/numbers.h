/* Times, whose digits stop where the noise begins, and speed-ups. */
#ifndef TUNER_FORMAT_NUMBERS_H
#define TUNER_FORMAT_NUMBERS_H

#include "common/units.h"
#include "tuner/stats/statistics.h"

/* The median, down to the first digit of half the interval's width: "0.31", "1200". It has two to four
 * significant digits, and three if the interval is a point. Empty if there is no median. */
struct short_text number_format(struct interval value);
/* "0.29 to 0.34": the same digits, rounded outwards. Empty if the interval is a point or has no ends. */
struct short_text interval_format(struct interval value);

/* From a gain, which is a logarithm. */
struct interval speedup_of(struct interval gain);
/* A speed-up has two decimals wherever it is printed, also in the judge's sentences, so that a reader knows
 * it again. Each of these is empty for what is unknown. */
struct short_text factor_format(double speedup);
/* "1.30 to 1.45". Empty also for a point. */
struct short_text factor_range_format(struct interval speedup);
/* "1.80x" */
struct short_text speedup_format(double speedup);

#endif

/* Numbers whose digits stop where the noise begins. */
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
/* "1.8x", for a speed-up that comes without an interval. */
struct short_text speedup_format(double speedup);

#endif

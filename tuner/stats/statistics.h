/* Estimates that a few wild launches cannot move. Functions that take `values` may reorder them. */
#ifndef TUNER_STATS_STATISTICS_H
#define TUNER_STATS_STATISTICS_H

#include <stddef.h>

/* Ascending. */
void values_sort(double *values, size_t count);

/* Each is NAN for no values. */
double median_of(double *values, size_t count);
/* The value that a quarter of the others lie below; the least, for up to four. */
double lower_quartile_of(double *values, size_t count);
/* The standard deviation, judged by the median distance from the median. */
double spread_of(double *values, size_t count);

struct interval {
    double low;
    double median;
    double high;
};

/* The sign test's interval for the median, which assumes no distribution. It misses the true median with a
 * probability of at most `error_rate`. Its ends are infinite if there are too few values. */
struct interval median_interval(double *values, size_t count, double error_rate);
/* The chance that the interval of `count` normal values with this mean and deviation lies above zero. */
double median_interval_power(double mean, double deviation, size_t count, double error_rate);

/* Without the lowest and the highest fifth of the values. */
struct trimmed {
    double mean;
    double squares; /* about their mean, once the trimmed values are moved to the nearest that is kept */
    size_t kept;
};

struct trimmed trimmed_of(double *values, size_t count);

enum { LEAST_TESTED_VALUES = 3 };

/* The one-sided p-value for "the values centre above zero", by the t-test on their 20% trimmed mean (Tukey
 * and McLaughlin, 1963). Unlike the sign test, it can reach the tiny levels that hundreds of cells call for.
 * `least_error` is a floor for the deviation of one value. 1 for too few values. */
double p_value_above_zero(double *values, size_t count, double least_error);
/* P(T > t) for Student's t. */
double student_tail(double t, int degrees);

#endif

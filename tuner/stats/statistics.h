/* Estimates that a few outliers cannot move. Functions that take `values` may reorder them. */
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

enum { LEAST_TESTED_VALUES = 3 };

/* The t-test on a mean without the lowest and the highest fifth of the values (Tukey and McLaughlin, 1963).
 * Unlike the sign test, it can reach small levels in a few rounds. */
struct t_test {
    double mean;      /* NAN for no values */
    double deviation; /* of one value */
    double weight;    /* the mean's variance, over that of one value */
    int degrees;      /* 0 for fewer than LEAST_TESTED_VALUES */
};

struct t_test t_test_of(double *values, size_t count);
/* For the first mean less the second, from independent samples (Yuen and Dixon, 1973). */
struct t_test t_test_between(struct t_test first, struct t_test second);
double t_test_error(struct t_test test);
/* The one-sided p-value for "the values times `sign` centre above `margin`". 1 for too few values. */
double t_test_p(struct t_test test, int sign, double margin);
/* How far the true mean may lie to one side, but for `error_rate`. Infinite for too few values. */
double t_test_reach(struct t_test test, double error_rate);
/* P(T > t) for Student's t. */
double student_tail(double t, int degrees);

#endif

#include "tuner/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

#define MAD_TO_DEVIATION 1.4826

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

void values_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
}

double median_of(double *values, size_t count)
{
    values_sort(values, count);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

double lower_quartile_of(double *values, size_t count)
{
    values_sort(values, count);
    return count ? values[(count - 1) / 4] : NAN;
}

double spread_of(double *values, size_t count)
{
    const double median = median_of(values, count);
    size_t below = count / 2, above = count / 2;
    double distance = NAN, previous = NAN;

    /* Walk outwards from the middle, which meets the distances in ascending order. */
    for (size_t taken = 0; count && taken <= count / 2; taken++) {
        previous = distance;
        if (above == count || (below && median - values[below - 1] < values[above] - median))
            distance = median - values[--below];
        else
            distance = values[above++] - median;
    }
    return MAD_TO_DEVIATION * (count % 2 ? distance : (distance + previous) / 2);
}

static double binomial_term(size_t k, size_t count, double chance)
{
    const double n = (double)count, x = (double)k;

    if (chance <= 0 || chance >= 1)
        return k == (chance <= 0 ? 0 : count);
    return exp(lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1) + x * log(chance) +
               (n - x) * log1p(-chance));
}

/* The interval runs from this value, counting from 1, to its mirror. 0 if even the extremes do not do. */
static size_t bound_position(size_t count, double error_rate)
{
    size_t position = 0;

    for (double tail = 0; position < count / 2; position++)
        if ((tail += binomial_term(position, count, 0.5)) > error_rate / 2)
            break;
    return position;
}

struct interval median_interval(double *values, size_t count, double error_rate)
{
    const double median = median_of(values, count);
    const size_t position = bound_position(count, error_rate);

    if (!position)
        return (struct interval){ -INFINITY, median, INFINITY };
    return (struct interval){ values[position - 1], median, values[count - position] };
}

double median_interval_power(double mean, double deviation, size_t count, double error_rate)
{
    const double chance_below_zero = erfc(mean / deviation / M_SQRT2) / 2;
    const size_t position = bound_position(count, error_rate);
    double power = 0;

    for (size_t below = 0; below < position; below++)
        power += binomial_term(below, count, chance_below_zero);
    return power;
}

/* The finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4. */
double student_tail(double t, int degrees)
{
    const double angle = atan(t / sqrt(degrees)), cosine = cos(angle);
    double term = degrees % 2 ? cosine : 1, sum = 0;

    for (int power = degrees % 2; power <= degrees - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return (1 - (degrees % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum)) / 2;
}

struct t_test t_test_of(double *values, size_t count)
{
    const size_t cut = count / 5, kept = count - 2 * cut;
    double sum = 0, clamped_mean = 0, squares = 0;

    if (!count)
        return (struct t_test){ NAN, 0, INFINITY, 0 };
    values_sort(values, count);
    const double low = values[cut], high = values[count - 1 - cut];

    for (size_t i = 0; i < count; i++) {
        sum += i >= cut && i < count - cut ? values[i] : 0;
        clamped_mean += fmin(fmax(values[i], low), high) / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], low), high) - clamped_mean, 2);
    return (struct t_test){ sum / (double)kept, kept > 1 ? sqrt(squares / (double)(kept - 1)) : 0,
                            1 / (double)kept, count < LEAST_TESTED_VALUES ? 0 : (int)kept - 1 };
}

struct t_test t_test_between(struct t_test first, struct t_test second)
{
    const int degrees = first.degrees && second.degrees ? first.degrees + second.degrees : 0;
    const double squares =
        first.degrees * pow(first.deviation, 2) + second.degrees * pow(second.deviation, 2);

    return (struct t_test){ first.mean - second.mean, degrees ? sqrt(squares / degrees) : 0,
                            first.weight + second.weight, degrees };
}

double t_test_error(struct t_test test)
{
    return test.deviation * sqrt(test.weight);
}

double t_test_p(struct t_test test, int sign, double margin)
{
    return test.degrees ? student_tail((sign * test.mean - margin) / t_test_error(test), test.degrees) : 1;
}

double t_test_reach(struct t_test test, double error_rate)
{
    double low = 0, high = 100;

    while (test.degrees && high - low > 1e-3)
        *(student_tail((low + high) / 2, test.degrees) > error_rate ? &low : &high) = (low + high) / 2;
    return test.degrees ? high * t_test_error(test) : INFINITY;
}

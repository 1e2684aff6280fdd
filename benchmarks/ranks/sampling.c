#include "benchmarks/ranks/sampling.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_WARM_UP_CALLS = 8, /* MPICH 5 moves to its shared-memory collectives after five */
    CACHE_WARM_UP_CALLS = 4,
    MOST_WARM_UP_CALLS = 256,
    MOST_BATCHED_CALLS = 256,
    FEWEST_SAMPLES = 5,
    FEWEST_SLOW_SAMPLES = 3,
};

#define WARM_UP_SHARE 0.125
#define SETTLING_CELL_TIMES 4 /* a call that takes more is not repeated for the caches' sake */
#define BATCH_S 10e-6
#define QUICK_S 0.4e-3
#define SLOW_S 2e-3
#define SLOW_FIRST_CALL_S 4e-3
#define VERY_SLOW_S 50e-3
#define SINGLE_SAMPLE_S 2.0

int warm_up_next_calls(const struct warm_up *warm_up, double cell_time_s)
{
    if (warm_up->meets_new_buffers && warm_up->calls < SETTLING_PASSES &&
        warm_up->call_s < SETTLING_CELL_TIMES * cell_time_s)
        return warm_up->calls < 2 ? 1 : SETTLING_PASSES - warm_up->calls;
    if (warm_up->calls < 2)
        return warm_up->is_first || warm_up->call_s < SLOW_FIRST_CALL_S;
    if (warm_up->is_first && warm_up->calls < FIRST_WARM_UP_CALLS && warm_up->call_s < VERY_SLOW_S)
        return FIRST_WARM_UP_CALLS - warm_up->calls;
    if (warm_up->calls < CACHE_WARM_UP_CALLS && warm_up->call_s < QUICK_S)
        return CACHE_WARM_UP_CALLS - warm_up->calls;

    const double affordable = (WARM_UP_SHARE * cell_time_s - warm_up->spent_s) / warm_up->call_s;
    /* At most doubling, since the estimate is still poor. A shorter stretch would only make it poorer. */
    const double calls = fmin(warm_up->calls, MOST_WARM_UP_CALLS - warm_up->calls);
    return affordable >= calls / 2 ? (int)calls : 0;
}

int batch_size(double call_s, double cell_time_s)
{
    return (int)fmax(1, fmin(fmin(BATCH_S, cell_time_s / FEWEST_SAMPLES) / call_s, MOST_BATCHED_CALLS));
}

int sample_count(double sample_s, bool is_window, double cell_time_s)
{
    const int fewest = sample_s > (is_window ? SLOW_S : SINGLE_SAMPLE_S) ? 1
                       : sample_s > (is_window ? QUICK_S : SLOW_S)       ? FEWEST_SLOW_SAMPLES
                                                                         : FEWEST_SAMPLES;

    return (int)fmax(fewest, fmin(cell_time_s / sample_s, MOST_SAMPLES));
}

static int double_compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, double_compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double mean_of(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double percentile_of(const double *sorted, size_t count, size_t percent)
{
    return sorted[(count * percent - 1) / 100];
}

struct spread spread_of(const double *sorted, size_t count)
{
    return (struct spread){ sorted[0], mean_of(sorted, count), percentile_of(sorted, count, 95),
                            percentile_of(sorted, count, 99) };
}

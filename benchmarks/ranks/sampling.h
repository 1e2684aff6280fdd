/* How many calls to make, and how to sum them up. */
#ifndef BENCHMARKS_RANKS_SAMPLING_H
#define BENCHMARKS_RANKS_SAMPLING_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_SAMPLES = 2000 };
/* Over buffers too large for a core's own cache, until they stay in the shared one. */
enum { SETTLING_PASSES = 6 };

struct warm_up {
    bool is_first;          /* of this benchmark and algorithm */
    bool meets_new_buffers; /* which no call has drawn into the caches yet */
    int calls;              /* so far */
    double call_s;          /* the latest estimate */
    double spent_s;         /* without the first call, which may have opened connections */
};

struct spread {
    double min, mean, p95, p99;
};

/* How many more calls to make before asking again; 0 when it is warm. */
int warm_up_next_calls(const struct warm_up *warm_up, double cell_time_s);
/* Calls in one sample, so that reading the clock costs under 1% of it. */
int batch_size(double call_s, double cell_time_s);
/* A window of messages is a mean already, and needs fewer. */
int sample_count(double sample_s, bool is_window, double cell_time_s);
/* Sorts `values`, of which there must be at least one. */
double median_of(double *values, size_t count);
/* A percentile is the least value that so many of them do not exceed. */
struct spread spread_of(const double *sorted, size_t count);
double mean_of(const double *values, size_t count);

#endif

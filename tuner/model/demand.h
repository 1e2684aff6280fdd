/* What a profiled application asks of MPI, put as cells of the benchmark. */
#ifndef TUNER_MODEL_DEMAND_H
#define TUNER_MODEL_DEMAND_H

#include "common/memory.h"

#include <stdint.h>

struct demand_cell {
    char *benchmark;
    size_t bytes;
    double weight; /* the share of the whole run that faster messages here could save */
};

/* What one rank sends to another: its bytes, and a little for each message. */
struct flow {
    int from, to;
    double load;
};

struct flows {
    struct flow *items;
    size_t count;
};

/* All zeroes is none. */
struct demand {
    ARRAY_OF(struct demand_cell) cells;
    struct flows flows;
    char *pattern;     /* the file that `replay` reads, or NULL */
    double unmodelled; /* the share of the run in calls that no cell stands for */
    uint64_t digest;   /* of the profile */
};

/* 0 for a cell that it lacks. */
double demand_weight(const struct demand *demand, const char *benchmark, size_t bytes);
double demand_total_weight(const struct demand *demand);
void demand_clear(struct demand *demand);

#endif

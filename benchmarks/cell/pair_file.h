/* The file of --pattern: lines of "FROM TO FACTOR". It grows with the job, so a rank keeps only its part. */
#ifndef BENCHMARKS_CELL_PAIR_FILE_H
#define BENCHMARKS_CELL_PAIR_FILE_H

#include "common/error.h"

#include <stdbool.h>
#include <stddef.h>

struct listed_pair {
    int from, to;
    double factor;
    int block; /* its number among the pairs of its sender */
};

/* The pairs that `rank` is part of, in a job of `ranks`. The owner sets those two, and frees `items`. */
struct own_pairs {
    int rank, ranks;
    bool exceeds_job; /* the list stops at a pair that names no rank of the job */
    struct listed_pair *items;
    size_t count;
};

/* Fails unless every line is sound and there is a pair. */
int pair_file_read(const char *path, struct own_pairs *pairs, struct error *err);

#endif

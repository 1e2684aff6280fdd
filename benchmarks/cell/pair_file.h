/* The file of --pattern: lines of "FROM TO FACTOR". It is read a pair at a time, since it grows with the job.
 */
#ifndef BENCHMARKS_CELL_PAIR_FILE_H
#define BENCHMARKS_CELL_PAIR_FILE_H

#include "common/error.h"

#include <stdio.h>

struct listed_pair {
    int from, to;
    double factor;
};

struct pair_file {
    FILE *in;
    const char *path; /* borrowed */
    long line;
};

/* After a success, the caller closes `in`. */
int pair_file_open(const char *path, struct pair_file *file, struct error *err);
/* Returns 1 for a pair, 0 at the end, and -1 for a bad line. */
int pair_file_next(struct pair_file *file, struct listed_pair *pair, struct error *err);
/* Fails unless every line is sound and there is a pair. `path` may be NULL. */
int pair_file_check(const char *path, struct error *err);

#endif

/* The text on stdout, laid out like OSU's. The caller checks the stream. */
#ifndef BENCHMARKS_HARNESS_TABLE_H
#define BENCHMARKS_HARNESS_TABLE_H

#include "benchmarks/algorithms/variants.h"
#include "benchmarks/ranks/gpu.h"

#include <stdio.h>

/* One series. The last two members start as zeroes. */
struct table {
    FILE *out;
    bool shows_statistics;
    bool has_heading;
    struct strlist notes;
};

/* The first line of its version. The caller frees it. */
char *library_title(const struct world *world);
void table_print_opening(const struct world *world, const struct gpu *gpu, FILE *out);
void table_print_algorithms(const struct bench *bench, const struct strlist *names, FILE *out);
void table_print_row(struct table *table, const struct cell *cell, const struct variants *variants);
/* Prints the reasons for the missing figures, and frees them. */
void table_finish(struct table *table);

#endif

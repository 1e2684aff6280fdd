/* Test data. Any rank can work out what another sent, and what a reduction should give, without a message. */
#ifndef BENCHMARKS_CELL_PATTERN_H
#define BENCHMARKS_CELL_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum datatype { DATATYPE_DOUBLE, DATATYPE_FLOAT, DATATYPE_INT, DATATYPE_INT64 };
enum operation { OPERATION_SUM, OPERATION_MAX, OPERATION_MIN };

struct reduction {
    enum datatype datatype;
    enum operation operation;
    int all_ranks; /* of the communicator */
};

struct pattern {
    struct reduction reduction;
    int ranks;
    uint64_t start, step;
    size_t first_element;
};

size_t datatype_bytes(enum datatype datatype);
/* Whether the result is exact in any order of operations, for vectors up to 1 GiB. */
bool reduction_is_exact(struct reduction reduction);

struct pattern pattern_of_bytes(unsigned round, int rank, int block);
/* The reduction of the vectors of `ranks` ranks, from `first_element` on. */
struct pattern pattern_of_reduction(struct reduction reduction, unsigned round, int first_rank, int ranks,
                                    size_t first_element);

void pattern_write(struct pattern pattern, void *data, size_t bytes);
/* Makes every byte differ from the pattern. */
void pattern_poison(struct pattern pattern, void *data, size_t bytes);
/* The offset of the first byte that differs, or `bytes`. */
size_t pattern_mismatch(struct pattern pattern, const void *data, size_t bytes);

#endif

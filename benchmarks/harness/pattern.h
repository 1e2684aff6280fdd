/* Test data: an arithmetic series of 8-byte words. Any rank can work out what another sent, and what a
 * sum should be, without a message. */
#ifndef BENCHMARKS_HARNESS_PATTERN_H
#define BENCHMARKS_HARNESS_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pattern {
    uint64_t start, step;
    bool is_doubles;
};

struct pattern pattern_of_bytes(unsigned round, int rank, int block);
/* The sum of the vectors of `ranks` ranks, from `first_element` on. It is exact in any order of addition, up
 * to 1 GiB on two million ranks. */
struct pattern pattern_of_sum(unsigned round, int first_rank, int ranks, size_t first_element);

void pattern_write(struct pattern pattern, void *data, size_t bytes);
/* Makes every byte differ from the pattern. */
void pattern_poison(struct pattern pattern, void *data, size_t bytes);
/* The offset of the first byte that differs, or `bytes`. */
size_t pattern_mismatch(struct pattern pattern, const void *data, size_t bytes);

#endif

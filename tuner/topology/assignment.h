/* The cheapest way to deal items to bins evenly. */
#ifndef TUNER_TOPOLOGY_ASSIGNMENT_H
#define TUNER_TOPOLOGY_ASSIGNMENT_H

#include <stddef.h>
#include <stdint.h>

/* Gives each item a bin, so that no bin has two items more than another, at the least total cost.
 * costs[item * bins + bin] is below 2^48. Returns the bin of each item, for the caller to free. */
size_t *assignment_solve(const int64_t *costs, size_t items, size_t bins);

#endif

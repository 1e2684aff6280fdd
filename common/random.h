/* A seeded generator that gives the same numbers on every rank and platform. */
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state; /* any value is a good seed */
};

uint64_t random_next(struct random *random);
/* Fills `order` with 0 to count - 1, shuffled. */
void random_order(struct random *random, size_t *order, size_t count);

#endif

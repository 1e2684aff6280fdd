#ifndef BENCHMARKS_HARNESS_ALGORITHM_H
#define BENCHMARKS_HARNESS_ALGORITHM_H

#include <stddef.h>

struct algorithm {
    char name[64];
    int number; /* the library's own */
};

/* The owner frees `items`. */
struct algorithms {
    struct algorithm *items;
    size_t count;
};

#endif

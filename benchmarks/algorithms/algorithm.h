#ifndef BENCHMARKS_ALGORITHMS_ALGORITHM_H
#define BENCHMARKS_ALGORITHMS_ALGORITHM_H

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

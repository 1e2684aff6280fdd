#ifndef BENCHMARKS_RANKS_CPUS_H
#define BENCHMARKS_RANKS_CPUS_H

#include <stddef.h>

/* CPU numbers, ascending. The owner frees `items`. */
struct cpus {
    int *items;
    size_t count;
};

/* Those that this process may run on; none if the kernel does not say. */
struct cpus cpus_allowed(void);
/* "0-3,8". The caller frees it. */
char *cpus_text(const struct cpus *cpus);

#endif

#ifndef BENCHMARKS_RANKS_CACHE_H
#define BENCHMARKS_RANKS_CACHE_H

#include <stddef.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define CAN_EVICT 1
#else
#define CAN_EVICT 0
#endif

/* Sends the bytes to memory, out of every core's caches. `data` starts a cache line. Needs CAN_EVICT. */
void cache_evict(const void *data, size_t bytes);

#endif

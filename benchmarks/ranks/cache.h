#ifndef BENCHMARKS_RANKS_CACHE_H
#define BENCHMARKS_RANKS_CACHE_H

#include <stddef.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define CAN_EVICT 1
#else
#define CAN_EVICT 0
#endif

/* Sends the bytes to memory, out of every core's caches. `data` starts a cache line. Needs CAN_EVICT. */
static inline void cache_evict(const void *data, size_t bytes)
{
    enum { LINE_BYTES = 64 }; /* a longer line is merely flushed more than once */

#if defined(__x86_64__)
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("clflush (%0)" : : "r"((const char *)data + at) : "memory");
    __asm__ volatile("mfence" : : : "memory");
#elif defined(__aarch64__)
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"((const char *)data + at) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
#else
    (void)data, (void)bytes;
#endif
}

#endif

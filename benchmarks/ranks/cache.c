#include "benchmarks/ranks/cache.h"

enum { LINE_BYTES = 64 }; /* a longer line is merely flushed more than once */

void cache_evict(const void *data, size_t bytes)
{
#if defined(__x86_64__)
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("clflush (%0)" : : "r"((const char *)data + at) : "memory");
    __asm__ volatile("mfence" : : : "memory");
#elif defined(__aarch64__)
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"((const char *)data + at) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
#else
    (void)data;
    (void)bytes;
#endif
}

/* The cheapest steady clock. Ticks become seconds at the end, by comparison with nanoseconds(). */
#ifndef BENCHMARKS_PROFILE_TICKS_H
#define BENCHMARKS_PROFILE_TICKS_H

#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return nanoseconds();
#endif
}

/* A thread that moves to another CPU may see the counter step back a little. */
static inline uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

#endif

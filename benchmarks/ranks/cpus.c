#include "benchmarks/ranks/cpus.h"

#include "common/memory.h"

#include <sched.h>

/* Twice the most that Linux can be configured for. cpu_set_t stops at 1024. */
enum { MOST_CPUS = 16384 };

struct cpus cpus_allowed(void)
{
    const size_t bytes = CPU_ALLOC_SIZE(MOST_CPUS);
    cpu_set_t *mask = checked(CPU_ALLOC(MOST_CPUS));
    struct cpus cpus = { 0 };

    if (!sched_getaffinity(0, bytes, mask))
        for (int cpu = 0; cpu < MOST_CPUS; cpu++)
            if (CPU_ISSET_S(cpu, bytes, mask))
                *ARRAY_APPEND(cpus) = cpu;
    CPU_FREE(mask);
    return cpus;
}

char *cpus_text(const struct cpus *cpus)
{
    struct text text;
    FILE *out = text_open(&text);

    for (size_t first = 0, last = 0; first < cpus->count; first = ++last) {
        while (last + 1 < cpus->count && cpus->items[last + 1] == cpus->items[last] + 1)
            last++;
        fprintf(out, "%s%d", first ? "," : "", cpus->items[first]);
        if (last > first)
            fprintf(out, "-%d", cpus->items[last]);
    }
    return text_close(&text);
}

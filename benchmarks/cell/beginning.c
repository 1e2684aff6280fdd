#include "benchmarks/cell/beginning.h"

#include "benchmarks/cell/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double resident_kib(void)
{
    static const char key[] = "Pss:";
    FILE *in = fopen("/proc/self/smaps", "re");
    char *line = NULL;
    size_t capacity = 0;
    double kib = 0;

    if (!in)
        return NAN;
    while (getline(&line, &capacity, in) > 0)
        if (starts_with(line, key))
            kib += strtod(line + sizeof key - 1, NULL);
    free(line);
    fclose(in);
    return kib;
}

struct beginning beginning_make(const struct strlist *benchmarks)
{
    struct beginning beginning = { .resident_kib = IS_SIMULATED ? NAN : resident_kib() };
    struct timespec start, end;
    bool needs_threads = false;
    int level;

    for (size_t i = 0; i < benchmarks->count; i++)
        needs_threads |= bench_find(benchmarks->items[i])->needs_threads;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (needs_threads && !IS_SIMULATED)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(NULL, NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    beginning.init_s = (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    return beginning;
}

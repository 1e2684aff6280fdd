#include "benchmarks/cell/startup.h"

#include "benchmarks/cell/bench.h"
#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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

/* Returns the seconds that it took. */
static double mpi_start(const struct strlist *benchmarks)
{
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
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

struct startup startup_run(const struct strlist *benchmarks, const struct strlist *variables)
{
    struct startup startup = { .files = xcalloc(variables->count, sizeof *startup.files) };
    int *watches = xcalloc(variables->count, sizeof *watches), fd = -1;
    struct inotify_event event; /* one on a file carries no name */

    for (size_t i = 0; i < variables->count; i++) {
        const char *path = getenv(variables->items[i]);
        struct stat info;
        const bool names_file = path && !stat(path, &info) && S_ISREG(info.st_mode);

        if (names_file && fd < 0)
            fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        watches[i] = names_file ? inotify_add_watch(fd, path, IN_OPEN | IN_ONESHOT) : -1;
        startup.files[i] = watches[i] < 0 ? FILE_UNWATCHED : FILE_UNOPENED;
    }
    startup.resident_kib = IS_SIMULATED ? NAN : resident_kib();
    startup.init_s = mpi_start(benchmarks);
    while (fd >= 0 && read(fd, &event, sizeof event) == sizeof event)
        for (size_t i = 0; i < variables->count; i++)
            if (watches[i] == event.wd && event.mask & IN_OPEN)
                startup.files[i] = FILE_OPENED;
    if (fd >= 0)
        close(fd);
    free(watches);
    return startup;
}

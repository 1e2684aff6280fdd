/* Changing a collective's algorithm within a launch: one table for each family of MPI libraries. */
#ifndef BENCHMARKS_ALGORITHMS_SWITCHER_H
#define BENCHMARKS_ALGORITHMS_SWITCHER_H

#include "benchmarks/algorithms/algorithm.h"
#include "benchmarks/cell/bench.h"
#include "benchmarks/ranks/world.h"

struct switcher {
    const char *version_prefix; /* of MPI_Get_library_version() */
    /* Runs before MPI_Init, if algorithms will be forced. It may be NULL. */
    void (*prepare)(void);
    /* The control variable that this environment variable sets. The caller frees it. */
    char *(*control_name)(const char *variable);
    struct algorithms (*list)(const char *collective);
    /* Why the algorithm must not run in this cell, or NULL. All ranks get the same answer. */
    const char *(*obstacle)(const struct algorithm *algorithm, const struct cell *cell,
                            const struct world *world);
    /* Every rank calls it, then restore(), even after a failure. It may replace the cell's communicator. */
    bool (*force)(const struct algorithm *algorithm, struct cell *cell);
    /* Makes one call under a forced algorithm, and sets STATUS_IGNORED if the library would run another. */
    void (*probe)(const struct algorithm *algorithm, const struct cell *cell, struct outcome *outcome);
    /* Returns to the settings that the launch began with. */
    void (*restore)(struct cell *cell);
};

extern const struct switcher switcher_openmpi, switcher_mpich, switcher_mvapich;

/* Before MPI_Init, in a launch that will force algorithms. */
void switcher_prepare(void);
/* NULL for a library that has none. */
const struct switcher *switcher_find(const struct world *world);
/* Empty unless `bench` is a collective and there is a switcher. */
struct algorithms switcher_list(const struct switcher *switcher, const struct bench *bench);

#endif

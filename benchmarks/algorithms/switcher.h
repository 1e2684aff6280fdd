/* Changing a collective's algorithm within a launch: one table for each family of MPI libraries. */
#ifndef BENCHMARKS_ALGORITHMS_SWITCHER_H
#define BENCHMARKS_ALGORITHMS_SWITCHER_H

#include "benchmarks/algorithms/control.h"
#include "benchmarks/cell/bench.h"
#include "benchmarks/ranks/world.h"

struct switcher {
    const char *version_prefix; /* of MPI_Get_library_version() */
    /* In the name of the control variable that an environment variable sets, this prefix replaces those. */
    const char *control_prefix, *variable_prefixes[2];
    /* Runs before MPI_Init, if algorithms will be forced. It may be NULL. */
    void (*prepare)(void);
    struct algorithms (*list)(const char *collective);
    /* Why the algorithm must not run in this cell, or NULL. All ranks get the same answer. */
    const char *(*obstacle)(const struct algorithm *algorithm, const struct cell *cell,
                            const struct world *world);
    /* Every rank calls it. It overrides control variables, or replaces the cell's communicator. The caller
     * puts both back, even after a failure. */
    bool (*force)(const struct algorithm *algorithm, struct cell *cell);
    /* Makes one call under a forced algorithm, and sets STATUS_IGNORED if the library would run another.
     * NULL if a call cannot tell. */
    void (*probe)(const struct algorithm *algorithm, const struct cell *cell, struct outcome *outcome);
};

extern const struct switcher switcher_openmpi, switcher_mpich, switcher_mvapich;

/* NULL for a library that has none. It needs no MPI_Init. The functions below take NULL too. */
const struct switcher *switcher_find(void);
/* The control variable that this environment variable sets. The caller frees it. */
char *switcher_control_name(const struct switcher *switcher, const char *variable);
/* Empty unless `bench` is a collective whose algorithm can be chosen. */
struct algorithms switcher_list(const struct switcher *switcher, const struct bench *bench);
struct strlist switcher_names(const struct switcher *switcher, const struct bench *bench);

#endif

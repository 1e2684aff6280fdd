/* One entry of a plan's "mpi", made ready to launch. */
#ifndef TUNER_LAUNCH_TOOLCHAIN_H
#define TUNER_LAUNCH_TOOLCHAIN_H

#include "tuner/launch/launcher.h"
#include "tuner/plan/plan.h"

struct toolchain {
    const struct library_entry *entry; /* borrowed */
    struct strlist environment;        /* ours, after the entry's setup */
    char *mpicc;                       /* as a user would type it in that environment */
    char *launcher_program;            /* likewise */
    char *launcher_version;
    const struct launcher *launcher;
    char *bench; /* mpituner-bench for this library */
};

/* Finds the entry's programs. Free with toolchain_clear(), also after a failure. */
int toolchain_find(const struct library_entry *entry, struct toolchain *toolchain, struct error *err);
/* Finds the benchmark, or builds it in `scratch`. */
int toolchain_provide_bench(struct toolchain *toolchain, const char *scratch, struct error *err);
void toolchain_clear(struct toolchain *toolchain);

#endif

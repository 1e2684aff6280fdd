/* One entry of a plan's "mpi", made ready to launch. */
#ifndef TUNER_LAUNCH_TOOLCHAIN_H
#define TUNER_LAUNCH_TOOLCHAIN_H

#include "tuner/launch/builds.h"
#include "tuner/launcher/launcher.h"
#include "tuner/plan/plan.h"

struct toolchain {
    const struct library_entry *entry; /* borrowed */
    struct strlist environment;        /* ours, after the setup */
    char *setup;                       /* for recipes: the shell code that gives that environment, or NULL */
    char *launcher_program; /* as a user would type it there; NULL if only a scheduler can launch */
    char *mpicc;            /* likewise; NULL for a runtime, which comes without one */
    char *runtime_library;  /* the runtime's libmpi, or NULL */
    char *launcher_version;
    const struct launcher *launcher;
    char *bench;           /* mpituner-bench for this library */
    char *build_directory; /* holds `bench`, unless that is the installed one */
    char *cache_entry;     /* its name in a cache; likewise */
    struct builds builds;  /* of the plan's application */
};

/* Runs the entry's setup and finds its programs. Free with toolchain_clear(), also after a failure. */
int toolchain_find(const struct library_entry *entry, struct toolchain *toolchain, struct error *err);
/* Finds the benchmark, or copies or builds it under `scratch`, where it stays until toolchain_clear(). */
int toolchain_provide_bench(struct toolchain *toolchain, const char *scratch, struct error *err);
void toolchain_clear(struct toolchain *toolchain);

/* As program_find(), but NULL for a link of Debian's alternatives. They pick plain mpicc and mpiexec by
 * package priority, which is no choice of the user's, and switch the two separately. */
char *chosen_program_find(const char *name, const struct strlist *environment);
/* The compiler wrapper of the loaded module, for the caller to free; or NULL. */
char *chosen_wrapper_find(const struct strlist *environment);

#endif

/* Compiles mpituner-bench for one MPI library. */
#ifndef TUNER_LAUNCH_BENCH_BUILD_H
#define TUNER_LAUNCH_BENCH_BUILD_H

#include "common/error.h"
#include "common/strlist.h"

#define SYSTEM_COMPILER "cc"

/* Adds -I for our installed sources, and the C files in those `directories` of them, which end in NULL. */
int installed_sources_add(const char *const *directories, struct strlist *argv, struct error *err);

/* Each writes the program `target`, or fails with the compiler's error line. `library` is
 * wrapper_library()'s. */
int bench_build(const char *mpicc, const char *library, const struct strlist *environment, const char *target,
                struct error *err);
/* For a `library` of the MPICH ABI that has no wrapper. It borrows the headers of an installed MPICH. */
int bench_build_for_abi(const char *library, const struct strlist *environment, const char *target,
                        struct error *err);

/* All that decides what those two write, as texts for the caller to free. `mpicc` is NULL for the second. */
struct build_inputs {
    char *subject; /* our sources, the library and its wrapper */
    char *tools;   /* the compiler and the headers, which a compute node may lack */
};

struct build_inputs bench_build_inputs(const char *mpicc, const char *library,
                                       const struct strlist *environment);

/* Asks the dynamic loader, and fails if `bench` cannot start or would get another MPI than `library`.
 * A NULL `library` accepts any. */
int bench_check_library(const char *bench, const char *library, const struct strlist *environment,
                        struct error *err);

#endif

/* Compiles mpituner-bench for one MPI library. */
#ifndef TUNER_LAUNCH_BENCH_BUILD_H
#define TUNER_LAUNCH_BENCH_BUILD_H

#include "common/error.h"
#include "common/strlist.h"

/* The real path of the shared MPI library that the wrapper links, for the caller to free.
 * NULL if the wrapper does not tell. */
char *wrapper_library(const char *mpicc, const struct strlist *environment);

/* Each writes the program `target`, or fails with the compiler's telling line. */
int bench_build(const char *mpicc, const struct strlist *environment, const char *target, struct error *err);
/* For a `library` of the MPICH ABI that has no wrapper. It borrows the headers of an installed MPICH. */
int bench_build_for_abi(const char *library, const struct strlist *environment, const char *target,
                        struct error *err);

/* Asks the dynamic loader, and fails if `bench` cannot start or would get another MPI than `library`.
 * A NULL `library` accepts any. */
int bench_check_library(const char *bench, const char *library, const struct strlist *environment,
                        struct error *err);

#endif

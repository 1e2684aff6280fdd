/* Compiles mpituner-bench for one MPI library. */
#ifndef TUNER_LAUNCH_BENCH_BUILD_H
#define TUNER_LAUNCH_BENCH_BUILD_H

#include "common/error.h"
#include "common/strlist.h"

#define SYSTEM_COMPILER "cc"
#define CRAY_WRAPPER "cc"

/* Adds the command that the wrapper would run, or nothing if it does not know -show. */
void wrapper_show(const char *mpicc, const struct strlist *environment, struct strlist *words);
/* The path of HPE Cray's wrapper while Cray MPICH is loaded, for the caller to free; or NULL. An mpicc may be
 * there too, but it lacks some of the libraries. */
char *cray_wrapper_find(const struct strlist *environment);
/* The path of an installed MPICH's mpi.h, for the caller to free; or NULL. */
char *mpich_header_borrow(const struct strlist *environment);
/* Adds -I for our installed sources, and the C files in those `directories` of them, which end in NULL. */
int installed_sources_add(const char *const *directories, struct strlist *argv, struct error *err);
/* The MPI library in what ldd prints, or "not found", for the caller to free. NULL if there is none. */
char *mpi_in_listing(const char *listing);

/* The real path of the shared MPI library that the wrapper links, for the caller to free.
 * NULL if the wrapper does not tell. */
char *wrapper_library(const char *mpicc, const struct strlist *environment);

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

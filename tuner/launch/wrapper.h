/* What an MPI compiler wrapper tells of its library. */
#ifndef TUNER_LAUNCH_WRAPPER_H
#define TUNER_LAUNCH_WRAPPER_H

#include "common/strlist.h"

#define CRAY_WRAPPER "cc"

/* Adds the command that the wrapper would run, or nothing if it does not know -show. */
void wrapper_show(const char *mpicc, const struct strlist *environment, struct strlist *words);
/* The real path of the mpi.h that those words lead to, for the caller to free; or NULL. */
char *wrapper_header(const struct strlist *words);
/* The real path of the shared MPI library that the wrapper links, for the caller to free.
 * NULL if the wrapper does not tell. */
char *wrapper_library(const char *mpicc, const struct strlist *environment);
/* The path of HPE Cray's wrapper while Cray MPICH is loaded, for the caller to free; or NULL. An mpicc may be
 * there too, but it lacks some of the libraries. */
char *cray_wrapper_find(const struct strlist *environment);
/* The path of an installed MPICH's mpi.h, for the caller to free; or NULL. */
char *mpich_header_borrow(const struct strlist *environment);

#endif

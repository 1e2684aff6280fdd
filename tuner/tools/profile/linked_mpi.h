/* Which MPI library a launch line's program links, and where that library's headers are. */
#ifndef TUNER_TOOLS_PROFILE_LINKED_MPI_H
#define TUNER_TOOLS_PROFILE_LINKED_MPI_H

#include "common/strlist.h"

/* The real path of the library of the first word that names an MPI program, for the caller to free. Words
 * within a word (`sh -c`) or within a script count too. Returns NULL with the reason. */
char *linked_mpi_find(const struct strlist *words, struct error *err);
/* Adds the compiler's -I options for that library. `mpicc` may be NULL, to look for one that links it. */
int linked_mpi_headers(const char *library, const char *mpicc, struct strlist *argv, struct error *err);

#endif

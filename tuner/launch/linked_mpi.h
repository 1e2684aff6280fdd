/* Which MPI library a launch line's program links, and where that library's headers are. */
#ifndef TUNER_LAUNCH_LINKED_MPI_H
#define TUNER_LAUNCH_LINKED_MPI_H

#include "common/strlist.h"

/* The real path of the library of the first word that names an MPI program, for the caller to free. Words
 * within a word (`sh -c`) or within a script count too. Returns NULL with the reason. */
char *linked_mpi_find(const struct strlist *words, struct error *err);
/* The file that a launcher would start for this word, for the caller to free; or NULL. */
char *launched_file_find(const char *word);
/* The MPI library in what ldd prints, or "not found", for the caller to free. NULL if there is none. */
char *mpi_in_listing(const char *listing);
/* The MPI library that the loader gives an ELF file: its real path, or "not found". NULL if it links none.
 * The caller frees it. `is_dynamic` may be NULL. */
char *linked_mpi_of(const char *path, bool *is_dynamic);
/* A compiler wrapper that links this library, for the caller to free; or NULL. */
char *linked_mpi_wrapper(const char *library);
/* Adds the compiler's -I options for that library. `mpicc` may be NULL, to look for one that links it. */
int linked_mpi_headers(const char *library, const char *mpicc, struct strlist *argv, struct error *err);

#endif

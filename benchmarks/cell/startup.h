/* Starts MPI, and keeps what only that moment can tell. */
#ifndef BENCHMARKS_CELL_STARTUP_H
#define BENCHMARKS_CELL_STARTUP_H

#include "common/strlist.h"

/* Of a file that a variable names. MPI_T does not tell whether it was read, and some libraries pass over a
 * tuning file in silence. */
enum file_use { FILE_UNWATCHED, FILE_UNOPENED, FILE_OPENED };

struct startup {
    double init_s;
    double resident_kib;  /* before MPI_Init */
    enum file_use *files; /* during MPI_Init, for each variable; the owner frees them */
};

/* Asks for MPI_THREAD_MULTIPLE only if one of the benchmarks needs it, since it slows the others. */
struct startup startup_run(const struct strlist *benchmarks, const struct strlist *variables);
/* This process's memory, with shared pages divided among their users (Linux's PSS). NAN if unknown. */
double resident_kib(void);

#endif

/* Starts MPI, and keeps what only that moment can tell. */
#ifndef BENCHMARKS_CELL_BEGINNING_H
#define BENCHMARKS_CELL_BEGINNING_H

#include "common/strlist.h"

struct beginning {
    double init_s;
    double resident_kib; /* before MPI_Init */
};

/* Asks for MPI_THREAD_MULTIPLE only if one of the benchmarks needs it, since it slows the others. */
struct beginning beginning_make(const struct strlist *benchmarks);
/* This process's memory, with shared pages divided among their users (Linux's PSS). NAN if unknown. */
double resident_kib(void);

#endif

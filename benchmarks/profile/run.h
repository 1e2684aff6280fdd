/* This rank's run, from MPI_Init to MPI_Finalize, and the files that tell the tuner of it. */
#ifndef BENCHMARKS_PROFILE_RUN_H
#define BENCHMARKS_PROFILE_RUN_H

#include <stdbool.h>
#include <stdint.h>

extern struct run {
    bool is_active;
    bool needs_lock; /* MPI_THREAD_MULTIPLE */
    bool has_overlap;
    int threads_inside;
    uint64_t inside_since;
    uint64_t mpi_ticks; /* while at least one thread was inside */
    uint64_t late_ns;
} run;

/* Before MPI_Init, which was called from `site`. It makes MPI's symbols visible to us. */
void run_prepare(const void *site);
/* After MPI_Init and before MPI_Finalize. A Fortran call that leads to the C one may repeat them. */
void run_begin(void);
void run_end(void);
void run_abort(int code);

#endif

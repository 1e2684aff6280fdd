/* A collective is three benchmarks on the same buffers and checks: blocking, non-blocking, persistent. */
#ifndef BENCHMARKS_OPS_COLLECTIVE_H
#define BENCHMARKS_OPS_COLLECTIVE_H

#include "benchmarks/cell/bench.h"
#include "common/memory.h"

#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#endif

#if !IS_SIMULATED && (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)
#define PERSISTENT(Call, ...) MPI_##Call##_init(__VA_ARGS__)
#elif defined OMPI_HAVE_MPI_EXT_PCOLLREQ
#define PERSISTENT(Call, ...) MPIX_##Call##_init(__VA_ARGS__)
#else
#define PERSISTENT(Call, ...) MPI_ERR_OTHER
#define LACKS_PERSISTENT_COLLECTIVES
#endif

/* Computes for `cell->compute_s` and waits, unless `code` says that the call did not start. */
int request_finish(const struct cell *cell, int code, MPI_Request *request);
const char *nonblocking_prepare(struct cell *cell);
const char *persistent_prepare(struct cell *cell);
int persistent_run(const struct cell *cell);
int persistent_close(struct cell *cell);

/* Arguments that many calls share. */
#define INPUT (cell->method.is_in_place ? MPI_IN_PLACE : cell->send.data)
#define AT_ROOT(data) (cell->method.is_in_place && cell->rank == cell->root ? MPI_IN_PLACE : (data))
#define BLOCK(data) data, cell->count, MPI_BYTE

/* Defines bcast_run() and ibcast_run(), from the arguments of MPI_Bcast. */
#define CALLS_WITHOUT_PERSISTENT(base, Call, ...)                                                            \
    static int base##_run(const struct cell *cell)                                                           \
    {                                                                                                        \
        return MPI_##Call(__VA_ARGS__);                                                                      \
    }                                                                                                        \
    static int i##base##_run(const struct cell *cell)                                                        \
    {                                                                                                        \
        MPI_Request request;                                                                                 \
        return request_finish(cell, MPI_I##base(__VA_ARGS__, &request), &request);                           \
    }

/* The same, and bcast_open(), which makes the persistent request. */
#define CALLS(base, Call, ...)                                                                               \
    CALLS_WITHOUT_PERSISTENT(base, Call, __VA_ARGS__)                                                        \
    static int base##_open(struct cell *cell)                                                                \
    {                                                                                                        \
        cell->state = xcalloc(1, sizeof(MPI_Request));                                                       \
        return PERSISTENT(Call, __VA_ARGS__, MPI_INFO_NULL, cell->state);                                    \
    }

/* Defines bench_bcast, bench_ibcast and bench_bcast_init on those calls. The last arguments are members that
 * all three get. A persistent request is tied to its root, so that cannot rotate. */
#define COLLECTIVE(base, text, blocking_kind, honoured, preparation, ...)                                    \
    BENCH(base, text, .kind = blocking_kind, .honours = HONOURS_LOOP | (honoured), .prepare = preparation,   \
          .run = base##_run, __VA_ARGS__);                                                                   \
    BENCH(i##base, #base ", started and waited for, and its overlap", .kind = BENCH_GROUP,                   \
          .honours = HONOURS_LOOP | (honoured), .blocking = &bench_##base, .overlaps = true,                 \
          .prepare = nonblocking_prepare, .run = i##base##_run, __VA_ARGS__);                                \
    BENCH(base##_init, #base " on a persistent request", .kind = BENCH_GROUP,                                \
          .honours = HONOURS_LOOP | ((honoured) & ~HONOURS_ROOT), .blocking = &bench_##base,                 \
          .prepare = persistent_prepare, .open = base##_open, .close = persistent_close,                     \
          .run = persistent_run, __VA_ARGS__)

#endif

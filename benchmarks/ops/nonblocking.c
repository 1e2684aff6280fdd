/* The non-blocking and persistent forms of the collectives, on the blocking forms' buffers and checks. */
#include "benchmarks/ops/nonblocking.h"

#include "benchmarks/ops/arguments.h"
#include "common/memory.h"
#include "common/strlist.h"

#include <math.h>
#include <time.h>

#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#endif

#if !IS_SIMULATED && (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)
#define PERSISTENT(call, ...) MPI_##call##_init(__VA_ARGS__)
#elif defined OMPI_HAVE_MPI_EXT_PCOLLREQ
#define PERSISTENT(call, ...) MPIX_##call##_init(__VA_ARGS__)
#else
#define PERSISTENT(call, ...) MPI_ERR_OTHER
#define PERSISTENT_OBSTACLE "the library has no persistent collectives, which came with MPI 4.0"
#endif

#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40100000
#define IS_MPICH_4_0 true
#else
#define IS_MPICH_4_0 false
#endif

/* It stays out of the library, so whatever overlaps is the work of the network or of a progress thread. */
static void compute(double seconds)
{
    if (IS_SIMULATED) {
        const struct timespec pause = { (time_t)seconds, (long)(1e9 * fmod(seconds, 1)) };

        nanosleep(&pause, NULL);
        return;
    }
    const double end = MPI_Wtime() + seconds;
    while (MPI_Wtime() < end)
        continue;
}

int request_finish(const struct cell *cell, int code, MPI_Request *request)
{
    if (code != MPI_SUCCESS)
        return code;
    if (cell->compute_s > 0)
        compute(cell->compute_s);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the calls that start a request */
    return MPI_Wait(request, MPI_STATUS_IGNORE);
}

static const char *blocking_prepare(struct cell *cell)
{
    if (IS_SIMULATED && same_text(cell->bench->name, "ibarrier"))
        return "the simulator's MPI_Ibarrier lets ranks leave early";
    return cell->bench->blocking->prepare ? cell->bench->blocking->prepare(cell) : NULL;
}

static struct origin blocking_origin(const struct cell *cell, int block)
{
    return cell->bench->blocking->origin(cell, block);
}

static void blocking_check(const struct cell *cell, struct outcome *outcome)
{
    cell->bench->blocking->check(cell, outcome);
}

static const char *persistent_prepare(struct cell *cell)
{
#ifdef PERSISTENT_OBSTACLE
    (void)cell;
    return PERSISTENT_OBSTACLE;
#else
    static const char *const broken[] = { "gather_init", "scatter_init", "allgather_init", NULL };

    if (IS_MPICH_4_0 && is_one_of(cell->bench->name, broken))
        return "MPICH 4.0 gets this call wrong: it sends old data, or hangs";
    return blocking_prepare(cell);
#endif
}

static int persistent_run(const struct cell *cell)
{
    return request_finish(cell, MPI_Start(cell->state), cell->state);
}

static int persistent_close(struct cell *cell)
{
    return MPI_Request_free(cell->state);
}

/* A persistent request is tied to its root, so that cannot rotate. */
#define FORMS(base, call, arguments, honoured, ...)                                                          \
    extern const struct bench bench_##base;                                                                  \
    static int i##base##_run(const struct cell *cell)                                                        \
    {                                                                                                        \
        MPI_Request request;                                                                                 \
        return request_finish(cell, MPI_I##base(arguments##_ARGUMENTS, &request), &request);                 \
    }                                                                                                        \
    static int base##_open(struct cell *cell)                                                                \
    {                                                                                                        \
        cell->state = xcalloc(1, sizeof(MPI_Request));                                                       \
        return PERSISTENT(call, arguments##_ARGUMENTS, MPI_INFO_NULL, cell->state);                          \
    }                                                                                                        \
    const struct bench bench_i##base = { .name = "i" #base,                                                  \
                                         .summary = #base ", started and waited for, and its overlap",       \
                                         .kind = BENCH_GROUP,                                                \
                                         .honours = HONOURS_LOOP | (honoured),                               \
                                         .blocking = &bench_##base,                                          \
                                         .overlaps = true,                                                   \
                                         .prepare = blocking_prepare,                                        \
                                         .run = i##base##_run,                                               \
                                         __VA_ARGS__ };                                                      \
    const struct bench bench_##base##_init = { .name = #base "_init",                                        \
                                               .summary = #base " on a persistent request",                  \
                                               .kind = BENCH_GROUP,                                          \
                                               .honours = HONOURS_LOOP | ((honoured) & ~HONOURS_ROOT),       \
                                               .blocking = &bench_##base,                                    \
                                               .prepare = persistent_prepare,                                \
                                               .open = base##_open,                                          \
                                               .close = persistent_close,                                    \
                                               .run = persistent_run,                                        \
                                               __VA_ARGS__ }

#define MOVING(base, call, arguments, honoured)                                                              \
    FORMS(base, call, arguments, honoured, .origin = blocking_origin)
#define REDUCING(base, call, arguments, honoured)                                                            \
    FORMS(base, call, arguments, HONOURS_ARITHMETIC | (honoured), .origin = blocking_origin, .reduces = true)

enum { ROOTED = HONOURS_ROOT | HONOURS_IN_PLACE, COUNTED = HONOURS_UNEVEN | HONOURS_IN_PLACE };

FORMS(barrier, Barrier, BARRIER, 0, .has_no_size = true, .check = blocking_check);
MOVING(bcast, Bcast, BCAST, HONOURS_ROOT);
MOVING(gather, Gather, GATHER, ROOTED);
MOVING(gatherv, Gatherv, GATHERV, ROOTED | COUNTED);
MOVING(scatter, Scatter, SCATTER, ROOTED);
MOVING(scatterv, Scatterv, SCATTERV, ROOTED | COUNTED);
MOVING(allgather, Allgather, ALL, HONOURS_IN_PLACE);
MOVING(allgatherv, Allgatherv, ALLGATHERV, COUNTED);
MOVING(alltoall, Alltoall, ALL, HONOURS_IN_PLACE);
MOVING(alltoallv, Alltoallv, ALLTOALLV, COUNTED);
MOVING(alltoallw, Alltoallw, ALLTOALLW, COUNTED);
REDUCING(reduce, Reduce, REDUCE, ROOTED);
REDUCING(allreduce, Allreduce, VECTOR, HONOURS_IN_PLACE);
REDUCING(reduce_scatter, Reduce_scatter, REDUCE_SCATTER, HONOURS_IN_PLACE);
REDUCING(reduce_scatter_block, Reduce_scatter_block, REDUCE_SCATTER_BLOCK, HONOURS_IN_PLACE);
REDUCING(scan, Scan, VECTOR, HONOURS_IN_PLACE);
REDUCING(exscan, Exscan, VECTOR, HONOURS_IN_PLACE);

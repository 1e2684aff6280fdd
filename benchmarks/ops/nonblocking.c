/* What the non-blocking and persistent forms of the collectives add to the blocking ones. */
#include "benchmarks/ops/collective.h"
#include "common/strlist.h"

#include <math.h>
#include <time.h>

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

const char *nonblocking_prepare(struct cell *cell)
{
    if (IS_SIMULATED && same_text(cell->bench->name, "ibarrier"))
        return "the simulator's MPI_Ibarrier lets ranks leave early";
    return cell->bench->blocking->prepare ? cell->bench->blocking->prepare(cell) : NULL;
}

const char *persistent_prepare(struct cell *cell)
{
#if defined LACKS_PERSISTENT_COLLECTIVES
    return "the library has no persistent collectives, which came with MPI 4.0";
#elif defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40100000
    if (is_one_of(cell->bench->blocking->name,
                  (const char *const[]){ "gather", "scatter", "allgather", NULL }))
        return "MPICH 4.0 gets this call wrong: it sends old data, or hangs";
#endif
    return nonblocking_prepare(cell);
}

int persistent_run(const struct cell *cell)
{
    return request_finish(cell, MPI_Start(cell->state), cell->state);
}

int persistent_close(struct cell *cell)
{
    return MPI_Request_free(cell->state);
}

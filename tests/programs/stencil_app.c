/* A small application: each step computes for a while, then exchanges with the rank so many places on, or for
 * a distance of 0 with the rank as far from the last as it is from the first.
 * Usage: stencil_app DISTANCE BYTES STEPS COMPUTE_US */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SETTLE_US = 50000, FINALIZE_LIMIT_S = 3 };

enum { DISTANCE = 1, BYTES, STEPS, COMPUTE_US, ARGUMENTS };

static void leave(int signal)
{
    (void)signal;
    _exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    int given[ARGUMENTS], rank, ranks;

    if (argc != ARGUMENTS)
        return EXIT_FAILURE;
    for (int i = DISTANCE; i < ARGUMENTS; i++)
        given[i] = (int)strtol(argv[i], NULL, 10);
    char *buffer = calloc(2, (size_t)given[BYTES]);

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int to = given[DISTANCE] ? (rank + given[DISTANCE]) % ranks : ranks - 1 - rank,
              from = given[DISTANCE] ? (rank + ranks - given[DISTANCE]) % ranks : to;
    const double started = MPI_Wtime();
    for (int step = 0; step < given[STEPS]; step++) {
        for (const double until = MPI_Wtime() + 1e-6 * given[COMPUTE_US]; MPI_Wtime() < until;)
            ;
        MPI_Sendrecv(buffer, given[BYTES], MPI_BYTE, to, 0, buffer + given[BYTES], given[BYTES], MPI_BYTE,
                     from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (!rank)
        printf("Loop time: %.6f s\n", MPI_Wtime() - started);
    fflush(stdout);
    /* MPICH 4 over tcp can hang in MPI_Finalize. A pause makes that rare, and on a busy machine the alarm
     * ends it. The barrier stays out of profiles' calls. */
    PMPI_Barrier(MPI_COMM_WORLD);
    usleep(SETTLE_US);
    signal(SIGALRM, leave);
    alarm(FINALIZE_LIMIT_S);
    MPI_Finalize();
    free(buffer);
    return EXIT_SUCCESS;
}

/* Ranks wait in a barrier, which rank ODD joins only once the file RELEASE exists.
 * Usage: straggler ODD RELEASE [traced]. With "traced", rank 0 already has a tracer. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum { PAUSE_US = 50000 };

__attribute__((noinline)) static void wait_for_input(const char *path)
{
    while (access(path, F_OK))
        usleep(PAUSE_US);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 3 && !rank)
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    printf("ready %d\n", rank);
    fflush(stdout);
    if (rank == strtol(argv[1], NULL, 10))
        wait_for_input(argv[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("passed %d\n", rank);
    fflush(stdout);
    usleep(PAUSE_US); /* MPICH 4 over tcp can otherwise hang at its end */
    MPI_Finalize();
    return 0;
}

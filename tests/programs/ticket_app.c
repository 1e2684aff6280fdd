/* Programs for job scripts. Each appends one line to the file `results`.
 * Usage: ticket_app sum STEPS   an OpenMP loop and an allreduce in each step; STEPS is read from input if "-"
 *        ticket_app turns       two ranks take turns to work, so that half of the run is in MPI
 *        ticket_app pairs       the first and last rank exchange, and so on inwards; 1 if those two share a
 * node */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TERMS = 20000, TURN_US = 400000, EXCHANGES = 200 };

static long sum(long steps)
{
    long total = 0;

    MPI_Bcast(&steps, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    for (long step = 0; step < steps; step++) {
        long part = 0;

#pragma omp parallel for reduction(+ : part)
        for (long i = 1; i <= TERMS; i++)
            part += (step + TERMS) % i;
        MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        total += part;
    }
    return total;
}

/* In calls that fault.c leaves to the profiler. */
static long turns(int rank)
{
    long value = 7;
    MPI_Message message;

    for (int turn = 0; turn < 2; turn++)
        if (turn == rank) {
            usleep(TURN_US);
            MPI_Ssend(&value, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Mprobe(1 - rank, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
            MPI_Mrecv(&value, 1, MPI_LONG, &message, MPI_STATUS_IGNORE);
        }
    return value;
}

static long pairs(int rank)
{
    static char names[2][TERMS];
    int ranks;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    gethostname(names[0], TERMS - 1);
    for (int i = 0; i < EXCHANGES; i++)
        MPI_Sendrecv(names[0], TERMS, MPI_CHAR, ranks - 1 - rank, 0, names[1], TERMS, MPI_CHAR,
                     ranks - 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return !strcmp(names[0], names[1]);
}

int main(int argc, char **argv)
{
    char input[32] = "";
    int rank, level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *steps = argc < 3                    ? NULL
                        : strcmp(argv[2], "-") != 0 ? argv[2]
                        : rank                      ? "0"
                                                    : fgets(input, sizeof input, stdin);
    const long result = steps                           ? sum(strtol(steps, NULL, 10))
                        : strcmp(argv[1], "pairs") != 0 ? turns(rank)
                                                        : pairs(rank);
    FILE *out = rank ? NULL : fopen("results", "a");

    if (out) {
        printf("result %ld\n", result);
        fprintf(out, "%ld\n", result);
        fclose(out);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}

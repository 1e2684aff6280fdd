/* Integrates 4 / (1 + x^2) from 0 to 1, with OpenMP, and with MPI if WITH_MPI is defined.
 * Usage: integral_app MILLIONS_OF_STEPS */
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
    const long steps = argc == 2 ? 1000000 * strtol(argv[1], NULL, 10) : 0;
    int rank = 0, ranks = 1;
    double sum = 0;

    if (steps <= 0)
        return EXIT_FAILURE;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
#pragma omp parallel for reduction(+ : sum)
    for (long step = rank; step < steps; step += ranks) {
        const double x = ((double)step + 0.5) / (double)steps;

        sum += 4 / (1 + x * x) / (double)steps;
    }
#ifdef WITH_MPI
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    if (!rank)
        printf("pi is %.5f on %d ranks\n", sum, ranks);
    return EXIT_SUCCESS;
}

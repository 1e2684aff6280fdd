/* Prints "RANK HOST CPUS" for each rank, once a collective has shown that they form one working job. */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char host[256] = "", cpus[4096] = "";
    int rank, size, sum, used = 0;
    cpu_set_t mask;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    gethostname(host, sizeof host - 1);
    sched_getaffinity(0, sizeof mask, &mask);
    for (int cpu = 0; cpu < CPU_SETSIZE && used < (int)sizeof cpus - 8; cpu++)
        if (CPU_ISSET(cpu, &mask))
            used += snprintf(cpus + used, 8, "%s%d", used ? "," : "", cpu);
    printf("%d %s %s\n", rank, host, cpus);
    fflush(stdout);
    /* Without this pause, MPICH 4 over tcp can hang in MPI_Finalize. */
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(100000);
    MPI_Finalize();
    return sum != size * (size - 1) / 2;
}

/* Prints what a PMPI library adds to a call, in nanoseconds: the median difference between adjacent batches
 * of MPI_ and PMPI_ calls that wait for nobody. With an argument, it asks for MPI_THREAD_MULTIPLE. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 501, REPEATS = 500 };

#define CALL(name) (is_wrapped ? MPI_##name : PMPI_##name)

static double sent[2], received[2];

static int exchange(bool is_wrapped)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];

    CALL(Irecv)(received, 2, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    CALL(Isend)(sent, 2, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    CALL(Waitall)(2, requests, statuses);
    return 3;
}

static int sendrecv(bool is_wrapped)
{
    CALL(Sendrecv)
    (sent, 2, MPI_DOUBLE, 0, 0, received, 2, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return 1;
}

static int allreduce(bool is_wrapped)
{
    CALL(Allreduce)(sent, received, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
    return 1;
}

static int test(bool is_wrapped)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int flag = 0;

    CALL(Test)(&request, &flag, MPI_STATUS_IGNORE);
    return 1;
}

static double batch_ns(int (*run)(bool), bool is_wrapped)
{
    const double started = MPI_Wtime();
    int calls = 0;

    for (int i = 0; i < REPEATS; i++)
        calls += run(is_wrapped);
    return (MPI_Wtime() - started) * 1e9 / calls;
}

static int ascending(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static void cost_print(const char *name, int (*run)(bool))
{
    double added_ns[PAIRS];

    for (int pair = 0; pair < PAIRS; pair++) {
        const bool wrapped_leads = pair % 2;
        const double first_ns = batch_ns(run, wrapped_leads), second_ns = batch_ns(run, !wrapped_leads);

        added_ns[pair] = wrapped_leads ? first_ns - second_ns : second_ns - first_ns;
    }
    qsort(added_ns, PAIRS, sizeof *added_ns, ascending);
    printf("%s\t%.0f\n", name, added_ns[PAIRS / 2]);
}

int main(int argc, char **argv)
{
    int level = 0;

    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    cost_print("Irecv+Isend+Waitall", exchange);
    cost_print("Sendrecv", sendrecv);
    cost_print("Allreduce", allreduce);
    cost_print("Test", test);
    MPI_Finalize();
    return 0;
}

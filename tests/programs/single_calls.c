/* Makes one call for each argument, COLLECTIVE:BYTES, with sizes in the benchmark's meaning. It brackets each
 * with call_begins() and call_ends(), so that a debugger can tell which functions ran for it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 22, MOST_PEERS = 16 };
enum { WARM_UP_CALLS = 8 }; /* MPICH 5 moves to its shared-memory collectives after five */

void call_begins(const char *argument);
void call_ends(void);

__attribute__((noinline)) void call_begins(const char *argument)
{
    __asm__ volatile("" : : "r"(argument));
}

__attribute__((noinline)) void call_ends(void)
{
    __asm__ volatile("");
}

static int call(const char *name, int bytes, int ranks)
{
    static unsigned char send[BUFFER_BYTES], receive[BUFFER_BYTES];
    const MPI_Datatype type = MPI_UNSIGNED_CHAR;
    const MPI_Comm world = MPI_COMM_WORLD;
    int shares[MOST_PEERS], counts[MOST_PEERS], starts[MOST_PEERS];

    if (ranks > MOST_PEERS || bytes < 0 || bytes > BUFFER_BYTES / ranks)
        return MPI_ERR_COUNT;
    for (int i = 0; i < ranks; i++) {
        shares[i] = bytes / ranks + (i < bytes % ranks);
        counts[i] = bytes;
        starts[i] = i * bytes;
    }
    if (!strcmp(name, "barrier"))
        return MPI_Barrier(world);
    if (!strcmp(name, "bcast"))
        return MPI_Bcast(send, bytes, type, 0, world);
    if (!strcmp(name, "reduce"))
        return MPI_Reduce(send, receive, bytes, type, MPI_SUM, 0, world);
    if (!strcmp(name, "allreduce"))
        return MPI_Allreduce(send, receive, bytes, type, MPI_SUM, world);
    if (!strcmp(name, "gather"))
        return MPI_Gather(send, bytes, type, receive, bytes, type, 0, world);
    if (!strcmp(name, "allgather"))
        return MPI_Allgather(send, bytes, type, receive, bytes, type, world);
    if (!strcmp(name, "allgatherv"))
        return MPI_Allgatherv(send, bytes, type, receive, counts, starts, type, world);
    if (!strcmp(name, "alltoall"))
        return MPI_Alltoall(send, bytes, type, receive, bytes, type, world);
    if (!strcmp(name, "reduce_scatter"))
        return MPI_Reduce_scatter(send, receive, shares, type, MPI_SUM, world);
    if (!strcmp(name, "reduce_scatter_block"))
        return MPI_Reduce_scatter_block(send, receive, bytes / ranks, type, MPI_SUM, world);
    return MPI_ERR_ARG;
}

int main(int argc, char **argv)
{
    int ranks;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < WARM_UP_CALLS; i++) {
        call("barrier", 0, ranks);
        call("bcast", 1, ranks);
        call("reduce", 1, ranks);
        call("allreduce", 1, ranks);
    }
    for (int i = 1; i < argc; i++) {
        char *name = strdup(argv[i]), *size = name;

        strsep(&size, ":");
        const int bytes = size ? (int)strtol(size, NULL, 10) : 0;
        call_begins(argv[i]);
        if (call(name, bytes, ranks) != MPI_SUCCESS) {
            fprintf(stderr, "single_calls: cannot call %s\n", name);
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        }
        call_ends();
        free(name);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}

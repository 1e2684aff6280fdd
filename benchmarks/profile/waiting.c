#include "benchmarks/profile/waiting.h"

#include "benchmarks/profile/call.h"
#include "benchmarks/profile/ticks.h"

/* Times in a barrier. The last rank to arrive has the shortest, which is the barrier's own cost. */
struct barrier_times {
    uint64_t shortest_ns;
    uint64_t shortest_rank;
    uint64_t total_ns;
};

static MPI_Datatype times_type;
static MPI_Op times_op;

static void times_combine(void *input, void *output, int *count, MPI_Datatype *type)
{
    const struct barrier_times *from = input;
    struct barrier_times *to = output;

    (void)type;
    for (int i = 0; i < *count; i++, from++, to++) {
        const uint64_t total_ns = from->total_ns + to->total_ns;

        if (from->shortest_ns < to->shortest_ns ||
            (from->shortest_ns == to->shortest_ns && from->shortest_rank < to->shortest_rank))
            *to = *from;
        to->total_ns = total_ns;
    }
}

void waiting_open(void)
{
    PMPI_Type_contiguous(sizeof(struct barrier_times) / sizeof(uint64_t), MPI_UINT64_T, &times_type);
    PMPI_Type_commit(&times_type);
    PMPI_Op_create(times_combine, 1, &times_op);
}

void waiting_close(void)
{
    PMPI_Op_free(&times_op);
    PMPI_Type_free(&times_type);
}

struct waiting waiting_measure(MPI_Comm comm)
{
    int is_inter = 0, rank = 0, size = 0;

    if (comm == predefined.no_comm || PMPI_Comm_test_inter(comm, &is_inter) || is_inter)
        return (struct waiting){ 0 };
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    const uint64_t arrived = nanoseconds();
    PMPI_Barrier(comm);
    const uint64_t own_ns = nanoseconds() - arrived;
    struct barrier_times own = { own_ns, (uint64_t)rank, own_ns }, all = own;

    PMPI_Allreduce(&own, &all, 1, times_type, times_op, comm);
    return (struct waiting){ own_ns - all.shortest_ns, all.shortest_rank == (uint64_t)rank
                                                           ? all.total_ns - all.shortest_ns * (uint64_t)size
                                                           : 0 };
}

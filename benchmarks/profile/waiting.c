#include "benchmarks/profile/waiting.h"

#include "benchmarks/profile/call.h"
#include "benchmarks/profile/ticks.h"

/* Times in a barrier. The last rank to arrive has the shortest, which is the barrier's own cost. */
struct stays {
    uint64_t shortest_ns;
    uint64_t shortest_rank;
    uint64_t total_ns;
};

static MPI_Datatype stays_type;
static MPI_Op stays_op;

static void stays_combine(void *input, void *output, int *count, MPI_Datatype *type)
{
    const struct stays *from = input;
    struct stays *to = output;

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
    PMPI_Type_contiguous(sizeof(struct stays) / sizeof(uint64_t), MPI_UINT64_T, &stays_type);
    PMPI_Type_commit(&stays_type);
    PMPI_Op_create(stays_combine, 1, &stays_op);
}

void waiting_close(void)
{
    PMPI_Op_free(&stays_op);
    PMPI_Type_free(&stays_type);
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
    const uint64_t stay_ns = nanoseconds() - arrived;
    struct stays own = { stay_ns, (uint64_t)rank, stay_ns }, all = own;

    PMPI_Allreduce(&own, &all, 1, stays_type, stays_op, comm);
    return (struct waiting){ stay_ns - all.shortest_ns, all.shortest_rank == (uint64_t)rank
                                                            ? all.total_ns - all.shortest_ns * (uint64_t)size
                                                            : 0 };
}

#include "benchmarks/profile/size.h"

struct side {
    enum role count, counts, type, types;
};

static const struct side sent = { ROLE_count, ROLE_counts, ROLE_type, ROLE_types },
                         received = { ROLE_recvcount, ROLE_recvcounts, ROLE_recvtype, ROLE_recvtypes };

static uint64_t bytes_of(const struct arguments *arguments, MPI_Count count, const void *types, int index)
{
    MPI_Count type_bytes = 0;

    if (count <= 0) /* then the type may be none */
        return 0;
    PMPI_Type_size_x(type_at(arguments, types, index), &type_bytes);
    return (uint64_t)count * (uint64_t)type_bytes;
}

static uint64_t block_bytes(const struct arguments *arguments, const struct side *side)
{
    const MPI_Count count =
        has(arguments, side->count) ? count_at(arguments, value_of(arguments, side->count), 0) : 1;

    return bytes_of(arguments, count, value_of(arguments, side->type), 0);
}

static uint64_t total_bytes(const struct arguments *arguments, const struct side *side, int blocks)
{
    if (!has(arguments, side->counts))
        return block_bytes(arguments, side) * (uint64_t)blocks;
    const void *counts = *pointer_slot(arguments, side->counts);
    uint64_t total = 0;

    if (has(arguments, side->types)) {
        for (int i = 0; i < blocks; i++)
            total +=
                bytes_of(arguments, count_at(arguments, counts, i), *pointer_slot(arguments, side->types), i);
        return total;
    }
    for (int i = 0; i < blocks; i++)
        total += (uint64_t)count_at(arguments, counts, i);
    return bytes_of(arguments, (MPI_Count)total, value_of(arguments, side->type), 0);
}

static uint64_t mean_bytes(const struct arguments *arguments, const struct side *side, int blocks)
{
    if (!has(arguments, side->counts))
        return block_bytes(arguments, side);
    return blocks ? (total_bytes(arguments, side, blocks) + (uint64_t)blocks - 1) / (uint64_t)blocks : 0;
}

static int sources_count(MPI_Comm comm, int rank)
{
    int topology = MPI_UNDEFINED, count = 0, destinations = 0, is_weighted = 0;

    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        count *= 2;
    } else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &count, &destinations, &is_weighted);
    return count;
}

uint64_t message_bytes(const struct arguments *arguments)
{
    return block_bytes(arguments, &sent);
}

/* Each case reads the side that MPI_IN_PLACE leaves significant. */
uint64_t collective_bytes(const struct arguments *arguments, const struct peer_group *group)
{
    const bool is_rooted = has(arguments, ROLE_root);
    const int root = is_rooted ? int_of(arguments, ROLE_root) : 0;
    const bool is_root = is_rooted && root == (group->is_inter ? MPI_ROOT : group->rank);

    if (!has(arguments, ROLE_output) || root == MPI_PROC_NULL || !group->size)
        return 0;
    switch (arguments->call->action) {
    case ACTION_REDUCE_SCATTER:
        return total_bytes(arguments, &sent, group->size);
    case ACTION_GATHER:
        return mean_bytes(arguments, is_root ? &received : &sent, group->peers);
    case ACTION_SCATTER:
        return mean_bytes(arguments, is_root ? &sent : &received, group->peers);
    case ACTION_EXCHANGE:
        return mean_bytes(arguments, &received, group->peers);
    case ACTION_NEIGHBORS:
        return mean_bytes(arguments, &received, sources_count(comm_of(arguments), group->rank));
    default:
        return block_bytes(arguments, &sent);
    }
}

#include "benchmarks/ranks/world.h"

#include "common/memory.h"

#include <stdlib.h>

static void pair_add(struct world *world, const char *locality, int second)
{
    int first = world->node.index ? world->node_leader : 0;

    if (second == world->all.size)
        return;
    team_broadcast(&world->all, second, &first, sizeof first);
    world->pairs[world->pair_count++] = (struct pair){ locality, { first, second } };
}

static bool node_is_crowded(const struct world *world)
{
    const struct cpus *cpus = &world->cpus;
    const size_t span = (size_t)team_max(&world->node, cpus->count ? cpus->items[cpus->count - 1] + 1 : 1);
    double *is_allowed = xcalloc(span, sizeof *is_allowed);
    int allowed = 0;

    for (size_t i = 0; i < cpus->count; i++)
        is_allowed[cpus->items[i]] = 1;
    team_combine(&world->node, TEAM_MAX, is_allowed, span);
    for (size_t cpu = 0; cpu < span; cpu++)
        allowed += is_allowed[cpu] > 0;
    free(is_allowed);
    return allowed && allowed < world->node.size;
}

void world_discover(struct world *world)
{
    const struct team *all = &world->all;
    MPI_Comm comm;
    int length;

    MPI_Get_library_version(world->library, &length);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    world->all = team_of_comm(comm);
    MPI_Comm_split_type(all->comm, MPI_COMM_TYPE_SHARED, all->index, MPI_INFO_NULL, &comm);
    world->node = team_of_comm(comm);

    world->node_leader = all->index;
    team_broadcast(&world->node, 0, &world->node_leader, sizeof world->node_leader);
    world->node_index = team_count_before(all, world->node.index == 0);
    team_broadcast(&world->node, 0, &world->node_index, sizeof world->node_index);
    world->nodes = (int)team_sum(all, world->node.index == 0);
    world->is_node_consecutive = !team_any(all, all->index != world->node_leader + world->node.index);
    world->cpus = cpus_allowed();
    world->is_crowded = !IS_SIMULATED && team_any(all, node_is_crowded(world));

    /* The first rank that follows its node's leader, and the first leader that follows rank 0. */
    pair_add(world, "intra-node", team_first(all, world->node.index == 1));
    pair_add(world, "inter-node", team_first(all, world->node_leader != 0));
}

void world_release(struct world *world)
{
    free(world->cpus.items);
    MPI_Comm_free(&world->node.comm);
    MPI_Comm_free(&world->all.comm);
}

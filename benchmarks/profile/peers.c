#include "benchmarks/profile/peers.h"

#include "benchmarks/profile/call.h"
#include "benchmarks/profile/table.h"

#include <stdlib.h>

/* So that 0 means not yet translated, and NO_PEER can be stored. */
enum { STORED_OFFSET = 2 };

TABLE(groups, struct peer_group, 13)

static struct peer_group world, unknown;

static void group_describe(struct peer_group *group, MPI_Comm comm)
{
    int is_inter = 0;

    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_size(comm, &group->size);
    PMPI_Comm_rank(comm, &group->rank);
    group->is_inter = is_inter;
    if (is_inter)
        PMPI_Comm_remote_group(comm, &group->handle);
    else
        PMPI_Comm_group(comm, &group->handle);
    PMPI_Group_size(group->handle, &group->peers);
}

static void group_clear(struct peer_group *group)
{
    if (!group || !group->size)
        return;
    PMPI_Group_free(&group->handle);
    free(group->world_ranks);
    *group = (struct peer_group){ .key = group->key };
}

void peer_groups_open(void)
{
    group_describe(&world, predefined.world);
}

void peer_groups_close(void)
{
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        group_clear(&groups[i]);
    group_clear(&world);
}

struct peer_group *peer_group_of_comm(MPI_Comm comm)
{
    if (comm == predefined.world)
        return &world;
    struct peer_group *group = groups_find(HANDLE_KEY(comm), true);
    if (group && !group->size)
        group_describe(group, comm);
    return group ? group : &unknown;
}

struct peer_group *peer_group_of_win(MPI_Win win)
{
    struct peer_group *group = groups_find(HANDLE_KEY(win), true);

    if (group && !group->size) {
        PMPI_Win_get_group(win, &group->handle);
        PMPI_Group_rank(group->handle, &group->rank);
        PMPI_Group_size(group->handle, &group->size);
        group->peers = group->size;
    }
    return group ? group : &unknown;
}

void peer_group_forget(uint64_t key)
{
    group_clear(groups_find(key, false));
}

int peer_world_rank(struct peer_group *group, int rank)
{
    if (rank < 0 || rank >= group->peers)
        return NO_PEER;
    if (group == &world)
        return rank;
    if (!group->world_ranks && !(group->world_ranks = calloc((size_t)group->peers, sizeof(int))))
        return NO_PEER;
    if (!group->world_ranks[rank]) {
        int translated = MPI_UNDEFINED;

        PMPI_Group_translate_ranks(group->handle, 1, &rank, world.handle, &translated);
        group->world_ranks[rank] = (translated < 0 ? NO_PEER : translated) + STORED_OFFSET;
    }
    return group->world_ranks[rank] - STORED_OFFSET;
}

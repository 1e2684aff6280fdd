#include "benchmarks/profile/circle.h"

#include "benchmarks/profile/call.h"
#include "benchmarks/profile/table.h"

#include <stdlib.h>

/* So that 0 means not yet translated, and NO_PEER can be stored. */
enum { STORED_OFFSET = 2 };

TABLE(circles, struct circle, 13)

static struct circle world, unknown;

static void circle_describe(struct circle *circle, MPI_Comm comm)
{
    int is_inter = 0;

    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_size(comm, &circle->size);
    PMPI_Comm_rank(comm, &circle->rank);
    circle->is_inter = is_inter;
    if (is_inter)
        PMPI_Comm_remote_group(comm, &circle->group);
    else
        PMPI_Comm_group(comm, &circle->group);
    PMPI_Group_size(circle->group, &circle->peers);
}

static void circle_clear(struct circle *circle)
{
    if (!circle || !circle->size)
        return;
    PMPI_Group_free(&circle->group);
    free(circle->world_ranks);
    *circle = (struct circle){ .key = circle->key };
}

void circles_open(void)
{
    circle_describe(&world, predefined.world);
}

void circles_close(void)
{
    for (size_t i = 0; i < sizeof circles / sizeof *circles; i++)
        circle_clear(&circles[i]);
    circle_clear(&world);
}

struct circle *circle_of_comm(MPI_Comm comm)
{
    if (comm == predefined.world)
        return &world;
    struct circle *circle = circles_find(HANDLE_KEY(comm), true);
    if (circle && !circle->size)
        circle_describe(circle, comm);
    return circle ? circle : &unknown;
}

struct circle *circle_of_win(MPI_Win win)
{
    struct circle *circle = circles_find(HANDLE_KEY(win), true);

    if (circle && !circle->size) {
        PMPI_Win_get_group(win, &circle->group);
        PMPI_Group_rank(circle->group, &circle->rank);
        PMPI_Group_size(circle->group, &circle->size);
        circle->peers = circle->size;
    }
    return circle ? circle : &unknown;
}

void circle_forget_comm(MPI_Comm comm)
{
    circle_clear(circles_find(HANDLE_KEY(comm), false));
}

void circle_forget_win(MPI_Win win)
{
    circle_clear(circles_find(HANDLE_KEY(win), false));
}

int circle_world_rank(struct circle *circle, int rank)
{
    if (rank < 0 || rank >= circle->peers)
        return NO_PEER;
    if (circle == &world)
        return rank;
    if (!circle->world_ranks && !(circle->world_ranks = calloc((size_t)circle->peers, sizeof(int))))
        return NO_PEER;
    if (!circle->world_ranks[rank]) {
        int translated = MPI_UNDEFINED;

        PMPI_Group_translate_ranks(circle->group, 1, &rank, world.group, &translated);
        circle->world_ranks[rank] = (translated < 0 ? NO_PEER : translated) + STORED_OFFSET;
    }
    return circle->world_ranks[rank] - STORED_OFFSET;
}

/* The ranks that a communicator or window addresses. Callers hold the lock. */
#ifndef BENCHMARKS_PROFILE_PEERS_H
#define BENCHMARKS_PROFILE_PEERS_H

#include "benchmarks/profile/pmpi.h"

#include <stdbool.h>
#include <stdint.h>

enum { NO_PEER = -1 };

struct peer_group {
    uint64_t key;
    int size;  /* of the local group; 0 once the handle is freed */
    int rank;  /* ours */
    int peers; /* the size of the group that ranks refer to */
    bool is_inter;
    MPI_Group handle; /* that one */
    int *world_ranks; /* filled as they are asked for */
};

void peer_groups_open(void);
void peer_groups_close(void);

/* Never NULL. If the table is full, the group has no ranks. */
struct peer_group *peer_group_of_comm(MPI_Comm comm);
struct peer_group *peer_group_of_win(MPI_Win win);
/* By the HANDLE_KEY of either. */
void peer_group_forget(uint64_t key);
/* NO_PEER for MPI_PROC_NULL, MPI_ANY_SOURCE and processes outside MPI_COMM_WORLD. */
int peer_world_rank(struct peer_group *group, int rank);

#endif

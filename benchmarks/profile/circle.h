/* The ranks that a communicator or window addresses. Callers hold the lock. */
#ifndef BENCHMARKS_PROFILE_CIRCLE_H
#define BENCHMARKS_PROFILE_CIRCLE_H

#include "benchmarks/profile/pmpi.h"

#include <stdbool.h>
#include <stdint.h>

enum { NO_PEER = -1 };

struct circle {
    uint64_t key;
    int size;  /* of the local group; 0 once the handle is freed */
    int rank;  /* ours */
    int peers; /* the size of the group that ranks refer to */
    bool is_inter;
    MPI_Group group;  /* that one */
    int *world_ranks; /* filled as they are asked for */
};

void circles_open(void);
void circles_close(void);

/* Never NULL. If the table is full, the circle has no ranks. */
struct circle *circle_of_comm(MPI_Comm comm);
struct circle *circle_of_win(MPI_Win win);
void circle_forget_comm(MPI_Comm comm);
void circle_forget_win(MPI_Win win);
/* NO_PEER for MPI_PROC_NULL, MPI_ANY_SOURCE and processes outside MPI_COMM_WORLD. */
int circle_world_rank(struct circle *circle, int rank);

#endif

/* Synchronisation and bookkeeping from point-to-point messages alone, so that no forced algorithm or
 * selection file can alter them. Every member makes each call, which takes O(log size) steps. */
#ifndef BENCHMARKS_RANKS_TEAM_H
#define BENCHMARKS_RANKS_TEAM_H

#include "common/json.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* SimGrid's SMPI simulates ranks in one process, and lacks MPI_T. */
#ifdef SMPI_H
#define IS_SIMULATED 1
#else
#define IS_SIMULATED 0
#endif

enum { MOST_TEAM_STEPS = 31 };

struct team {
    MPI_Comm comm;      /* carries no measured traffic */
    const int *members; /* their ranks in `comm`; NULL if it is all of them */
    int index;          /* -1 on a rank that is no member, and so makes no calls */
    int size;
    double step_s[MOST_TEAM_STEPS]; /* see team_calibrate() */
    struct meeting *meeting;        /* of all the simulated ranks of `comm`; otherwise NULL */
};

enum team_operation { TEAM_SUM, TEAM_MAX };

struct team team_of_comm(MPI_Comm comm);
int team_rank_of(const struct team *team, int index);

void team_barrier(const struct team *team);
/* A barrier whose members sleep while they wait. */
void team_rest(const struct team *team);
/* Measures what team_start() needs to release the members evenly. */
void team_calibrate(struct team *team);
/* A barrier that all leave as nearly together as they can. Returns MPI_Wtime() at that moment. */
double team_start(const struct team *team);

void team_broadcast(const struct team *team, int root_index, void *data, size_t bytes);
/* Element by element, on this rank alone. */
void team_fold(enum team_operation operation, const double *theirs, double *values, size_t count);
/* Element by element; every member gets the result. */
void team_combine(const struct team *team, enum team_operation operation, double *values, size_t count);
double team_max(const struct team *team, double value);
double team_sum(const struct team *team, double value);
bool team_any(const struct team *team, bool condition);
/* The lowest index at which `condition` holds, or the team's size. */
int team_first(const struct team *team, bool condition);
/* How many members of lower index meet `condition`. */
int team_count_before(const struct team *team, bool condition);
/* Frees `record`. Member 0 gets all of them as lines, in order, and frees that text. The others get NULL. */
char *team_gather_records(const struct team *team, cJSON *record);
/* If `rc` is not 0 on some member, gives its error to all and returns -1. */
int team_agree(const struct team *team, int rc, struct error *err);

#endif

/* The processes of this machine that are ranks of a job, found through /proc. */
#ifndef TUNER_LAUNCHER_RANK_PROCESS_H
#define TUNER_LAUNCHER_RANK_PROCESS_H

#include "common/memory.h"
#include "common/strlist.h"

#include <sys/types.h>

enum { NO_STEP = -1 };

/* What a launcher has told a process. */
struct rank_identity {
    int rank; /* -1 if no launcher started it */
    int size; /* 0 if unknown */
    int step; /* of Slurm, if srun itself started the rank; or NO_STEP */
};

struct rank_process {
    pid_t pid;
    struct rank_identity identity;
};

struct rank_processes {
    struct rank_process *items;
    size_t count;
};

struct rank_identity rank_identity_of(const struct strlist *environment);
/* Whether the file is a compiled program that starts MPI. */
bool program_starts_mpi(const char *path);

/* Each leaves out launchers' daemons, wrapper scripts and the ranks' own children. Free `items`. */
struct rank_processes ranks_under(pid_t launcher);
/* `step` may be NO_STEP, for all of them. */
struct rank_processes ranks_of_job(const char *job, int step);

#endif

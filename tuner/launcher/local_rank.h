/* What a launcher tells a rank, through variables, about its place on its node. */
#ifndef TUNER_LAUNCHER_LOCAL_RANK_H
#define TUNER_LAUNCHER_LOCAL_RANK_H

#include "common/strlist.h"

#include <hwloc.h>

/* The CPUs that the job asked for each rank, and the CPUs and GPUs that it has on the node. */
#define ASKED_CPUS_VARIABLE "SLURM_CPUS_PER_TASK"
#define JOB_CPUS_VARIABLE "SLURM_JOB_CPUS_PER_NODE"
#define JOB_GPUS_VARIABLE "SLURM_GPUS_ON_NODE"

struct local_rank {
    int rank;
    int count;
    bool by_srun;
    bool has_launchers_cpus; /* the job has all that mpiexec has, whatever that bound this rank to */
    bool has_own_gpus;       /* Slurm has chosen GPUs for each task */
    pid_t launcher;          /* the process that started the ranks of this node */
};

/* Without a launcher, this is the only rank. `count` stands in for the launcher's, unless it is 0. */
int local_rank_find(int count, struct local_rank *local, struct error *err);
/* Sets masks[rank], which exist, to the CPUs that srun bound each task to. False if it does not say. */
bool local_rank_slurm_masks(const struct local_rank *local, hwloc_bitmap_t *masks);
/* Whether srun has bound this task, which has `cpus` CPUs, to a part of the step's. */
bool local_rank_is_confined(const struct local_rank *local, int cpus);
/* Sets `cpus` to those that srun bound the task with this environment to, if that says. */
void step_cpus_read(const struct strlist *environment, hwloc_bitmap_t cpus);

#endif

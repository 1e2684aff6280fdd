#include "tuner/batch/job_options.h"

void job_options_of_shape(const struct shape *shape, struct strlist *options)
{
    strlist_addf(options, "--nodes=%d", shape->nodes);
    if (shape->ranks_per_node)
        strlist_addf(options, "--ntasks-per-node=%d", shape->ranks_per_node);
    /* Not for 1: most versions of srun inherit it, and then keep the step to one CPU for each rank. */
    if (shape->ranks_per_node && shape->threads_per_rank > 1)
        strlist_addf(options, "--cpus-per-task=%d", shape->threads_per_rank);
    if (shape->gpus_per_node)
        strlist_addf(options, "--gres=gpu:%d", shape->gpus_per_node);
}

void job_options_of_plan(const struct plan_slurm *slurm, struct strlist *options)
{
    if (slurm->exclusive)
        strlist_add(options, "--exclusive");
    if (slurm->partition)
        strlist_addf(options, "--partition=%s", slurm->partition);
    if (slurm->account)
        strlist_addf(options, "--account=%s", slurm->account);
    strlist_add_all(options, &slurm->options);
}

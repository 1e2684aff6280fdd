/* Did the ranks form one job, spread evenly over the nodes? */
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

static void evenness_judge(struct diagnosis *diagnosis)
{
    const struct probe *probe = diagnosis->probe;
    const struct probed_host *fullest = probe->hosts.items, *emptiest = fullest;

    ARRAY_FOREACH (const struct probed_host, host, probe->hosts) {
        fullest = host->ranks.count > fullest->ranks.count ? host : fullest;
        emptiest = host->ranks.count < emptiest->ranks.count ? host : emptiest;
    }
    if (fullest->ranks.count == emptiest->ranks.count)
        return;
    const size_t hosts = probe->hosts.count, share = probe->ranks.count / hosts;
    char *option = launcher_ranks_per_node_option(diagnosis->line->launcher, (int)share);
    struct problem *problem = diagnosis_add(
        diagnosis, PROBLEM_UNEVEN, fullest,
        xformat("%s has %zu ranks but %s has %zu, so the fuller node sets the pace", fullest->node.host,
                fullest->ranks.count, emptiest->node.host, emptiest->ranks.count),
        probe->ranks.count % hosts
            ? xformat("start a multiple of %zu ranks, such as %zu with %s", hosts, share * hosts, option)
            : xformat("use %s", option));
    if (probe->ranks.count % hosts == 0)
        problem_mend_options(problem, option);
    free(option);
}

void judge_job(struct diagnosis *diagnosis)
{
    const struct probe *probe = diagnosis->probe;
    const size_t jobs = probe->is_running ? 1 : probe->job_count;

    if (jobs > 1 && jobs == probe->ranks.count)
        diagnosis_add(
            diagnosis, PROBLEM_SEPARATE_JOBS, NULL,
            xformat("the launcher started %zu separate single-rank jobs of %s: each process is rank 0 of 1",
                    jobs, diagnosis->library),
            launch_line_mismatch_fix(diagnosis->line));
    else if (jobs > 1)
        diagnosis_add(
            diagnosis, PROBLEM_SEPARATE_JOBS, NULL,
            xformat("the %zu ranks form %zu separate jobs", probe->ranks.count, jobs),
            xstrdup("use one launcher: srun in front of mpiexec starts mpiexec once for each task"));
    evenness_judge(diagnosis);
}

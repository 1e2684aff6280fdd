/* Is another program busy on the ranks' CPUs? */
#include "tuner/format/fold.h"
#include "tuner/os/proc_files.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

/* The caller frees it. */
static char *idle_words(const struct probed_host *host, hwloc_const_bitmap_t taken)
{
    hwloc_bitmap_t idle = checked(hwloc_bitmap_alloc());

    for (size_t i = 0; i < host->node.levels[LEVEL_CORE].count; i++)
        hwloc_bitmap_or(idle, idle, host->node.levels[LEVEL_CORE].items[i]);
    hwloc_bitmap_andnot(idle, idle, taken);
    ARRAY_FOREACH (const struct busy_task, task, host->busy)
        hwloc_bitmap_clr(idle, (unsigned)task->cpu);
    const int count = hwloc_bitmap_weight(idle);
    char *list = fold_numbers(idle);
    char *words =
        count ? xformat(", while CPU%s %s %s idle", plural((size_t)count), list, count > 1 ? "are" : "is")
              : xstrdup("");
    free(list);
    hwloc_bitmap_free(idle);
    return words;
}

/* The kernel moves one that is free to go elsewhere, and a rank that has more CPUs than it needs. */
static void host_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    hwloc_bitmap_t taken = checked(hwloc_bitmap_alloc());
    long wanted = 0;

    for (size_t i = 0; i < host->ranks.count; i++) {
        hwloc_bitmap_or(taken, taken, host->ranks.items[i]->cpus);
        wanted += host->ranks.items[i]->threads ? host->ranks.items[i]->threads : 1;
    }
    ARRAY_FOREACH (const struct busy_task, task, host->busy)
        wanted += hwloc_bitmap_isincluded(task->cpus, taken);
    const bool has_spare_cores = wanted <= node_count_touched(&host->node, LEVEL_CORE, taken, NULL);
    ARRAY_FOREACH (const struct busy_task, task, host->busy)
        for (size_t i = 0;
             !has_spare_cores && hwloc_bitmap_isincluded(task->cpus, taken) && i < host->ranks.count; i++) {
            const struct probed_rank *rank = host->ranks.items[i];

            if (!hwloc_bitmap_isset(rank->cpus, (unsigned)task->cpu))
                continue;
            char *idle = idle_words(host, taken);
            hwloc_bitmap_set(
                diagnosis_add(
                    diagnosis, PROBLEM_BUSY_CORE, host,
                    xformat("another process (%s, pid %d) is busy on CPU %d of %s, where rank %d runs%s",
                            task->name, task->pid, task->cpu, host->node.host, rank->rank, idle),
                    xstrdup("end it, or give the jobs different cores: launchers do not know of each other, "
                            "so each starts at the first. Under Slurm, start both with srun, or ask for "
                            "--exclusive"))
                    ->ranks,
                (unsigned)rank->rank);
            free(idle);
        }
    hwloc_bitmap_free(taken);
}

void judge_load(struct diagnosis *diagnosis)
{
    if (load_is_ignored()) /* the launcher may not have told the ranks */
        return;
    ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts)
        host_judge(diagnosis, host);
}

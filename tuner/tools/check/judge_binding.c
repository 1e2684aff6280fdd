/* Does each rank have cores of its own, enough of them, and within one NUMA domain? */
#include "tuner/format/fold.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"

#include <limits.h>
#include <stdlib.h>

#define USE_BIND "`mpituner bind --`"

/* Ranks of one host whose cores overlap, directly or through others. Most are alone. */
struct rank_group {
    const struct probed_host *host;
    const struct probed_rank *first;
    hwloc_bitmap_t ranks, cpus, cores;
    int count;
    int cpus_summed; /* over the ranks */
    long threads_summed;
};

static void group_join(struct rank_group *group, const struct probed_rank *rank, hwloc_const_bitmap_t cores)
{
    hwloc_bitmap_set(group->ranks, (unsigned)rank->rank);
    hwloc_bitmap_or(group->cpus, group->cpus, rank->cpus);
    hwloc_bitmap_or(group->cores, group->cores, cores);
    group->count++;
    group->cpus_summed += hwloc_bitmap_weight(rank->cpus);
    group->threads_summed += rank->threads ? rank->threads : 1;
}

/* `ungrouped` holds the cores of each of the host's ranks. Those that join are freed and set to NULL. */
static struct rank_group group_gather(const struct probed_host *host, size_t first, hwloc_bitmap_t *ungrouped)
{
    struct rank_group group = { .host = host,
                                .first = host->ranks.items[first],
                                .ranks = checked(hwloc_bitmap_alloc()),
                                .cpus = checked(hwloc_bitmap_alloc()),
                                .cores = checked(hwloc_bitmap_alloc()) };

    for (int before = -1; before < group.count;) {
        before = group.count;
        for (size_t i = first; i < host->ranks.count; i++)
            if (ungrouped[i] && (i == first || hwloc_bitmap_intersects(ungrouped[i], group.cores))) {
                group_join(&group, host->ranks.items[i], ungrouped[i]);
                hwloc_bitmap_free(ungrouped[i]);
                ungrouped[i] = NULL;
            }
    }
    return group;
}

/* "ranks 0-1 on node1" and `predicate`. It takes over both texts. */
static struct problem *group_report(struct diagnosis *diagnosis, enum problem_kind kind,
                                    const struct rank_group *group, char *predicate, char *fix)
{
    char *ranks = fold_ranks(group->ranks);
    struct problem *problem = diagnosis_add(
        diagnosis, kind, group->host, xformat("%s on %s %s", ranks, group->host->node.host, predicate), fix);

    hwloc_bitmap_or(problem->ranks, problem->ranks, group->ranks);
    free(ranks);
    free(predicate);
    return problem;
}

static int cores_of(const struct probed_host *host)
{
    return (int)host->node.levels[LEVEL_CORE].count;
}

/* For ranks that lack cores of their own. It takes over `predicate`. */
static void binding_report(struct diagnosis *diagnosis, enum problem_kind kind,
                           const struct rank_group *group, char *predicate)
{
    const int wanted = group->first->threads ? group->first->threads : 1, cores = cores_of(group->host);
    const int fair = cores / (int)group->host->ranks.count;
    char *options = launcher_binding_options(diagnosis->line->launcher, wanted < fair ? wanted : fair);
    struct problem *problem = group_report(
        diagnosis, kind, group, predicate,
        fair ? xformat("use %s, in place of any other binding; or put " USE_BIND " before the program",
                       options)
             : xformat("start at most %d rank%s on such a node, one for each core", cores,
                       plural((size_t)cores)));

    if (fair)
        problem_mend_options(problem, options);
    free(options);
}

/* A node's only rank is in nobody's way, and may be meant to have all of it. */
static bool is_unbound(const struct rank_group *group)
{
    const int cores = hwloc_bitmap_weight(group->cores), cpus = hwloc_bitmap_weight(group->cpus);

    if (group->count > 1)
        return cores > 1 && group->cpus_summed > cpus;
    return group->host->node.levels[LEVEL_NUMA].count > 1 && cores == cores_of(group->host) &&
           group->first->threads <= 1 && group->first->cpus_asked <= 1;
}

static void sharing_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus)
{
    const int cores = hwloc_bitmap_weight(group->cores), cpu_count = hwloc_bitmap_weight(group->cpus);

    if (is_unbound(group))
        binding_report(diagnosis, PROBLEM_UNBOUND, group,
                       xformat("%s, and may move between CPUs %s",
                               cores == cores_of(group->host)
                                   ? group->count > 1 ? "are unbound" : "is unbound"
                                   : "are not bound to cores of their own",
                               cpus));
    if (group->count > 1 && group->cpus_summed == cpu_count)
        binding_report(
            diagnosis, PROBLEM_SHARED_CORE, group,
            xformat("share the hardware threads of %d core%s (CPUs %s)", cores, plural((size_t)cores), cpus));
    else if (group->count > cores)
        binding_report(diagnosis, PROBLEM_SHARED_CORE, group,
                       xformat("share %d core%s (CPU%s %s)", cores, plural((size_t)cores),
                               plural((size_t)cpu_count), cpus));
}

static void numa_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus)
{
    hwloc_bitmap_t touched = node_touched(&group->host->node, LEVEL_NUMA, group->cpus);
    const size_t domains = group->host->node.levels[LEVEL_NUMA].count;
    char *list = fold_numbers(touched);

    if (hwloc_bitmap_weight(touched) > 1 && !is_unbound(group))
        group_report(
            diagnosis, PROBLEM_ACROSS_NUMA, group,
            xformat("span%s NUMA domains %s (CPUs %s), so some memory is far", group->count > 1 ? "" : "s",
                    list, cpus),
            group->host->ranks.count % domains
                ? xformat("start a multiple of %zu ranks on each node, with at most %zu cores each; "
                          "`mpituner topo` lists such layouts",
                          domains, (size_t)cores_of(group->host) / domains)
                : xstrdup("keep each rank's cores together, as " USE_BIND " before the program does"));
    free(list);
    hwloc_bitmap_free(touched);
}

/* `variable` asks each rank for `threads`, which make `summed` in the group. */
static void excess_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus,
                         const char *variable, int threads, long summed)
{
    const int cpu_count = hwloc_bitmap_weight(group->cpus);
    const bool is_openmp = same_text(variable, "OMP_NUM_THREADS");

    if (threads <= 1 || summed <= cpu_count)
        return;
    char *options = launcher_binding_options(diagnosis->line->launcher, threads);
    char *fitting = xformat("%d", cpu_count < group->count ? 1 : cpu_count / group->count);
    const bool has_room = (long)threads * (long)group->host->ranks.count <= cores_of(group->host);
    const char *verb = !diagnosis->probe->is_running ? "would run" : group->count > 1 ? "run" : "runs";
    struct problem *problem =
        group_report(diagnosis, PROBLEM_THREADS, group,
                     is_openmp ? xformat("%s %ld %s threads on %d CPU%s (%s)", verb, summed,
                                         diagnosis->probe->is_running ? "busy" : "OpenMP", cpu_count,
                                         plural((size_t)cpu_count), cpus)
                               : xformat("%s %d CPU%s (%s), but %s asks for %d BLAS threads a rank",
                                         group->count > 1 ? "have" : "has", cpu_count,
                                         plural((size_t)cpu_count), cpus, variable, threads),
                     xformat("set %s=%s, or %suse %s", variable, fitting,
                             has_room ? "" : "start fewer ranks on each node and ", options));
    /* Within a job, the other cores may not be its own. */
    if (has_room && (!group->first->job_cpus || group->first->cpus_asked >= threads))
        problem_mend_options(problem, options);
    else
        problem_mend_variable(problem, variable, fitting);
    free(fitting);
    free(options);
}

static void threads_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus)
{
    static const char *const of_blas[] = { "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "MKL_NUM_THREADS",
                                           "BLIS_NUM_THREADS" };

    excess_judge(diagnosis, group, cpus, "OMP_NUM_THREADS", group->first->threads, group->threads_summed);
    for (size_t i = 0; i < COUNT_OF(of_blas); i++) {
        const char *value = environment_get(&group->host->environment, of_blas[i]);
        const long threads = value ? strtol(value, NULL, 10) : 0;

        if (threads > 0 && threads <= INT_MAX)
            excess_judge(diagnosis, group, cpus, of_blas[i], (int)threads, threads * group->count);
    }
}

/* From Slurm 22.05 to 23.02, srun does not inherit the job's --cpus-per-task; mpiexec never does. */
static void share_judge(struct diagnosis *diagnosis, const struct rank_group *group)
{
    const struct probed_rank *rank = group->first;
    const struct node *node = &group->host->node;
    const struct launcher *launcher = diagnosis->line->launcher;
    const int cpus_of_core = node_count_cpus(node) / (cores_of(group->host) ? cores_of(group->host) : 1),
              cpus = hwloc_bitmap_weight(rank->cpus);
    const bool is_srun = launcher == &srun_launcher;

    /* A job may ask for CPUs to get their memory, or to fill them with more ranks. */
    if (group->count > 1 || hwloc_bitmap_weight(group->cores) * cpus_of_core >= rank->cpus_asked ||
        (long)rank->cpus_asked * (long)group->host->ranks.count > rank->job_cpus ||
        (!is_srun && rank->threads == 1))
        return;
    char *options =
        is_srun ? xformat("--cpus-per-task=%d", rank->cpus_asked)
                : launcher_binding_options(launcher, (rank->cpus_asked + cpus_of_core - 1) / cpus_of_core);
    problem_mend_options(
        group_report(
            diagnosis, PROBLEM_CPUS_PER_TASK, group,
            xformat("got %d CPU%s, although the job has %d for each task", cpus, plural((size_t)cpus),
                    rank->cpus_asked),
            is_srun
                ? xformat("give srun %s, which it may not inherit from the job, and no narrower --cpu-bind",
                          options)
                : xformat("use %s, in place of any other binding", options)),
        options);
    free(options);
}

/* Slurm binds the daemon of mpiexec like any task. Its ranks then stay in that one task's CPUs, or leave
 * them. */
static void conflict_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus)
{
    hwloc_const_bitmap_t given = group->first->daemon_cpus;
    const int cores = node_count_touched(&group->host->node, LEVEL_CORE, given, NULL);
    const bool is_inside = hwloc_bitmap_isincluded(group->cpus, given);
    const bool is_squeezed =
        group->count > 1 && (int)group->host->ranks.count > cores && cores < cores_of(group->host);
    const bool owns_node = group->first->job_cpus >= node_count_cpus(&group->host->node);

    if (!cores || (is_inside ? !is_squeezed : owns_node))
        return;
    char *list = fold_numbers(given);
    struct problem *problem = group_report(
        diagnosis, PROBLEM_BINDING_CONFLICT, group,
        is_inside ? xformat("are confined to CPU%s %s, to which Slurm bound mpiexec's daemon",
                            plural((size_t)hwloc_bitmap_weight(given)), list)
                  : xformat("went to CPU%s %s, although Slurm bound mpiexec's daemon to %s; such CPUs may be "
                            "another job's",
                            plural((size_t)hwloc_bitmap_weight(group->cpus)), cpus, list),
        xstrdup("let only one of them bind: start the ranks with srun; or ask for whole nodes (--exclusive), "
                "set SLURM_CPU_BIND=none and unset SRUN_CPUS_PER_TASK"));
    if (owns_node) {
        problem_mend_variable(problem, "SLURM_CPU_BIND", "none");
        problem_mend_variable(problem, "SRUN_CPUS_PER_TASK", NULL);
    }
    free(list);
}

/* Where its own launcher did not start a rank, Open MPI 4 may bind it in MPI_Init, and then no option helps.
 */
static bool rebinding_judge(struct diagnosis *diagnosis, const struct rank_group *group, const char *cpus)
{
    static const char policy[] = "OMPI_MCA_hwloc_base_binding_policy";
    const struct probed_rank *rank = group->first;
    const int count = hwloc_bitmap_weight(rank->cpus);

    if (diagnosis->family != &openmpi_family || rank->first_cpu_count <= count || rank->threads <= count)
        return false;
    problem_mend_variable(
        group_report(diagnosis, PROBLEM_BINDING_CONFLICT, group,
                     xformat("started with %d CPUs, but Open MPI binds it in MPI_Init, and leaves "
                             "%d threads on CPU%s %s",
                             rank->first_cpu_count, rank->threads, plural((size_t)count), cpus),
                     xformat("set %s=none", policy)),
        policy, "none");
    return true;
}

static void host_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    hwloc_bitmap_t *ungrouped = (hwloc_bitmap_t *)xcalloc(host->ranks.count, sizeof(hwloc_bitmap_t));

    for (size_t i = 0; i < host->ranks.count; i++)
        ungrouped[i] = node_touched(&host->node, LEVEL_CORE, host->ranks.items[i]->cpus);
    for (size_t i = 0; i < host->ranks.count; i++) {
        if (!ungrouped[i])
            continue;
        const struct rank_group group = group_gather(host, i, ungrouped);
        char *cpus = fold_numbers(group.cpus);
        conflict_judge(diagnosis, &group, cpus);
        sharing_judge(diagnosis, &group, cpus);
        numa_judge(diagnosis, &group, cpus);
        if (!rebinding_judge(diagnosis, &group, cpus)) {
            share_judge(diagnosis, &group);
            threads_judge(diagnosis, &group, cpus);
        }
        free(cpus);
        hwloc_bitmap_free(group.ranks);
        hwloc_bitmap_free(group.cpus);
        hwloc_bitmap_free(group.cores);
    }
    free((void *)ungrouped);
}

void judge_binding(struct diagnosis *diagnosis)
{
    ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts)
        host_judge(diagnosis, host);
}

/* Does each rank have cores of its own, enough of them, and within one NUMA domain? */
#include "tuner/format/fold.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

#define USE_BIND "`mpituner bind --`"

/* Ranks of one host whose cores overlap, directly or through others. Most are alone. */
struct crowd {
    const struct probed_host *host;
    const struct probed_rank *first;
    hwloc_bitmap_t ranks, cpus, cores;
    int count;
    int cpus_summed; /* over the ranks */
    long threads_summed;
};

static void crowd_join(struct crowd *crowd, const struct probed_rank *rank, hwloc_const_bitmap_t cores)
{
    hwloc_bitmap_set(crowd->ranks, (unsigned)rank->rank);
    hwloc_bitmap_or(crowd->cpus, crowd->cpus, rank->cpus);
    hwloc_bitmap_or(crowd->cores, crowd->cores, cores);
    crowd->count++;
    crowd->cpus_summed += hwloc_bitmap_weight(rank->cpus);
    crowd->threads_summed += rank->threads ? rank->threads : 1;
}

/* `waiting` holds the cores of each of the host's ranks. Those that join are freed and set to NULL. */
static struct crowd crowd_gather(const struct probed_host *host, size_t first, hwloc_bitmap_t *waiting)
{
    struct crowd crowd = { .host = host,
                           .first = host->ranks.items[first],
                           .ranks = checked(hwloc_bitmap_alloc()),
                           .cpus = checked(hwloc_bitmap_alloc()),
                           .cores = checked(hwloc_bitmap_alloc()) };

    for (int before = -1; before < crowd.count;) {
        before = crowd.count;
        for (size_t i = first; i < host->ranks.count; i++)
            if (waiting[i] && (i == first || hwloc_bitmap_intersects(waiting[i], crowd.cores))) {
                crowd_join(&crowd, host->ranks.items[i], waiting[i]);
                hwloc_bitmap_free(waiting[i]);
                waiting[i] = NULL;
            }
    }
    return crowd;
}

/* "ranks 0-1 on node1" and `predicate`. It takes over both texts. */
static void crowd_report(struct diagnosis *diagnosis, enum problem_kind kind, const struct crowd *crowd,
                         char *predicate, char *fix)
{
    char *ranks = fold_ranks(crowd->ranks);
    const struct problem *problem = diagnosis_add(
        diagnosis, kind, crowd->host, xformat("%s on %s %s", ranks, crowd->host->node.host, predicate), fix);

    hwloc_bitmap_or(problem->ranks, problem->ranks, crowd->ranks);
    free(ranks);
    free(predicate);
}

static int cores_of(const struct probed_host *host)
{
    return (int)host->node.levels[LEVEL_CORE].count;
}

static int cpus_of(const struct probed_host *host)
{
    int cpus = 0;

    for (size_t i = 0; i < host->node.levels[LEVEL_SOCKET].count; i++)
        cpus += hwloc_bitmap_weight(host->node.levels[LEVEL_SOCKET].items[i]);
    return cpus;
}

static char *binding_fix(const struct diagnosis *diagnosis, const struct crowd *crowd)
{
    const int threads = crowd->first->threads ? crowd->first->threads : 1;
    const int fair = cores_of(crowd->host) / (int)crowd->host->ranks.count;

    if (!fair)
        return xformat("start at most %d rank%s on such a node, one for each core", cores_of(crowd->host),
                       plural((size_t)cores_of(crowd->host)));
    char *options = launcher_binding_options(diagnosis->line->launcher, threads < fair ? threads : fair);
    char *fix =
        xformat("use %s, in place of any other binding; or put " USE_BIND " before the program", options);
    free(options);
    return fix;
}

/* A node's only rank is in nobody's way, and may be meant to have all of it. */
static bool is_unbound(const struct crowd *crowd)
{
    const int cores = hwloc_bitmap_weight(crowd->cores), cpus = hwloc_bitmap_weight(crowd->cpus);

    if (crowd->count > 1)
        return cores > 1 && crowd->cpus_summed > cpus;
    return crowd->host->node.levels[LEVEL_NUMA].count > 1 && cores == cores_of(crowd->host) &&
           crowd->first->threads <= 1 && crowd->first->cpus_asked <= 1;
}

static void sharing_judge(struct diagnosis *diagnosis, const struct crowd *crowd, const char *cpus)
{
    const int cores = hwloc_bitmap_weight(crowd->cores), cpu_count = hwloc_bitmap_weight(crowd->cpus);

    if (is_unbound(crowd))
        crowd_report(diagnosis, PROBLEM_UNBOUND, crowd,
                     xformat("%s, and may move between CPUs %s",
                             cores == cores_of(crowd->host) ? crowd->count > 1 ? "are unbound" : "is unbound"
                                                            : "are not bound to cores of their own",
                             cpus),
                     binding_fix(diagnosis, crowd));
    if (crowd->count > 1 && crowd->cpus_summed == cpu_count)
        crowd_report(
            diagnosis, PROBLEM_SHARED_CORE, crowd,
            xformat("share the hardware threads of %d core%s (CPUs %s)", cores, plural((size_t)cores), cpus),
            binding_fix(diagnosis, crowd));
    else if (crowd->count > cores)
        crowd_report(diagnosis, PROBLEM_SHARED_CORE, crowd,
                     xformat("share %d core%s (CPU%s %s)", cores, plural((size_t)cores),
                             plural((size_t)cpu_count), cpus),
                     binding_fix(diagnosis, crowd));
}

static void numa_judge(struct diagnosis *diagnosis, const struct crowd *crowd, const char *cpus)
{
    hwloc_bitmap_t touched = node_touched(&crowd->host->node, LEVEL_NUMA, crowd->cpus);
    const size_t domains = crowd->host->node.levels[LEVEL_NUMA].count;
    char *list = fold_numbers(touched);

    if (hwloc_bitmap_weight(touched) > 1 && !is_unbound(crowd))
        crowd_report(
            diagnosis, PROBLEM_ACROSS_NUMA, crowd,
            xformat("span%s NUMA domains %s (CPUs %s), so some memory is far", crowd->count > 1 ? "" : "s",
                    list, cpus),
            crowd->host->ranks.count % domains
                ? xformat("start a multiple of %zu ranks on each node, with at most %zu cores each; "
                          "`mpituner topo` lists such layouts",
                          domains, (size_t)cores_of(crowd->host) / domains)
                : xstrdup("keep each rank's cores together, as " USE_BIND " before the program does"));
    free(list);
    hwloc_bitmap_free(touched);
}

static void threads_judge(struct diagnosis *diagnosis, const struct crowd *crowd, const char *cpus)
{
    const int cpu_count = hwloc_bitmap_weight(crowd->cpus), threads = crowd->first->threads;
    const int fitting = cpu_count < crowd->count ? 1 : cpu_count / crowd->count;

    if (threads <= 1 || crowd->threads_summed <= cpu_count)
        return;
    char *options = launcher_binding_options(diagnosis->line->launcher, threads);
    const bool has_room = (long)threads * (long)crowd->host->ranks.count <= cores_of(crowd->host);
    crowd_report(diagnosis, PROBLEM_THREADS, crowd,
                 xformat("would run %ld OpenMP threads on %d CPU%s (%s)", crowd->threads_summed, cpu_count,
                         plural((size_t)cpu_count), cpus),
                 xformat("set OMP_NUM_THREADS=%d, or %suse %s", fitting,
                         has_room ? "" : "start fewer ranks on each node and ", options));
    free(options);
}

/* Slurm binds the daemon of mpiexec like any task. Its ranks then stay in that one task's CPUs, or leave
 * them. */
static void conflict_judge(struct diagnosis *diagnosis, const struct crowd *crowd, const char *cpus)
{
    hwloc_const_bitmap_t given = crowd->first->daemon_cpus;
    const int cores = node_count_touched(&crowd->host->node, LEVEL_CORE, given, NULL);
    const bool is_inside = hwloc_bitmap_isincluded(crowd->cpus, given);
    const bool is_squeezed =
        crowd->count > 1 && (int)crowd->host->ranks.count > cores && cores < cores_of(crowd->host);
    const bool owns_node = crowd->first->job_cpus >= cpus_of(crowd->host);

    if (!cores || (is_inside ? !is_squeezed : owns_node))
        return;
    char *list = fold_numbers(given);
    crowd_report(
        diagnosis, PROBLEM_BINDING_CONFLICT, crowd,
        is_inside ? xformat("are confined to CPU%s %s, to which Slurm bound mpiexec's daemon",
                            plural((size_t)hwloc_bitmap_weight(given)), list)
                  : xformat("went to CPU%s %s, although Slurm bound mpiexec's daemon to %s; such CPUs may be "
                            "another job's",
                            plural((size_t)hwloc_bitmap_weight(crowd->cpus)), cpus, list),
        xstrdup("let only one of them bind: start the ranks with srun; or ask for whole nodes (--exclusive), "
                "set SLURM_CPU_BIND=none and unset SRUN_CPUS_PER_TASK"));
    free(list);
}

static void host_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    hwloc_bitmap_t *waiting = (hwloc_bitmap_t *)xcalloc(host->ranks.count, sizeof(hwloc_bitmap_t));

    for (size_t i = 0; i < host->ranks.count; i++)
        waiting[i] = node_touched(&host->node, LEVEL_CORE, host->ranks.items[i]->cpus);
    for (size_t i = 0; i < host->ranks.count; i++) {
        if (!waiting[i])
            continue;
        const struct crowd crowd = crowd_gather(host, i, waiting);
        char *cpus = fold_numbers(crowd.cpus);
        conflict_judge(diagnosis, &crowd, cpus);
        sharing_judge(diagnosis, &crowd, cpus);
        numa_judge(diagnosis, &crowd, cpus);
        threads_judge(diagnosis, &crowd, cpus);
        free(cpus);
        hwloc_bitmap_free(crowd.ranks);
        hwloc_bitmap_free(crowd.cpus);
        hwloc_bitmap_free(crowd.cores);
    }
    free((void *)waiting);
}

void judge_binding(struct diagnosis *diagnosis)
{
    ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts)
        host_judge(diagnosis, host);
}

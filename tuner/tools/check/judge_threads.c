/* Does OpenMP's own binding spread the threads over their ranks' cores? */
#include "common/buffers.h"
#include "tuner/format/fold.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>
#include <string.h>

struct thread {
    const struct probed_rank *rank;
    hwloc_const_bitmap_t cpus;
    hwloc_bitmap_t cores;
};

struct threads {
    struct thread *items;
    size_t count;
};

bool rank_binds_threads(const struct probed_rank *rank)
{
    for (size_t i = 0; i < rank->team.count; i++)
        if (!hwloc_bitmap_isequal(rank->team.items[i], rank->cpus))
            return true;
    return false;
}

static bool ranks_overlap(const struct probed_host *host, const struct probed_rank *rank)
{
    for (size_t i = 0; i < host->ranks.count; i++)
        if (host->ranks.items[i] != rank && hwloc_bitmap_intersects(host->ranks.items[i]->cpus, rank->cpus))
            return true;
    return false;
}

/* It takes over `effect`. */
static void binding_blame(struct diagnosis *diagnosis, const struct probed_host *host,
                          const struct probed_rank *rank, hwloc_const_bitmap_t ranks, char *effect)
{
    static const char *const rivals[] = { "KMP_AFFINITY", "GOMP_CPU_AFFINITY" };
    const char *name = thread_binder(&host->environment);
    struct text fix;

    text_open(&fix);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (environment_get(&host->environment, rivals[i]))
            fprintf(fix.out, "unset %s; ", rivals[i]);
    fputs(ranks_overlap(host, rank) ? "give each rank cores of its own, and then set " : "set ", fix.out);
    fputs("OMP_PLACES=cores and OMP_PROC_BIND=spread", fix.out);
    struct problem *problem = diagnosis_add(
        diagnosis, PROBLEM_THREAD_BINDING, host,
        name ? xformat("%s=%.80s puts %s", name, environment_get(&host->environment, name), effect)
             : xformat("the program puts %s", effect),
        text_close(&fix));
    hwloc_bitmap_or(problem->ranks, problem->ranks, ranks);
    if (!problem->culprit)
        problem->culprit = xstrdup(name);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (environment_get(&host->environment, rivals[i]))
            problem_mend_variable(problem, rivals[i], NULL);
    problem_mend_variable(problem, "OMP_PLACES", "cores");
    problem_mend_variable(problem, "OMP_PROC_BIND", "spread");
    free(effect);
}

/* Threads that are kept to the cores of `first` may outnumber them only if their ranks have none to spare. */
static bool crowd_judge(struct diagnosis *diagnosis, const struct probed_host *host,
                        const struct threads *threads, const struct thread *first)
{
    hwloc_bitmap_t ranks = checked(hwloc_bitmap_alloc()), given = checked(hwloc_bitmap_alloc()),
                   used = checked(hwloc_bitmap_alloc());
    int count = 0;

    ARRAY_FOREACH (const struct thread, thread, *threads)
        if (hwloc_bitmap_isincluded(thread->cores, first->cores)) {
            count++;
            hwloc_bitmap_set(ranks, (unsigned)thread->rank->rank);
            hwloc_bitmap_or(given, given, thread->rank->cpus);
            hwloc_bitmap_or(used, used, thread->cpus);
        }
    const int cores = hwloc_bitmap_weight(first->cores);
    hwloc_bitmap_t spare =
        count > cores ? node_touched(&host->node, LEVEL_CORE, given) : checked(hwloc_bitmap_alloc());
    ARRAY_FOREACH (const struct thread, thread, *threads)
        hwloc_bitmap_andnot(spare, spare, thread->cores);
    const int idle = hwloc_bitmap_weight(spare);
    if (idle) {
        char *whose = fold_ranks(ranks), *cpus = fold_numbers(used);

        binding_blame(diagnosis, host, first->rank, ranks,
                      xformat("%d threads of %s on %d core%s of %s (CPU%s %s), and leaves %d idle", count,
                              whose, cores, plural((size_t)cores), host->node.host,
                              plural((size_t)hwloc_bitmap_weight(used)), cpus, idle));
        free(whose);
        free(cpus);
    }
    hwloc_bitmap_free(spare);
    hwloc_bitmap_free(used);
    hwloc_bitmap_free(given);
    hwloc_bitmap_free(ranks);
    return idle > 0;
}

static bool escape_judge(struct diagnosis *diagnosis, const struct probed_host *host,
                         const struct thread *thread)
{
    if (hwloc_bitmap_isincluded(thread->cpus, thread->rank->cpus))
        return false;
    hwloc_bitmap_t ranks = checked(hwloc_bitmap_alloc());
    char *went = fold_numbers(thread->cpus), *given = fold_numbers(thread->rank->cpus);

    hwloc_bitmap_set(ranks, (unsigned)thread->rank->rank);
    binding_blame(diagnosis, host, thread->rank, ranks,
                  xformat("a thread of rank %d on CPU%s %s of %s, although the rank was given %s",
                          thread->rank->rank, plural((size_t)hwloc_bitmap_weight(thread->cpus)), went,
                          host->node.host, given));
    free(went);
    free(given);
    hwloc_bitmap_free(ranks);
    return true;
}

static void host_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    struct threads threads = { 0 };
    int blamed_rank = -1;
    bool is_any_bound = false;

    for (size_t i = 0; i < host->ranks.count; i++)
        is_any_bound |= rank_binds_threads(host->ranks.items[i]);
    for (size_t i = 0; is_any_bound && i < host->ranks.count; i++) {
        const struct probed_rank *rank = host->ranks.items[i];

        for (size_t j = 0; j < rank->team.count; j++)
            *ARRAY_APPEND(threads) =
                (struct thread){ rank, rank->team.items[j],
                                 node_touched(&host->node, LEVEL_CORE, rank->team.items[j]) };
    }
    ARRAY_FOREACH (const struct thread, thread, threads)
        if (thread->rank->rank != blamed_rank &&
            (crowd_judge(diagnosis, host, &threads, thread) || escape_judge(diagnosis, host, thread)))
            blamed_rank = thread->rank->rank;
    ARRAY_FOREACH (struct thread, thread, threads)
        hwloc_bitmap_free(thread->cores);
    free(threads.items);
}

/* The library's own thread polls without a pause, on its rank's CPUs unless it is told otherwise. */
static void progress_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    static const char *const switches[] = { "MPIR_CVAR_ASYNC_PROGRESS", "MPICH_ASYNC_PROGRESS" };
    const struct strlist *environment = &host->environment;

    if (diagnosis->family != &mpich_family ||
        environment_get(environment, "MPIR_CVAR_PROGRESS_THREAD_AFFINITY"))
        return;
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *value = environment_get(environment, switches[i]);

        for (size_t j = 0; value && *value && !means_off(value) && j < host->ranks.count; j++) {
            const struct probed_rank *rank = host->ranks.items[j];

            if (hwloc_bitmap_weight(rank->cpus) > (rank->threads ? rank->threads : 1))
                continue;
            struct problem *problem = diagnosis_add(
                diagnosis, PROBLEM_PROGRESS_THREAD, host,
                xformat("%s=%.80s starts a thread that polls, and rank %d on %s has no CPU to spare for it",
                        switches[i], value, rank->rank, host->node.host),
                xformat("unset %s, or give each rank one more CPU than it has threads", switches[i]));
            hwloc_bitmap_set(problem->ranks, (unsigned)rank->rank);
            problem_mend_variable(problem, switches[i], NULL);
        }
    }
}

static bool binding_is_chosen(const struct launch_line *line)
{
    char *words = strlist_join(&line->words, " "),
         *variables = strlist_join(&line->toolchain.environment, " ");
    const bool is = strstr(words, "bind") || strstr(words, "map-by") || strstr(variables, "_binding_policy=");

    free(variables);
    free(words);
    return is;
}

/* Open MPI binds one or two ranks to a core each unless told otherwise, which is right only without threads.
 */
static void default_binding_judge(struct diagnosis *diagnosis)
{
    const struct probed_host *host = diagnosis->probe->hosts.items;
    const struct probed_rank *rank = host->ranks.items[0];
    const int all = (int)host->node.levels[LEVEL_CORE].count, cpus = node_count_cpus(&host->node);
    const int cores = (rank->job_cpus && rank->job_cpus < cpus ? rank->job_cpus * all / cpus : all) /
                      (int)host->ranks.count;

    if (diagnosis->line->launcher != &openmpi_launcher || diagnosis->probe->is_running || cores <= 1 ||
        node_count_touched(&host->node, LEVEL_CORE, rank->cpus, NULL) != 1 ||
        environment_get(&host->environment, "OMP_NUM_THREADS") || binding_is_chosen(diagnosis->line))
        return;
    char *options = launcher_binding_options(&openmpi_launcher, cores);
    if (diagnosis->line->openmp)
        problem_mend_options(
            diagnosis_add(
                diagnosis, PROBLEM_THREAD_BINDING, host,
                xformat("Open MPI's default keeps all threads of a rank of this OpenMP program on one "
                        "core, where it could have %d",
                        cores),
                xformat("use %s; or set OMP_NUM_THREADS=1 if one core is meant", options)),
            options);
    else
        strlist_addf(&diagnosis->notes,
                     "Open MPI has bound each rank to one core. If the program or its BLAS has threads, "
                     "they all share that core: use %s.",
                     options);
    free(options);
}

static void blas_note(struct diagnosis *diagnosis)
{
    const struct probed_host *host = diagnosis->probe->hosts.items;
    const struct probed_rank *rank = host->ranks.items[0];
    char *variables = strlist_join(&host->environment, " ");

    if (!rank->threads && hwloc_bitmap_weight(rank->cpus) > 1 && ranks_overlap(host, rank) &&
        !strstr(variables, "_NUM_THREADS="))
        strlist_addf(
            &diagnosis->notes,
            "A threaded BLAS, such as NumPy's, would start up to %d threads in each rank, all on the same "
            "CPUs: bind the ranks, or set OMP_NUM_THREADS=1.",
            hwloc_bitmap_weight(rank->cpus));
    free(variables);
}

void judge_threads(struct diagnosis *diagnosis)
{
    ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts) {
        host_judge(diagnosis, host);
        progress_judge(diagnosis, host);
    }
    default_binding_judge(diagnosis);
    blas_note(diagnosis);
}

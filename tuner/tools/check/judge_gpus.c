/* Do the ranks spread over the GPUs, and do GPU buffers work, and take the direct way? */
#include "tuner/format/fold.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A rank that sees several makes its own choice, which is not known. */
static void sharing_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    hwloc_bitmap_t used = checked(hwloc_bitmap_alloc()), sharers = checked(hwloc_bitmap_alloc());
    bool each_has_one = true;
    int shared = -1;

    for (size_t i = 0; i < host->ranks.count; i++) {
        hwloc_const_bitmap_t own = host->ranks.items[i]->devices[ROLE_GPU];

        each_has_one &= hwloc_bitmap_weight(own) == 1;
        if (shared < 0 && hwloc_bitmap_intersects(used, own))
            shared = hwloc_bitmap_first(own);
        hwloc_bitmap_or(used, used, own);
    }
    /* The others may be another job's. */
    const struct probed_rank *first = host->ranks.items[0];
    const int idle =
        (first->job_cpus ? first->job_gpus : (int)host->devices.gpus.count) - hwloc_bitmap_weight(used);

    if (each_has_one && shared >= 0 && idle > 0) {
        for (size_t i = 0; i < host->ranks.count; i++)
            if (hwloc_bitmap_isset(host->ranks.items[i]->devices[ROLE_GPU], (unsigned)shared))
                hwloc_bitmap_set(sharers, (unsigned)host->ranks.items[i]->rank);
        char *ranks = fold_ranks(sharers);
        struct problem *problem = diagnosis_add(
            diagnosis, PROBLEM_SHARED_GPU, host,
            xformat("%s on %s share GPU %d, while %d GPU%s no rank", ranks, host->node.host, shared, idle,
                    idle == 1 ? " has" : "s have"),
            xstrdup("put `mpituner bind --` before the program, in place of your own choice of GPUs"));

        hwloc_bitmap_or(problem->ranks, problem->ranks, sharers);
        free(ranks);
    }
    hwloc_bitmap_free(used);
    hwloc_bitmap_free(sharers);
}

static void detour_add(struct diagnosis *diagnosis, const struct probed_host *host, const char *name,
                       bool is_within_node)
{
    struct problem *problem = diagnosis_add(
        diagnosis, PROBLEM_GPU_STAGED, host,
        xformat("under %s=%s, messages between the GPUs of %s are staged through the host", name,
                environment_get(&host->environment, name), is_within_node ? "a node" : "different nodes"),
        xformat("unset %s", name));

    problem_mend_variable(problem, name, NULL);
}

static void staging_judge(struct diagnosis *diagnosis, const struct probed_host *host)
{
    static const struct direct_way {
        const char *variable, *library; /* the latter is a pattern; NULL for any that loads UCX */
        bool is_within_node;
    } switches[] = {
        { "UCX_IB_GPU_DIRECT_RDMA", NULL, false },
        { "MPICH_GPU_IPC_ENABLED", "*CRAY MPICH*", true },
        { "OMPI_MCA_btl_smcuda_use_cuda_ipc", "Open MPI*", true },
    };
    const struct probe *probe = diagnosis->probe;
    const bool has_ucx = json_text(probe->job, "ucx") != NULL;

    if (has_ucx && host->ranks.count > 1 &&
        !ucx_tls_keeps(environment_get(&host->environment, "UCX_TLS"), probe->gpu_trial.buffers, "ipc"))
        detour_add(diagnosis, host, "UCX_TLS", true);
    for (const struct direct_way *way = switches; way < switches + COUNT_OF(switches); way++)
        if (means_off(environment_get(&host->environment, way->variable)) &&
            (way->library ? !fnmatch(way->library, diagnosis_library(diagnosis).version_text, 0) : has_ucx) &&
            (way->is_within_node ? host->ranks.count : probe->hosts.count) > 1)
            detour_add(diagnosis, host, way->variable, way->is_within_node);
}

/* Many programs for GPUs pass only host buffers, so it is a problem only if the user has said otherwise. */
static void failure_judge(struct diagnosis *diagnosis)
{
    const struct gpu_trial *trial = &diagnosis->probe->gpu_trial;
    const char *title = buffers_titles[trial->buffers],
               *remedy = starts_with(trial->failure, NOT_GPU_AWARE) ? strstr(trial->failure, "; ") : NULL;

    if (!diagnosis->line->buffers)
        strlist_addf(&diagnosis->notes, "If your program passes %s buffers to MPI, it will fail: %s.", title,
                     trial->failure);
    else if (remedy)
        diagnosis_add(diagnosis, PROBLEM_GPU_BUFFERS, NULL,
                      xstrndup(trial->failure, (size_t)(remedy - trial->failure)),
                      xstrdup(remedy + strlen("; ")));
    else
        diagnosis_add(diagnosis, PROBLEM_GPU_BUFFERS, NULL,
                      xformat("%s buffers do not work: %s", title, trial->failure),
                      xstrdup("give every rank a GPU that it may use; `mpituner topo` lists them"));
}

void judge_gpus(struct diagnosis *diagnosis)
{
    const struct gpu_trial *trial = &diagnosis->probe->gpu_trial;

    ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts) {
        sharing_judge(diagnosis, host);
        if (trial->buffers && !trial->failure)
            staging_judge(diagnosis, host);
    }
    if (trial->failure)
        failure_judge(diagnosis);
    else if (trial->buffers)
        strlist_addf(&diagnosis->notes,
                     "This MPI library is GPU-aware: it sent a message between %s buffers.",
                     buffers_titles[trial->buffers]);
}

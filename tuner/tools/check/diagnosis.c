#include "tuner/tools/check/diagnosis.h"

#include "tuner/launch/bench_runner.h"

#include <stdlib.h>
#include <string.h>

const char *const problem_names[PROBLEM_KIND_COUNT] = {
    [PROBLEM_SEPARATE_JOBS] = "separate-jobs",
    [PROBLEM_BINDING_CONFLICT] = "binding-conflict",
    [PROBLEM_UNEVEN] = "uneven",
    [PROBLEM_UNBOUND] = "unbound",
    [PROBLEM_SHARED_CORE] = "shared-core",
    [PROBLEM_ACROSS_NUMA] = "across-numa",
    [PROBLEM_CPUS_PER_TASK] = "cpus-per-task",
    [PROBLEM_THREADS] = "too-many-threads",
    [PROBLEM_THREAD_BINDING] = "thread-binding",
    [PROBLEM_PROGRESS_THREAD] = "progress-thread",
    [PROBLEM_BUSY_CORE] = "busy-core",
    [PROBLEM_GPU_BUFFERS] = "gpu-buffers",
    [PROBLEM_SHARED_GPU] = "shared-gpu",
    [PROBLEM_FAR_GPU] = "far-gpu",
    [PROBLEM_FAR_NIC] = "far-nic",
    [PROBLEM_TCP] = "tcp",
    [PROBLEM_GPU_STAGED] = "gpu-staged",
    [PROBLEM_VARIABLE] = "variable",
    [PROBLEM_SLOW_NODE] = "slow-node",
    [PROBLEM_SLOW_LINK] = "slow-link",
};

struct problem *diagnosis_add(struct diagnosis *diagnosis, enum problem_kind kind,
                              const struct probed_host *host, char *what, char *fix)
{
    struct problem *problem = NULL;

    ARRAY_FOREACH (struct problem, known, diagnosis->problems)
        if (known->kind == kind && same_text(known->fix, fix))
            problem = known;
    if (problem) {
        free(what);
        free(fix);
    } else {
        problem = ARRAY_APPEND(diagnosis->problems);
        *problem = (struct problem){
            .kind = kind, .what = what, .fix = fix, .ranks = checked(hwloc_bitmap_alloc())
        };
    }
    problem->cases++;
    /* Judges go host by host. */
    if (host &&
        !(problem->hosts.count && same_text(problem->hosts.items[problem->hosts.count - 1], host->node.host)))
        strlist_add(&problem->hosts, host->node.host);
    return problem;
}

void problem_mend_variable(struct problem *problem, const char *name, const char *value)
{
    char *entry = value ? xformat("%s=%s", name, value) : xstrdup(name);

    if (!problem->culprit)
        problem->culprit = xstrdup(name);
    strlist_add_once(&problem->variables, entry);
    free(entry);
}

void problem_mend_options(struct problem *problem, const char *options)
{
    if (!starts_with(options, "-") || problem->options) /* an unknown launcher's are only described */
        return;
    if (!problem->culprit)
        problem->culprit = xstrndup(options, strcspn(options, "= "));
    problem->options = xstrdup(options);
}

struct mpi_library diagnosis_library(const struct diagnosis *diagnosis)
{
    const cJSON *job = diagnosis->probe->job;
    const char *version_text = json_text(job, "library");

    return (struct mpi_library){ .version_text = version_text ? version_text : "",
                                 .file = json_text(job, "library_file"),
                                 .environment = &diagnosis->line->toolchain.environment,
                                 .run = job,
                                 .ask = library_tool_ask,
                                 .assumes_commutative = true };
}

void diagnosis_make(const struct probe *probe, const struct launch_line *line, struct diagnosis *diagnosis)
{
    static judge *const judges[] = { judge_job,       judge_binding, judge_threads, judge_load,
                                     judge_names,     judge_devices, judge_gpus,    judge_tcp,
                                     judge_variables, judge_links };

    *diagnosis = (struct diagnosis){ .probe = probe, .line = line };
    diagnosis->family = mpi_family_find(json_text(probe->job, "library"), &diagnosis->library);
    for (size_t i = 0; i < COUNT_OF(judges); i++)
        if (!probe->is_running || judges[i] != judge_variables)
            judges[i](diagnosis);
    if (probe->is_running)
        strlist_add(
            &diagnosis->notes,
            "A running job does not show its transports, its devices, or whether MPI's variables act. "
            "For those, check its launch line.");
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
    ARRAY_FOREACH (struct problem, problem, diagnosis->problems) {
        free(problem->what);
        free(problem->fix);
        free(problem->culprit);
        free(problem->options);
        strlist_clear(&problem->variables);
        hwloc_bitmap_free(problem->ranks);
        strlist_clear(&problem->hosts);
    }
    free(diagnosis->problems.items);
    free(diagnosis->library);
    strlist_clear(&diagnosis->notes);
    *diagnosis = (struct diagnosis){ 0 };
}

/* Inside a job of Slurm. */
#include "tuner/batch/slurm.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tuner/os/environment.h"
#include "tuner/os/process.h"

enum { SETTLE_TIMEOUT_S = 120, SETTLE_POLL_MS = 500 };

/* One task of an array bears the array's own id, under which squeue would list them all. Without --all, it
 * leaves out the steps in a hidden partition. */
static int job_list(const char *job, const char *filter, const char *format, struct strlist *lines,
                    struct error *err)
{
    const char *task = getenv("SLURM_ARRAY_TASK_ID");
    char *id =
        task && same_text(job, getenv("SLURM_ARRAY_JOB_ID")) ? xformat("%s_%s", job, task) : xstrdup(job);
    const int rc = SLURM_ASK(lines, err, "squeue", "--noheader", "--all", filter, format, "--jobs", id);

    free(id);
    return rc;
}

/* From squeue, since a shell that came by ssh has the job's id but not its node list. */
int slurm_discover(struct allocation *allocation, struct error *err)
{
    struct strlist lines = { 0 };
    int rc = job_list(allocation->job, "--states=RUNNING", "--format=%i %N", &lines, err);
    const char *line = lines.count ? lines.items[lines.count - 1] : "", *nodes = strchr(line, ' ');

    if (!rc && !nodes)
        rc = fail(err, "it is not running");
    else if (!rc && line[strcspn(line, "+ ")] == '+')
        rc = fail(err, "it is heterogeneous; measure each kind of node in a job of its own");
    else if (!rc)
        rc = SLURM_ASK(&allocation->hosts, err, "scontrol", "show", "hostnames", nodes + 1);
    if (!rc && !allocation->hosts.count)
        rc = fail(err, "`scontrol show hostnames` names none of its nodes");
    strlist_clear(&lines);
    return rc;
}

static void count_set(struct strlist *environment, const char *name, int count)
{
    char text[16];

    snprintf(text, sizeof text, "%d", count);
    environment_set(environment, name, text);
}

/* What an enclosing step, or the job's own shape, would pass on to a step of ours; and what would keep the
 * step's output from us. SLURM_STEPMGR stays: it tells srun whom to ask for steps. */
static const char *const inherited_options[] = {
    "SLURM_CPU_BIND",       "SLURM_CPUS_PER_TASK=", "SRUN_CPUS_PER_TASK=",
    "SLURM_TRES_PER_TASK=", "SLURM_DISTRIBUTION=",  "SLURM_STEP_",
    "SLURM_STEPID=",        "SLURM_HOSTFILE=",      "PMI_",
    "PMIX_RANK=",           "PMIX_NAMESPACE=",      "PMIX_SERVER_",
    "SLURM_LABELIO=",       "SLURM_STDOUTMODE=",    "SLURM_STDERRMODE=",
    "SRUN_OUTPUT=",         "SRUN_ERROR=",          NULL,
};

void slurm_narrow(const struct allocation *allocation, const struct shape *shape, struct strlist *environment)
{
    char *hosts = strlist_join(&(struct strlist){ allocation->hosts.items, (size_t)shape->nodes }, ",");
    char *tasks = xformat("%d(x%d)", shape->ranks_per_node, shape->nodes);

    environment_drop(environment, inherited_options);
    environment_set(environment, "SLURM_OVERLAP", "1");
    if ((size_t)shape->nodes < allocation->hosts.count || !environment_get(environment, "SLURM_NODELIST")) {
        environment_set(environment, "SLURM_NODELIST", hosts);
        environment_set(environment, "SLURM_JOB_NODELIST", hosts);
    }
    environment_set(environment, "SLURM_JOBID", allocation->job); /* the spelling that mpiexec looks for */
    environment_set(environment, "SLURM_TASKS_PER_NODE", tasks);
    count_set(environment, "SLURM_NNODES", shape->nodes);
    count_set(environment, "SLURM_JOB_NUM_NODES", shape->nodes);
    count_set(environment, "SLURM_NTASKS", shape_ranks(shape));
    count_set(environment, "SLURM_NPROCS", shape_ranks(shape));
    environment_set(environment, "SLURM_NTASKS_PER_NODE", NULL);
    free(tasks);
    free(hosts);
}

void slurm_reach(const struct allocation *allocation, int nodes, struct strlist *argv,
                 struct strlist *environment)
{
    slurm_narrow(allocation, &(struct shape){ nodes, 1, 1, 0, BUFFERS_HOST }, environment);
    /* srun refuses a hint beside --cpu-bind. The others would give the one task only a part of its node. */
    environment_drop(environment, (const char *const[]){ "SLURM_HINT=", "SLURM_EXACT=", "SLURM_EXCLUSIVE=",
                                                         "SLURM_CPUS_PER_GPU=", NULL });
    strlist_split(argv, "srun --mpi=none --cpu-bind=none --export=ALL --ntasks-per-node=1", " ");
    strlist_addf(argv, "--nodes=%d", nodes);
    strlist_addf(argv, "--ntasks=%d", nodes);
}

/* Slurm knows which srun began a step, also where that was started by mpiexec. */
static bool step_is_ours(const char *step)
{
    static const char label[] = "SrunHost:Pid=";
    struct strlist lines = { 0 };
    struct error already_gone;
    char here[HOST_NAME_MAX + 1] = "";

    /* "12.3", but not "12.batch" or "12.extern". */
    if (!strchr(step, '.') || step[strspn(step, "0123456789._+")])
        return false;
    SLURM_ASK(&lines, &already_gone, "scontrol", "--oneliner", "show", "step", step);
    gethostname(here, sizeof here);
    const char *host = lines.count ? strstr(lines.items[0], label) : NULL;
    const char *pid = host ? strchr(host += strlen(label), ':') : NULL;
    const size_t length = strcspn(here, ".");
    const bool is_ours = pid && strcspn(host, ".:") == length && !strncmp(host, here, length) &&
                         process_was_ours((pid_t)strtol(pid + 1, NULL, 10));

    strlist_clear(&lines);
    return is_ours;
}

int slurm_settle(const struct allocation *allocation, struct error *err)
{
    const double deadline = monotonic_seconds() + SETTLE_TIMEOUT_S;
    int rc = 0;

    for (bool any_left = true; any_left && !rc;) {
        struct strlist steps = { 0 };
        struct error already_gone;

        rc = job_list(allocation->job, "--steps", "--format=%i", &steps, err);
        any_left = false;
        for (size_t i = 0; i < steps.count && !rc; i++) {
            if (!step_is_ours(steps.items[i]))
                continue;
            any_left = true;
            if (monotonic_seconds() > deadline)
                rc =
                    fail(err, "step %s does not end, so later timings would be disturbed; a node may be down",
                         steps.items[i]);
            else
                SLURM_ASK(NULL, &already_gone, "scancel", "--signal=KILL", steps.items[i]);
        }
        strlist_clear(&steps);
        poll(NULL, 0, any_left ? SETTLE_POLL_MS : 0);
    }
    return rc;
}

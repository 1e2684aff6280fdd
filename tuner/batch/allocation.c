#include "tuner/batch/allocation.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/json.h"
#include "tuner/batch/slurm.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#define DESCRIPTION_PATH "%s/node-%s.json"

enum { DESCRIBE_TIMEOUT_S = 300, SETTLE_TIMEOUT_S = 120, SETTLE_POLL_MS = 500, MOST_NODE_BYTES = 1 << 20 };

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
static int hosts_list(const char *job, struct strlist *hosts, struct error *err)
{
    struct strlist lines = { 0 };
    int rc = job_list(job, "--states=RUNNING", "--format=%i %N", &lines, err);
    const char *line = lines.count ? lines.items[lines.count - 1] : "", *nodes = strchr(line, ' ');

    if (!rc && !nodes)
        rc = fail(err, "it is not running");
    else if (!rc && line[strcspn(line, "+ ")] == '+')
        rc = fail(err, "it is heterogeneous; measure each kind of node in a job of its own");
    else if (!rc)
        rc = SLURM_ASK(hosts, err, "scontrol", "show", "hostnames", nodes + 1);
    strlist_clear(&lines);
    return rc;
}

int allocation_discover(struct allocation *allocation, struct error *err)
{
    allocation->job = slurm_job_id();
    allocation->origin = allocation->job ? xformat("job-%s", allocation->job) : xstrdup("local");
    if (!allocation->job) {
        strlist_add(&allocation->hosts, "localhost");
        return 0;
    }
    return hosts_list(allocation->job, &allocation->hosts, err)
               ? fail_within(err, "cannot use job %s, which SLURM_JOB_ID names", allocation->job)
               : 0;
}

int allocation_describe_this_node(char *const *arguments, struct error *err)
{
    const char *scratch = arguments[0], *host = getenv("SLURMD_NODENAME");
    struct node node = { 0 };

    if (!host)
        return fail_input(err, "this command is for mpituner's own job steps; see `mpituner --help`");
    char *path = xformat(DESCRIPTION_PATH, scratch, host);
    const int rc = node_describe_local(&node, err) ? -1 : json_save(node_to_json(&node), path, err);
    free(path);
    node_clear(&node);
    return rc;
}

static int description_read(const char *scratch, const char *host, struct node *node, struct error *err)
{
    char *path = xformat(DESCRIPTION_PATH, scratch, host);
    cJSON *object = json_load(path, MOST_NODE_BYTES, err);
    const int rc = !object ? -1 : node_from_json(object, node) ? 0 : fail(err, "%s is damaged", path);

    cJSON_Delete(object);
    free(path);
    return rc;
}

int allocation_describe(struct allocation *allocation, const char *scratch, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };

    if (!allocation->job)
        return node_describe_local(ARRAY_APPEND(allocation->nodes), err);
    environment_inherit(&environment);
    allocation_reach(allocation, (int)allocation->hosts.count, &argv, &environment);
    strlist_take(&argv, program_self());
    strlist_add(&argv, DESCRIBE_NODE_COMMAND);
    strlist_add(&argv, scratch);
    int rc = process_capture(&argv, &environment, DESCRIBE_TIMEOUT_S, NULL, NULL, err);
    for (size_t i = 0; i < allocation->hosts.count && !rc; i++)
        rc = description_read(scratch, allocation->hosts.items[i], ARRAY_APPEND(allocation->nodes), err);
    strlist_clear(&argv);
    strlist_clear(&environment);
    if (rc && !process_interrupted())
        fail(err,
             "cannot survey the job's nodes, which must all reach mpituner and the sweep's directory: %s",
             err->text);
    return rc;
}

void allocation_clear(struct allocation *allocation)
{
    nodes_clear(&allocation->nodes);
    strlist_clear(&allocation->hosts);
    free(allocation->origin);
    *allocation = (struct allocation){ 0 };
}

int allocation_cores_per_node(const struct allocation *allocation)
{
    int fewest = INT_MAX;

    ARRAY_FOREACH (const struct node, node, allocation->nodes) {
        const int cores = node_count_allowed(node, LEVEL_CORE);

        fewest = cores < fewest ? cores : fewest;
    }
    return fewest;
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

void allocation_narrow(const struct allocation *allocation, const struct shape *shape,
                       struct strlist *environment)
{
    if (!allocation->job)
        return;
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

void allocation_reach(const struct allocation *allocation, int nodes, struct strlist *argv,
                      struct strlist *environment)
{
    if (!allocation->job)
        return;
    allocation_narrow(allocation, &(struct shape){ nodes, 1, 1, 0 }, environment);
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

int allocation_settle(const struct allocation *allocation, struct error *err)
{
    const double deadline = monotonic_seconds() + SETTLE_TIMEOUT_S;
    int rc = 0;

    for (bool any_left = allocation->job != NULL; any_left && !rc;) {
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

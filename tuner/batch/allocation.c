#include "tuner/batch/allocation.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/json.h"
#include "tuner/batch/scheduler.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/topology/interconnect.h"

#define DESCRIPTION_PATH "%s/node-%s.json"
#define HOST_FROM_VARIABLE "-"

enum { DESCRIBE_TIMEOUT_S = 300, ROLL_CALL_TIMEOUT_S = 60, MOST_NODE_BYTES = 1 << 20 };

int allocation_discover(struct allocation *allocation, struct error *err)
{
    const struct scheduler *scheduler = allocation->scheduler = scheduler_of_job();

    if (!scheduler) {
        allocation->origin = xstrdup("local");
        strlist_add(&allocation->hosts, "localhost");
        return 0;
    }
    allocation->job = scheduler->job_id();
    allocation->origin = xformat("job-%s", allocation->job);
    return scheduler->discover(allocation, err) ? fail_within(err, "cannot use job %s, which %s names",
                                                              allocation->job, scheduler->job_variable)
                                                : 0;
}

int allocation_describe_this_node(char *const *arguments, struct error *err)
{
    const char *scratch = arguments[0], *host = arguments[1];
    struct node node = { 0 };

    if (same_text(host, HOST_FROM_VARIABLE)) {
        const struct scheduler *scheduler = scheduler_of_job();

        host = scheduler && scheduler->node_variable ? getenv(scheduler->node_variable) : NULL;
    }
    if (!host)
        return fail_input(err, "this command is for mpituner's own job steps; see `mpituner --help`");
    char *path = xformat(DESCRIPTION_PATH, scratch, host);
    node.interconnect = interconnect_describe(SYSFS_CLASSES);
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

/* On all nodes if the scheduler can do that at once, or else on this one of them. */
static int description_order(const struct allocation *allocation, size_t node, struct error *err)
{
    const struct scheduler *scheduler = allocation->scheduler;
    struct strlist command = { 0 }, argv = { 0 }, environment = { 0 };

    environment_inherit(&environment);
    strlist_take(&command, program_self());
    strlist_add(&command, DESCRIBE_NODE_COMMAND);
    strlist_add(&command, allocation->scratch);
    strlist_add(&command, scheduler->reach ? HOST_FROM_VARIABLE : allocation->hosts.items[node]);
    allocation_reach(allocation, (int)allocation->hosts.count, &argv, &environment);
    if (node)
        scheduler->reach_one(allocation, node, &command, &argv);
    else
        strlist_add_all(&argv, &command);
    const int rc = process_capture(&argv, &environment, DESCRIBE_TIMEOUT_S, NULL, NULL, err);
    strlist_clear(&command);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

int allocation_describe(struct allocation *allocation, const char *scratch, struct error *err)
{
    int rc = 0;

    if (!allocation->job)
        return node_describe_local(ARRAY_APPEND(allocation->nodes), err);
    allocation->scratch = path_absolute(scratch);
    for (size_t i = 0; i < (allocation->scheduler->reach ? 1 : allocation->hosts.count) && !rc; i++)
        rc = description_order(allocation, i, err);
    for (size_t i = 0; i < allocation->hosts.count && !rc; i++)
        rc = description_read(scratch, allocation->hosts.items[i], ARRAY_APPEND(allocation->nodes), err);
    if (rc && !process_interrupted())
        fail(err,
             "cannot examine the job's nodes, which must all reach mpituner and the sweep's directory: %s",
             err->text);
    return rc;
}

void allocation_clear(struct allocation *allocation)
{
    nodes_clear(&allocation->nodes);
    strlist_clear(&allocation->hosts);
    free(allocation->origin);
    free(allocation->scratch);
    free(allocation->slots.items);
    *allocation = (struct allocation){ 0 };
}

void allocation_add_slots(struct allocation *allocation, const char *host, long slots)
{
    size_t i = allocation->hosts.count;

    while (i && !same_text(allocation->hosts.items[i - 1], host)) /* most often the last */
        i--;
    if (!i) {
        strlist_add(&allocation->hosts, host);
        (void)ARRAY_APPEND(allocation->slots);
        i = allocation->hosts.count;
    }
    const long sum = allocation->slots.items[i - 1] + (slots < 1            ? 1
                                                       : slots < MOST_RANKS ? slots
                                                                            : MOST_RANKS);
    allocation->slots.items[i - 1] = sum < MOST_RANKS ? (int)sum : MOST_RANKS;
}

int allocation_fewest_slots(const struct allocation *allocation, int nodes)
{
    int fewest = INT_MAX;

    for (size_t i = 0; i < allocation->slots.count && i < (size_t)nodes; i++)
        fewest = allocation->slots.items[i] < fewest ? allocation->slots.items[i] : fewest;
    return fewest;
}

int allocation_check_shape(const struct allocation *allocation, const struct shape *shape, struct error *err)
{
    const int slots = allocation_fewest_slots(allocation, shape->nodes),
              wanted = shape->ranks_per_node * shape->threads_per_rank;

    if (wanted <= slots)
        return shape_check_limit(shape, err);
    return fail_input(err,
                      "%s needs %d slots on each node, but %s gave this job only %d on one; ask for more, "
                      "spread evenly, or plan for fewer ranks",
                      shape_format(shape).text, wanted, allocation->scheduler->title, slots);
}

int allocation_most_launches(const struct allocation *allocation, const struct shape *shape)
{
    return allocation->job && allocation->scheduler->most_launches
               ? allocation->scheduler->most_launches(allocation, shape)
               : INT_MAX;
}

char *allocation_remark_on_idle_nodes(size_t used, bool by_mpiexec)
{
    const struct scheduler *scheduler = scheduler_of_job();
    struct allocation allocation = { 0 };
    struct error unknown;
    char *remark = NULL;

    if (scheduler && (by_mpiexec || !scheduler->launcher) && !allocation_discover(&allocation, &unknown) &&
        used < allocation.hosts.count)
        remark =
            xformat("The ranks ran on %zu of this job's %zu nodes. Unless that was meant, give the launcher "
                    "more ranks or the job's hosts: it may have been built without support for %s.",
                    used, allocation.hosts.count, scheduler->title);
    allocation_clear(&allocation);
    return remark;
}

int allocation_cores_per_node(const struct allocation *allocation)
{
    int fewest = allocation_fewest_slots(allocation, INT_MAX);

    ARRAY_FOREACH (const struct node, node, allocation->nodes) {
        const int cores = node_count_allowed(node, LEVEL_CORE);

        fewest = cores < fewest ? cores : fewest;
    }
    return fewest;
}

void allocation_narrow(const struct allocation *allocation, const struct shape *shape,
                       struct strlist *environment)
{
    if (allocation->job)
        allocation->scheduler->narrow(allocation, shape, environment);
}

void allocation_reach(const struct allocation *allocation, int nodes, struct strlist *argv,
                      struct strlist *environment)
{
    if (allocation->job && allocation->scheduler->reach)
        allocation->scheduler->reach(allocation, nodes, argv, environment);
}

int allocation_roll_call(const struct allocation *allocation, int nodes, struct error *err)
{
    if (!allocation->job || !allocation->scheduler->lost_node_pattern || nodes < 2)
        return 0;
    struct strlist argv = { 0 }, environment = { 0 }, lines = { 0 };
    const struct process process = { .argv = &argv,
                                     .environment = &environment,
                                     .timeout_s = ROLL_CALL_TIMEOUT_S };
    char *output;

    environment_inherit(&environment);
    allocation_reach(allocation, nodes, &argv, &environment);
    strlist_add(&argv, "true");
    int rc = process_collect(&process, &(struct process_result){ 0 }, &output, NULL, err);

    strlist_split(&lines, output, "\r\n");
    for (size_t i = 0; i < lines.count && !rc; i++)
        if (!fnmatch(allocation->scheduler->lost_node_pattern, lines.items[i], 0))
            rc = fail(err, "a node of the job is down: %.300s", lines.items[i]);
    free(output);
    strlist_clear(&lines);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

int allocation_settle(const struct allocation *allocation, struct error *err)
{
    return allocation->job && allocation->scheduler->settle ? allocation->scheduler->settle(allocation, err)
                                                            : 0;
}

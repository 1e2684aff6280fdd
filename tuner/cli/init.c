#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/os/process.h"
#include "tuner/sweep/discovery.h"
#include "tuner/sweep/guidance.h"
#include "tuner/sweep/sweep.h"
#include "tuner/topology/offer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LADDER_NODES = 16 };

struct init_config {
    struct plan_options plan;
};

static const struct option_spec options[] = {
    OPTIONS_OF_PLAN(struct init_config),
    OPTIONS_OF_TUNING(struct init_config),
    OPTIONS_OF_JOBS(struct init_config),
    { 0 },
};

static cJSON *list_at(cJSON *object, const char *key)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(object, key);

    return list ? list : cJSON_AddArrayToObject(object, key);
}

static cJSON *vary_fitted(const struct space *space)
{
    cJSON *vary = checked(cJSON_CreateObject()), *env = checked(cJSON_CreateObject());

    ARRAY_FOREACH (const struct setting, setting, space->settings)
        if (!tunable_find(setting->name))
            cJSON_AddItemToArray(list_at(setting->knob == KNOB_VARIABLE ? env : vary, setting->name),
                                 setting->value ? cJSON_CreateString(setting->value) : cJSON_CreateNull());
    cJSON_AddTrueToObject(env, "all");
    cJSON_AddItemToObject(vary, "env", env);
    json_add_text(vary, "algorithms", space->algorithms.count ? "all" : "none");
    return vary;
}

/* Advice carries over to neighbouring node counts, so doubling is fine enough. */
static void ladder_propose(int at_hand, struct plan_options *keys)
{
    if (keys->nodes.count || keys->profile)
        return;
    for (int nodes = 1; nodes == 1 || (nodes <= at_hand && nodes <= LONGEST_LADDER_NODES); nodes *= 2)
        *ARRAY_APPEND(keys->nodes) = nodes;
}

/* Without a launch, it is not known whether the library handles them. */
static void gpus_suggest(size_t count)
{
    if (count)
        fprintf(stderr,
                "These nodes have GPUs. To tune GPU buffers too, add to the plan (with \"rocm\" for AMD's):\n"
                "  \"gpus_per_node\": [%zu], \"buffers\": [\"host\", \"cuda\"]\n",
                count);
}

/* The compute nodes may differ from this one, so the ranks and what to vary are left for each job to find. */
static int cluster_fit(struct plan_options *keys, cJSON *more, double *most_budget_s, struct error *err)
{
    const struct scheduler *scheduler = scheduler_choose(NULL, NULL, err);
    struct cluster cluster = { .keys = scheduler ? checked(cJSON_AddObjectToObject(more, scheduler->name))
                                                 : NULL };

    if (!scheduler || scheduler->cluster_describe(&cluster, err))
        return -1;
    ladder_propose(cluster.nodes, keys);
    if (cluster.longest_job_s > 0)
        *most_budget_s = job_budget_within(cluster.longest_job_s);
    if (cluster.cores_per_node && !keys->ranks_per_node.count && !keys->profile)
        *ARRAY_APPEND(keys->ranks_per_node) = cluster.cores_per_node;
    gpus_suggest((size_t)cluster.gpus_per_node);
    return 0;
}

static void local_gpus_suggest(void)
{
    struct node node = { 0 };
    struct devices devices = { 0 };
    struct offer offer = { 0 };
    struct error unseen;

    if (!devices_describe(NULL, &node, &devices, &unseen))
        offer_make(&devices, NULL, &offer);
    gpus_suggest(offer.gpus.count);
    offer_clear(&offer);
    devices_clear(&devices);
    node_clear(&node);
}

/* Returns whether GPU buffers work. The ranks then follow from the GPUs, and what to vary from the buffers.
 */
static bool gpus_propose(const struct bench_runner *runner, cJSON *more)
{
    const char *const kinds[] = { buffers_names[BUFFERS_HOST], buffers_names[runner->gpus] };
    const int count = json_count(runner->found.output.run, "gpu_count", 1);

    if (runner->gpu_benchmarks.count) {
        cJSON_AddItemToObject(more, "gpus_per_node", cJSON_CreateIntArray(&count, 1));
        cJSON_AddItemToObject(more, "buffers", cJSON_CreateStringArray(kinds, COUNT_OF(kinds)));
    } else if (runner->gpus)
        fputs("There are GPUs, but no message passed between them; `mpituner check` says why.\n", stderr);
    return runner->gpu_benchmarks.count > 0;
}

/* With one library, it also spells out the ranks and what would be varied. */
static int nodes_fit(struct plan_options *keys, cJSON *more, struct error *err)
{
    struct progress progress = progress_create(stderr);
    struct allocation allocation = { 0 };
    const int rc = allocation_discover(&allocation, err), at_hand = (int)allocation.hosts.count;

    allocation_clear(&allocation);
    ladder_propose(at_hand, keys);
    if (rc || keys->libraries.count > 1 || keys->profile || keys->varies_nothing ||
        keys->nodes.items[keys->nodes.count - 1] != at_hand) {
        local_gpus_suggest();
        return rc;
    }
    struct plan *plan = plan_with_options(NULL, keys, err);
    struct sweep *sweep =
        plan ? sweep_open(&(struct sweep_request){ .plan = plan, .nodes = at_hand, .progress = &progress },
                          err)
             : NULL;

    const struct target_run *run = sweep ? &sweep->runs.items[sweep->runs.count - 1] : NULL;

    if (run && !gpus_propose(run->runner, more)) {
        if (!keys->ranks_per_node.count)
            *ARRAY_APPEND(keys->ranks_per_node) = run->shape.ranks_per_node;
        cJSON_AddItemToObject(more, "vary", vary_fitted(&run->space));
    }
    sweep_close(sweep);
    plan_destroy(plan);
    return more->child ? 0 : -1;
}

/* Where there is none, the search for the plan's default library says why. */
static int libraries_propose(struct plan_options *keys, struct error *err)
{
    struct toolchain toolchain = { 0 };

    if (keys->libraries.count)
        return 0;
    libraries_discover(&keys->libraries);
    if (keys->libraries.count > 1)
        fprintf(stderr, "Found %zu libraries. To tune fewer, name them with --mpi or --module.\n",
                keys->libraries.count);
    const int rc = keys->libraries.count ? 0 : toolchain_find(&(struct library_entry){ 0 }, &toolchain, err);
    toolchain_clear(&toolchain);
    return process_interrupted() ? fail(err, "interrupted") : rc;
}

/* Adds the keys that `object` lacks. Either may be NULL. */
static void keys_complete(cJSON *object, const cJSON *more)
{
    for (const cJSON *key = object && more ? more->child : NULL; key; key = key->next)
        if (!json_get(object, key->string))
            cJSON_AddItemToObject(object, key->string, cJSON_Duplicate(key, true));
}

/* Spells out the defaults too, to be edited. `more` holds the keys that no option stands for. */
static cJSON *plan_spell(struct plan_options keys, const cJSON *more, double most_budget_s, struct error *err)
{
    struct plan *plan = plan_open(NULL, &keys, err);
    cJSON *root = plan ? checked(cJSON_CreateObject()) : NULL;

    if (plan && !keys.profile) {
        keys.benchmarks = plan->benchmarks;
        keys.sizes = plan->sizes;
    }
    keys.scheduler = plan ? plan->scheduler : NULL;
    if (plan)
        plan_options_apply(&keys, root);
    /* The libraries share it. */
    if (plan && !(keys.budget_s > 0))
        json_add_text(
            root, "budget",
            duration_format(fmin(plan->budget_s * (double)plan->libraries.count, most_budget_s)).text);
    if (plan && keys.scheduler)
        keys_complete(cJSON_GetObjectItem(root, keys.scheduler), json_get(more, keys.scheduler));
    keys_complete(root, more);
    plan_destroy(plan);
    return root;
}

static void key_write(const char *key, FILE *out)
{
    cJSON *text = checked(cJSON_CreateString(key));
    char *quoted = checked(cJSON_PrintUnformatted(text));

    fprintf(out, "%s: ", quoted);
    free(quoted);
    cJSON_Delete(text);
}

/* A key a line, but a list stays on its key's line with all that it holds. */
/* NOLINTNEXTLINE(misc-no-recursion): a plan is three levels deep */
static void compact_write(const cJSON *value, int indent, bool is_in_list, FILE *out)
{
    const bool is_object = cJSON_IsObject(value), has_lines = is_object && !is_in_list;

    if (!value->child) {
        char *text = checked(cJSON_PrintUnformatted(value));

        fputs(text, out);
        free(text);
        return;
    }
    fputc(is_object ? '{' : '[', out);
    for (const cJSON *item = value->child; item; item = item->next) {
        if (has_lines)
            fprintf(out, "\n%*s", indent + 2, "");
        if (is_object)
            key_write(item->string, out);
        compact_write(item, indent + 2, !has_lines, out);
        if (item->next)
            fputs(has_lines ? "," : ", ", out);
    }
    if (has_lines)
        fprintf(out, "\n%*s", indent, "");
    fputc(is_object ? '}' : ']', out);
}

static int init_run(const void *config, const struct strlist *operands, struct error *err)
{
    static struct plan_options keys;
    cJSON *more = checked(cJSON_CreateObject());
    double most_budget_s = INFINITY;

    (void)operands;
    keys = ((const struct init_config *)config)->plan;
    process_catch_signals();
    const bool failed = libraries_propose(&keys, err) ||
                        (scheduler_of_login_node() ? cluster_fit(&keys, more, &most_budget_s, err)
                                                   : nodes_fit(&keys, more, err));
    cJSON *plan = failed ? NULL : plan_spell(keys, more, most_budget_s, err);

    cJSON_Delete(more);
    if (!plan)
        return -1;
    compact_write(plan, 0, false, stdout);
    putchar('\n');
    cJSON_Delete(plan);
    return EXIT_DONE;
}

const struct command init_command = {
    { .name = "mpituner init",
      .usage = "[OPTIONS]",
      .summary = "Print a plan fitted to what is found here.",
      .example = "mpituner init > plan.json",
      .options = options },
    sizeof(struct init_config),
    0,
    0,
    .run = init_run,
};

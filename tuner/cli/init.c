#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/os/process.h"
#include "tuner/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

static const struct option_spec options[] = { { 0 } };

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

/* `name` may be NULL. */
static cJSON *plan_start(const char *name, const struct toolchain *toolchain, int nodes)
{
    cJSON *plan = checked(cJSON_CreateObject()), *library = json_append_object(list_at(plan, "mpi"));

    if (name)
        json_add_text(library, "name", name);
    if (toolchain->mpicc)
        json_add_text(library, "mpicc", toolchain->mpicc);
    if (toolchain->launcher_program)
        json_add_text(library, "mpiexec", toolchain->launcher_program);
    cJSON_AddItemToObject(plan, "nodes", cJSON_CreateIntArray(&nodes, 1));
    return plan;
}

static void workload_add(const struct plan *defaults, cJSON *plan)
{
    cJSON_AddItemToObject(plan, "benchmarks", json_from_strings(&defaults->benchmarks));
    json_take_text(plan, "sizes", sizes_text(&defaults->sizes));
    json_add_text(plan, "budget", duration_format(defaults->budget_s).text);
}

static cJSON *plan_for_these_nodes(const struct plan *defaults, struct error *err)
{
    struct progress progress = progress_create(stderr);
    struct sweep *sweep = sweep_open(&(struct sweep_request){ .plan = defaults, .progress = &progress }, err);

    if (!sweep)
        return NULL;
    const struct target_run *run = sweep->runs.items;
    cJSON *plan = plan_start(run->mpi, run->runner->toolchain, run->shape.nodes);
    cJSON_AddItemToObject(plan, "ranks_per_node", cJSON_CreateIntArray(&run->shape.ranks_per_node, 1));
    workload_add(defaults, plan);
    cJSON_AddItemToObject(plan, "vary", vary_fitted(&run->space));
    sweep_close(sweep);
    return plan;
}

/* The compute nodes may differ from this one, so the ranks and what to vary are left for each job to find. */
static cJSON *plan_for_cluster(const struct plan *defaults, struct error *err)
{
    const struct scheduler *scheduler = scheduler_choose(NULL, NULL, err);
    struct cluster cluster = { .keys = checked(cJSON_CreateObject()) };
    struct toolchain toolchain = { 0 };
    cJSON *plan = NULL;

    if (scheduler && !toolchain_find(defaults->libraries.items, &toolchain, err) &&
        !scheduler->cluster_describe(&cluster, err)) {
        plan = plan_start(NULL, &toolchain, cluster.nodes > 1 ? 2 : 1);
        if (cluster.cores_per_node)
            cJSON_AddItemToObject(plan, "ranks_per_node", cJSON_CreateIntArray(&cluster.cores_per_node, 1));
        workload_add(defaults, plan);
        cJSON_AddItemToObject(plan, scheduler->name, cJSON_Duplicate(cluster.keys, true));
    }
    cJSON_Delete(cluster.keys);
    toolchain_clear(&toolchain);
    return plan;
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
    struct plan *defaults = plan_parse("{}", err);

    (void)config;
    (void)operands;
    process_catch_signals();
    cJSON *plan =
        scheduler_of_login_node() ? plan_for_cluster(defaults, err) : plan_for_these_nodes(defaults, err);
    plan_destroy(defaults);
    if (!plan)
        return -1;
    compact_write(plan, 0, false, stdout);
    putchar('\n');
    cJSON_Delete(plan);
    return EXIT_DONE;
}

const struct command init_command = {
    { .name = "mpituner init",
      .usage = "",
      .summary = "Print a plan fitted to what is found here.",
      .example = "mpituner init > plan.json",
      .options = options },
    1,
    0,
    0,
    .run = init_run,
};

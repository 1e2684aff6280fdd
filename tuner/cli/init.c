#include "tuner/cli/command.h"
#include "tuner/launch/process.h"
#include "tuner/search/sweep.h"

#include <stdlib.h>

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
        cJSON_AddItemToArray(list_at(setting->knob == KNOB_VARIABLE ? env : vary, setting->name),
                             setting->value ? cJSON_CreateString(setting->value) : cJSON_CreateNull());
    cJSON_AddItemToObject(vary, "env", env);
    json_add_text(vary, "algorithms", space->algorithms.count ? "all" : "none");
    return vary;
}

static cJSON *plan_fitted(const struct plan *defaults, const struct contest *contest)
{
    const struct toolchain *toolchain = contest->runner->toolchain;
    cJSON *plan = checked(cJSON_CreateObject()), *library = json_append_object(list_at(plan, "mpi"));
    char *sizes = sizes_text(&defaults->sizes);

    json_add_text(library, "name", contest->mpi);
    if (toolchain->mpicc)
        json_add_text(library, "mpicc", toolchain->mpicc);
    json_add_text(library, "mpiexec", toolchain->launcher_program);
    cJSON_AddItemToObject(plan, "nodes", cJSON_CreateIntArray(&contest->shape.nodes, 1));
    cJSON_AddItemToObject(plan, "ranks_per_node", cJSON_CreateIntArray(&contest->shape.ranks_per_node, 1));
    cJSON_AddItemToObject(plan, "benchmarks", json_from_strings(&defaults->benchmarks));
    json_add_text(plan, "sizes", sizes);
    cJSON_AddItemToObject(plan, "vary", vary_fitted(&contest->space));
    json_add_text(plan, "budget", duration_format(defaults->budget_s).text);
    free(sizes);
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
    struct progress progress = progress_create(stderr);

    (void)config;
    (void)operands;
    process_catch_signals();
    struct sweep *sweep = sweep_open(&(struct sweep_request){ .plan = defaults, .progress = &progress }, err);
    const int rc = sweep ? EXIT_DONE : -1;
    if (sweep) {
        cJSON *plan = plan_fitted(defaults, sweep->contests.items);

        compact_write(plan, 0, false, stdout);
        putchar('\n');
        cJSON_Delete(plan);
    }
    sweep_close(sweep);
    plan_destroy(defaults);
    return rc;
}

const struct command init_command = {
    { "mpituner init", "", "Print a plan fitted to what is found here.", "mpituner init > plan.json",
      options },
    1,
    0,
    0,
    init_run,
};

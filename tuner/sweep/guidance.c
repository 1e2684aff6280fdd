#include "tuner/sweep/guidance.h"

#include "common/file.h"
#include "tuner/analysis/profile_demand.h"
#include "tuner/batch/scheduler.h"

#include <math.h>
#include <stdlib.h>

static void key_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObject(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static void path_set(cJSON *object, const char *key, const char *path)
{
    char *absolute = path_absolute(path);

    key_set(object, key, cJSON_CreateString(absolute));
    free(absolute);
}

/* Whatever the plan leaves open follows from the profile, and never from the allocation. */
static void shape_complete(cJSON *root, const struct plan *given, const struct profile *profile)
{
    const double ranks = profile->ranks, nodes = given->nodes.count ? given->nodes.items[0]
                                                 : given->ranks_per_node.count
                                                     ? ceil(ranks / given->ranks_per_node.items[0])
                                                     : profile->nodes;

    if (!given->nodes.count)
        key_set(root, "nodes", cJSON_CreateNumber(nodes));
    if (!given->ranks_per_node.count)
        key_set(root, "ranks_per_node", cJSON_CreateNumber(ceil(ranks / nodes)));
    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        if (call->buffers && !given->buffers.count)
            key_set(root, "buffers", cJSON_CreateString(buffers_names[call->buffers]));
}

static struct plan *plan_anchor(const struct plan *given, const struct profile *profile, struct error *err)
{
    cJSON *root = checked(json_parse(given->text, err));
    struct text text;

    if (plan_has_application(given))
        path_set(cJSON_GetObjectItem(root, "application"), "workdir",
                 given->application.workdir ? given->application.workdir : ".");
    if (profile) {
        path_set(root, "profile", given->profile);
        shape_complete(root, given, profile);
    }
    json_write_indented(root, text_open(&text));
    char *anchored = text_close(&text);
    struct plan *plan = plan_parse(anchored, err);

    if (plan)
        plan->path = xstrdup(given->path);
    free(anchored);
    return plan;
}

static int shapes_check(const struct plan *plan, const struct profile *profile, struct error *err)
{
    if (profile->ranks < 2)
        return fail_input(err, "profile: it is of one rank, which has nobody to talk to");
    ARRAY_FOREACH (const int, nodes, plan->nodes)
        ARRAY_FOREACH (const int, ranks, plan->ranks_per_node)
            if (*nodes * *ranks != profile->ranks)
                return fail_input(err,
                                  "profile: it holds for %d ranks, but %s makes %d; give one \"nodes\" and "
                                  "one \"ranks_per_node\" that make as many, or profile a job of that size",
                                  profile->ranks,
                                  shape_format(&(struct shape){ *nodes, *ranks, 1, 0, BUFFERS_HOST }).text,
                                  *nodes * *ranks);
    return 0;
}

static void demand_apply(struct plan *plan, const struct profile *profile)
{
    plan->demand = profile_demand(profile);
    strlist_clear(&plan->benchmarks);
    sizes_clear(&plan->sizes);
    ARRAY_FOREACH (const struct demand_cell, cell, plan->demand.cells) {
        strlist_add_once(&plan->benchmarks, cell->benchmark);
        sizes_add(&plan->sizes, cell->bytes ? cell->bytes : sizeof(double));
    }
}

struct plan *plan_open(const char *path, const struct plan_options *options, struct error *err)
{
    struct plan_options placed = options ? *options : (struct plan_options){ 0 };
    const struct scheduler *here =
        placed.partition || placed.account ? scheduler_choose(NULL, NULL, err) : NULL;

    placed.scheduler = here ? here->name : NULL;
    struct plan *given = plan_with_options(path, options ? &placed : NULL, err), *plan = NULL;

    if (!given || !(given->profile || plan_has_application(given)))
        return given;
    struct profile *profile = given->profile ? profile_load(given->profile, err) : NULL;

    if (profile || !given->profile)
        plan = plan_anchor(given, profile, err);
    if (plan && profile && shapes_check(plan, profile, err)) {
        plan_destroy(plan);
        plan = NULL;
    }
    if (plan && profile)
        demand_apply(plan, profile);
    if (!plan)
        plan_blame(given, err);
    profile_destroy(profile);
    plan_destroy(given);
    return plan;
}

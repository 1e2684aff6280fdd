/* The recipe of a candidate on a bench_runner's system. */
#include "tuner/launch/bench_runner.h"

#include <stdlib.h>

#include "tuner/batch/scheduler.h"
#include "tuner/model/tunables.h"
#include "tuner/mpi/romio.h"
#include "tuner/os/environment.h"
#include "tuner/store/directory.h"
#include "tuner/topology/offer.h"

static bool is_launched_by_scheduler(const struct bench_runner *runner)
{
    const struct scheduler *scheduler = runner->context->allocation->scheduler;

    return scheduler && same_text(scheduler->launcher, runner->launcher->name);
}

/* What a launch needs because it is part of a batch job. */
static void job_describe(const struct bench_runner *runner, struct recipe *recipe)
{
    const char *variable = runner->toolchain->launcher->pmi_library_variable;
    const struct scheduler *scheduler = runner->context->allocation->scheduler;

    scheduler_describe_job(scheduler, runner->context->plan, &runner->shape, recipe);
    if (!is_launched_by_scheduler(runner) && scheduler->mpiexec_prepare)
        scheduler->mpiexec_prepare(recipe);
    if (is_launched_by_scheduler(runner) && scheduler->pmi_library && variable &&
        !environment_get(&runner->base_environment, variable)) {
        char *library = scheduler->pmi_library();

        if (library)
            recipe_set(recipe, variable, library);
        free(library);
    }
}

/* Launchers bind differently by the job's size, and an unbound job would use cores that it is not charged
 * for. */
static bool study_binds(const struct bench_runner *runner)
{
    return plan_is_study(runner->context->plan) &&
           runner->shape.ranks_per_node * runner->shape.threads_per_rank <=
               allocation_cores_per_node(runner->context->allocation);
}

static void variables_describe(const struct bench_runner *runner, const struct candidate *candidate,
                               struct recipe *recipe)
{
    const struct plan *plan = runner->context->plan;
    char threads[16];

    snprintf(threads, sizeof threads, "%d", runner->shape.threads_per_rank);
    if (plan->threads_per_rank.count || plan_is_study(plan))
        recipe_set(recipe, "OMP_NUM_THREADS", threads);
    if (study_binds(runner) && runner->shape.threads_per_rank > 1) {
        recipe_set(recipe, "OMP_PLACES", "cores");
        recipe_set(recipe, "OMP_PROC_BIND", "close");
    }
    ARRAY_FOREACH (const struct setting, setting, plan->env)
        recipe_set(recipe, setting->name, setting->value);
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_VARIABLE)
            recipe_set(recipe, setting->name, setting->value);
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        const struct tunable *row = setting->value ? tunable_find(setting->name) : NULL;
        const char *companion = row ? row->companion.name : NULL;

        if (companion && !recipe_find(recipe, companion) &&
            !environment_get(&runner->base_environment, companion))
            recipe_set(recipe, companion, row->companion.value);
    }
}

/* A scheduler's launcher gives the GPUs that it is asked for. Others would show every shape all that there
 * are. */
static int gpus_limit(const struct bench_runner *runner, struct recipe *recipe, struct error *err)
{
    const size_t wanted = (size_t)runner->shape.gpus_per_node;
    const char *visible = environment_get(&runner->base_environment, CUDA_VISIBLE);
    struct strlist gpus = { 0 };

    if (!plan_is_study(runner->context->plan) || !wanted || is_launched_by_scheduler(runner))
        return 0;
    strlist_split(&gpus, visible ? visible : "", ",");
    while (!visible && gpus.count < wanted)
        strlist_addf(&gpus, "%zu", gpus.count);
    while (gpus.count > wanted)
        strlist_remove(&gpus, gpus.count - 1);
    char *list = strlist_join(&gpus, ",");
    const int rc = gpus.count < wanted ? fail_input(err,
                                                    "gpus_per_node is %zu, but " CUDA_VISIBLE
                                                    " names %zu; ask for more GPUs, or plan for fewer",
                                                    wanted, gpus.count)
                                       : 0;
    recipe_set(recipe, CUDA_VISIBLE, list);
    free(list);
    strlist_clear(&gpus);
    return rc;
}

static int build_describe(const struct bench_runner *runner, const struct candidate *candidate,
                          struct recipe *recipe, struct error *err)
{
    const struct setting *setting = candidate_find(candidate, KNOB_BUILD, NULL);
    const struct build *build =
        setting ? builds_find(&runner->toolchain->builds, setting->value) : runner->default_build;

    if (setting && (!build || build->failure))
        return fail_input(err, "this build is not there now");
    if (build)
        recipe_set(recipe, BUILD_VARIABLE, build->directory);
    return 0;
}

int bench_runner_recipe(struct runner *base, const struct candidate *candidate, struct recipe *recipe,
                        struct error *err)
{
    const struct bench_runner *runner = (struct bench_runner *)base;
    const struct launch_context *context = runner->context;
    struct launch_request request = { .version_text = runner->toolchain->launcher_version,
                                      .shape = &runner->shape,
                                      .placement = study_binds(runner)
                                                       ? (struct placement){ .binding = BIND_CORE }
                                                       : placement_of(candidate),
                                      .node = context->allocation->nodes.items,
                                      .platform = plan_platform(context->plan),
                                      .hosts = &context->allocation->hosts,
                                      .has_slot_per_thread =
                                          context->allocation->job &&
                                          context->allocation->scheduler->has_slot_per_thread,
                                      .plugin = runner->plugin,
                                      .bootstrap = scheduler_bootstrap(context->allocation->scheduler) };

    request.placement.order = &runner->order;
    if (request.placement.over_nodes == SPREAD_PROFILE && !runner->order.nodes)
        return fail_input(err, "the plan does not try a rank order");
    recipe->setup = xstrdup(runner->toolchain->setup);
    if (context->allocation->job)
        job_describe(runner, recipe);
    if (gpus_limit(runner, recipe, err) || build_describe(runner, candidate, recipe, err))
        return -1;
    variables_describe(runner, candidate, recipe);
    if (runner->family && runner->family->complete)
        runner->family->complete(&runner->library, candidate, recipe);
    strlist_add(&recipe->launch, is_launched_by_scheduler(runner) ? runner->launcher->name
                                                                  : runner->toolchain->launcher_program);
    if (romio_apply_hints(&runner->environment, ROMIO_SYSTEM_FILE, candidate, recipe, err) ||
        launcher_describe(runner->launcher, &request, recipe, err) ||
        (candidate_find(candidate, KNOB_ALGORITHM, NULL) &&
         runner->family->apply_rules(&runner->library, &runner->shape, candidate, recipe, err))) {
        err->exit_status = EXIT_BAD_INPUT;
        return -1;
    }
    strlist_add_all(&recipe->wrapper, &context->plan->wrapper);
    return tuning_files_store(context->tuning_directory, recipe, err);
}

#include "tuner/batch/scheduler.h"

#include <stdlib.h>

#include "common/file.h"
#include "tuner/model/paths.h"
#include "tuner/os/process.h"

static const struct scheduler *const schedulers[] = { &slurm_scheduler, NULL };

const struct scheduler *scheduler_named(const char *name)
{
    for (size_t i = 0; schedulers[i]; i++)
        if (same_text(schedulers[i]->name, name))
            return schedulers[i];
    return NULL;
}

const struct scheduler *scheduler_of_job(void)
{
    for (size_t i = 0; schedulers[i]; i++)
        if (schedulers[i]->job_id())
            return schedulers[i];
    return NULL;
}

static bool is_found(const char *program, const struct strlist *environment)
{
    char *path = program ? program_find(program, environment) : NULL;
    const bool found = path != NULL;

    free(path);
    return found;
}

const struct scheduler *scheduler_of_login_node(void)
{
    if (scheduler_of_job())
        return NULL;
    for (size_t i = 0; schedulers[i]; i++)
        if (is_found(schedulers[i]->submitter, NULL) && schedulers[i]->answers())
            return schedulers[i];
    return NULL;
}

/* Its scripts tell. */
static const struct scheduler *scheduler_of_sweep(const char *directory)
{
    char *jobs = sweep_jobs_directory(directory);
    const struct scheduler *found = NULL;

    for (size_t i = 0; schedulers[i]; i++) {
        char *pattern = xformat("*-nodes.%s", schedulers[i]->script_suffix);
        struct strlist scripts = { 0 };

        directory_glob(jobs, pattern, &scripts);
        found = !found && scripts.count ? schedulers[i] : found;
        strlist_clear(&scripts);
        free(pattern);
    }
    free(jobs);
    return found;
}

/* Commands prove little: PBS and Grid Engine share theirs, and Slurm and Flux imitate those of others. If
 * none answers, the first that is installed will say why when it is asked. */
static const struct scheduler *scheduler_here(struct error *err)
{
    const struct scheduler *installed = NULL, *answering = NULL;

    for (size_t i = 0; schedulers[i]; i++) {
        if (!is_found(schedulers[i]->submitter, NULL))
            continue;
        installed = installed ? installed : schedulers[i];
        if (!schedulers[i]->answers())
            continue;
        if (answering) {
            fail_input(err, "both %s and %s answer here; give the plan a \"scheduler\": \"%s\" or \"%s\"",
                       answering->title, schedulers[i]->title, answering->name, schedulers[i]->name);
            return NULL;
        }
        answering = schedulers[i];
    }
    if (!installed)
        fail(err, "found no batch system: none of sbatch, qsub, bsub and flux is on PATH");
    return answering ? answering : installed;
}

const struct scheduler *scheduler_choose(const struct plan *plan, const char *directory, struct error *err)
{
    const struct scheduler *chosen = plan ? scheduler_named(plan->scheduler) : NULL;

    if (!chosen && directory)
        chosen = scheduler_of_sweep(directory);
    if (!chosen)
        chosen = scheduler_of_job();
    return chosen ? chosen : scheduler_here(err);
}

const struct scheduler *scheduler_of_recipe(const struct recipe *recipe)
{
    if (recipe->scheduler)
        return scheduler_named(recipe->scheduler);
    return recipe->job_options.count ? &slurm_scheduler : NULL;
}

const struct scheduler *scheduler_of_launcher(const char *launcher)
{
    for (size_t i = 0; launcher && schedulers[i]; i++)
        if (same_text(schedulers[i]->launcher, launcher))
            return schedulers[i];
    return NULL;
}

bool scheduler_launcher_is_found(const struct strlist *environment)
{
    for (size_t i = 0; schedulers[i]; i++)
        if (is_found(schedulers[i]->launcher, environment))
            return true;
    return false;
}

void scheduler_describe_job(const struct scheduler *scheduler, const struct plan *plan,
                            const struct shape *shape, struct recipe *recipe)
{
    if (scheduler != &slurm_scheduler)
        recipe->scheduler = xstrdup(scheduler->name);
    scheduler->options(shape, plan_job_keys(plan, scheduler->name), &recipe->job_options);
}

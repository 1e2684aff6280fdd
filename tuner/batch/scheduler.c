#include "tuner/batch/scheduler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "tuner/model/paths.h"
#include "tuner/os/process.h"

/* Slurm may set the variables of PBS too, and Flux may run within a job of those after it. */
static const struct scheduler *const schedulers[] = { &slurm_scheduler, &flux_scheduler, &pbs_scheduler,
                                                      &lsf_scheduler,   &sge_scheduler,  NULL };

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
        if (is_found(schedulers[i]->own_program, NULL) && schedulers[i]->answers())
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
        if (!is_found(schedulers[i]->own_program, NULL))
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
        fail(err, "found the commands of no Slurm, PBS, LSF, Grid Engine or Flux on PATH");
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

bool program_is_submitter(const char *name)
{
    for (size_t i = 0; schedulers[i]; i++)
        if (same_text(schedulers[i]->submitter, name) && !same_text(schedulers[i]->launcher, name))
            return true;
    return false;
}

const char *submitter_wait_option(const char *name)
{
    for (size_t i = 0; schedulers[i]; i++)
        if (same_text(schedulers[i]->submitter, name))
            return schedulers[i]->wait_option;
    return NULL;
}

const char *scheduler_bootstrap(const struct scheduler *scheduler)
{
    return scheduler ? scheduler->bootstrap : NULL;
}

const char *job_origin(void)
{
    const struct scheduler *scheduler = scheduler_of_job();

    return scheduler && scheduler->origin_variable ? getenv(scheduler->origin_variable) : NULL;
}

bool job_is_further_task(void)
{
    const struct scheduler *scheduler = scheduler_of_job();

    return scheduler && scheduler->task_variable &&
           !same_text(getenv(scheduler->task_variable), getenv(scheduler->first_task_variable));
}

double scheduler_seconds_left(void)
{
    const struct scheduler *scheduler = scheduler_of_job();

    return scheduler && scheduler->seconds_left ? fmax(scheduler->seconds_left(scheduler->job_id()), 0)
                                                : INFINITY;
}

void scheduler_write_directive(const struct scheduler *scheduler, const char *option, FILE *out)
{
    char *line = xstrdup(option);

    for (char *at = line; (at = strchr(at, '\n'));)
        *at = ' ';
    fprintf(out, "%s ", scheduler->directive);
    if (scheduler->option_write)
        scheduler->option_write(line, out);
    else
        fputs(line, out);
    fputc('\n', out);
    free(line);
}

void scheduler_describe_job(const struct scheduler *scheduler, const struct plan *plan,
                            const struct shape *shape, struct recipe *recipe)
{
    if (scheduler != &slurm_scheduler)
        recipe->scheduler = xstrdup(scheduler->name);
    scheduler->options(shape, plan_job_keys(plan, scheduler->name), &recipe->job_options);
}

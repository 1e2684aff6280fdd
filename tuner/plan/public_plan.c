#include "tuner/plan/public_plan.h"

#include "tuner/model/public.h"

#include <stdlib.h>
#include <string.h>

/* It keeps the placeholders, so that it differs between two shapes if the arguments do. */
static char *arguments_stand_in(const struct strlist *command)
{
    static const char *const counts[] = { "{nodes}", "{ranks}", "{threads}", "{cores}", "{gpus}" };
    char *arguments = strlist_join(&(struct strlist){ command->items + 1, command->count - 1 }, " ");
    struct text text;

    fputs("ARGUMENTS", text_open(&text));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (strstr(arguments, counts[i]))
            fprintf(text.out, "_FOR_%s_%.*s", counts[i], (int)strlen(counts[i]) - 2, counts[i] + 1);
    free(arguments);
    return text_close(&text);
}

static struct application public_application(const struct application *application)
{
    const struct strlist *command = &application->command;
    struct application public = { .workdir = application->workdir ? xstrdup("WORKDIR") : NULL };

    if (command->count)
        strlist_addf(&public.command, "%s%s", strchr(command->items[0], '/') ? "./" : "",
                     basename(command->items[0]));
    if (command->count > 1)
        strlist_take(&public.command, arguments_stand_in(command));
    ARRAY_FOREACH (const struct build_step, step, application->builds)
        ARRAY_APPEND(public.builds)->name = xstrdup(step->name);
    return public;
}

static void text_drop(char **text)
{
    free(*text);
    *text = NULL;
}

void plan_make_public(struct plan *plan)
{
    if (!plan)
        return;
    const struct application application = public_application(&plan->application);

    application_clear(&plan->application);
    plan->application = application;
    for (size_t i = plan->job.options.count; i--;)
        if (!job_option_is_public(plan->job.options.items[i]))
            strlist_remove(&plan->job.options, i);
    text_drop(&plan->job.partition);
    text_drop(&plan->job.account);
    text_drop(&plan->job.chunk);
    text_drop(&plan->job.parallel_environment);
    text_drop(&plan->text);
    ARRAY_FOREACH (struct library_entry, entry, plan->libraries) {
        text_drop(&entry->setup);
        text_drop(&entry->mpicc);
        text_drop(&entry->mpiexec);
    }
    candidate_clear(&plan->env);
    strlist_clear(&plan->wrapper);
    strlist_clear(&plan->benchmark_options);
}

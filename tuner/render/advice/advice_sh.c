/* Advice as shell code: for eval, or as a whole job script. */
#include "tuner/model/placement.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_guard.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/shell.h"

#include <stdlib.h>

/* The launch line stays after a retreat, and cannot start without its rank order. */
static bool variable_retreats(const struct advice *advice, const struct recipe_variable *variable)
{
    return variable_is_advised(advice, variable) && !same_text(variable->name, RANK_ORDER_VARIABLE);
}

static void assignment_write(const char *indent, const struct recipe_variable *variable,
                             const struct selection *selection, FILE *out)
{
    char *command = shell_assignment(variable, selection->tuning_directory);

    fprintf(out, "%s%s\n", indent, command);
    free(command);
}

static void assignments_write(const struct selection *selection, bool advised, FILE *out)
{
    const struct advice *advice = selection->advice.items;

    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables)
        if (variable_retreats(advice, variable) == advised)
            assignment_write(advised ? "    " : "", variable, selection, out);
}

/* A job inherits the variables of the shell that submitted it, which may have followed this advice earlier.
 */
static void retreat_define(const struct selection *selection, FILE *out)
{
    const struct advice *advice = selection->advice.items;

    fprintf(out, "mpituner_retreat() {\n    printf '" GUARD_COMPLAINT "\\n' \"$1\" >&2\n", "%s");
    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables) {
        const struct recipe_variable *usual =
            recipe_find(&target_survey(advice->target)->recipe, variable->name);
        char *value = recipe_value(variable, selection->tuning_directory),
             *word = shell_quote(value ? value : "");

        if (variable_retreats(advice, variable) && usual)
            assignment_write("    ", usual, selection, out);
        else if (variable_retreats(advice, variable) && value)
            fprintf(out, "    [ \"${%s-}\" != %s ] || unset %s\n", variable->name, word, variable->name);
        free(word);
        free(value);
    }
    fputs("}\n", out);
}

static void guarded_write(const struct selection *selection, const struct guard *guard, FILE *out)
{
    if (selection->advice.items->recipe->setup)
        fprintf(out, "%s\n", selection->advice.items->recipe->setup);
    assignments_write(selection, false, out);
    retreat_define(selection, out);
    ARRAY_FOREACH (const struct condition, condition, guard->conditions) {
        char *reason = shell_quote(condition->reason);

        fprintf(out, "%s ! %s; then\n    mpituner_retreat %s\n",
                condition == guard->conditions.items ? "if" : "elif", condition->test, reason);
        free(reason);
    }
    fputs("else\n", out);
    assignments_write(selection, true, out);
    fputs("fi\n", out);
}

/* Returns whether the program is to be checked too, for which mpituner_retreat is then defined. */
static bool preparation_write(const struct selection *selection, FILE *out)
{
    const struct advice *advice = selection->advice.items;
    struct guard guard = { 0 };
    bool is_guarded = false;

    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables) {
        char *value = recipe_value(variable, selection->tuning_directory);

        if (variable_retreats(advice, variable) && variable->names_file)
            guard_add_file(&guard, value);
        is_guarded |= variable_retreats(advice, variable);
        free(value);
    }
    guard_add_release(&guard, advice, true);
    guard_add_gpus(&guard, advice);
    if ((is_guarded &= guard.conditions.count > 0))
        guarded_write(selection, &guard, out);
    else
        shell_write_preparation(advice->recipe, selection->tuning_directory, out);
    guard_clear(&guard);
    return is_guarded && advice_needs_release(advice) && target_survey(advice->target)->library_file;
}

/* A long job may outlast the files. */
static void files_check_write(const struct advice *advice, FILE *out)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables)
        if (variable->names_file && variable_retreats(advice, variable))
            fprintf(out, "    [ -r \"${%s-/}\" ] || mpituner_retreat \"$%s is missing or unreadable\"\n",
                    variable->name, variable->name);
}

/* A program finds its library by its own run path, whatever is on PATH. */
static void program_check_write(const struct advice *advice, const char *indent, FILE *out)
{
    char *library = shell_quote(target_survey(advice->target)->library_file);

    fprintf(out,
            "%smpituner_library=$(ldd \"$(command -v \"${1-}\" || printf %%s \"${1-}\")\" 2>/dev/null |\n"
            "%s    sed -En 's/^.libmpi(ch)?[.]so[^ ]* => (.*) [(]0x.*/\\2/p') || true\n"
            "%s[ -z \"$mpituner_library\" ] || [ \"$mpituner_library\" -ef %s ] ||\n"
            "%s    mpituner_retreat \"$1 links $mpituner_library, which the rules are not for\"\n",
            indent, indent, indent, library, indent);
    free(library);
}

int advice_write_sh(const struct selection *selection, FILE *out, struct error *err)
{
    const struct advice *advice = selection->advice.items;
    char *launch = shell_launch(advice->recipe);

    (void)err;
    advice_write_comments(advice, out);
    const bool checks_program = preparation_write(selection, out);

    if (!advice->recipe->launch.count)
        shell_comment(out, "Imported logs give no launch line, so mpituner_launch is not defined.");
    else if (checks_program) {
        fputs("mpituner_launch() (\n", out); /* so that a retreat holds for this program alone */
        files_check_write(advice, out);
        program_check_write(advice, "    ", out);
        fprintf(out, "    %s \"$@\"\n)\n", launch);
    } else
        fprintf(out, "mpituner_launch() {\n    %s \"$@\"\n}\n", launch);
    free(launch);
    return 0;
}

static void program_default_write(const struct application *application, const struct shape *shape, FILE *out)
{
    char *program = shell_program(application, shape), *entry = shell_workdir_entry(application, shape);

    fputs("if [ $# -eq 0 ]; then\n", out);
    if (entry)
        fprintf(out, "    %s || exit\n", entry);
    fprintf(out, "    set -- %s\nfi\n", program);
    free(entry);
    free(program);
}

static int job_write(const struct scheduler *scheduler, const struct selection *selection, FILE *out,
                     struct error *err)
{
    const struct advice *advice = selection->advice.items;
    const struct recipe *recipe = advice->recipe;
    const bool from_job = scheduler_of_recipe(recipe) == scheduler;
    struct recipe job = { 0 }; /* what the recipe lacks, if it is from no such job */

    if (!recipe->launch.count)
        return fail(err,
                    "imported logs give no launch line for a job script; --format sh sets their variables");
    char *launch = shell_launch(recipe);
    if (!from_job)
        scheduler_describe_job(scheduler, NULL, &advice->target->shape, &job);
    if (!from_job && scheduler->mpiexec_prepare)
        scheduler->mpiexec_prepare(&job);
    /* Only a login shell is sure to know `module`. */
    shell_write_batch_header(scheduler, from_job ? &recipe->job_options : &job.job_options,
                             recipe->setup != NULL, out);
    fputc('\n', out);
    advice_write_comments(advice, out);
    shell_comment(out, "Use it as: %s", scheduler->usage);
    shell_write_preparation(&job, NULL, out);
    const bool checks_program = preparation_write(selection, out);

    program_default_write(selection->application, &advice->target->shape, out);
    if (checks_program)
        program_check_write(advice, "", out);
    fprintf(out, "%s \"$@\"\n", launch);
    recipe_clear(&job);
    free(launch);
    return 0;
}

int advice_write_sbatch(const struct selection *selection, FILE *out, struct error *err)
{
    return job_write(&slurm_scheduler, selection, out, err);
}

int advice_write_job(const struct selection *selection, FILE *out, struct error *err)
{
    const struct scheduler *scheduler = scheduler_of_recipe(selection->advice.items->recipe);

    if (!scheduler && !(scheduler = scheduler_choose(NULL, NULL, err)))
        return fail_within(err,
                           "this sweep ran in no batch job, so the script is for this machine's scheduler");
    return job_write(scheduler, selection, out, err);
}

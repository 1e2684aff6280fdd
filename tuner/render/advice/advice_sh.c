/* Advice as shell code: for eval, or as a whole job script. */
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/shell.h"

#include "tuner/batch/job_options.h"
#include "tuner/render/advice/advice_words.h"
#include <stdlib.h>

int advice_write_sh(const struct selection *selection, FILE *out, struct error *err)
{
    const struct advice *advice = selection->advice.items;
    char *launch = shell_launch(advice->recipe);

    (void)err;
    advice_write_comments(advice, out);
    shell_write_preparation(advice->recipe, selection->tuning_directory, out);
    if (!advice->recipe->launch.count)
        shell_comment(out, "Imported logs give no launch line, so mpituner_launch is not defined.");
    else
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

int advice_write_sbatch(const struct selection *selection, FILE *out, struct error *err)
{
    const struct advice *advice = selection->advice.items;
    const struct recipe *recipe = advice->recipe;
    const bool from_job = recipe->sbatch.count > 0;
    struct strlist options = { 0 };

    if (!recipe->launch.count)
        return fail(err,
                    "imported logs give no launch line for a job script; --format sh sets their variables");
    char *launch = shell_launch(recipe);
    strlist_add_all(&options, &recipe->sbatch);
    if (!from_job) {
        job_options_of_shape(&advice->target->shape, &options);
        job_options_of_plan(&(struct plan_slurm){ .exclusive = true }, &options);
    }
    /* Only a login shell is sure to know `module`. */
    shell_write_batch_header(&options, recipe->setup != NULL, out);
    fputc('\n', out);
    advice_write_comments(advice, out);
    shell_comment(out, "Use it as: sbatch --time=LIMIT THIS_FILE ./program ARGUMENTS");
    fputs(from_job ? "" : "export SLURM_CPU_BIND=none\n", out);
    shell_write_preparation(advice->recipe, selection->tuning_directory, out);
    program_default_write(selection->application, &advice->target->shape, out);
    fprintf(out, "%s \"$@\"\n", launch);
    strlist_clear(&options);
    free(launch);
    return 0;
}

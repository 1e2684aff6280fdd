#include "tuner/cli/recommend.h"

#include "common/file.h"
#include "tuner/cli/command.h"
#include "tuner/cli/one_file.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"
#include <stdlib.h>
#include <sys/stat.h>

static const struct option_spec options[] = {
    { .name = "format",
      .value_name = "FORMAT",
      .parse = option_choice,
      .offset = offsetof(struct recommend_config, format),
      .fallback = "text",
      .choices = advice_format_names,
      .help = "sh is for eval, job is a script for the sweep's scheduler and sbatch one for Slurm, and tcl "
              "and lua are modulefiles" },
    EXCERPT_OPTIONS(struct recommend_config),
    { .name = "tuning-dir",
      .value_name = "DIR",
      .parse = option_text,
      .offset = offsetof(struct recommend_config, tuning_directory),
      .help = "copy the tuning files to this permanent place, and point the advice there" },
    { .name = "one-file",
      .parse = option_flag,
      .offset = offsetof(struct recommend_config, shares_files),
      .help = "with --tuning-dir, put the rules of all measured job sizes into the same tuning files" },
    { .name = "one-shape",
      .parse = option_flag,
      .offset = offsetof(struct recommend_config, for_one_shape),
      .help = "put into a modulefile also the advice that may harm jobs of other sizes" },
    { 0 },
};

static int script_check(const struct selection *selection, struct error *err)
{
    const struct advice *advice = selection->advice.items;

    if (advice->is_nearest)
        return fail(err,
                    "that job size was not measured, and a script would start another. The nearest is %s; "
                    "without --format, this command says what may not carry over from it",
                    shape_format(&advice->target->shape).text);
    if (selection_check_single(selection, err))
        return -1;
    if (!advice->recipe->launch.count && !target_is_imported(advice->target))
        return fail(err, "there is no launch line for %s: %s", advice->target->mpi,
                    advice->target->ending_note ? advice->target->ending_note : "it never ran");
    if (advice->verdict->kind == VERDICT_INSUFFICIENT_DATA)
        fputs("mpituner: warning: there is not enough data for advice, so this is the default launch\n",
              stderr);
    return 0;
}

static int tuning_files_move(struct selection *selection, const char *directory, struct error *err)
{
    if (directory_create_for(READERS_ALL, directory, err))
        return -1;
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        if (tuning_files_copy(selection->tuning_directory, directory, advice->recipe, err))
            return -1;
    free(selection->tuning_directory);
    selection->tuning_directory = checked(realpath(directory, NULL));
    return 0;
}

/* Earlier copies stay, and may have been made under any umask. */
static int tuning_files_open_to_all(const char *directory, const struct recipe *recipe, struct error *err)
{
    const mode_t readable = S_IRUSR | S_IRGRP | S_IROTH;
    int rc = 0;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *path = recipe_value(variable, directory);
        struct stat status;

        if (!rc && variable->names_file && !stat(path, &status) && (status.st_mode & readable) != readable &&
            chmod(path, (status.st_mode & ALLPERMS) | readable))
            rc = fail_errno(err, "cannot make %s readable by all", path);
        free(path);
    }
    return rc;
}

/* Other users' jobs read these files. `shared` has room for a recipe for each piece of advice. */
static int tuning_files_publish(struct selection *selection, const struct recommend_config *config,
                                struct recipe *shared, struct error *err)
{
    const mode_t mask = umask(0);

    umask(mask & (S_IWGRP | S_IWOTH));
    bool failed = tuning_files_move(selection, config->tuning_directory, err);
    ARRAY_FOREACH (struct advice, advice, selection->advice)
        failed = failed || (config->shares_files && advice_share_files(selection, advice, shared++, err)) ||
                 tuning_files_open_to_all(selection->tuning_directory, advice->recipe, err);
    umask(mask);
    return failed ? -1 : 0;
}

/* One piece of advice goes into a job script. Several are read best as a page. */
static void next_print(const struct selection *selection, const struct recommend_config *config)
{
    const struct advice *first = selection->advice.items;
    struct strlist words = { 0 };
    bool is_open = false;

    /* A library that never worked stays incomplete, but there is nothing to continue. */
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        is_open |= advice->target->ending != ENDING_COMPLETE && !target_is_imported(advice->target) &&
                   (advice->target->ending == ENDING_NONE || target_has_timings(advice->target));
    const bool is_for_script = !is_open && selection->advice.count == 1 && !first->is_nearest &&
                               first->verdict->settings.count && first->recipe->launch.count;

    strlist_add(&words, selection->results->directory);
    if (is_for_script) {
        wanted_options(&config->wanted, &words);
        if (config->tuning_directory)
            strlist_addf(&words, "--tuning-dir=%s", selection->tuning_directory);
        if (config->shares_files)
            strlist_add(&words, "--one-file");
    }
    fputs(is_for_script ? "\nNext, in a job script:\n    eval \"$(mpituner recommend"
          : is_open     ? "\nNext: mpituner status"
                        : "\nNext, for the measured times: mpituner table",
          stdout);
    shell_write_words(&words, stdout);
    puts(is_for_script ? " --format sh)\"\n    mpituner_launch ./program" : "");
    strlist_clear(&words);
}

int recommend_print(const struct results *results, const struct recommend_config *config, struct error *err)
{
    const struct advice_format *format = &advice_formats[config->format];
    struct selection selection;
    bool failed = excerpt_make(results, &config->wanted, &selection, err) ||
                  (format->is_script && script_check(&selection, err));
    struct recipe *shared = xcalloc(selection.advice.count, sizeof *shared);

    selection.for_one_shape = config->for_one_shape || !format->is_module;
    failed = failed || (config->tuning_directory && tuning_files_publish(&selection, config, shared, err));
    ARRAY_FOREACH (struct advice, advice, selection.advice)
        advice->contradictions = contradictions_find(results, advice->target);
    failed = failed || format->write(&selection, stdout, err);
    if (!failed && format->write == advice_write_text && !config->omits_next)
        next_print(&selection, config);
    for (size_t i = 0; i < selection.advice.count; i++)
        recipe_clear(&shared[i]);
    free(shared);
    selection_clear(&selection);
    return failed ? -1 : 0;
}

/* A study varies no setting, so there is no verdict to give. */
static int study_refuse(const char *directory, struct error *err)
{
    struct error absent;
    struct plan *plan = sweep_stored_plan(directory, &absent);
    char *quoted = shell_quote(directory);
    const int rc = plan && plan_is_study(plan) ? fail(err,
                                                      "this is a scaling study, which varies no setting. For "
                                                      "the job to ask for: mpituner scale %s",
                                                      quoted)
                                               : 0;

    free(quoted);
    plan_destroy(plan);
    return rc;
}

static int recommend_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct recommend_config *config = given;

    if (config->shares_files && !config->tuning_directory)
        return fail_input(err, "--one-file writes new tuning files; name their place with --tuning-dir");
    struct results *results = sweep_directory_read_private(operands->items[0], err);
    const int rc =
        results && !study_refuse(operands->items[0], err) ? recommend_print(results, config, err) : -1;
    results_destroy(results);
    return rc;
}

const struct command recommend_command = {
    { .name = "mpituner recommend",
      .usage = "DIR [OPTIONS]",
      .summary = "Print the launch settings that a sweep found.",
      .example = "eval \"$(mpituner recommend results/node --format sh)\"; mpituner_launch ./program",
      .options = options },
    sizeof(struct recommend_config),
    1,
    1,
    .run = recommend_run,
};

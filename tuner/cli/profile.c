#include "tuner/render/profile/profile.h"
#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/os/environment.h"
#include "tuner/os/foreground.h"
#include "tuner/os/process.h"
#include "tuner/tools/profile/profiler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIGNALLED = 128 };

struct profile_config {
    const char *output;
    const char *program;
    const char *mpicc;
    bool waiting;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_OUTPUT(struct profile_config, output, "FILE",
                  "run the launch line, and store its profile here, in a directory that all nodes share"),
    OPTION_FLAG(struct profile_config, waiting, "waiting",
                "measure how long ranks wait at collectives, and for whom; it slows each collective"),
    OPTION_VALUE(struct profile_config, program, "program", "FILE", option_text,
                 "the program or library that links MPI, if the launch line does not show it"),
    OPTION_VALUE(struct profile_config, mpicc, "mpicc", "PROGRAM", option_text,
                 "the compiler of your program's MPI library, if none is found"),
    OPTION_FORMAT(struct profile_config),
    { 0 },
};

static void profile_print(const struct profile *profile, enum output_format format, FILE *out)
{
    (format == OUTPUT_JSON ? profile_write_json : profile_write_text)(profile, out);
}

static int stored_print(const struct profile_config *config, const struct strlist *operands,
                        struct error *err)
{
    if (operands->count > 1 || config->waiting || config->program || config->mpicc)
        return fail_input(err, "to take a profile, name its file: mpituner profile -o FILE -- LAUNCH LINE");
    struct profile *profile = profile_load(operands->items[0], err);

    if (!profile)
        return -1;
    profile_print(profile, config->format, stdout);
    profile_destroy(profile);
    return EXIT_DONE;
}

/* Mistakes that would otherwise show only after the run. */
static int launch_check(const struct profile_config *config, const struct strlist *line, struct error *err)
{
    char *launcher = program_find(line->items[0], NULL);
    int rc = 0;

    if (same_text(config->output, "-") || file_check_replaceable(config->output, err))
        rc = fail_input(err, "-o needs the name of a plain file, and \"%s\" is none", config->output);
    else if (overwrite_check(config->output, OWN_PROFILE, err))
        rc = -1;
    else if (!launcher)
        rc = fail_input(err, "cannot start %s: there is no such program; is its module loaded?",
                        line->items[0]);
    free(launcher);
    return rc;
}

/* PATH.SUFFIX, with a number if that is taken. The caller frees it. */
static char *free_name(const char *path, const char *suffix)
{
    char *name = xformat("%s.%s", path, suffix);

    for (int number = 2; !access(name, F_OK); number++) {
        free(name);
        name = xformat("%s.%s%d", path, suffix, number);
    }
    return name;
}

/* Under its own name it would pass for this run's. Sets `aside` to its new name, if there is one. */
static int earlier_set_aside(const char *output, char **aside, struct error *err)
{
    if (!file_is_own(output, OWN_PROFILE))
        return 0;
    *aside = free_name(output, "old");
    return rename(output, *aside) ? fail_errno(err, "cannot write %s", output) : 0;
}

/* Otherwise sbatch would return while the job is queued. Returns whether the line is one of sbatch. */
static bool batch_job_await(struct strlist *argv)
{
    struct strlist waiting = { 0 };

    if (!same_text(basename(argv->items[0]), "sbatch"))
        return false;
    strlist_add(&waiting, argv->items[0]);
    strlist_add(&waiting, "--wait");
    strlist_remove(argv, 0);
    strlist_add_all(&waiting, argv);
    strlist_clear(argv);
    *argv = waiting;
    fputs("mpituner: waiting for the job to end, as with sbatch --wait\n", stderr);
    return true;
}

/* Standard output is the program's, so the findings go to standard error. */
static int profile_store(const struct profile_config *config, const struct strlist *line,
                         const struct profiler *profiler, struct error *err)
{
    struct profile *profile = profile_merge(profiler->directory, place_from_addr2line, err);
    struct text text;

    if (!profile)
        return -1;
    strlist_add_all(&profile->command, line);
    profile->has_waiting = config->waiting;
    profile_write_json(profile, text_open(&text));
    char *json = text_close(&text);
    /* The program may have written a file of that name. */
    char *path = replacement_check(config->output, OWN_PROFILE, err) ? free_name(config->output, "new")
                                                                     : xstrdup(config->output);
    const int rc = file_replace_for(READERS_OWNER, path, json, err);

    char *idle = allocation_remark_on_idle_nodes((size_t)profile->nodes);

    if (idle)
        fprintf(stderr, "mpituner: %s\n", idle);
    free(idle);
    fputc('\n', stderr);
    profile_print(profile, config->format, stderr);
    if (!rc && !same_text(path, config->output))
        fprintf(stderr, "\nmpituner: the run wrote %s itself, so the profile is in %s\n", config->output,
                path);
    else if (!rc && config->format == OUTPUT_TEXT)
        fprintf(stderr, "\nWrote %s\n", path);
    free(path);
    free(json);
    profile_destroy(profile);
    return rc;
}

static int profile_take(const struct profile_config *config, const struct strlist *line, struct error *err)
{
    struct strlist named = { 0 }, argv = { 0 }, environment = { 0 };
    struct profiler profiler = { 0 };
    struct error obstacle = { 0 };
    char *aside = NULL;
    int status = -1;

    if (config->program)
        strlist_add(&named, config->program);
    char *library = linked_mpi_find(config->program ? &named : line, &obstacle);

    strlist_add_all(&argv, line);
    environment_inherit(&environment);
    if (process_interrupted()) {
        fail(err, "interrupted");
        goto done;
    }
    if (!library && config->program) {
        fail_input(err, "--program: %s is no file that links a shared MPI library", config->program);
        goto done;
    }
    if (!library)
        fprintf(stderr, "mpituner: running without a profile: %s\n", obstacle.text);
    else if (profiler_build(library, config->mpicc, config->output, config->waiting, &profiler, err))
        goto done;
    else
        profiler_preload(&profiler, &argv, &environment);
    if (earlier_set_aside(config->output, &aside, err))
        goto done;
    const bool is_batch = library && batch_job_await(&argv);
    status = foreground_run(&argv, &environment, err);
    const bool is_stored = status >= 0 && library && !profile_store(config, line, &profiler, &obstacle);

    /* A job outlives an interrupted sbatch, and a command that succeeds may only have submitted one. */
    if (!is_stored && library && (is_batch ? status > SIGNALLED : !status) && profiler_keep(&profiler))
        fail(&obstacle,
             "%s. If the command left a job queued or running, that needs %s, so remove it only afterwards; "
             "to profile such a job, put `mpituner profile` into its script",
             obstacle.text, profiler.directory);
    if (!is_stored && status >= 0)
        fprintf(stderr, "mpituner: no profile was written to %s: %s\n", config->output, obstacle.text);
    if (aside && is_stored)
        unlink(aside);
    else if (aside)
        fprintf(stderr, "mpituner: the earlier profile is now %s\n", aside);
done:
    profiler_clear(&profiler);
    strlist_clear(&environment);
    strlist_clear(&argv);
    strlist_clear(&named);
    free(library);
    free(aside);
    return status;
}

static int profile_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct profile_config *config = given;

    if (!config->output)
        return stored_print(config, operands, err);
    const double left_s = scheduler_seconds_left();
    if (isfinite(left_s))
        fprintf(stderr, "mpituner: this job ends in %s; the program must finish by then to leave a profile\n",
                duration_format(left_s).text);
    process_catch_signals(); /* so that an interrupted build leaves nothing behind */
    return launch_check(config, operands, err) ? -1 : profile_take(config, operands, err);
}

const struct command profile_command = {
    { .name = "mpituner profile",
      .usage = "-o FILE [OPTIONS] -- LAUNCH LINE, or FILE [--format FORMAT]",
      .summary = "Profile an application's use of MPI, and say whether launch settings can help.",
      .example = "mpituner profile -o app.json -- srun -n 64 ./app",
      .options = options,
      .runs_program = true,
      .option_after_file = "format" },
    sizeof(struct profile_config),
    1,
    SIZE_MAX,
    .run = profile_run,
};

#include "tuner/render/profile/profile.h"
#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/errand.h"
#include "tuner/os/process.h"
#include "tuner/tools/profile/job_script.h"
#include "tuner/tools/profile/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAUNCH_HANDLER "profile-launch"

enum { SIGNALLED = 128, MOST_FURTHER_PROFILES = 8 };

struct profile_config {
    const char *output;
    struct profiler_options profiler;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_OUTPUT(
        struct profile_config, output, "FILE",
        "run the script or launch line, and store its profile here, in a directory that all nodes share"),
    OPTION_FLAG(struct profile_config, profiler.measures_waiting, "waiting",
                "measure how long ranks wait at collectives, and for whom; it slows each collective"),
    OPTION_VALUE(struct profile_config, profiler.program, "program", "FILE", option_text,
                 "the program or library that links MPI, if the launch line does not show it"),
    OPTION_VALUE(struct profile_config, profiler.mpicc, "mpicc", "PROGRAM", option_text,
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
    if (operands->count > 1 || config->profiler.measures_waiting || config->profiler.program ||
        config->profiler.mpicc)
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

/* Otherwise a submitter would return while the job is queued. Returns whether the line is made to wait. */
static bool batch_job_await(struct strlist *argv)
{
    const char *submitter = basename(argv->items[0]), *option = submitter_wait_option(submitter);
    struct strlist waiting = { 0 };

    if (!option)
        return false;
    fprintf(stderr, "mpituner: waiting for the job to end, as with %s %s\n", submitter, option);
    strlist_add(&waiting, argv->items[0]);
    strlist_add(&waiting, option);
    strlist_remove(argv, 0);
    strlist_add_all(&waiting, argv);
    strlist_clear(argv);
    *argv = waiting;
    return true;
}

/* Sets `path` to where it went, for the caller to free: the program may have written a file of that name. */
static int profile_save(const struct profile *profile, const char *wanted, char **path, struct error *err)
{
    struct text text;

    profile_write_json(profile, text_open(&text));
    char *json = text_close(&text);
    *path = replacement_check(wanted, OWN_PROFILE, err) ? free_name(wanted, "new") : xstrdup(wanted);
    const int rc = file_replace_for(READERS_OWNER, *path, json, err);
    free(json);
    return rc;
}

/* The other launches of a script go to FILE.2 and so on, by their place in it. */
static void further_store(const struct profile_config *config, const struct recording *recording,
                          const struct recorded_launch *longest)
{
    size_t stored = 0;

    ARRAY_FOREACH (const struct recorded_launch, launch, recording->launches) {
        if (launch == longest || !launch->began_mpi || stored++ >= MOST_FURTHER_PROFILES)
            continue;
        struct error why;
        struct profile *profile = recording_profile(recording, launch, &why);
        char *wanted = xformat("%s.%d", config->output, launch->number), *path = NULL;

        if (!profile || profile_save(profile, wanted, &path, &why))
            fprintf(stderr, "Launch %d has no profile: %s\n", launch->number, why.text);
        else
            fprintf(stderr, "Wrote %s for launch %d, which took %s\n", path, launch->number,
                    duration_format(launch->seconds).text);
        free(wanted);
        free(path);
        profile_destroy(profile);
    }
    if (stored > MOST_FURTHER_PROFILES)
        fprintf(stderr, "%zu more launches were left out\n", stored - MOST_FURTHER_PROFILES);
}

/* Standard output is the program's, so the findings go to standard error. */
static int profile_store(const struct profile_config *config, const struct strlist *line,
                         const struct recording *recording, struct error *err)
{
    const struct recorded_launch *longest = recording_longest(recording, err);
    struct profile *profile = longest ? recording_profile(recording, longest, err) : NULL;
    char *path = NULL;

    if (profile && recording_count_mpi(recording) == 1) {
        strlist_clear(&profile->command);
        strlist_add_all(&profile->command, line);
    }
    const int rc = profile ? profile_save(profile, config->output, &path, err) : -1;

    if (profile) {
        char *idle = allocation_remark_on_idle_nodes((size_t)profile->nodes, false);

        if (idle)
            fprintf(stderr, "mpituner: %s\n", idle);
        free(idle);
        fputc('\n', stderr);
        profile_print(profile, config->format, stderr);
    }
    if (!rc && !same_text(path, config->output))
        fprintf(stderr, "\nmpituner: the run wrote %s itself, so the profile is in %s\n", config->output,
                path);
    else if (!rc && config->format == OUTPUT_TEXT)
        fprintf(stderr, "\nWrote %s\n", path);
    further_store(config, recording, longest);
    free(path);
    profile_destroy(profile);
    return rc;
}

struct interim {
    struct recording recording;
    const char *output;
};

/* At a job's limit, a scheduler may kill us with the program. */
static bool interim_store(void *context)
{
    const struct interim *interim = context;
    struct recording recording = interim->recording;
    struct error too_early;

    recording_read(&recording);
    const struct recorded_launch *longest = recording_longest(&recording, &too_early);
    struct profile *profile = longest ? recording_profile(&recording, longest, &too_early) : NULL;
    char *path = NULL;
    const bool is_stored = profile && !replacement_check(interim->output, OWN_PROFILE, &too_early) &&
                           !profile_save(profile, interim->output, &path, &too_early);

    recording.directory = recording.alias = NULL; /* borrowed */
    recording_clear(&recording);
    profile_destroy(profile);
    free(path);
    return is_stored;
}

static int profile_take(const struct profile_config *config, const struct strlist *line, struct strlist *argv,
                        double job_end, struct error *err)
{
    struct recording recording = { .options = config->profiler };
    struct recorded_launch whole = { 0 }; /* what starts MPI without a launcher, and a line that is one */
    struct error obstacle = { 0 };
    char *aside = NULL;
    int status = -1;

    if (recording_open(&recording, config->output, err) ||
        recorded_launch_begin(&recording, argv, true, &whole, err) ||
        (!launcher_named(argv->items[0]) && recording_intercept(&recording, LAUNCH_HANDLER, err)))
        goto done;
    if (process_interrupted()) {
        fail(err, "interrupted");
        goto done;
    }
    if (earlier_set_aside(config->output, &aside, err))
        goto done;
    const bool is_batch = batch_job_await(&whole.argv);
    const struct errand errand =
        errand_start(job_end - TIME_TO_STOP_S, interim_store, &(struct interim){ recording, config->output });
    status = recorded_launch_run(&recording, &whole, err);
    const bool has_interim = errand_end(&errand);
    recording_read(&recording);
    const bool is_stored = status >= 0 && !profile_store(config, line, &recording, &obstacle);

    /* A job outlives an interrupted submitter, and a command that succeeds may only have submitted one. */
    recording.is_kept = !is_stored && (is_batch ? status > SIGNALLED
                                                : !status && whole.library && recording.launches.count == 1 &&
                                                      !profiler_has_note(whole.directory, OBSTACLE_FILE));
    if (recording.is_kept)
        fail(&obstacle,
             "%s. If the command left a job queued or running, that needs %s, so remove it only afterwards; "
             "to profile such a job, put `mpituner profile` into its script",
             obstacle.text, recording.directory);
    if (!is_stored && has_interim)
        fprintf(stderr, "mpituner: %s covers only the time before this: %s\n", config->output, obstacle.text);
    else if (!is_stored && status >= 0)
        fprintf(stderr, "mpituner: no profile was written to %s: %s\n", config->output, obstacle.text);
    if (aside && is_stored)
        unlink(aside);
    else if (aside)
        fprintf(stderr, "mpituner: the earlier profile is now %s\n", aside);
done:
    recorded_launch_clear(&whole);
    recording_clear(&recording);
    free(aside);
    return status;
}

static int profile_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct profile_config *config = given;

    if (!config->output)
        return stored_print(config, operands, err);
    const double left_s = scheduler_seconds_left(), job_end = monotonic_seconds() + left_s;
    if (isfinite(left_s))
        fprintf(stderr,
                "mpituner: this job ends in %s; if that stops the program, the profile covers a part of its "
                "run\n",
                duration_format(left_s).text);
    process_catch_signals(); /* so that an interrupted build leaves nothing behind */
    struct strlist argv = { 0 };

    job_script_command(operands, &argv);
    const int status =
        launch_check(config, &argv, err) ? -1 : profile_take(config, operands, &argv, job_end, err);
    strlist_clear(&argv);
    return status;
}

static int launch_handle(char *const *arguments, struct error *err)
{
    return recording_handle(arguments, NULL, err);
}

const struct command profile_command = {
    { .name = "mpituner profile",
      .usage = "-o FILE [OPTIONS] -- SCRIPT or LAUNCH LINE, or FILE [--format FORMAT]",
      .summary = "Profile an application's use of MPI, and say whether launch settings can help.",
      .example = "mpituner profile -o app.json -- srun -n 64 ./app",
      .options = options,
      .runs_program = true,
      .option_after_file = "format" },
    sizeof(struct profile_config),
    1,
    SIZE_MAX,
    .run = profile_run,
    .remote = { LAUNCH_HANDLER, HANDLER_ARGUMENTS, launch_handle },
};

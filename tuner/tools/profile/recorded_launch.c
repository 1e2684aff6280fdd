/* The side of a recording that runs in the place of a launcher. */
#include "tuner/tools/profile/recording_files.h"

#include "common/file.h"
#include "tuner/os/environment.h"
#include "tuner/os/foreground.h"
#include "tuner/os/proc_files.h"
#include "tuner/os/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OPTIONS_PATH "%s/options"
#define LAUNCH_DIRECTORY "%s/%d"
#define LAUNCH_PATH "%s/launch"

enum { MOST_RECORD_BYTES = 64 << 20, KILLED = 128 + SIGKILL };

int recording_options_store(const struct recording *recording, struct error *err)
{
    const struct profiler_options *options = &recording->options;
    char *path = xformat(OPTIONS_PATH, recording->directory);
    cJSON *json = checked(cJSON_CreateObject());

    /* The script may change its directory. */
    json_take_text(json, "program",
                   options->program && !access(options->program, F_OK) ? path_absolute(options->program)
                                                                       : xstrdup(options->program));
    json_add_text(json, "mpicc", options->mpicc);
    cJSON_AddBoolToObject(json, "waiting", options->measures_waiting);
    cJSON_AddNumberToObject(json, "sample_s", options->sample_s);
    cJSON_AddBoolToObject(json, "environments", recording->keeps_environments);
    cJSON_AddNumberToObject(json, "owner", recording->owner);
    const int rc = json_save(json, path, err);
    free(path);
    return rc;
}

/* The recording borrows from the result, which may be NULL. */
static cJSON *options_load(const char *directory, struct recording *recording)
{
    struct error gone;
    char *path = xformat(OPTIONS_PATH, directory);
    cJSON *json = json_load(path, MOST_RECORD_BYTES, &gone);

    *recording = (struct recording){ .options = { json_text(json, "program"), json_text(json, "mpicc"),
                                                  cJSON_IsTrue(json_get(json, "waiting")),
                                                  json_number(json, "sample_s", 0) },
                                     .keeps_environments = cJSON_IsTrue(json_get(json, "environments")),
                                     .directory = json ? realpath(directory, NULL) : NULL,
                                     .owner = json_count(json, "owner", 0) };
    free(path);
    return json;
}

static void launch_store(const struct recording *recording, const struct recorded_launch *launch)
{
    char *path = xformat(LAUNCH_PATH, launch->directory);
    cJSON *json = checked(cJSON_CreateObject());
    struct error unwritten;
    struct text text;

    cJSON_AddItemToObject(json, "argv", json_from_strings(&launch->argv));
    if (recording->keeps_environments)
        cJSON_AddItemToObject(json, "environment", json_from_strings(&launch->environment));
    json_add_text(json, "library", launch->library);
    json_add_text(json, "obstacle", launch->obstacle);
    cJSON_AddBoolToObject(json, "stopped", launch->was_stopped);
    cJSON_AddNumberToObject(json, "status", launch->status);
    cJSON_AddNumberToObject(json, "seconds", launch->seconds);
    json_write_line(json, text_open(&text));
    if (file_replace_for(READERS_OWNER, path, text_close(&text), &unwritten))
        fprintf(stderr, "mpituner: %s\n", unwritten.text);
    free(text.data);
    free(path);
}

bool recorded_launch_load(const struct recording *recording, int number, struct recorded_launch *launch)
{
    struct error absent;
    struct stat status;

    *launch =
        (struct recorded_launch){ .number = number,
                                  .directory = xformat(LAUNCH_DIRECTORY, recording->directory, number) };
    char *path = xformat(LAUNCH_PATH, launch->directory);
    cJSON *json = stat(path, &status) ? NULL : json_load(path, MOST_RECORD_BYTES, &absent);

    json_read_strings(json_get(json, "argv"), &launch->argv);
    json_read_strings(json_get(json, "environment"), &launch->environment);
    launch->library = xstrdup(json_text(json, "library"));
    launch->obstacle = xstrdup(json_text(json, "obstacle"));
    launch->was_stopped = cJSON_IsTrue(json_get(json, "stopped"));
    launch->status = json_count(json, "status", KILLED);
    launch->seconds = json_number(json, "seconds", 0);
    if (json && !launch->seconds) /* it has not told of its end */
        launch->seconds = difftime(time(NULL), status.st_mtime);
    cJSON_Delete(json);
    free(path);
    return launch->argv.count;
}

/* Launches may run side by side, and mkdir gives each number to one of them. */
static bool directory_claim(const struct recording *recording, int first, struct recorded_launch *launch)
{
    for (int number = first; recording->directory && number <= MOST_RECORDED_LAUNCHES; number++) {
        char *directory = xformat(LAUNCH_DIRECTORY, recording->directory, number);

        if (!mkdir(directory, S_IRWXU)) {
            launch->number = number;
            launch->directory = directory;
            return true;
        }
        free(directory);
    }
    return false;
}

int recorded_launch_begin(const struct recording *recording, const struct strlist *argv, bool is_whole,
                          struct recorded_launch *launch, struct error *err)
{
    strlist_add_all(&launch->argv, argv);
    environment_inherit(&launch->environment);
    profiler_unload(&launch->environment);
    if (!directory_claim(recording, !is_whole, launch))
        return fail_errno(err, "cannot write to %s", recording->directory ? recording->directory : "it");
    char *library = program_mpi_find(argv, &recording->options, err);
    const int rc = library ? profiler_build(library, &recording->options, launch->directory, err)
                   : recording->options.program ? -1
                                                : 0;

    if (library && !rc)
        launch->library = xstrdup(library);
    else
        launch->obstacle = xstrdup(err->text);
    free(library);
    return rc;
}

int recorded_launch_run(const struct recording *recording, struct recorded_launch *launch, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };

    strlist_add_all(&argv, &launch->argv);
    strlist_add_all(&environment, &launch->environment);
    if (launch->library)
        profiler_preload(launch->directory, &argv, &environment);
    recording_preload(recording, &environment);
    /* What stands if we are killed with the job. */
    launch->was_stopped = true;
    launch->status = KILLED;
    if (launch->directory)
        launch_store(recording, launch);
    const double started = monotonic_seconds();
    launch->status = foreground_run(&argv, &environment, err);
    launch->seconds = monotonic_seconds() - started;
    launch->was_stopped = foreground_was_stopped();
    if (launch->directory && !access(launch->directory, W_OK))
        launch_store(recording, launch);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return launch->status;
}

void recorded_launch_clear(struct recorded_launch *launch)
{
    strlist_clear(&launch->argv);
    strlist_clear(&launch->environment);
    free(launch->directory);
    free(launch->library);
    free(launch->obstacle);
    *launch = (struct recorded_launch){ 0 };
}

/* The script's later steps must not take a sample for a result. So its shells, which are the processes
 * between the recording's owner and us, get what a cancelled job's would. */
static void script_cancel(const struct recording *recording)
{
    ARRAY_OF(pid_t) shells = { 0 };
    pid_t pid = getppid();

    for (; pid > 1 && pid != recording->owner; pid = (pid_t)proc_status(pid, "PPid"))
        *ARRAY_APPEND(shells) = pid;
    while (pid == recording->owner && shells.count)
        kill(shells.items[--shells.count], SIGTERM);
    free(shells.items);
}

/* Open MPI's launcher acts differently when it is called by its full path, so the script's word stays. */
static void line_restore(const char *path, char *const *words, struct strlist *argv)
{
    char *meant = program_find(path, NULL), *found = program_find(words[0], NULL);

    strlist_add(argv, same_text(meant, found) ? words[0] : path);
    while (*++words)
        strlist_add(argv, *words);
    free(meant);
    free(found);
}

int recording_handle(char *const *arguments, launch_inspector *inspect, struct error *err)
{
    struct recording recording;
    cJSON *options = options_load(arguments[0], &recording);
    struct recorded_launch launch = { 0 };
    struct strlist argv = { 0 };

    process_catch_signals();
    line_restore(arguments[1], arguments + 2, &argv);
    if (!recorded_launch_begin(&recording, &argv, false, &launch, err) && launch.library && inspect)
        inspect(&recording, &launch);
    const int status =
        process_interrupted() ? fail(err, "interrupted") : recorded_launch_run(&recording, &launch, err);

    if (status && launch.directory && profiler_has_note(launch.directory, SAMPLED_FILE))
        script_cancel(&recording);
    recorded_launch_clear(&launch);
    strlist_clear(&argv);
    free(recording.directory);
    cJSON_Delete(options);
    return status;
}

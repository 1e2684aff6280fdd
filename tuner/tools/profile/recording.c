/* The side of a recording that runs the command, and reads what its launches have left. */
#include "tuner/tools/profile/recording.h"

#include "common/file.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/environment.h"
#include "tuner/os/foreground.h"
#include "tuner/os/process.h"
#include "tuner/tools/profile/recording_files.h"

#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TERMINATED = 128 + SIGTERM };

int recording_open(struct recording *recording, const char *output, struct error *err)
{
    char *copy = xstrdup(output), *parent = realpath(dirname(copy), NULL);
    char *directory = parent ? xformat("%s/.mpituner-profile-XXXXXX", parent) : NULL;
    int rc = 0;

    if (parent && (strpbrk(parent, ":$") || (strchr(parent, ' ') && strchr(parent, ';'))))
        rc = fail_input(err,
                        "the loader cannot preload from %s, because of a ':', '$' or ';' in it; give -o "
                        "a place elsewhere",
                        parent);
    else if (!directory || !mkdtemp(directory))
        rc = fail_errno(err, "cannot write %s", output);
    else
        recording->directory = xstrdup(directory);
    recording->owner = getpid();
    free(directory);
    free(parent);
    free(copy);
    return rc;
}

static int alias_make(struct recording *recording, struct error *err)
{
    char parent[] = P_tmpdir "/mpituner-XXXXXX";

    if (!mkdtemp(parent))
        return fail_errno(err, "cannot create %s", parent);
    recording->alias = xformat("%s/job", parent);
    return symlink(recording->directory, recording->alias)
               ? fail_errno(err, "cannot create %s", recording->alias)
               : 0;
}

int recording_intercept(struct recording *recording, const char *handler, struct error *err)
{
    char *library = xformat("%s/" INTERCEPT_LIBRARY_NAME, recording->directory), *self = program_self(),
         *link = xformat("%s/" INTERCEPT_TUNER_NAME, recording->directory);
    struct strlist flags = { 0 };
    struct text patterns;

    fputs("-DLAUNCHERS=", text_open(&patterns));
    for (const struct launcher *const *launcher = launchers; *launcher; launcher++)
        for (const char *const *pattern = (*launcher)->programs; *pattern; pattern++)
            fprintf(patterns.out, "\"%s\",", *pattern);
    strlist_take(&flags, text_close(&patterns));
    strlist_addf(&flags, "-DHANDLER=\"%s\"", handler);
    int rc = symlink(self, link) ? fail_errno(err, "cannot create %s", link)
                                 : recording_options_store(recording, err);
    if (!rc && preload_build("benchmarks/intercept", &flags, library, err))
        rc = fail_within(err, "cannot build the library that follows a script");
    if (!rc && strchr(recording->directory, ' '))
        rc = alias_make(recording, err);
    recording->intercepts = !rc;
    strlist_clear(&flags);
    free(library);
    free(link);
    free(self);
    return rc;
}

void recording_preload(const struct recording *recording, struct strlist *environment)
{
    char *library =
        xformat("%s/" INTERCEPT_LIBRARY_NAME, recording->alias ? recording->alias : recording->directory);

    if (recording->intercepts)
        preload_append(library, environment);
    free(library);
}

int recording_run(const struct recording *recording, const struct strlist *argv, struct error *err)
{
    struct strlist environment = { 0 };

    environment_inherit(&environment);
    recording_preload(recording, &environment);
    const int status = foreground_run(argv, &environment, err);
    strlist_clear(&environment);
    return status;
}

void recording_read(struct recording *recording)
{
    for (int number = 0; number <= MOST_RECORDED_LAUNCHES; number++) {
        struct recorded_launch launch = { 0 };

        if (!recorded_launch_load(recording, number, &launch)) {
            recorded_launch_clear(&launch);
            continue;
        }
        launch.began_mpi = profiler_has_note(launch.directory, STARTED_FILE) ||
                           profiler_has_note(launch.directory, OBSTACLE_FILE);
        launch.was_sampled = launch.status && profiler_has_note(launch.directory, SAMPLED_FILE);
        /* A scheduler's signal may end the ranks before it reaches us. */
        launch.was_stopped = !launch.was_sampled && (launch.was_stopped || launch.status == TERMINATED ||
                                                     (launch.status && foreground_was_stopped()));
        *ARRAY_APPEND(recording->launches) = launch;
    }
}

void recording_clear(struct recording *recording)
{
    ARRAY_FOREACH (struct recorded_launch, launch, recording->launches)
        recorded_launch_clear(launch);
    if (recording->directory && !recording->is_kept)
        directory_remove(recording->directory);
    if (recording->alias && !recording->is_kept)
        directory_remove(dirname(recording->alias));
    free(recording->launches.items);
    free(recording->directory);
    free(recording->alias);
    *recording = (struct recording){ 0 };
}

size_t recording_count_mpi(const struct recording *recording)
{
    size_t count = 0;

    ARRAY_FOREACH (const struct recorded_launch, launch, recording->launches)
        count += launch->began_mpi;
    return count;
}

/* The whole command holds the others, and counts only where none of them does. */
static bool outweighs(const struct recorded_launch *launch, const struct recorded_launch *other)
{
    if (launch->began_mpi != other->began_mpi)
        return launch->began_mpi;
    return !other->number || launch->seconds > other->seconds;
}

const struct recorded_launch *recording_longest(const struct recording *recording, struct error *err)
{
    const struct recorded_launch *longest = NULL;

    ARRAY_FOREACH (const struct recorded_launch, launch, recording->launches)
        if (!longest || outweighs(launch, longest))
            longest = launch;
    if (longest && longest->began_mpi)
        return longest;
    if (!longest)
        fail(err, "it started no launcher, such as srun, mpirun or mpiexec");
    else if (longest->obstacle)
        fail(err, "%s", longest->obstacle);
    else
        profile_destroy(profile_merge(longest->directory, place_from_addr2line, err));
    return NULL;
}

struct profile *recording_profile(const struct recording *recording, const struct recorded_launch *launch,
                                  struct error *err)
{
    char *note = xformat("%s/" STOPPED_FILE, launch->directory);
    struct profile *profile = launch->was_stopped && file_replace(note, "", err)
                                  ? NULL
                                  : profile_merge(launch->directory, place_from_addr2line, err);

    unlink(note); /* the launch may still be running */
    if (profile) {
        strlist_add_all(&profile->command, &launch->argv);
        profile->has_waiting = recording->options.measures_waiting;
    }
    free(note);
    return profile;
}

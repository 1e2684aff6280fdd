#include "tuner/launch/builds.h"

#include "common/file.h"
#include "common/hash.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUILD_TIMEOUT_S (4 * 3600.0)

enum { MOST_STAMP_BYTES = 64 };

/* Tells what made this very directory, so that a program that came with a copy of the sweep is never run. The
 * caller frees it. */
static char *stamp_of(const struct build_request *request, const char *directory)
{
    struct stat status = { 0 };

    stat(directory, &status);
    char *facts = xformat("%ju %ju %s %s %s", (uintmax_t)status.st_ino, (uintmax_t)getuid(), directory,
                          request->mpicc ? request->mpicc : "", request->step->code);
    char *stamp = xformat("%016" PRIx64 "\n", hash_text(facts));

    free(facts);
    return stamp;
}

static int code_run(const struct build_request *request, struct build *build, int log_fd, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };
    const struct process process = { .argv = &argv,
                                     .environment = &environment,
                                     .directory = request->workdir ? request->workdir : build->directory,
                                     .output_fd = log_fd,
                                     .timeout_s = BUILD_TIMEOUT_S };
    struct process_result ended = { 0 };

    strlist_split(&argv, "bash -e -c", " ");
    strlist_add(&argv, request->step->code);
    strlist_add_all(&environment, request->environment);
    environment_set(&environment, "MPICC", request->mpicc);
    environment_set(&environment, BUILD_VARIABLE, build->directory);
    directory_remove(build->directory);
    const int rc = ftruncate(log_fd, 0)                      ? fail_errno(err, "cannot write a build's log")
                   : directory_create(build->directory, err) ? -1
                                                             : process_run(&process, &ended, err);
    if (!rc && !process_succeeded(&ended)) {
        char *output = process_output(log_fd, NULL), *cause = process_explain(&ended, output);

        build->failure = xformat("it did not build: %s", cause);
        free(output);
        free(cause);
    }
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

static int make_once(const struct build_request *request, struct build *build, int log_fd, struct error *err)
{
    struct error absent;
    char *path = xformat("%s/.mpituner-built", build->directory),
         *stamp = stamp_of(request, build->directory);
    char *found = file_read(path, MOST_STAMP_BYTES, NULL, &absent);
    int rc = 0;

    if (!same_text(found, stamp) && !(rc = code_run(request, build, log_fd, err)) && !build->failure) {
        free(stamp);
        stamp = stamp_of(request, build->directory);
        rc = file_replace(path, stamp, err);
    }
    free(found);
    free(stamp);
    free(path);
    return rc;
}

int build_make(const struct build_request *request, struct builds *builds, struct error *err)
{
    struct build *build = ARRAY_APPEND(*builds);

    *build =
        (struct build){ request->step->name, xformat("%s/%s", request->parent, request->step->name), NULL };
    if (directory_create_for(READERS_OWNER, request->parent, err))
        return -1;
    /* No build's name starts like this. */
    char *log = xformat("%s/_%s.log", request->parent, build->name);
    const int log_fd = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    int rc = log_fd < 0 ? fail_errno(err, "cannot write %s", log) : 0;

    free(log);
    if (rc)
        return -1;
    /* The jobs of other node counts wait for one to build. Some file systems have no locks. */
    fcntl(log_fd, F_SETLKW, &(struct flock){ .l_type = F_WRLCK });
    rc = make_once(request, build, log_fd, err);
    close(log_fd);
    return rc;
}

const struct build *builds_find(const struct builds *builds, const char *name)
{
    ARRAY_FOREACH (const struct build, build, *builds)
        if (same_text(build->name, name))
            return build;
    return NULL;
}

void builds_clear(struct builds *builds)
{
    ARRAY_FOREACH (struct build, build, *builds) {
        free(build->directory);
        free(build->failure);
    }
    free(builds->items);
    *builds = (struct builds){ 0 };
}

/* Preloaded into a job script and all that it starts. Whenever one of them runs a launcher, under any path,
 * `mpituner HANDLER DIRECTORY PATH ARGUMENTS...` runs in its place. The tuner defines HANDLER, and LAUNCHERS
 * as a list of patterns. Shells call exec after vfork, so nothing here may allocate. */
#include "common/profiling.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef HANDLER /* for the linter */
#define HANDLER ""
#define LAUNCHERS "",
#endif
#define EXPORTED __attribute__((visibility("default")))
#define PRELOAD "LD_PRELOAD="

enum { HANDLER_WORDS = 4 };

/* One call of the exec or posix_spawn families. */
struct start {
    const char *path;
    char *const *argv, *const *environment;
    bool searches, spawns;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static const char *const launchers[] = { LAUNCHERS NULL };
static const char *const questions[] = { "-V", "*-version", "-h", "*-help", "*-info", "--mpi=list", NULL };
/* They take the environment to a time or a place where this library is gone. */
static const char *const submitters[] = { "sbatch", "qsub", "bsub", "at", "batch", NULL };

static char library[PATH_MAX], directory[PATH_MAX], tuner[PATH_MAX + sizeof INTERCEPT_TUNER_NAME];
static __typeof__(execve) *next_exec[2];
static __typeof__(posix_spawn) *next_spawn[2];

static void __attribute__((constructor)) prepare(void)
{
    Dl_info info;

    next_exec[false] = (__typeof__(execve) *)dlsym(RTLD_NEXT, "execve");
    next_exec[true] = (__typeof__(execve) *)dlsym(RTLD_NEXT, "execvpe");
    next_spawn[false] = (__typeof__(posix_spawn) *)dlsym(RTLD_NEXT, "posix_spawn");
    next_spawn[true] = (__typeof__(posix_spawn) *)dlsym(RTLD_NEXT, "posix_spawnp");
    if (!dladdr(library, &info))
        return;
    snprintf(library, sizeof library, "%s", info.dli_fname);
    snprintf(directory, sizeof directory, "%.*s", (int)(strlen(library) - sizeof INTERCEPT_LIBRARY_NAME),
             library);
    snprintf(tuner, sizeof tuner, "%s/" INTERCEPT_TUNER_NAME, directory);
}

static bool is_named(const char *path, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, basename(path), 0))
        patterns++;
    return *patterns;
}

static size_t count_of(char *const *words)
{
    size_t count = 0;

    while (words && words[count])
        count++;
    return count;
}

/* Copies all but LD_PRELOAD, and returns that one's value. */
static const char *environment_copy(char *const *from, char **to)
{
    const char *preload = "";

    for (; from && *from; from++)
        if (strncmp(*from, PRELOAD, strlen(PRELOAD)) != 0)
            *to++ = *from;
        else
            preload = *from + strlen(PRELOAD);
    to[0] = to[1] = NULL;
    return preload;
}

/* A script may replace LD_PRELOAD, and must not lose us by that. We come last, after any sanitizer. */
static void preload_write(const char *given, bool keeps_us, char *entry)
{
    char *const first = stpcpy(entry, PRELOAD), *end = first;

    for (size_t length; given += strspn(given, ": "), length = strcspn(given, ": "); given += length)
        if (length != strlen(library) || strncmp(given, library, length) != 0)
            end = mempcpy(end == first ? end : stpcpy(end, ":"), given, length);
    *end = '\0';
    if (keeps_us)
        stpcpy(end == first ? end : stpcpy(end, ":"), library);
}

/* A user's mpirun_job.sh takes no launcher's options, and a probe under it would start the program again. It
 * is followed like any other script. Intel's mpirun is a script too, under the plain name. */
static bool is_own_script(const char *path)
{
    char start[2] = "";
    const int fd = strpbrk(basename(path), "._-") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const bool is_script = fd >= 0 && read(fd, start, sizeof start) > 0 && !memcmp(start, "#!", sizeof start);

    if (fd >= 0)
        close(fd);
    return is_script || !fnmatch("*.sh", path, 0);
}

static int start(struct start call)
{
    if (!next_exec[false]) /* another library's constructor came first */
        prepare();
    const size_t arguments = count_of(call.argv);
    /* A caller that walks PATH itself must see each miss. */
    const bool is_launch = is_named(call.path, launchers) && !is_own_script(call.path) &&
                           !(arguments == 2 && is_named(call.argv[1], questions)) && !access(tuner, X_OK) &&
                           ((call.searches && !strchr(call.path, '/')) || !access(call.path, X_OK));
    char **environment = alloca((count_of(call.environment) + 2) * sizeof *environment);
    const char *given = environment_copy(call.environment, environment);
    char *preload = alloca(sizeof PRELOAD + strlen(given) + 1 + strlen(library));

    preload_write(given, !is_launch && !is_named(call.path, submitters) && !access(library, R_OK), preload);
    if (preload[strlen(PRELOAD)])
        environment[count_of(environment)] = preload;
    if (is_launch && arguments) {
        char **argv = alloca((HANDLER_WORDS + arguments + 1) * sizeof *argv);

        memcpy(argv, (const char *[HANDLER_WORDS]){ tuner, HANDLER, directory, call.path },
               HANDLER_WORDS * sizeof *argv);
        memcpy(argv + HANDLER_WORDS, call.argv, (arguments + 1) * sizeof *argv);
        call.path = tuner;
        call.argv = argv;
    }
    return call.spawns ? next_spawn[call.searches](call.pid, call.path, call.actions, call.attributes,
                                                   call.argv, environment)
                       : next_exec[call.searches](call.path, call.argv, environment);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED int execve(const char *path, char *const argv[], char *const environment[])
{
    return start((struct start){ path, argv, environment, .searches = false });
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return start((struct start){ path, argv, environ, .searches = false });
}

EXPORTED int execvpe(const char *path, char *const argv[], char *const environment[])
{
    return start((struct start){ path, argv, environment, .searches = true });
}

EXPORTED int execvp(const char *path, char *const argv[])
{
    return start((struct start){ path, argv, environ, .searches = true });
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
    return start((struct start){ path, argv, environment, false, true, pid, actions, attributes });
}

EXPORTED int posix_spawnp(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
    return start((struct start){ path, argv, environment, true, true, pid, actions, attributes });
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#include "tuner/tools/profile/profiler.h"

#include "common/hash.h"
#include "tuner/launch/bench_build.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/tools/profile/srun_export.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUILD_TIMEOUT_S = 600, LOOKUP_TIMEOUT_S = 60 };

/* Lazy binding lets a library serve a program that loads MPI later, and be idle in one that never does. */
int preload_build(const char *folder, const struct strlist *options, const char *target, struct error *err)
{
    struct strlist argv = { 0 };

    strlist_split(&argv,
                  SYSTEM_COMPILER " -std=c11 -D_GNU_SOURCE -O2 -shared -fPIC -fvisibility=hidden -Wl,-z,lazy",
                  " ");
    strlist_add_all(&argv, options);
    strlist_add(&argv, "-o");
    strlist_add(&argv, target);
    int rc = installed_sources_add((const char *const[]){ folder, NULL }, &argv, err);
    strlist_split(&argv, "-ldl -pthread", " ");
    if (!rc)
        rc = process_capture(&argv, NULL, BUILD_TIMEOUT_S, NULL, NULL, err);
    strlist_clear(&argv);
    return rc;
}

int profiler_build(const char *library, const struct profiler_options *options, const char *directory,
                   struct error *err)
{
    char *target = xformat("%s/" PROFILE_LIBRARY_NAME, directory),
         *kept = xformat("%s/../%016" PRIx64, directory, hash_text(library));
    struct strlist flags = { 0 };
    int rc = 0;

    strlist_addf(&flags, "-DMEASURES_WAITING=%d", options->measures_waiting);
    strlist_addf(&flags, "-DSAMPLE_MS=%.0f", ceil(1000 * options->sample_s));
    if (access(kept, R_OK) || symlink(kept, target)) {
        rc = linked_mpi_headers(library, options->mpicc, &flags, err);
        if (!rc && preload_build("benchmarks/profile", &flags, target, err))
            rc = fail_within(err, "cannot build the profile library for %s", library);
        if (!rc && symlink(target, kept))
            errno = 0; /* a launch beside this one was sooner */
    }
    strlist_clear(&flags);
    free(target);
    free(kept);
    return rc;
}

static void list_prepend(struct strlist *environment, const char *name, const char *item,
                         const char *separator)
{
    const char *others = environment_get(environment, name);
    char *value = others && *others ? xformat("%s%s%s", item, separator, others) : xstrdup(item);

    environment_set(environment, name, value);
    free(value);
}

static bool is_open_mpi_launcher(const char *word)
{
    char *path = program_find(word, NULL), *real = path ? realpath(path, NULL) : NULL;
    char *sibling = real ? xformat("%.*s/ompi_info", (int)(strrchr(real, '/') - real), real) : NULL;
    char *info = sibling ? program_find(sibling, NULL) : NULL;
    const bool is_launcher =
        info && is_one_of(strrchr(real, '/') + 1, (const char *const[]){ "orterun", "mpirun", NULL });

    free(info);
    free(sibling);
    free(real);
    free(path);
    return is_launcher;
}

/* Over ssh, Open MPI's launcher passes on only the variables that it is told to, in one way or the other. */
static void variable_forward(const char *name, struct strlist *argv, struct strlist *environment)
{
    static const char list[] = "OMPI_MCA_mca_base_env_list";
    struct strlist longer = { 0 };

    srun_export_add(name, argv, environment);
    if (!is_open_mpi_launcher(argv->items[0]) || strlist_contains(argv, "mca_base_env_list"))
        return;
    if (environment_get(environment, list)) {
        list_prepend(environment, list, name, ";");
        return;
    }
    for (size_t i = 0; i < argv->count; i++) {
        strlist_add(&longer, argv->items[i]);
        if (!i || same_text(argv->items[i], ":")) {
            strlist_add(&longer, "-x");
            strlist_add(&longer, name);
        }
    }
    strlist_clear(argv);
    *argv = longer;
}

void preload_append(const char *path, struct strlist *environment)
{
    const char *others = environment_get(environment, "LD_PRELOAD");
    char *preload = xformat("%s%s%s", others ? others : "", others && *others ? ":" : "", path);

    environment_set(environment, "LD_PRELOAD", preload);
    free(preload);
}

void profiler_unload(struct strlist *environment)
{
    const char *given = environment_get(environment, "LD_PRELOAD");
    struct strlist libraries = { 0 };

    if (!given || !strstr(given, PROFILE_LIBRARY_NAME))
        return;
    strlist_split(&libraries, given, ": ");
    environment_set(environment, "LD_PRELOAD", NULL);
    for (size_t i = 0; i < libraries.count; i++)
        if (!same_text(basename(libraries.items[i]), PROFILE_LIBRARY_NAME))
            preload_append(libraries.items[i], environment);
    strlist_clear(&libraries);
}

void profiler_preload(const char *directory, struct strlist *argv, struct strlist *environment)
{
    /* LD_PRELOAD is split at spaces, and the search path is not. */
    const bool has_space = strchr(directory, ' ');
    char *path = xformat("%s/" PROFILE_LIBRARY_NAME, directory);

    preload_append(has_space ? PROFILE_LIBRARY_NAME : path, environment);
    variable_forward("LD_PRELOAD", argv, environment);
    if (has_space) {
        list_prepend(environment, "LD_LIBRARY_PATH", directory, ":");
        variable_forward("LD_LIBRARY_PATH", argv, environment);
    }
    free(path);
}

char *place_from_addr2line(const char *object, const char *address)
{
    struct strlist argv = { 0 }, lines = { 0 };
    struct error ignored;
    char *answer = NULL, *place;

    strlist_split(&argv, "addr2line -f -C -s -e", " ");
    strlist_add(&argv, object);
    strlist_add(&argv, address);
    if (!process_capture(&argv, NULL, LOOKUP_TIMEOUT_S, &answer, NULL, &ignored))
        strlist_split(&lines, answer, "\n");
    /* Any warnings come first. A C++ name has its parameters' types, and a line may have a discriminator. */
    const char *function = lines.count >= 2 ? lines.items[lines.count - 2] : "?",
               *line = lines.count >= 2 ? lines.items[lines.count - 1] : "?";
    const char *slash = strrchr(object, '/'), *remark = strstr(line, " (");
    char *where = strchr(line, '?') ? xformat("%s+%s", slash ? slash + 1 : object, address)
                                    : xstrndup(line, remark ? (size_t)(remark - line) : strlen(line));

    if (*function == '?')
        place = xstrdup(where);
    else
        place = xformat("%.*s (%s)", (int)strcspn(function + 1, "(") + 1, function, where);
    free(where);
    free(answer);
    strlist_clear(&lines);
    strlist_clear(&argv);
    return place;
}

bool profiler_has_note(const char *directory, const char *name)
{
    char *path = xformat("%s/%s", directory, name);
    const bool is_there = !access(path, F_OK);

    free(path);
    return is_there;
}

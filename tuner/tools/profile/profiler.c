#include "tuner/tools/profile/profiler.h"

#include "common/file.h"
#include "tuner/launch/bench_build.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUILD_TIMEOUT_S = 600, LOOKUP_TIMEOUT_S = 60 };

static int directory_make(const char *output, struct profiler *profiler, struct error *err)
{
    char *copy = xstrdup(output), *parent = realpath(dirname(copy), NULL);
    char *directory = parent ? xformat("%s/.mpituner-profile-XXXXXX", parent) : NULL;
    int rc = 0;

    if (parent && (strpbrk(parent, ":$") || (strchr(parent, ' ') && strchr(parent, ';'))))
        rc = fail_input(err,
                        "the loader cannot preload from %s, because of a ':', '$' or ';' in it; give -o "
                        "a file elsewhere",
                        parent);
    else if (!directory || !mkdtemp(directory))
        rc = fail_errno(err, "cannot write %s", output);
    else
        profiler->directory = xstrdup(directory);
    free(directory);
    free(parent);
    free(copy);
    return rc;
}

/* Lazy binding lets the library serve a program that loads MPI later, and be idle in one that never does. */
int profiler_build(const char *library, const char *mpicc, const char *output, bool measures_waiting,
                   struct profiler *profiler, struct error *err)
{
    struct strlist argv = { 0 };
    int rc = -1;

    strlist_split(&argv,
                  SYSTEM_COMPILER " -std=c11 -D_GNU_SOURCE -O2 -shared -fPIC -fvisibility=hidden -Wl,-z,lazy",
                  " ");
    strlist_addf(&argv, "-DMEASURES_WAITING=%d", measures_waiting);
    if (directory_make(output, profiler, err) || linked_mpi_headers(library, mpicc, &argv, err))
        goto done;
    strlist_add(&argv, "-o");
    strlist_addf(&argv, "%s/" PROFILE_LIBRARY_NAME, profiler->directory);
    rc = installed_sources_add((const char *const[]){ "benchmarks/profile", NULL }, &argv, err);
    strlist_add(&argv, "-ldl");
    if (rc || process_capture(&argv, NULL, BUILD_TIMEOUT_S, NULL, NULL, err))
        rc = fail_within(err, "cannot build the profile library for %s", library);
done:
    strlist_clear(&argv);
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

void profiler_preload(const struct profiler *profiler, struct strlist *argv, struct strlist *environment)
{
    /* LD_PRELOAD is split at spaces, and the search path is not. */
    const bool has_space = strchr(profiler->directory, ' ');
    char *path = xformat("%s/" PROFILE_LIBRARY_NAME, profiler->directory);
    const char *others = environment_get(environment, "LD_PRELOAD");
    /* Last, since a sanitizer's runtime must come first. */
    char *preload = xformat("%s%s%s", others ? others : "", others && *others ? ":" : "",
                            has_space ? PROFILE_LIBRARY_NAME : path);

    environment_set(environment, "LD_PRELOAD", preload);
    variable_forward("LD_PRELOAD", argv, environment);
    if (has_space) {
        list_prepend(environment, "LD_LIBRARY_PATH", profiler->directory, ":");
        variable_forward("LD_LIBRARY_PATH", argv, environment);
    }
    free(preload);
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

bool profiler_keep(struct profiler *profiler)
{
    char *obstacle = xformat("%s/" OBSTACLE_FILE, profiler->directory);

    profiler->is_kept = access(obstacle, F_OK);
    free(obstacle);
    return profiler->is_kept;
}

void profiler_clear(struct profiler *profiler)
{
    if (profiler->directory && !profiler->is_kept)
        directory_remove(profiler->directory);
    free(profiler->directory);
    *profiler = (struct profiler){ 0 };
}

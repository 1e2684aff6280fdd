#include "tuner/sweep/discovery.h"

#include "common/file.h"
#include "tuner/launch/toolchain.h"
#include "tuner/launch/wrapper.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/os/setup.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Not mpi4py, fftw-mpi or a toolchain such as gompi, which only use one. */
#define MODULE_PATTERN                                                                                       \
    "?(*/)@(openmpi|open-mpi|ompi|mpich|mvapich|impi|intel?(-|_)mpi|intel-oneapi-mpi|hpcx|cray-mpich|psmpi|" \
    "mpi)*([0-9])?([-_/]*)"

enum { LISTING_TIMEOUT_S = 120 };

struct discovery {
    struct library_entries *found;
    struct strlist files; /* of those libraries */
};

/* Keeps what `parse` makes of `text`, if that works and leads to a new library. */
static int candidate_try(struct discovery *discovery, option_parser *parse, const char *text,
                         struct error *err)
{
    struct library_entries *found = discovery->found;
    struct toolchain toolchain = { 0 };

    if (parse(NULL, text, found, err))
        return -1;
    struct library_entry *entry = &found->items[found->count - 1];
    const int rc = toolchain_find(entry, &toolchain, err);
    char *file = rc                ? NULL
                 : toolchain.mpicc ? wrapper_library(toolchain.mpicc, &toolchain.environment)
                                   : xstrdup(toolchain.runtime_library);

    if (!rc && !file)
        file = program_find(toolchain.mpicc, &toolchain.environment);
    if (file && !strlist_contains(&discovery->files, file))
        strlist_add(&discovery->files, file);
    else
        library_entry_clear(&found->items[--found->count]);
    free(file);
    toolchain_clear(&toolchain);
    return rc;
}

static void path_search(struct discovery *discovery)
{
    struct strlist directories = { 0 }, wrappers = { 0 };
    struct error unusable;
    char *crays = cray_wrapper_find(NULL);

    if (crays)
        strlist_take(&wrappers, crays);
    strlist_split(&directories, getenv("PATH") ? getenv("PATH") : "", ":");
    for (size_t i = 0; i < directories.count; i++)
        directory_glob(directories.items[i], "mpicc?([.-]*)", &wrappers);
    for (size_t i = 0; i < wrappers.count; i++) {
        char *chosen = chosen_program_find(wrappers.items[i], NULL);

        if (chosen)
            candidate_try(discovery, option_mpi, chosen, &unusable);
        free(chosen);
    }
    strlist_clear(&directories);
    strlist_clear(&wrappers);
}

/* Both kinds of modules list a name on each line, with marks such as "(default)" or "<L>" after it. A line
 * for a directory ends in a slash or a colon. */
void module_names_parse(const char *listing, struct strlist *names)
{
    struct strlist lines = { 0 };

    strlist_split(&lines, listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *name = lines.items[i];

        name[strcspn(name, " (<")] = '\0';
        if (!fnmatch(MODULE_PATTERN, name, FNM_EXTMATCH | FNM_CASEFOLD) &&
            !strchr("/:", name[strlen(name) - 1]))
            strlist_add(names, name);
    }
    strlist_clear(&lines);
}

static void modules_search(struct discovery *discovery)
{
    static const char listing[] =
        "export MPITUNER_MODULES=\"$(module -t avail 2>&1 | grep -iE 'mpi|mvapich|hpcx')\"";
    struct strlist environment = { 0 }, names = { 0 };
    struct error failure;

    environment_inherit(&environment);
    if (!setup_run(listing, LISTING_TIMEOUT_S, &environment, &failure))
        module_names_parse(environment_get(&environment, "MPITUNER_MODULES"), &names);
    for (size_t i = 0; i < names.count && !process_interrupted(); i++)
        if (candidate_try(discovery, option_module, names.items[i], &failure))
            fprintf(stderr, "Leaving out the module %s: %s\n", names.items[i], failure.text);
    strlist_clear(&environment);
    strlist_clear(&names);
}

void libraries_discover(struct library_entries *found)
{
    struct discovery discovery = { .found = found };
    struct toolchain loaded = { 0 };
    const struct library_entry unnamed = { 0 };
    struct error absent;

    if (!toolchain_find(&unnamed, &loaded, &absent))
        candidate_try(&discovery, option_mpi, loaded.mpicc ? loaded.mpicc : loaded.launcher_program, &absent);
    toolchain_clear(&loaded);
    path_search(&discovery);
    modules_search(&discovery);
    strlist_clear(&discovery.files);
    /* A lone library is named after its family, which says more than a path. */
    if (found->count == 1) {
        free(found->items->name);
        found->items->name = NULL;
    }
}

#include "tuner/launch/toolchain.h"

#include "common/file.h"
#include "config.h"
#include "tuner/batch/scheduler.h"
#include "tuner/launch/bench_build.h"
#include "tuner/launch/bench_cache.h"
#include "tuner/launch/wrapper.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/os/setup.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_TIMEOUT_S = 30, SETUP_TIMEOUT_S = 120 };

/* The bare name where PATH leads to the same program, since that is what people paste. Takes over `path`. */
static char *as_typed(char *path, const struct strlist *environment)
{
    const char *name = strrchr(path, '/') + 1;
    char *found = program_find(name, environment);
    char *typed = xstrdup(same_text(found, path) ? name : path);

    free(found);
    free(path);
    return typed;
}

/* What a link of Debian's alternatives stands for today, or NULL for any other path. */
static char *alternative_behind(const char *path)
{
    char link[PATH_MAX] = "", target[PATH_MAX] = "";

    if (readlink(path, link, sizeof link - 1) < 0 || !starts_with(link, "/etc/alternatives/") ||
        readlink(link, target, sizeof target - 1) < 0)
        return NULL;
    return xstrdup(target);
}

char *chosen_program_find(const char *name, const struct strlist *environment)
{
    char *found = program_find(name, environment), *alternative = found ? alternative_behind(found) : NULL;

    if (!alternative)
        return found;
    free(alternative);
    free(found);
    return NULL;
}

char *chosen_wrapper_find(const struct strlist *environment)
{
    char *crays = cray_wrapper_find(environment);

    return crays ? crays : chosen_program_find("mpicc", environment);
}

/* PALS comes with the machine, and not with a library. Any other mpiexec on PATH may be another library's. */
static char *pals_find(const struct strlist *environment)
{
    struct error silent;
    char *mpiexec = chosen_program_find("mpiexec", environment),
         *version = mpiexec ? program_ask(mpiexec, "--version", environment, &silent) : NULL;
    const bool is_pals = version && launcher_find(version) == &pals_launcher;

    free(version);
    if (is_pals)
        return mpiexec;
    free(mpiexec);
    return NULL;
}

/* The other program of the same installation: mpicc.mpich for mpiexec.mpich, and the reverse. */
static char *sibling_find(const char *program, const char *wanted)
{
    char *alternative = alternative_behind(program);
    const char *path = alternative && *alternative == '/' ? alternative : program;
    const char *name = strrchr(path, '/') + 1, *suffix = name + strcspn(name, ".-");
    char *same_suffix = xformat("%.*s%s%s", (int)(name - path), path, wanted, suffix);
    char *plain = xformat("%.*s%s", (int)(name - path), path, wanted);
    char *found = chosen_program_find(same_suffix, NULL);

    if (!found)
        found = chosen_program_find(plain, NULL);
    free(same_suffix);
    free(plain);
    free(alternative);
    return found;
}

/* The library of an installation that has a launcher but no wrapper, if it bears the MPICH ABI's name. */
static char *runtime_library_find(const char *mpiexec)
{
    static const char *const directories[] = { "lib", "lib/release", "lib64" };
    char *mpicc = sibling_find(mpiexec, "mpicc"), *real = mpicc ? NULL : realpath(mpiexec, NULL);
    const char *prefix = real ? dirname(dirname(real)) : NULL;
    char *found = NULL;

    for (size_t i = 0; prefix && i < COUNT_OF(directories) && !found; i++) {
        char *path = xformat("%s/%s/libmpi.so.12", prefix, directories[i]);

        found = realpath(path, NULL);
        free(path);
    }
    free(real);
    free(mpicc);
    return found;
}

static int named_program_find(const char *key, const char *name, const struct strlist *environment,
                              char **path, struct error *err)
{
    if (name && !(*path = program_find(name, environment)))
        return fail_input(err, "the plan's %s, \"%s\", is not %s", key, name,
                          strchr(name, '/') ? "an executable file"
                                            : "on PATH; load its module, or give its full path");
    return 0;
}

/* For an entry that names no mpicc. Whether its launcher, or else that on PATH, comes without one. */
static bool runtime_find(struct toolchain *toolchain)
{
    char *mpiexec = toolchain->launcher_program ? xstrdup(toolchain->launcher_program)
                                                : chosen_program_find("mpiexec", &toolchain->environment);

    toolchain->runtime_library = mpiexec ? runtime_library_find(mpiexec) : NULL;
    if (toolchain->runtime_library && !toolchain->launcher_program)
        toolchain->launcher_program = mpiexec;
    else
        free(mpiexec);
    return toolchain->runtime_library != NULL;
}

/* A program finds a runtime only through LD_LIBRARY_PATH. The advice must prepend to the user's value of
 * the day, which a recipe's variable cannot, so it becomes a line of the setup. */
static void runtime_activate(struct toolchain *toolchain)
{
    const char *others = environment_get(&toolchain->environment, "LD_LIBRARY_PATH");
    char *library = xstrdup(toolchain->runtime_library);
    const char *directory = dirname(library);
    char *value = others && *others ? xformat("%s:%s", directory, others) : xstrdup(directory);
    struct text setup;
    FILE *out = text_open(&setup);

    environment_set(&toolchain->environment, "LD_LIBRARY_PATH", value);
    if (toolchain->setup)
        fprintf(out, "%s\n", toolchain->setup);
    fputs("export LD_LIBRARY_PATH=\"", out);
    for (const char *c = directory; *c; c++)
        fprintf(out, "%s%c", strchr("\"$`\\", *c) ? "\\" : "", *c);
    fputs("${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"", out);
    free(toolchain->setup);
    toolchain->setup = text_close(&setup);
    free(value);
    free(library);
}

static int pair_complete(char **mpicc, char **mpiexec, const struct strlist *environment, struct error *err)
{
    if (!*mpicc && *mpiexec)
        *mpicc = sibling_find(*mpiexec, "mpicc");
    if (!*mpicc && !(*mpicc = chosen_wrapper_find(environment)) &&
        !(*mpicc = program_find(MPITUNER_MPICC, NULL)) && !(*mpicc = program_find("mpicc", environment)))
        return fail(err, "found no mpicc on PATH; load an MPI module, or name one under \"mpi\" in the plan");
    if (!*mpiexec)
        *mpiexec = same_text(*mpicc, MPITUNER_MPICC) ? program_find(MPITUNER_MPIEXEC, NULL)
                                                     : sibling_find(*mpicc, "mpiexec");
    if (!*mpiexec)
        *mpiexec = pals_find(environment);
    if (!*mpiexec && !scheduler_launcher_is_found(environment))
        return fail(err, "found no mpiexec beside %s; load its module, or name it under \"mpi\" in the plan",
                    *mpicc);
    *mpicc = as_typed(*mpicc, environment);
    *mpiexec = *mpiexec ? as_typed(*mpiexec, environment) : NULL;
    return 0;
}

static int programs_find(struct toolchain *toolchain, struct error *err)
{
    const struct strlist *environment = &toolchain->environment;
    char **mpicc = &toolchain->mpicc, **mpiexec = &toolchain->launcher_program;

    if (named_program_find("mpicc", toolchain->entry->mpicc, environment, mpicc, err) ||
        named_program_find("mpiexec", toolchain->entry->mpiexec, environment, mpiexec, err))
        return -1;
    if (*mpicc || !runtime_find(toolchain))
        return pair_complete(mpicc, mpiexec, environment, err);
    runtime_activate(toolchain);
    *mpiexec = as_typed(*mpiexec, environment);
    return 0;
}

int toolchain_find(const struct library_entry *entry, struct toolchain *toolchain, struct error *err)
{
    struct strlist argv = { 0 };

    toolchain->entry = entry;
    environment_inherit(&toolchain->environment);
    toolchain->setup = xstrdup(entry->setup);
    if (entry->setup && setup_run(entry->setup, SETUP_TIMEOUT_S, &toolchain->environment, err))
        return -1;
    if (programs_find(toolchain, err))
        return -1;
    strlist_add(&argv, toolchain->launcher_program ? toolchain->launcher_program : "");
    strlist_add(&argv, "--version");
    if (!toolchain->launcher_program || process_capture(&argv, &toolchain->environment, VERSION_TIMEOUT_S,
                                                        &toolchain->launcher_version, NULL, err))
        toolchain->launcher_version = xstrdup(""); /* the standard does not ask for --version */
    toolchain->launcher = launcher_find(toolchain->launcher_version);
    strlist_clear(&argv);
    return process_interrupted() ? -1 : 0;
}

/* The same wrapper may lead to another library by now, so the loader has the last word. */
static bool prebuilt_adopt(struct toolchain *toolchain, const char *library)
{
    char *mpicc = toolchain->mpicc ? program_find(toolchain->mpicc, &toolchain->environment) : NULL;
    char *bench = program_beside_us("mpituner-bench");
    struct error ignored;

    /* Cray's wrapper links the GPU support only while an accelerator's module is loaded. */
    if (!toolchain->setup && same_text(mpicc, MPITUNER_MPICC) && library &&
        !environment_get(&toolchain->environment, "CRAY_ACCEL_TARGET") &&
        !bench_check_library(bench, library, &toolchain->environment, &ignored))
        toolchain->bench = bench;
    else
        free(bench);
    free(mpicc);
    return toolchain->bench != NULL;
}

static int build_afresh(struct toolchain *toolchain, const char *library, const char *scratch,
                        struct error *err)
{
    const struct strlist *environment = &toolchain->environment;

    if (directory_create(scratch, err))
        return -1;
    char *parent = path_absolute(scratch), *directory = xformat("%s/bench-XXXXXX", parent);

    free(parent);
    /* Always a new directory, so that nothing that lay in `scratch` is ever run. */
    if (!(toolchain->build_directory = mkdtemp(directory))) {
        fail_errno(err, "cannot build mpituner-bench in %s", scratch);
        free(directory);
        return -1;
    }
    toolchain->bench = xformat("%s/mpituner-bench", toolchain->build_directory);
    if (bench_obtain(toolchain->mpicc, library, environment, toolchain->bench, &toolchain->cache_entry, err))
        return -1;
    /* A simulator loads the benchmark itself. */
    return toolchain->entry->platform ? 0 : bench_check_library(toolchain->bench, library, environment, err);
}

int toolchain_provide_bench(struct toolchain *toolchain, const char *scratch, struct error *err)
{
    char *library = toolchain->mpicc ? wrapper_library(toolchain->mpicc, &toolchain->environment)
                                     : xstrdup(toolchain->runtime_library);
    const int rc = prebuilt_adopt(toolchain, library) ? 0 : build_afresh(toolchain, library, scratch, err);

    free(library);
    return rc;
}

void toolchain_clear(struct toolchain *toolchain)
{
    if (toolchain->build_directory)
        directory_remove(toolchain->build_directory);
    free(toolchain->build_directory);
    free(toolchain->cache_entry);
    builds_clear(&toolchain->builds);
    strlist_clear(&toolchain->environment);
    free(toolchain->setup);
    free(toolchain->runtime_library);
    free(toolchain->mpicc);
    free(toolchain->launcher_program);
    free(toolchain->launcher_version);
    free(toolchain->bench);
    *toolchain = (struct toolchain){ 0 };
}

#include "tuner/launch/toolchain.h"

#include "config.h"
#include "tuner/launch/process.h"
#include "tuner/plan/environment.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_TIMEOUT_S = 30 };

static bool same_file(const char *a, const char *b)
{
    char *real_a = realpath(a, NULL), *real_b = realpath(b, NULL);
    const bool same = real_a && same_text(real_a, real_b);

    free(real_a);
    free(real_b);
    return same;
}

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

/* Debian's alternatives pick plain mpicc by package priority, which is no choice of the user's. */
static bool is_debian_alternative(const char *path)
{
    char target[PATH_MAX] = "";

    return readlink(path, target, sizeof target - 1) > 0 && starts_with(target, "/etc/alternatives/");
}

/* The other program of the same installation: mpicc.mpich for mpiexec.mpich, and the reverse. */
static char *sibling_find(const char *path, const char *wanted)
{
    const char *name = strrchr(path, '/') + 1, *suffix = name + strcspn(name, ".-");
    char *same_suffix = xformat("%.*s%s%s", (int)(name - path), path, wanted, suffix);
    char *plain = xformat("%.*s%s", (int)(name - path), path, wanted);
    char *found = program_find(same_suffix, NULL);

    if (!found)
        found = program_find(plain, NULL);
    free(same_suffix);
    free(plain);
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

static int programs_find(struct toolchain *toolchain, struct error *err)
{
    const struct strlist *environment = &toolchain->environment;
    char **mpicc = &toolchain->mpicc, **mpiexec = &toolchain->launcher_program;

    if (named_program_find("mpicc", toolchain->entry->mpicc, environment, mpicc, err) ||
        named_program_find("mpiexec", toolchain->entry->mpiexec, environment, mpiexec, err))
        return -1;
    if (!*mpicc && *mpiexec)
        *mpicc = sibling_find(*mpiexec, "mpicc");
    if (!*mpicc && (*mpicc = program_find("mpicc", environment)) && is_debian_alternative(*mpicc)) {
        free(*mpicc);
        *mpicc = NULL;
    }
    if (!*mpicc && !(*mpicc = program_find(MPITUNER_MPICC, NULL)))
        return fail(err, "found no mpicc on PATH; load an MPI module, or name one under \"mpi\" in the plan");
    if (!*mpiexec)
        *mpiexec = same_text(*mpicc, MPITUNER_MPICC) ? program_find(MPITUNER_MPIEXEC, NULL)
                                                     : sibling_find(*mpicc, "mpiexec");
    if (!*mpiexec)
        return fail(err, "found no mpiexec beside %s; name it under \"mpi\" in the plan", *mpicc);
    *mpicc = as_typed(*mpicc, environment);
    *mpiexec = as_typed(*mpiexec, environment);
    return 0;
}

int toolchain_find(const struct library_entry *entry, struct toolchain *toolchain, struct error *err)
{
    struct strlist argv = { 0 };

    toolchain->entry = entry;
    environment_inherit(&toolchain->environment);
    if (programs_find(toolchain, err))
        return -1;
    strlist_add(&argv, toolchain->launcher_program);
    strlist_add(&argv, "--version");
    if (process_capture(&argv, &toolchain->environment, VERSION_TIMEOUT_S, &toolchain->launcher_version, NULL,
                        err))
        toolchain->launcher_version = xstrdup(""); /* the standard does not ask for --version */
    toolchain->launcher = launcher_find(toolchain->launcher_version);
    strlist_clear(&argv);
    return process_interrupted() ? -1 : 0;
}

int toolchain_provide_bench(struct toolchain *toolchain, const char *scratch, struct error *err)
{
    char *mpicc = program_find(toolchain->mpicc, &toolchain->environment);
    const bool prebuilt = mpicc && same_file(mpicc, MPITUNER_MPICC);

    (void)scratch;
    free(mpicc);
    if (!prebuilt)
        return fail(err, "mpituner-bench was built with %s, not %s; run configure again with MPICC=",
                    MPITUNER_MPICC, toolchain->mpicc);
    toolchain->bench = program_beside_us("mpituner-bench");
    return 0;
}

void toolchain_clear(struct toolchain *toolchain)
{
    strlist_clear(&toolchain->environment);
    free(toolchain->mpicc);
    free(toolchain->launcher_program);
    free(toolchain->launcher_version);
    free(toolchain->bench);
    *toolchain = (struct toolchain){ 0 };
}

#include "tuner/tools/check/launch_line.h"

#include "tuner/batch/scheduler.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/launch/wrapper.h"
#include "tuner/launcher/rank_process.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>

static char *mismatch_fix(const struct launch_line *line)
{
    const char *plugin = line->toolchain.launcher->srun_plugin,
               *library = line->toolchain.launcher->pmi_library_variable;
    struct toolchain own = { 0 };
    struct error unknown;
    char *fix;

    if (line->launcher == &srun_launcher && plugin)
        return xformat("give srun --mpi=%s%s%s", plugin,
                       library ? ", and the path of Slurm's libpmi2.so in " : "", library ? library : "");
    if (line->launcher == &srun_launcher)
        return xstrdup("give srun the --mpi that suits the library; srun --mpi=list shows the choices");
    const struct library_entry entry = { .mpicc = line->toolchain.mpicc };
    if (entry.mpicc && !toolchain_find(&entry, &own, &unknown) && own.launcher_program &&
        !same_text(own.launcher_program, line->toolchain.launcher_program))
        fix = xformat("start it with %s, the library's own launcher", own.launcher_program);
    else
        fix = xstrdup("use the launcher that comes with the library, and let nothing between it and the "
                      "program clear the environment");
    toolchain_clear(&own);
    return fix;
}

char *launch_line_mismatch_fix(const struct launch_line *line)
{
    const struct toolchain *toolchain = &line->toolchain;
    char *fix = mismatch_fix(line);

    if (!line->is_assumed)
        return fix;
    char *conditional = xformat(
        "your program's library is assumed to be %s%s. If it is not, %s; if it is, %s",
        toolchain->mpicc ? "that of " : "", toolchain->mpicc ? toolchain->mpicc : toolchain->runtime_library,
        line->program ? "name its compiler with --mpicc" : "end the line with the program", fix);
    free(fix);
    return conditional;
}

/* The caller frees it. */
static char *openmp_of(const char *path)
{
    /* Intel's and LLVM's take over the calls of GNU's, if both are linked. */
    static const char *const runtimes[] = { "\tlibiomp5.so", "\tlibomp.so", "\tlibgomp.so" };
    struct error ignored;
    char *listing = program_ask("ldd", path, NULL, &ignored), *found = NULL;

    for (size_t i = 0; listing && !found && i < COUNT_OF(runtimes); i++) {
        const char *entry = strstr(listing, runtimes[i]), *file = entry ? strstr(entry, " => ") : NULL;
        const char *end = file && starts_with(file, " => /") ? strstr(file, " (0x") : NULL;

        if (end)
            found = xstrndup(file + strlen(" => "), (size_t)(end - file) - strlen(" => "));
    }
    free(listing);
    return found;
}

/* A library that is named for LD_PRELOAD may link MPI too. */
static bool program_adopt(struct launch_line *line, const char *word)
{
    const bool is_library = strstr(basename(word), ".so.") || same_text(strrchr(word, '.'), ".so");
    char *path = is_library || launcher_named(word) ? NULL : launched_file_find(word);

    line->library = path ? linked_mpi_of(path, NULL) : NULL;
    if (line->library || (path && program_starts_mpi(path)))
        line->program = word;
    if (line->library)
        line->openmp = openmp_of(path);
    free(path);
    return line->program != NULL;
}

/* Finds the innermost launcher, which may follow env, salloc or the like, and ends before the program. */
static int words_read(const struct strlist *words, struct launch_line *line, struct error *err)
{
    for (size_t i = 0; i < words->count && !(i && program_adopt(line, words->items[i])); i++) {
        const char *word = words->items[i];
        char *program = program_find(word, NULL);

        strlist_add(&line->words, word);
        if (!program && !i)
            return fail_input(err, "cannot find \"%.200s\"%s", word,
                              strchr(word, ' ')
                                  ? "; give the launch line as separate words, without quotes around it"
                                  : "; is its module loaded?");
        if (!program)
            continue;
        free(program);
        if (program_is_submitter(basename(word)))
            return fail_input(
                err, "%s starts no ranks; put `mpituner check --` before the launch line in the batch script",
                basename(word));
        if (launcher_named(word)) {
            line->launcher = launcher_named(word);
            free(line->entry.mpiexec);
            line->entry.mpiexec = scheduler_of_launcher(line->launcher->name) ? NULL : xstrdup(word);
        }
    }
    for (size_t i = line->words.count; i < words->count; i++)
        if (same_text(words->items[i], ":"))
            return fail_input(err, "the probe cannot stand for several programs; check a line with one of "
                                   "them and all the ranks");
    if (line->library && *line->library != '/')
        return fail_input(err, "%s does not find its MPI library here; load its module first", line->program);
    return 0;
}

static int compiler_choose(const char *mpicc, struct launch_line *line, struct error *err)
{
    char *own = !mpicc && line->library ? linked_mpi_wrapper(line->library) : NULL;

    line->is_assumed = !mpicc && !line->library;
    /* A module's compiler comes before the launcher's own, or a wrong launcher could never show. */
    if (line->is_assumed)
        line->entry.mpicc = chosen_wrapper_find(NULL);
    else if (mpicc || own)
        line->entry.mpicc = program_find(mpicc ? mpicc : own, NULL);
    free(own);
    if (mpicc && !line->entry.mpicc)
        return fail_input(err, "--mpicc: cannot find \"%.200s\"", mpicc);
    char *linked = mpicc && line->library ? wrapper_library(line->entry.mpicc, NULL) : NULL;
    const int rc = linked && !same_text(linked, line->library)
                       ? fail_input(err, "%s links %s, but %s is for %s; leave out --mpicc", line->program,
                                    line->library, mpicc, linked)
                       : 0;
    free(linked);
    return rc;
}

/* That of the library's installation, for the caller to free; or NULL. */
static char *own_launcher_find(const char *library)
{
    const int length = (int)(basename(library) - library);
    char *found = NULL;

    for (int deeper = 0; deeper <= 1 && !found; deeper++) { /* lib, or Intel's lib/release */
        char *path = xformat("%.*s%s../bin/mpiexec", length, library, deeper ? "../" : "");

        found = chosen_program_find(path, NULL);
        free(path);
    }
    return found;
}

/* For a library of the MPICH ABI that has no compiler wrapper. */
static void runtime_adopt(struct launch_line *line)
{
    struct toolchain *toolchain = &line->toolchain;

    free(toolchain->mpicc);
    free(toolchain->runtime_library);
    toolchain->mpicc = NULL;
    toolchain->runtime_library = xstrdup(line->library);
    /* The line must run as it was given. */
    strlist_clear(&toolchain->environment);
    environment_inherit(&toolchain->environment);
}

int launch_line_read(const struct strlist *words, const char *mpicc, struct launch_line *line,
                     struct error *err)
{
    if (words_read(words, line, err) || compiler_choose(mpicc, line, err))
        return -1;
    const bool names_mpiexec = line->entry.mpiexec, is_runtime = line->library && !line->entry.mpicc;
    if (is_runtime && !names_mpiexec)
        line->entry.mpiexec = own_launcher_find(line->library);
    if (is_runtime && (!line->entry.mpiexec || !strstr(basename(line->library), ".so.12")))
        return fail_input(err,
                          "found no mpicc for %s, which %s links; load its module, or name one with --mpicc",
                          line->library, line->program);
    if (toolchain_find(&line->entry, &line->toolchain, err))
        return -1;
    if (is_runtime)
        runtime_adopt(line);
    if (names_mpiexec)
        line->launcher = line->toolchain.launcher;
    return 0;
}

void launch_line_clear(struct launch_line *line)
{
    toolchain_clear(&line->toolchain);
    strlist_clear(&line->words);
    free(line->library);
    free(line->openmp);
    free(line->entry.mpicc);
    free(line->entry.mpiexec);
    *line = (struct launch_line){ 0 };
}

#include "tuner/tools/check/launch_line.h"

#include "tuner/launcher/rank_process.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>

/* A number takes the place of '#'. */
static const struct dialect {
    const struct launcher *launcher;
    const char *one_core, *cores, *ranks_per_node;
} dialects[] = {
    { &srun_launcher, "--cpu-bind=cores --threads-per-core=1",
      "--cpus-per-task=# --cpu-bind=cores --threads-per-core=1", "--ntasks-per-node=#" },
    { &hydra_launcher, "-bind-to core", "-bind-to core:#", "-ppn #" },
    { &intel_hydra_launcher, "-genv I_MPI_PIN=1 -genv I_MPI_PIN_DOMAIN=core",
      "-genv I_MPI_PIN=1 -genv I_MPI_PIN_DOMAIN=#:scatter", "-ppn #" },
    { &openmpi_launcher, "--map-by core --bind-to core", "--map-by slot:PE=# --bind-to core",
      "--map-by ppr:#:node" },
    { NULL, "the launcher's option for one core a rank", "the launcher's option for # cores a rank",
      "the launcher's option for # ranks a node" },
};

static char *with_number(const char *words, size_t number)
{
    const char *mark = strchr(words, '#');

    return mark ? xformat("%.*s%zu%s", (int)(mark - words), words, number, mark + 1) : xstrdup(words);
}

static const struct dialect *dialect_of(const struct launch_line *line)
{
    const struct dialect *dialect = dialects;

    while (dialect->launcher && dialect->launcher != line->launcher)
        dialect++;
    return dialect;
}

char *launch_line_binding(const struct launch_line *line, int cores)
{
    return with_number(cores > 1 ? dialect_of(line)->cores : dialect_of(line)->one_core, (size_t)cores);
}

char *launch_line_ranks_per_node(const struct launch_line *line, size_t ranks)
{
    return with_number(dialect_of(line)->ranks_per_node, ranks);
}

char *launch_line_mismatch_fix(const struct launch_line *line)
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
    if (!toolchain_find(&entry, &own, &unknown) && own.launcher_program &&
        !same_text(own.launcher_program, line->toolchain.launcher_program))
        fix = xformat("start it with %s, the library's own launcher; if your program uses another library, "
                      "name its compiler with --mpicc",
                      own.launcher_program);
    else
        fix = xstrdup("use the launcher that comes with the library, and let nothing between it and the "
                      "program clear the environment");
    toolchain_clear(&own);
    return fix;
}

static bool is_mpiexec(const char *word)
{
    const char *name = basename(word);

    return starts_with(name, "mpiexec") || starts_with(name, "mpirun") || starts_with(name, "orterun") ||
           starts_with(name, "prterun");
}

/* Finds the innermost launcher, which may follow env, salloc or the like. */
static int words_read(struct launch_line *line, struct error *err)
{
    for (size_t i = 0; i < line->words->count; i++) {
        const char *word = line->words->items[i];
        char *program = program_find(word, NULL);

        if (!program && !i)
            return fail_input(err, "cannot find \"%.200s\"%s", word,
                              strchr(word, ' ')
                                  ? "; give the launch line as separate words, without quotes around it"
                                  : "; is its module loaded?");
        if (!program)
            continue;
        const bool is_application = i && program_starts_mpi(program);
        free(program);
        if (is_application)
            return fail_input(
                err, "%s is an MPI program; end the launch line before it, since the probe takes its place",
                word);
        if (same_text(basename(word), "sbatch"))
            return fail_input(err,
                              "sbatch starts no ranks; put `mpituner check -- srun ...` in the batch script");
        const bool is_srun = same_text(basename(word), "srun");
        if (is_srun || is_mpiexec(word)) {
            free(line->entry.mpiexec);
            line->entry.mpiexec = is_srun ? NULL : xstrdup(word);
            line->launcher = is_srun ? &srun_launcher : NULL;
        }
    }
    return 0;
}

int launch_line_read(const struct strlist *words, const char *mpicc, struct launch_line *line,
                     struct error *err)
{
    line->words = words;
    /* A module's compiler comes before the launcher's own, or a wrong launcher could never show. */
    line->entry.mpicc = mpicc ? program_find(mpicc, NULL) : chosen_program_find("mpicc", NULL);
    if (mpicc && !line->entry.mpicc)
        return fail_input(err, "--mpicc: cannot find \"%.200s\"", mpicc);
    if (words_read(line, err) || toolchain_find(&line->entry, &line->toolchain, err))
        return -1;
    if (line->entry.mpiexec)
        line->launcher = line->toolchain.launcher;
    return 0;
}

void launch_line_clear(struct launch_line *line)
{
    toolchain_clear(&line->toolchain);
    free(line->entry.mpicc);
    free(line->entry.mpiexec);
    *line = (struct launch_line){ 0 };
}

#include "tuner/batch/slurm.h"

#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tuner/batch/commands.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

const char *slurm_job_id(void)
{
    return number_variable("SLURM_JOB_ID");
}

bool slurm_answers(void)
{
    return command_answers("scontrol ping", " UP");
}

static void command_environment_make(struct strlist *environment)
{
    /* Users' defaults that would hide jobs from us, or that stand for options which a plan may not give. */
    static const char *const defaults[] = {
        "SQUEUE_",           "SINFO_",        "SCANCEL_", "SACCT_", "SLURM_TIME_FORMAT=", "SBATCH_WAIT=",
        "SBATCH_ARRAY_INX=", "SBATCH_ERROR=", NULL
    };
    /* sbatch would hand these from our job to the new one, where srun takes them for options. It dies on
     * seeing both SLURM_MEM_PER_CPU and SLURM_MEM_PER_NODE. */
    static const char *const of_this_job[] = {
        "SLURM_MEM_",          "SLURM_CPUS_PER_",   "SLURM_CPU_BIND",  "SLURM_GPU",
        "SLURM_TRES_",         "SLURM_NTASKS",      "SLURM_NPROCS=",   "SLURM_THREADS_PER_CORE=",
        "SLURM_DISTRIBUTION=", "SLURM_OVERCOMMIT=", "SLURM_HET_SIZE=", NULL
    };

    environment_inherit(environment);
    environment_drop(environment, defaults);
    if (slurm_job_id())
        environment_drop(environment, of_this_job);
}

int slurm_run(const struct strlist *argv, struct strlist *lines, struct error *err)
{
    struct strlist environment = { 0 }, printed = { 0 };

    command_environment_make(&environment);
    const int rc = command_run((struct process){ .argv = argv, .environment = &environment }, &printed, err);
    /* A command that succeeds may still complain, such as of an outdated line in slurm.conf. */
    char *complaint = xformat("%s: @(error|warning): *", argv->items[0]);
    for (size_t i = 0; !rc && lines && i < printed.count; i++)
        if (fnmatch(complaint, printed.items[i], FNM_EXTMATCH))
            strlist_add(lines, printed.items[i]);
    free(complaint);
    strlist_clear(&printed);
    strlist_clear(&environment);
    return rc;
}

int slurm_ask(const char *const *words, struct strlist *lines, struct error *err)
{
    struct strlist argv = { 0 };

    while (*words)
        strlist_add(&argv, *words++);
    const int rc = slurm_run(&argv, lines, err);
    strlist_clear(&argv);
    return rc;
}

int slurm_plugins(const char *preferred, struct strlist *plugins, struct error *err)
{
    const char *const known[] = { preferred, "cray_shasta", "pmix", "pmi2" };
    struct strlist lines = { 0 }, words = { 0 };
    const int rc = SLURM_ASK(&lines, err, "srun", "--mpi=list");

    for (size_t i = 0; i < lines.count; i++)
        strlist_split(&words, lines.items[i], " \t,:");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i] && strlist_contains(&words, known[i]))
            strlist_add_once(plugins, known[i]);
    strlist_clear(&lines);
    strlist_clear(&words);
    if (!rc && !plugins->count)
        return fail(err, "this srun has no MPI plugin (`srun --mpi=list`); use \"launcher\": \"mpiexec\"");
    return rc;
}

char *slurm_pmi_library(void)
{
    char *srun = program_find("srun", NULL), *real = srun ? realpath(srun, NULL) : NULL;
    char *pattern = xformat("%s/{lib64,lib,lib/*}/libpmi2.so*", real ? dirname(dirname(real)) : "/usr");
    glob_t found;
    char *library = glob(pattern, GLOB_BRACE, NULL, &found) ? NULL : xstrdup(found.gl_pathv[0]);

    globfree(&found);
    free(pattern);
    free(real);
    free(srun);
    return library;
}

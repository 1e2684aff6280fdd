#include "tuner/tools/check/spelling.h"

#include "common/memory.h"
#include "common/strlist.h"

#include <string.h>

enum { MOST_TYPOS = 2, SHORTEST_PREFIX_WITH_TYPOS = 5, SHORTEST_WITH_TWO_TYPOS = 12 };

/* Those that decide where ranks and threads run. */
static const char *const valid[] = { "SLURM_CPU_BIND",
                                     "SLURM_MEM_BIND",
                                     "SLURM_GPU_BIND",
                                     "SLURM_HINT",
                                     "SLURM_DISTRIBUTION",
                                     "SLURM_MPI_TYPE",
                                     "SLURM_CPUS_PER_TASK",
                                     "SRUN_CPUS_PER_TASK",
                                     "SLURM_THREADS_PER_CORE",
                                     "SLURM_NTASKS_PER_NODE",
                                     "SLURM_EXPORT_ENV",
                                     "SLURM_CPU_FREQ_REQ",
                                     "HYDRA_BINDING",
                                     "HYDRA_MAPPING",
                                     "HYDRA_MEMBIND",
                                     "HYDRA_IFACE",
                                     "HYDRA_LAUNCHER",
                                     "HYDRA_BOOTSTRAP",
                                     "HYDRA_HOST_FILE",
                                     "OMP_NUM_THREADS",
                                     "OMP_PLACES",
                                     "OMP_PROC_BIND",
                                     "OMP_STACKSIZE",
                                     "OMP_WAIT_POLICY",
                                     "OMP_SCHEDULE",
                                     "OMP_DYNAMIC",
                                     "OMP_THREAD_LIMIT",
                                     "GOMP_CPU_AFFINITY",
                                     "KMP_AFFINITY",
                                     "KMP_BLOCKTIME",
                                     "MKL_NUM_THREADS",
                                     "OPENBLAS_NUM_THREADS",
                                     "BLIS_NUM_THREADS",
                                     NULL };

/* As valid, and within a typo or two of one above. */
static const char *const neighbours[] = { "SLURM_GPUS_PER_TASK", "SLURM_TASKS_PER_NODE",
                                          "SLURM_NTASKS_PER_CORE", "SRUN_EXPORT_ENV", NULL };

/* Names that follow from the options, and so are no typos. */
static const char *const guesses[][2] = {
    { "SLURM_CPU_BINDING", "SLURM_CPU_BIND" }, { "SLURM_MPI", "SLURM_MPI_TYPE" },
    { "HYDRA_BIND", "HYDRA_BINDING" },         { "HYDRA_BIND_TO", "HYDRA_BINDING" },
    { "HYDRA_MAP_BY", "HYDRA_MAPPING" },       { "OMP_THREADS", "OMP_NUM_THREADS" },
    { "OMP_NTHREADS", "OMP_NUM_THREADS" },     { "OPENMP_NUM_THREADS", "OMP_NUM_THREADS" },
    { "OMP_BIND", "OMP_PROC_BIND" },
};

/* Under another short prefix, as in KMP_STACKSIZE, it is another program's. */
static bool is_slip(const char *name, const char *known)
{
    const size_t prefix = strcspn(known, "_"), length = strlen(known), given = strlen(name);
    const bool has_prefix = !strncmp(name, known, prefix + 1);

    if (starts_with(name, "SRUN_") && starts_with(known, "SLURM_"))
        return same_text(name + strlen("SRUN"), known + prefix);
    return given + MOST_TYPOS >= length && given <= length + MOST_TYPOS &&
           (has_prefix ||
            (prefix >= SHORTEST_PREFIX_WITH_TYPOS && same_text(strchr(name, '_'), known + prefix))) &&
           edit_distance(name, known) <= (length < SHORTEST_WITH_TWO_TYPOS ? 1 : MOST_TYPOS);
}

char *variable_meant(const char *name)
{
    const char *nearest = NULL;

    if (is_one_of(name, valid) || is_one_of(name, neighbours))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(guesses); i++)
        if (same_text(name, guesses[i][0]))
            return xstrdup(guesses[i][1]);
    for (const char *const *known = valid; *known; known++)
        if (is_slip(name, *known) && (!nearest || edit_distance(name, *known) < edit_distance(name, nearest)))
            nearest = *known;
    return starts_with(name, "UXC_") ? xformat("UCX_%s", name + strlen("UXC_")) : xstrdup(nearest);
}

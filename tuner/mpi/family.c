#include "tuner/mpi/family.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VERSION = 80 };

/* Libraries start their text with a name and version, which a comma or the line's end closes. */
static char *generic_version(const char *version_text)
{
    const char *start = version_text + strspn(version_text, " \t\r\n");
    char *line = xstrndup(start, strcspn(start, ",\r\n"));
    struct strlist words = { 0 };

    strlist_split(&words, line, " \t");
    char *joined = strlist_join(&words, " ");
    char *version = xformat("%.*s", LONGEST_VERSION, words.count ? joined : "unknown MPI");
    free(joined);
    free(line);
    strlist_clear(&words);
    return version;
}

/* One word, as in "4.1.4, package: ..." and "3.32. Copyright ...", or Intel's "2019 Update 5 for Linux* OS".
 */
static char *family_version(const struct mpi_family *family, const char *version_text)
{
    const char *number = version_text + strlen(family->title);

    number += strspn(number, " \t");
    const char *system = memmem(number, strcspn(number, ",\r\n"), " for ", strlen(" for "));
    const int length = (int)(system ? (size_t)(system - number) : strcspn(number, ", \t\r\n"));

    return xformat("%s %.*s", family->product, length - (length && number[length - 1] == '.'), number);
}

static const struct mpi_family generic_family = {
    .name = "generic",
    .variable_prefixes = (const char *const[]){ "MV2_", NULL },
};

static const struct mpi_family *const families[] = { &mpich_family,   &mvapich_family,
                                                     &intel_family,   &smpi_family,
                                                     &openmpi_family, &cray_family,
                                                     &generic_family, NULL };

const struct mpi_family *mpi_family_find(const char *version_text, char **version)
{
    const char *text = version_text ? version_text : "";
    const struct mpi_family *const *family = families;

    while (*family != &generic_family && !starts_with(text, (*family)->title))
        family++;
    *version = (*family)->title ? family_version(*family, text) : generic_version(text);
    return *family;
}

bool names_mpi_library(const char *file_name)
{
    /* HPE Cray names its library after the compiler. */
    return !fnmatch("libmpi?(ch)?(_@(gnu|cray|intel|nvidia|pgi|aocc|amd)*).so*", file_name, FNM_EXTMATCH);
}

void mpi_logs_enable(struct strlist *environment)
{
    for (size_t i = 0; families[i]; i++)
        if (families[i]->enable_log)
            families[i]->enable_log(environment);
}

/* Networks, launchers, threads and the allocator: what lies under or beside any library. */
static const char *const shared_patterns[] = {
    "UCX_*",          "ROMIO_*",    "UCC_*",          "HCOLL_*",    "SHARP_*",     "FI_*",       "PSM2_*",
    "PSM3_*",         "HYDRA_*",    "HWLOC_*",        "OMP_*",      "GOMP_*",      "KMP_*",      "MALLOC_*",
    "GLIBC_TUNABLES", "LD_PRELOAD", "SLURM_MPI_TYPE", "SLURM_HINT", "PALS_*_BIND", "PALS_DEPTH", NULL,
};

/* Launchers and batch systems set these anew for each job, so they would make every stack look new. */
static const char *const per_job_patterns[] = {
    "*_HOST_FILE",
    "*_HOSTFILE",
    "*_INTERFACE_HOSTNAME",
    "*_UUID",
    "*_JOBID",
    "*_JOB_ID",
    "*_URI",
    "*_FD",
    "*_VNI",
    "I_MPI_INFO_*",
    "OMPI_MCA_ess*",
    "OMPI_MCA_orte_ess_*",
    "OMPI_MCA_orte_*_dir",
    "OMPI_MCA_orte_num_nodes",
    "OMPI_MCA_initial_wdir",
    NULL,
};

/* What is stored gets published. */
static const char *const secret_patterns[] = {
    "*TOKEN*", "*SECRET*", "*PASSW*",  "*CREDENTIAL*",
    "*_KEY",   "*_AUTH",   "*_AUTH_*", "OMPI_MCA_orte_precondition_transports",
    NULL,
};

static bool matches_any(const char *name, const char *const *patterns, int flags)
{
    for (; *patterns; patterns++)
        if (!fnmatch(*patterns, name, flags))
            return true;
    return false;
}

bool variable_has_family(const char *name)
{
    for (size_t i = 0; families[i]; i++)
        for (const char *const *prefix = families[i]->variable_prefixes; *prefix; prefix++)
            if (starts_with(name, *prefix))
                return true;
    return false;
}

bool variable_affects_mpi(const char *name)
{
    if (matches_any(name, per_job_patterns, FNM_CASEFOLD) || matches_any(name, secret_patterns, FNM_CASEFOLD))
        return false;
    return variable_has_family(name) || matches_any(name, shared_patterns, 0);
}

bool entry_is_sites_choice(const char *entry)
{
    /* From Slurm 23.11 on, for an mpiexec that starts its daemons with srun. */
    static const char *const injected[] = { "*HYDRA_BOOTSTRAP=slurm", "*=--external-launcher", NULL };
    char *name = xstrndup(entry, strcspn(entry, "="));
    const bool is_choice = variable_affects_mpi(name) && !matches_any(entry, injected, 0);

    free(name);
    return is_choice;
}

void caution_commutative(const char *collective, const char *algorithm, struct recipe *recipe)
{
    char *caution = xformat("%s=%s can give wrong results for non-commutative operations: use these settings "
                            "only for programs whose MPI_Op_create operations all commute",
                            collective, algorithm);

    strlist_add_once(&recipe->cautions, caution);
    free(caution);
}

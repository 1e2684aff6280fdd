/* Linked before MPICH, it makes that library answer as Cray MPICH does: with Cray's version text, and with a
 * listing of settings under MPICH_ENV_DISPLAY. The settings change nothing. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int PMPI_Get_library_version(char *version, int *resultlen)
{
    *resultlen = sprintf(version, "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)\n"
                                  "MPI BUILD INFO : a stand-in\n");
    return MPI_SUCCESS;
}

int MPI_Get_library_version(char *version, int *resultlen)
{
    return PMPI_Get_library_version(version, resultlen);
}

static int settings_list(int code)
{
    static const char *const defaults[][2] = {
        { "MPICH_ABORT_ON_ERROR", "0" },          { "MPICH_SMP_SINGLE_COPY_MODE", "XPMEM" },
        { "MPICH_SMP_SINGLE_COPY_SIZE", "8192" }, { "MPICH_OFI_USE_PROVIDER", "cxi" },
        { "FI_CXI_RDZV_THRESHOLD", "16384" },     { "MPICH_COLL_OPT_OFF", "0" },
        { "MPICH_ALLREDUCE_NO_SMP", "0" },        { "MPICH_SHARED_MEM_COLL_OPT", "1" },
    };
    int rank = 1;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank || !getenv("MPICH_ENV_DISPLAY"))
        return code;
    fputs("PE 0: MPICH environment settings =====================================\n", stderr);
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        const char *value = getenv(defaults[i][0]);
        const int is_valid = value && (strspn(value, "0123456789") || strstr("XPMEM CMA NONE", value));

        fprintf(stderr, "PE 0:   %-46s = %s\n", defaults[i][0], is_valid ? value : defaults[i][1]);
    }
    return code;
}

int MPI_Init(int *argc, char ***argv)
{
    return settings_list(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return settings_list(PMPI_Init_thread(argc, argv, required, provided));
}

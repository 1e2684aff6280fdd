#include "tests/unit/unit.h"

#include "tuner/mpi/family.h"

#include <stdlib.h>

TEST(libraries_are_recognised)
{
    static const struct {
        const char *text, *family, *version;
        bool has_rules;
    } rows[] = {
        { "MPICH Version:\t4.0.2\nMPICH Release date:\tThu", "mpich", "MPICH 4.0.2", true },
        { "MPICH Version:      5.0.2\n", "mpich", "MPICH 5.0.2", true },
        { "MVAPICH Version:        4.1\n", "mvapich", "MVAPICH 4.1", true },
        { "MVAPICH Version        :\t3.0\n", "generic", "MVAPICH Version : 3.0", false },
        { "MVAPICH2 Version      :\t2.3.7\n", "generic", "MVAPICH2 Version : 2.3.7", false },
        { "Open MPI v4.1.4, package: Debian OpenMPI", "openmpi", "Open MPI 4.1.4", true },
        { "Intel(R) MPI Library 2021.17 for Linux* OS\n", "intelmpi", "Intel MPI 2021.17", true },
        { "Intel(R) MPI Library 2019 Update 5 for Linux* OS", "intelmpi", "Intel MPI 2019 Update 5", true },
        { "SMPI Version 3.32. Copyright The SimGrid Team", "smpi", "SMPI 3.32", true },
        { "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)\nMPI BUILD INFO : Wed", "cray",
          "Cray MPICH 8.1.28.2", false },
        { " \n", "generic", "unknown MPI", false },
        { NULL, "generic", "unknown MPI", false },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *version;
        const struct mpi_family *family = mpi_family_find(rows[i].text, &version);

        assert_string_equal(family->name, rows[i].family);
        assert_string_equal(version, rows[i].version);
        assert_int_equal(family->rule_terms && family->apply_rules, rows[i].has_rules);
        free(version);
    }
}

TEST(only_variables_that_affect_mpi_count)
{
    static const char *const affecting[] = {
        "MPIR_CVAR_NOLOCAL", "MPICH_ASYNC_PROGRESS", "MPIR_PARAM_X",  "MVP_X",        "UCX_TLS",
        "UCX_IB_PKEY",       "FI_PROVIDER",          "HYDRA_BINDING", "OMPI_MCA_pml", "I_MPI_FABRICS",
        "OMP_NUM_THREADS",   "MALLOC_TOP_PAD_",      "LD_PRELOAD",
    };
    static const char *const others[] = {
        "",
        "PATH",
        "FILE",
        "ucx_tls",
        "SLURM_JOB_ID",
        "PMI_RANK",
        "OMPI_COMM_WORLD_RANK",
        "HYDRA_HOST_FILE",
        "FI_PSM2_UUID",
        "OMPI_MCA_orte_hnp_uri",
        "OMPI_MCA_orte_precondition_transports",
        "FI_X_AUTH_KEY",
        "UCX_API_TOKEN",
        "OMPI_MCA_x_password",
    };

    for (size_t i = 0; i < COUNT_OF(affecting); i++)
        if (!variable_affects_mpi(affecting[i]))
            fail_msg("%s is left out", affecting[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (variable_affects_mpi(others[i]))
            fail_msg("%s is kept", others[i]);
}

TEST(mpich_lists_its_variables_under_their_first_names)
{
    char *version;
    const struct mpi_family *family = mpi_family_find("MPICH Version: 4.0.2", &version);

    assert_true(family->lists_variable("MPIR_CVAR_NOLOCL"));
    assert_false(family->lists_variable("MPIR_CVAR_NO_LOCAL"));
    assert_false(family->lists_variable("MPICH_NOLOCAL"));
    assert_false(family->lists_variable("UCX_TLS"));
    free(version);
}

TEST(what_slurm_injects_is_not_the_sites)
{
    static const char *const injected[] = {
        "HYDRA_BOOTSTRAP=slurm",
        "HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher",
        "I_MPI_HYDRA_BOOTSTRAP=slurm",
        "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--external-launcher",
        "OMPI_MCA_plm_slurm_args=--external-launcher",
        "PRTE_MCA_plm_slurm_args=--external-launcher",
    };

    for (size_t i = 0; i < COUNT_OF(injected); i++)
        assert_false(entry_is_sites_choice(injected[i]));
    assert_true(entry_is_sites_choice("I_MPI_HYDRA_BOOTSTRAP=ssh"));
    assert_true(entry_is_sites_choice("OMPI_MCA_plm_slurm_args=--external-launcher --exclusive"));
    assert_false(entry_is_sites_choice("HOME=/"));
}

TEST(a_library_is_told_from_its_companions)
{
    static const char *const libraries[] = { "libmpi.so.40", "libmpich.so.12", "libmpi_gnu_123.so.12",
                                             "libmpi_nvidia.so", "libmpich_gnu_49_mt.so" };
    static const char *const others[] = { "libmpi_gtl_cuda.so.0", "libmpifort_gnu_123.so.12",
                                          "libmpi_mpifh.so.40", "libmpi_cxx.so", "libmpituner-profile.so" };

    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        assert_true(names_mpi_library(libraries[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(names_mpi_library(others[i]));
}

TEST(cray_mpichs_listing_tells_whether_a_value_applied)
{
    static const char log[] = "PE 0: MPICH environment settings ====\n"
                              "PE 0:   MPICH_SMP_SINGLE_COPY_MODE   = XPMEM\n"
                              "PE 0:   MPICH_OFI_USE_PROVIDER       = cxi\n"
                              "PE 0:   FI_CXI_RDZV_THRESHOLD        = 16384\n"
                              "PE 0:   MPICH_ALLTOALL_SHORT_MSG     = 64-512\n";
    static const struct {
        const char *name, *value;
        int nodes;
        enum status status;
        const char *evidence;
    } rows[] = {
        { "MPICH_SMP_SINGLE_COPY_MODE", "xpmem", 1, STATUS_OK, "lists this value" },
        { "MPICH_SMP_SINGLE_COPY_MODE", "KNEM", 1, STATUS_IGNORED, "lists its value as XPMEM" },
        { "FI_CXI_RDZV_THRESHOLD", "16384", 2, STATUS_OK, "lists this value" },
        { "FI_CXI_RDZV_THRESHOLD", "32768", 2, STATUS_IGNORED, "lists its value as 16384" },
        { "FI_CXI_RDZV_THRESHOLD", "16384", 1, STATUS_IGNORED, "shared memory of its own" },
        { "MPICH_ALLTOALL_SHORT_MSG", "64", 2, STATUS_UNVERIFIED, "lists its value as 64-512" },
        { "MPICH_SMP_SINGLE", "1", 1, STATUS_OK, NULL },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct setting setting = { KNOB_VARIABLE, (char *)rows[i].name, (char *)rows[i].value,
                                         ALL_SIZES };
        struct strlist environment = { 0 };
        const struct mpi_launch launch = { .shape = &(struct shape){ rows[i].nodes, 2, 1, 0, BUFFERS_HOST },
                                           .environment = &environment,
                                           .log = log };
        char *evidence = NULL;

        strlist_addf(&environment, "%s=%s", setting.name, setting.value);
        assert_int_equal(cray_family.judge(&launch, &setting, &evidence), rows[i].status);
        if (rows[i].evidence)
            assert_contains(evidence, rows[i].evidence);
        else
            assert_null(evidence);
        free(evidence);
        strlist_clear(&environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cray_mpichs_listing_tells_whether_a_value_applied),
        cmocka_unit_test(a_library_is_told_from_its_companions),
        cmocka_unit_test(what_slurm_injects_is_not_the_sites),
        cmocka_unit_test(libraries_are_recognised),
        cmocka_unit_test(only_variables_that_affect_mpi_count),
        cmocka_unit_test(mpich_lists_its_variables_under_their_first_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

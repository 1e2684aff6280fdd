#include <stdlib.h>

#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/libfabric.h"

TEST(rules_become_ranges_of_bytes)
{
    static const struct {
        const char *collective, *variable;
        struct size_range first, second;
        const char *expected;
    } rows[] = {
        { "allreduce", "I_MPI_ADJUST_ALLREDUCE", { 0, NO_UPPER_SIZE }, { 0, 0 }, "8" },
        { "bcast", "I_MPI_ADJUST_BCAST", { 0, 64 }, { 65, NO_UPPER_SIZE }, "8:0-64;2:65-2147483647" },
        { "allgatherv", "I_MPI_ADJUST_ALLGATHERV", { 0, 7 }, { 8, NO_UPPER_SIZE }, "8:0-7;2:8-2147483647" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct setting rules[] = { { KNOB_ALGORITHM, (char *)rows[i].collective, "8", rows[i].first },
                                   { KNOB_ALGORITHM, (char *)rows[i].collective, "2", rows[i].second } };
        struct recipe recipe = { 0 };
        struct error err;

        assert_int_equal(intel_family.apply_rules(
                             NULL, &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST },
                             &(struct candidate){ rules, rows[i].second.max_bytes ? 2 : 1 }, &recipe, &err),
                         0);
        assert_string_equal(recipe_find(&recipe, rows[i].variable)->value, rows[i].expected);
        recipe_clear(&recipe);
    }
}

TEST(ucx_counts_only_under_its_provider)
{
    static const struct {
        const char *log, *name, *value;
        enum status status;
        const char *evidence; /* NULL if it is left to UCX's own log */
    } rows[] = {
        { "[0] MPI startup(): libfabric provider: verbs;ofi_rxm\n", "UCX_TLS", "dc", STATUS_IGNORED,
          "verbs provider" },
        { "[0] MPI startup(): libfabric provider: mlx\n", "UCX_TLS", "dc", STATUS_OK, NULL },
        { "[0] MPI startup(): libfabric provider: tcp\n", "FI_PROVIDER", "mlx", STATUS_IGNORED, "chose tcp" },
        { "[0] MPI startup(): libfabric provider: tcp\n", "FI_PROVIDER", "TCP", STATUS_OK, "chose tcp" },
        { "[0] MPI startup(): libfabric provider: tcp\n", "FI_PROVIDER", "^mlx", STATUS_OK, "chose tcp" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct mpi_launch launch = { .library = &(struct mpi_library){ 0 },
                                           .shape = &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST },
                                           .log = rows[i].log };
        char *evidence = NULL;
        const enum status status = intel_family.judge(&launch,
                                                      &(struct setting){ .knob = KNOB_VARIABLE,
                                                                         .name = (char *)rows[i].name,
                                                                         .value = (char *)rows[i].value },
                                                      &evidence);

        if (rows[i].evidence) {
            assert_int_equal(status, rows[i].status);
            assert_contains(evidence, rows[i].evidence);
        } else
            assert_null(evidence);
        free(evidence);
    }
}

TEST(a_setting_that_the_library_discards_is_ignored)
{
    static const struct {
        const char *name, *warning;
        enum status status;
    } rows[] = {
        { "I_MPI_FALLBACK", "I_MPI_FALLBACK variable has been removed from the product", STATUS_IGNORED },
        { "I_MPI_PLATFORM", "Incorrect value of I_MPI_PLATFORM=x will be ignored", STATUS_IGNORED },
        { "I_MPI_ADJUST_BCAST", "Incorrect adjust value: I_MPI_ADJUST_BCAST=x, will be ignored",
          STATUS_IGNORED },
        { "I_MPI_FABRICS", "shm:dapl fabric is unknown or has been removed from the product",
          STATUS_IGNORED },
        { "I_MPI_PMI_LIBRARY", "Warning: I_MPI_PMI_LIBRARY will be ignored since", STATUS_IGNORED },
        { "I_MPI_OFI_NIC_LIST", "Warning: Invalid I_MPI_OFI_NIC_LIST value, please", STATUS_IGNORED },
        { "I_MPI_PMI", "Warning: I_MPI_PMI_LIBRARY will be ignored since", STATUS_OK },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *log = xformat("MPI startup(): %s\n[0] MPI startup(): %s=x\n", rows[i].warning, rows[i].name);
        const struct mpi_launch launch = { .library = &(struct mpi_library){ 0 },
                                           .shape = &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST },
                                           .log = log };
        const struct setting setting = { .knob = KNOB_VARIABLE, .name = (char *)rows[i].name, .value = "x" };
        char *evidence = NULL;

        assert_int_equal(intel_family.judge(&launch, &setting, &evidence), rows[i].status);
        free(evidence);
        free(log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(rules_become_ranges_of_bytes),
                                        cmocka_unit_test(ucx_counts_only_under_its_provider),
                                        cmocka_unit_test(a_setting_that_the_library_discards_is_ignored) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"
#include "tuner/model/placement.h"

#include <stdlib.h>

TEST(each_binding_reaches_the_placement)
{
    static const struct {
        const char *given;
        enum binding binding;
    } rows[] = {
        { "None", BIND_NONE },  { "nearest", BIND_NEAREST },       { "bind", BIND_NEAREST },
        { "cores", BIND_CORE }, { "core-nosmt", BIND_CORE_NOSMT }, { "threads", BIND_HWTHREAD },
        { "ldoms", BIND_NUMA }, { "package", BIND_SOCKET },        { "CPUS:0-3,8", BIND_CPUS },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        struct setting setting = { .knob = KNOB_BIND, .value = binding_normalise(rows[i].given, &err) };

        assert_non_null(setting.value);
        const struct placement placement = placement_of(&(struct candidate){ &setting, 1 });
        assert_int_equal(placement.binding, rows[i].binding);
        assert_true(same_text(placement.cpus, rows[i].binding == BIND_CPUS ? "0-3,8" : NULL));
        assert_int_equal(placement.over_nodes, SPREAD_DEFAULT);
        free(setting.value);
    }
}

TEST(a_distribution_is_over_nodes_and_then_sockets)
{
    static const struct {
        const char *given;
        enum spread nodes, sockets;
    } rows[] = {
        { "block", SPREAD_BLOCK, SPREAD_DEFAULT },
        { "Block:Cyclic", SPREAD_BLOCK, SPREAD_CYCLIC },
        { "cyclic:block", SPREAD_CYCLIC, SPREAD_BLOCK },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        struct setting setting = { .knob = KNOB_DISTRIBUTION,
                                   .value = distribution_normalise(rows[i].given, &err) };

        assert_non_null(setting.value);
        const struct placement placement = placement_of(&(struct candidate){ &setting, 1 });
        assert_int_equal(placement.over_nodes, rows[i].nodes);
        assert_int_equal(placement.over_sockets, rows[i].sockets);
        assert_int_equal(placement.binding, rows[i].sockets == SPREAD_DEFAULT ? BIND_DEFAULT : BIND_CORE);
        free(setting.value);
    }
}

TEST(a_bad_cpu_list_is_refused)
{
    static const char *const rows[] = { "cpus:",   "cpus:LIST", "cpus:0,",   "cpus:0,3-1",
                                        "cpus:0-", "cpus:0 2",  "cpus:10000" };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;

        assert_null(binding_normalise(rows[i], &err));
        assert_contains(err.text, "needs a CPU or a range for each rank");
        assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_binding_reaches_the_placement),
        cmocka_unit_test(a_distribution_is_over_nodes_and_then_sockets),
        cmocka_unit_test(a_bad_cpu_list_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

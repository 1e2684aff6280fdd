#include "common/file.h"
#include "tests/unit/unit.h"
#include "tuner/topology/transports.h"

#include <stdlib.h>

#define NETWORKS "tcp,dc_mlx5,rc_verbs,rc_mlx5,ud_verbs,ud_mlx5"
#define CUDA ",cuda_copy,cuda_ipc"

static struct transports transports_of(const char *node)
{
    const char *tests = getenv("TESTS_DIR");
    char *path = xformat("%s/fixtures/ucx_info_%s.txt", tests ? tests : "tests", node);
    struct transports transports = { 0 };
    struct error err;
    char *text = file_read(path, 1 << 20, NULL, &err);

    if (!text)
        fail_msg("%s", err.text);
    transports_parse(text, &transports);
    free(text);
    free(path);
    return transports;
}

static void assert_joined(const struct strlist *list, const char *expected)
{
    char *text = strlist_join(list, " ");

    assert_string_equal(text, expected);
    free(text);
}

TEST(transports_are_listed_once_with_their_devices)
{
    static const struct {
        const char *node;
        size_t count, index;
        const char *name, *devices;
        enum transport_kind kind;
    } rows[] = {
        { "ethernet", 5, 0, "self", "memory0", TRANSPORT_LOOPBACK },
        { "ethernet", 5, 1, "tcp", "eth0 lo", TRANSPORT_NETWORK },
        { "ethernet", 5, 4, "cma", "memory", TRANSPORT_INTRA_NODE },
        { "mlx5_cuda", 12, 5, "cuda_ipc", "cuda", TRANSPORT_ACCELERATOR },
        { "mlx5_cuda", 12, 8, "rc_mlx5", "mlx5_0:1 mlx5_1:1", TRANSPORT_NETWORK },
        { "unopened", 2, 1, "ud_verbs", "mlx5_0:1", TRANSPORT_NETWORK },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct transports transports = transports_of(rows[i].node);

        assert_int_equal(transports.count, rows[i].count);
        const struct transport *transport = &transports.items[rows[i].index];
        assert_string_equal(transport->name, rows[i].name);
        assert_int_equal(transport->kind, rows[i].kind);
        assert_joined(&transport->devices, rows[i].devices);
        transports_clear(&transports);
    }
}

TEST(devices_are_varied_only_where_there_are_several)
{
    static const char *const rows[][2] = { { "ethernet", "" },
                                           { "unopened", "" },
                                           { "mlx5_cuda", "mlx5_0:1 mlx5_1:1" } };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct transports transports = transports_of(rows[i][0]);
        struct strlist choices = { 0 };

        transports_device_choices(&transports, &choices);
        assert_joined(&choices, rows[i][1]);
        strlist_clear(&choices);
        transports_clear(&transports);
    }
}

TEST(choices_keep_the_network_and_the_gpus)
{
    static const struct {
        const char *node;
        int nodes;
        const char *choices;
    } rows[] = {
        { "ethernet", 1, "self,posix,tcp self,posix,cma,tcp self,sysv,tcp self,sysv,cma,tcp" },
        { "unopened", 1, "self,posix,ud_verbs" },
        { "unopened", 2, "self,posix,ud_verbs self,sm,ud_v" },
        { "ethernet", 2, "self,posix,tcp self,posix,cma,tcp self,sysv,tcp self,sysv,cma,tcp self,sm,tcp" },
        { "mlx5_cuda", 1,
          "self,posix," NETWORKS CUDA " self,posix,cma," NETWORKS CUDA " self,sysv," NETWORKS CUDA
          " self,sysv,cma," NETWORKS CUDA },
        { "mlx5_cuda", 2,
          "self,posix," NETWORKS CUDA " self,posix,cma," NETWORKS CUDA " self,sysv," NETWORKS CUDA
          " self,sysv,cma," NETWORKS CUDA " self,sm,rc_x" CUDA " self,sm,rc_v" CUDA " self,sm,dc_x" CUDA
          " self,sm,ud_x" CUDA " self,sm,ud_v" CUDA " self,sm,tcp" CUDA },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct transports transports = transports_of(rows[i].node);
        struct strlist choices = { 0 };

        transports_choices(&transports, rows[i].nodes, &choices);
        assert_joined(&choices, rows[i].choices);
        strlist_clear(&choices);
        transports_clear(&transports);
    }
}

TEST(a_value_without_a_network_is_recognised)
{
    static const struct {
        const char *node, *value;
        bool reaches;
    } rows[] = {
        { "ethernet", "all", true },
        { "ethernet", "sm,self,tcp", true },
        { "ethernet", "sm,self", false },
        { "ethernet", "^cma", true },
        { "ethernet", "^tcp", false },
        { "mlx5_cuda", "^tcp", true },
        { "mlx5_cuda", "^ib,tcp", false },
        { "mlx5_cuda", "^rc,dc,tcp", true },
        { "mlx5_cuda", "self,\\posix,cuda", false },
        { "mlx5_cuda", "sm,ud:aux", false },
        { "mlx5_cuda", "self,sm,dc", true },
        { "unopened", "self,sm,dc", false },
        { "unopened", "self,sm,ib", true },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct transports transports = transports_of(rows[i].node);

        if (transports_reach_other_nodes(&transports, rows[i].value) != rows[i].reaches)
            fail_msg("%s on %s is misjudged", rows[i].value, rows[i].node);
        transports_clear(&transports);
    }
}

TEST(transports_that_carry_no_messages_are_not_raced)
{
#define LISTED(name, device) "#      Transport: " name "\n#         Device: " device "\n"
    struct transports transports = { 0 };
    struct strlist choices = { 0 };

    transports_parse(LISTED("rc_mlx5", "mlx5_0:1") LISTED("rc_gda", "cuda0-mlx5_0:1")
                         LISTED("gaudi_gdr", "gaudi") LISTED("srd", "efa_0:1"),
                     &transports);
    transports_choices(&transports, 2, &choices);
    transports_device_choices(&transports, &choices);
    assert_joined(&choices, "self,sm,rc_x,rc_gda,gaudi_gdr self,sm,srd,rc_gda,gaudi_gdr mlx5_0:1 efa_0:1");
    assert_false(transports_reach_other_nodes(&transports, "^ib"));
    strlist_clear(&choices);
    transports_clear(&transports);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transports_are_listed_once_with_their_devices),
        cmocka_unit_test(devices_are_varied_only_where_there_are_several),
        cmocka_unit_test(choices_keep_the_network_and_the_gpus),
        cmocka_unit_test(a_value_without_a_network_is_recognised),
        cmocka_unit_test(transports_that_carry_no_messages_are_not_raced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "benchmarks/ranks/gpu_choice.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "common/buffers.h"
#include "tests/unit/unit.h"
#include "tuner/plan/continuation.h"

TEST(ranks_take_near_gpus_and_share_none_while_one_is_idle)
{
    /* GPUs 0 and 1 are on socket a, 2 and 3 on b. */
    static const char *const rows[][2] = { { "aabb", "0123" },   { "abab", "0213" },
                                           { "bb", "23" },       { "aaaa", "0123" },
                                           { "aaaaa", "01230" }, { "aaaabbbb", "01012323" } };

    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        const char *sockets = rows[row][0];
        const int ranks = (int)strlen(sockets);
        char taken[16] = "";

        for (int rank = 0; rank < ranks; rank++) {
            const bool on_a = sockets[rank] == 'a';
            const struct gpu_option options[] = {
                { "0", on_a }, { "1", on_a }, { "2", !on_a }, { "3", !on_a }
            };
            const struct gpu_claimant claimant = { (uint64_t)getpid() << 8 | row, rank, ranks };

            taken[rank] = (char)('0' + gpu_claim(&claimant, options, COUNT_OF(options)));
        }
        assert_string_equal(taken, rows[row][1]);
    }
}

TEST(sysfs_says_which_cpus_are_near)
{
    char root[] = "/tmp/gpu-XXXXXX";
    struct error err;

    assert_non_null(mkdtemp(root));
    char *device = xformat("%s/sys/bus/pci/devices/0000:1b:00.0", root),
         *path = xformat("%s/local_cpulist", device);

    assert_int_equal(directory_create(device, &err) || file_replace(path, "0-3,8,16-19\n", &err), 0);
    for (int cpu = 0; cpu < 22; cpu++)
        assert_int_equal(gpu_is_near(root, "0000:1b:00.0", &(struct cpus){ &cpu, 1 }),
                         "1111000010000000111100"[cpu] == '1');
    assert_false(gpu_is_near(root, "0000:1c:00.0", &(struct cpus){ &(int){ 0 }, 1 }));
    directory_remove(root);
    free(path);
    free(device);
}

TEST(a_list_of_transports_keeps_gpus_by_name_or_alias)
{
    static const struct {
        const char *value;
        bool copy, ipc;
    } rows[] = { { NULL, true, true },         { "all", true, true },       { "sm,rc", false, false },
                 { "sm,cuda", true, true },    { "sm,rocm", false, false }, { "sm,\\cuda_copy", true, false },
                 { "^cuda_ipc", true, false }, { "^cuda", false, false },   { "^tcp,rocm", true, true } };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(ucx_tls_keeps(rows[i].value, BUFFERS_CUDA, "copy"), rows[i].copy);
        assert_int_equal(ucx_tls_keeps(rows[i].value, BUFFERS_CUDA, "ipc"), rows[i].ipc);
    }
}

TEST(a_plan_has_a_shape_for_each_kind_of_buffers_and_a_rank_for_each_gpu)
{
    struct error err;
    struct plan *plan = plan_parse("{\"buffers\": [\" ROCm\", \"host\"], \"gpus_per_node\": [1, 4]}", &err),
                *on_host = plan_parse("{}", &err);
    const struct shapes shapes = plan_shapes(plan, 1, 64);

    assert_int_equal(shapes.count, 4);
    assert_string_equal(shape_format(&shapes.items[0]).text, "1 node x 2 ranks with 1 GPU");
    assert_string_equal(shape_format(&shapes.items[3]).text, "1 node x 4 ranks with 4 GPUs, ROCm buffers");
    assert_int_equal(plan_check_continues(on_host, plan, &err), 0);
    assert_int_equal(plan_check_continues(plan, on_host, &err), -1);
    assert_contains(err.text, "\"buffers\" included rocm");
    free(shapes.items);
    plan_destroy(plan);
    plan_destroy(on_host);
}

TEST(unsound_buffers_are_refused)
{
    static const char *const rows[][2] = {
        { "{\"buffers\": \"gpu\"}", "cuda" },
        { "{\"buffers\": [1]}", "\"rocm\"" },
        { "{\"buffers\": [\"cuda\", \"rocm\"]}", "one vendor" },
        { "{\"buffers\": \"cuda\"}", "add \"gpus_per_node\"" },
        { "{\"benchmark_options\": [\"--buffers=cuda\"]}", "sets --buffers itself" },
    };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_null(plan_parse(rows[i][0], &err));
        assert_contains(err.text, rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_take_near_gpus_and_share_none_while_one_is_idle),
        cmocka_unit_test(sysfs_says_which_cpus_are_near),
        cmocka_unit_test(a_list_of_transports_keeps_gpus_by_name_or_alias),
        cmocka_unit_test(a_plan_has_a_shape_for_each_kind_of_buffers_and_a_rank_for_each_gpu),
        cmocka_unit_test(unsound_buffers_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

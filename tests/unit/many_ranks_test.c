/* One launch of 100,000 ranks, from generated records. `time` on this program gives the figure in the docs.
 */
#include <stdlib.h>

#include "tests/unit/unit.h"
#include "tuner/launch/bench_output.h"
#include "tuner/launch/checks.h"

enum { NODES = 1000, RANKS_PER_NODE = 100 };

static struct nodes nodes_make(void)
{
    struct nodes nodes = { 0 };
    hwloc_topology_t topology;

    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "pack:2 core:50 pu:1");
    hwloc_topology_load(topology);
    for (int i = 0; i < NODES; i++) {
        node_from_topology(topology, ARRAY_APPEND(nodes));
        nodes.items[i].host = xformat("node%d", i);
    }
    hwloc_topology_destroy(topology);
    return nodes;
}

/* Cyclic over the nodes and a core each, but for `stray`, which shares a core. */
static enum status launch_judge(const struct nodes *nodes, int stray)
{
    struct setting settings[] = {
        { .knob = KNOB_DISTRIBUTION, .name = "distribution", .value = "cyclic:block" },
        { .knob = KNOB_BIND, .name = "bind", .value = "core" }
    };
    const struct shape shape = { NODES, RANKS_PER_NODE, 1, 0, BUFFERS_HOST };
    struct results *results = results_create(NULL);
    struct bench_output output = { 0 };
    struct launch launch = { 0 };
    struct error err;
    FILE *records = tmpfile();
    char *path = xformat("/proc/self/fd/%d", fileno(records));

    for (int rank = 0; rank < NODES * RANKS_PER_NODE; rank++)
        fprintf(records, "{\"type\":\"rank\",\"rank\":%d,\"host\":\"node%d\",\"node\":%d,\"cpus\":\"%d\"}\n",
                rank, rank % NODES, rank % NODES, rank / NODES - (rank == stray));
    fflush(records);
    bench_output_read(path, nodes, results, &output, &launch);
    assert_int_equal(layout_check_shape(&output.layout, &shape, &err), 0);
    checks_make(&(struct observation){ .launch.shape = &shape, .output = &output },
                &(struct candidate){ settings, COUNT_OF(settings) }, &launch);
    assert_int_equal(launch.checks.count, 2);
    assert_true(layout_digest(&output.layout));
    const enum status status = launch.status;
    launch_clear(&launch);
    bench_output_clear(&output);
    results_destroy(results);
    fclose(records);
    free(path);
    return status;
}

TEST(one_misplaced_rank_in_100000_is_found)
{
    struct nodes nodes = nodes_make();

    assert_int_equal(launch_judge(&nodes, -1), STATUS_OK);
    assert_int_equal(launch_judge(&nodes, 77777), STATUS_IGNORED);
    nodes_clear(&nodes);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(one_misplaced_rank_in_100000_is_found) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

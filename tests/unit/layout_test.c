#include "tests/fixtures/topology.h"
#include "tuner/topology/layout.h"

#include <stdlib.h>

struct scene {
    struct node node;
    struct layout layout;
};

/* \"ranks\" has a word for each rank: its host, a or b, and its CPUs. \"allowed\" may be NULL. */
static void scene_set(struct scene *scene, const char *ranks, const char *allowed)
{
    struct strlist words = { 0 };

    *scene = (struct scene){ .node = node_synthetic("a", TWO_SOCKETS_SMT, 8) };
    if (allowed)
        hwloc_bitmap_list_sscanf(scene->node.allowed, allowed);
    strlist_split(&words, ranks, " ");
    for (size_t i = 0; i < words.count; i++) {
        const bool second = *words.items[i] == 'b';

        assert_true(layout_add(&scene->layout, &(struct nodes){ &scene->node, 1 }, second, second ? "b" : "a",
                               words.items[i] + 1));
    }
    strlist_clear(&words);
}

static void scene_clear(struct scene *scene)
{
    layout_clear(&scene->layout);
    node_clear(&scene->node);
}

TEST(bindings_are_judged)
{
    static const struct {
        enum binding binding;
        int threads;
        const char *ranks, *allowed;
        enum status status;
        const char *evidence;
    } rows[] = {
        { BIND_NONE, 1, "a0-15 a0-15", NULL, STATUS_OK, "every CPU" },
        { BIND_NONE, 1, "a0-1 a0-1", "0-1", STATUS_OK, "every CPU" },
        { BIND_NONE, 1, "a0-15 a0-7", NULL, STATUS_IGNORED, "rank 1 had CPUs 0-7 on a, so it was bound" },
        { BIND_CORE, 1, "a0,8 a1,9", NULL, STATUS_OK, "one core of its own" },
        { BIND_CORE, 1, "a0-1 a2-3", NULL, STATUS_IGNORED, "rank 0 had CPUs 0-1" },
        { BIND_CORE, 2, "a0-1,8-9 a2-3,10-11", NULL, STATUS_OK, "2 cores of its own" },
        { BIND_CORE, 1, "a0,8 a1,9 b0,8 b0,8", NULL, STATUS_IGNORED, "on b shared a core" },
        { BIND_CORE, 1, "a0,8 a1,9 a0,8", "0-1,8-9", STATUS_OK, "shared with other ranks" },
        { BIND_CORE_NOSMT, 1, "a0 a1", NULL, STATUS_OK, "one core of its own" },
        { BIND_CORE_NOSMT, 1, "a0,8 a1,9", NULL, STATUS_IGNORED, "not one hardware thread" },
        { BIND_CORE_NOSMT, 1, "a0 a8", NULL, STATUS_IGNORED, "shared a core" },
        { BIND_HWTHREAD, 1, "a0 a8", NULL, STATUS_OK, "one hardware thread of its own" },
        { BIND_HWTHREAD, 1, "a0 a0", NULL, STATUS_IGNORED, "shared a hardware thread" },
        { BIND_NUMA, 1, "a0-1,8-9 a6-7,14-15", NULL, STATUS_OK, "one NUMA domain" },
        { BIND_NUMA, 1, "a0-3,8-11", NULL, STATUS_IGNORED, "not one NUMA domain" },
        { BIND_SOCKET, 1, "a0-3,8-11 a4-7,12-15", NULL, STATUS_OK, "one socket" },
        { BIND_SOCKET, 1, "a0-3 a4-7", "0-7", STATUS_OK, "one socket" },
        { BIND_SOCKET, 1, "a0-3 a4-7", NULL, STATUS_IGNORED, "not one socket" },
        { BIND_CPUS, 1, "a0-1 b0-1 a4 b4", NULL, STATUS_OK, "the CPUs listed" },
        { BIND_CPUS, 1, "a4 a0-1", NULL, STATUS_IGNORED, "not the CPUs listed" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct placement wanted = { .binding = rows[i].binding, .cpus = "0-1,4" };
        const struct shape shape = { .threads_per_rank = rows[i].threads };
        struct scene scene;
        char *evidence = NULL;

        scene_set(&scene, rows[i].ranks, rows[i].allowed);
        const enum status status = layout_judge_binding(&scene.layout, &wanted, &shape, &evidence);
        assert_contains(evidence, rows[i].evidence);
        assert_int_equal(status, rows[i].status);
        free(evidence);
        scene_clear(&scene);
    }
}

TEST(distributions_are_judged)
{
    static const struct {
        enum spread nodes, sockets;
        const char *ranks;
        enum status status;
        const char *evidence;
    } rows[] = {
        { SPREAD_BLOCK, SPREAD_DEFAULT, "a0 a1 b0 b1", STATUS_OK, "filled the nodes in order" },
        { SPREAD_BLOCK, SPREAD_DEFAULT, "a0 b0 a1 b1", STATUS_IGNORED, "rank 1 had CPUs 0 on b" },
        { SPREAD_CYCLIC, SPREAD_DEFAULT, "a0 a1 b0 b1", STATUS_IGNORED, "not dealt to the nodes" },
        { SPREAD_CYCLIC, SPREAD_CYCLIC, "a0 b0 a4 b4", STATUS_OK, "went to the sockets in turn" },
        { SPREAD_BLOCK, SPREAD_CYCLIC, "a0 a1 a4 a5", STATUS_IGNORED, "the same socket" },
        { SPREAD_BLOCK, SPREAD_BLOCK, "a0 a1 a2 a3 a4", STATUS_OK, "filled the sockets in order" },
        { SPREAD_BLOCK, SPREAD_BLOCK, "a0 a4 a1 a5", STATUS_IGNORED, "sockets were not filled" },
        { SPREAD_BLOCK, SPREAD_BLOCK, "a0-15 a0-15", STATUS_IGNORED, "not kept to a socket" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct placement wanted = { .over_nodes = rows[i].nodes, .over_sockets = rows[i].sockets };
        struct scene scene;
        char *evidence = NULL;

        scene_set(&scene, rows[i].ranks, NULL);
        const enum status status = layout_judge_distribution(&scene.layout, &wanted, &evidence);
        assert_contains(evidence, rows[i].evidence);
        assert_int_equal(status, rows[i].status);
        free(evidence);
        scene_clear(&scene);
    }
}

TEST(ranks_must_be_spread_as_the_shape_says)
{
    static const char *const rows[][2] = {
        { "a0 b0 a1 b1", "" },
        { "a0 a1 a2 a3", "the ranks ran on 1 node, not 2" },
        { "a0 a1 a2 b0", "a ran 3 ranks, not 2" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct scene scene;
        struct error err = { 0 };

        scene_set(&scene, rows[i][0], NULL);
        assert_int_equal(layout_check_shape(&scene.layout, &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST }, &err),
                         *rows[i][1] ? -1 : 0);
        assert_string_equal(err.text, rows[i][1]);
        scene_clear(&scene);
    }
}

static uint64_t digest_of(const char *ranks)
{
    struct scene scene;

    scene_set(&scene, ranks, NULL);
    const uint64_t digest = layout_digest(&scene.layout);
    scene_clear(&scene);
    return digest;
}

TEST(the_digest_tells_places_apart)
{
    static const char *const others[] = { "a0 a1-2", "a2 a0-1", "a0-1 b2", "a0-1 a3" };

    assert_int_equal(digest_of("a0-1 a2"), digest_of("a0,1 a2"));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_not_equal(digest_of("a0-1 a2"), digest_of(others[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bindings_are_judged),
        cmocka_unit_test(distributions_are_judged),
        cmocka_unit_test(ranks_must_be_spread_as_the_shape_says),
        cmocka_unit_test(the_digest_tells_places_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "common/random.h"
#include "tuner/topology/layout.h"
#include "tuner/topology/rank_order.h"

#include <stdlib.h>

static void exchange_add(struct flows *flows, int a, int b, double load)
{
    *ARRAY_APPEND(*flows) = (struct flow){ a, b, load };
    *ARRAY_APPEND(*flows) = (struct flow){ b, a, load };
}

/* Each rank exchanges alike with its six neighbours. `names` renumbers the ranks, or is NULL. */
static struct flows stencil(const int sides[3], bool is_periodic, const size_t *names)
{
    struct flows flows = { 0 };

    for (int rank = 0; rank < sides[0] * sides[1] * sides[2]; rank++)
        for (int axis = 0, stride = 1; axis < 3; stride *= sides[axis++]) {
            const bool is_last = rank / stride % sides[axis] == sides[axis] - 1;
            const int next = rank + stride - is_last * sides[axis] * stride;

            if (is_periodic || !is_last)
                exchange_add(&flows, names ? (int)names[rank] : rank, names ? (int)names[next] : next, 1);
        }
    return flows;
}

/* Also checks that every slot has one rank. */
static double load_between_nodes(const struct flows *flows, const struct rank_order *order, int per_node)
{
    bool *is_taken = xcalloc(order->ranks.count, sizeof *is_taken);
    double load = 0;

    ARRAY_FOREACH (const struct rank_place, place, order->ranks) {
        assert_in_range(place->slot, 0, per_node - 1);
        assert_in_range(place->node, 0, order->ranks.count / (size_t)per_node - 1);
        assert_false(is_taken[place->node * per_node + place->slot]);
        is_taken[place->node * per_node + place->slot] = true;
    }
    ARRAY_FOREACH (const struct flow, flow, *flows)
        load += order->ranks.items[flow->from].node != order->ranks.items[flow->to].node ? flow->load : 0;
    free(is_taken);
    return load;
}

TEST(a_stencil_sends_a_third_less_between_nodes_than_in_block)
{
    static const struct {
        int sides[3], per_node;
        bool is_periodic;
    } rows[] = {
        { { 8, 8, 4 }, 16, true },   { { 8, 8, 4 }, 32, false },    { { 16, 16, 7 }, 112, true },
        { { 16, 8, 8 }, 16, false }, { { 32, 32, 16 }, 128, true },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const int *sides = rows[i].sides, per_node = rows[i].per_node;
        struct flows flows = stencil(sides, rows[i].is_periodic, NULL);
        struct rank_order order = rank_order_compute(
            &flows,
            &(struct shape){ sides[0] * sides[1] * sides[2] / per_node, per_node, 1, 0, BUFFERS_HOST }, 2);
        const double ours = load_between_nodes(&flows, &order, per_node);
        double in_block = 0;

        ARRAY_FOREACH (const struct flow, flow, flows)
            in_block += flow->from / per_node != flow->to / per_node;
        if (3 * ours > 2 * in_block)
            fail_msg("row %zu: %g against %g", i, ours, in_block);
        assert_true(order.is_promising);
        assert_float_equal(order.between_nodes, ours / (double)flows.count, 1e-6);
        assert_float_equal(order.between_nodes_in_block, in_block / (double)flows.count, 1e-6);
        rank_order_clear(&order);
        free(flows.items);
    }
}

TEST(the_numbering_of_the_ranks_hardly_matters)
{
    enum { RANKS = 512, PER_NODE = 64, BETWEEN_CUBES = 2 * 3 * 8 * 8 };
    size_t names[RANKS];

    random_order(&(struct random){ 1 }, names, RANKS);
    struct flows flows = stencil((int[]){ 8, 8, 8 }, false, names);
    struct rank_order order =
        rank_order_compute(&flows, &(struct shape){ RANKS / PER_NODE, PER_NODE, 1, 0, BUFFERS_HOST }, 1);

    assert_true(load_between_nodes(&flows, &order, PER_NODE) <= 1.1 * BETWEEN_CUBES);
    rank_order_clear(&order);
    free(flows.items);
}

TEST(the_heaviest_pairs_share_a_socket_and_the_next_a_node)
{
    struct flows flows = { 0 };

    for (int rank = 0; rank < 6; rank++)
        exchange_add(&flows, rank, 11 - rank, 100);
    for (int rank = 0; rank < 3; rank++)
        exchange_add(&flows, rank, rank + 3, 1);
    struct rank_order order = rank_order_compute(&flows, &(struct shape){ 3, 4, 1, 0, BUFFERS_HOST }, 2);

    assert_true(load_between_nodes(&flows, &order, 4) == 0);
    for (int rank = 0; rank < 6; rank++)
        assert_int_equal(order.ranks.items[rank].slot / 2, order.ranks.items[11 - rank].slot / 2);
    for (int rank = 0; rank < 3; rank++)
        assert_int_equal(order.ranks.items[rank].node, rank);
    rank_order_clear(&order);
    free(flows.items);
}

TEST(only_what_beats_block_and_cyclic_is_promising)
{
    static const struct {
        int pairs[2][2];
        double load;
        bool is_promising;
        size_t period;
    } rows[] = {
        { { { 0, 1 }, { 2, 3 } }, 1, false, 4 },
        { { { 0, 2 }, { 1, 3 } }, 1, false, 2 },
        { { { 0, 3 }, { 1, 2 } }, 1, true, 3 },
        { { { 0 } }, 0, false, 4 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct flows flows = { 0 };

        for (int pair = 0; pair < 2 && rows[i].load > 0; pair++)
            exchange_add(&flows, rows[i].pairs[pair][0], rows[i].pairs[pair][1], rows[i].load);
        struct rank_order order = rank_order_compute(&flows, &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST }, 4);

        assert_true(load_between_nodes(&flows, &order, 2) == 0);
        assert_int_equal(order.is_promising, rows[i].is_promising);
        assert_int_equal(rank_order_period(&order), rows[i].period);
        rank_order_clear(&order);
        free(flows.items);
    }
    struct rank_place irregular[] = { { 0, 0 }, { 1, 0 }, { 0, 1 }, { 0, 2 }, { 1, 1 }, { 1, 2 } };
    assert_int_equal(rank_order_period(&(struct rank_order){ { irregular, 6 }, .nodes = 2 }), 0);
}

TEST(ranks_on_another_node_or_socket_than_their_order_says_get_no_credit)
{
    static const struct {
        const char *hosts, *cpus, *evidence;
    } rows[] = {
        { "abba", "1010", "every rank ran where the order put it" },
        { "abab", "1010", "rank 2 had CPUs 1 on a, not the node that the rank order gave it" },
        { "abba", "0011", "rank 0 had CPUs 0 on a, so sockets were not filled in order" },
    };
    struct rank_place places[] = { { 0, 1 }, { 1, 0 }, { 1, 1 }, { 0, 0 } };
    const struct rank_order order = { { places, 4 }, .nodes = 2 };
    struct node node = { .host = xstrdup("a") };
    hwloc_topology_t topology;

    assert_false(hwloc_topology_init(&topology) ||
                 hwloc_topology_set_synthetic(topology, "pack:2 core:1 pu:1") ||
                 hwloc_topology_load(topology));
    node_from_topology(topology, &node);
    hwloc_topology_destroy(topology);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct layout layout = { 0 };
        char *evidence = NULL;

        for (int rank = 0; rank < 4; rank++)
            assert_true(layout_add(&layout, &(struct nodes){ &node, 1 }, (size_t)(rows[i].hosts[rank] - 'a'),
                                   (char[]){ rows[i].hosts[rank], 0 }, (char[]){ rows[i].cpus[rank], 0 }));
        assert_int_equal(layout_judge_distribution(
                             &layout,
                             &(struct placement){ SPREAD_PROFILE, .binding = BIND_NEAREST, .order = &order },
                             &evidence),
                         i ? STATUS_IGNORED : STATUS_OK);
        assert_contains(evidence, rows[i].evidence);
        free(evidence);
        layout_clear(&layout);
    }
    node_clear(&node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stencil_sends_a_third_less_between_nodes_than_in_block),
        cmocka_unit_test(the_numbering_of_the_ranks_hardly_matters),
        cmocka_unit_test(the_heaviest_pairs_share_a_socket_and_the_next_a_node),
        cmocka_unit_test(only_what_beats_block_and_cyclic_is_promising),
        cmocka_unit_test(ranks_on_another_node_or_socket_than_their_order_says_get_no_credit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/fixtures/topology.h"

#include "common/random.h"
#include "tuner/topology/assignment.h"
#include "tuner/topology/mapping.h"

#include <stdlib.h>

enum { ITEMS = 7, BINS = 3, ASSIGNMENTS = 3 * 3 * 3 * 3 * 3 * 3 * 3 };

/* INT64_MAX if the bins are filled unevenly. */
static int64_t total_cost(const int64_t *costs, const size_t *homes)
{
    int64_t total = 0;
    size_t loads[BINS] = { 0 };

    for (size_t item = 0; item < ITEMS; item++) {
        total += costs[item * BINS + homes[item]];
        loads[homes[item]]++;
    }
    for (size_t bin = 0; bin < BINS; bin++)
        if (loads[bin] < ITEMS / BINS || loads[bin] > ITEMS / BINS + 1)
            return INT64_MAX;
    return total;
}

TEST(an_assignment_is_as_cheap_as_the_best_of_all)
{
    struct random random = { 1 };

    for (int trial = 0; trial < 200; trial++) {
        int64_t costs[ITEMS * BINS], best = INT64_MAX;
        size_t homes[ITEMS];

        for (size_t i = 0; i < COUNT_OF(costs); i++)
            costs[i] = (int64_t)(random_next(&random) % 20);
        for (size_t code = 0; code < ASSIGNMENTS; code++) {
            for (size_t item = 0, rest = code; item < ITEMS; item++, rest /= BINS)
                homes[item] = rest % BINS;
            if (total_cost(costs, homes) < best)
                best = total_cost(costs, homes);
        }
        size_t *found = assignment_solve(costs, ITEMS, BINS);
        assert_int_equal(total_cost(costs, found), best);
        free(found);
    }
}

static void gpu_add(struct offer *offer, const char *cpus)
{
    struct device *gpu = ARRAY_APPEND(offer->gpus);

    gpu->cpus = hwloc_bitmap_alloc();
    gpu->bridges = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(gpu->cpus, cpus);
}

static void mapping_check(const struct node *node, const struct offer *offer, int ranks, int threads)
{
    const int cores = node_count_allowed(node, LEVEL_CORE);
    hwloc_bitmap_t given[16], used = hwloc_bitmap_alloc();
    struct mapping mapping = { 0 };

    for (int rank = 0; rank < ranks; rank++)
        given[rank] = node->allowed;
    mapping_make(&(struct mapping_request){ node, offer, ranks, threads, given, false }, &mapping);
    const int each = node_count_touched(node, LEVEL_CORE, mapping.items[0].cpus, NULL);
    assert_true(each >= (ranks * threads <= cores ? threads : 1));
    ARRAY_FOREACH (const struct share, share, mapping) {
        assert_true(hwloc_bitmap_isincluded(share->cpus, node->allowed));
        assert_false(hwloc_bitmap_intersects(share->cpus, used));
        assert_int_equal(node_count_touched(node, LEVEL_CORE, share->cpus, NULL), each);
        assert_int_equal(hwloc_bitmap_iszero(share->gpus), !offer->gpus.count);
        hwloc_bitmap_or(used, used, share->cpus);
    }
    assert_int_equal(node_count_touched(node, LEVEL_CORE, used, NULL), ranks <= cores ? ranks * each : cores);
    mapping_clear(&mapping);
    hwloc_bitmap_free(used);
}

TEST(any_part_of_a_node_is_divided_into_equal_and_disjoint_shares)
{
    static const char *const gpu_places[] = { "2-3,10-11", "4-7,12-15", "2-3,10-11" };
    struct node node = node_synthetic("a", TWO_SOCKETS_SMT, 8);
    struct offer offer = { 0 };
    struct random random = { 2 };

    for (size_t gpus = 0; gpus <= COUNT_OF(gpu_places); gpus++) {
        for (int trial = 0; trial < 100; trial++) {
            hwloc_bitmap_from_ulong(node.allowed, trial ? random_next(&random) % 0xffff + 1 : 0xffff);
            for (int ranks = 1; ranks <= hwloc_bitmap_weight(node.allowed); ranks++)
                for (int threads = 1; threads <= 3; threads++)
                    mapping_check(&node, &offer, ranks, threads);
        }
        if (gpus < COUNT_OF(gpu_places))
            gpu_add(&offer, gpu_places[gpus]);
    }
    offer_clear(&offer);
    node_clear(&node);
}

TEST(a_rank_that_knows_only_its_own_cpus_takes_its_part_of_the_nearest_gpus)
{
    static const struct {
        const char *cpus;
        unsigned long gpus;
    } cases[] = {
        { "0", 0x4 }, { "1,9", 0x4 }, { "2-3", 0x8 }, { "4-5", 0x1 }, { "7", 0x2 }, { "4-7", 0x3 }
    };
    struct node node = node_synthetic("a", TWO_SOCKETS_SMT, 8);
    struct offer offer = { 0 };

    for (int gpu = 0; gpu < 4; gpu++)
        gpu_add(&offer, gpu < 2 ? "4-7,12-15" : "0-3,8-11");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mapping mapping = { 0 };

        hwloc_bitmap_list_sscanf(node.allowed, cases[i].cpus);
        mapping_make_alone(&node, &offer, node.allowed, &mapping);
        assert_true(hwloc_bitmap_isequal(mapping.items[0].cpus, node.allowed));
        assert_int_equal(hwloc_bitmap_to_ulong(mapping.items[0].gpus), cases[i].gpus);
        mapping_clear(&mapping);
    }
    offer_clear(&offer);
    node_clear(&node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assignment_is_as_cheap_as_the_best_of_all),
        cmocka_unit_test(any_part_of_a_node_is_divided_into_equal_and_disjoint_shares),
        cmocka_unit_test(a_rank_that_knows_only_its_own_cpus_takes_its_part_of_the_nearest_gpus),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/fixtures/topology.h"

TEST(levels_are_counted)
{
    static const struct {
        const char *description;
        int cores, numa_domains, sockets;
    } rows[] = {
        { TWO_SOCKETS_SMT, 8, 4, 2 },
        { "pack:2 numa:4 l3:2 core:8 pu:2", 128, 8, 2 },
        { "pack:2 [numa] [numa] core:3 pu:1", 6, 2, 2 }, /* high-bandwidth memory */
        { "pu:4", 4, 1, 1 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct node node = node_synthetic("n", rows[i].description, rows[i].cores);

        assert_int_equal(node_count_allowed(&node, LEVEL_NUMA), rows[i].numa_domains);
        assert_int_equal(node_count_allowed(&node, LEVEL_SOCKET), rows[i].sockets);
        node_clear(&node);
    }
}

TEST(a_share_of_a_node_survives_json)
{
    struct node node = node_synthetic("n", TWO_SOCKETS_SMT, 8), copy = { 0 };
    int first;

    hwloc_bitmap_list_sscanf(node.allowed, "5-6,13");
    cJSON *object = node_to_json(&node);
    assert_true(node_from_json(object, &copy));
    assert_int_equal(node_count_allowed(&copy, LEVEL_CORE), 2);
    assert_int_equal(node_count_allowed(&copy, LEVEL_NUMA), 2);
    assert_int_equal(node_count_touched(&copy, LEVEL_SOCKET, copy.allowed, &first), 1);
    assert_int_equal(first, 1);
    node_clear(&copy);
    cJSON_DeleteItemFromObject(object, "allowed");
    assert_false(node_from_json(object, &copy));
    cJSON_Delete(object);
    node_clear(&copy);
    node_clear(&node);
}

TEST(a_damaged_list_gives_no_cpus)
{
    static const struct {
        const char *list;
        int cpus; /* -1 if it is damaged */
    } rows[] = { { "", 0 },    { "0-3,8191", 5 }, { "0-", -1 },          { "-1", -1 },
                 { "1,", -1 }, { "0x10", -1 },    { "0-2147483647", -1 } };
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        hwloc_bitmap_only(cpus, 9);
        assert_int_equal(cpus_parse(rows[i].list, cpus), rows[i].cpus >= 0);
        assert_int_equal(hwloc_bitmap_weight(cpus), rows[i].cpus < 0 ? 0 : rows[i].cpus);
    }
    hwloc_bitmap_free(cpus);
}

TEST(a_node_is_found_with_or_without_its_domain)
{
    struct node items[] = {
        { .host = "n10" }, { .host = "n1.cluster" }, { .host = "n2" }, { .host = "n1.other" }
    };
    const struct nodes nodes = { items, COUNT_OF(items) };

    assert_ptr_equal(nodes_find(&nodes, "n1"), &items[1]);
    assert_ptr_equal(nodes_find(&nodes, "n2.cluster"), &items[2]);
    assert_ptr_equal(nodes_find(&nodes, "n1.other"), &items[3]);
    assert_ptr_equal(nodes_find(&nodes, "unknown"), &items[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_counted),
        cmocka_unit_test(a_share_of_a_node_survives_json),
        cmocka_unit_test(a_damaged_list_gives_no_cpus),
        cmocka_unit_test(a_node_is_found_with_or_without_its_domain),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

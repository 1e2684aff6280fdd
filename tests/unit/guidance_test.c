#include "tests/fixtures/sweep.h"
#include "tuner/sweep/guidance.h"

#define RANK_ON(node) "{\"node\":" #node ",\"elapsed_s\":2,\"mpi_s\":1}"

/* The plan has these keys, and the profile of two nodes of two ranks. */
static struct plan *plan_with(const char *keys, struct error *err)
{
    char *text = xformat("{%s \"profile\": \"app.json\"}", keys);

    file_put("app.json", "{\"format\":1,\"hosts\":[\"a\",\"b\"],\"per_rank\":[" RANK_ON(0) "," RANK_ON(
                             0) "," RANK_ON(1) "," RANK_ON(1) "]}");
    file_put("plan.json", text);
    free(text);
    return plan_open("plan.json", &(struct plan_options){ 0 }, err);
}

TEST(the_shape_has_the_ranks_of_the_profile_whichever_part_is_given)
{
    static const struct {
        const char *keys;
        int nodes, ranks_per_node;
    } rows[] = {
        { "", 2, 2 },
        { "\"nodes\": [4],", 4, 1 },
        { "\"ranks_per_node\": [2],", 2, 2 },
        { "\"ranks_per_node\": [4],", 1, 4 },
    };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct plan *plan = plan_with(rows[i].keys, &err);

        if (!plan)
            fail_msg("%s: %s", rows[i].keys, err.text);
        assert_int_equal(plan->nodes.count, 1);
        assert_int_equal(plan->nodes.items[0], rows[i].nodes);
        assert_int_equal(plan->ranks_per_node.items[0], rows[i].ranks_per_node);
        plan_destroy(plan);
    }
    assert_null(plan_with("\"ranks_per_node\": [3],", &err));
    assert_contains(err.text, "it holds for 4 ranks");
}

int main(void)
{
    const struct CMUnitTest tests[] = { SCRATCH_TEST(
        the_shape_has_the_ranks_of_the_profile_whichever_part_is_given) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

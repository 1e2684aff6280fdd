#include "tests/unit/unit.h"
#include "tuner/plan/continuation.h"

/* \"difference\" is NULL where the second plan continues the first. */
static void assert_judged(const char *first, const char *second, const char *difference)
{
    struct error err = { 0 };
    struct plan *earlier = plan_parse(first, &err), *plan = plan_parse(second, &err);

    assert_true(earlier && plan);
    if (plan_check_continues(earlier, plan, &err) != (difference ? -1 : 0))
        fail_msg("%s, then %s: misjudged. %s", first, second, err.text);
    if (difference) {
        assert_contains(err.text, difference);
        assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
    }
    plan_destroy(earlier);
    plan_destroy(plan);
}

TEST(spelling_time_and_added_shapes_make_no_difference)
{
    static const char *const rows[][2] = {
        { "{}", "{\"budget\": \"2h\", \"timeout\": 5, \"sizes\": \"8:1048576\"}" },
        { "{\"benchmarks\": [\"bcast\", \"ring\"]}", "{\"benchmarks\": \"Ring,bcast\"}" },
        { "{\"vary\": {\"bind\": [\"core\", \"none\"]}}", "{\"vary\": {\"bind\": [\"none\", \"cores\"]}}" },
        { "{\"vary\": {\"algorithms\": \"bcast\"}}", "{\"vary\": {\"algorithms\": {\"bcast\": \"all\"}}}" },
        { "{\"env\": {\"A\": 1, \"B\": 2}}", "{\"env\": {\"B\": \"2\", \"A\": \"1\"}}" },
        { "{\"nodes\": 2}", "{\"nodes\": [1, 2], \"ranks_per_node\": 4}" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_judged(rows[i][0], rows[i][1], NULL);
}

TEST(a_difference_is_named)
{
    static const char *const rows[][3] = {
        { "{}", "{\"mpi\": {\"mpicc\": \"cc\"}}", "\"mpi\" was [left out], and this plan's is [mpicc=cc]" },
        { "{}", "{\"launcher\": \"srun\"}", "\"launcher\"" },
        { "{}", "{\"benchmarks\": \"ring\"}", "\"benchmarks\"" },
        { "{}", "{\"sizes\": \"8:4M\"}", "\"sizes\" was [8:1M], and this plan's is [8:4M]" },
        { "{}", "{\"vary\": {\"algorithms\": \"all\"}}", "\"vary\"" },
        { "{\"vary\": {}}", "{\"vary\": {\"algorithms\": \"all\"}}", "\"vary\" was [no algorithms]" },
        { "{\"env\": {\"A\": \"\"}}", "{\"env\": {\"A\": null}}",
          "\"env\" was [A=], and this plan's is [unset A]" },
        { "{\"wrapper\": [\"a\", \"b\"]}", "{\"wrapper\": [\"b\", \"a\"]}", "\"wrapper\"" },
        { "{\"nodes\": [1, 2]}", "{\"nodes\": 2}", "\"nodes\" included 1" },
        { "{\"ranks_per_node\": 4}", "{}", "\"ranks_per_node\" included 4" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_judged(rows[i][0], rows[i][1], rows[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_time_and_added_shapes_make_no_difference),
        cmocka_unit_test(a_difference_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"
#include "tuner/search/ending.h"

TEST(the_budget_that_a_short_search_names_covers_all_who_share_it)
{
    struct synthetic *sweep = synthetic_create(&(struct scenario){ .settings = "X=1" }, 1);
    struct search search = { .target = sweep->target,
                             .journal = journal_create(sweep->results, "local"),
                             .budget_s = 8,
                             .reserved_s = 2 };
    struct error err;

    assert_int_equal(search_end_short(&search, "for it", 27.5, &err), 0);
    assert_contains(sweep->target->ending_note,
                    "a budget of 10 s is too small for it; raise the budget to 30 s or");
    search.rivals = 2;
    assert_int_equal(search_end_short(&search, "for it", 27.5, &err), 0);
    assert_contains(sweep->target->ending_note,
                    "share of 10 s is too small for it; raise the budget to 90 s or");
    journal_destroy(search.journal);
    synthetic_destroy(sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_that_a_short_search_names_covers_all_who_share_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "tuner/analysis/carry_over.h"

#include <stdlib.h>

TEST(only_a_value_that_forces_rc_may_fail_in_a_larger_job)
{
    static const char *const rows[][2] = { { "self,sm,rc_x", "may fail" },
                                           { "self,posix,dc_mlx5,rc_mlx5", "may gain less" },
                                           { "^rc", "may gain less" } };
    const struct target target = { .shape = { 2, 2, 1, 0, BUFFERS_HOST } };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct setting setting = { KNOB_VARIABLE, (char[]){ "UCX_TLS" }, (char *)rows[i][0],
                                         ALL_SIZES };
        const struct verdict verdict = { .settings = { &(struct advised_setting){ .setting = &setting },
                                                       1 } };
        struct advice advice = { .target = &target, .verdict = &verdict, .recipe = &(struct recipe){ 0 } };

        carry_over(&advice, &(struct shape){ 64, 2, 1, 0, BUFFERS_HOST });
        assert_contains(advice.notes.items[advice.notes.count - 1], rows[i][1]);
        advice.target = NULL;
        advice_clear(&advice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        only_a_value_that_forces_rc_may_fail_in_a_larger_job) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

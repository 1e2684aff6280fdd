#include "tests/unit/unit.h"
#include "tuner/launch/bench_runner.h"
#include "tuner/launch/toolchain.h"

TEST(a_step_on_many_ranks_gets_no_longer_than_one_on_few)
{
    static const struct {
        double start_s, usual_s;
        int few_ranks_s, many_ranks_s;
    } rows[] = { { 0.25, 0.5, 8, 8 }, { 0.5, 2, 20, 20 }, { 10, 11, 110, 30 }, { 10, 20, 200, 100 } };
    const struct launch_context context = { .plan = &(struct plan){ 0 } };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct bench_runner runner = { .context = &context,
                                       .toolchain = &(struct toolchain){ 0 },
                                       .shape = { .nodes = 2, .ranks_per_node = 2 },
                                       .survey.seconds = rows[i].start_s };
        const struct trial trial = { .stage = STAGE_ALGORITHMS,
                                     .recipe = &(struct recipe){ 0 },
                                     .usual_s = rows[i].usual_s };
        struct bench_job job = { 0 };
        struct error err;

        assert_int_equal(job_prepare(&runner, &trial, false, &job, &err), 0);
        assert_int_equal((int)job.request.stall_s, rows[i].few_ranks_s);
        runner.shape.nodes = 128;
        assert_int_equal(job_prepare(&runner, &trial, false, &job, &err), 0);
        assert_int_equal((int)job.request.stall_s, rows[i].many_ranks_s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        a_step_on_many_ranks_gets_no_longer_than_one_on_few) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

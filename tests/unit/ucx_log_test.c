#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"

#include <stdlib.h>

#define LINE(text) "[1700000000.5] [node1:4711 :0]   parser.c:1989 UCX  " text "\n"
#define READ LINE("INFO  UCX_* env variables: UCX_TLS=sm,self UCX_RNDV_THRESH=1k UCX_NET_DEVICES=ib9")
#define UNUSED LINE("WARN  unused env variable: UCX_TSL (maybe: UCX_TLS?) (set UCX_WARN_UNUSED_ENV_VARS=n)")
#define LANES LINE("INFO  ep_cfg[0]: tag(self/memory0)") LINE("INFO  ep_cfg[1]: tag(sysv/memory cma/memory)")
#define NO_RC LINE("WARN  transport 'rc' is not available, please use one or more of: sm, tcp")

TEST(the_log_says_whether_a_variable_applied)
{
    static const struct {
        const char *log, *name;
        enum status status;
        const char *evidence;
    } rows[] = {
        { READ LANES, "UCX_TLS", STATUS_OK, "UCX chose cma, sysv" },
        { READ LANES, "UCX_RNDV_THRESH", STATUS_OK, "UCX reported reading it" },
        { READ, "UCX_RNDV", STATUS_UNVERIFIED, "does not mention it" },
        { LINE("INFO  ep_cfg[1]: tag(dc_mlx5/mlx5_0:1); "), "UCX_TLS", STATUS_OK, "chose dc_mlx5/mlx5_0:1" },
        { LANES, "UCX_RNDV_THRESH", STATUS_UNVERIFIED, "does not mention it" },
        { "", "UCX_TLS", STATUS_UNVERIFIED, "does not mention it" },
        { READ UNUSED, "UCX_TSL", STATUS_IGNORED, "does not use a variable of this name" },
        { READ UNUSED, "UCX_TLS", STATUS_OK, "UCX reported reading it" },
        { READ NO_RC LANES, "UCX_TLS", STATUS_IGNORED, "rc is not available on node1" },
        { READ NO_RC, "UCX_RNDV_THRESH", STATUS_OK, "UCX reported reading it" },
        { READ LINE("WARN  transports 'rc','dc' are not available, please use: sm"), "UCX_TLS",
          STATUS_IGNORED, "rc,dc are not available on node1" },
        { READ LINE("WARN  network device 'ib9' is not available, please use: 'lo'(tcp)"), "UCX_NET_DEVICES",
          STATUS_IGNORED, "ib9 is not available on node1" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct setting setting = { .knob = KNOB_VARIABLE, .name = (char *)rows[i].name };
        char *evidence = NULL;

        assert_int_equal(ucx_log_judge(rows[i].log, &setting, &evidence), rows[i].status);
        assert_contains(evidence, rows[i].evidence);
        free(evidence);
    }
}

TEST(a_site_that_silences_ucx_cannot_hide_the_log)
{
    struct strlist environment = { 0 };

    strlist_split(&environment, "UCX_LOG_LEVEL=error UCX_LOG_FILE=ucx.log UCX_WARN_UNUSED_ENV_VARS=n", " ");
    ucx_log_enable(&environment);
    assert_string_equal(environment_get(&environment, "UCX_LOG_LEVEL"), "info");
    assert_string_equal(environment_get(&environment, "UCX_WARN_UNUSED_ENV_VARS"), "y");
    assert_null(environment_get(&environment, "UCX_LOG_FILE"));
    strlist_clear(&environment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_says_whether_a_variable_applied),
        cmocka_unit_test(a_site_that_silences_ucx_cannot_hide_the_log),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/os/error_line.h"

#include <stdlib.h>

#define HYDRA_BANNER                                                                                         \
    "\n=========================================\n"                                                          \
    "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n"                                             \
    "=   PID 4711 RUNNING AT node1\n"                                                                        \
    "=   EXIT CODE: 139\n"                                                                                   \
    "=   CLEANING UP REMAINING PROCESSES\n"                                                                  \
    "=========================================\n"                                                            \
    "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)\n"                     \
    "This typically refers to a problem with your application.\n"

TEST(the_cause_outranks_chatter_and_symptoms)
{
    static const char *const rows[][2] = {
        { HYDRA_BANNER, "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)" },
        { HYDRA_BANNER "out of cheese\n", "out of cheese" },
        { "starting\r\nopen:\tNo such   file\r\nfatal: giving up\r\n", "open: No such file" },
        { "[1.5] [node1:7 :0] parser.c:1 UCX  WARN  invalid name\n"
          "[1.6] [node1:7 :0] select.c:2 UCX  ERROR no active messages transport\n",
          "UCX ERROR no active messages transport" },
        { "[mpiexec@node1] control_cb (cb.c:1): lost a proxy\n[proxy:0:0@node1] execvp error on file x\n",
          "[proxy:0:0@node1] execvp error on file x" },
        { "Abort(15): Fatal error in MPI_Allreduce: Other MPI error, error stack:\n"
          "internal_Allreduce(100)..: MPI_Allreduce(count=1) failed\n"
          "MPIR_Allreduce_impl(4570): User set collective algorithm is not usable\n"
          "Abort(15): Fatal error on another rank\n",
          "Abort(15): Fatal error in MPI_Allreduce: Other MPI error: User set collective algorithm is not "
          "usable" },
        { "cut short, error stack:", "cut short, error stack:" },
        { "\033[1;31mERROR: no such module\033[0m\n", "ERROR: no such module" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *line = error_line(rows[i][0]);

        assert_non_null(line);
        assert_string_equal(line, rows[i][1]);
        free(line);
    }
}

TEST(what_a_healthy_run_printed_too_is_passed_over)
{
    char *unusual = unusual_lines("==== Sizes ====\n[node1:812] select: init failed\nout of cheese\n",
                                  "[node1:77] select: init failed\n==== Sizes ====\n");

    assert_string_equal(unusual, "out of cheese");
    free(unusual);
}

TEST(noise_alone_tells_nothing)
{
    assert_null(error_line(""));
    assert_null(error_line("\n-----\n[1.5] [node1:7 :0] a.c:1 UCX  INFO  failover is off\n"));
}

TEST(a_long_line_is_cut_between_characters)
{
    struct text text;
    FILE *out = text_open(&text);

    fputc('x', out);
    for (int i = 0; i < 1000; i++)
        fputs("\xc3\xa9", out);
    char *output = text_close(&text), *line = error_line(output);
    assert_in_range(strlen(line), 200, 300);
    assert_string_equal(line + strlen(line) - 5, "\xc3\xa9...");
    free(line);
    free(output);
}

TEST(an_applications_results_are_not_the_cause_of_its_crash)
{
    static const char *const rows[][2] = {
        { "Solver 1.0\nL2 error = 3.1e-05\nstep 2: error: 0.25, 0 failures\niter  Max error  "
          "time\n" HYDRA_BANNER,
          "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)" },
        { "L2 error 1e-3\nsrun: error: n1: task 3: Bus error\n", "srun: error: n1: task 3: Bus error" },
        { "L2 error 1e-3\nnid1: rank 3 died from signal 11\n", "nid1: rank 3 died from signal 11" },
        { "L2 error 1e-3\nERROR: lost atoms\n" HYDRA_BANNER, "ERROR: lost atoms" },
        { "L2 error 1e-3\nL2 error too large, aborting\n", "L2 error too large, aborting" },
        { "error: 0.5 is no valid count\n", "error: 0.5 is no valid count" },
        { "Solver 1.0\nL2 error 1e-3\nsrun: error: n1: task 3: Killed\n",
          "no error message; its last line was: L2 error 1e-3" },
        { "PE 0:   MPICH_ABORT_ON_ERROR = 0\nnid1: rank 0 exited with code 2\n",
          "nid1: rank 0 exited with code 2" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *line = application_error_line(rows[i][0]);

        assert_string_equal(line, rows[i][1]);
        free(line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_applications_results_are_not_the_cause_of_its_crash),
        cmocka_unit_test(the_cause_outranks_chatter_and_symptoms),
        cmocka_unit_test(what_a_healthy_run_printed_too_is_passed_over),
        cmocka_unit_test(noise_alone_tells_nothing),
        cmocka_unit_test(a_long_line_is_cut_between_characters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

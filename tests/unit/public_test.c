#include "tests/unit/unit.h"
#include "tuner/model/known_variables.h"
#include "tuner/model/public.h"

#include <stdlib.h>

struct row {
    const char *given, *public;
};

static void rows_check(const struct row *rows, size_t count, char *(*publish)(const char *))
{
    for (size_t i = 0; i < count; i++) {
        char *text = publish(rows[i].given);

        assert_string_equal(text ? text : "", rows[i].public);
        free(text);
    }
}

TEST(a_fault_tells_where_and_how_it_ended)
{
    static const struct row rows[] = {
        { "exit status 3", "exit status 3" },
        { "Segmentation fault", "Segmentation fault" },
        { "bad key k3y (exit status 1)", "exit status 1 (message not published)" },
        { "exit status 1234 (Aborted)", "Aborted (message not published)" },
        { "in bcast at 1.5 KiB: k3y (k3y) (Killed)", "in bcast at 1.5 KiB: Killed (message not published)" },
        { "stopped after 2 min 5 s; it printed: k3y (exit status 1)",
          "stopped after 2 min 5 s (message not published)" },
        { "on the application: the check failed: k3y (exit status 2)",
          "on the application: the check failed: exit status 2 (message not published)" },
        { "in reduce at 8 B: rank 1 received a wrong sum at byte 0",
          "in reduce at 8 B: rank 1 received a wrong sum at byte 0" },
        { "the call failed on rank 0: no file /k3y", "the call failed on rank 0 (message not published)" },
        { "the metric matched \"k3y\", which is not a plain number",
          "the metric matched no usable number (message not published)" },
        { "no line of its output matches the metric k3y",
          "no line of its output matches the metric (message not published)" },
        { "cut short (k3y)", "its message is not published" },
        { "", "its message is not published" },
    };

    rows_check(rows, COUNT_OF(rows), public_fault);
}

TEST(a_sentence_loses_what_it_quotes)
{
    static const struct row rows[] = {
        { "slower (0.52x in 1 round)", "slower (0.52x in 1 round)" },
        { "this advice uses mpiexec, since the default launch (srun k3y) does not work: k3y",
          "this advice uses mpiexec (details not published)" },
        { "the plan's UCX_TLS has no effect: k3y not available",
          "the plan's UCX_TLS has no effect (details not published)" },
        { "since a job that works alone failed beside others: k3y (Killed)",
          "since a job that works alone failed beside others (details not published)" },
        { "ROMIO_HINTS: cannot read /k3y: No such file", "ROMIO_HINTS: cannot read (details not published)" },
        { "in words yet unknown, k3y (exit status 1)", "exit status 1 (message not published)" },
    };

    rows_check(rows, COUNT_OF(rows), public_sentence);
}

static char *modules_of(const char *setup)
{
    struct strlist rest = { 0 };
    char *modules = public_setup(setup, &rest);

    strlist_clear(&rest);
    return modules;
}

TEST(a_setup_gives_the_modules_that_it_loads)
{
    static const struct row rows[] = {
        { "module purge; module load gcc/12 'mpich/4.2' # k3y",
          "module purge\nmodule load gcc/12 mpich/4.2" },
        { "export A=k3y && ml foss/2023a\r\nmodule -q load \\\n  x 2>/k3y",
          "ml foss/2023a\nmodule -q load x" },
        { "module load a || login k3y", "module load a" },
        { "module use /k3y; module load $k3y; module load /k3y/a; module show k3y; module load $(k3y)", "" },
        { "export A='x\nmodule load k3y' B=\"; module load k3y\" C=x\\;module load k3y", "" },
        { "A=$(true; module load k3y); module load a", "module load a" },
        { "if true; then\n module load k3y\nfi\nmodule load a", "module load a" },
        { "f() {\n module load k3y\n}\nmodule load a", "module load a" },
        { "module load a\ncat <<END\nmodule load k3y\nEND", "module load a" },
    };

    rows_check(rows, COUNT_OF(rows), modules_of);
}

static char *program_of(const char *line)
{
    struct strlist words = { 0 };

    strlist_split(&words, line, " ");
    char *program = public_program(&words);
    strlist_clear(&words);
    return program;
}

TEST(a_launch_line_gives_its_program_or_nothing)
{
    static const struct row rows[] = {
        { "srun -n64 --export=A=k3y /k3y/app -n 5 k3y", "app" },
        { "env A=k3y /opt/bin/mpiexec -n 2 -genv B k3y -genv C=k3y ./app k3y", "app" },
        { "mpirun --oversubscribe --mca a k3y -x A --bind-to core app", "app" },
        { "./run.sh k3y", "run.sh" },
        { "srun --comment k3y ./app", "" },
        { "mpiexec -genv", "" },
    };

    rows_check(rows, COUNT_OF(rows), program_of);
}

TEST(only_known_variables_and_options_are_public)
{
    assert_true(variable_is_known("UCX_TLS", "^rc,ud"));
    assert_true(variable_is_known("I_MPI_ADJUST_BCAST", "1:0-100;2"));
    assert_true(variable_is_known("MPIR_CVAR_BCAST_DEVICE_COLLECTIVE", "0"));
    assert_true(variable_is_known("OMPI_MCA_coll_tuned_priority", "79"));
    assert_false(variable_is_known("I_MPI_ADJUST_SITE", "k3y"));
    assert_false(variable_is_known("UCX_TLS_NOTE", "k3y"));
    assert_false(variable_is_known("HYDRA_IFACE", "http://me:k3y@host"));
    assert_true(job_option_is_public("--gres=gpu:4"));
    assert_false(job_option_is_public("--nodes=2,k3y"));
    assert_false(job_option_is_public("--constraint=k3y"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_tells_where_and_how_it_ended),
        cmocka_unit_test(a_sentence_loses_what_it_quotes),
        cmocka_unit_test(a_setup_gives_the_modules_that_it_loads),
        cmocka_unit_test(a_launch_line_gives_its_program_or_nothing),
        cmocka_unit_test(only_known_variables_and_options_are_public),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Scripts stand in for Slurm's commands, in the cases that the testbed cannot set up. */
#include "tests/unit/unit.h"

#include "common/file.h"
#include "tuner/batch/scheduler.h"
#include "tuner/batch/slurm.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <sys/stat.h>

static char directory[] = "/tmp/allocation_test.XXXXXX";

static void command_fake(const char *name, const char *body)
{
    char *path = xformat("%s/%s", directory, name), *script = xformat("#!/bin/sh\n%s\n", body);
    struct error err;

    assert_int_equal(file_replace(path, script, &err), 0);
    assert_int_equal(chmod(path, 0700), 0);
    free(script);
    free(path);
}

TEST(only_our_own_steps_are_cancelled_also_in_a_hidden_partition)
{
    struct allocation allocation = { 0 };
    struct strlist argv = { 0 };
    struct process_result ended;
    struct error err;
    char *pid;

    strlist_split(&argv, "/bin/sh,-c,echo $$; exit 1", ",");
    assert_int_equal(process_collect(&(struct process){ &argv, .timeout_s = 60 }, &ended, &pid, NULL, &err),
                     0);
    setenv("OUR_SRUN", strtok(pid, "\n"), 1);
    command_fake("scontrol", "case $4 in 12.0) echo SrunHost:Pid=$(/bin/uname -n):$PPID;; "
                             "12.1) echo SrunHost:Pid=$(/bin/uname -n):$OUR_SRUN;; "
                             "12.2) echo SrunHost:Pid=elsewhere:$OUR_SRUN;; *) echo $3;; esac");
    command_fake("squeue", "case $* in *--all*--steps*) printf '%s\\n' 12.0 12.2 12.extern; "
                           "[ -e ${0%/*}/cancelled ] || echo 12.1;; *--steps*) ;; *) echo 12 n1;; esac");
    command_fake("scancel", "echo $2 >>${0%/*}/cancelled");
    command_fake("cancelled_steps", "/bin/cat ${0%/*}/cancelled");
    assert_int_equal(allocation_discover(&allocation, &err), 0);
    assert_string_equal(allocation.hosts.items[0], "n1");
    assert_int_equal(allocation_settle(&allocation, &err), 0);
    strlist_clear(&argv);
    assert_int_equal(SLURM_ASK(&argv, &err, "cancelled_steps"), 0);
    assert_int_equal(argv.count, 1);
    assert_string_equal(argv.items[0], "12.1");
    strlist_clear(&argv);
    free(pid);
    allocation_clear(&allocation);
}

TEST(a_heterogeneous_job_is_refused)
{
    struct allocation allocation = { 0 };
    struct error err;

    command_fake("squeue", "echo 12+0 n1; echo 12+1 gpu1");
    assert_int_equal(allocation_discover(&allocation, &err), -1);
    assert_contains(err.text, "it is heterogeneous");
    allocation_clear(&allocation);
}

TEST(a_job_submitted_from_a_job_inherits_none_of_its_options)
{
    struct strlist lines = { 0 };
    struct error err;

    setenv("SLURM_MEM_PER_CPU", "2000", 1);
    setenv("SLURM_GPUS_PER_TASK", "1", 1);
    setenv("SBATCH_WAIT", "1", 1);
    setenv("SBATCH_ACCOUNT", "p1", 1);
    setenv("SLURM_MPI_TYPE", "pmix", 1);
    command_fake("sbatch",
                 "echo $SLURM_MEM_PER_CPU $SLURM_GPUS_PER_TASK $SBATCH_WAIT $SBATCH_ACCOUNT $SLURM_MPI_TYPE");
    assert_int_equal(SLURM_ASK(&lines, &err, "sbatch"), 0);
    assert_string_equal(lines.items[0], "p1 pmix");
    strlist_clear(&lines);
}

TEST(a_survey_gets_whole_nodes_and_plain_output)
{
    static const char *const dropped[] = { "SLURM_EXACT", "SLURM_CPUS_PER_GPU", "SLURM_LABELIO",
                                           "SRUN_OUTPUT", "SLURM_STEP_ID",      "SLURM_STEPID" };
    struct allocation allocation = { .scheduler = &slurm_scheduler, .job = "12" };
    struct strlist argv = { 0 }, environment = { 0 };

    strlist_add(&allocation.hosts, "n1");
    strlist_add(&environment, "SLURM_STEPMGR=n1");
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        environment_set(&environment, dropped[i], "1");
    allocation_reach(&allocation, 1, &argv, &environment);
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        assert_null(environment_get(&environment, dropped[i]));
    assert_non_null(environment_get(&environment, "SLURM_STEPMGR"));
    assert_string_equal(environment_get(&environment, "SLURM_JOBID"), "12");
    strlist_clear(&argv);
    strlist_clear(&environment);
    allocation_clear(&allocation);
}

TEST(ranks_that_fill_the_nodes_stay_within_the_limit)
{
    const struct allocation allocation = { 0 };
    struct error err;

    assert_int_equal(
        allocation_check_shape(&allocation, &(struct shape){ 8192, 128, 1, 0, BUFFERS_HOST }, &err), 0);
    assert_int_equal(
        allocation_check_shape(&allocation, &(struct shape){ 8193, 128, 1, 0, BUFFERS_HOST }, &err), -1);
    assert_string_equal(err.text, "8193 nodes with 128 ranks each exceed the limit of 1048576 ranks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_our_own_steps_are_cancelled_also_in_a_hidden_partition),
        cmocka_unit_test(a_heterogeneous_job_is_refused),
        cmocka_unit_test(ranks_that_fill_the_nodes_stay_within_the_limit),
        cmocka_unit_test(a_job_submitted_from_a_job_inherits_none_of_its_options),
        cmocka_unit_test(a_survey_gets_whole_nodes_and_plain_output),
    };

    if (!mkdtemp(directory) || setenv("PATH", directory, 1) || setenv("SLURM_JOB_ID", "12", 1))
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    directory_remove(directory);
    return failed;
}

#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/os/process.h"
#include "tuner/os/shared_memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leaves a process in a session of its own, and prints its id. */
#define STRAY "setsid sleep 60 & echo $!; "

static int shell_capture(const char *code, double timeout_s, char **output, struct error *err)
{
    struct strlist argv = { 0 };

    strlist_split(&argv, "sh -c", " ");
    strlist_add(&argv, code);
    const int rc = process_capture(&argv, NULL, timeout_s, output, NULL, err);
    strlist_clear(&argv);
    return rc;
}

/* Takes over `printed_pid`. */
static void assert_gone(char *printed_pid)
{
    const pid_t pid = (pid_t)strtol(printed_pid, NULL, 10);

    free(printed_pid);
    assert_true(pid > 1);
    assert_int_equal(kill(pid, 0), -1);
    assert_int_equal(errno, ESRCH);
}

TEST(both_streams_are_captured_and_the_input_is_empty)
{
    struct error err;
    char *output = NULL;

    assert_int_equal(shell_capture("cat; echo out; echo err >&2", 30, &output, &err), 0);
    assert_string_equal(output, "out\nerr\n");
    free(output);
}

TEST(a_failure_says_how_the_process_ended)
{
    struct error err;

    assert_int_equal(shell_capture("echo hello; echo cannot go on; exit 4", 30, NULL, &err), -1);
    assert_string_equal(err.text, "cannot go on (exit status 4)");
    assert_int_equal(shell_capture("kill -KILL $$", 30, NULL, &err), -1);
    assert_string_equal(err.text, "Killed");
    assert_int_equal(shell_capture("trap 'echo killed; exit' TERM; sleep 60 & wait", 0.1, NULL, &err), -1);
    assert_contains(err.text, "stopped after ");
    assert_null(strstr(err.text, "killed"));
}

TEST(programs_are_sought_on_the_given_path)
{
    struct strlist argv = { 0 }, environment = { 0 };
    struct error err;

    strlist_add(&argv, "sh");
    strlist_add(&environment, "PATH=/no/such/directory");
    assert_int_equal(process_capture(&argv, &environment, 30, NULL, NULL, &err), -1);
    assert_string_equal(err.text, "cannot run sh: No such file or directory (exit status 127)");
    assert_null(program_find("sh", &environment));
    assert_null(program_find("/bin", NULL));
    char *found = program_find("/bin/sh", &environment);
    assert_string_equal(found, "/bin/sh");
    free(found);
    strlist_clear(&argv);
    strlist_clear(&environment);
}

TEST(no_descendant_outlives_a_process_that_exits)
{
    struct error err;
    char *output = NULL;

    assert_int_equal(shell_capture(STRAY, 30, &output, &err), 0);
    assert_gone(output);
}

static bool has_printed(void *fd)
{
    return lseek(*(int *)fd, 0, SEEK_END) > 0;
}

TEST(no_descendant_outlives_a_process_that_ignores_the_request_to_end)
{
    struct strlist argv = { 0 };
    int fd = memfd_create("output", 0);
    struct process_result result;
    struct error err;

    strlist_split(&argv, "sh|-c|trap '' TERM; " STRAY "wait", "|");
    assert_int_equal(
        process_run(&(struct process){ &argv, NULL, fd, 30, has_printed, &fd, NULL, false }, &result, &err),
        0);
    assert_int_equal(result.end, PROCESS_ENDED_BY_US);
    assert_int_equal(result.code, SIGKILL);
    assert_gone(process_output(fd, NULL));
    close(fd);
    strlist_clear(&argv);
}

/* Its maker is dead by then. */
static int segment_leave(bool holds_data)
{
    int ends[2], id = -1;

    assert_int_equal(pipe(ends), 0);
    const pid_t maker = fork();

    if (!maker) {
        id = shmget(IPC_PRIVATE, 4096, 0600);
        *(volatile char *)(holds_data ? shmat(id, NULL, 0) : &(char){ 0 }) = 1;
        _exit(write(ends[1], &id, sizeof id) != sizeof id);
    }
    assert_int_equal(read(ends[0], &id, sizeof id), sizeof id);
    waitpid(maker, NULL, 0);
    close(ends[0]);
    close(ends[1]);
    return id;
}

TEST(a_segment_that_a_dead_rank_left_is_removed_unless_it_holds_data)
{
    const time_t since = time(NULL) - 1;
    const int empty = segment_leave(false), written = segment_leave(true);

    shared_memory_sweep_up(since);
    assert_int_equal(shmctl(written, IPC_RMID, NULL), 0);
    assert_int_equal(shmctl(empty, IPC_RMID, NULL), -1);
}

TEST(a_long_log_keeps_its_start_and_the_cause_at_its_end)
{
#define LONG_LOG "echo first; yes $(printf %0999d 0) | head -n 20000; echo cannot go on"
    struct error err;
    char *output = NULL;

    assert_int_equal(shell_capture(LONG_LOG "; exit 4", 600, NULL, &err), -1);
    assert_string_equal(err.text, "cannot go on (exit status 4)");
    assert_int_equal(shell_capture(LONG_LOG, 600, &output, &err), 0);
    assert_true(starts_with(output, "first\n"));
    assert_int_equal(strlen(output), 16 << 20);
    free(output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_log_keeps_its_start_and_the_cause_at_its_end),
        cmocka_unit_test(a_segment_that_a_dead_rank_left_is_removed_unless_it_holds_data),
        cmocka_unit_test(both_streams_are_captured_and_the_input_is_empty),
        cmocka_unit_test(a_failure_says_how_the_process_ended),
        cmocka_unit_test(programs_are_sought_on_the_given_path),
        cmocka_unit_test(no_descendant_outlives_a_process_that_exits),
        cmocka_unit_test(no_descendant_outlives_a_process_that_ignores_the_request_to_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

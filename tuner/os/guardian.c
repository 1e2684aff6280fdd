#include "tuner/os/guardian.h"
#include "tuner/os/shared_memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a launcher gets to end its ranks on other nodes. */
enum { GRACE_MS = 3000, STEP_MS = 10, EXIT_NOT_FOUND = 127 };

static struct guardian_report report = { .status = SIGKILL };

static pid_t command_start(char *const *argv, char **environment, bool holds_input, int output_fd,
                           const sigset_t *mask)
{
    int held[2]; /* open for as long as we live */
    const int input_fd =
        holds_input && !pipe2(held, O_CLOEXEC) ? held[0] : open("/dev/null", O_RDONLY | O_CLOEXEC);
    const pid_t pid = fork();

    if (pid)
        return pid;
    sigprocmask(SIG_SETMASK, mask, NULL);
    dup2(input_fd, STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    dup2(output_fd, STDERR_FILENO);
    environ = environment;
    execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

static pid_t parent_of(pid_t pid)
{
    char path[64], stat[512] = "";

    snprintf(path, sizeof path, "/proc/%ld/stat", (long)pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *after_name = read(fd, stat, sizeof stat - 1) > 0 ? strrchr(stat, ')') : NULL;
    close(fd);
    return after_name ? (pid_t)strtol(after_name + strlen(") S"), NULL, 10) : 0;
}

static void descendant_note(pid_t pid)
{
    if (report.descendants < MOST_REPORTED_DESCENDANTS)
        report.pids[report.descendants++] = pid;
}

static void note_if_descendant(pid_t pid)
{
    pid_t ancestor = pid;

    while (ancestor > 1 && (ancestor = parent_of(ancestor)) != getpid())
        ;
    if (ancestor == getpid())
        descendant_note(pid);
}

static void kill_if_child(pid_t pid)
{
    if (parent_of(pid) == getpid())
        kill(pid, SIGKILL);
}

static void processes_visit(void (*visit)(pid_t pid))
{
    DIR *processes = opendir("/proc");

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (pid > 0)
            visit(pid);
    }
    if (processes)
        closedir(processes);
}

/* Returns whether the command has ended. */
static bool children_reap(pid_t command, bool *any_left)
{
    bool ended = false;
    int child_status;
    pid_t pid;

    while ((pid = waitpid(-1, &child_status, WNOHANG)) > 0) {
        descendant_note(pid);
        if (pid == command) {
            report.status = child_status;
            ended = true;
        }
    }
    *any_left = pid == 0;
    return ended;
}

noreturn void guardian_run(char *const *argv, char **environment, bool holds_input, int output_fd,
                           int lifeline)
{
    sigset_t all, child_ended, inherited;
    const time_t started = time(NULL);
    bool ended = false, any_left = true;

    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    struct pollfd events[] = { { lifeline, POLLIN, 0 },
                               { signalfd(-1, &child_ended, SFD_CLOEXEC), POLLIN, 0 } };
    const pid_t command = command_start(argv, environment, holds_input, output_fd, &inherited);

    while (command > 0 && !ended && !events[0].revents) {
        struct signalfd_siginfo info;

        if (poll(events, 2, -1) > 0 && events[1].revents && read(events[1].fd, &info, sizeof info) > 0)
            ended = children_reap(command, &any_left);
    }
    if (any_left)
        processes_visit(note_if_descendant);
    if (command > 0 && !ended)
        kill(command, SIGTERM);
    for (int waited_ms = 0; any_left && waited_ms < 3 * GRACE_MS; waited_ms += STEP_MS) {
        if (ended || waited_ms >= GRACE_MS)
            processes_visit(kill_if_child); /* their orphans become our children, for the next turn */
        poll(NULL, 0, STEP_MS);
        ended |= children_reap(command, &any_left);
    }
    if (report.status || events[0].revents)
        shared_memory_sweep_up(started);
    _exit(write(lifeline, &report, sizeof report) != sizeof report);
}

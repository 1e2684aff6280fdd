#include "tuner/os/process.h"

#include "common/memory.h"
#include "common/units.h"
#include "tuner/os/environment.h"
#include "tuner/os/error_line.h"
#include "tuner/os/guardian.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Waking more often would disturb the ranks of a full node. */
enum { POLL_MS = 250, MOST_OUTPUT_BYTES = 16 << 20 };

static volatile sig_atomic_t interrupted;
static ARRAY_OF(int) lifelines; /* of the children that are running */
static ARRAY_OF(pid_t) of_failed_children;

static void on_signal(int number)
{
    interrupted = number;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
static void on_file_size_limit(int number)
{
    (void)number;
}

void process_catch_signals(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1 };
    const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;

        sigaction(numbers[i], NULL, &inherited);
        if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN) /* respect nohup */
            sigaction(numbers[i], &action, NULL);
    }
    sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = on_file_size_limit }, NULL);
}

void process_interrupt_after(double seconds)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART }, NULL);
    if (seconds < 1)
        interrupted = SIGALRM;
    else if (seconds < INT_MAX)
        alarm((unsigned)seconds);
}

bool process_ran_out_of_time(void)
{
    return interrupted == SIGALRM;
}

bool process_interrupted(void)
{
    return interrupted != 0;
}

double monotonic_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int child_start(const struct process *process, struct child *child, struct error *err)
{
    int lifeline[2];

    *child = (struct child){ .output_fd = process->output_fd, .started = monotonic_seconds() };
    if (interrupted)
        return fail(err, "interrupted");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline))
        return fail_errno(err, "cannot start %s", process->argv->items[0]);
    const pid_t guardian = fork();

    if (!guardian) {
        /* Each guardian must see its own lifeline close as soon as we die. */
        ARRAY_FOREACH (const int, other, lifelines)
            close(*other);
        close(lifeline[0]);
        if (process->directory && chdir(process->directory)) {
            dprintf(process->output_fd, "cannot enter %s: %m\n", process->directory);
            _exit(EXIT_COULD_NOT);
        }
        guardian_run(process->argv->items, process->environment ? process->environment->items : environ,
                     process->holds_input, process->output_fd, lifeline[1]);
    }
    const int rc = guardian < 0 ? fail_errno(err, "cannot start %s", process->argv->items[0]) : 0;

    close(lifeline[1]);
    if (rc)
        close(lifeline[0]);
    else {
        child->guardian = guardian;
        *ARRAY_APPEND(lifelines) = child->lifeline = lifeline[0];
    }
    return rc;
}

int children_await(struct child *const *children, size_t count)
{
    struct pollfd *ready = xcalloc(count, sizeof *ready);
    int ended = -1;

    for (size_t i = 0; i < count; i++)
        ready[i] = (struct pollfd){ children[i]->guardian ? children[i]->lifeline : -1, POLLIN, 0 };
    if (poll(ready, count, POLL_MS) > 0)
        while (!ready[++ended].revents)
            ;
    free(ready);
    return ended;
}

static size_t printed_bytes(const struct child *child)
{
    struct stat output;

    return fstat(child->output_fd, &output) ? 0 : (size_t)output.st_size;
}

void child_stop(struct child *child, enum process_end reason)
{
    if (!child->guardian || child->is_stopped)
        return;
    child->is_stopped = true;
    child->result.end = reason;
    child->result.printed_bytes = printed_bytes(child);
    shutdown(child->lifeline, SHUT_WR);
}

void child_reap(struct child *child, struct process_result *result)
{
    struct guardian_report report;

    child_stop(child, PROCESS_EXITED);
    if (recv(child->lifeline, &report, sizeof report, MSG_WAITALL) != sizeof report)
        report = (struct guardian_report){ .status = SIGKILL };
    const int status = report.status;

    for (int i = 0; (status || child->result.end != PROCESS_EXITED) && i < report.descendants; i++)
        *ARRAY_APPEND(of_failed_children) = report.pids[i];
    for (size_t i = lifelines.count; i--;)
        if (lifelines.items[i] == child->lifeline)
            lifelines.items[i] = lifelines.items[--lifelines.count];
    close(child->lifeline);
    waitpid(child->guardian, NULL, 0);
    child->guardian = 0;
    *result = child->result;
    result->later_bytes = printed_bytes(child) - result->printed_bytes;
    if (result->end == PROCESS_EXITED && WIFSIGNALED(status))
        result->end = PROCESS_SIGNALLED;
    result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    result->seconds = monotonic_seconds() - child->started;
}

bool process_was_ours(pid_t pid)
{
    ARRAY_FOREACH (const pid_t, ours, of_failed_children)
        if (*ours == pid)
            return kill(pid, 0) != 0; /* or the number has been given to another */
    return false;
}

int process_run(const struct process *process, struct process_result *result, struct error *err)
{
    struct child child;

    if (child_start(process, &child, err))
        return -1;
    while (children_await(&(struct child *){ &child }, 1) < 0)
        if (monotonic_seconds() - child.started > process->timeout_s)
            child_stop(&child, PROCESS_TIMED_OUT);
        else if (interrupted || (process->should_end && process->should_end(process->context)))
            child_stop(&child, PROCESS_ENDED_BY_US);
    child_reap(&child, result);
    return interrupted ? fail(err, "interrupted") : 0;
}

/* A library tells its settings at the start of a log, and the cause of a failure is at the end. */
static void end_splice(int fd, off_t end, char *output)
{
    const size_t half = MOST_OUTPUT_BYTES / 2;

    if (pread(fd, output + half, half, end - (off_t)half) < 0)
        return;
    char *torn = memrchr(output, '\n', half), *whole = memchr(output + half, '\n', half);
    if (torn && whole)
        memset(torn, '\n', (size_t)(whole - torn));
}

char *process_output(int fd, size_t *length)
{
    const off_t end = lseek(fd, 0, SEEK_END);
    const size_t wanted = end < 0 ? 0 : end < MOST_OUTPUT_BYTES ? (size_t)end : MOST_OUTPUT_BYTES;
    char *output = xcalloc(wanted + 1, 1);
    const ssize_t got = pread(fd, output, wanted, 0);

    if (length)
        *length = got < 0 ? 0 : (size_t)got;
    else if (end > MOST_OUTPUT_BYTES)
        end_splice(fd, end, output);
    /* Open MPI prints a NUL after some messages, which would hide the rest from those who read text. */
    for (ssize_t i = 0; !length && i < got; i++)
        output[i] = output[i] ? output[i] : '\n';
    return output;
}

static char *explain(const struct process_result *result, const char *output, const char *healthy,
                     char *(*cause_of)(const char *output))
{
    const bool hung = result->end == PROCESS_TIMED_OUT || result->end == PROCESS_ENDED_BY_US;
    const size_t length = strlen(output), prompted = hung ? result->later_bytes : 0;
    char *unprompted = xstrndup(output, length > prompted ? length - prompted : 0);
    char *unusual = unusual_lines(unprompted, healthy), *line = cause_of(unusual), *how;

    if (hung)
        how = xformat("stopped after %s", duration_format(result->seconds).text);
    else if (result->end == PROCESS_SIGNALLED)
        how = xformat("%s", strsignal(result->code));
    else
        how = xformat("exit status %d", result->code);
    char *explanation = !line  ? xstrdup(how)
                        : hung ? xformat("%s; it printed: %s", how, line)
                               : xformat("%s (%s)", line, how);
    free(unprompted);
    free(unusual);
    free(how);
    free(line);
    return explanation;
}

char *process_explain(const struct process_result *result, const char *output)
{
    return explain(result, output, "", error_line);
}

char *process_explain_against(const struct process_result *result, const char *output, const char *healthy)
{
    return explain(result, output, healthy, error_line);
}

char *process_explain_application(const struct process_result *result, const char *output,
                                  const char *healthy)
{
    return explain(result, output, healthy, application_error_line);
}

int process_collect(const struct process *process, struct process_result *result, char **output,
                    size_t *length, struct error *err)
{
    struct process collected = *process;

    collected.output_fd = memfd_create("output", MFD_CLOEXEC);
    const int rc = collected.output_fd < 0 ? fail_errno(err, "cannot start %s", process->argv->items[0])
                                           : process_run(&collected, result, err);
    *output = process_output(collected.output_fd, length);
    if (collected.output_fd >= 0)
        close(collected.output_fd);
    return rc;
}

bool process_succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && !result->code;
}

int process_check(const struct process_result *result, const char *output, struct error *err)
{
    char *explanation = process_succeeded(result) ? NULL : process_explain(result, output);
    const int rc = explanation ? fail(err, "%s", explanation) : 0;

    free(explanation);
    return rc;
}

static char *program_at(const char *directory, const char *name)
{
    char *here = *name == '/' || *directory == '/' ? NULL : get_current_dir_name();
    /* Links are kept: wrappers choose what to do by the name they were called by. */
    char *path = *name == '/' ? xstrdup(name)
                              : xformat("%s%s%s%s%s", here ? here : "", here ? "/" : "", directory,
                                        *directory ? "/" : "", name);
    struct stat info;

    free(here);
    if (!stat(path, &info) && S_ISREG(info.st_mode) && !access(path, X_OK))
        return path;
    free(path);
    return NULL;
}

char *program_find(const char *name, const struct strlist *environment)
{
    const char *path = environment ? environment_get(environment, "PATH") : getenv("PATH");
    struct strlist directories = { 0 };
    char *found = NULL;

    if (strchr(name, '/'))
        return program_at("", name);
    strlist_split(&directories, path ? path : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < directories.count && !found; i++)
        found = program_at(directories.items[i], name);
    strlist_clear(&directories);
    return found;
}

char *program_self(void)
{
    static const char replaced[] = " (deleted)"; /* as by an upgrade while we run */
    char self[PATH_MAX] = "";

    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return xstrdup("./mpituner");
    char *mark = strstr(self, replaced);
    if (same_text(mark, replaced))
        *mark = '\0';
    return xstrdup(self);
}

char *program_beside_us(const char *relative)
{
    char *self = program_self(), *path = xformat("%.*s/%s", (int)(strrchr(self, '/') - self), self, relative);

    free(self);
    return path;
}

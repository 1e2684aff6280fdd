/* The ranks meet at an abstract socket, which belongs to one node and leaves no file behind. Whoever binds it
 * forks a supervisor, which runs the daemon until every rank's connection has closed, however that came
 * about. */
#include "tuner/tools/bind/bind.h"

#include "common/file.h"
#include "common/memory.h"
#include "tuner/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define MPS_CONTROL "nvidia-cuda-mps-control"
#define PIPE_DIRECTORY "CUDA_MPS_PIPE_DIRECTORY"
#define LOG_DIRECTORY "CUDA_MPS_LOG_DIRECTORY"

enum { CONTROL_TIMEOUT_S = 30, LATE_RANK_S = 30, TICK_MS = 100, RETRY_MS = 5, MOST_RETRIES = 2000 };

/* What the supervisor tells each rank. */
struct reply {
    bool running;
    char text[sizeof((struct error *)0)->text]; /* a directory of our own, or why there is no daemon */
};

struct supervisor {
    struct reply reply;
    int expected;                  /* ranks that have yet to come */
    ARRAY_OF(struct pollfd) peers; /* the listener, then the ranks */
};

static volatile sig_atomic_t told_to_end;

static void end_note(int number)
{
    told_to_end = number;
}

static void directories_export(const char *directory)
{
    setenv(PIPE_DIRECTORY, directory, 0);
    setenv(LOG_DIRECTORY, directory, 0);
}

/* Not through process_run(), which would end the daemon along with the command that starts it. */
static int control_run(const char *option, const char *input, struct error *err)
{
    const int in = memfd_create("input", MFD_CLOEXEC), out = memfd_create("output", MFD_CLOEXEC);
    const pid_t child = in < 0 || out < 0 || pwrite(in, input, strlen(input), 0) < 0 ? -1 : fork();
    int status = 0, rc = child < 0 ? fail_errno(err, "cannot start " MPS_CONTROL) : 0;

    if (!child) {
        dup2(in, STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        dup2(out, STDERR_FILENO);
        alarm(CONTROL_TIMEOUT_S); /* outlasts exec(), but not the daemon's fork() */
        execlp(MPS_CONTROL, MPS_CONTROL, option, (char *)NULL);
        _exit(127);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status) {
        const struct process_result result = { .end = WIFEXITED(status)             ? PROCESS_EXITED
                                                      : WTERMSIG(status) == SIGALRM ? PROCESS_TIMED_OUT
                                                                                    : PROCESS_SIGNALLED,
                                               .code =
                                                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                                               .seconds = CONTROL_TIMEOUT_S };
        char *output = process_output(out, NULL), *cause = process_explain(&result, output);

        rc = fail(err, MPS_CONTROL " %s failed: %s", option ? option : "quit", cause);
        free(cause);
        free(output);
    }
    close(in);
    close(out);
    return rc;
}

static void daemon_start(struct reply *reply)
{
    const char *temporary = getenv("TMPDIR");
    char *directory = xformat("%s/mpituner-mps-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    struct error err;

    if (!mkdtemp(directory))
        fail_errno(&err, "cannot create %s for MPS", directory);
    else {
        directories_export(directory);
        if (!(reply->running = !control_run("-d", "", &err)))
            directory_remove(directory);
    }
    snprintf(reply->text, sizeof reply->text, "%s", reply->running ? directory : err.text);
    free(directory);
}

static bool is_same_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    return !getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

static void rank_accept(struct supervisor *supervisor)
{
    const int connection = accept4(supervisor->peers.items[0].fd, NULL, NULL, SOCK_CLOEXEC);

    if (connection >= 0 && is_same_user(connection)) {
        send(connection, &supervisor->reply, sizeof supervisor->reply, MSG_NOSIGNAL);
        *ARRAY_APPEND(supervisor->peers) = (struct pollfd){ .fd = connection, .events = POLLIN };
        supervisor->expected--;
    } else if (connection >= 0)
        close(connection);
}

/* Leaves the last rank's connection open, so that it waits for the supervisor's end. */
static void ranks_serve(struct supervisor *supervisor, pid_t launcher)
{
    for (double idle_since = monotonic_seconds();;) {
        if (poll(supervisor->peers.items, supervisor->peers.count, TICK_MS) < 0)
            continue;
        if (supervisor->peers.items[0].revents)
            rank_accept(supervisor);
        const bool awaits_more =
            supervisor->expected > 0 && !told_to_end && (!kill(launcher, 0) || errno == EPERM);
        for (size_t i = supervisor->peers.count; --i;) {
            if (!supervisor->peers.items[i].revents)
                continue;
            if (supervisor->peers.count == 2 && !awaits_more)
                return;
            close(supervisor->peers.items[i].fd);
            supervisor->peers.items[i] = supervisor->peers.items[--supervisor->peers.count];
            idle_since = monotonic_seconds();
        }
        if (supervisor->peers.count == 1 && (!awaits_more || monotonic_seconds() - idle_since > LATE_RANK_S))
            return;
    }
}

/* A launcher waits until the descriptors that it gave to a rank are closed. */
static void descriptors_drop(int kept)
{
    struct strlist open_files = { 0 };

    directory_glob("/proc/self/fd", "*", &open_files);
    for (size_t i = 0; i < open_files.count; i++) {
        const int fd = (int)strtol(basename(open_files.items[i]), NULL, 10);

        if (fd != kept)
            close(fd);
    }
    strlist_clear(&open_files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        open("/dev/null", O_RDWR);
}

static noreturn void supervisor_run(int listener, const struct local_rank *local)
{
    static const int endings[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
    struct supervisor supervisor = { .expected = local->count };
    struct error ignored;

    setsid(); /* launchers kill a rank's whole process group */
    descriptors_drop(listener);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &(struct sigaction){ .sa_handler = end_note }, NULL);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    *ARRAY_APPEND(supervisor.peers) = (struct pollfd){ .fd = listener, .events = POLLIN };
    daemon_start(&supervisor.reply);
    ranks_serve(&supervisor, local->launcher);
    close(listener);
    if (supervisor.reply.running) {
        control_run(NULL, "quit\n", &ignored);
        directory_remove(supervisor.reply.text);
    }
    _exit(EXIT_DONE);
}

/* Does nothing if another rank was first. */
static void supervisor_start(const struct sockaddr_un *address, const struct local_rank *local)
{
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (listener < 0)
        return;
    if (!bind(listener, (const struct sockaddr *)address, sizeof *address) && !listen(listener, SOMAXCONN) &&
        !fork())
        supervisor_run(listener, local);
    close(listener);
}

static int supervisor_connect(const struct sockaddr_un *address, struct reply *reply)
{
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (connection < 0 ||
        (!connect(connection, (const struct sockaddr *)address, sizeof *address) &&
         is_same_user(connection) && recv(connection, reply, sizeof *reply, 0) == sizeof *reply))
        return connection;
    close(connection);
    return -1;
}

int mps_join(const struct local_rank *local, struct error *err)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    struct reply reply;
    char *control = program_find(MPS_CONTROL, NULL);
    int connection = -1;

    if (!control)
        return fail(err, "--mps needs " MPS_CONTROL ", which comes with NVIDIA's driver and is not on PATH");
    free(control);
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "mpituner-mps-%ld-%ld", (long)geteuid(),
             (long)local->launcher);
    for (int tries = 0; connection < 0 && tries < MOST_RETRIES; tries++) {
        poll(NULL, 0, tries ? RETRY_MS : 0);
        supervisor_start(&address, local);
        connection = supervisor_connect(&address, &reply);
    }
    if (connection < 0)
        return fail_errno(err, "cannot reach the process that keeps MPS for this node");
    if (!reply.running) {
        close(connection);
        return fail(err, "%s", reply.text);
    }
    directories_export(reply.text);
    return connection;
}

void mps_leave(int connection)
{
    char nothing;

    shutdown(connection, SHUT_WR);
    while (read(connection, &nothing, 1) < 0 && errno == EINTR)
        continue;
    close(connection);
}

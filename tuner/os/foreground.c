#include "tuner/os/foreground.h"

#include "common/memory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static bool was_stopped;

bool foreground_was_stopped(void)
{
    return was_stopped;
}

/* Returns whether it is a signal at all. */
static bool signal_note(int number)
{
    was_stopped |= number == SIGHUP || number == SIGINT || number == SIGTERM;
    return number > 0;
}

static void __attribute__((noreturn))
child_run(const struct strlist *argv, const struct strlist *environment, const sigset_t *mask)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvpe(argv->items[0], argv->items, environment->items);
    const int cause = errno;
    fprintf(stderr, "mpituner: cannot start %s: %s\n", argv->items[0], strerror(cause));
    _exit(cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

int foreground_run(const struct strlist *argv, const struct strlist *environment, struct error *err)
{
    static const int numbers[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
    sigset_t awaited, before;
    siginfo_t info;
    int status = 0;

    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&awaited, numbers[i]);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    sigprocmask(SIG_BLOCK, &awaited, &before);
    const pid_t child = fork();
    if (!child)
        child_run(argv, environment, &before);
    if (child < 0)
        fail_errno(err, "cannot start %s", argv->items[0]);
    /* What the terminal sends has reached the command already. */
    was_stopped = false;
    while (child > 0 && !waitpid(child, &status, WNOHANG))
        if (signal_note(sigwaitinfo(&awaited, &info)) && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    while (signal_note(sigtimedwait(&awaited, NULL, &(struct timespec){ 0 })))
        continue;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        return -1;
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

#include "tuner/os/errand.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tuner/os/process.h"

#define RETRY_S 1.0
#define LONGEST_WAIT_S 3600.0

static bool errand_run(int lifeline, double due, bool (*attempt)(void *context), void *context)
{
    for (;;) {
        const double wait_s = fmin(fmax(due - monotonic_seconds(), RETRY_S), LONGEST_WAIT_S);

        if (poll(&(struct pollfd){ lifeline, POLLIN, 0 }, 1, (int)(1000 * wait_s)) > 0)
            return false;
        if (monotonic_seconds() >= due && attempt(context))
            return true;
    }
}

struct errand errand_start(double due, bool (*attempt)(void *context), void *context)
{
    int ends[2];

    if (isinf(due) || pipe2(ends, O_CLOEXEC))
        return (struct errand){ 0 };
    const pid_t pid = fork();

    close(ends[!pid]);
    if (!pid)
        _exit(errand_run(ends[0], due, attempt, context) ? EXIT_SUCCESS : EXIT_FAILURE);
    if (pid < 0)
        close(ends[1]);
    return (struct errand){ pid > 0 ? pid : 0, ends[1] };
}

bool errand_end(const struct errand *errand)
{
    int status = 0;

    if (!errand->pid)
        return false;
    close(errand->lifeline);
    return waitpid(errand->pid, &status, 0) > 0 && !status;
}

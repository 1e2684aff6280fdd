/* Preloaded, it makes MPICH 4 sleep briefly once its polls find nothing. A rank that waits for a slow link
 * then leaves the CPU to others, and gets it back sooner than one that yields. */
#include <dlfcn.h>
#include <unistd.h>

enum { POLLS_BETWEEN_NAPS = 20, NAP_US = 200 };

typedef unsigned progress_function(void *worker);

progress_function ucp_worker_progress;

unsigned ucp_worker_progress(void *worker)
{
    static progress_function *real_progress;
    static _Thread_local unsigned empty_polls;

    if (!real_progress)
        real_progress = (progress_function *)dlsym(RTLD_NEXT, "ucp_worker_progress");
    const unsigned events = real_progress(worker);
    empty_polls = events ? 0 : empty_polls + 1;
    if (empty_polls && empty_polls % POLLS_BETWEEN_NAPS == 0)
        usleep(NAP_US);
    return events;
}

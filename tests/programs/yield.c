/* Preloaded, it makes an MPI library on UCX give up the CPU whenever a poll finds nothing. Without it,
 * ranks that share a core each spin through a whole time slice for every message. */
#include <dlfcn.h>
#include <sched.h>

typedef unsigned progress_function(void *worker);

progress_function ucp_worker_progress;

unsigned ucp_worker_progress(void *worker)
{
    static progress_function *real_progress;

    if (!real_progress)
        real_progress = (progress_function *)dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real_progress(worker);
    if (!events)
        sched_yield();
    return events;
}

/* Preloaded, it lets slurmd "bind" tasks to CPUs that this machine lacks. */
#include <sched.h>

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    (void)pid;
    (void)cpusetsize;
    (void)cpuset;
    return 0;
}

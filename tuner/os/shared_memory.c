#include "tuner/os/shared_memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/strlist.h"

static bool is_of_mpi(const char *name)
{
    static const char *const prefixes[] = { "mpich_shar_tmp", "mpich_shm_",  "ucx_shm_posix_",
                                            "vader_segment.", "sm_segment.", "Intel_MPI_" };

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* UCX marks a System V segment for removal just after making it. One that died in between left it untouched,
 * so no data can be lost. */
static void segments_sweep_up(time_t since)
{
    enum { KEY, ID, CREATOR = 4, ATTACHED = 6, OWNER, CHANGED = 13, RESIDENT, SWAPPED, COLUMNS };
    FILE *listing = fopen("/proc/sysvipc/shm", "re");
    char line[512];

    while (listing && fgets(line, sizeof line, listing)) {
        long long row[COLUMNS];
        char *at = line;

        for (int i = 0; i < COLUMNS; i++)
            row[i] = strtoll(at, &at, 10);
        if (row[KEY] == IPC_PRIVATE && row[OWNER] == geteuid() && row[CHANGED] >= since && !row[ATTACHED] &&
            !row[RESIDENT] && !row[SWAPPED] && row[CREATOR] > 0 && kill((pid_t)row[CREATOR], 0) &&
            errno == ESRCH)
            shmctl((int)row[ID], IPC_RMID, NULL);
    }
    if (listing)
        fclose(listing);
}

void shared_memory_sweep_up(time_t since)
{
    DIR *directory = opendir("/dev/shm");

    segments_sweep_up(since);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const int fd = is_of_mpi(entry->d_name) ? openat(dirfd(directory), entry->d_name,
                                                         O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                                                : -1;
        struct stat status;

        if (fd < 0)
            continue;
        /* The kernel grants this lease only on a file that nobody else holds, in any container. */
        if (!fstat(fd, &status) && status.st_uid == geteuid() && status.st_ctime >= since &&
            !fcntl(fd, F_SETLEASE, F_WRLCK))
            unlinkat(dirfd(directory), entry->d_name, 0);
        close(fd);
    }
    if (directory)
        closedir(directory);
}

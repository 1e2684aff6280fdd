#include "tuner/os/shared_memory.h"

#include <dirent.h>
#include <fcntl.h>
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

void shared_memory_sweep_up(time_t since)
{
    DIR *directory = opendir("/dev/shm");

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

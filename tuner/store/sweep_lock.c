#include "tuner/store/sweep_lock.h"

#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Some cluster file systems have no locks. Journals do not depend on them, so that is no error. */
static bool is_taken(FILE *lock, int nodes)
{
    const struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = nodes, .l_len = 1 };

    return fcntl(fileno(lock), F_SETLK, &byte) && (errno == EAGAIN || errno == EACCES);
}

int sweep_lock_take(const char *directory, const struct counts *nodes, struct sweep_lock *lock,
                    struct error *err)
{
    if (directory_create_for(READERS_ALL, directory, err))
        return -1;
    lock->path = xformat("%s/.lock", directory);
    if (!(lock->file = fopen(lock->path, "ae")))
        return fail_errno(err, "cannot write in %s", directory);
    ARRAY_FOREACH (const int, count, *nodes)
        if (is_taken(lock->file, *count))
            return fail(err, "another sweep is running in %s; wait for it, or give a new directory with -o",
                        directory);

    char *absolute = checked(realpath(directory, NULL));
    lock->root = xformat("%s/.scratch-%d", absolute, nodes->items[0]);
    lock->scratch = xformat("%s/XXXXXX", lock->root);
    free(absolute);
    directory_remove(lock->root); /* what a killed sweep left */
    if (directory_create(lock->root, err))
        return -1;
    return mkdtemp(lock->scratch) ? 0 : fail_errno(err, "cannot write in %s", directory);
}

bool sweep_lock_is_held(const char *directory, int nodes)
{
    struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = nodes, .l_len = 1 };
    char *path = xformat("%s/.lock", directory);
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool is_held = fd >= 0 && !fcntl(fd, F_GETLK, &byte) && byte.l_type != F_UNLCK;

    if (fd >= 0)
        close(fd);
    free(path);
    return is_held;
}

void sweep_lock_release(struct sweep_lock *lock, bool without_trace)
{
    if (lock->root)
        directory_remove(lock->root);
    if (lock->root && without_trace)
        unlink(lock->path);
    if (lock->file)
        fclose(lock->file);
    free(lock->path);
    free(lock->root);
    free(lock->scratch);
    *lock = (struct sweep_lock){ 0 };
}

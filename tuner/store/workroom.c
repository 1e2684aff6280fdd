#include "tuner/store/workroom.h"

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

int workroom_enter(const char *directory, const struct counts *nodes, struct workroom *room,
                   struct error *err)
{
    if (directory_create(directory, err))
        return -1;
    room->lock_path = xformat("%s/.lock", directory);
    if (!(room->lock = fopen(room->lock_path, "ae")))
        return fail_errno(err, "cannot write in %s", directory);
    ARRAY_FOREACH (const int, count, *nodes)
        if (is_taken(room->lock, *count))
            return fail(err, "another sweep is running in %s; wait for it, or give a new directory with -o",
                        directory);

    char *absolute = checked(realpath(directory, NULL));
    room->root = xformat("%s/.scratch-%d", absolute, nodes->items[0]);
    room->scratch = xformat("%s/XXXXXX", room->root);
    free(absolute);
    directory_remove(room->root); /* what a killed sweep left */
    if (directory_create(room->root, err))
        return -1;
    return mkdtemp(room->scratch) ? 0 : fail_errno(err, "cannot write in %s", directory);
}

void workroom_leave(struct workroom *room, bool without_trace)
{
    if (room->root)
        directory_remove(room->root);
    if (room->root && without_trace)
        unlink(room->lock_path);
    if (room->lock)
        fclose(room->lock);
    free(room->lock_path);
    free(room->root);
    free(room->scratch);
    *room = (struct workroom){ 0 };
}

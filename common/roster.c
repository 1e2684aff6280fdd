/* A line for each seat: "+NAME", or "-NAME" once it is gone. A mark is one byte changed in place, which
 * network file systems show at the next open, unlike a new file. */
#include "common/roster.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"

#define NAME_PREFIX "mpituner-"
enum { NAME_BYTES = sizeof NAME_PREFIX - 1 + 32, LINE_BYTES = 1 + NAME_BYTES + 1 };

/* Closes `fd`, which is -1 if `path` could not be opened. */
static int written_check(int fd, bool is_written, const char *path, struct error *err)
{
    return (fd >= 0 && close(fd)) || !is_written ? fail_errno(err, "cannot write %s", path) : 0;
}

int roster_create(const char *path, int seats, struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *random = fopen("/dev/urandom", "re");
    bool is_written = fd >= 0 && random;

    for (int seat = 0; seat < seats && is_written; seat++) {
        uint64_t secret[2];

        is_written =
            fread(secret, sizeof secret, 1, random) &&
            dprintf(fd, "+" NAME_PREFIX "%016" PRIx64 "%016" PRIx64 "\n", secret[0], secret[1]) == LINE_BYTES;
    }
    if (random)
        fclose(random);
    return written_check(fd, is_written, path, err);
}

int roster_mark_gone(const char *path, int seat, struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);

    return written_check(fd, fd >= 0 && pwrite(fd, "-", 1, (off_t)seat * LINE_BYTES) == 1, path, err);
}

int roster_read(const char *path, struct roster *roster, struct error *err)
{
    size_t length;
    char *text = file_read(path, MOST_SEATS * LINE_BYTES, &length, err);

    if (!text)
        return -1;
    *roster = (struct roster){ .count = (int)(length / LINE_BYTES) };
    for (int seat = 0; seat < roster->count; seat++) {
        roster->seats[seat].is_gone = text[seat * LINE_BYTES] == '-';
        memcpy(roster->seats[seat].name, &text[seat * LINE_BYTES + 1], NAME_BYTES);
    }
    free(text);
    return length % LINE_BYTES ? fail_input(err, "%s is no roster of a sweep", path) : 0;
}

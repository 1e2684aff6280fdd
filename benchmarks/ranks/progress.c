#include "benchmarks/ranks/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int progress_open(struct progress *progress, const char *path, const struct team *team, struct error *err)
{
    *progress = (struct progress){ .path = path, .team = team, .fd = -1 };
    if (!path || team->index)
        return 0;
    progress->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return progress->fd < 0 ? fail_errno(err, "cannot write %s", path) : 0;
}

static void line_write(struct progress *progress, int index, const char *text)
{
    char line[PROGRESS_LINE_BYTES + 1];

    if (progress->fd < 0)
        return;
    snprintf(line, sizeof line, "%-*s\n", PROGRESS_LINE_BYTES - 1, text);
    const ssize_t written = pwrite(progress->fd, line, PROGRESS_LINE_BYTES, index * PROGRESS_LINE_BYTES);

    if (written != PROGRESS_LINE_BYTES && !progress->write_errno)
        progress->write_errno = written < 0 ? errno : ENOSPC;
}

void progress_count_turns(struct progress *progress, int turns)
{
    char text[16];

    if (!turns)
        line_write(progress, 0, progress->text);
    snprintf(text, sizeof text, "%d", turns);
    line_write(progress, 1, text);
}

void progress_set(struct progress *progress, const char *format, ...)
{
    char text[PROGRESS_LINE_BYTES] = "";
    va_list args;

    if (!progress->path)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (!strcmp(text, progress->text))
        return;
    /* Every rank has survived what the old line names. */
    team_barrier(progress->team);
    progress_announce(progress, text);
}

void progress_announce(struct progress *progress, const char *text)
{
    if (!progress->path)
        return;
    snprintf(progress->text, sizeof progress->text, "%s", text);
    line_write(progress, 0, progress->text);
    team_barrier(progress->team); /* so that none starts on it before it is written */
}

int progress_check(const struct progress *progress, struct error *err)
{
    errno = progress->write_errno;
    return progress->write_errno ? fail_errno(err, "cannot write %s", progress->path) : 0;
}

void progress_close(struct progress *progress)
{
    if (progress->path && progress->fd >= 0)
        close(progress->fd);
}

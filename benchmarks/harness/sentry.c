#include "benchmarks/harness/sentry.h"

#include "common/memory.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct sentry sentry_begin(const struct strlist *variables)
{
    struct sentry sentry = { -1, variables->count, xcalloc(variables->count, sizeof *sentry.posts) };

    for (size_t i = 0; i < sentry.count; i++) {
        const char *path = getenv(variables->items[i]);
        struct stat info;
        const bool names_file = path && !stat(path, &info) && S_ISREG(info.st_mode);
        struct post *post = &sentry.posts[i];

        if (names_file && sentry.fd < 0)
            sentry.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        post->watch = names_file ? inotify_add_watch(sentry.fd, path, IN_OPEN | IN_ONESHOT) : -1;
        post->sighting = post->watch < 0 ? SIGHTING_UNKNOWN : SIGHTING_UNOPENED;
    }
    return sentry;
}

void sentry_end(struct sentry *sentry)
{
    struct inotify_event event; /* one on a file carries no name */

    if (sentry->fd < 0)
        return;
    while (read(sentry->fd, &event, sizeof event) == sizeof event)
        for (size_t i = 0; i < sentry->count; i++)
            if (sentry->posts[i].watch == event.wd && event.mask & IN_OPEN)
                sentry->posts[i].sighting = SIGHTING_OPENED;
    close(sentry->fd);
}

#include "tuner/os/proc_files.h"

#include "common/file.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROC_BYTES = 64 << 20 };

char *proc_read(pid_t pid, const char *name, size_t *length)
{
    char *path = xformat("/proc/%ld/%s", (long)pid, name);
    struct error gone;
    char *text = file_read(path, MOST_PROC_BYTES, length, &gone);

    free(path);
    return text;
}

long proc_status(pid_t pid, const char *key)
{
    char *status = proc_read(pid, "status", NULL), *label = xformat("\n%s:", key);
    const char *line = status ? strstr(status, label) : NULL;
    const long value = line ? strtol(line + strlen(label), NULL, 10) : 0;

    free(label);
    free(status);
    return value;
}

void proc_environment(pid_t pid, struct strlist *environment)
{
    size_t length = 0;
    char *entries = proc_read(pid, "environ", &length);

    for (size_t at = 0; entries && at < length; at += strlen(entries + at) + 1)
        strlist_add(environment, entries + at);
    free(entries);
}

bool proc_descends_from(pid_t pid, pid_t ancestor)
{
    while (pid > 0 && pid != ancestor)
        pid = (pid_t)proc_status(pid, "PPid");
    return pid > 0;
}

struct thread_ids proc_threads(pid_t pid)
{
    char *directory = xformat("/proc/%ld/task", (long)pid);
    struct strlist paths = { 0 };
    struct thread_ids threads = { 0 };

    directory_glob(directory, "[0-9]*", &paths);
    for (size_t i = 0; i < paths.count; i++)
        *ARRAY_APPEND(threads) = (pid_t)strtol(basename(paths.items[i]), NULL, 10);
    strlist_clear(&paths);
    free(directory);
    return threads;
}

bool load_is_ignored(void)
{
    const char *value = getenv("MPITUNER_IGNORE_LOAD");

    return value && *value && !same_text(value, "0");
}

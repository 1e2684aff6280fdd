/* What /proc says of a process. One that has ended, or is another user's, gives nothing. */
#ifndef TUNER_OS_PROC_FILES_H
#define TUNER_OS_PROC_FILES_H

#include "common/strlist.h"

#include <sys/types.h>

/* /proc/PID/NAME, for the caller to free; or NULL. `length` may be NULL. */
char *proc_read(pid_t pid, const char *name, size_t *length);
/* A number from /proc/PID/status, such as "PPid"; 0 if it cannot be had. */
long proc_status(pid_t pid, const char *key);
/* Adds the entries that the process started with. */
void proc_environment(pid_t pid, struct strlist *environment);
/* Also true of the process itself. */
bool proc_descends_from(pid_t pid, pid_t ancestor);

struct thread_ids {
    pid_t *items;
    size_t count;
};

/* The caller frees the items. */
struct thread_ids proc_threads(pid_t pid);

/* Whether the user has said that other programs share the CPUs, so that this is no finding. */
bool load_is_ignored(void);

#endif

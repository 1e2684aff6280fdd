/* Which threads of other programs keep this node's CPUs busy. */
#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "tuner/os/proc_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* One that never sleeps is runnable at every look, however little of a CPU it gets. */
enum { LOOKS = 10, PAUSE_US = 30000 };

/* Of /proc/PID/stat, after the name. */
enum { FIELD_STATE = 0, FIELD_USER_TICKS = 11, FIELD_SYSTEM_TICKS, FIELD_CPU = 36 };

struct suspect {
    pid_t pid, thread;
    long ticks;
    int cpu;
    bool has_slept;
};

hwloc_bitmap_t thread_cpus(pid_t thread)
{
    hwloc_bitmap_t cpus = checked(hwloc_bitmap_alloc());
    char *status = proc_read(thread ? thread : (pid_t)syscall(SYS_gettid), "status", NULL);
    char *list = status ? strstr(status, "\nCpus_allowed_list:\t") : NULL;

    if (list) {
        list += strlen("\nCpus_allowed_list:\t");
        cpus_parse(strsep(&list, "\n"), cpus);
    }
    free(status);
    return cpus;
}

bool thread_is_runnable(pid_t thread, long *ticks, int *cpu)
{
    char *name = xformat("task/%ld/stat", (long)thread), *stat = proc_read(thread, name, NULL);
    const char *after_name = stat ? strrchr(stat, ')') : NULL;
    struct strlist fields = { 0 };

    strlist_split(&fields, after_name ? after_name + 1 : "", " ");
    const bool is_whole = fields.count > FIELD_CPU,
               is_runnable = is_whole && *fields.items[FIELD_STATE] == 'R';
    *ticks = is_whole ? (long)(strtoul(fields.items[FIELD_USER_TICKS], NULL, 10) +
                               strtoul(fields.items[FIELD_SYSTEM_TICKS], NULL, 10))
                      : 0;
    *cpu = is_whole ? (int)strtol(fields.items[FIELD_CPU], NULL, 10) : 0;
    strlist_clear(&fields);
    free(stat);
    free(name);
    return is_runnable;
}

static void suspect_add(const struct suspect *suspect, cJSON *array)
{
    hwloc_bitmap_t cpus = thread_cpus(suspect->thread);
    char *name = proc_read(suspect->pid, "comm", NULL);

    for (char *c = name; c && *c; c++) /* another user chose it */
        *c = (char)(isprint((unsigned char)*c) ? *c : c[1] ? '?' : '\0');
    if (name && !hwloc_bitmap_iszero(cpus)) { /* or it has just ended */
        cJSON *task = json_append_object(array);

        cJSON_AddNumberToObject(task, "pid", suspect->pid);
        cJSON_AddNumberToObject(task, "cpu", suspect->cpu);
        json_add_text(task, "name", name);
        json_take_text(task, "cpus", cpus_text(cpus));
    }
    hwloc_bitmap_free(cpus);
    free(name);
}

void probe_busy_add(bool (*is_ours)(pid_t pid, const char *context), const char *context, cJSON *host)
{
    ARRAY_OF(struct suspect) suspects = { 0 };
    struct strlist processes = { 0 };

    if (!load_is_ignored())
        directory_glob("/proc", "[0-9]*", &processes);
    for (size_t i = 0; i < processes.count; i++) {
        const pid_t pid = (pid_t)strtol(basename(processes.items[i]), NULL, 10);
        struct thread_ids threads = proc_threads(pid);

        ARRAY_FOREACH (const pid_t, thread, threads) {
            struct suspect suspect = { .pid = pid, .thread = *thread };

            if (thread_is_runnable(*thread, &suspect.ticks, &suspect.cpu) &&
                !proc_descends_from(getpid(), pid) && !is_ours(pid, context))
                *ARRAY_APPEND(suspects) = suspect;
        }
        free(threads.items);
    }
    for (int look = 0; suspects.count && look < LOOKS; look++) {
        usleep(PAUSE_US);
        ARRAY_FOREACH (struct suspect, suspect, suspects)
            suspect->has_slept |= !thread_is_runnable(suspect->thread, &suspect->ticks, &suspect->cpu);
    }
    cJSON *array = cJSON_AddArrayToObject(host, "busy");
    /* A rank that was still starting has become ours since. */
    ARRAY_FOREACH (const struct suspect, suspect, suspects)
        if (!suspect->has_slept && !is_ours(suspect->pid, context))
            suspect_add(suspect, array);
    free(suspects.items);
    strlist_clear(&processes);
}

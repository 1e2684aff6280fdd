/* One process's stack, through gdb. */
#include "tuner/tools/stacks/stacks.h"

#include "common/file.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"
#include "tuner/os/process.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { GDB_TIMEOUT_S = 120, LONGEST_NAME = 160, MOST_SETTING_BYTES = 64 };

#define YAMA_SETTING "/proc/sys/kernel/yama/ptrace_scope"

static const char *last_occurrence(const char *text, const char *part)
{
    const char *last = NULL;

    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

bool frame_is_mpi_call(const char *frame)
{
    return !fnmatch("MPI_[[:upper:]][[:lower:]_]*", frame, 0) && !strchr(frame, ' ');
}

/* From "#3  0x00007f12 in solve (n=...) at src/cg.c:41" or "#0  poll () from /lib/libc.so.6". */
static char *frame_parse(const char *line)
{
    const char *name = line + strspn(line, "#0123456789 "), *in = strstr(name, " in ");

    if (*name == 'x' && in) /* the rest of an address */
        name = in + strlen(" in ");
    const char *source = last_occurrence(name, ") at "), *library = last_occurrence(name, ") from ");
    const char *arguments = last_occurrence(name, " ("), *place = source ? source : library;
    const size_t length = arguments ? (size_t)(arguments - name) : strlen(name);
    char *function = xstrndup(name, length < LONGEST_NAME ? length : LONGEST_NAME), *frame;
    /* The profiling name is an alias, and which of the two gdb shows is chance. */
    const char *call = function + starts_with(function, "PMPI_");

    if (frame_is_mpi_call(call))
        frame = xstrdup(call);
    else if (place)
        frame = xformat("%s %s %.*s", function, source ? "at" : "in", LONGEST_NAME,
                        basename(place + strlen(source ? ") at " : ") from ")));
    else
        frame = xstrdup(function);
    free(function);
    return frame;
}

/* Drops what lies inside the outermost MPI call, which differs from moment to moment. */
static bool thread_trim(struct strlist *frames)
{
    size_t inside = frames->count;

    while (inside && !frame_is_mpi_call(frames->items[inside - 1]))
        inside--;
    for (size_t i = 1; i < inside; i++)
        strlist_remove(frames, 0);
    return inside > 0;
}

void backtrace_parse(const char *printed, struct strlist *frames)
{
    struct strlist lines = { 0 }, thread = { 0 };
    bool chosen_is_in_mpi = false;

    strlist_split(&lines, printed, "\n");
    strlist_add(&lines, "Thread ");
    /* gdb lists the main thread last. */
    for (size_t i = 0; i < lines.count; i++) {
        if (!fnmatch("#[0-9]*", lines.items[i], 0))
            strlist_take(&thread, frame_parse(lines.items[i]));
        if (!starts_with(lines.items[i], "Thread ") || !thread.count)
            continue;
        const bool is_in_mpi = thread_trim(&thread);
        if (is_in_mpi || !chosen_is_in_mpi) {
            strlist_clear(frames);
            strlist_add_all(frames, &thread);
            chosen_is_in_mpi = is_in_mpi;
        }
        strlist_clear(&thread);
    }
    strlist_clear(&lines);
}

static int refusal_explain(pid_t pid, struct error *err)
{
    struct error absent;
    char *setting = file_read(YAMA_SETTING, MOST_SETTING_BYTES, NULL, &absent);
    const long scope = setting ? strtol(setting, NULL, 10) : 0;

    free(setting);
    if (proc_status(pid, "TracerPid"))
        return fail(err, "gdb may not attach, because a debugger or tracer already has; detach that first");
    if (scope == 1)
        return fail(err, "gdb may not attach, because kernel.yama.ptrace_scope is 1; have the program call "
                         "prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY), or ask an administrator to set it to 0");
    if (scope)
        return fail(err, "gdb may not attach, because kernel.yama.ptrace_scope is %ld; ask an administrator",
                    scope);
    return fail(
        err, "gdb may not attach; the rank must be yours and not setuid, and a container must allow ptrace");
}

int backtrace_take(pid_t pid, struct strlist *frames, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };
    char *gdb = program_find("gdb", NULL), *printed = NULL;

    if (!gdb)
        return fail(err, "gdb is not on PATH; install it on the nodes, or load its module");
    strlist_take(&argv, gdb);
    /* The last command always succeeds, so that a refused attach is not taken for a broken gdb. */
    strlist_split(&argv,
                  "-nx|-batch|-iex|set auto-load off|-ex|set width 0|-ex|set print frame-arguments none|"
                  "-ex|thread apply all backtrace 200|-ex|echo|-p",
                  "|");
    strlist_addf(&argv, "%ld", (long)pid);
    environment_inherit(&environment);
    environment_set(&environment, "DEBUGINFOD_URLS", NULL); /* the rank would stand still for each download */
    environment_set(&environment, "LC_ALL", "C");
    int rc = process_capture(&argv, &environment, GDB_TIMEOUT_S, &printed, NULL, err);
    if (rc)
        fail_within(err, "gdb failed");
    else
        backtrace_parse(printed, frames);
    if (!rc && !frames->count)
        rc = !proc_status(pid, "Pid")      ? fail(err, "the process ended meanwhile")
             : strstr(printed, "ptrace: ") ? refusal_explain(pid, err)
                                           : fail(err, "gdb printed no backtrace");
    free(printed);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

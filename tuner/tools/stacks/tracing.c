/* Stacks travel as JSON Lines through srun's output, so that no shared directory is needed. Each frame has a
 * line of its own, because srun mixes long lines of different nodes. */
#include "tuner/tools/stacks/stacks.h"

#include "common/json.h"
#include "tuner/batch/visit.h"
#include "tuner/format/fold.h"
#include "tuner/os/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each gdb can take hundreds of megabytes from the job's memory. */
enum { MOST_DEBUGGERS = 4 };

static cJSON *line_create(void)
{
    cJSON *line = checked(cJSON_CreateObject());
    const char *node = visited_node();
    struct utsname system = { 0 };

    uname(&system);
    json_add_text(line, "host", node ? node : system.nodename);
    return line;
}

static void line_write(const struct rank_process *process, const char *key, const char *text, FILE *out)
{
    cJSON *line = line_create();

    cJSON_AddNumberToObject(line, "pid", process->pid);
    cJSON_AddNumberToObject(line, "rank", process->identity.rank);
    cJSON_AddNumberToObject(line, "size", process->identity.size);
    cJSON_AddNumberToObject(line, "step", process->identity.step);
    json_add_text(line, key, text);
    json_write_line(line, out);
    fflush(out);
}

static void rank_trace(const struct rank_process *process, FILE *out)
{
    struct strlist frames = { 0 };
    struct error err;

    if (backtrace_take(process->pid, &frames, &err))
        line_write(process, "failure", err.text, out);
    for (size_t i = 0; i < frames.count; i++)
        line_write(process, "frame", frames.items[i], out);
    strlist_clear(&frames);
}

static int ranks_trace(const struct rank_processes *ranks, FILE *out, struct error *err)
{
    int rc = 0;

    fflush(NULL);
    for (size_t worker = 0; worker < MOST_DEBUGGERS && worker < ranks->count && !rc; worker++) {
        const pid_t pid = fork();

        if (pid < 0)
            rc = fail_errno(err, "cannot start gdb");
        if (pid)
            continue;
        for (size_t i = worker; i < ranks->count; i += MOST_DEBUGGERS)
            rank_trace(&ranks->items[i], out);
        _exit(EXIT_DONE);
    }
    while (wait(NULL) > 0)
        continue;
    return rc;
}

/* From the end, since a rank's lines come close together. */
static struct rank_stack *stack_for(const cJSON *line, const char *host, struct stacks *stacks)
{
    const struct rank_process process = { json_count(line, "pid", 0),
                                          { json_count(line, "rank", 0), json_count(line, "size", 0),
                                            json_count(line, "step", NO_STEP) } };

    for (size_t i = stacks->ranks.count; i--;)
        if (stacks->ranks.items[i].process.pid == process.pid && same_text(stacks->ranks.items[i].host, host))
            return &stacks->ranks.items[i];
    struct rank_stack *stack = ARRAY_APPEND(stacks->ranks);
    *stack = (struct rank_stack){ .host = xstrdup(host), .process = process };
    return stack;
}

/* `finished` gets the hosts that came to their end, and `other` the lines that are not ours. */
static void lines_read(FILE *in, struct stacks *stacks, struct strlist *finished, FILE *other)
{
    char *text = NULL;
    size_t capacity = 0;

    rewind(in);
    while (getline(&text, &capacity, in) > 0) {
        struct error not_ours;
        cJSON *line = json_parse(text, &not_ours);
        const char *host = json_text(line, "host"), *frame = json_text(line, "frame");
        struct rank_stack *stack = host && json_get(line, "pid") ? stack_for(line, host, stacks) : NULL;

        if (stack && frame)
            strlist_add(&stack->frames, frame);
        else if (stack && !stack->failure)
            stack->failure = xstrdup(json_text(line, "failure"));
        else if (host)
            strlist_add(finished, host);
        else
            fputs(text, other);
        cJSON_Delete(line);
    }
    free(text);
}

static FILE *spool_open(struct error *err)
{
    const int fd = memfd_create("stacks", MFD_CLOEXEC);
    FILE *spool = fd < 0 || fcntl(fd, F_SETFL, O_APPEND) ? NULL : fdopen(fd, "a+");

    if (!spool)
        fail_errno(err, "cannot collect the stacks");
    return spool;
}

int tracing_run_here(const struct rank_processes *ranks, struct stacks *stacks, struct error *err)
{
    struct strlist finished = { 0 };
    FILE *spool = spool_open(err);

    if (!spool)
        return -1;
    const int rc = ranks_trace(ranks, spool, err);
    lines_read(spool, stacks, &finished, stderr);
    strlist_clear(&finished);
    fclose(spool);
    return rc;
}

int tracing_serve_node(char *const *arguments, struct error *err)
{
    if (!visited_job())
        return fail_input(err, "this command is for mpituner's own job steps; see `mpituner --help`");
    const struct rank_processes ranks = ranks_of_job(visited_job(), (int)strtol(arguments[0], NULL, 10));
    const int rc = ranks_trace(&ranks, stdout, err);

    if (!rc)
        json_write_line(line_create(), stdout);
    free(ranks.items);
    return rc;
}

static int answers_read(FILE *spool, const struct process_result *result, const struct strlist *hosts,
                        struct stacks *stacks, struct error *err)
{
    struct strlist finished = { 0 }, silent = { 0 };
    struct text other;
    int rc = 0;

    lines_read(spool, stacks, &finished, text_open(&other));
    for (size_t i = 0; i < hosts->count; i++)
        if (!strlist_contains(&finished, hosts->items[i]))
            strlist_add(&silent, hosts->items[i]);
    char *names = fold_hosts(&silent), *why = process_explain(result, text_close(&other));
    if (silent.count && !stacks->ranks.count)
        rc = fail(err, "cannot run mpituner on %s through srun --overlap: %s", names, why);
    else if (silent.count)
        strlist_addf(&stacks->notes, "No full answer from %s: %s.", names, why);
    free(names);
    free(why);
    free(other.data);
    strlist_clear(&finished);
    strlist_clear(&silent);
    return rc;
}

int tracing_run_in_job(const char *job, struct stacks *stacks, struct error *err)
{
    struct strlist hosts = { 0 };
    struct process_result result;
    FILE *spool = spool_open(err);
    const bool failed = !spool ||
                        job_visit(job, (const char *const[]){ TRACE_NODE_COMMAND, NULL }, fileno(spool),
                                  &hosts, &result, err) ||
                        answers_read(spool, &result, &hosts, stacks, err);

    if (spool)
        fclose(spool);
    strlist_clear(&hosts);
    return failed ? -1 : 0;
}

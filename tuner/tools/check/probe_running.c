/* The probe's files, written from /proc for a job that is already running. */
#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "tuner/batch/visit.h"
#include "tuner/launcher/local_rank.h"
#include "tuner/launcher/rank_process.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"

#include <stdlib.h>
#include <string.h>

/* A library's helper threads have used far less of a CPU than those that compute. */
enum { LEAST_SHARE_OF_BUSIEST = 5, LEAST_TICKS = 20 };

/* Adds the threads that compute, and their CPUs to `all`. */
static void team_add(pid_t pid, cJSON *record, hwloc_bitmap_t all)
{
    struct thread_ids threads = proc_threads(pid);
    long *ticks = xcalloc(threads.count + 1, sizeof *ticks), most = 0;
    cJSON *team = cJSON_AddArrayToObject(record, "team");
    int cpu;

    for (size_t i = 0; i < threads.count; i++) {
        thread_is_runnable(threads.items[i], &ticks[i], &cpu);
        most = ticks[i] > most ? ticks[i] : most;
    }
    for (size_t i = 0; i < threads.count; i++) {
        hwloc_bitmap_t cpus = thread_cpus(threads.items[i]);

        if (threads.items[i] == pid ||
            (ticks[i] >= LEAST_TICKS && ticks[i] * LEAST_SHARE_OF_BUSIEST >= most)) {
            json_take_text(json_append_object(team), "cpus", cpus_text(cpus));
            hwloc_bitmap_or(all, all, cpus);
        }
        hwloc_bitmap_free(cpus);
    }
    cJSON_AddNumberToObject(record, "threads", cJSON_GetArraySize(team));
    free(ticks);
    free(threads.items);
}

/* OpenMP binds the main thread too, so only Slurm's variables still tell what the rank was given. */
static void given_cpus_add(const struct strlist *environment, hwloc_bitmap_t cpus)
{
    if (launcher_of_rank(environment) == &srun_launcher && thread_binder(environment))
        step_cpus_read(environment, cpus);
}

static void rank_write(const struct rank_process *process, const char *host, FILE *out)
{
    static const char *const counts[][2] = { { "cpus_asked", ASKED_CPUS_VARIABLE },
                                             { "job_cpus", JOB_CPUS_VARIABLE } };
    cJSON *record = checked(cJSON_CreateObject());
    hwloc_bitmap_t cpus = checked(hwloc_bitmap_alloc());
    struct strlist environment = { 0 };

    proc_environment(process->pid, &environment);
    json_add_text(record, "host", host);
    cJSON_AddNumberToObject(record, "rank", process->identity.rank);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (environment_get(&environment, counts[i][1]))
            cJSON_AddNumberToObject(record, counts[i][0],
                                    (double)strtol(environment_get(&environment, counts[i][1]), NULL, 10));
    team_add(process->pid, record, cpus);
    given_cpus_add(&environment, cpus);
    json_take_text(record, "cpus", cpus_text(cpus));
    json_write_line(record, out);
    hwloc_bitmap_free(cpus);
    strlist_clear(&environment);
}

/* The path of its MPI library, for the caller to free. */
static char *library_of(pid_t pid)
{
    char *maps = proc_read(pid, "maps", NULL), *found = NULL;

    for (char *rest = maps, *line; !found && (line = strsep(&rest, "\n"));)
        if (strstr(line, "/libmpi.so") || strstr(line, "/libmpich.so"))
            found = xstrdup(strchr(line, '/'));
    free(maps);
    return found ? found : xstrdup("an MPI library that is linked in");
}

/* It takes over `text`. */
static int part_write(const char *directory, const char *prefix, const char *host, char *text,
                      struct error *err)
{
    char *path = xformat("%s/%s%s", directory, prefix, host);
    const int rc = file_replace(path, text, err);

    free(path);
    free(text);
    return rc;
}

static int ranks_write(const char *directory, const struct node *node, const struct rank_processes *ranks,
                       struct error *err)
{
    struct strlist all = { 0 }, relevant = { 0 };
    struct text host_text, job_text;
    cJSON *job = checked(cJSON_CreateObject());

    proc_environment(ranks->items->pid, &all);
    probe_variables_select(&all, &relevant);
    cJSON *host = probe_host_to_json(node, &(struct devices){ 0 }, &relevant);
    probe_busy_add(process_is_of_job, visited_job(), host);
    json_write_line(host, text_open(&host_text));
    const struct launcher *launcher = launcher_of_rank(&all);
    json_add_text(job, "launcher", launcher ? launcher->name : NULL);
    json_take_text(job, "library", library_of(ranks->items->pid));
    json_write_line(job, text_open(&job_text));
    ARRAY_FOREACH (const struct rank_process, rank, *ranks)
        rank_write(rank, node->host, job_text.out);
    strlist_clear(&all);
    strlist_clear(&relevant);
    const int rc = part_write(directory, PROBE_HOST_PREFIX, node->host, text_close(&host_text), err);
    return part_write(directory, PROBE_JOB_PREFIX, node->host, text_close(&job_text), err) ? -1 : rc;
}

int probe_node_run(char *const *arguments, struct error *err)
{
    struct node node = { 0 };

    if (!visited_job())
        return fail_input(err, "this command is for mpituner's own job steps; see `mpituner --help`");
    const struct rank_processes ranks = ranks_of_job(visited_job(), (int)strtol(arguments[1], NULL, 10));
    const bool failed = node_describe_local(&node, err) ||
                        part_write(arguments[0], PROBE_LOG_PREFIX, node.host, xstrdup(""), err) ||
                        (ranks.count && ranks_write(arguments[0], &node, &ranks, err));
    node_clear(&node);
    free(ranks.items);
    return failed ? fail_within(err, "error: run check in a directory that all nodes share") : 0;
}

static int nodes_ask(const char *job, const char *directory, struct error *err)
{
    struct strlist hosts = { 0 };
    struct process_result result;
    FILE *printed = tmpfile();

    if (!printed)
        return fail_errno(err, "cannot keep srun's output");
    int rc = job_visit(job, (const char *const[]){ PROBE_NODE_COMMAND, directory, NULL }, fileno(printed),
                       &hosts, &result, err);
    char *output = process_output(fileno(printed), NULL);
    if (!rc && process_check(&result, output, err))
        rc = fail_within(err, "cannot run mpituner on the nodes of job %s through srun --overlap", job);
    free(output);
    fclose(printed);
    strlist_clear(&hosts);
    return rc;
}

static int ranks_check(const char *job, const struct probe *probe, struct error *err)
{
    if (!probe->ranks.count)
        return fail(err, "found no MPI ranks in job %s; it may be between two launches", job);
    for (size_t i = 1; i < probe->ranks.count; i++)
        if (probe->ranks.items[i].rank == probe->ranks.items[i - 1].rank)
            return fail(err, "job %s runs several MPI programs; name one step, as `squeue --steps` shows it",
                        job);
    return 0;
}

int probe_running_job(const char *job, struct launch_line *line, struct probe *probe, struct error *err)
{
    char *directory = probe_directory_create(NULL, err);

    if (!directory)
        return -1;
    probe->is_running = true;
    const bool failed =
        nodes_ask(job, directory, err) || probe_read(directory, probe, err) || ranks_check(job, probe, err);
    for (size_t i = 0; launchers[i]; i++)
        if (same_text(launchers[i]->name, json_text(probe->job, "launcher")))
            line->launcher = launchers[i];
    directory_remove(directory);
    free(directory);
    return failed ? -1 : 0;
}

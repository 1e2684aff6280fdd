/* PBS Professional and OpenPBS. */
#include "tuner/batch/row_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/batch/commands.h"
#include "tuner/os/environment.h"

static bool answers(void)
{
    return command_answers("qstat -B -f", "pbs_version");
}

static int cluster_describe(struct cluster *cluster, struct error *err)
{
    static const char label[] = "    resources_available.ncpus = ";
    struct strlist lines = { 0 };
    struct counts cores = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "pbsnodes", "-a");

    for (size_t i = 0; i < lines.count; i++) {
        const char *found = strstr(lines.items[i], label);

        if (found)
            *ARRAY_APPEND(cores) = (int)strtol(found + strlen(label), NULL, 10);
    }
    cluster_take_commonest(cluster, &cores);
    strlist_clear(&lines);
    return rc;
}

/* Of "12.server", or of "12[3].server" in an array. */
static const char *job_id(void)
{
    static char digits[24];
    const char *id = getenv("PBS_JOBID");

    snprintf(digits, sizeof digits, "%.*s", id ? (int)strspn(id, "0123456789") : 0, id ? id : "");
    return *digits ? digits : NULL;
}

/* A line for each attribute. Not as JSON, which qstat does not escape in full. */
static int attributes_read(const char *id, struct strlist *attributes, struct error *err)
{
    const int rc = COMMAND_ASK(attributes, err, "qstat", "-f", id);

    for (size_t i = 1; i < attributes->count; i++) {
        if (*attributes->items[i] != '\t')
            continue;
        char *joined = xformat("%s%s", attributes->items[i - 1], attributes->items[i] + 1);

        free(attributes->items[i - 1]);
        attributes->items[i - 1] = joined;
        strlist_remove(attributes, i--);
    }
    return rc;
}

/* The node file counts ranks. The CPUs are in "exec_host = n1/0*64+n2/0*64", with the hosts in that order. */
static void cpus_read(struct allocation *allocation)
{
    struct strlist attributes = { 0 }, chunks = { 0 };
    struct allocation listed = { 0 };
    struct error unknown;

    attributes_read(getenv("PBS_JOBID"), &attributes, &unknown);
    const char *hosts = lines_find(&attributes, "    exec_host = ");
    strlist_split(&chunks, hosts ? hosts : "", "+");
    for (size_t i = 0; i < chunks.count; i++) {
        const char *times = strchr(chunks.items[i], '*');
        const long cpus = times ? strtol(times + 1, NULL, 10) : 1;

        chunks.items[i][strcspn(chunks.items[i], "/")] = '\0';
        allocation_add_slots(&listed, chunks.items[i], cpus);
    }
    for (size_t i = 0; listed.slots.count == allocation->slots.count && i < listed.slots.count; i++)
        if (listed.slots.items[i] > allocation->slots.items[i])
            allocation->slots.items[i] = listed.slots.items[i];
    allocation_clear(&listed);
    strlist_clear(&chunks);
    strlist_clear(&attributes);
}

static int discover(struct allocation *allocation, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = host_file_read("PBS_NODEFILE", &lines, err);

    for (size_t i = 0; i < lines.count; i++)
        allocation_add_slots(allocation, lines.items[i], 1);
    if (!rc)
        cpus_read(allocation);
    strlist_clear(&lines);
    return rc;
}

static double seconds_left(const char *job)
{
    struct strlist attributes = { 0 };
    struct error unknown;

    (void)job; /* it lacks the server's name, and an array's index */
    attributes_read(getenv("PBS_JOBID"), &attributes, &unknown);
    /* The time used is up to two minutes old. */
    const double used = limit_parse(lines_find(&attributes, "    resources_used.walltime = "));
    const double left = limit_parse(lines_find(&attributes, "    Resource_List.walltime = ")) -
                        fmax(isinf(used) ? 0 : used,
                             seconds_since(lines_find(&attributes, "    stime = "), "%a %b %d %T %Y"));

    strlist_clear(&attributes);
    return left;
}

/* Open MPI looks in the node file's directory for a file with the job's id as its name. */
static void narrow(const struct allocation *allocation, const struct shape *shape,
                   struct strlist *environment)
{
    struct strlist lines = { 0 };

    for (int rank = 0; rank < shape_ranks(shape); rank++)
        strlist_add(&lines, allocation->hosts.items[rank / shape->ranks_per_node]);
    char *path = host_file_write(allocation, shape, getenv("PBS_JOBID"), &lines);
    environment_set(environment, "PBS_NODEFILE", path);
    free(path);
    strlist_clear(&lines);
}

/* pbsdsh counts the node file's lines, and passes on no variables. */
static void reach_one(const struct allocation *allocation, size_t node, const struct strlist *command,
                      struct strlist *argv)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    struct strlist lines = { 0 };
    struct error read_before;
    size_t index = 0;

    host_file_read("PBS_NODEFILE", &lines, &read_before);
    while (index < lines.count && !same_text(lines.items[index], allocation->hosts.items[node]))
        index++;
    strlist_split(argv, "pbsdsh -n", " ");
    strlist_addf(argv, "%zu", index);
    strlist_split(argv, "-- /usr/bin/env", " ");
    if (libraries)
        strlist_addf(argv, "LD_LIBRARY_PATH=%s", libraries);
    strlist_add_all(argv, command);
    strlist_clear(&lines);
}

static void options_add(const struct shape *shape, const struct plan_job *keys, struct strlist *options)
{
    struct text select;

    fprintf(text_open(&select), "-l select=%d:ncpus=%d:mpiprocs=%d:ompthreads=%d", shape->nodes,
            shape->ranks_per_node * shape->threads_per_rank, shape->ranks_per_node, shape->threads_per_rank);
    if (shape->gpus_per_node)
        fprintf(select.out, ":ngpus=%d", shape->gpus_per_node);
    if (keys->chunk)
        fprintf(select.out, ":%s", keys->chunk);
    strlist_take(options, text_close(&select));
    /* Without scatter, chunks share a host. */
    strlist_add(options, keys->exclusive ? "-l place=scatter:exclhost" : "-l place=scatter");
    strlist_split(options, "-S /bin/bash,-V", ",");
    options_add_keys(keys, "-q ", "-A ", options);
}

static int request_complete(struct job_request *request, struct error *err)
{
    (void)err;
    strlist_addf(&request->options, "-N %s", request->name);
    strlist_addf(&request->options, "-l walltime=%d:%02d:00", request->minutes / 60, request->minutes % 60);
    strlist_addf(&request->options, "-o " OWN_OUTPUT_NAME, request->nodes);
    strlist_add(&request->options, "-j oe");
    return 0;
}

static void follow(const struct strlist *ids, struct strlist *options)
{
    options_add_list(options, "-W depend=afterany:", ids, ":", "");
}

static int submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_SUBMIT(request, &lines, err, "qsub", request->script_path);

    *id = lines_last_number(&lines, "");
    strlist_clear(&lines);
    return rc;
}

static void job_read(const char *id, const struct strlist *attributes, struct job_report *report)
{
    const char *state = lines_find(attributes, "    job_state = "),
               *used = lines_find(attributes, "    resources_used.walltime = "),
               *limit = lines_find(attributes, "    Resource_List.walltime = "),
               *comment = lines_find(attributes, "    comment = ");

    if (!state || !*state)
        return;
    struct job_report listed = { .id = strtol(id, NULL, 10),
                                 .state = xstrdup(state),
                                 .is_active = !strchr("FX", *state),
                                 .is_waiting = strchr("QHWT", *state) != NULL,
                                 .is_ending = *state == 'E' };

    listed.detail = listed.is_waiting
                        ? xstrdup(comment ? comment : "waiting")
                        : xformat("%s of %s", used ? used : "00:00:00", limit ? limit : "no limit");
    job_report_offer(report, &listed);
}

/* Finished jobs are not asked for, since that is an error where the server keeps no history. */
static int query(const char *job_name, struct job_report *report, struct error *err)
{
    struct strlist ids = { 0 };
    int rc = COMMAND_ASK(&ids, err, "qselect", "-N", job_name);

    for (size_t i = 0; i < ids.count && !rc; i++) {
        struct strlist attributes = { 0 };

        if (attributes_read(ids.items[i], &attributes, err) && !strstr(err->text, "Unknown Job Id") &&
            !strstr(err->text, "has finished"))
            rc = -1;
        job_read(ids.items[i], &attributes, report);
        strlist_clear(&attributes);
    }
    strlist_clear(&ids);
    return rc;
}

static struct job_wishes wishes_read(const struct strlist *directives)
{
    return (struct job_wishes){ .name = directive_value(directives, "-N", "-N"),
                                .is_array = directive_value(directives, "-J", "-J") != NULL };
}

const struct scheduler pbs_scheduler = {
    .name = "pbs",
    .title = "PBS",
    .submitter = "qsub",
    .submit_line = "qsub",
    .own_program = "pbsnodes",
    .script_suffix = "pbs",
    .usage = "qsub -l walltime=LIMIT THIS_FILE, with your program after `set --` below",
    .answers = answers,
    .cluster_describe = cluster_describe,
    .job_variable = "PBS_JOBID",
    .partition_variable = "PBS_QUEUE",
    .job_id = job_id,
    .discover = discover,
    .seconds_left = seconds_left,
    .narrow = narrow,
    .reach_one = reach_one,
    .directive = "#PBS",
    .first_command = "cd \"$PBS_O_WORKDIR\" || exit",
    .options = options_add,
    .needs_rank_count = true,
    .request = request_complete,
    .id_word = "${PBS_JOBID%%.*}",
    .follow = follow,
    .submit = submit,
    .query = query,
    .wishes_read = wishes_read,
    .origin_variable = "PBS_O_WORKDIR",
};

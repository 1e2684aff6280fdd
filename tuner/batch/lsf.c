/* IBM Spectrum LSF. */
#include "tuner/batch/row_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/batch/commands.h"
#include "tuner/os/environment.h"

static bool answers(void)
{
    return command_answers("lsid", "My cluster name is");
}

/* "HOST_NAME STATUS JL/U MAX ..." */
static int cluster_describe(struct cluster *cluster, struct error *err)
{
    enum { MAX_COLUMN = 3 };
    struct strlist lines = { 0 };
    struct counts slots = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "bhosts", "-w");

    for (size_t i = 0; i < lines.count; i++) {
        struct strlist columns = { 0 };

        strlist_split(&columns, lines.items[i], " ");
        if (columns.count > MAX_COLUMN)
            *ARRAY_APPEND(slots) = (int)strtol(columns.items[MAX_COLUMN], NULL, 10);
        strlist_clear(&columns);
    }
    cluster_take_commonest(cluster, &slots);
    strlist_clear(&lines);
    return rc;
}

static const char *job_id(void)
{
    return number_variable("LSB_JOBID");
}

/* "n1 64 n2 64" */
static int discover(struct allocation *allocation, struct error *err)
{
    const char *list = getenv("LSB_MCPU_HOSTS");
    struct strlist words = { 0 };

    strlist_split(&words, list ? list : "", " ");
    for (size_t i = 0; i + 1 < words.count; i += 2)
        allocation_add_slots(allocation, words.items[i], strtol(words.items[i + 1], NULL, 10));
    strlist_clear(&words);
    return allocation->hosts.count ? 0 : fail(err, "LSB_MCPU_HOSTS names no hosts and their slots");
}

/* "1:29 L": hours and minutes to a limit. Other letters stand for estimates, which end no job. */
static double seconds_left(const char *job)
{
    const char *element = getenv("LSB_BATCH_JID"); /* with the index in an array */
    struct strlist lines = { 0 };
    struct error unknown;

    COMMAND_ASK(&lines, &unknown, "bjobs", "-noheader", "-o", "time_left", element ? element : job);
    const double left =
        lines.count && strstr(lines.items[0], " L") ? 60 * limit_parse(lines.items[0]) : INFINITY;
    strlist_clear(&lines);
    return left;
}

static void narrow(const struct allocation *allocation, const struct shape *shape,
                   struct strlist *environment)
{
    const int slots = shape->ranks_per_node * shape->threads_per_rank;
    struct strlist each_slot = { 0 }, each_host = { 0 };

    for (int node = 0; node < shape->nodes; node++) {
        strlist_addf(&each_host, "%s %d", allocation->hosts.items[node], slots);
        for (int slot = 0; slot < slots; slot++)
            strlist_add(&each_slot, allocation->hosts.items[node]);
    }
    char *path = host_file_write(allocation, shape, "hosts", &each_slot),
         *hosts = strlist_join(&each_host, " "), *count = xformat("%zu", each_slot.count);
    /* These describe the whole job. LSF itself leaves out the first when it grows long. */
    environment_drop(environment, (const char *const[]){
                                      "LSB_HOSTS=", "LSB_AFFINITY_HOSTFILE=", "LSB_DJOB_RANKFILE=", NULL });
    environment_set(environment, "LSB_MCPU_HOSTS", hosts);
    environment_set(environment, "LSB_DJOB_HOSTFILE", path);
    environment_set(environment, "LSB_DJOB_NUMPROC", count);
    free(count);
    free(hosts);
    free(path);
    strlist_clear(&each_slot);
    strlist_clear(&each_host);
}

static void reach_one(const struct allocation *allocation, size_t node, const struct strlist *command,
                      struct strlist *argv)
{
    strlist_split(argv, "blaunch -n", " ");
    strlist_add(argv, allocation->hosts.items[node]);
    shell_words_quote(command, argv);
}

static void options_add(const struct shape *shape, const struct plan_job *keys, struct strlist *options)
{
    const int slots = shape->ranks_per_node * shape->threads_per_rank;

    strlist_addf(options, "-n %d", shape->nodes * slots);
    strlist_addf(options, "-R \"span[ptile=%d]\"", slots);
    if (shape->gpus_per_node)
        strlist_addf(options, "-gpu \"num=%d\"", shape->gpus_per_node);
    if (keys->exclusive)
        strlist_add(options, "-x");
    options_add_keys(keys, "-q ", "-P ", options);
}

static int request_complete(struct job_request *request, struct error *err)
{
    (void)err;
    strlist_addf(&request->options, "-J %s", request->name);
    strlist_addf(&request->options, "-W %d:%02d", request->minutes / 60, request->minutes % 60);
    strlist_addf(&request->options, "-o " OWN_OUTPUT_NAME, request->nodes);
    return 0;
}

static void follow(const struct strlist *ids, struct strlist *options)
{
    options_add_list(options, "-w \"ended(", ids, ") && ended(", ")\"");
}

/* Only on its standard input is bsub sure to read the directives. It would name the job after the script's
 * text. */
static int submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_SUBMIT(request, &lines, err, "/bin/sh", "-c", "exec bsub -J \"$1\" <\"$0\"",
                                  request->script_path, request->name);

    *id = lines_last_number(&lines, "Job <");
    strlist_clear(&lines);
    return rc;
}

/* "ID|STATE|12 second(s)" */
static void listing_read(const char *line, struct job_report *report)
{
    enum { ID, STATE, RUN_TIME, FIELDS };
    struct strlist fields = { 0 };

    strlist_split(&fields, line, "|");
    if (fields.count == FIELDS) {
        const char *state = fields.items[STATE];
        struct job_report listed = { .id = strtol(fields.items[ID], NULL, 10),
                                     .state = xstrdup(state),
                                     .is_active = !is_one_of(
                                         state, (const char *const[]){ "DONE", "EXIT", "ZOMBI", NULL }),
                                     .is_waiting = same_text(state, "PEND") || same_text(state, "PSUSP"),
                                     .has_failed = same_text(state, "EXIT") };

        listed.detail = listed.is_waiting
                            ? xformat("`bjobs -p %ld` says why", listed.id)
                            : xstrdup(duration_format(strtod(fields.items[RUN_TIME], NULL)).text);
        job_report_offer(report, &listed);
    }
    strlist_clear(&fields);
}

/* Whether finding no job is a failure depends on the site. */
static int query(const char *job_name, struct job_report *report, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "bjobs", "-a", "-noheader", "-o",
                               "jobid stat run_time delimiter='|'", "-J", job_name);

    for (size_t i = 0; i < lines.count; i++)
        listing_read(lines.items[i], report);
    strlist_clear(&lines);
    return rc && !strstr(err->text, "> is not found") && !strstr(err->text, "job found") ? -1 : 0;
}

static struct job_wishes wishes_read(const struct strlist *directives)
{
    const char *name = directive_value(directives, "-J", "-J");

    return (struct job_wishes){ .name = name, .is_array = name && strchr(name, '[') };
}

const struct scheduler lsf_scheduler = {
    .name = "lsf",
    .title = "LSF",
    .submitter = "bsub",
    .submit_line = "bsub <",
    .own_program = "bsub",
    .script_suffix = "lsf",
    .usage = "bsub -W MINUTES < THIS_FILE, with your program after `set --` below",
    .answers = answers,
    .cluster_describe = cluster_describe,
    .job_variable = "LSB_JOBID",
    .partition_variable = "LSB_QUEUE",
    .job_id = job_id,
    .discover = discover,
    .seconds_left = seconds_left,
    .narrow = narrow,
    .has_slot_per_thread = true,
    .reach_one = reach_one,
    .directive = "#BSUB",
    .options = options_add,
    .needs_rank_count = true,
    .request = request_complete,
    .id_word = "$LSB_JOBID",
    .follow = follow,
    .submit = submit,
    .query = query,
    .wishes_read = wishes_read,
    .origin_variable = "LS_SUBCWD",
};

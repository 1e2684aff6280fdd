/* Flux. A batch job is an instance of its own, in which each launch is a job. */
#include "tuner/batch/row_parts.h"

#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tuner/batch/commands.h"
#include "tuner/os/environment.h"

/* In the environment of our launches, by which we know them from the user's. */
#define OWNER_MARK "mpituner-process-%ld."

enum { SETTLE_TIMEOUT_S = 120, SETTLE_POLL_MS = 500 };

static bool answers(void)
{
    return command_answers("flux getattr size", "");
}

static int cluster_describe(struct cluster *cluster, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "flux", "getattr", "size");

    cluster->nodes = (int)lines_last_number(&lines, "");
    strlist_clear(&lines);
    return rc;
}

/* Of the id on the last line, which Flux prints in an alphabet of its own. 0 if there is none. */
static long decimal_id(const struct strlist *printed)
{
    struct strlist lines = { 0 };
    struct error no_id;

    if (printed->count)
        COMMAND_ASK(&lines, &no_id, "flux", "job", "id", printed->items[printed->count - 1]);
    const long id = lines_last_number(&lines, "");
    strlist_clear(&lines);
    return id;
}

/* FLUX_JOB_ID is set only for tasks, so the instance is asked which job it is. */
static const char *job_id(void)
{
    static char digits[24];
    struct strlist lines = { 0 };
    struct error outside;

    if (!*digits && getenv("FLUX_URI")) {
        COMMAND_ASK(&lines, &outside, "flux", "getattr", "jobid");
        snprintf(digits, sizeof digits, "%ld", decimal_id(&lines));
        strlist_clear(&lines);
    }
    return *digits > '0' ? digits : NULL;
}

static int discover(struct allocation *allocation, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "flux", "hostlist", "--expand", "instance");

    if (lines.count)
        strlist_split(&allocation->hosts, lines.items[lines.count - 1], " ");
    strlist_clear(&lines);
    return rc || allocation->hosts.count ? rc : fail(err, "`flux hostlist` names no hosts");
}

static double seconds_left(const char *job)
{
    struct strlist lines = { 0 };
    struct error unknown;

    (void)job;
    COMMAND_ASK(&lines, &unknown, "flux", "job", "timeleft");
    const double left = limit_parse(lines.count ? lines.items[lines.count - 1] : NULL);
    strlist_clear(&lines);
    return left < UINT_MAX ? left : INFINITY;
}

/* `flux run` is told the shape in full. */
static void narrow(const struct allocation *allocation, const struct shape *shape,
                   struct strlist *environment)
{
    char *mark = xformat(OWNER_MARK, (long)getpid());

    (void)allocation;
    (void)shape;
    environment_set(environment, "MPITUNER_OWNER", mark);
    free(mark);
}

/* Flux gives no core to two jobs at once. */
static int most_launches(const struct allocation *allocation, const struct shape *shape)
{
    (void)allocation;
    (void)shape;
    return 1;
}

static bool job_is_ours(const char *id)
{
    char *mark = xformat(OWNER_MARK, (long)getpid());
    struct strlist lines = { 0 };
    struct error already_gone;

    COMMAND_ASK(&lines, &already_gone, "flux", "job", "info", "--original", id, "jobspec");
    const bool is_ours = lines_find(&lines, mark) != NULL;
    strlist_clear(&lines);
    free(mark);
    return is_ours;
}

/* A job outlives the `flux run` that was stopped. */
static int settle(const struct allocation *allocation, struct error *err)
{
    const double deadline = monotonic_seconds() + SETTLE_TIMEOUT_S;
    bool any_left;
    int rc;

    (void)allocation;
    do {
        struct strlist ids = { 0 };
        struct error already_gone;

        rc = COMMAND_ASK(&ids, err, "flux", "jobs", "-n", "--format={id.dec}");
        any_left = false;
        for (size_t i = 0; i < ids.count; i++)
            if (job_is_ours(ids.items[i])) {
                any_left = true;
                COMMAND_ASK(NULL, &already_gone, "flux", "cancel", ids.items[i]);
            }
        strlist_clear(&ids);
        poll(NULL, 0, any_left ? SETTLE_POLL_MS : 0);
    } while (any_left && monotonic_seconds() < deadline);
    return any_left ? fail(err, "a cancelled launch does not end, and keeps its cores; a node may be down")
                    : rc;
}

static void reach_one(const struct allocation *allocation, size_t node, const struct strlist *command,
                      struct strlist *argv)
{
    (void)allocation;
    strlist_split(argv, "flux exec --noinput", " ");
    strlist_addf(argv, "--rank=%zu", node);
    strlist_add_all(argv, command);
}

static void options_add(const struct shape *shape, const struct plan_job *keys, struct strlist *options)
{
    strlist_addf(options, "--nodes=%d", shape->nodes);
    if (keys->exclusive || !shape->ranks_per_node)
        strlist_add(options, "--exclusive");
    else { /* a slot for each node */
        strlist_addf(options, "--nslots=%d", shape->nodes);
        strlist_addf(options, "--cores-per-slot=%d", shape->ranks_per_node * shape->threads_per_rank);
        if (shape->gpus_per_node)
            strlist_addf(options, "--gpus-per-slot=%d", shape->gpus_per_node);
    }
    options_add_keys(keys, "--queue=", "--bank=", options);
}

static int request_complete(struct job_request *request, struct error *err)
{
    (void)err;
    strlist_addf(&request->options, "--job-name=%s", request->name);
    strlist_addf(&request->options, "--time-limit=%dm", request->minutes);
    strlist_addf(&request->options, "--output=" OWN_OUTPUT_NAME, request->nodes);
    return 0;
}

static void follow(const struct strlist *ids, struct strlist *options)
{
    options_add_list(options, "--dependency=afterany:", ids, " --dependency=afterany:", "");
}

static int submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_SUBMIT(request, &lines, err, "flux", "batch", request->script_path);

    *id = decimal_id(&lines);
    strlist_clear(&lines);
    return rc;
}

static void listing_read(const char *line, struct job_report *report)
{
    static const char *const ended[] = { "COMPLETED", "FAILED", "CANCELED", "TIMEOUT", NULL };
    enum { ID, STATUS, RUNTIME, FIELDS };
    struct strlist fields = { 0 };

    strlist_split(&fields, line, " ");
    if (fields.count == FIELDS) {
        const char *status = fields.items[STATUS];
        struct job_report listed = { .id = strtol(fields.items[ID], NULL, 10),
                                     .state = xstrdup(status),
                                     .is_active = !is_one_of(status, ended),
                                     .is_ending = same_text(status, "CLEANUP"),
                                     .has_failed = same_text(status, "FAILED") };

        listed.is_waiting = listed.is_active && !listed.is_ending && !same_text(status, "RUN");
        listed.detail = xstrdup(
            listed.is_waiting ? "waiting" : duration_format(strtod(fields.items[RUNTIME], NULL)).text);
        job_report_offer(report, &listed);
    }
    strlist_clear(&fields);
}

static int query(const char *job_name, struct job_report *report, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "flux", "jobs", "-a", "-n",
                               "--format={id.dec} {status} {runtime}", "--name", job_name);

    for (size_t i = 0; i < lines.count; i++)
        listing_read(lines.items[i], report);
    strlist_clear(&lines);
    return rc;
}

static struct job_wishes wishes_read(const struct strlist *directives)
{
    return (struct job_wishes){ .name = directive_value(directives, "--job-name=", "--job-name"),
                                .is_array = directive_value(directives, "--cc=", "--cc") != NULL };
}

const struct scheduler flux_scheduler = {
    .name = "flux",
    .title = "Flux",
    .submitter = "flux",
    .submit_line = "flux batch",
    .own_program = "flux",
    .script_suffix = "flux",
    .usage = "flux batch --time-limit=LIMIT THIS_FILE ./program ARGUMENTS",
    .answers = answers,
    .cluster_describe = cluster_describe,
    .job_variable = "FLUX_URI",
    .job_id = job_id,
    .discover = discover,
    .seconds_left = seconds_left,
    .narrow = narrow,
    .most_launches = most_launches,
    .settle = settle,
    .reach_one = reach_one,
    .launcher = "flux",
    .directive = "# flux:",
    .options = options_add,
    .request = request_complete,
    .id_word = "$(flux job id \"$(flux getattr jobid)\")",
    .follow = follow,
    .submit = submit,
    .query = query,
    .wishes_read = wishes_read,
};

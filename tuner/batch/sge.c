/* Grid Engine, in its several descendants. */
#include "tuner/batch/row_parts.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tuner/batch/commands.h"
#include "tuner/os/environment.h"

#define USUAL_ENVIRONMENT "mpi"
#define START_FORMAT "%Y-%m-%dT%T"

enum fitness { UNFIT, FITS_ONE_NODE, FILLS_NODES, HAS_FIXED_SLOTS };

/* Debian's commands need no SGE_ROOT, and are slow to find that they have no cell. */
static bool answers(void)
{
    glob_t cells = { 0 };
    const bool has_cell =
        getenv("SGE_ROOT") || !glob("/var/lib/gridengine/*/common/act_qmaster", 0, NULL, &cells);

    globfree(&cells);
    return has_cell && command_answers("qconf -sconf", "execd_spool_dir");
}

/* From the lines "all.q@n1 BIP 0/0/64 ..." of the queues that offer the parallel environment. */
static void hosts_count(const char *environment, struct cluster *cluster)
{
    struct strlist lines = { 0 };
    struct allocation all = { 0 };
    struct error none;

    COMMAND_ASK(&lines, &none, "qstat", "-f", "-pe", environment);
    for (size_t i = 0; i < lines.count; i++) {
        struct strlist columns = { 0 };

        strlist_split(&columns, lines.items[i], " ");
        const char *host = columns.count > 2 ? strchr(columns.items[0], '@') : NULL,
                   *total = host ? strrchr(columns.items[2], '/') : NULL;
        if (total && !strlist_contains(&all.hosts, host))
            allocation_add_slots(&all, host, strtol(total + 1, NULL, 10));
        strlist_clear(&columns);
    }
    cluster_take_commonest(cluster, &all.slots);
    allocation_clear(&all);
    strlist_clear(&lines);
}

/* Its allocation rule decides where the slots are, and only control_slaves lets a job start tasks there. */
static enum fitness environment_judge(const char *name, struct cluster *cluster)
{
    struct strlist lines = { 0 };
    struct error gone;

    COMMAND_ASK(&lines, &gone, "qconf", "-sp", name);
    const char *rule = lines_find(&lines, "allocation_rule ");
    const long fixed = rule ? strtol(rule, NULL, 10) : 0;
    const bool spans = same_text(lines_find(&lines, "control_slaves "), "TRUE");
    enum fitness fitness = same_text(rule, "$pe_slots") ? FITS_ONE_NODE : UNFIT;

    hosts_count(name, cluster);
    if (spans && same_text(rule, "$fill_up"))
        fitness = FILLS_NODES;
    else if (spans && fixed == cluster->cores_per_node)
        fitness = HAS_FIXED_SLOTS;
    if (fitness == FITS_ONE_NODE && cluster->nodes)
        cluster->nodes = 1;
    strlist_clear(&lines);
    return cluster->nodes ? fitness : UNFIT;
}

/* A site may define a resource for whole nodes: "exclusive excl BOOL EXCL YES ...". */
static void exclusive_option_add(cJSON *keys)
{
    struct strlist lines = { 0 }, options = { 0 };
    struct error none;

    COMMAND_ASK(&lines, &none, "qconf", "-sc");
    for (size_t i = 0; i < lines.count && !options.count; i++)
        if (strstr(lines.items[i], " EXCL "))
            strlist_addf(&options, "-l %.*s=true", (int)strcspn(lines.items[i], " "), lines.items[i]);
    if (options.count)
        cJSON_AddItemToObject(keys, "options", json_from_strings(&options));
    strlist_clear(&options);
    strlist_clear(&lines);
}

static int cluster_describe(struct cluster *cluster, struct error *err)
{
    struct strlist names = { 0 };
    enum fitness best = UNFIT;
    const char *chosen = NULL;
    int rc = COMMAND_ASK(&names, err, "qconf", "-spl");

    for (size_t i = 0; i < names.count; i++) {
        struct cluster offered = { .keys = cluster->keys };
        const enum fitness fitness = environment_judge(names.items[i], &offered);

        if (fitness > best) {
            best = fitness;
            chosen = names.items[i];
            *cluster = offered;
        }
    }
    if (!rc && !chosen)
        rc = fail(err,
                  "no queue has a parallel environment that fills nodes; see `qconf -spl`, and name one as "
                  "\"parallel_environment\" under \"sge\" in a plan");
    if (!rc) {
        json_add_text(cluster->keys, "parallel_environment", chosen);
        exclusive_option_add(cluster->keys);
    }
    strlist_clear(&names);
    return rc;
}

/* Much else sets a JOB_ID. */
static const char *job_id(void)
{
    return getenv("SGE_JOB_SPOOL_DIR") ? number_variable("JOB_ID") : NULL;
}

/* "HOST SLOTS QUEUE BINDING" on each line. A job without a parallel environment has one slot. */
static int discover(struct allocation *allocation, struct error *err)
{
    struct strlist lines = { 0 };
    char here[HOST_NAME_MAX + 1] = "";

    if (!getenv("PE_HOSTFILE")) {
        gethostname(here, sizeof here);
        allocation_add_slots(allocation, here, 1);
        return 0;
    }
    const int rc = host_file_read("PE_HOSTFILE", &lines, err);
    for (size_t i = 0; i < lines.count; i++) {
        char *rest = lines.items[i];
        const char *host = strsep(&rest, " ");

        allocation_add_slots(allocation, host, rest ? strtol(rest, NULL, 10) : 1);
    }
    strlist_clear(&lines);
    return rc;
}

/* The text after a start tag, for the caller to free; or NULL. */
static char *element_text(const struct strlist *job, const char *tag_start)
{
    const char *tag = lines_find(job, tag_start), *text = tag ? strchr(tag, '>') : NULL;

    return text ? xstrndup(text + 1, strcspn(text + 1, "<")) : NULL;
}

/* Calls `visit` with the lines of each of the user's jobs whose element holds `value`. The plain listing cuts
 * names short. */
static int jobs_visit(const char *tag_start, const char *value, void (*visit)(const struct strlist *, void *),
                      void *context, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_ASK(&lines, err, "qstat", "-xml", "-r", "-s", "prs");

    for (size_t i = 0, first = 0; i < lines.count; i++) {
        if (!strstr(lines.items[i], "</job_list>"))
            continue;
        const struct strlist job = { lines.items + first, i - first };
        char *text = element_text(&job, tag_start);

        if (same_text(text, value))
            visit(&job, context);
        free(text);
        first = i;
    }
    strlist_clear(&lines);
    return rc;
}

/* A job that asks for no limit has its queue's. */
static double limit_seconds(const struct strlist *job)
{
    char *asked = element_text(job, "<hard_request name=\"h_rt\"");
    struct strlist lines = { 0 };
    struct error unknown;

    if (!asked && getenv("QUEUE"))
        COMMAND_ASK(&lines, &unknown, "qconf", "-sq", getenv("QUEUE"));
    const double limit = limit_parse(asked ? asked : lines_find(&lines, "h_rt "));
    strlist_clear(&lines);
    free(asked);
    return limit;
}

static void time_left_read(const struct strlist *job, void *left)
{
    char *start = element_text(job, "<JAT_start_time");

    *(double *)left = fmin(*(double *)left, limit_seconds(job) - seconds_since(start, START_FORMAT));
    free(start);
}

static double seconds_left(const char *job)
{
    double left = INFINITY;
    struct error unknown;

    jobs_visit("<JB_job_number", job, time_left_read, &left, &unknown);
    return left;
}

static void narrow(const struct allocation *allocation, const struct shape *shape,
                   struct strlist *environment)
{
    const int slots = shape->ranks_per_node * shape->threads_per_rank;
    const char *queue = getenv("QUEUE");
    struct strlist lines = { 0 };

    if (!getenv("PE_HOSTFILE"))
        return;
    for (int node = 0; node < shape->nodes; node++)
        strlist_addf(&lines, "%s %d %s@%s UNDEFINED", allocation->hosts.items[node], slots,
                     queue ? queue : "all.q", allocation->hosts.items[node]);
    char *path = host_file_write(allocation, shape, "pe_hostfile", &lines),
         *nodes = xformat("%d", shape->nodes), *all_slots = xformat("%d", shape->nodes * slots);
    environment_set(environment, "PE_HOSTFILE", path);
    environment_set(environment, "NHOSTS", nodes);
    environment_set(environment, "NSLOTS", all_slots);
    free(all_slots);
    free(nodes);
    free(path);
    strlist_clear(&lines);
}

/* A launch takes a task on each other node, and a node accepts one task for each slot. */
static int most_launches(const struct allocation *allocation, const struct shape *shape)
{
    return shape->nodes > 1 ? allocation_fewest_slots(allocation, shape->nodes) : INT_MAX;
}

static void reach_one(const struct allocation *allocation, size_t node, const struct strlist *command,
                      struct strlist *argv)
{
    strlist_split(argv, "qrsh -inherit -nostdin -V", " ");
    strlist_add(argv, allocation->hosts.items[node]);
    shell_words_quote(command, argv);
}

static void options_add(const struct shape *shape, const struct plan_job *keys, struct strlist *options)
{
    const char *environment = job_id() && getenv("PE") ? getenv("PE") : USUAL_ENVIRONMENT;

    strlist_addf(options, "-pe %s %d", keys->parallel_environment ? keys->parallel_environment : environment,
                 shape_ranks(shape) * shape->threads_per_rank);
    strlist_split(options, "-S /bin/bash,-cwd,-V", ",");
    options_add_keys(keys, "-q ", "-P ", options);
}

static int request_complete(struct job_request *request, struct error *err)
{
    (void)err;
    strlist_addf(&request->options, "-N %s", request->name);
    strlist_addf(&request->options, "-l h_rt=%d:%02d:00", request->minutes / 60, request->minutes % 60);
    strlist_addf(&request->options, "-o " OWN_OUTPUT_NAME, request->nodes);
    strlist_add(&request->options, "-j y");
    return 0;
}

static void follow(const struct strlist *ids, struct strlist *options)
{
    options_add_list(options, "-hold_jid ", ids, ",", "");
}

/* Otherwise a job that no queue can run waits for ever. A plan's own -w takes the place of this. */
static int test(const struct job_request *request, char **start, struct error *err)
{
    struct text script;
    bool is_waived = false;

    (void)start;
    text_open(&script);
    for (size_t i = 0; i < request->options.count; i++) {
        scheduler_write_directive(request->scheduler, request->options.items[i], script.out);
        is_waived |= starts_with(request->options.items[i], "-w ");
    }
    char *text = text_close(&script);
    const int rc =
        is_waived ? 0 : COMMAND_ASK(NULL, err, "/bin/sh", "-c", "printf '%s:\\n' \"$0\" | qsub -w v", text);
    free(text);
    return rc;
}

static int submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = COMMAND_SUBMIT(request, &lines, err, "qsub", "-terse", request->script_path);

    *id = lines_last_number(&lines, "");
    strlist_clear(&lines);
    return rc;
}

/* The state is letters, such as "qw", "r", "dr" or "Eqw". A job in error stays listed, and never starts. */
static void job_read(const struct strlist *job, void *report)
{
    char *id = element_text(job, "<JB_job_number"), *state = element_text(job, "<state"),
         *start = element_text(job, "<JAT_start_time");

    if (id && state) {
        struct job_report listed = { .id = strtol(id, NULL, 10),
                                     .state = xstrdup(state),
                                     .is_active = !strchr(state, 'E'),
                                     .is_waiting = strchr(state, 'q') && !strchr(state, 'E'),
                                     .is_ending = strchr(state, 'd') != NULL,
                                     .has_failed = strchr(state, 'E') != NULL };

        listed.detail = start ? xformat("since %s", start) : xformat("`qstat -j %s` says why", id);
        job_report_offer(report, &listed);
    }
    free(start);
    free(state);
    free(id);
}

static int query(const char *job_name, struct job_report *report, struct error *err)
{
    return jobs_visit("<JB_name", job_name, job_read, report, err);
}

static struct job_wishes wishes_read(const struct strlist *directives)
{
    return (struct job_wishes){ .name = directive_value(directives, "-N", "-N") };
}

const struct scheduler sge_scheduler = {
    .name = "sge",
    .title = "Grid Engine",
    .submitter = "qsub",
    .submit_line = "qsub",
    .own_program = "qconf",
    .script_suffix = "sge",
    .usage = "qsub -l h_rt=LIMIT THIS_FILE ./program ARGUMENTS",
    .answers = answers,
    .cluster_describe = cluster_describe,
    .job_variable = "JOB_ID",
    .cluster_variable = "SGE_CLUSTER_NAME",
    .partition_variable = "QUEUE",
    .job_id = job_id,
    .discover = discover,
    .seconds_left = seconds_left,
    .narrow = narrow,
    .has_slot_per_thread = true,
    .most_launches = most_launches,
    .reach_one = reach_one,
    .directive = "#$",
    .options = options_add,
    .needs_rank_count = true,
    .request = request_complete,
    .id_word = "$JOB_ID",
    .follow = follow,
    .test = test,
    .submit = submit,
    .query = query,
    .wishes_read = wishes_read,
    .origin_variable = "SGE_O_WORKDIR",
    .task_variable = "SGE_TASK_ID",
    .first_task_variable = "SGE_TASK_FIRST",
};

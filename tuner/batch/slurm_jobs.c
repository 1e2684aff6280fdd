/* Slurm's row of the table, and its batch jobs. */
#include "tuner/batch/slurm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/batch/row_parts.h"
#include "tuner/format/shell_words.h"

/* From such as "gpu:a100:4(S:0-1)" or "gpu:4,nvme:1". */
static int gpus_count(const char *partition)
{
    struct strlist lines = { 0 };
    struct error silent;
    int count = 0;

    if (!SLURM_ASK(&lines, &silent, "sinfo", "--noheader", "--format=%G", "--partition", partition))
        for (size_t i = 0; i < lines.count && !count; i++) {
            char *gpus = strstr(lines.items[i], "gpu:");

            if (gpus) {
                gpus[strcspn(gpus, "(,")] = '\0';
                count = (int)strtol(strrchr(gpus, ':') + 1, NULL, 10);
            }
        }
    strlist_clear(&lines);
    return count;
}

static int cluster_describe(struct cluster *cluster, struct error *err)
{
    struct strlist partitions = { 0 };
    const int rc = SLURM_ASK(&partitions, err, "sinfo", "--noheader", "--summarize", "--format=%P %D %l");
    size_t chosen = 0;

    for (size_t i = 0; i < partitions.count; i++)
        chosen = strstr(partitions.items[i], "* ") ? i : chosen;
    if (partitions.count) {
        char *name = partitions.items[chosen];
        char *limit;
        struct error unlimited;

        cluster->nodes = (int)strtol(strchrnul(name, ' '), &limit, 10);
        /* Below an hour, it prints only minutes and seconds. */
        char *clock = xformat("%s%s", strchr(limit, ':') == strrchr(limit, ':') ? "0:" : "",
                              limit + strspn(limit, " "));

        duration_parse(clock, &cluster->longest_job_s, &unlimited);
        free(clock);
        name[strcspn(name, "* ")] = '\0';
        json_add_text(cluster->keys, "partition", name);
        cluster->gpus_per_node = gpus_count(name);
    }
    strlist_clear(&partitions);
    return rc;
}

/* mpiexec starts its daemons with srun, and the ranks could not leave the CPUs that those are bound to. */
static void mpiexec_prepare(struct recipe *recipe)
{
    recipe_set(recipe, "SLURM_CPU_BIND", "none");
}

/* sbatch reads these lines itself. Unlike a shell, it honours a backslash within any quotes. */
static void option_write(const char *option, FILE *out)
{
    const char *quote = shell_is_plain(option) ? "" : "\"";

    fputs(quote, out);
    for (const char *c = option; *c; c++)
        fprintf(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
    fputs(quote, out);
}

void slurm_options_of_shape(const struct shape *shape, struct strlist *options)
{
    strlist_addf(options, "--nodes=%d", shape->nodes);
    if (shape->ranks_per_node)
        strlist_addf(options, "--ntasks-per-node=%d", shape->ranks_per_node);
    /* Not for 1: most versions of srun inherit it, and then keep the step to one CPU for each rank. */
    if (shape->ranks_per_node && shape->threads_per_rank > 1)
        strlist_addf(options, "--cpus-per-task=%d", shape->threads_per_rank);
    if (shape->gpus_per_node)
        strlist_addf(options, "--gres=gpu:%d", shape->gpus_per_node);
}

void slurm_options_of_keys(const struct plan_job *keys, struct strlist *options)
{
    if (keys->exclusive)
        strlist_add(options, "--exclusive");
    options_add_keys(keys, "--partition=", "--account=", options);
}

static void options_add(const struct shape *shape, const struct plan_job *keys, struct strlist *options)
{
    slurm_options_of_shape(shape, options);
    slurm_options_of_keys(keys, options);
}

static char *output_option(const char *jobs, int nodes)
{
    struct text text;
    FILE *out = text_open(&text);

    fputs("--output=", out);
    for (const char *c = jobs; *c; c++)
        fprintf(out, "%s%c", *c == '%' ? "%" : "", *c);
    fprintf(out, "/%d-nodes-%%j.log", nodes);
    return text_close(&text);
}

static int request_complete(struct job_request *request, struct error *err)
{
    struct strlist *options = &request->options;

    strlist_addf(options, "--job-name=%s", request->name);
    strlist_addf(options, "--time=%d:%02d:00", request->minutes / 60, request->minutes % 60);
    strlist_addf(options, "--signal=B:USR1@%d", TIME_TO_STOP_S);
    strlist_take(options, output_option(request->jobs_directory, request->nodes));
    strlist_split(options, "--open-mode=append --export=ALL", " ");
    if (strpbrk(request->jobs_directory, "\r\n\\"))
        return fail_input(err,
                          "sbatch cannot carry a %s in the path of a log; give -o a directory without one",
                          strchr(request->jobs_directory, '\\') ? "backslash" : "line break");
    return 0;
}

static void follow(const struct strlist *ids, struct strlist *options)
{
    options_add_list(options, "--dependency=afterany:", ids, ":", "");
}

/* The options are in the script too, but there any SBATCH_* variable would outrank them. */
static int sbatch_run(const struct job_request *request, const char *mode, const char *script,
                      struct strlist *lines, struct error *err)
{
    struct strlist argv = { 0 };

    strlist_add(&argv, "sbatch");
    strlist_add(&argv, mode);
    strlist_add_all(&argv, &request->options);
    strlist_add(&argv, script);
    const int rc = slurm_run(&argv, lines, err);
    strlist_clear(&argv);
    return rc;
}

static int test(const struct job_request *request, char **start, struct error *err)
{
    static const char phrase[] = " to start at ";
    struct strlist lines = { 0 };
    const int rc = sbatch_run(request, "--test-only", "--wrap=true", &lines, err);

    for (size_t i = 0; i < lines.count && !*start; i++) {
        const char *found = strstr(lines.items[i], phrase);

        if (found)
            *start = xstrndup(found + strlen(phrase), strcspn(found + strlen(phrase), " "));
    }
    strlist_clear(&lines);
    return rc;
}

static int submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = sbatch_run(request, "--parsable", request->script_path, &lines, err);

    for (size_t i = 0; i < lines.count; i++) /* a site's filter may add remarks */
        if (strspn(lines.items[i], "0123456789") == strcspn(lines.items[i], ";"))
            *id = strtol(lines.items[i], NULL, 10);
    strlist_clear(&lines);
    return rc;
}

/* "ID|STATE|REASON|START|ELAPSED|LIMIT". */
static void listing_read(const char *line, struct job_report *report)
{
    static const char *const ended[] = { "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                         "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",  "TIMEOUT",
                                         NULL };
    enum { ID, STATE, REASON, START, ELAPSED, LIMIT, FIELDS };
    struct strlist fields = { 0 };

    strlist_split(&fields, line, "|");
    char *const *field = fields.items;
    if (fields.count == FIELDS) {
        struct job_report listed = { .id = strtol(field[ID], NULL, 10),
                                     .state = xstrdup(field[STATE]),
                                     .is_active = !is_one_of(field[STATE], ended),
                                     .is_waiting = same_text(field[STATE], "PENDING"),
                                     .is_ending = same_text(field[STATE], "COMPLETING"),
                                     .has_failed = same_text(field[STATE], "FAILED") };

        if (!listed.is_waiting)
            listed.detail = xformat("%s of %s", field[ELAPSED], field[LIMIT]);
        else if (same_text(field[START], "N/A"))
            listed.detail = xformat("reason: %s", field[REASON]);
        else
            listed.detail = xformat("reason: %s; expected to start at %s", field[REASON], field[START]);
        job_report_offer(report, &listed);
    }
    strlist_clear(&fields);
}

static int query(const char *job_name, struct job_report *report, struct error *err)
{
    struct strlist lines = { 0 };
    const int rc = SLURM_ASK(&lines, err, "squeue", "--noheader", "--all", "--states=all",
                             "--format=%A|%T|%r|%S|%M|%l", "--name", job_name);

    for (size_t i = 0; i < lines.count; i++)
        listing_read(lines.items[i], report);
    strlist_clear(&lines);
    return rc;
}

/* "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S"; 0 for no limit. */
static double minutes_parse(const char *time)
{
    struct strlist fields = { 0 };
    double minutes = 0;

    strlist_split(&fields, time ? time : "", "-:");
    static const double units[] = { 24 * 60, 60, 1, 1.0 / 60 };
    const size_t first = time && strchr(time, '-') ? 0 : fields.count == 3 ? 1 : 2;
    for (size_t i = 0; i < fields.count && first + i < COUNT_OF(units); i++)
        minutes += units[first + i] * (double)strtoul(fields.items[i], NULL, 10);
    strlist_clear(&fields);
    return minutes;
}

static struct job_wishes wishes_read(const struct strlist *directives)
{
    const char *nodes = directive_value(directives, "-N", "--nodes"),
               *dash = nodes ? strchr(nodes, '-') : NULL;

    return (struct job_wishes){
        .name = directive_value(directives, "-J", "--job-name"),
        .minutes =
            getenv("SBATCH_TIMELIMIT") ? 0 : ceil(minutes_parse(directive_value(directives, "-t", "--time"))),
        .nodes = nodes ? strtol(dash ? dash + 1 : nodes, NULL, 10) : 0,
        .is_array = directive_value(directives, "-a", "--array") != NULL,
    };
}

/* With the script's own as the least time, Slurm starts a job whose longer limit is beyond the partition's,
 * where it would else keep it waiting for ever. */
static void limit_extend(const struct strlist *directives, double own_minutes, double minutes,
                         struct strlist *options)
{
    strlist_addf(options, "--time=%.0f", minutes);
    if (minutes > own_minutes && !directive_value(directives, "--time-min=", "--time-min"))
        strlist_addf(options, "--time-min=%.0f", own_minutes);
}

static double seconds_unwarned(const char *job)
{
    struct strlist lines = { 0 };
    struct error silent;
    double left_s = INFINITY;

    SLURM_ASK(&lines, &silent, "squeue", "--noheader", "--format=%A %L", "--jobs", job);
    for (size_t i = 0; i < lines.count; i++) { /* an array's id lists all its tasks */
        char *time = lines.items[i];

        if (same_text(strsep(&time, " "), job) && time && strchr(time, ':'))
            left_s = 60 * minutes_parse(time);
    }
    strlist_clear(&lines);
    return left_s;
}

static int restart_forbid(const char *job, struct error *err)
{
    char *which = xformat("JobId=%s", job);
    const int rc = SLURM_ASK(NULL, err, "scontrol", "update", which, "Requeue=0");

    free(which);
    return rc;
}

const struct scheduler slurm_scheduler = {
    .name = "slurm",
    .title = "Slurm",
    .submitter = "sbatch",
    .submit_line = "sbatch",
    .own_program = "sbatch",
    .script_suffix = "sbatch",
    .usage = "sbatch --time=LIMIT THIS_FILE ./program ARGUMENTS",
    .answers = slurm_answers,
    .cluster_describe = cluster_describe,
    .job_variable = "SLURM_JOB_ID",
    .cluster_variable = "SLURM_CLUSTER_NAME",
    .partition_variable = "SLURM_JOB_PARTITION",
    .job_id = slurm_job_id,
    .discover = slurm_discover,
    .narrow = slurm_narrow,
    .settle = slurm_settle,
    .reach = slurm_reach,
    .lost_node_pattern = "* failed on node *: Communication connection failure",
    .node_variable = "SLURMD_NODENAME",
    .launcher = "srun",
    .plugins = slurm_plugins,
    .pmi_library = slurm_pmi_library,
    .mpiexec_prepare = mpiexec_prepare,
    .bootstrap = "slurm",
    .directive = "#SBATCH",
    .option_write = option_write,
    .options = options_add,
    .request = request_complete,
    .follow = follow,
    .test = test,
    .submit = submit,
    .query = query,
    .wishes_read = wishes_read,
    .limit_extend = limit_extend,
    .seconds_unwarned = seconds_unwarned,
    .restart_forbid = restart_forbid,
    .wait_option = "--wait",
    .origin_variable = "SLURM_SUBMIT_DIR",
    .task_variable = "SLURM_ARRAY_TASK_ID",
    .first_task_variable = "SLURM_ARRAY_TASK_MIN",
};

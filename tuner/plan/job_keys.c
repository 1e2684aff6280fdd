#include "tuner/plan/job_keys.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tuner/plan/plan.h"
#include "tuner/plan/slurm_keys.h"

#define BY_NAME "mpituner finds its jobs by their names"
#define BY_LOG "logs go to the sweep's directory"
#define BY_SHAPE "use the plan's \"nodes\" and \"ranks_per_node\""
#define BY_TIME "use \"time\""
#define BY_WAIT "use `mpituner submit --wait`"
#define BY_ARRAY "there is one job for each node count"

const char *const scheduler_names[] = { "slurm", "pbs", "lsf", "sge", "flux", NULL };

/* The options that mpituner gives itself, or that would keep it from following the job. */
static const struct {
    const char *scheduler, *pattern, *instead;
} reserved[] = {
    { "pbs", "-N*", BY_NAME },
    { "pbs", "-[oej]*", BY_LOG },
    { "pbs", "-l*select=*", BY_SHAPE ", and \"chunk\" for what else each node must have" },
    { "pbs", "-l?(*[ ,])walltime=*", BY_TIME },
    { "pbs", "-@(I|W*block=*)", BY_WAIT },
    { "pbs", "-J*", BY_ARRAY },
    { "lsf", "-J*", BY_NAME },
    { "lsf", "-[oe]?(o) *", BY_LOG },
    { "lsf", "-@(n|nnodes) *", BY_SHAPE },
    { "lsf", "-W *", BY_TIME },
    { "lsf", "-[KI]*", BY_WAIT },
    { "sge", "-N *", BY_NAME },
    { "sge", "-@([oej]|wd) *", BY_LOG },
    { "sge", "-pe *", "use \"parallel_environment\"" },
    { "sge", "-l*[ ,]h_rt=*", BY_TIME },
    { "sge", "-sync *", BY_WAIT },
    { "sge", "-t *", BY_ARRAY },
    { "flux", "--job-name*", BY_NAME },
    { "flux", "--@(output|error)*", BY_LOG },
    { "flux", "-@([Nn]|-nodes|-nslots)*", BY_SHAPE },
    { "flux", "-@(t|-time-limit)*", BY_TIME },
};

static int scheduler_set(struct plan *plan, const char *name, struct error *err)
{
    const char *const *known = scheduler_names;

    while (*known && strcasecmp(name, *known) != 0)
        known++;
    if (!*known)
        return fail_unknown(err, "scheduler", name, scheduler_names);
    if (plan->scheduler && plan->scheduler != *known)
        return fail_input(err, "the plan already names the scheduler \"%s\", and can have only one",
                          plan->scheduler);
    plan->scheduler = *known;
    return 0;
}

int scheduler_read(const cJSON *item, void *field, struct error *err)
{
    if (!cJSON_IsString(item))
        return fail_expected(item, "a name such as \"pbs\"", err);
    char *name = field_trimmed(item);
    const int rc = scheduler_set(field, name, err);
    free(name);
    return rc;
}

/* The schedulers quote in as many ways as there are of them, and no name needs it. */
static int word_read(const cJSON *item, void *field, struct error *err)
{
    if (field_text(item, field, err))
        return -1;
    return strpbrk(*(char **)field, " \t\r\n\"'`$#\\") ? fail_expected(item, "one plain word", err) : 0;
}

/* An item is the text of one directive, or the value of the option before it. */
static int directive_read(const cJSON *item, void *field, struct error *err)
{
    struct strlist *options = field;
    char *last = options->count ? options->items[options->count - 1] : NULL;
    char *text = cJSON_IsString(item) ? field_trimmed(item) : NULL;
    int rc = text ? 0 : field_text(item, &text, err);

    if (!rc && strpbrk(text, "\r\n"))
        rc = fail_input(err, "a directive cannot hold a line break");
    else if (!rc && *text == '-' && text[1])
        strlist_add(options, text);
    else if (!rc && *text && last && !strpbrk(last, " =")) {
        const char *quote = strchr(text, ' ') && !strchr(text, '"') ? "\"" : "";

        options->items[options->count - 1] = xformat("%s %s%s%s", last, quote, text, quote);
        free(last);
    } else if (!rc)
        rc = fail_expected(item, "an option as it stands in a directive, such as \"-q short\"", err);
    free(text);
    return rc;
}

static int directives_read(const cJSON *item, void *field, struct error *err)
{
    struct plan_job *job = field;

    if ((!cJSON_IsArray(item) || item->child) && fields_read_each(item, directive_read, &job->options, err))
        return -1;
    for (size_t i = 0; i < job->options.count; i++)
        for (size_t row = 0; row < COUNT_OF(reserved); row++)
            if (same_text(job->scheduler, reserved[row].scheduler) &&
                !fnmatch(reserved[row].pattern, job->options.items[i], FNM_EXTMATCH))
                return fail_input(err, "\"%.200s\" cannot be given here; %s", job->options.items[i],
                                  reserved[row].instead);
    return 0;
}

static int time_read(const cJSON *item, void *field, struct error *err)
{
    if (cJSON_IsNumber(item) ||
        (cJSON_IsString(item) && !item->valuestring[strspn(item->valuestring, "0123456789 ")]))
        return fail_expected(item, "a unit, as in \"30m\", since schedulers count minutes and a plan seconds",
                             err);
    return field_duration(item, field, err);
}

int job_keys_read(const cJSON *item, void *field, struct error *err)
{
    struct plan *plan = field;

    if (scheduler_set(plan, item->string, err))
        return -1;
    const char *name = plan->job.scheduler = plan->scheduler;
    const bool is_slurm = same_text(name, "slurm");
    field_reader *name_read = is_slurm ? slurm_line_read : word_read;
    const struct field_spec specs[] = {
        { "partition", name_read, offsetof(struct plan_job, partition) },
        { "account", name_read, offsetof(struct plan_job, account) },
        { "time", time_read, offsetof(struct plan_job, time_s) },
        same_text(name, "sge") /* where each site has its own resource for whole nodes */
            ? (struct field_spec){ "parallel_environment", word_read,
                                   offsetof(struct plan_job, parallel_environment) }
            : (struct field_spec){ "exclusive", field_flag, offsetof(struct plan_job, exclusive) },
        { "options", is_slurm ? slurm_options_read : directives_read, 0 },
        { same_text(name, "pbs") ? "chunk" : NULL, word_read, offsetof(struct plan_job, chunk) },
        { 0 },
    };

    return fields_read(item, specs, &plan->job, err);
}

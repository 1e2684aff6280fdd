#include "tuner/batch/visit.h"

#include "common/memory.h"
#include "tuner/batch/scheduler.h"
#include "tuner/batch/slurm.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VISIT_TIMEOUT_S = 600 };

enum job_field { FIELD_NAME, FIELD_ID, FIELD_STATE, FIELD_OWNER, FIELD_NODES, FIELD_COUNT };

bool is_job_id(const char *text)
{
    return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789_+.")] &&
           isdigit((unsigned char)text[strlen(text) - 1]);
}

/* Sets `plain_id`, for the caller to free: a number even for a task of an array, or such as "12+1". */
static int job_describe(const char *job, char **plain_id, struct strlist *hosts, struct error *err)
{
    char *id = xstrndup(job, strcspn(job, "."));
    struct strlist lines = { 0 }, fields = { 0 };
    int rc = SLURM_ASK(&lines, err, "squeue", "--noheader", "--states=all", "--format=%i %A %T %U %N",
                       "--jobs", id);

    /* Asked for one component of a heterogeneous job, squeue lists them all. */
    for (size_t i = lines.count; strchr(id, '+') && i--;)
        if (!starts_with(lines.items[i], id) || lines.items[i][strlen(id)] != ' ')
            strlist_remove(&lines, i);
    if (lines.count)
        strlist_split(&fields, lines.items[0], " ");
    if (rc || fields.count <= FIELD_STATE)
        rc = fail_input(err, "Slurm knows no job %s%s%s", id, rc ? ": " : "", rc ? err->text : "");
    else if (lines.count > 1)
        rc = fail_input(err, "job %s has several parts; name one as squeue shows it, such as %s%s", id, id,
                        strchr(fields.items[FIELD_NAME], '+') ? "+0" : "_1");
    else if (fields.count < FIELD_COUNT || strcmp(fields.items[FIELD_STATE], "RUNNING") != 0)
        rc = fail(err, "job %s is not running: it is %s", id, fields.items[FIELD_STATE]);
    else if (getuid() && strtoul(fields.items[FIELD_OWNER], NULL, 10) != getuid())
        rc = fail(err, "job %s is another user's; only its owner can look into it", id);
    else {
        *plain_id = xstrdup(fields.items[strchr(fields.items[FIELD_NAME], '+') ? FIELD_NAME : FIELD_ID]);
        rc = SLURM_ASK(hosts, err, "scontrol", "show", "hostnames", fields.items[FIELD_NODES]);
    }
    strlist_clear(&fields);
    strlist_clear(&lines);
    free(id);
    return *plain_id ? rc : -1;
}

/* srun takes options from the variables of whatever job we are called in. */
static void step_environment_make(struct strlist *environment)
{
    environment_inherit(environment);
    for (size_t i = environment->count; i--;) {
        const char *entry = environment->items[i];

        if ((starts_with(entry, "SLURM_") && !starts_with(entry, "SLURM_CONF")) ||
            starts_with(entry, "SRUN_"))
            strlist_remove(environment, i);
    }
}

int job_visit(const char *job, const char *const *arguments, int output_fd, struct strlist *hosts,
              struct process_result *result, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };
    char *id = NULL;

    if (job_describe(job, &id, hosts, err)) {
        free(id);
        return -1;
    }
    const char *component = strchr(id, '+'), *dot = strchr(job, '.');
    strlist_split(&argv,
                  "srun --overlap --whole --mpi=none --cpu-bind=none --gres=none --export=ALL --chdir=/ "
                  "--kill-on-bad-exit=0 --wait=0 --job-name=mpituner-visit --ntasks-per-node=1",
                  " ");
    strlist_addf(&argv, "--jobid=%.*s", (int)strcspn(id, "+"), id);
    if (component)
        strlist_addf(&argv, "--het-group=%s", component + 1);
    strlist_addf(&argv, "--nodes=%zu", hosts->count);
    strlist_addf(&argv, "--ntasks=%zu", hosts->count);
    strlist_take(&argv, program_self());
    while (*arguments)
        strlist_add(&argv, *arguments++);
    strlist_add(&argv, dot ? dot + 1 : "-1");
    step_environment_make(&environment);
    const int rc = process_run(&(struct process){ .argv = &argv,
                                                  .environment = &environment,
                                                  .output_fd = output_fd,
                                                  .timeout_s = VISIT_TIMEOUT_S },
                               result, err);
    strlist_clear(&argv);
    strlist_clear(&environment);
    free(id);
    return rc;
}

bool jobs_can_be_visited(void)
{
    char *squeue = program_find("squeue", NULL);
    const bool is_found = squeue != NULL;

    free(squeue);
    return is_found;
}

const char *visited_job(void)
{
    return slurm_job_id();
}

const char *visited_node(void)
{
    return getenv(slurm_scheduler.node_variable);
}

bool process_is_of_job(pid_t pid, const char *job)
{
    struct strlist environment = { 0 };

    proc_environment(pid, &environment);
    const bool is = same_text(environment_get(&environment, slurm_scheduler.job_variable), job);
    strlist_clear(&environment);
    return is;
}

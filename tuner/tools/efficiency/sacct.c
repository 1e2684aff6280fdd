#include "tuner/tools/efficiency/sacct.h"

#include "tuner/batch/slurm.h"
#include "tuner/os/process.h"

#include <stdlib.h>

/* squeue's fields, under sacct's names for them. */
#define QUEUE_FORMAT "--format=%i|%A|%T|%C|%D|%M|%l|%j"
#define QUEUE_HEADINGS "JobID|JobIDRaw|State|AllocCPUS|NNodes|Elapsed|Timelimit|JobName"

/* Clears `lines`. */
static int lines_parse(const char *program, struct strlist *lines, struct accounting *jobs, struct error *err)
{
    char *listing = strlist_join(lines, "\n");
    const int rc = accounting_parse(listing, jobs, err);

    free(listing);
    strlist_clear(lines);
    return rc ? fail(err, "cannot read what %s printed: %s", program, err->text) : 0;
}

/* A controller that does not answer, or has forgotten the jobs, leaves the records of accounting as they are.
 */
static int queue_consult(const char *jobs_option, struct accounting *jobs, struct error *err)
{
    struct strlist lines = { 0 };
    struct accounting queue = { 0 };
    struct error ignored;

    strlist_add(&lines, QUEUE_HEADINGS);
    SLURM_ASK(&lines, &ignored, "squeue", "--noheader", "--states=all", QUEUE_FORMAT, jobs_option);
    const int rc = lines_parse("squeue", &lines, &queue, err);
    accounting_update(jobs, &queue);
    return rc;
}

struct strlist sacct_missing_ids(const struct strlist *ids, const struct accounting *jobs)
{
    struct strlist missing = { 0 };

    for (size_t i = 0; i < ids->count; i++) {
        size_t job = 0;

        while (job < jobs->count && !job_answers_to(&jobs->items[job], ids->items[i]))
            job++;
        if (job == jobs->count)
            strlist_add(&missing, ids->items[i]);
    }
    return missing;
}

static bool is_final(const struct strlist *ids, const struct accounting *jobs)
{
    struct strlist missing = sacct_missing_ids(ids, jobs);
    bool all_ended = !missing.count;

    ARRAY_FOREACH (const struct job_record, job, *jobs)
        all_ended &= job_has_ended(job->whole.state);
    strlist_clear(&missing);
    return all_ended;
}

/* Older versions of Slurm name a plugin that stores nothing; newer ones name none. */
static bool accounting_is_off(void)
{
    struct strlist lines = { 0 };
    struct error ignored;
    char plugin[64] = "";

    SLURM_ASK(&lines, &ignored, "scontrol", "show", "config");
    for (size_t i = 0; i < lines.count; i++)
        sscanf(lines.items[i], "AccountingStorageType = %63s", plugin);
    strlist_clear(&lines);
    return same_text(plugin, "accounting_storage/none") || same_text(plugin, "(null)");
}

int sacct_query(const struct strlist *ids, struct accounting *jobs, bool *has_accounting, struct error *err)
{
    static const char format_option[] = "--format=" ACCOUNTING_COLUMNS;
    char *sacct = program_find("sacct", NULL);
    struct strlist lines = { 0 };

    if (!sacct)
        return fail(err,
                    "sacct was not found; run this on the cluster, or give --from a listing saved there");
    char *list = strlist_join(ids, ","), *jobs_option = xformat("--jobs=%s", list);
    int rc = SLURM_ASK(&lines, err, "sacct", "--parsable2", "--noconvert", format_option, jobs_option);
    *has_accounting = !rc || !accounting_is_off();
    if (!rc)
        rc = lines_parse("sacct", &lines, jobs, err);
    else if (*has_accounting)
        fail_within(err, "Slurm's accounting gave no answer");
    if (!*has_accounting || (!rc && !is_final(ids, jobs)))
        rc = queue_consult(jobs_option, jobs, err);
    free(jobs_option);
    free(list);
    free(sacct);
    return rc;
}

#include "tuner/tools/efficiency/efficiency_text.h"

#include "common/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN "-"

enum { MOST_NAMED_JOBS = 6 };

static const char *const resource_names[RESOURCE_COUNT] = { "CPU", "Memory", "Time" };

static struct short_text clock_format(double seconds)
{
    return isnan(seconds) ? (struct short_text){ UNKNOWN } : slurm_time_format(seconds);
}

static struct short_text figure_format(double value, int decimals, const char *unit)
{
    struct short_text out = { UNKNOWN };

    if (!isnan(value))
        snprintf(out.text, sizeof out.text, "%.*f%s", decimals, value, unit);
    return out;
}

static struct short_text memory_format(double bytes)
{
    static const char *const units[] = { " KiB", " MiB", " GiB", " TiB" };
    size_t unit = 0;

    while (unit + 1 < COUNT_OF(units) && bytes >= ldexp(0x1p20, 10 * (int)unit))
        unit++;
    return figure_format(bytes / ldexp(0x1p10, 10 * (int)unit), 2, units[unit]);
}

static void percent_add(struct table *table, double fraction)
{
    table_add_cell(table, "%s", figure_format(100 * fraction, 2, "%").text);
}

struct strlist next_request_options(const struct next_request *next)
{
    struct strlist options = { 0 };

    if (next->node_mib > 0)
        strlist_addf(&options, "--mem=%.0fM", next->node_mib);
    if (next->minutes > 0)
        strlist_addf(&options, "--time=%s", clock_format(60 * next->minutes).text);
    return options;
}

/* Of a job, or of its whole array. Ids repeat between clusters, so it names one if the jobs span several. */
static struct short_text id_format(struct job_usages usages, const struct job_record *job, bool as_array)
{
    const bool spans_clusters =
        !same_text(usages.items->job->cluster, usages.items[usages.count - 1].job->cluster);
    const bool has_cluster = spans_clusters && job->cluster;
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.20s%s%.*s", has_cluster ? job->cluster : "",
             has_cluster ? ":" : "", (int)strcspn(job->id, as_array ? "_" : ""), job->id);
    return out;
}

static struct short_text state_format(const struct job_record *job)
{
    const char *word = job->state_word ? job->state_word : UNKNOWN;
    const bool has_failed = job->whole.state == JOB_FAILED;
    struct short_text out;

    if (has_failed && job->whole.signal > 0)
        snprintf(out.text, sizeof out.text, "%.30s (signal %.0f)", word, job->whole.signal);
    else if (has_failed && job->whole.exit_code > 0)
        snprintf(out.text, sizeof out.text, "%.30s (exit %.0f)", word, job->whole.exit_code);
    else
        snprintf(out.text, sizeof out.text, "%s", word);
    return out;
}

static void job_describe(const struct job_usage *usage, struct document *document)
{
    const struct job_record *job = usage->job;
    const bool has_name = job->name && *job->name;
    struct text title;
    FILE *out = text_open(&title);

    fprintf(out, "Job %s%s%s%s", job->id, has_name ? " (" : "", has_name ? job->name : "",
            has_name ? ")" : "");
    if (job->state_word)
        fprintf(out, ": %s", state_format(job).text);
    if (job->whole.cores > 0)
        fprintf(out, ", %.0f core%s", job->whole.cores, plural((size_t)job->whole.cores));
    if (job->whole.nodes > 1)
        fprintf(out, " on %.0f nodes", job->whole.nodes);
    char *heading = text_close(&title);
    document_heading(document, 1, "%s", heading);
    free(heading);

    struct table *table = document_table(document, NULL);
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Resource");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Used", "Given", "Efficiency");
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        struct short_text (*format)(double) = resource == RESOURCE_MEMORY ? memory_format : clock_format;

        table_add_cell(table, "%s", resource_names[resource]);
        table_add_cell(table, "%s", format(usage->shares[resource].used).text);
        table_add_cell(table, "%s", format(usage->shares[resource].given).text);
        percent_add(table, share_fraction(usage->shares[resource]));
    }
}

static void jobs_describe(struct job_usages usages, struct document *document)
{
    struct table *table = document_table(document, "Share used of what each job was given");

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Job", "Name", "State");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Cores", "Elapsed", "CPU", "Memory", "Time");
    ARRAY_FOREACH (const struct job_usage, usage, usages) {
        table_add_cell(table, "%s", id_format(usages, usage->job, false).text);
        table_add_cell(table, "%s", usage->job->name ? usage->job->name : UNKNOWN);
        table_add_cell(table, "%s", state_format(usage->job).text);
        table_add_cell(table, "%s", figure_format(usage->job->whole.cores, 0, "").text);
        table_add_cell(table, "%s", clock_format(usage->shares[RESOURCE_TIME].used).text);
        for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
            percent_add(table, share_fraction(usage->shares[resource]));
    }
}

static void summary_describe(struct job_usages usages, struct document *document)
{
    const struct usage_summary summary = usages_summarise(usages);
    const struct {
        size_t count;
        const char *words;
    } endings[] = { { summary.completed, "completed" },
                    { summary.failed, "failed" },
                    { summary.timed_out, "timed out" },
                    { summary.out_of_memory, "ran out of memory" },
                    { summary.stopped, "stopped from outside" } };
    struct strlist parts = { 0 };

    if (summary.jobs < 2)
        return;
    struct table *table = document_table(document, "Summary of the jobs that have ended");
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Resource");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Jobs", "Overall", "Lowest", "Median", "Highest");
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const struct share_summary *share = &summary.shares[resource];

        table_add_cell(table, "%s", resource_names[resource]);
        table_add_cell(table, "%zu", share->jobs);
        percent_add(table, share->overall);
        percent_add(table, share->lowest);
        percent_add(table, share->median);
        percent_add(table, share->highest);
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].count)
            strlist_addf(&parts, "%zu %s", endings[i].count, endings[i].words);
    const int decimals = summary.core_hours < 1 ? 3 : 1;
    char *outcomes = strlist_join(&parts, ", ");
    char *idle = xformat(", of which %.*f are recorded as idle", decimals, summary.idle_core_hours);
    document_paragraph(document, "%zu jobs held %.*f core-hours%s%s%s.", summary.jobs, decimals,
                       summary.core_hours, isnan(summary.idle_core_hours) ? "" : idle,
                       parts.count ? "; " : "", outcomes);
    free(idle);
    free(outcomes);
    strlist_clear(&parts);
}

static void notes_describe(struct job_usages usages, struct document *document)
{
    for (enum usage_note note = 0; note < USAGE_NOTE_COUNT; note++) {
        struct strlist ids = { 0 };
        size_t count = 0;

        ARRAY_FOREACH (const struct job_usage, usage, usages)
            if (usage->notes[note] && count++ < MOST_NAMED_JOBS)
                strlist_add(&ids, id_format(usages, usage->job, false).text);
        if (count > ids.count)
            strlist_addf(&ids, "and %zu more", count - ids.count);
        char *names = strlist_join(&ids, ", ");
        if (count && usages.count == 1)
            document_paragraph(document, "%s", usage_note_words[note].sentence);
        else if (count)
            document_paragraph(document, "%s: %s", count == usages.count ? "Each job" : names,
                               usage_note_words[note].sentence);
        free(names);
        strlist_clear(&ids);
    }
}

#define FEWER_CORES_CAUTION                                                                                  \
    "Work that uses all cores in bursts takes longer on fewer, so try that under the old time limit first."

/* For one job, or one array. */
static void request_describe(struct job_usages group, struct document *document)
{
    const struct next_request next = usages_advise(group);
    const bool is_array = group.count > 1;
    struct strlist options = next_request_options(&next), reasons = { 0 };

    if (next.node_mib > 0)
        strlist_addf(&reasons, "Memory is for each node: %s.",
                     next.is_doubled ? "twice what ran out"
                     : is_array      ? "the highest peak plus 10%"
                                     : "the peak plus 10%");
    if (next.minutes > 0)
        strlist_addf(&reasons, "Time is the %s plus 20%%.", is_array ? "longest task's" : "run's");
    if (is_array && next.completed)
        strlist_addf(&reasons, "%zu task%s completed.", next.completed, plural(next.completed));
    char *lines = strlist_join(&options, "\n#SBATCH "), *code = xformat("#SBATCH %s", lines);
    char *why = strlist_join(&reasons, " ");
    if (options.count) {
        document_heading(document, 2, "Ask for next time");
        document_code(document, "sh", code);
        document_paragraph(document, "%s", why);
    }
    if (next.cores > 0)
        document_paragraph(document,
                           "On average %.1f cores were busy%s: ask for %.0f, through --ntasks or "
                           "--cpus-per-task. " FEWER_CORES_CAUTION,
                           next.busy_cores, is_array ? " in the busiest task" : "", next.cores);
    free(why);
    free(code);
    free(lines);
    strlist_clear(&reasons);
    strlist_clear(&options);
}

static void requests_describe(struct job_usages usages, struct document *document)
{
    struct table *table = document_table(document, "Ask for next time");
    bool cuts_cores = false;

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Job");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Memory (--mem)", "Time (--time)", "Cores");
    for (size_t first = 0; first < usages.count;) {
        const struct job_usages group = usages_group(usages, first);
        const struct next_request next = usages_advise(group);

        first += group.count;
        if (!(next.node_mib > 0 || next.minutes > 0 || next.cores > 0))
            continue;
        table_add_cell(table, "%s%s", id_format(usages, group.items->job, group.count > 1).text,
                       group.count > 1 ? " (array)" : "");
        table_add_cell(table, "%s", figure_format(next.node_mib, 0, "M").text);
        table_add_cell(table, "%s", clock_format(60 * next.minutes).text);
        table_add_cell(table, "%s", figure_format(next.cores, 0, "").text);
        cuts_cores |= next.cores > 0;
    }
    if (!table->cells.count)
        document_remove_last(document);
    else
        document_paragraph(
            document,
            "Memory is for each node: the peak plus 10%%, or twice what ran out. Time is the run's "
            "plus 20%%.%s",
            cuts_cores ? " Cores are given where many sat idle. " FEWER_CORES_CAUTION : "");
}

void efficiency_describe(struct job_usages usages, struct document *document)
{
    if (usages.count == 1)
        job_describe(usages.items, document);
    else {
        jobs_describe(usages, document);
        summary_describe(usages, document);
    }
    notes_describe(usages, document);
    if (usages_group(usages, 0).count == usages.count)
        request_describe(usages, document);
    else
        requests_describe(usages, document);
}

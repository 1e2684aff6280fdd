/* The report of Slurm's seff, as the lines that sacct would print for the job and its largest step. */
#include "tuner/tools/efficiency/accounting_forms.h"

#include "common/file.h"
#include "tuner/format/rows.h"
#include "tuner/format/typed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum label {
    JOB,
    ARRAY_JOB,
    CLUSTER,
    STATE,
    NODES,
    CORES,
    CORES_PER_NODE,
    CPU,
    CPU_SHARE,
    ELAPSED,
    MEMORY,
    MEMORY_SHARE,
    LABEL_COUNT
};

static const char *const labels[LABEL_COUNT] = {
    "Job ID",          "Array Job ID",     "Cluster",      "State",          "Nodes",
    "Cores",           "Cores per node",   "CPU Utilized", "CPU Efficiency", "Job Wall-clock time",
    "Memory Utilized", "Memory Efficiency"
};

struct report {
    size_t line_number;
    char *values[LABEL_COUNT]; /* NULL where the line is absent */
};

bool text_is_of_seff(const char *text)
{
    return strcasestr(text, "core-walltime") || strcasestr(text, "User/Group:");
}

/* What follows "25.00% of"; "" if nothing does. */
static const char *whole_of(const char *share)
{
    const char *of = strstr(share, "% of ");

    return of ? of + strlen("% of ") : "";
}

static double seconds_in(const char *text)
{
    char *word = xstrndup(text, strcspn(text, " "));
    const double seconds = clock_is_ambiguous(word) ? NAN : clock_seconds(word);

    free(word);
    return seconds;
}

/* Of "8.00 GB (estimated maximum)". */
static double bytes_in(const char *text)
{
    static const char prefixes[] = "KMGTPE";
    char *unit;
    const double value = strtod(text, &unit);

    unit += strspn(unit, " ");
    const char *prefix = unit > text && *unit && unit[1] == 'B' ? strchr(prefixes, *unit) : NULL;
    return prefix && value >= 0 ? ldexp(value, 10 * (int)(prefix - prefixes + 1)) : NAN;
}

/* Amounts are rounded to two decimals. */
static bool share_agrees(const char *share, double used, double given)
{
    const double printed = strtod(share, NULL);

    return used >= 0 && (given == 0 || fabs(100 * used / given - printed) <= 0.011 * printed + 0.011);
}

/* It takes over `row`, whose values have line ends between them. */
static int row_add(const char *headings, char *row, size_t line_number, struct accounting *records,
                   struct error *err)
{
    struct listing_header header = { .separator = '|' };
    struct strlist fields = { 0 };

    strlist_split(&header.headings, headings, " ");
    for (char *rest = row; rest;)
        strlist_add(&fields, strsep(&rest, "\n"));
    const int rc = listing_row_add(&header, &fields, line_number, records, err);
    strlist_clear(&header.headings);
    strlist_clear(&fields);
    free(row);
    return rc;
}

static int report_check(const struct report *report, struct error *err)
{
    char *const *values = report->values;

    for (enum label label = STATE; label < LABEL_COUNT; label++)
        if (!values[label] && (label == STATE || (label >= CPU && !starts_with(values[STATE], "PENDING"))))
            return fail_input(err, "seff's report lacks its line \"%s\"; paste all of it", labels[label]);
    if (!values[CORES] && !(values[NODES] && values[CORES_PER_NODE]))
        return fail_input(err, "seff's report lacks its lines on nodes and cores; paste all of it");
    if (starts_with(values[STATE], "PENDING"))
        return 0;
    if (isnan(seconds_in(values[ELAPSED])) ||
        !share_agrees(values[CPU_SHARE], seconds_in(values[CPU]), seconds_in(whole_of(values[CPU_SHARE]))))
        return fail_input(err, "the times in seff's report are damaged, or do not give its CPU efficiency");
    if (!share_agrees(values[MEMORY_SHARE], bytes_in(values[MEMORY]),
                      bytes_in(whole_of(values[MEMORY_SHARE]))))
        return fail_input(err,
                          "the amounts in seff's report are damaged, or do not give its memory efficiency");
    return 0;
}

static int figures_add(const struct report *report, struct accounting *records, struct error *err)
{
    char *const *values = report->values;
    const char *id = values[values[ARRAY_JOB] ? ARRAY_JOB : JOB],
               *cluster = values[CLUSTER] ? values[CLUSTER] : "";
    const double nodes = values[NODES] ? strtod(values[NODES], NULL) : 1;
    const double listed_cores =
        values[CORES] ? strtod(values[CORES], NULL) : nodes * strtod(values[CORES_PER_NODE], NULL);

    if (starts_with(values[STATE], "PENDING"))
        return row_add("JobID Cluster State", xformat("%s\n%s\nPENDING", id, cluster), report->line_number,
                       records, err);
    /* "Cores per node" is rounded down where the nodes differ. */
    const double elapsed_s = seconds_in(values[ELAPSED]), used = bytes_in(values[MEMORY]),
                 cores = elapsed_s > 0 ? seconds_in(whole_of(values[CPU_SHARE])) / elapsed_s : listed_cores;
    if (!(nodes >= 1 && cores >= listed_cores && cores < listed_cores + nodes && cores == floor(cores)))
        return fail_input(err,
                          "the cores in seff's report, times its wall-clock time, are not its core-walltime");
    const int cpu_length = (int)strcspn(values[CPU], " ");
    if (row_add("JobID JobIDRaw Cluster State ElapsedRaw NNodes AllocCPUS TotalCPU AllocTRES",
                xformat("%s\n%s\n%s\n%s\n%.0f\n%.0f\n%.0f\n%.*s\nmem=%.0f", id, values[JOB], cluster,
                        values[STATE], elapsed_s, nodes, cores, cpu_length, values[CPU],
                        bytes_in(whole_of(values[MEMORY_SHARE]))),
                report->line_number, records, err))
        return -1;
    records->items[records->count - 1].is_from_seff = true;
    return row_add("JobID Cluster NTasks MaxRSS TRESUsageInTot",
                   xformat("%s.batch\n%s\n%.0f\n%.0f\nmem=%.0f", id, cluster, nodes, used / nodes, used),
                   report->line_number + 1, records, err);
}

static int report_end(struct report *report, struct accounting *records, struct error *err)
{
    const size_t line_number = report->line_number;
    const bool failed = line_number && (report_check(report, err) || figures_add(report, records, err));

    for (enum label label = 0; label < LABEL_COUNT; label++)
        free(report->values[label]);
    *report = (struct report){ 0 };
    return failed ? fail_within(err, "line %zu", line_number) : 0;
}

/* Returns the line's label, or LABEL_COUNT; and sets `value`, with one space between its words. */
static enum label line_split(const char *line, char **value)
{
    struct strlist words = { 0 };
    enum label label = 0;

    strlist_split(&words, line + strspn(line, ">*-#| \t"), " \t*`");
    char *text = strlist_join(&words, " "), *rest = text;
    const char *name = strsep(&rest, ":");
    while (label < LABEL_COUNT && (!rest || strcasecmp(name, labels[label]) != 0))
        label++;
    *value = xstrdup(rest ? rest + strspn(rest, " ") : "");
    strlist_clear(&words);
    free(text);
    return label;
}

int seff_records_read(const char *text, struct accounting *records, struct error *err)
{
    struct report report = { 0 };
    size_t line_number = 0;
    int rc = 0;

    for (const char *at = text; *at && !rc; at = line_next(at)) {
        at += byte_order_mark_length(at);
        char *line = xstrndup(at, strcspn(at, "\r\n")), *value;
        const enum label label = line_split(line, &value);

        line_number++;
        if (label == JOB) {
            rc = report_end(&report, records, err);
            report.line_number = rc ? 0 : line_number;
        }
        if (label < LABEL_COUNT && report.line_number && !report.values[label])
            report.values[label] = xstrdup(value);
        else if (label == CPU && !rc)
            rc = fail_input(err, "line %zu: this report of seff lacks its line \"Job ID\"", line_number);
        free(value);
        free(line);
    }
    report.line_number = rc ? 0 : report.line_number;
    return report_end(&report, records, err) ? -1 : rc;
}

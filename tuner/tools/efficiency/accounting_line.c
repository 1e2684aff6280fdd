#include "tuner/tools/efficiency/accounting_line.h"

#include "tuner/format/rows.h"
#include "tuner/format/typed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"

enum { SHORTEST_CUT_STATE = 9 }; /* enough to tell them apart */

/* A row being read. It keeps the first fault, so that the reading goes on without a check at each value. */
struct reading {
    const struct listing_header *header;
    const struct strlist *fields;
    struct error *err;
    int rc;
};

/* Each gives NAN for text of another form. */
typedef double value_reader(const char *text);

static const struct {
    enum job_state state;
    const char *words[10];
} states[] = {
    { JOB_WAITING,
      { "PENDING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT",
        "EXPEDITING" } },
    { JOB_ACTIVE,
      { "RUNNING", "SUSPENDED", "RESIZING", "CONFIGURING", "COMPLETING", "SIGNALING", "STAGE_OUT",
        "STOPPED" } },
    { JOB_COMPLETED, { "COMPLETED" } },
    { JOB_FAILED, { "FAILED" } },
    { JOB_TIMED_OUT, { "TIMEOUT" } },
    { JOB_OUT_OF_MEMORY, { "OUT_OF_MEMORY" } },
    { JOB_STOPPED, { "CANCELLED", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE", "REVOKED" } },
};

size_t listing_header_find(const struct listing_header *header, const char *heading)
{
    size_t column = 0;

    while (column < header->headings.count && strcasecmp(header->headings.items[column], heading) != 0)
        column++;
    return column;
}

static bool has(const struct listing_header *header, const char *heading)
{
    return listing_header_find(header, heading) < header->headings.count;
}

size_t listing_header_id(const struct listing_header *header)
{
    return listing_header_find(header, has(header, "JobID") ? "JobID" : "JobIDRaw");
}

int listing_header_check(const struct listing_header *header, struct error *err)
{
    struct strlist missing = { 0 };
    int rc = 0;

    if (!has(header, "Elapsed") && !has(header, "ElapsedRaw"))
        strlist_add(&missing, "Elapsed");
    if (!has(header, "AllocCPUS") && !has(header, "NCPUS") && !has(header, "AllocTRES"))
        strlist_add(&missing, "AllocCPUS");
    if (!has(header, "TotalCPU") && !has(header, "UserCPU") && !has(header, "MaxRSS") &&
        !has(header, "TRESUsageInTot") && !has(header, "Timelimit") && !has(header, "TimelimitRaw"))
        strlist_split(&missing, "TotalCPU MaxRSS Timelimit", " ");
    char *names = strlist_join(&missing, ", ");
    if (missing.count)
        rc = fail_input(err, "the listing lacks %s; save it with: sacct -P -o " ACCOUNTING_COLUMNS, names);
    free(names);
    strlist_clear(&missing);
    return rc;
}

/* Digits with an optional fraction, and the exponent that a spreadsheet gives to a large one. Moves `text`
 * past them. */
static double number_take(const char **text)
{
    char *end;
    const double value = strtod(*text, &end);

    if (!strspn(*text, DIGITS ".") || end == *text || end > *text + strspn(*text, DIGITS ".eE+") ||
        value > 1e20)
        return NAN;
    *text = end;
    return value;
}

/* sacct's suffixes are powers of 1024, for counts too. Moves `text` past it. */
static double scaled_take(const char **text)
{
    static const char prefixes[] = "KMGTP";
    const double value = number_take(text);
    const char *unit = *text + strspn(*text, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

    if (!prefix)
        return value;
    *text = unit + (starts_with(unit + 1, "iB") ? 3 : unit[1] == 'B' ? 2 : 1);
    return ldexp(value, 10 * (int)(prefix - prefixes + 1));
}

static double bytes_read(const char *text)
{
    const double bytes = scaled_take(&text);

    return *text ? NAN : bytes;
}

static double count_read(const char *text)
{
    const double count = bytes_read(text);

    return count == floor(count) && count < 0x1p32 ? count : NAN;
}

/* A spreadsheet may have dropped the seconds as well as the hours. */
static double full_clock_read(const char *text)
{
    return clock_is_ambiguous(text) ? NAN : clock_seconds(text);
}

static const char *field(const struct reading *reading, const char *heading)
{
    const size_t column = listing_header_find(reading->header, heading);

    return column < reading->header->headings.count ? reading->fields->items[column] : NULL;
}

static void refuse(struct reading *reading, const char *heading, const char *text, const char *form)
{
    if (!reading->rc)
        reading->rc = fail_input(reading->err, "%s is \"%.100s\", but should be %s", heading, text, form);
}

/* Slurm 22.05 prints an unset amount of memory as "0?" or "16?". */
static bool is_unset(const char *text)
{
    static const char *const words[] = { "",    "UNLIMITED", "Partition_Limit", "NOT_SET", "INVALID", "0?",
                                         "16?", NULL };

    return field_is_one_of(text, words);
}

static double text_value(struct reading *reading, const char *heading, const char *text, value_reader *reader,
                         const char *form)
{
    if (!text || is_unset(text))
        return NAN;
    const double value = reader(text);
    if (isnan(value))
        refuse(reading, heading, text, form);
    return value;
}

static double count_of(struct reading *reading, const char *heading)
{
    return text_value(reading, heading, field(reading, heading), count_read, "a whole number");
}

static double seconds_of(struct reading *reading, const char *heading)
{
    return text_value(reading, heading, field(reading, heading),
                      reading->header->separator == '|' || reading->header->rule ? clock_seconds
                                                                                 : full_clock_read,
                      "a time such as 01:13:41 or 2-00:00:00");
}

/* From a list such as "cpu=40,mem=156.25G,node=1". */
static double resource_of(struct reading *reading, const char *heading, const char *key)
{
    for (const char *item = field(reading, heading); item && *item; item += strspn(item, ", ")) {
        const size_t length = strcspn(item, ",");

        if (starts_with(item, key)) {
            char *text = xstrndup(item + strlen(key), length - strlen(key));
            /* What follows a comma is a name, unless the comma was a decimal one. */
            const bool is_cut = item[length] && isdigit((unsigned char)item[length + 1]);
            const double value = text_value(reading, heading, is_cut ? item : text, bytes_read,
                                            "a list such as cpu=40,mem=156.25G");

            free(text);
            return value;
        }
        item += length;
    }
    return NAN;
}

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

/* Slurm writes 0 for what it has not counted or sampled, and at times its "infinite", 2^64 - 1. */
static double positive(double value)
{
    return value > 0 && value < 0x1p63 ? value : NAN;
}

/* The job's total since Slurm 21.08. Before, it ended in c or n: for each core or node. */
static double asked_memory_of(struct reading *reading, const struct job_line *line)
{
    const char *text = field(reading, "ReqMem"), *rest = text;

    if (!text || is_unset(text))
        return NAN;
    const double bytes = scaled_take(&rest);
    if (isnan(bytes) || !is_one_of(rest, (const char *const[]){ "", "c", "n", NULL }) ||
        (bytes > 0 && isdigit((unsigned char)rest[-1])))
        refuse(reading, "ReqMem", text, "an amount with its unit, such as 4000M or 156.25G");
    return bytes * (*rest == 'c' ? line->cores : *rest == 'n' ? line->nodes : 1);
}

/* Only the order of these matters, so a form of the user's own is no fault. */
static double moment_of(const struct reading *reading, const char *heading)
{
    const char *text = field(reading, heading);
    struct tm moment = { 0 };

    return text && strptime(text, "%Y-%m-%dT%H:%M:%S", &moment) ? (double)timegm(&moment) : NAN;
}

/* "CANCELLED by 1000" is judged by its first word, and "OUT_OF_ME+" by what is left of it. */
static enum job_state state_of(struct reading *reading, const char **known_word)
{
    const char *text = field(reading, "State");

    if (!text || !*text)
        return JOB_UNSTATED;
    const size_t length = strcspn(text, " +");
    for (size_t i = 0; i < COUNT_OF(states); i++)
        for (const char *const *word = states[i].words; *word; word++)
            if ((strlen(*word) == length || (text[length] == '+' && length >= SHORTEST_CUT_STATE)) &&
                !strncasecmp(*word, text, length)) {
                *known_word = *word;
                return states[i].state;
            }
    refuse(reading, "State", text, "one of Slurm's, such as COMPLETED");
    return JOB_UNSTATED;
}

static bool id_is_sound(const char *id)
{
    const char *rest = id + strspn(id, DIGITS);

    if (rest == id)
        return false;
    if (starts_with(rest, "_["))
        return true;
    if ((*rest == '_' || *rest == '+') && isdigit((unsigned char)rest[1]))
        rest += 1 + strspn(rest + 1, DIGITS);
    return !*rest || (*rest == '.' && rest[1]);
}

static void figures_read(struct reading *in, struct job_line *line)
{
    const char *exit_text = field(in, "ExitCode");

    line->exit_code = exit_text ? number_take(&exit_text) : NAN;
    line->signal = exit_text && *exit_text == ':' ? count_read(exit_text + 1) : NAN;

    line->start_s = moment_of(in, "Start");
    line->end_s = moment_of(in, "End");
    line->elapsed_s = either(seconds_of(in, "Elapsed"), count_of(in, "ElapsedRaw"));
    line->limit_s = positive(either(seconds_of(in, "Timelimit"), 60 * count_of(in, "TimelimitRaw")));
    line->cpu_s = either(seconds_of(in, "TotalCPU"), seconds_of(in, "UserCPU") + seconds_of(in, "SystemCPU"));

    line->cores = positive(either(either(count_of(in, "AllocCPUS"), count_of(in, "NCPUS")),
                                  resource_of(in, "AllocTRES", "cpu=")));
    line->asked_cores = positive(count_of(in, "ReqCPUS"));
    line->nodes = positive(either(either(count_of(in, "NNodes"), count_of(in, "AllocNodes")),
                                  either(resource_of(in, "AllocTRES", "node="), line->cores == 1 ? 1 : NAN)));
    line->tasks = positive(count_of(in, "NTasks"));
    line->gpus = resource_of(in, "AllocTRES", "gres/gpu=");

    line->memory_bytes =
        positive(either(either(resource_of(in, "AllocTRES", "mem="), asked_memory_of(in, line)),
                        resource_of(in, "ReqTRES", "mem=")));
    line->task_peak_bytes = positive(
        either(text_value(in, "MaxRSS", field(in, "MaxRSS"), bytes_read, "an amount such as 2048K or 22.13G"),
               resource_of(in, "TRESUsageInMax", "mem=")));
    line->summed_peak_bytes = positive(resource_of(in, "TRESUsageInTot", "mem="));
}

int listing_row_add(const struct listing_header *header, const struct strlist *fields, size_t line_number,
                    struct accounting *records, struct error *err)
{
    const char *id = fields->items[listing_header_id(header)];
    /* A long range of array tasks is cut short with dots. */
    const char *dot = strchr(id, '[') ? NULL : strchr(id, '.');
    struct reading in = { header, fields, err, 0 };
    struct job_record record = { .line_number = line_number,
                                 .is_step = dot,
                                 .whole.is_launched = dot && isdigit((unsigned char)dot[1]) };

    if (!id_is_sound(id))
        refuse(&in, "JobID", id, "an id such as 12, 12_3 or 12.batch");
    record.whole.state = state_of(&in, &record.state_word);
    figures_read(&in, &record.whole);
    if (in.rc)
        return -1;
    record.id = xstrndup(id, dot ? (size_t)(dot - id) : strlen(id));
    record.cluster = xstrdup(field(&in, "Cluster"));
    record.raw_id = dot ? NULL : xstrdup(field(&in, "JobIDRaw"));
    record.name = dot ? NULL : xstrdup(field(&in, "JobName"));
    *ARRAY_APPEND(*records) = record;
    return 0;
}

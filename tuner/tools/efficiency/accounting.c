#include "tuner/tools/efficiency/accounting.h"

#include "common/file.h"
#include "tuner/format/rows.h"
#include "tuner/tools/efficiency/accounting_forms.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { MOST_LINES = 1000000, MOST_JOBS = 100000, MOST_COLUMNS = 1000, MOST_BARS_IN_NAME = 16 };

/* sacct never quotes, so a field ends with its line, whatever quotes users put into the names of jobs. */
static struct strlist fields_split(const char *line, char separator, const size_t *inner, size_t columns)
{
    struct row_reader reader = { .at = line, .separator = separator, .inner = inner, .inner_count = columns };
    struct strlist fields = { 0 };

    row_read(&reader, &fields);
    return fields;
}

/* Replaces `header` if the line is one. */
static bool header_read(const char *text, struct listing_header *header)
{
    for (const char *separator = "|\t;,"; *separator && strcasestr(text, "JobID"); separator++) {
        struct listing_header found = { .separator = *separator,
                                        .headings = fields_split(text, *separator, NULL, 0) };
        const size_t count = found.headings.count;

        /* A command line above the listing names the columns too. */
        if (count > 1 && count < MOST_COLUMNS && listing_header_id(&found) < count &&
            !strstr(text, "sacct ") && !isdigit((unsigned char)*text)) {
            strlist_clear(&header->headings);
            *header = found;
            return true;
        }
        strlist_clear(&found.headings);
    }
    return false;
}

/* sacct does not escape a '|' in users' text. Deal the surplus ones out to the name and one other such
 * column, until the remaining values fit their headings. */
static bool unescaped_line_add(const struct listing_header *header, const char *text, size_t surplus,
                               size_t line_number, struct accounting *records)
{
    static const char *const free_texts[] = { "JobName",      "Constraints",   "Comment",
                                              "WorkDir",      "SubmitLine",    "Extra",
                                              "AdminComment", "SystemComment", NULL };
    const size_t columns = header->headings.count, name = listing_header_find(header, "JobName");
    size_t *inner = xcalloc(columns + 1, sizeof *inner);
    bool is_added = false;
    struct error misfit;

    for (size_t in_name = 0; !is_added && in_name <= surplus && in_name <= MOST_BARS_IN_NAME; in_name++)
        for (size_t column = 0; !is_added && column < columns; column++) {
            if (!field_is_one_of(header->headings.items[column], free_texts))
                continue;
            inner[name] = in_name;
            inner[column] += surplus - in_name;
            struct strlist fields = fields_split(text, '|', inner, columns);
            is_added =
                fields.count == columns && !listing_row_add(header, &fields, line_number, records, &misfit);
            inner[column] = 0;
            strlist_clear(&fields);
        }
    free(inner);
    return is_added;
}

/* Blank lines, rules and remarks: no job's id starts a field. */
static bool is_remark(const struct strlist *fields)
{
    size_t filled = 0;
    bool has_digit = false;

    for (size_t i = 0; i < fields->count; i++) {
        filled += fields->items[i][strspn(fields->items[i], "-=: ")] != '\0';
        has_digit |= isdigit((unsigned char)*fields->items[i]) != 0;
    }
    return !filled || (filled == 1 && !has_digit) || *fields->items[0] == '#';
}

/* A job may be named "total", but it has an id. */
static bool is_sum(const struct listing_header *header, const struct strlist *fields)
{
    const size_t id = listing_header_id(header);

    return row_is_sum(fields) && fields->count == header->headings.count &&
           !isdigit((unsigned char)*fields->items[id]);
}

static int line_read(const struct listing_header *header, const char *text, size_t line_number,
                     struct accounting *records, struct error *err)
{
    struct strlist fields = fields_split(text, header->separator, NULL, 0);
    const size_t count = fields.count, wanted = header->headings.count;
    int rc = 0;

    if (is_remark(&fields) || is_sum(header, &fields))
        goto done;
    if (header->separator != '|')
        row_trim(&fields, wanted);
    if (fields.count == wanted)
        rc = listing_row_add(header, &fields, line_number, records, err);
    else if (count < wanted || header->separator != '|' ||
             !unescaped_line_add(header, text, count - wanted, line_number, records))
        rc = fail_input(err, "%zu fields under %zu headings; %s. Delete the line, or save the listing again",
                        count, wanted,
                        count < wanted ? "the line is cut short" : "a value holds the separator");
done:
    strlist_clear(&fields);
    return rc;
}

static int records_read(const char *listing, struct accounting *records, struct error *err)
{
    struct listing_header header = { 0 };
    size_t line_number = 0;
    int rc = 0;

    for (const char *at = listing; *at && !rc;) {
        at += byte_order_mark_length(at); /* listings may have been joined */
        const size_t length = strcspn(at, "\r\n");
        char *text = xstrndup(at, length);

        line_number++;
        if (fixed_header_read(text, line_next(at), &header) || header_read(text, &header))
            rc = listing_header_check(&header, err);
        else if (header.separator && !starts_with(text, "sacct: ") && !strstr(text, "$ sacct "))
            rc = (header.rule ? fixed_line_read : line_read)(&header, text, line_number, records, err);
        free(text);
        at = line_next(at);
    }
    strlist_clear(&header.headings);
    if (rc)
        return fail_within(err, "line %zu", line_number);
    if (!header.separator && text_is_of_seff(listing))
        return seff_records_read(listing, records, err);
    if (header.separator && strcasestr(listing, "\nCPU Utilized:"))
        return fail_input(err, "it holds the output of both sacct and seff; keep one of them");
    if (!header.separator)
        return fail_input(err, "%s; save the listing with: sacct -P -o " ACCOUNTING_COLUMNS,
                          strstr(listing, "-------- -") ? "the columns have fixed widths, but no whole line "
                                                          "of headings with JobID is right above their rule"
                                                        : "no line of headings has JobID");
    return 0;
}

static int job_order(const void *left, const void *right)
{
    const struct job_record *a = left, *b = right;
    const int by_cluster = strcmp(a->cluster ? a->cluster : "", b->cluster ? b->cluster : "");

    return by_cluster ? by_cluster : strverscmp(a->id, b->id);
}

static int record_order(const void *left, const void *right)
{
    const struct job_record *a = left, *b = right;
    const int by_job = job_order(a, b);

    return by_job ? by_job : (a->line_number > b->line_number) - (a->line_number < b->line_number);
}

static void job_move(struct job_record *job, struct accounting *jobs)
{
    *ARRAY_APPEND(*jobs) = *job;
    *job = (struct job_record){ 0 };
}

/* Makes one record of those of one job and its steps. */
static int job_gather(struct job_record *first, const struct job_record *end, struct accounting *jobs,
                      struct error *err)
{
    struct job_record *head = NULL, *start = first;

    for (struct job_record *record = first; record < end; record++)
        if (!record->is_step) {
            start = head ? record : first; /* in a sorted listing, steps may come before their job */
            head = record;
        }
    if (!head)
        return fail_input(
            err,
            "line %zu: a step of job %.100s, whose own line is missing; add that line, or delete its steps",
            first->line_number, first->id);
    for (const struct job_record *record = start; record < end; record++)
        if (record->is_step)
            *ARRAY_APPEND(head->steps) = record->whole;
    job_move(head, jobs);
    return 0;
}

/* A web page gives no-break spaces, and a terminal colours. The caller frees the copy. */
static char *plain_copy(const char *listing)
{
    char *copy = xstrdup(listing), *out = copy;

    for (const char *at = listing; *at; at++)
        if (at[0] == '\xc2' && at[1] == '\xa0') {
            *out++ = ' ';
            at++;
        } else if (starts_with(at, "\033[") && at[2 + strspn(at + 2, "0123456789;")])
            at += 2 + strspn(at + 2, "0123456789;");
        else
            *out++ = *at;
    *out = '\0';
    return copy;
}

int accounting_parse(const char *listing, struct accounting *jobs, struct error *err)
{
    struct accounting records = { 0 };
    char *plain = strpbrk(listing, "\xa0\033") ? plain_copy(listing) : NULL;
    int rc =
        lines_check(listing, MOST_LINES, err) ? -1 : records_read(plain ? plain : listing, &records, err);

    free(plain);
    if (records.count)
        qsort(records.items, records.count, sizeof *records.items, record_order);
    for (size_t first = 0, end = 0; first < records.count && !rc; first = end) {
        while (end < records.count && !job_order(&records.items[first], &records.items[end]))
            end++;
        rc = jobs->count == MOST_JOBS
                 ? fail_input(err, "it has more jobs than the limit of %d; list a shorter time", MOST_JOBS)
                 : job_gather(records.items + first, records.items + end, jobs, err);
    }
    accounting_clear(&records);
    return rc;
}

static struct job_record *job_find(const struct accounting *jobs, const struct job_record *job)
{
    return jobs->count ? bsearch(job, jobs->items, jobs->count, sizeof *job, job_order) : NULL;
}

/* A range of waiting tasks changes its id whenever one of them starts. */
static bool range_is_outdated(const struct job_record *job, const struct accounting *queue)
{
    if (job->whole.state != JOB_WAITING || !strchr(job->id, '['))
        return false;
    ARRAY_FOREACH (const struct job_record, queued, *queue)
        if (jobs_share_array(job, queued))
            return true;
    return false;
}

void accounting_update(struct accounting *jobs, struct accounting *queue)
{
    struct accounting merged = { 0 };

    ARRAY_FOREACH (struct job_record, job, *jobs)
        if (job_has_ended(job->whole.state) || (!job_find(queue, job) && !range_is_outdated(job, queue)))
            job_move(job, &merged);
    const size_t kept = merged.count;
    ARRAY_FOREACH (struct job_record, queued, *queue) {
        queued->is_from_queue = true;
        if (!job_find(&(struct accounting){ merged.items, kept }, queued))
            job_move(queued, &merged);
    }
    if (merged.count)
        qsort(merged.items, merged.count, sizeof *merged.items, job_order);
    accounting_clear(jobs);
    accounting_clear(queue);
    *jobs = merged;
}

void accounting_keep(struct accounting *jobs, char *const *ids)
{
    struct accounting kept = { 0 };

    ARRAY_FOREACH (struct job_record, job, *jobs)
        for (char *const *id = ids; *id; id++)
            if (job_answers_to(job, *id)) {
                job_move(job, &kept);
                break;
            }
    accounting_clear(jobs);
    *jobs = kept;
}

void accounting_clear(struct accounting *jobs)
{
    ARRAY_FOREACH (struct job_record, job, *jobs) {
        free(job->id);
        free(job->raw_id);
        free(job->cluster);
        free(job->name);
        free(job->steps.items);
    }
    free(jobs->items);
    *jobs = (struct accounting){ 0 };
}

bool job_has_ended(enum job_state state)
{
    return state >= JOB_COMPLETED;
}

/* `range` is "1-9:2,12%4]": runs with a stride, and then how many may run at once. */
static bool range_holds(const char *range, unsigned long task)
{
    for (char *rest; isdigit((unsigned char)*range); range = rest + (*rest == ',')) {
        const unsigned long first = strtoul(range, &rest, 10);
        const unsigned long last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;
        const unsigned long stride = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 1;

        if (task >= first && task <= last && stride && (task - first) % stride == 0)
            return true;
    }
    return false;
}

bool job_answers_to(const struct job_record *job, const char *id)
{
    const size_t digits = strspn(job->id, DIGITS);

    if (same_text(job->id, id) || same_text(job->raw_id, id))
        return true;
    if (strncmp(job->id, id, digits) != 0)
        return false;
    return !id[digits] || (id[digits] == '_' && starts_with(job->id + digits, "_[") &&
                           range_holds(job->id + digits + 2, strtoul(id + digits + 1, NULL, 10)));
}

bool jobs_share_array(const struct job_record *a, const struct job_record *b)
{
    const size_t digits = strspn(a->id, DIGITS);

    return a->id[digits] == '_' && !strncmp(a->id, b->id, digits + 1) && same_text(a->cluster, b->cluster);
}

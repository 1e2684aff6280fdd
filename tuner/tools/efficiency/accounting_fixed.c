/* sacct's default layout. The rule under the headings shows the columns, and a '+' ends a value that did not
 * fit. */
#include "tuner/tools/efficiency/accounting_forms.h"

#include "tuner/format/rows.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MARGIN "> \t"

bool fixed_header_read(const char *text, const char *next, struct listing_header *header)
{
    const size_t rule_length = strcspn(next, "\r\n");
    struct listing_header found = { .separator = ' ', .rule = next };
    struct strlist widths = { 0 };

    if (!strcasestr(text, "JobID") || strspn(next, MARGIN "-") != rule_length)
        return false;
    char *rule = xstrndup(next, rule_length);
    strlist_split(&widths, rule, MARGIN);
    strlist_split(&found.headings, text, MARGIN);
    const bool is_header =
        widths.count > 1 && widths.count == found.headings.count && listing_header_id(&found) < widths.count;
    strlist_clear(is_header ? &header->headings : &found.headings);
    if (is_header)
        *header = found;
    strlist_clear(&widths);
    free(rule);
    return is_header;
}

/* False if the values are not under their rule. A value that the line's end cuts off has lost its alignment.
 */
static bool fields_cut(const struct listing_header *header, const char *text, struct strlist *fields)
{
    static const char *const words[] = { "JobID", "JobIDRaw", "State", "JobName", NULL };
    const size_t length = strlen(text);
    size_t end = 0;

    for (size_t column = 0; column < header->headings.count; column++) {
        size_t start = end + strspn(header->rule + end, MARGIN);

        end = start + strspn(header->rule + start, "-");
        size_t stop = end < length ? end : length;
        start = start < stop ? start + strspn(text + start, " ") : stop;
        while (stop > start && text[stop - 1] == ' ')
            stop--;
        strlist_take(fields, xstrndup(start < stop ? text + start : "", start < stop ? stop - start : 0));
        if (end < length
                ? text[end] != ' '
                : end > length && start < stop && !field_is_one_of(header->headings.items[column], words))
            return false;
    }
    return end >= length || !text[end + strspn(text + end, " ")];
}

/* Keeps what is whole of a value that ends in '+'. False if a figure or the job's id is lost. */
static bool cut_value_mend(const char *heading, char *value, const char *name)
{
    static const char *const figures[] = { "Elapsed",  "ElapsedRaw", "Timelimit", "TimelimitRaw",
                                           "TotalCPU", "UserCPU",    "SystemCPU", "AllocCPUS",
                                           "NCPUS",    "ReqCPUS",    "NNodes",    "AllocNodes",
                                           "NTasks",   "ReqMem",     "MaxRSS",    NULL };
    char *last = value + strlen(value) - 1;

    if (strcasestr(heading, "TRES"))
        *(strrchr(value, ',') ? strrchr(value, ',') : value) = '\0';
    else if (starts_with(value, "Partition") && field_is_one_of(heading, figures))
        *value = '\0';
    else if (strncasecmp(heading, "JobID", strlen("JobID")) != 0)
        return !field_is_one_of(heading, figures);
    else if (last > value && last[-1] == '.' && name) /* only the name tells the script from a step of srun */
        *last = starts_with(name, "batch") || starts_with(name, "extern") || starts_with(name, "interact")
                    ? *name
                    : '0';
    else
        return strchr(value, '[') || (strchr(value, '.') && last[-1] != '.');
    return true;
}

static bool has_job_id(const struct listing_header *header, const char *text)
{
    const char *first = text + strspn(text, MARGIN);

    if (!listing_header_id(header))
        return isdigit((unsigned char)*first);
    return *first != '#' && strpbrk(text, "0123456789");
}

int fixed_line_read(const struct listing_header *header, const char *text, size_t line_number,
                    struct accounting *records, struct error *err)
{
    const size_t name = listing_header_find(header, "JobName");
    struct strlist fields = { 0 };
    int rc = 0;

    if (!has_job_id(header, text))
        return 0;
    if (!fields_cut(header, text, &fields))
        rc = fail_input(
            err, "the values are not under their headings: the line is cut short or wrapped, or has lost its "
                 "spacing. Save the listing again, with sacct -P");
    for (size_t i = 0; !rc && i < fields.count; i++) {
        const char *heading = header->headings.items[i];
        char *value = fields.items[i];

        if (*value && value[strlen(value) - 1] == '+' &&
            !cut_value_mend(heading, value, name < fields.count ? fields.items[name] : NULL))
            rc = fail_input(
                err, "sacct has cut %s short, to \"%.100s\"; save the listing again, with -P or %s%%30",
                heading, value, heading);
    }
    if (!rc)
        rc = listing_row_add(header, &fields, line_number, records, err);
    strlist_clear(&fields);
    return rc;
}

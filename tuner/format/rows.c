#include "tuner/format/rows.h"

#include <string.h>
#include <strings.h>

#include "common/memory.h"

#define NO_BREAK_SPACE "\u00a0"
#define NARROW_SPACE "\u202f"

enum { LONGEST_LINE_BYTES = 1 << 20 };

static size_t blank_length(const char *at)
{
    return *at == ' ' || *at == '\t'         ? 1
           : starts_with(at, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE)
           : starts_with(at, NARROW_SPACE)   ? strlen(NARROW_SPACE)
                                             : 0;
}

static bool ends_line(char c)
{
    return !c || c == '\n' || c == '\r';
}

static bool ends_field(const struct row_reader *reader, char c)
{
    return ends_line(c) || c == reader->separator || (reader->separator == ' ' && c == '\t');
}

/* Where the field ends, if quotes enclose all of it; or NULL. Any other quote is text, as in a job's name,
 * and must not swallow what follows. */
static const char *quoted_end(const struct row_reader *reader, const char *start)
{
    const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;

    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    if (!quote)
        return NULL;
    const char *end = quote + 1;
    while (!ends_field(reader, *end) && blank_length(end))
        end += blank_length(end);
    return ends_field(reader, *end) ? end : NULL;
}

/* Each blank or line break becomes a space, and those at the ends go. */
static char *field_copy(const char *at, const char *end, bool is_quoted)
{
    char *field = xcalloc((size_t)(end - at) + 1, 1), *to = field;

    while (at < end) {
        const size_t blank = ends_line(*at) ? 1 : blank_length(at);

        if (!blank)
            *to++ = *at;
        else if (to > field)
            *to++ = ' ';
        at += blank ? blank : is_quoted && *at == '"' ? 2 : 1;
    }
    while (to > field && to[-1] == ' ')
        *--to = '\0';
    return field;
}

static char *field_read(struct row_reader *reader, size_t inner_separators)
{
    const char *start = reader->at;

    while (blank_length(start) && (*start != reader->separator || *start == ' '))
        start += blank_length(start);
    const char *end = inner_separators ? NULL : quoted_end(reader, start);
    if (end) {
        for (const char *c = start; c < end; c++)
            reader->lines_read += *c == '\n';
        reader->at = end;
        return field_copy(start + 1, memrchr(start, '"', (size_t)(end - start)), true);
    }
    for (end = start; !ends_line(*end); end++)
        if (ends_field(reader, *end) && !inner_separators--)
            break;
    reader->at = end;
    return field_copy(start, end, false);
}

bool row_read(struct row_reader *reader, struct strlist *fields)
{
    char ending;

    strlist_clear(fields);
    if (!*reader->at)
        return false;
    reader->line = ++reader->lines_read;
    do {
        const size_t column = fields->count;

        strlist_take(fields, field_read(reader, column < reader->inner_count ? reader->inner[column] : 0));
        ending = *reader->at;
        reader->at += ending == '\r' && reader->at[1] == '\n' ? 2 : ending != '\0';
    } while (!ends_line(ending));
    return true;
}

void row_trim(struct strlist *fields, size_t least)
{
    while (fields->count > least && !*fields->items[fields->count - 1])
        strlist_remove(fields, fields->count - 1);
}

bool field_is_one_of(const char *field, const char *const *words)
{
    while (*words && strcasecmp(field, *words) != 0)
        words++;
    return *words != NULL;
}

bool row_is_sum(const struct strlist *fields)
{
    static const char *const labels[] = { "total", "totals", "sum", "average", "mean", NULL };
    size_t first = 0;

    while (first < fields->count && !*fields->items[first])
        first++;
    return first < fields->count && field_is_one_of(fields->items[first], labels);
}

const char *line_next(const char *text)
{
    const char *end = text + strcspn(text, "\r\n");

    return end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
}

int lines_check(const char *text, size_t most_lines, struct error *err)
{
    for (size_t number = 1; *text; number++) {
        const size_t length = strcspn(text, "\r\n");

        if (number > most_lines)
            return fail_input(err, "it has more lines than the limit of %zu; split it", most_lines);
        if (length > LONGEST_LINE_BYTES)
            return fail_input(err, "line %zu is longer than the limit of 1 MiB; delete it", number);
        text = line_next(text);
    }
    return 0;
}

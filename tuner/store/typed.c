#include "tuner/store/typed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\u00a0"
#define NARROW_SPACE "\u202f"
#define SHORTEST_TIME_S 1e-12
#define LONGEST_TIME_S 1e9
enum { GROUP = 3 };

static size_t space_length(const char *at)
{
    return *at == ' ' || *at == '\t'         ? 1
           : starts_with(at, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE)
           : starts_with(at, NARROW_SPACE)   ? strlen(NARROW_SPACE)
                                             : 0;
}

static bool ends_field(const struct row_reader *reader, char c)
{
    return !c || c == '\n' || c == '\r' || c == reader->separator || (reader->separator == ' ' && c == '\t');
}

static char *field_read(struct row_reader *reader)
{
    const char *at = reader->at;
    struct text text;
    FILE *out = text_open(&text);

    while (space_length(at) && (*at != reader->separator || *at == ' '))
        at += space_length(at);
    /* A quote that is never closed is text, or it would swallow the rest of the file. */
    if (*at == '"' && strchr(at + 1, '"')) {
        for (at++; *at && (*at != '"' || *++at == '"'); at++) {
            reader->lines_read += *at == '\n';
            fputc(*at == '\n' || *at == '\r' ? ' ' : *at, out);
        }
    }
    for (; !ends_field(reader, *at); at += space_length(at) ? space_length(at) : 1)
        fputc(space_length(at) ? ' ' : *at, out);
    reader->at = at;
    char *field = text_close(&text);
    for (size_t length = strlen(field); length && field[length - 1] == ' ';)
        field[--length] = '\0';
    return field;
}

bool row_read(struct row_reader *reader, struct strlist *fields)
{
    char ending;

    strlist_clear(fields);
    if (!*reader->at)
        return false;
    reader->line = ++reader->lines_read;
    do {
        strlist_take(fields, field_read(reader));
        ending = *reader->at;
        reader->at += ending == '\r' && reader->at[1] == '\n' ? 2 : ending != '\0';
    } while (ending && ending != '\n' && ending != '\r');
    while (fields->count && !*fields->items[fields->count - 1])
        strlist_remove(fields, fields->count - 1);
    return true;
}

/* The length of the digits and marks with which the text starts. */
static size_t numeral_length(const char *text)
{
    size_t length = strspn(text, DIGITS ".,");

    while (length && (text[length] == ' ' || text[length] == '\'') &&
           strspn(text + length + 1, DIGITS) == GROUP)
        length += 1 + strspn(text + length + 1, DIGITS ".,");
    return length;
}

enum decimal_mark decimal_mark_shown(const char *text)
{
    const size_t length = numeral_length(text), whole = strspn(text, DIGITS);
    const char *last = NULL;

    for (const char *c = text; c < text + length; c++)
        last = *c == '.' || *c == ',' ? c : last;
    if (!last || (*text != '0' && whole && whole <= GROUP && last == text + whole &&
                  length == whole + 1 + GROUP && tolower((unsigned char)text[length]) != 'e'))
        return DECIMAL_UNKNOWN;
    const bool is_repeated = strchr(text, *last) != last;
    return (*last == '.') != is_repeated ? DECIMAL_POINT : DECIMAL_COMMA;
}

/* The text with a decimal point and nothing between thousands, for the caller to free. NULL if ambiguous. */
static char *numeral_plain(const char *text, enum decimal_mark mark, struct error *err)
{
    const enum decimal_mark shown = decimal_mark_shown(text);
    const size_t length = numeral_length(text);

    mark = shown == DECIMAL_UNKNOWN ? mark : shown;
    if (mark == DECIMAL_UNKNOWN && strcspn(text, ".,") < length) {
        fail_input(err,
                   "the mark in \"%.40s\" may be decimal or between thousands; give --decimal point or "
                   "--decimal comma",
                   text);
        return NULL;
    }
    char *plain = xstrdup(text), *end = plain;
    for (const char *c = text; *c; c++) {
        const bool is_decimal =
            *c == (mark == DECIMAL_COMMA ? ',' : '.') || (*c == ',' && c >= text + length);

        if (is_decimal)
            *end++ = '.';
        else if (c >= text + length || isdigit((unsigned char)*c) || strspn(c + 1, DIGITS) != GROUP)
            *end++ = *c;
    }
    *end = '\0';
    return plain;
}

/* NAN unless it starts with a decimal number. */
static double number_read(const char *plain, const char **rest)
{
    char *end;
    const double value = strtod(plain, &end);

    *rest = end + strspn(end, " ");
    return end > plain && *plain != '-' && strspn(plain, DIGITS ".eE+-") >= (size_t)(end - plain) ? value
                                                                                                  : NAN;
}

int typed_count(const char *text, enum decimal_mark mark, int most, int *count, struct error *err)
{
    static const char *const nouns[] = { "",       "core",    "cores", "node", "nodes", "rank", "ranks",
                                         "thread", "threads", "CPU",   "CPUs", "GPU",   "GPUs", NULL };
    const char *last = text + strcspn(text, ".,"), *rest;

    /* No count has a fraction, so "1,024" is in no doubt. */
    if (*last && strspn(last + 1, "0") < GROUP)
        mark = *last == '.' ? DECIMAL_COMMA : DECIMAL_POINT;
    char *plain = numeral_plain(text, mark, err);
    if (!plain)
        return -1;
    const double value = number_read(plain, &rest);
    const bool is_count = value <= most && value == floor(value) && is_one_of(rest, nouns);

    free(plain);
    if (!is_count)
        return fail_input(err, "\"%.40s\" is not a whole number from 1 to %d", text, most);
    *count = (int)value;
    return 0;
}

/* Two fields with a fraction are minutes and seconds, as time(1) and sacct print them. */
static int clock_read(const char *text, double *seconds, struct error *err)
{
    static const double weights[] = { 3600, 60, 1 };
    const bool has_hours = strchr(text, ':') != strrchr(text, ':');
    const char *at = text + strspn(text, DIGITS);
    char *end;

    if (!has_hours && !strpbrk(text, ".,"))
        return fail_input(err, "\"%.40s\" may be hours and minutes, or minutes and seconds; write H:MM:SS",
                          text);
    const bool has_days = at > text && *at == '-' && has_hours;
    *seconds = has_days ? 86400 * strtod(text, NULL) : 0;
    at = has_days ? at + 1 : text;
    for (size_t i = !has_hours; i < COUNT_OF(weights); i++, at = end + 1) {
        const bool is_last = i + 1 == COUNT_OF(weights);
        const size_t length = strspn(at, is_last ? DIGITS "." : DIGITS);
        const double value = strtod(at, &end);

        if (!length || end != at + length || *end != (is_last ? '\0' : ':') ||
            (i > !has_hours && value >= 60))
            return fail_input(err, "\"%.40s\" is not a time; write seconds or [D-]HH:MM:SS", text);
        *seconds += weights[i] * value;
    }
    return 0;
}

int typed_seconds(const char *text, enum decimal_mark mark, double unit_s, double *seconds, struct error *err)
{
    char *plain = numeral_plain(text, mark, err);
    const char *rest;
    int rc = 0;

    if (!plain)
        return -1;
    const double value = number_read(plain, &rest);
    if (strchr(plain, ':'))
        rc = clock_read(plain, seconds, err);
    else if (!isnan(value) && (!*rest || (value == 0 && !strpbrk(rest, DIGITS))))
        *seconds = value * unit_s;
    else if (duration_parse(plain, seconds, err))
        rc = fail_input(err, "\"%.40s\" is not a time; write seconds or [D-]HH:MM:SS", text);
    free(plain);
    if (!rc && *seconds != 0 && !(*seconds >= SHORTEST_TIME_S && *seconds <= LONGEST_TIME_S))
        return fail_input(err, "\"%.40s\" is out of the range of times", text);
    return rc;
}

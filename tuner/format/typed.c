#include "tuner/format/typed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/strlist.h"
#include "common/units.h"

#define DIGITS "0123456789"
#define SHORTEST_TIME_S 1e-12
#define LONGEST_TIME_S 1e9
#define LONGEST_CLOCK_S 1e13 /* CPU time is summed over cores */
enum { GROUP = 3 };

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

int typed_number(const char *text, enum decimal_mark mark, const char *units, double *number,
                 struct error *err)
{
    char *plain = numeral_plain(text, mark, err);
    const char *rest;

    if (!plain)
        return -1;
    const double value = number_read(plain, &rest);
    const bool is_number =
        isfinite(value) && (!units || !*rest || (strlen(rest) > 1 && strcasestr(units, rest)));

    free(plain);
    if (!is_number)
        return fail_input(err, "\"%.40s\" is not a plain number", text);
    *number = value;
    return 0;
}

double clock_seconds(const char *text)
{
    const size_t day_digits = strspn(text, DIGITS);
    const bool has_days = day_digits && text[day_digits] == '-';
    const char *at = has_days ? text + day_digits + 1 : text;
    double seconds = 0;
    int fields = 0;

    for (bool more = true; more; fields++) {
        const size_t length = strspn(at, strchr(at, ':') ? DIGITS : DIGITS ".");
        char *end;
        const double part = strtod(at, &end);

        more = *end == ':';
        if (!length || end != at + length || (*end && !more) || (fields && part >= 60))
            return NAN;
        seconds = 60 * seconds + part;
        at = end + 1;
    }
    seconds += has_days ? 86400 * strtod(text, NULL) : 0;
    return (fields == 3 || (fields == 2 && !has_days)) && seconds < LONGEST_CLOCK_S ? seconds : NAN;
}

bool clock_is_ambiguous(const char *text)
{
    return strchr(text, ':') && strchr(text, ':') == strrchr(text, ':') && !strchr(text, '.');
}

int typed_seconds(const char *text, enum decimal_mark mark, double unit_s, double *seconds, struct error *err)
{
    char *plain = numeral_plain(text, mark, err);
    const char *rest;
    int rc = 0;

    if (!plain)
        return -1;
    const double value = number_read(plain, &rest);
    if (clock_is_ambiguous(plain))
        rc = fail_input(err, "\"%.40s\" may be hours and minutes, or minutes and seconds; write H:MM:SS",
                        text);
    else if (!isnan(clock_seconds(plain)))
        *seconds = clock_seconds(plain);
    else if (!isnan(value) && (!*rest || (value == 0 && !strpbrk(rest, DIGITS ":"))))
        *seconds = value * unit_s;
    else if (strchr(plain, ':') || duration_parse(plain, seconds, err))
        rc = fail_input(err, "\"%.40s\" is not a time; write seconds or [D-]HH:MM:SS", text);
    free(plain);
    if (!rc && *seconds != 0 && !(*seconds >= SHORTEST_TIME_S && *seconds <= LONGEST_TIME_S))
        return fail_input(err, "\"%.40s\" is out of the range of times", text);
    return rc;
}

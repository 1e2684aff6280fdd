#include "common/units.h"

#include "common/strlist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LONGEST_DURATION_S (366 * 86400.0)

struct unit {
    const char *spellings[6];
    double factor;
};

static const struct unit byte_units[] = {
    { { "", "B", "bytes" }, 1 },
    { { "K", "KB", "KiB" }, 0x1p10 },
    { { "M", "MB", "MiB" }, 0x1p20 },
    { { "G", "GB", "GiB" }, 0x1p30 },
    { { NULL }, 0 },
};

static const struct unit time_units[] = {
    { { "us" }, 1e-6 },
    { { "ms" }, 1e-3 },
    { { "s", "sec", "secs", "second", "seconds" }, 1 },
    { { "m", "min", "mins", "minute", "minutes" }, 60 },
    { { "h", "hr", "hrs", "hour", "hours" }, 3600 },
    { { "d", "day", "days" }, 86400 },
    { { NULL }, 0 },
};

/* Reads a plain decimal number and its unit, and moves `text` past them. NAN if there is none. */
static double quantity_read(const char **text, const struct unit *units)
{
    const char *number = *text + strspn(*text, " ");
    const size_t number_length = strspn(number, DIGITS ".");
    const char *name = number + number_length + strspn(number + number_length, " ");
    const size_t name_length = strcspn(name, DIGITS " ");
    char *end;
    const double value = strtod(number, &end);

    if (!number_length || end != number + number_length)
        return NAN;
    *text = name + name_length + strspn(name + name_length, " ");
    for (; units->factor > 0; units++)
        for (const char *const *spelling = units->spellings; *spelling; spelling++)
            if (strlen(*spelling) == name_length && !strncasecmp(*spelling, name, name_length))
                return value * units->factor;
    return NAN;
}

int bytes_parse(const char *text, size_t *bytes, struct error *err)
{
    const char *rest = text;
    const double value = quantity_read(&rest, byte_units);

    if (isnan(value) || *rest || value != floor(value) || value > 0x1p53)
        return fail_input(err, "\"%.200s\" is not a size; write whole bytes, as in 512, 64K or 4M", text);
    *bytes = (size_t)value;
    return 0;
}

/* Slurm's [D-]H:MM:SS. Two fields are refused: people mean H:MM by them as often as M:SS. */
static double clock_read(const char *text)
{
    static const struct {
        char ending;
        double seconds;
    } fields[] = { { '-', 86400 }, { ':', 3600 }, { ':', 60 }, { '\0', 1 } };
    double seconds = 0;

    for (size_t i = strchr(text, '-') ? 0 : 1; i < COUNT_OF(fields); i++) {
        const size_t digits = strspn(text, DIGITS);

        if (!digits || text[digits] != fields[i].ending)
            return NAN;
        seconds += strtod(text, NULL) * fields[i].seconds;
        text += digits + 1;
    }
    return seconds;
}

int duration_parse(const char *text, double *seconds, struct error *err)
{
    static const struct unit bare_seconds[] = { { { "" }, 1 }, { { NULL }, 0 } };
    const char *rest = text;
    double total = quantity_read(&rest, bare_seconds);

    if (strchr(text, ':'))
        total = clock_read(text);
    else if (isnan(total) || *rest)
        for (total = 0, rest = text; *rest && !isnan(total);)
            total += quantity_read(&rest, time_units);
    if (total > LONGEST_DURATION_S)
        return fail_input(err, "\"%.200s\" is not a duration within the limit of 366 days", text);
    if (!(total > 0))
        return fail_input(err, "\"%.200s\" is not a duration; write one such as 90s, 30m, 1h30m or 1:30:00",
                          text);
    *seconds = total;
    return 0;
}

void sizes_add(struct sizes *sizes, size_t bytes)
{
    size_t at = sizes->count;

    while (at && sizes->items[at - 1] > bytes)
        at--;
    if (at && sizes->items[at - 1] == bytes)
        return;
    (void)ARRAY_APPEND(*sizes);
    memmove(&sizes->items[at + 1], &sizes->items[at], (sizes->count - 1 - at) * sizeof *sizes->items);
    sizes->items[at] = bytes;
}

static int range_parse(char *text, struct sizes *sizes, struct error *err)
{
    char *colon = strchr(text, ':');
    size_t first = 0, last = 0;

    if (colon)
        *colon = '\0';
    if (bytes_parse(text, &first, err) || bytes_parse(colon ? colon + 1 : text, &last, err))
        return -1;
    if (first > last)
        return fail_input(err, "the range %s:%s runs backwards; put the smaller size first", text,
                          colon ? colon + 1 : text);
    if (last > LARGEST_SIZE_BYTES)
        return fail_input(err, "%s is above the largest message size, %s", bytes_format(last).text,
                          bytes_format(LARGEST_SIZE_BYTES).text);
    for (size_t bytes = first; bytes <= last; bytes = bytes ? 2 * bytes : 1)
        sizes_add(sizes, bytes);
    if (sizes->count > MOST_SIZES)
        return fail_input(err, "more than %d sizes", MOST_SIZES);
    return 0;
}

/* Three digits that would more likely end a larger number than be a size of their own. */
static bool looks_like_thousands(const char *group)
{
    return strspn(group, DIGITS) == 3 && !starts_with(group, "128") && !starts_with(group, "256") &&
           !starts_with(group, "512");
}

static bool may_group_thousands(const char *text, const char *comma)
{
    const char *number = comma;

    while (number > text && strchr(DIGITS, number[-1]))
        number--;
    return number < comma && looks_like_thousands(comma + 1) && (comma - number <= 3 || comma[1] == '0');
}

int sizes_parse(const char *text, struct sizes *sizes, struct error *err)
{
    struct strlist ranges = { 0 };
    int rc = 0;

    strlist_split(&ranges, text, ",;");
    if (!ranges.count)
        rc = fail_input(err, "no sizes given; write a range such as 8:1M, or a list such as 8,64K");
    for (const char *comma = strchr(text, ','); comma && !rc; comma = strchr(comma + 1, ','))
        if (may_group_thousands(text, comma))
            rc = fail_input(err,
                            "\"%.200s\" is ambiguous: a comma may separate sizes or thousands. Put a space "
                            "after it between sizes, and leave it out between thousands",
                            text);
    for (size_t i = 0; i < ranges.count && !rc; i++)
        rc = range_parse(ranges.items[i], sizes, err);
    strlist_clear(&ranges);
    return rc;
}

/* "64K", in the largest unit that divides it. */
static struct short_text size_abbreviate(size_t bytes)
{
    const struct unit *unit = byte_units;
    struct short_text out;

    while (bytes && bytes % 1024 == 0 && unit[1].factor > 0) {
        bytes /= 1024;
        unit++;
    }
    snprintf(out.text, sizeof out.text, "%zu%s", bytes, unit->spellings[0]);
    return out;
}

char *sizes_text(const struct sizes *sizes)
{
    struct text text;
    FILE *out = text_open(&text);

    for (size_t first = 0, last = 0; first < sizes->count; first = ++last) {
        while (last + 1 < sizes->count && sizes->items[last + 1] == 2 * sizes->items[last])
            last++;
        const struct short_text low = size_abbreviate(sizes->items[first]);
        fprintf(out, "%s%s", !first ? "" : looks_like_thousands(low.text) ? ", " : ",", low.text);
        if (last > first)
            fprintf(out, ":%s", size_abbreviate(sizes->items[last]).text);
    }
    return text_close(&text);
}

void sizes_clear(struct sizes *sizes)
{
    free(sizes->items);
    *sizes = (struct sizes){ 0 };
}

struct short_text bytes_format(size_t bytes)
{
    static const char *const names[] = { "B", "KiB", "MiB", "GiB" };
    struct short_text out;
    size_t unit = 0, factor = 1;

    while (unit + 1 < COUNT_OF(names) && bytes >= factor * 1024 && bytes % (factor * 512) == 0) {
        factor *= 1024;
        unit++;
    }
    snprintf(out.text, sizeof out.text, "%zu%s %s", bytes / factor, bytes % factor ? ".5" : "", names[unit]);
    return out;
}

bool size_range_holds(struct size_range range, size_t bytes)
{
    return bytes >= range.min_bytes && bytes <= range.max_bytes;
}

struct size_range size_range_join(struct size_range a, struct size_range b)
{
    return (struct size_range){ a.min_bytes < b.min_bytes ? a.min_bytes : b.min_bytes,
                                a.max_bytes > b.max_bytes ? a.max_bytes : b.max_bytes };
}

bool size_range_is_all(struct size_range range)
{
    return !range.min_bytes && range.max_bytes == NO_UPPER_SIZE;
}

struct short_text size_range_format(struct size_range range)
{
    const bool over = range.min_bytes > 8 && range.min_bytes % 8 == 1 && range.min_bytes < range.max_bytes;
    const struct short_text low = bytes_format(range.min_bytes - over), high = bytes_format(range.max_bytes);
    struct short_text out = { "all sizes" };

    if (range.min_bytes == range.max_bytes)
        return low;
    if (range.min_bytes && range.max_bytes == NO_UPPER_SIZE)
        snprintf(out.text, sizeof out.text, "%s %.24s", over ? "over" : "from", low.text);
    else if (range.min_bytes)
        snprintf(out.text, sizeof out.text, "%s%.24s to %.24s", over ? "over " : "", low.text, high.text);
    else if (range.max_bytes != NO_UPPER_SIZE)
        snprintf(out.text, sizeof out.text, "up to %.24s", high.text);
    return out;
}

struct short_text duration_format(double seconds)
{
    struct short_text out;
    const long whole = lround(seconds), minutes = (whole + 30) / 60;

    if (seconds < 9.95)
        snprintf(out.text, sizeof out.text, "%.2g s", fabs(seconds) < 1e-4 ? 0 : seconds); /* no exponent */
    else if (whole < 120)
        snprintf(out.text, sizeof out.text, "%ld s", whole);
    else if (whole < 600 && whole % 60)
        snprintf(out.text, sizeof out.text, "%ld min %ld s", whole / 60, whole % 60);
    else if (minutes < 120)
        snprintf(out.text, sizeof out.text, "%ld min", minutes);
    else
        snprintf(out.text, sizeof out.text, "%ld h %ld min", minutes / 60, minutes % 60);
    return out;
}

struct short_text slurm_time_format(double seconds)
{
    struct short_text out;
    const long long whole = llround(seconds), days = whole / 86400;
    const int lead = days ? snprintf(out.text, sizeof out.text, "%lld-", days) : 0;

    snprintf(out.text + lead, sizeof out.text - (size_t)lead, "%02lld:%02lld:%02lld", whole / 3600 % 24,
             whole / 60 % 60, whole % 60);
    return out;
}

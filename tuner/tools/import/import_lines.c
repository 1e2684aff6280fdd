#include "tuner/tools/import/import_lines.h"

#include "tuner/format/rows.h"
#include "tuner/model/shape.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { MOST_DIGITS = 12, LONGEST_LABEL = 100 };

/* Of Hydra's "[0] " or Open MPI's "[1,0]<stdout>:", which also come in mid-line. Only rank 0 prints
 * results, so other ranks keep their labels and are never read as rows. */
static size_t label_length(const char *at)
{
    static const char ending[] = ",0]<stdout>:";

    if (*at != '[')
        return 0;
    if (starts_with(at, "[0]"))
        return strlen("[0]");
    const char *end = memchr(at, ']', strnlen(at, LONGEST_LABEL));
    return end && end - at > 2 && starts_with(end - 2, ending) ? (size_t)(end - 2 - at) + strlen(ending) : 0;
}

/* Of what terminals, editors and web pages put between words. */
static size_t blank_length(const char *at)
{
    static const char *const blanks[] = {
        " ",     "\t",     "\f",  "\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b", "&nbsp;", "&#160;",  "<br>",
        "<br/>", "<br />", "<p>", "</p>",     "<pre>",        "</pre>",       "<code>", "</code>", "```"
    };

    if (isalnum((unsigned char)*at))
        return 0;
    if (starts_with(at, "\033[")) {
        const size_t length = 2 + strspn(at + 2, DIGITS ";");

        return at[length] == 'm' ? length + 1 : 0;
    }
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (starts_with(at, blanks[i]))
            return strlen(blanks[i]);
    return label_length(at);
}

static void blanks_squeeze(char *line)
{
    char *out = line;

    for (const char *at = line; *at;) {
        const size_t blank = blank_length(at);

        if (!blank)
            *out++ = *at++;
        else if (out > line && out[-1] != ' ')
            *out++ = ' ';
        at += blank;
    }
    out[out > line && out[-1] == ' ' ? -1 : 0] = '\0';
}

/* Of "0: ". */
static size_t rank_label_length(const char *at)
{
    const size_t zeroes = strspn(at, "0");

    return zeroes && at[zeroes] == ':' && (!at[zeroes + 1] || at[zeroes + 1] == ' ') ? zeroes + 1 : 0;
}

/* Past a mail's quotation marks and the label for rank 0, with or without its host. */
static const char *margin_skip(const char *line)
{
    line += strspn(line, "> ");
    const char *second =
        isalnum((unsigned char)*line) && !text_after(line, "Group ") ? strchr(line, ' ') : NULL;
    if (second && rank_label_length(second + 1))
        line = second + 1;
    line += rank_label_length(line);
    return line + strspn(line, " ");
}

/* Where someone has left rows out: "...", "[...]", "<snip>". */
static bool is_ellipsis(const char *line)
{
    static const char dots[] = ". []()<>\xe2\x80\xa6\x8b\xae"; /* with U+2026 and U+22EE */

    line += strspn(line, dots);
    line += text_after(line, "snip") ? strlen("snip") : 0;
    return !line[strspn(line, dots)];
}

struct log_lines log_lines_split(char *text)
{
    struct log_lines lines = { 0 };

    for (size_t number = 1; *text; number++) {
        char *line = text;

        text += line_next(text) - text;
        line[strcspn(line, "\r\n")] = '\0';
        blanks_squeeze(line);
        const char *start = margin_skip(line);
        if (*start && !is_ellipsis(start))
            *ARRAY_APPEND(lines) =
                (struct log_line){ number, start + strspn(start, "# "), *start == '#', false };
    }
    return lines;
}

const char *text_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return strncasecmp(text, prefix, length) != 0 ? NULL : text + length + strspn(text + length, " :");
}

struct name name_of_part(const char *text, size_t length)
{
    struct name name = { "" };

    for (size_t i = 0; i < length && i < LONGEST_NAME && text[i]; i++)
        name.text[i] = isalnum((unsigned char)text[i]) ? (char)tolower((unsigned char)text[i]) : '_';
    for (size_t end = strlen(name.text); end && name.text[end - 1] == '_'; end--)
        name.text[end - 1] = '\0';
    return name;
}

struct name name_of(const char *text)
{
    return name_of_part(text, LONGEST_NAME);
}

int leading_count(const char *text)
{
    const long count = text ? strtol(text, NULL, 10) : 0;

    return count > 0 && count <= MOST_RANKS ? (int)count : 0;
}

bool word_as_whole(const char *word, size_t *value)
{
    const size_t digits = strspn(word, DIGITS);

    if (!digits || digits > MOST_DIGITS || word[digits])
        return false;
    *value = (size_t)strtoull(word, NULL, 10);
    return true;
}

bool word_as_figure(const char *word, double *value)
{
    const size_t digits = strspn(word, DIGITS);
    const size_t decimals = word[digits] == '.' ? strspn(word + digits + 1, DIGITS) : 0;

    if (!digits || digits > MOST_DIGITS || decimals < 2 || decimals > MOST_DIGITS ||
        word[digits + 1 + decimals])
        return false;
    *value = strtod(word, NULL);
    return true;
}

void row_drop_remark(struct strlist *words, size_t columns)
{
    /* These would change what the figure before them means. */
    static const char units[] =
        "?([[(])@(?([nm]|nano|milli)s?(ec?(ond)?(s))|[kKgGT][bB]|[KMGT]iB|Mb|[kKMGT]@(bit|Bit)?(s)|"
        "[kKGT][bB]yte?(s)|[kKGT][bB]ps|Mbps)?(/s?(ec))*([]),.!])";
    size_t end = columns;

    while (end < words->count && (!words->items[end][strspn(words->items[end], DIGITS ".,")] ||
                                  text_after(words->items[end], "Fail")))
        end++;
    while (end < words->count && fnmatch(units, words->items[end], FNM_EXTMATCH) != 0)
        strlist_remove(words, words->count - 1);
}

bool line_is_numeric(const struct log_line *line)
{
    const size_t length = strspn(line->text, DIGITS ".,");

    return !line->is_comment && isdigit((unsigned char)*line->text) &&
           (!line->text[length] || line->text[length] == ' ');
}

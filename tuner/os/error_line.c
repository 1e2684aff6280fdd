#include "tuner/os/error_line.h"

#include "common/memory.h"
#include "common/strlist.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 300 };

/* Earlier is better. */
enum tier { TIER_CAUSE, TIER_PLAIN, TIER_SYMPTOM, TIER_NOISE };

static bool mentions(const char *line, const char *const *words)
{
    while (*words && !strcasestr(line, *words))
        words++;
    return *words != NULL;
}

static enum tier tier_of(const char *line)
{
    static const char *const noise[] = {
        "UCX  INFO",
        "UCX  DIAG",
        "UCX  WARN",
        "BAD TERMINATION",
        "RUNNING AT",
        "EXIT CODE:",
        "CLEANING UP",
        "YOU CAN IGNORE",
        "This typically",
        "Please see the FAQ",
        "Ctrl-C",
        "Primary job",
        "non-zero exit code",
        "backtrace",
        "--cfg=smpi/privatization",
        "warning:",
        "forcing job termination",
        "Job step aborted",
        "CANCELLED AT",
        "assert (!closed)",
        "callback returned error",
        "error waiting for",
        "PE 0: MPICH ",
        "PE 0:   ",
        NULL,
    };
    /* What launchers say once a rank has gone. */
    static const char *const symptoms[] = {
        "EXIT STRING",
        "KILLED BY SIGNAL",
        "exited on signal",
        "Exited with exit code",
        "died from signal",
        "exited with code",
        "Execution failed with",
        "[mpiexec@",
        "[proxy:",
        "srun: error:",
        NULL,
    };
    static const char *const launcher_causes[] = { "execvp error", "unrecognized", NULL };
    static const char *const causes[] = {
        "error",   "fatal", "assert",  "abort",           "cannot",        "not found",  "no such",
        "unable",  "fail",  "invalid", "mpituner-bench:", "caught signal", "/CRITICAL]", "segmentation fault",
        "what():", NULL,
    };
    bool has_letter = false;

    for (const char *c = line; *c; c++)
        has_letter |= isalpha((unsigned char)*c) != 0;
    if (!has_letter || mentions(line, noise))
        return TIER_NOISE;
    if (mentions(line, launcher_causes))
        return TIER_CAUSE;
    if (mentions(line, symptoms))
        return TIER_SYMPTOM;
    return mentions(line, causes) ? TIER_CAUSE : TIER_PLAIN;
}

static char *line_tidy(const char *line)
{
    const char *ucx = strstr(line, "UCX  ERROR"); /* after a time stamp and a source position */
    struct strlist words = { 0 };

    strlist_split(&words, ucx ? ucx : line + strspn(line, "= "), " \t\033\a\b");
    char *tidy = strlist_join(&words, " ");
    strlist_clear(&words);
    if (strlen(tidy) > LONGEST_LINE) {
        size_t cut = LONGEST_LINE - sizeof "...";

        while (cut && (tidy[cut] & 0xc0) == 0x80) /* not within a character */
            cut--;
        memcpy(tidy + cut, "...", sizeof "...");
    }
    return tidy;
}

/* MPICH ends a line with ", error stack:", and names the cause in the last of the frames below it:
 * "MPIR_Allreduce_impl(4570)....: User set collective algorithm is not usable". `lines` ends in NULL. */
static char *with_innermost_frame(char *const *lines)
{
    const char *stack = strstr(*lines, ", error stack:"), *cause = NULL;

    for (char *const *frame = lines + 1; stack && *frame; frame++) {
        const char *colon = *frame + strcspn(*frame, " :");

        if (*colon != ':' || colon == *frame || !strchr(".)", colon[-1]) || starts_with(*frame, "Abort("))
            break;
        if (colon[strspn(colon, ": ")])
            cause = colon;
    }
    return cause ? xformat("%.*s%s", (int)(stack - *lines), *lines, cause) : xstrdup(*lines);
}

/* Compilers and module systems can be set to use colour even in a log. The caller frees it. */
static char *without_colours(const char *output)
{
    char *plain = xstrdup(output), *end = plain;

    for (const char *c = output; *c; c++) {
        if (!starts_with(c, "\033[")) {
            *end++ = *c;
            continue;
        }
        c += 1 + strspn(c + 2, "0123456789;");
        c += isalpha((unsigned char)c[1]) != 0;
    }
    *end = '\0';
    return plain;
}

static void lines_read(const char *output, struct strlist *lines)
{
    char *plain = without_colours(output);

    strlist_split(lines, plain, "\r\n");
    free(plain);
}

/* NULL for NULL. */
static char *line_quote(char *const *line)
{
    char *whole = line ? with_innermost_frame(line) : NULL, *tidy = whole ? line_tidy(whole) : NULL;

    free(whole);
    return tidy;
}

char *error_line(const char *output)
{
    struct strlist lines = { 0 };
    char *const *best = NULL;
    enum tier best_tier = TIER_NOISE;

    lines_read(output, &lines);
    for (size_t i = 0; i < lines.count && best_tier != TIER_CAUSE; i++) {
        const enum tier tier = tier_of(lines.items[i]);

        if (tier < best_tier) {
            best = &lines.items[i];
            best_tier = tier;
        }
    }
    char *line = line_quote(best);
    strlist_clear(&lines);
    return line;
}

/* A solver's "L2 error", "error = 1.5e-07" or "0 failures" is a result, and no complaint. */
static enum tier application_tier_of(const char *line)
{
    static const char results[] =
        "\\<(l_?([0-9]|inf[a-z]*)|h1|rms|max|maximum|mean|rel|relative|abs|absolute|residual|energy|standard)"
        "[ ._-]*(norm[ _-]*)?errors?|errors?[ _-]*(norm|estimate|tolerance)"
        "|errors?[ :=]+([-+]?[0-9]*\\.[0-9]+(e[-+]?[0-9]+)?|0) *($|[,;])|\\<(0|no) (errors|failures|failed)";
    static regex_t pattern;
    static bool is_compiled;
    enum tier tier = tier_of(line);
    regmatch_t match;

    if (tier != TIER_CAUSE)
        return tier;
    char *rest = xstrdup(line);

    is_compiled = is_compiled || !regcomp(&pattern, results, REG_EXTENDED | REG_ICASE);
    for (char *at = rest; is_compiled && !regexec(&pattern, at, 1, &match, 0); at += match.rm_eo)
        memset(at + match.rm_so, 'x', (size_t)(match.rm_eo - match.rm_so));
    tier = tier_of(rest);
    free(rest);
    return tier;
}

char *application_error_line(const char *output)
{
    static const char *const crashes[] = {
        "Segmentation fault", "Bus error", "Floating point exception", "Illegal instruction", "Out Of Memory",
        "signal 11",          NULL
    };
    struct strlist lines = { 0 };
    char *const *cause = NULL, *const *crash = NULL, *const *last = NULL;

    lines_read(output, &lines);
    for (size_t i = 0; i < lines.count && !cause; i++) {
        const enum tier tier = application_tier_of(lines.items[i]);

        if (tier == TIER_CAUSE)
            cause = &lines.items[i];
        else if (tier == TIER_PLAIN)
            last = &lines.items[i];
        else if (tier == TIER_SYMPTOM && !crash && mentions(lines.items[i], crashes))
            crash = &lines.items[i];
    }
    char *quoted = line_quote(cause ? cause : crash ? crash : last);
    char *line = cause || crash ? xstrdup(quoted)
                 : last         ? xformat("no error message; its last line was: %s", quoted)
                                : error_line(output);
    free(quoted);
    strlist_clear(&lines);
    return line;
}

/* Process ids, ranks and times differ from run to run. The caller frees it. */
static char *without_digits(const char *line)
{
    char *kept = xstrdup(line), *end = kept;

    for (const char *c = line; *c; c++)
        if (!isdigit((unsigned char)*c))
            *end++ = *c;
    *end = '\0';
    return kept;
}

char *unusual_lines(const char *output, const char *healthy)
{
    struct strlist lines = { 0 }, usual = { 0 }, kept = { 0 };

    strlist_split(&lines, healthy, "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        strlist_take(&usual, without_digits(lines.items[i]));
    strlist_sort(&usual);
    strlist_clear(&lines);
    strlist_split(&lines, output, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *form = without_digits(lines.items[i]);

        if (!strlist_sorted_contains(&usual, form))
            strlist_add(&kept, lines.items[i]);
        free(form);
    }
    char *joined = strlist_join(&kept, "\n");
    strlist_clear(&lines);
    strlist_clear(&usual);
    strlist_clear(&kept);
    return joined;
}

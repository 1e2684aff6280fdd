#include "tuner/batch/commands.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/memory.h"
#include "tuner/os/environment.h"

/* Commands retry for about a minute while their server restarts. */
enum { ANSWER_TIMEOUT_S = 120, PING_TIMEOUT_S = 20 };

int command_run(struct process process, struct strlist *lines, struct error *err)
{
    const char *program = process.argv->items[0];
    struct process_result result = { 0 };
    struct strlist printed = { 0 };
    char *output;

    process.timeout_s = ANSWER_TIMEOUT_S;
    int rc = process_collect(&process, &result, &output, NULL, err);
    strlist_split(&printed, output, "\r\n");
    char *words = strlist_join(&printed, "; ");
    if (!rc && result.end == PROCESS_TIMED_OUT)
        rc = fail(err, "%s did not answer within %d s", program, ANSWER_TIMEOUT_S);
    else if (!rc && !process_succeeded(&result))
        rc = *words ? fail(err, "%.1500s", words) : fail(err, "%s failed and printed nothing", program);
    else if (!rc && result.printed_bytes > strlen(output))
        rc = fail(err, "%s printed more than the limit of %zu MiB", program, strlen(output) >> 20);
    if (!rc && lines)
        strlist_add_all(lines, &printed);
    free(words);
    free(output);
    strlist_clear(&printed);
    return rc;
}

int command_ask(const char *directory, const char *const *words, struct strlist *lines, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };

    do
        strlist_add(&argv, *words);
    while (*++words);
    environment_inherit(&environment);
    if (directory)
        environment_set(&environment, "PWD", directory);
    const int rc = command_run(
        (struct process){ .argv = &argv, .environment = &environment, .directory = directory }, lines, err);
    strlist_clear(&environment);
    strlist_clear(&argv);
    return rc;
}

bool command_answers(const char *line, const char *phrase)
{
    struct strlist argv = { 0 };
    struct error silent;
    char *answer = NULL;

    strlist_split(&argv, line, " ");
    const bool answers =
        !process_capture(&argv, NULL, PING_TIMEOUT_S, &answer, NULL, &silent) && strstr(answer, phrase);
    strlist_clear(&argv);
    free(answer);
    return answers;
}

const char *lines_find(const struct strlist *lines, const char *label)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *found = strstr(lines->items[i], label);

        if (found)
            return found + strlen(label) + strspn(found + strlen(label), " \t");
    }
    return NULL;
}

long lines_last_number(const struct strlist *lines, const char *prefix)
{
    for (size_t i = lines->count; i--;)
        if (starts_with(lines->items[i], prefix) && isdigit((unsigned char)lines->items[i][strlen(prefix)]))
            return strtol(lines->items[i] + strlen(prefix), NULL, 10);
    return 0;
}

const char *number_variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value && !value[strspn(value, "0123456789")] ? value : NULL;
}

double limit_parse(const char *text)
{
    double seconds = 0;

    for (char *end; text && isdigit((unsigned char)*text); text = end + 1) {
        seconds = 60 * seconds + strtod(text, &end);
        if (*end != ':')
            return seconds;
    }
    return INFINITY;
}

double seconds_since(const char *text, const char *format)
{
    struct tm then = { .tm_isdst = -1 };

    return text && strptime(text, format, &then) ? difftime(time(NULL), mktime(&then)) : NAN;
}

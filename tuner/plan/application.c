#include "tuner/plan/application.h"

#include "common/memory.h"
#include "tuner/os/environment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_REPEATS = 1000, MOST_METRIC_BYTES = 4096, MOST_BUILDS = 64, LONGEST_BUILD_NAME = 64 };

#define ALPHANUMERICS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum placeholder { NODES, RANKS, THREADS, CORES, GPUS, PLACEHOLDERS };

static const struct {
    const char *word, *variable;
} placeholders[PLACEHOLDERS] = {
    [NODES] = { "{nodes}", "MPITUNER_NODES" },       [RANKS] = { "{ranks}", "MPITUNER_RANKS" },
    [THREADS] = { "{threads}", "MPITUNER_THREADS" }, [CORES] = { "{cores}", "MPITUNER_CORES" },
    [GPUS] = { "{gpus}", "MPITUNER_GPUS" },
};

static struct short_text placeholder_value(enum placeholder which, const struct shape *shape)
{
    const long values[PLACEHOLDERS] = { [NODES] = shape->nodes,
                                        [RANKS] = shape_ranks(shape),
                                        [THREADS] = shape->threads_per_rank,
                                        [CORES] = (long)shape_ranks(shape) * shape->threads_per_rank,
                                        [GPUS] = (long)shape->nodes * shape->gpus_per_node };
    struct short_text value;

    snprintf(value.text, sizeof value.text, "%ld", values[which]);
    return value;
}

char *placeholders_fill(const char *text, const struct shape *shape)
{
    struct text filled;
    FILE *out = text_open(&filled);

    while (*text) {
        enum placeholder which = 0;

        while (which < PLACEHOLDERS && !starts_with(text, placeholders[which].word))
            which++;
        if (which == PLACEHOLDERS) {
            fputc(*text++, out);
            continue;
        }
        fputs(placeholder_value(which, shape).text, out);
        text += strlen(placeholders[which].word);
    }
    return text_close(&filled);
}

void build_placeholders_split(const char *word, struct strlist *pieces)
{
    for (const char *mark; (mark = strstr(word, BUILD_PLACEHOLDER)); word = mark + strlen(BUILD_PLACEHOLDER))
        strlist_take(pieces, xstrndup(word, (size_t)(mark - word)));
    strlist_add(pieces, word);
}

void placeholders_export(const struct shape *shape, struct strlist *environment)
{
    for (enum placeholder which = 0; which < PLACEHOLDERS; which++)
        environment_set(environment, placeholders[which].variable, placeholder_value(which, shape).text);
}

/* Most people write Perl's \d and \., which POSIX would take for a letter, or in brackets for a backslash. */
static char *posix_spelling(const char *metric)
{
    struct text text;
    FILE *out = text_open(&text);
    int brackets = 0;

    for (const char *c = metric; *c; c++) {
        if (*c == '\\' && c[1] == 'd')
            fputs(brackets ? "0-9" : "[0-9]", out);
        else if (*c == '\\' && c[1] == 's' && brackets)
            fputs("[:space:]", out);
        else if (*c == '\\' && c[1])
            fprintf(out, "%s%c", brackets ? "" : "\\", c[1]);
        else {
            brackets += *c == '[' && (!brackets || c[1] == ':') ? 1 : *c == ']' && brackets ? -1 : 0;
            fputc(*c, out);
        }
        c += *c == '\\' && c[1];
    }
    return text_close(&text);
}

/* regcomp() copies what "+" or "{N}" repeats, so repeats of groups multiply. This errs on the high side. */
static double written_out_bytes(const char *metric)
{
    double bytes = (double)strlen(metric), copies = 1;

    for (const char *c = metric; *c; c += *c == '\\' && c[1] ? 2 : 1) {
        char *rest = NULL;
        const double least = *c == '{' ? (double)strtoul(c + 1, &rest, 10) : *c == '+';
        const double count = fmax(least + 1, rest && *rest == ',' ? (double)strtoul(rest + 1, NULL, 10) : 0);

        if (c > metric && strchr(")}+*?", c[-1]))
            copies *= count;
        else
            bytes += count - 1;
    }
    return bytes * copies;
}

int application_compile_metric(const char *metric, regex_t *pattern, struct error *err)
{
    if (written_out_bytes(metric) > MOST_METRIC_BYTES)
        return fail_input(err, "metric: it may have at most %d bytes, with its repeats written out",
                          MOST_METRIC_BYTES);
    char *spelled = posix_spelling(metric), reason[128];
    const int code = regcomp(pattern, spelled, REG_EXTENDED | REG_NEWLINE);

    free(spelled);
    if (!code)
        return 0;
    regerror(code, pattern, reason, sizeof reason);
    return fail_input(err, "metric: not a POSIX extended regular expression: %s", reason);
}

static int better_read(const cJSON *item, void *field, struct error *err)
{
    const char *word = cJSON_IsString(item) ? item->valuestring : "";
    enum better *better = field;

    *better = !strcasecmp(word, "lower")    ? BETTER_LOWER
              : !strcasecmp(word, "higher") ? BETTER_HIGHER
                                            : BETTER_UNSAID;
    return *better == BETTER_UNSAID ? fail_expected(item, "\"lower\" or \"higher\"", err) : 0;
}

static int repeats_read(const cJSON *item, void *field, struct error *err)
{
    if (!json_is_whole(item, 1, MOST_REPEATS))
        return fail_expected(item, "a whole number from 1 to 1000", err);
    *(int *)field = item->valueint;
    return 0;
}

static int builds_read(const cJSON *item, void *field, struct error *err)
{
    struct application *application = field;
    const cJSON *member;

    if (fields_check_object(item, err))
        return -1;
    cJSON_ArrayForEach (member, item) {
        const char *name = member->string;

        if (!strspn(name, ALPHANUMERICS) || name[strspn(name, ALPHANUMERICS "._+-")] ||
            strlen(name) > LONGEST_BUILD_NAME)
            return fail_input(
                err, "\"%.200s\" cannot name a build; use up to %d letters, digits and . _ + -, as in gcc-O3",
                name, LONGEST_BUILD_NAME);
        if (application->builds.count == MOST_BUILDS)
            return fail_input(err, "a plan may have at most %d", MOST_BUILDS);
        struct build_step *step = ARRAY_APPEND(application->builds);

        step->name = xstrdup(name);
        if (field_text(member, &step->code, err))
            return fail_within(err, "%s", name);
    }
    return 0;
}

static int builds_check(const struct application *application, struct error *err)
{
    char *command = strlist_join(&application->command, " ");
    const bool has_placeholder = strstr(command, BUILD_PLACEHOLDER),
               has_variable = strstr(command, BUILD_VARIABLE);

    free(command);
    if (application->builds.count && !has_placeholder && !has_variable)
        return fail_input(err, "command: every build would run the same program; name the build's directory, "
                               "as in \"" BUILD_PLACEHOLDER "/solver\"");
    if (!application->builds.count && has_placeholder)
        return fail_input(err, "command: " BUILD_PLACEHOLDER " needs \"builds\": {\"NAME\": \"SHELL CODE\"}");
    if (application->workdir && strstr(application->workdir, BUILD_PLACEHOLDER))
        return fail_input(
            err, "workdir: all builds run in the same one, so only \"command\" may hold " BUILD_PLACEHOLDER);
    return 0;
}

static int command_check(const struct strlist *command, struct error *err)
{
    static const char *const launchers[] = { "srun", "mpirun", "mpiexec" };
    static const char *const operators[] = { "<", ">", ">>", "2>", "&>", "2>&1", "|", "&&", NULL };

    if (!command->count)
        return fail_input(err, "\"command\" is missing: the program and its arguments, as a list");
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const char *name = basename(command->items[0]);

        if (starts_with(name, launchers[i]) && strcspn(name, ".") == strlen(launchers[i]))
            return fail_input(err, "command: leave out %s and its options; mpituner writes the launch line",
                              name);
    }
    for (size_t i = 0; i < command->count; i++)
        if (is_one_of(command->items[i], operators))
            return fail_input(err,
                              "command: no shell reads it, so \"%s\" would be an argument; write [\"sh\", "
                              "\"-c\", \"./app < input\"]",
                              command->items[i]);
    return 0;
}

int application_read(const cJSON *item, void *field, struct error *err)
{
    static const struct field_spec specs[] = {
        { "command", field_words, offsetof(struct application, command) },
        { "workdir", field_text, offsetof(struct application, workdir) },
        { "reset", field_text, offsetof(struct application, reset) },
        { "check", field_text, offsetof(struct application, check) },
        { "metric", field_text, offsetof(struct application, metric) },
        { "builds", builds_read, 0 },
        { "better", better_read, offsetof(struct application, better) },
        { "repeats", repeats_read, offsetof(struct application, repeats) },
        { 0 },
    };
    const struct application *application = field;
    regex_t pattern;

    if (fields_read(item, specs, field, err) || command_check(&application->command, err) ||
        builds_check(application, err))
        return -1;
    if (!application->metric)
        return application->better == BETTER_HIGHER
                   ? fail_input(
                         err, "\"better\": \"higher\" needs a \"metric\"; without one, wall time is measured")
                   : 0;
    if (application->better == BETTER_UNSAID)
        return fail_input(err, "\"metric\" needs \"better\": \"lower\" or \"higher\"");
    if (application_compile_metric(application->metric, &pattern, err))
        return -1;
    regfree(&pattern);
    return 0;
}

void application_clear(struct application *application)
{
    strlist_clear(&application->command);
    ARRAY_FOREACH (struct build_step, step, application->builds) {
        free(step->name);
        free(step->code);
    }
    free(application->builds.items);
    free(application->workdir);
    free(application->reset);
    free(application->check);
    free(application->metric);
    *application = (struct application){ 0 };
}

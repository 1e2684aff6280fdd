#include "tuner/cli/command.h"
#include "tuner/store/directory.h"
#include "tuner/tools/compare/comparison.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SIDE_SEPARATOR "vs"

enum { LEAST_PERCENT = 1, MOST_PERCENT = 10000 };

struct compare_config {
    int format;
    double threshold;
    const char *reference;
};

static int option_percent(const struct option_spec *spec __attribute__((unused)), const char *text,
                          void *field, struct error *err)
{
    char *end;
    const double percent = strtod(text, &end);

    end += strspn(end, " ");
    /* 0.1 would more likely mean a tenth. */
    if (!(percent >= LEAST_PERCENT && percent <= MOST_PERCENT) || (*end && strcmp(end, "%") != 0))
        return fail_input(err, "\"%s\" is not a percentage from %d to %d, such as 10 or 7.5%%", text,
                          LEAST_PERCENT, MOST_PERCENT);
    *(double *)field = 1 + percent / 100;
    return 0;
}

static const struct option_spec options[] = {
    { .name = "threshold",
      .value_name = "PERCENT",
      .parse = option_percent,
      .offset = offsetof(struct compare_config, threshold),
      .fallback = "10",
      .help = "the least change that counts" },
    { .name = "reference",
      .value_name = "NAME",
      .parse = option_text,
      .offset = offsetof(struct compare_config, reference),
      .help = "a library in both sweeps that has not changed" },
    OPTION_DOCUMENT_FORMAT(struct compare_config),
    { 0 },
};

struct sweeps {
    struct results **items;
    size_t count;
};

/* Of DIR or DIR:NAME: the longest start that is a directory, or else all of it. */
static size_t directory_length(const char *operand)
{
    for (size_t length = strlen(operand); length; length--) {
        char *start = xstrndup(operand, length);
        struct stat info;
        const bool found =
            (!operand[length] || operand[length] == ':') && !stat(start, &info) && S_ISDIR(info.st_mode);

        free(start);
        if (found)
            return length;
    }
    return strlen(operand);
}

/* A sweep that is named twice is read once, which is how its libraries are known to share rounds. */
static int source_read(const char *operand, struct sweeps *sweeps, struct source *source, struct error *err)
{
    const size_t length = directory_length(operand);
    char *directory = xstrndup(operand, length), *real = realpath(directory, NULL);

    *source = (struct source){ .mpi = operand[length] ? operand + length + 1 : NULL };
    for (size_t i = 0; i < sweeps->count; i++)
        if (same_text(sweeps->items[i]->directory, real))
            source->results = sweeps->items[i];
    if (!source->results)
        source->results = *ARRAY_APPEND(*sweeps) = sweep_directory_read(directory, err);
    free(directory);
    free(real);
    return source->results ? 0 : -1;
}

static int sources_read(const struct strlist *operands, struct sweeps *sweeps,
                        struct comparison_request *request, struct error *err)
{
    const bool is_separated = operands->count > 2;
    size_t split = 1;

    while (is_separated && split < operands->count && !same_text(operands->items[split], SIDE_SEPARATOR))
        split++;
    if (is_separated && split + 1 >= operands->count)
        return fail_input(err, "with several sweeps a side, put \"" SIDE_SEPARATOR
                               "\" between the old and the new");
    for (size_t i = 0; i < operands->count; i++) {
        const enum comparison_side side = i < split ? SIDE_OLD : SIDE_NEW;

        if (!(is_separated && i == split) &&
            source_read(operands->items[i], sweeps, ARRAY_APPEND(request->sources[side]), err))
            return -1;
    }
    return 0;
}

/* Returns the exit status. */
static int comparison_print(const struct comparison *comparison, int format, struct error *err)
{
    struct document document = { 0 };

    if (format == FORMAT_JSON)
        comparison_write_json(comparison, stdout);
    else {
        comparison_describe(comparison, &document);
        document_write(&document, (enum document_format)format, stdout);
        document_clear(&document);
    }
    fflush(stdout);
    if (comparison->gate == GATE_CANNOT_TELL)
        return fail(err, "these results cannot rule out a regression");
    return comparison->gate == GATE_REGRESSION ? EXIT_FOUND_PROBLEM : EXIT_DONE;
}

static int compare_run(const void *settings, const struct strlist *operands, struct error *err)
{
    const struct compare_config *config = settings;
    struct comparison_request request = { .reference = config->reference, .threshold = config->threshold };
    struct comparison comparison = { 0 };
    struct sweeps sweeps = { 0 };
    const int status =
        sources_read(operands, &sweeps, &request, err) || comparison_make(&request, &comparison, err)
            ? -1
            : comparison_print(&comparison, config->format, err);

    comparison_clear(&comparison);
    for (int side = 0; side < SIDE_COUNT; side++)
        free(request.sources[side].items);
    for (size_t i = 0; i < sweeps.count; i++)
        results_destroy(sweeps.items[i]);
    free(sweeps.items);
    return status;
}

const struct command compare_command = {
    { .name = "mpituner compare",
      .usage = "OLD[:NAME]... [" SIDE_SEPARATOR "] NEW[:NAME]... [OPTIONS]",
      .summary = "Say what got slower or faster between two sweeps or libraries.",
      .example = "mpituner compare results/upgrade:old results/upgrade:new",
      .options = options },
    sizeof(struct compare_config),
    2,
    SIZE_MAX,
    .run = compare_run,
};

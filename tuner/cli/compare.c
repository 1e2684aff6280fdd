#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/cli/findings.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"
#include "tuner/sweep/gate.h"
#include "tuner/sweep/guidance.h"
#include "tuner/tools/compare/comparison.h"
#include "tuner/tools/import/import.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIDE_SEPARATOR "vs"
/* A change of just the threshold is found half the time. Libraries that take turns are known well enough to
 * halve it, so that 10% never passes. */
#define USUAL_THRESHOLD 1.10
#define PAIR_THRESHOLD 1.05

enum { LEAST_PERCENT = 1, MOST_PERCENT = 10000 };

struct compare_config {
    int format;
    double threshold; /* 0 if none is given */
    const char *reference;
    struct plan_options plan;
    const char *directory;
    bool here;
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
      .help = "the least change that counts: 10 between OLD and NEW, or else 5" },
    { .name = "reference",
      .value_name = "NAME",
      .parse = option_text,
      .offset = offsetof(struct compare_config, reference),
      .help = "a library in both sweeps that has not changed" },
    OPTIONS_OF_PLAN(struct compare_config),
    OPTION_SWEEP_DIRECTORY(struct compare_config, "by default a new one in ./results"),
    OPTION_FLAG(struct compare_config, here, "here", "measure on this machine even if it is a login node"),
    OPTION_DOCUMENT_FORMAT(struct compare_config),
    { 0 },
};

struct stored {
    struct results *results;
    struct plan *plan; /* NULL if there is none that can be read */
    char *path;
};

/* A request, and what it borrows. */
struct sides {
    struct comparison_request request;
    ARRAY_OF(struct stored) sweeps;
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
static int source_read(const char *path, const char *mpi, enum comparison_side side, struct sides *sides,
                       struct error *err)
{
    char *real = realpath(path, NULL);
    struct stored *sweep = NULL;
    struct error absent;

    ARRAY_FOREACH (struct stored, known, sides->sweeps)
        sweep = same_text(known->results->directory, real) ? known : sweep;
    free(real);
    if (!sweep) {
        struct results *results = results_open(&(struct strlist){ (char *[]){ (char *)path, NULL }, 1 }, err);

        if (!results)
            return -1;
        sweep = ARRAY_APPEND(sides->sweeps);
        *sweep = (struct stored){ results, sweep_stored_plan(path, &absent), xstrdup(path) };
    }
    *ARRAY_APPEND(sides->request.sources[side]) =
        (struct source){ sweep->results, mpi, sweep->path,
                         sweep->plan && plan_has_application(sweep->plan) ? &sweep->plan->application.command
                                                                          : NULL };
    return 0;
}

/* The first of its two libraries is the old one. */
static int pair_read(const char *directory, struct sides *sides, struct error *err)
{
    struct comparison_request *request = &sides->request;

    if (source_read(directory, NULL, SIDE_OLD, sides, err) ||
        source_read(directory, NULL, SIDE_NEW, sides, err))
        return -1;
    struct source *old = request->sources[SIDE_OLD].items, *new = request->sources[SIDE_NEW].items;
    struct strlist names = { 0 };

    ARRAY_FOREACH (struct target *const, target, old->results->targets)
        if (!same_text((*target)->mpi, request->reference) && !strlist_contains(&names, (*target)->mpi)) {
            (names.count ? new : old)->mpi = (*target)->mpi;
            strlist_add(&names, (*target)->mpi);
        }
    const int rc = names.count == 2 ? 0
                   : names.count < 2
                       ? fail_input(err, "%s holds one library; name what to compare it with too", directory)
                       : fail_input(err, "%s holds %zu libraries; name two, as in %s:%s %s:%s", directory,
                                    names.count, directory, names.items[0], directory, names.items[1]);
    strlist_clear(&names);
    return rc;
}

static int sides_read(const struct compare_config *config, const struct strlist *operands,
                      struct sides *sides, struct error *err)
{
    const bool is_separated = operands->count > 2;
    size_t split = 1;
    int rc = 0;

    sides->request.reference = config->reference;
    sides->request.threshold = config->threshold > 0  ? config->threshold
                               : operands->count == 1 ? PAIR_THRESHOLD
                                                      : USUAL_THRESHOLD;
    if (operands->count == 1)
        return pair_read(operands->items[0], sides, err);
    while (is_separated && split < operands->count && !same_text(operands->items[split], SIDE_SEPARATOR))
        split++;
    if (is_separated && split + 1 >= operands->count)
        return fail_input(err, "with several sweeps a side, put \"" SIDE_SEPARATOR
                               "\" between the old and the new");
    for (size_t i = 0; i < operands->count && !rc; i++) {
        const char *operand = operands->items[i];
        const size_t length = directory_length(operand);
        char *path = xstrndup(operand, length);

        if (!(is_separated && i == split))
            rc = source_read(path, operand[length] ? operand + length + 1 : NULL,
                             i < split ? SIDE_OLD : SIDE_NEW, sides, err);
        free(path);
    }
    return rc;
}

static void sides_clear(struct sides *sides)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        free(sides->request.sources[side].items);
    ARRAY_FOREACH (struct stored, sweep, sides->sweeps) {
        results_destroy(sweep->results);
        plan_destroy(sweep->plan);
        free(sweep->path);
    }
    free(sides->sweeps.items);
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

static int stored_compare(const struct compare_config *config, const struct strlist *operands,
                          struct error *err)
{
    struct comparison comparison = { 0 };
    struct sides sides = { 0 };
    const int status =
        sides_read(config, operands, &sides, err) || comparison_make(&sides.request, &comparison, err)
            ? -1
            : comparison_print(&comparison, config->format, err);

    comparison_clear(&comparison);
    sides_clear(&sides);
    return status;
}

void pair_findings_print(const char *directory)
{
    struct error untold;

    stored_compare(&(struct compare_config){ .format = DOCUMENT_TEXT },
                   &(struct strlist){ (char *[]){ (char *)directory, NULL }, 1 }, &untold);
}

static int pair_measure(const struct compare_config *config, const struct plan *plan, const char *directory,
                        struct pair_judge *judge, struct error *err)
{
    struct progress progress = progress_create(stderr);
    const struct sweep_request request = { .plan = plan,
                                           .directory = directory,
                                           .budget_s = config->plan.budget_s > 0 ? config->plan.budget_s
                                                                                 : plan->budget_s,
                                           .progress = &progress };
    const double started = monotonic_seconds();

    if (!config->here && !plan_platform(plan) && scheduler_of_login_node())
        return fail(err,
                    "this is a login node. Run the same command inside a job, or add --here to measure this "
                    "machine");
    process_catch_signals();
    struct sweep *sweep = sweep_open(&request, err);
    const int rc = sweep ? gate_run(sweep, pair_is_decided, judge, err) : -1;
    char *quoted = shell_quote(directory);

    progress_finish(&progress);
    if (!rc)
        fprintf(stderr, "Done in %s. The results are in %s\n\n",
                duration_format(monotonic_seconds() - started).text, quoted);
    else if (sweep && process_interrupted())
        fail(err,
             "%s. No finished launch is lost; to continue: mpituner compare %s --threshold=%g "
             "--budget=%.10gs%s",
             err->text, quoted, 100 * (judge->threshold - 1), request.budget_s,
             config->here ? " --here" : "");
    sweep_close(sweep);
    free(quoted);
    return rc;
}

/* The operands are an application's command, if there are any. */
static int named_libraries_compare(const struct compare_config *config, const struct strlist *operands,
                                   struct error *err)
{
    struct plan_options keys = config->plan;

    if (keys.libraries.count != 2 || config->reference)
        return fail_input(err,
                          "name two libraries and no --reference, the old first: --module OLD --module NEW");
    keys.varies_nothing = true;
    keys.command = operands->count ? operands : NULL;
    struct plan *plan = plan_open(NULL, &keys, err);
    char *directory = config->directory ? xstrdup(config->directory) : sweep_directory_invent();
    struct pair_judge judge = { keys.libraries.items[0].name, keys.libraries.items[1].name,
                                .threshold = config->threshold > 0 ? config->threshold : PAIR_THRESHOLD };
    const int status = !plan || pair_measure(config, plan, directory, &judge, err)
                           ? -1
                           : stored_compare(config, &(struct strlist){ &directory, 1 }, err);

    if (!config->directory)
        rmdir(directory); /* if it is empty */
    free(directory);
    plan_destroy(plan);
    return status;
}

static int turns_add(const struct compare_config *config, const struct strlist *operands, struct error *err)
{
    struct sides sides = { 0 };
    int rc = sides_read(config, operands, &sides, err);
    const struct source *old = sides.request.sources[SIDE_OLD].items,
                        *new = sides.request.sources[SIDE_NEW].items;

    if (!rc && old && new &&request_is_of_one_sweep(&sides.request) && sides.sweeps.items->plan) {
        char *plan_path = sweep_plan_path(old->path);
        struct plan *plan = plan_open(plan_path, &(struct plan_options){ 0 }, err);
        struct pair_judge judge = { old->mpi, new->mpi, .threshold = sides.request.threshold };

        rc = plan ? pair_measure(config, plan, old->path, &judge, err) : -1;
        plan_destroy(plan);
        free(plan_path);
    } else if (!rc)
        rc = fail_input(err,
                        "--budget adds turns to two libraries of one sweep of your own, and these are not");
    sides_clear(&sides);
    return rc;
}

static int compare_run(const void *settings, const struct strlist *operands, struct error *err)
{
    const struct compare_config *config = settings;
    struct plan_options others = config->plan;

    if (config->plan.libraries.count)
        return named_libraries_compare(config, operands, err);
    others.budget_s = 0;
    if (!operands->count || config->directory || plan_options_are_given(&others))
        return fail_input(err,
                          "%sname two libraries to measure, as in --module openmpi/4 --module openmpi/5%s",
                          operands->count ? "these options are for measuring; " : "",
                          operands->count ? "" : ", or results to compare");
    return config->plan.budget_s > 0 && turns_add(config, operands, err)
               ? -1
               : stored_compare(config, operands, err);
}

const struct command compare_command = {
    { .name = "mpituner compare",
      .usage = "--module OLD --module NEW [-- PROGRAM] | DIR | OLD[:NAME]... [" SIDE_SEPARATOR
               "] NEW[:NAME]... [OPTIONS]",
      .summary = "Say what got slower or faster between two libraries or sweeps.",
      .example = "mpituner compare --module openmpi/4 --module openmpi/5",
      .options = options },
    sizeof(struct compare_config),
    0,
    SIZE_MAX,
    .run = compare_run,
};

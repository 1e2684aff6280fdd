#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/batch/scheduler.h"
#include "tuner/cli/findings.h"
#include "tuner/model/profile.h"
#include "tuner/plan/public_plan.h"
#include "tuner/store/directory.h"
#include "tuner/tools/scale/scaling_text.h"

#define USUAL_EFFICIENCY "0.7"
#define LARGEST_LENGTH 1e9
enum { MOST_TABLE_BYTES = 4 << 20, MOST_PREDICTIONS = 64, MOST_QUEUE_TESTS = 64 };

/* The owner's own script, and the only format that holds all of a plan. */
enum { FORMAT_SBATCH = FORMAT_JSON + 1 };
static const char *const format_names[] = { DOCUMENT_FORMAT_NAMES, "json", "sbatch", NULL };

struct scale_config {
    struct scaling_request request;
    struct study_choice choice;
    struct strlist predict;
    bool is_strong;
    bool asks_queue;
    const char *chart_path;
    enum scaling_chart chart_kind;
    struct table_request table;
    int format;
};

/* The study, and what it borrows from. */
struct input {
    struct study study;
    struct results *results;
    struct plan *plan;
};

static int efficiency_parse(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    char *end;
    const double value = strtod(text, &end), fraction = same_text(end, "%") ? value / 100 : value;

    (void)spec;
    if (end == text || (*end && !same_text(end, "%")) || !(fraction >= 0 && fraction <= 1))
        return fail_input(err, "\"%s\" is not an efficiency; write one such as 0.7 or 70%%", text);
    *(double *)field = fraction;
    return 0;
}

static int length_parse(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    char *end;
    const double factor = strtod(text, &end);

    (void)spec;
    if (*end || !(factor > 0 && factor <= LARGEST_LENGTH))
        return fail_input(err, "\"%s\" is not a factor; write one such as 100 or 2.5", text);
    *(double *)field = factor;
    return 0;
}

static const char *const chart_names[] = { "speedup", "efficiency", "time", NULL }, *const mark_names[] = {
    "point", "comma", "auto", NULL
};

#define OPTION(option, value, parser, member)                                                                \
    .name = option, .value_name = value, .parse = parser, .offset = offsetof(struct scale_config, member)

static const struct option_spec options[] = {
    { OPTION("weak", NULL, option_flag, request.is_weak), .help = "the problem grew in step with the job" },
    { OPTION("strong", NULL, option_flag, is_strong),
      .help = "the problem stayed the same, although the command changed with the job" },
    { OPTION("min-efficiency", "F", efficiency_parse, request.min_efficiency), .fallback = USUAL_EFFICIENCY,
      .help = "the least parallel efficiency to accept" },
    { OPTION("predict", "CORES", option_list, predict),
      .help = "predict the time at these sizes, such as 512,1024" },
    { OPTION("queue", NULL, option_flag, asks_queue), .help = "ask Slurm how long each size would wait now" },
    { OPTION("length", "FACTOR", length_parse, request.length), .fallback = "1",
      .help = "how many times longer the runs to come are than those timed" },
    { OPTION("chart", "FILE", option_text, chart_path),
      .help = "draw the scaling against the ideal, as SVG" },
    { OPTION("chart-kind", "KIND", option_choice, chart_kind), .fallback = "speedup", .choices = chart_names,
      .help = "what the chart shows" },
    { OPTION("mpi", "NAME", option_text, choice.mpi), .help = "of a sweep: only for this library" },
    { OPTION("benchmark", "NAME", option_text, choice.benchmark),
      .help = "of a sweep: only for this benchmark" },
    { OPTION("size", "BYTES", option_bytes, choice.bytes), .help = "of a sweep: only for this message size" },
    { OPTION("ranks-per-node", "N", option_count, choice.ranks_per_node),
      .help = "of a sweep: only for this many ranks on each node" },
    { OPTION("time-column", "HEADING", option_text, table.time_heading),
      .help = "of a CSV: the column of times or rates" },
    { OPTION("rate-column", "HEADING", option_text, table.rate_heading),
      .help = "of a CSV: the column in which more is faster" },
    { OPTION("size-column", "HEADING", option_text, table.size_heading),
      .help = "of a CSV: the column that counts the cores" },
    { OPTION("ignore-column", "HEADINGS", option_list, table.ignored),
      .help = "of a CSV: columns that vary, but do not matter" },
    { OPTION("decimal", "MARK", option_choice, table.mark), .fallback = "auto", .choices = mark_names,
      .help = "of a CSV: the decimal mark" },
    OPTION_FORMAT_AMONG(struct scale_config, format_names, "text"),
    { 0 },
};

static int predictions_read(const struct strlist *words, struct sizes *sizes, struct error *err)
{
    int rc = words->count > MOST_PREDICTIONS ? fail_input(err, "give at most %d sizes", MOST_PREDICTIONS) : 0;

    for (size_t i = 0; !rc && i < words->count; i++) {
        int size = 0;

        if (*words->items[i] == '0')
            rc = fail_input(err, "\"%s\" is not a size; write 1024, with no comma", words->items[i]);
        else if (!(rc = typed_count(words->items[i], DECIMAL_POINT, MOST_CORES, &size, err)))
            sizes_add(sizes, (size_t)size);
    }
    return rc ? fail_within(err, "--predict") : 0;
}

/* A placeholder may size the problem, or only tell the program how to divide it. */
static int kind_check(const struct study *study, const char *command, const struct scale_config *config,
                      struct error *err)
{
    if (study->is_benchmark && config->is_strong)
        return fail_input(
            err, "a benchmark scales weakly, since each rank's message keeps its size; leave out --strong");
    if (study->is_benchmark || config->is_strong || config->request.is_weak ||
        !study_command_varies(study, command))
        return 0;
    return fail_input(err,
                      "a placeholder such as {cores} changes the application's command with the job; give "
                      "`mpituner scale` --weak if that grows the problem, or --strong if it does not%s",
                      study->metric_is_rate ? ", or if the metric counts the whole job's work" : "");
}

/* The caller frees it. */
static char *command_of(const struct plan *plan)
{
    return plan ? strlist_join(&plan->application.command, " ") : xstrdup("");
}

static int sweep_load(const char *directory, const struct scale_config *config, struct input *input,
                      struct error *err)
{
    const bool is_public = config->format != FORMAT_SBATCH;
    struct error absent;

    if (!(input->results = (is_public ? sweep_directory_read : sweep_directory_read_private)(directory, err)))
        return -1;
    input->plan = sweep_stored_plan(directory, &absent);
    char *command = command_of(input->plan); /* the public plan lacks the program's directory */
    if (input->plan && is_public) {
        study_keep_private(input->plan, &input->study);
        plan_make_public(input->plan);
    }
    const bool failed = study_from_sweep(input->results, input->plan, &config->choice, &input->study, err) ||
                        kind_check(&input->study, command, config, err);
    free(command);
    return failed ? -1 : 0;
}

static int file_load(const char *path, bool is_alone, const struct scale_config *config, struct study *study,
                     struct error *err)
{
    char *text = file_read_text(path, MOST_PROFILE_BYTES, err);
    int rc = -1;

    if (!text)
        return -1;
    if (text[strspn(text, " \t\r\n")] == '{') {
        free(text); /* the largest profile leaves no room for a second copy */
        return study_add_profile(path, study, err);
    }
    if (!is_alone)
        fail_input(err, "%s is no profile; give one sweep, one CSV file, or several profiles", path);
    else if (strlen(text) > MOST_TABLE_BYTES)
        fail_input(err, "%s is over %s, too large for a table of timings", path,
                   bytes_format(MOST_TABLE_BYTES).text);
    else if ((rc = study_from_table(text, &config->table, study, err)))
        fail_within(err, "%s", path);
    else
        study->subject = xstrdup(basename(path));
    free(text);
    return rc;
}

static int study_load(const struct scale_config *config, const struct strlist *paths, struct input *input,
                      struct error *err)
{
    const struct study_choice *choice = &config->choice;
    struct stat status;
    const bool is_sweep = paths->count == 1 && !stat(paths->items[0], &status) && S_ISDIR(status.st_mode);

    if (config->is_strong && config->request.is_weak)
        return fail_input(err, "give --weak or --strong, but not both");
    if (config->table.time_heading && config->table.rate_heading)
        return fail_input(err, "give --time-column or --rate-column, but not both");
    if (is_sweep && (config->table.rate_heading || config->table.size_heading))
        return fail_input(err, "--rate-column and --size-column need a CSV file; leave them out for a sweep");
    if (is_sweep && config->table.time_heading)
        return fail_input(err, "--time-column needs a CSV file; in a sweep, --benchmark chooses the times");
    if (is_sweep && (config->table.mark != DECIMAL_UNKNOWN || config->table.ignored.count))
        return fail_input(err, "%s needs a CSV file; leave it out for a sweep",
                          config->table.ignored.count ? "--ignore-column" : "--decimal");
    if (is_sweep)
        return sweep_load(paths->items[0], config, input, err);
    if (choice->mpi || choice->benchmark || choice->bytes || choice->ranks_per_node)
        return fail_input(err,
                          "--mpi, --benchmark, --size and --ranks-per-node need the directory of a sweep");
    for (size_t i = 0; i < paths->count; i++)
        if (file_load(paths->items[i], paths->count == 1, config, &input->study, err))
            return -1;
    return 0;
}

static int one_job_refuse(const struct study *study, struct error *err)
{
    char *notes = strlist_join(&study->notes, " ");

    fail_input(
        err, "scaling needs timings of at least two different jobs, and there is one; time another size%s%s",
        *notes ? ". " : "", notes);
    free(notes);
    return -1;
}

static int table_check(const struct scaling *scaling, const struct scale_config *config, struct error *err)
{
    const char *heading = scaling->study->figure_heading;

    if (scaling_check_table(scaling, err))
        return fail_within(err, "%s", scaling->study->subject);
    if (!scaling_has(scaling, MEASURE_TIME) && config->chart_kind == SCALING_TIME)
        return fail_input(err, "--chart-kind time needs times, and \"%s\" is a rate", heading);
    if (!scaling_times_jobs(scaling) && config->asks_queue)
        return fail_input(err, "--queue needs the times of whole runs, which \"%s\" does not give", heading);
    return 0;
}

/* Sets the row's wait, or else its refusal. */
static void wait_ask(const struct scaling *scaling, struct scaling_row *row)
{
    struct job_request request = { .scheduler = &slurm_scheduler };
    struct tm expected = { .tm_isdst = -1 };
    struct error refusal;
    char *start = NULL;

    scaling_options(scaling, row, &request.options);
    strlist_add_all(&request.options, &scaling->study->private_sbatch);
    if (job_test(&request, &start, &refusal)) {
        const bool may_quote = scaling->study->private_sbatch.count > 0;

        if (may_quote)
            fprintf(stderr, "mpituner: %s\n", refusal.text);
        row->refusal = xstrdup(may_quote ? "its reason is not published" : refusal.text);
    } else if (start && strptime(start, "%Y-%m-%dT%H:%M:%S", &expected))
        row->wait_s = fmax(difftime(mktime(&expected), time(NULL)), 0);
    free(start);
    job_request_clear(&request);
}

static int waits_ask(struct scaling *scaling, struct strlist *notes, struct error *err)
{
    const time_t now = time(NULL);
    const char *refusal = NULL;
    bool any_taken = false;
    char when[32];

    if (scaling->study->is_benchmark)
        return fail_input(err, "--queue needs the times of whole runs, and this sweep timed benchmarks");
    if (scaling->size_count > MOST_QUEUE_TESTS)
        return fail_input(err, "--queue asks Slurm about at most %d sizes", MOST_QUEUE_TESTS);
    ARRAY_FOREACH (struct scaling_row, row, scaling->rows) {
        row->wait_s = NAN;
        if (row->is_best)
            wait_ask(scaling, row);
        any_taken |= !isnan(row->wait_s);
        refusal = refusal ? refusal : row->refusal;
    }
    if (!any_taken)
        return fail(err, "--queue: Slurm gives no start for any size%s%s", refusal ? ": " : "",
                    refusal ? refusal : "");
    scaling_choose(scaling);
    strftime(when, sizeof when, "%Y-%m-%d %H:%M", localtime(&now));
    strlist_addf(notes, "The waits are a snapshot of Slurm's estimates at %s. They change with the queue.",
                 when);
    return 0;
}

static int chart_save(const struct scaling *scaling, const struct scale_config *config, struct error *err)
{
    struct text text;

    scaling_write_chart(scaling, config->chart_kind, text_open(&text));
    char *svg = text_close(&text);
    const int rc = file_replace(config->chart_path, svg, err);
    free(svg);
    return rc;
}

static int chart_check(const struct scale_config *config, struct error *err)
{
    if (!config->chart_path && config->chart_kind != SCALING_SPEEDUP)
        return fail_input(err, "--chart-kind needs a file to draw in; name it with --chart");
    if (!config->chart_path)
        return 0;
    if (!same_text(strrchr(config->chart_path, '.'), ".svg"))
        return fail_input(err, "--chart writes SVG; end the file's name in .svg");
    return replacement_check(config->chart_path, OWN_CHART, err);
}

static void scaling_print(const struct scaling *scaling, int format)
{
    struct document document = { 0 };

    if (format == FORMAT_JSON)
        scaling_write_json(scaling, stdout);
    else if (format == FORMAT_SBATCH)
        scaling_write_script(scaling, stdout);
    else {
        scaling_add_page(scaling, &document);
        document_write(&document, (enum document_format)format, stdout);
    }
    document_clear(&document);
}

static int study_report(struct study *study, const struct scale_config *config, struct error *err)
{
    struct scaling scaling = scaling_make(study, &config->request);
    const bool failed = (study->figure_heading && table_check(&scaling, config, err)) ||
                        (config->asks_queue && waits_ask(&scaling, &study->notes, err)) ||
                        (config->chart_path && chart_save(&scaling, config, err));

    if (!failed)
        scaling_print(&scaling, config->format);
    scaling_clear(&scaling);
    return failed ? -1 : 0;
}

/* The sweep has succeeded all the same, and so must its batch job. */
static void question_print(const char *question, enum output_format format)
{
    fprintf(stderr, "No speed-ups yet: %s.\n", question);
    if (format == OUTPUT_JSON)
        puts("{\"format\": 1, \"scaling\": null}");
}

int study_findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                         struct error *err)
{
    const struct scale_config config = { .request = { .min_efficiency = strtod(USUAL_EFFICIENCY, NULL),
                                                      .length = 1 },
                                         .format = format == OUTPUT_JSON ? FORMAT_JSON : DOCUMENT_TEXT };
    struct study study = { 0 };
    char *command = command_of(plan);
    int rc = study_from_sweep(results, plan, &config.choice, &study, err);

    if (!rc && kind_check(&study, command, &config, err))
        question_print(err->text, format);
    else if (!rc)
        rc = study_report(&study, &config, err);
    free(command);
    study_clear(&study);
    return rc;
}

static int scale_run(const void *given, const struct strlist *operands, struct error *err)
{
    struct scale_config config = *(const struct scale_config *)given;
    struct input input = { 0 };

    config.table.is_weak = config.request.is_weak;
    const bool failed = chart_check(&config, err) ||
                        predictions_read(&config.predict, &config.request.predict, err) ||
                        study_load(&config, operands, &input, err) ||
                        (input.study.jobs.count < 2 && one_job_refuse(&input.study, err)) ||
                        study_report(&input.study, &config, err);

    study_clear(&input.study);
    plan_destroy(input.plan);
    results_destroy(input.results);
    strlist_clear(&config.predict);
    strlist_clear(&config.table.ignored);
    free(config.request.predict.items);
    return failed ? -1 : EXIT_DONE;
}

const struct command scale_command = {
    { .name = "mpituner scale",
      .usage = "DIR|FILE.csv|PROFILE... [OPTIONS]",
      .summary = "Print speed-up, efficiency, a model, and the size of job to ask for.",
      .example = "mpituner scale timings.csv --predict 1024 --chart scaling.svg",
      .options = options },
    sizeof(struct scale_config),
    1,
    SIZE_MAX,
    .run = scale_run,
};

#include "tuner/tools/scale/scaling_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/render/shell.h"

/* Beyond these, a note says so. */
#define POOR_FIT 0.1
#define SUPERLINEAR 1.1
enum { FARTHEST_TESTED = 4 };

static void power_write(char sign, const struct term *term, FILE *out)
{
    const int numerator = abs(term->numerator);

    if (term->denominator > 1)
        fprintf(out, "%cp^(%d/%d)", sign, numerator, term->denominator);
    else
        fprintf(out, numerator == 1 ? "%cp" : "%cp^%d", sign, numerator);
}

char *law_format(const struct law *law)
{
    struct text text;
    FILE *out = text_open(&text);

    for (size_t i = 0; i < law->count; i++) {
        const struct term *term = law->terms[i];
        const double coefficient = law->coefficients[i];

        fputs(i ? " + " : "", out);
        fprintf(out, coefficient >= 999.5 && coefficient < 1e7 ? "%.0f" : "%.3g", coefficient);
        if (term->numerator > 0)
            power_write(' ', term, out);
        if (term->logs)
            fprintf(out, term->logs == 1 ? " log2(p)" : " log2(p)^%d", term->logs);
        if (term->numerator < 0)
            power_write('/', term, out);
    }
    return text_close(&text);
}

/* "16 cores (4 ranks x 4 threads on 2 nodes)". The caller frees it. */
static char *job_format(const struct scaling *scaling, const struct scaling_row *row)
{
    const struct job_size *size = &row->job->size;
    const bool has_ranks = size->ranks && (size->threads > 1 || size->ranks != row->size || size->nodes > 1);
    struct text text;
    FILE *out = text_open(&text);

    fputs(scaling_size_format(scaling, row->size).text, out);
    if (has_ranks)
        fprintf(out, " (%d rank%s", size->ranks, plural((size_t)size->ranks));
    if (has_ranks && size->threads > 1)
        fprintf(out, " x %d threads", size->threads);
    if (size->nodes > 1 && scaling->unit != SIZE_NODES)
        fprintf(out, " on %d nodes", size->nodes);
    fputs(has_ranks ? ")" : "", out);
    return text_close(&text);
}

static void rows_note(const struct scaling *scaling, struct strlist *notes)
{
    const struct scaling_row *shortest = scaling->rows.items, *slower = NULL, *superlinear = NULL;
    size_t short_count = 0, slower_count = 0;

    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        short_count += row->startup_share > LARGEST_STARTUP_SHARE;
        slower_count += row->beaten_by != NULL;
        slower = slower || !row->beaten_by ? slower : row;
        superlinear = superlinear || row->efficiency.low <= SUPERLINEAR ? superlinear : row;
        shortest = row->startup_share > shortest->startup_share ? row : shortest;
        if (row->refusal)
            strlist_addf(notes, "Slurm would refuse %s: %s", scaling_size_format(scaling, row->size).text,
                         row->refusal);
    }
    if (slower && !scaling->study->is_benchmark)
        strlist_addf(notes, "More is slower: %s %s than %s%s%s.",
                     scaling_size_format(scaling, slower->size).text,
                     scaling->request.is_weak ? "get less work done in a second" : "take longer",
                     scaling_size_format(scaling, slower->beaten_by->size).text,
                     slower->values[scaling->judged].low <= slower->beaten_by->values[scaling->judged].high &&
                             !scaling->request.is_weak
                         ? ", though within the noise"
                         : "",
                     slower_count > 1 ? "; so do the others marked slower" : "");
    if (short_count)
        strlist_addf(
            notes,
            "The runs of %zu job%s are too short to outweigh their start-up: on %s, a launch that does "
            "nothing takes %s, and a run %s. Give the program more work, or time it by its own \"metric\".",
            short_count, plural(short_count), scaling_size_format(scaling, shortest->size).text,
            seconds_format(target_survey(shortest->job->target)->seconds).text,
            seconds_format(shortest->values[MEASURE_TIME].median).text);
    if (superlinear && !scaling->study->is_benchmark)
        strlist_addf(
            notes,
            "%s beat the ideal. The smallest job may be short of cache or memory, which flatters the others.",
            scaling_size_format(scaling, superlinear->size).text);
}

static void model_notes(const struct scaling *scaling, struct strlist *notes)
{
    const struct model *model = &scaling->models[scaling->judged];
    const struct sizes *sizes = &scaling->request.predict;

    if (sizes->count && !model->laws.count)
        strlist_addf(notes, "No prediction: a model needs %d sizes, and there %s %zu.", LEAST_MODEL_SIZES,
                     scaling->size_count == 1 ? "is" : "are", scaling->size_count);
    if (model->worst_error > POOR_FIT)
        strlist_add(notes, "No simple law fits these timings well, so put little trust in the model.");
    if (model->laws.count && sizes->count &&
        sizes->items[sizes->count - 1] > FARTHEST_TESTED * model->largest)
        strlist_addf(
            notes,
            "Beyond %s, %d times the largest job, the model has not been tested. It cannot foresee a "
            "limit that no job has met.",
            scaling_size_format(scaling, FARTHEST_TESTED * model->largest).text, FARTHEST_TESTED);
}

void scaling_notes(const struct scaling *scaling, struct strlist *notes)
{
    const struct scaling_row *chosen = scaling->recommended;
    const struct job_size *size = &chosen->job->size;

    if (scaling->study->origin == ORIGIN_SIMULATED)
        strlist_add(notes, "These timings are simulated.");
    rows_note(scaling, notes);
    if (chosen->efficiency.low < scaling->request.min_efficiency && chosen != scaling->rows.items)
        strlist_addf(notes, "The efficiency of %s may be as low as %.0f%%; more runs would tell.",
                     scaling_size_format(scaling, chosen->size).text, floor(100 * chosen->efficiency.low));
    if (chosen + 1 < scaling->rows.items + scaling->rows.count && !chosen[1].is_best &&
        chosen[1].values[scaling->judged].low <= chosen->values[scaling->judged].high) {
        char *rival = job_format(scaling, &chosen[1]);

        strlist_addf(notes, "The next layout, %s, is as fast within the noise.", rival);
        free(rival);
    }
    if (size->cores > 1 && !size->ranks && size->nodes > 1)
        strlist_add(notes, "Each core is taken for a rank. For a hybrid program, add a column \"threads\".");
    else if (size->cores > 1 && !size->ranks)
        strlist_addf(
            notes,
            "Each core is taken for a rank. For a threaded program, ask for --ntasks=1 --cpus-per-task=%d, "
            "or head the column \"threads\".",
            size->cores);
    if (!scaling_times_jobs(scaling) && !scaling->study->is_benchmark)
        strlist_addf(notes, "\"%s\" does not say how long a job runs, so add your own --time%s.",
                     scaling->study->figure_heading,
                     scaling->study->is_per_work ? ", or give the amount of work as --length" : "");
    model_notes(scaling, notes);
    strlist_add_all(notes, &scaling->study->notes);
}

static void reason_add(const struct scaling *scaling, struct document *document)
{
    const struct scaling_row *chosen = scaling->recommended, *efficient = scaling->efficient;
    const double wanted = 100 * scaling->request.min_efficiency;
    char *job = job_format(scaling, chosen), *other = job_format(scaling, efficient);
    bool larger_qualifies = false;

    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        larger_qualifies |= row->size > chosen->size && 100 * row->efficiency.median >= wanted;
    if (scaling->rows.count == 1)
        document_paragraph(document, "Only %s has a timing, so there is nothing to compare.", job);
    else if (chosen != efficient && efficient->refusal)
        document_paragraph(document, "Ask for %s, since Slurm would refuse %s.", job, other);
    else if (chosen != efficient)
        document_paragraph(document, "Ask for %s. With the wait, it is done in %s, against %s for %s.", job,
                           duration_format(chosen->solution_s).text,
                           duration_format(efficient->solution_s).text, other);
    else if (scaling->size_count == 1)
        document_paragraph(document, "Ask for %s, the fastest of %zu layouts.", job, scaling->rows.count);
    else if (chosen == scaling->rows.items && !larger_qualifies)
        document_paragraph(document, "Ask for %s: no larger job keeps %.4g%% efficiency.", job, wanted);
    else
        document_paragraph(document, "Ask for %s, the %s job that keeps %.4g%% efficiency.%s", job,
                           larger_qualifies ? "fastest" : "largest", wanted,
                           chosen->size == scaling->rows.items[scaling->rows.count - 1].size
                               ? " No larger one was measured."
                               : "");
    free(job);
    free(other);
}

/* As the job was timed, since its binding is part of its speed. */
static void launch_write(const struct study *study, const struct target *target, FILE *out)
{
    const struct recipe *recipe = &target_survey(target)->recipe;
    char *launch = shell_launch(recipe), *program = shell_program(study->application, &target->shape);
    char *entry = shell_workdir_entry(study->application, &target->shape);
    char *omitted = omissions_describe(&recipe->omissions);

    if (omitted)
        shell_comment(out, "%s", omitted);
    if (scheduler_of_recipe(recipe) != &slurm_scheduler)
        fputs("export SLURM_CPU_BIND=none\n", out);
    shell_write_preparation(recipe, study->tuning_directory, out);
    if (entry)
        fprintf(out, "%s || exit\n", entry);
    fprintf(out, "%s %s\n", launch, program);
    free(omitted);
    free(entry);
    free(program);
    free(launch);
}

void scaling_write_script(const struct scaling *scaling, FILE *out)
{
    const struct study_job *job = scaling->recommended->job;
    struct strlist options = { 0 };

    scaling_options(scaling, scaling->recommended, &options);
    shell_write_batch_header(&slurm_scheduler, &options,
                             scaling->study->application && target_survey(job->target)->recipe.setup, out);
    if (scaling->study->application)
        launch_write(scaling->study, job->target, out);
    else if (job->size.threads && !scaling->study->is_benchmark)
        fprintf(out, "export OMP_NUM_THREADS=%d\n", job->size.threads);
    strlist_clear(&options);
}

static void dominance_add(const struct scaling *scaling, struct document *document)
{
    const struct model *mpi = &scaling->models[MEASURE_MPI];

    if (scaling->crossover == 0)
        document_paragraph(document,
                           "Computation will dominate: by these models, it still exceeds MPI time at %s.",
                           scaling_size_format(scaling, FARTHEST_CROSSOVER * mpi->largest).text);
    else if (scaling->crossover <= mpi->smallest)
        document_paragraph(document, "MPI dominates at every size.");
    else
        document_paragraph(document, "MPI %s: by these models, it exceeds computation from about %s.",
                           scaling->crossover > mpi->largest ? "will come to dominate"
                                                             : "dominates the larger jobs",
                           scaling_size_format(scaling, scaling->crossover).text);
}

static void models_add(const struct scaling *scaling, struct document *document)
{
    struct text text;

    if (!scaling->models[scaling->judged].laws.count)
        return;
    FILE *out = text_open(&text);
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        const struct model *model = &scaling->models[measure];

        if (!model->laws.count)
            continue;
        const bool in_us = scaling->study->is_benchmark && measure == MEASURE_TIME;
        struct law law = *model->laws.items;
        for (size_t i = 0; in_us && i < law.count; i++)
            law.coefficients[i] *= 1e6;
        char *formula = law_format(&law);
        const bool is_metric = measure == MEASURE_METRIC;
        fprintf(out, "%s%s%s = %s   (fits within %.0f%%)\n",
                is_metric && scaling->study->metric_is_rate ? "1/" : "", measure_words[measure].name,
                is_metric ? ""
                : in_us   ? " in µs"
                          : " in s",
                formula, fmax(ceil(100 * model->worst_error), 1));
        free(formula);
    }
    char *formulas = text_close(&text);
    document_paragraph(document, "Model, for p %s:", unit_words[scaling->unit].plural);
    document_code(document, "text", formulas);
    free(formulas);
    if (scaling->models[MEASURE_MPI].laws.count)
        dominance_add(scaling, document);
    if (scaling->request.predict.count)
        scaling_add_predictions(scaling, document);
}

void scaling_add_page(const struct scaling *scaling, struct document *document)
{
    struct strlist notes = { 0 };
    struct text text;

    document_heading(document, 2, "%s scaling of %s, against %s",
                     scaling->request.is_weak ? "Weak" : "Strong", scaling->study->subject,
                     scaling_size_format(scaling, scaling->rows.items->size).text);
    scaling_add_table(scaling, document);
    reason_add(scaling, document);
    scaling_write_script(scaling, text_open(&text));
    char *script = text_close(&text);
    document_code(document, "sh", strchr(script, '\n') + 1); /* past its #! line */
    free(script);
    models_add(scaling, document);
    scaling_notes(scaling, &notes);
    for (size_t i = 0; i < notes.count; i++)
        document_paragraph(document, "Note: %s", notes.items[i]);
    strlist_clear(&notes);
}

#include <stdlib.h>

#include "tuner/batch/slurm.h"
#include "tuner/model/public.h"
#include "tuner/store/directory.h"
#include "tuner/tools/scale/study.h"

#define USUAL_BENCHMARK "allreduce"
#define ONE_THREAD_A_CORE "--hint=nomultithread"
#define SECONDS_PER_US 1e-6

static bool target_is_wanted(const struct target *target, const struct study_choice *choice)
{
    return same_text(target->mpi, choice->mpi) &&
           (!choice->ranks_per_node || target->shape.ranks_per_node == choice->ranks_per_node);
}

static bool timing_counts(const struct launch *launch, const struct timing *timing)
{
    return launch->candidate == DEFAULT_CANDIDATE && status_is_usable(launch->status) &&
           timing->algorithm == DEFAULT_ALGORITHM;
}

static const char *library_choose(const struct results *results, struct study *study)
{
    const char *first = results->targets.items[0]->mpi;
    struct strlist names = { 0 };

    ARRAY_FOREACH (struct target *const, target, results->targets)
        strlist_add_once(&names, (*target)->mpi);
    if (names.count > 1)
        strlist_addf(&study->notes, "This is %s, one of %zu libraries; --mpi chooses another.", first,
                     names.count);
    strlist_clear(&names);
    return first;
}

/* At how many shapes each cell was timed. The caller frees them. */
static size_t *shapes_count(const struct results *results, const struct study_choice *choice)
{
    size_t *shapes = xcalloc(results->cells.count, sizeof *shapes),
           *last_target = xcalloc(results->cells.count, sizeof *last_target);

    for (size_t i = 0; i < results->targets.count; i++)
        ARRAY_FOREACH (const struct launch, launch, results->targets.items[i]->launches)
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                if (last_target[timing->cell] != i + 1 && timing_counts(launch, timing) &&
                    target_is_wanted(results->targets.items[i], choice)) {
                    last_target[timing->cell] = i + 1;
                    shapes[timing->cell]++;
                }
    free(last_target);
    return shapes;
}

static int fail_no_cell(const struct results *results, const size_t *shapes,
                        const struct study_choice *choice, struct error *err)
{
    struct strlist names = { 0 };
    struct sizes sizes = { 0 };

    for (size_t i = 0; i < results->cells.count; i++) {
        const struct cell *cell = &results->cells.items[i];

        if (shapes[i])
            strlist_add_once(&names, cell->benchmark);
        if (shapes[i] && (!choice->benchmark || same_text(cell->benchmark, choice->benchmark)))
            sizes_add(&sizes, cell->bytes);
    }
    char *timed = sizes_text(&sizes);
    if (!names.count && choice->ranks_per_node)
        fail_input(err,
                   "nothing was timed with %d ranks per node; without --ranks-per-node, all jobs are shown",
                   choice->ranks_per_node);
    else if (!names.count)
        fail(err, "no launch of the default has given a timing; see `mpituner status`");
    else if (!sizes.count)
        fail_unknown(err, "benchmark", choice->benchmark, (const char *const *)names.items);
    else
        fail_input(err, "%s was not timed; the sizes are %s", bytes_format(choice->bytes).text, timed);
    free(timed);
    sizes_clear(&sizes);
    strlist_clear(&names);
    return -1;
}

/* The application, or else the usual benchmark, or else what was timed at the most shapes. */
static size_t cell_merit(const struct cell *cell, size_t shapes)
{
    const size_t preference = cell_is_application(cell)                                   ? 2
                              : same_text(cell->benchmark, USUAL_BENCHMARK) && shapes > 1 ? 1
                                                                                          : 0;

    return shapes ? preference * MOST_SHAPES + shapes : 0;
}

static int cell_choose(const struct results *results, const struct study_choice *choice, uint32_t *chosen,
                       struct error *err)
{
    size_t *shapes = shapes_count(results, choice), best = 0;
    uint32_t *order = cells_sorted(&results->cells);

    for (size_t i = 0; i < results->cells.count; i++) {
        const struct cell *cell = &results->cells.items[order[i]];
        const size_t merit = cell_merit(cell, shapes[order[i]]);

        if (merit > best && (!choice->benchmark || same_text(cell->benchmark, choice->benchmark)) &&
            (!choice->bytes || cell->bytes == choice->bytes)) {
            best = merit;
            *chosen = order[i];
        }
    }
    const int rc = best ? 0 : fail_no_cell(results, shapes, choice, err);
    free(order);
    free(shapes);
    return rc;
}

static void timing_add(const struct cell *cell, const struct launch *launch, double value,
                       struct study_job *job)
{
    const bool is_time = same_text(cell->unit, TIME_UNIT);

    *ARRAY_APPEND(job->runs[MEASURE_TIME]) = is_time ? value * SECONDS_PER_US : launch->seconds;
    if (!is_time)
        *ARRAY_APPEND(job->runs[MEASURE_METRIC]) = cell->higher_is_better ? 1 / value : value;
}

static int target_add(const struct results *results, const struct target *target, uint32_t cell,
                      struct study *study, struct error *err)
{
    const struct shape *shape = &target->shape;
    const struct launch *fault = NULL;
    struct study_job *job = NULL;

    if ((double)shape_ranks(shape) * shape->threads_per_rank > MOST_CORES ||
        (double)shape->nodes * shape->gpus_per_node > MOST_CORES)
        return fail_input(err, "%s is larger than any job", shape_format(shape).text);
    const struct job_size size = { shape->nodes, shape_ranks(shape), shape->threads_per_rank,
                                   shape_ranks(shape) * shape->threads_per_rank,
                                   shape->nodes * shape->gpus_per_node };
    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (launch->candidate == DEFAULT_CANDIDATE && status_is_fault(launch->status))
            fault = launch;
        ARRAY_FOREACH (const struct timing, timing, launch->timings) {
            if (timing->cell != cell || !timing_counts(launch, timing))
                continue;
            if (!job && !(job = study_job(study, &size, err)))
                return -1;
            timing_add(&results->cells.items[cell], launch, timing->value, job);
        }
    }
    const struct survey *survey = target_survey(target);
    const char *cause = fault ? fault->detail : target->ending_note;
    if (!job)
        strlist_addf(&study->notes, "%s gave no timing%s%s.", shape_format(shape).text, cause ? ": " : "",
                     cause ? cause : "");
    else if (fault)
        strlist_addf(&study->notes, "A run on %s is left out (%s)%s%s.", shape_format(shape).text,
                     status_names[fault->status], cause ? ": " : "", cause ? cause : "");
    if (job && survey->cores && size.cores / size.nodes > survey->cores)
        strlist_addf(&study->notes, "%s ran on nodes of only %d core%s.", shape_format(shape).text,
                     survey->cores, plural((size_t)survey->cores));
    if (job && !study->is_benchmark)
        job->target = target;
    /* Otherwise Slurm may hand out a hardware thread for each core that was timed. */
    if (survey->cpus > survey->cores && survey->cores)
        strlist_add_once(&study->sbatch, ONE_THREAD_A_CORE);
    study->origin = survey->origin > study->origin ? survey->origin : study->origin;
    return 0;
}

static char *subject_of(const struct cell *cell, const char *mpi, const struct application *application)
{
    if (cell_is_application(cell))
        return xstrdup(application ? application->command.items[0] : "the application");
    return xformat("%s%s%s%s%s under %s", cell->benchmark, cell->bytes ? " of " : "",
                   cell->bytes ? bytes_format(cell->bytes).text : "", *cell->parameters ? ", " : "",
                   cell->parameters, mpi);
}

static void plan_consult(const struct results *results, const struct plan *plan, struct study *study)
{
    /* The study wanted its nodes to itself for the timings' sake. Later jobs would only pay for that. */
    struct plan_job slurm = *plan_job_keys(plan, "slurm");

    slurm.exclusive = false;
    for (size_t i = 0; i < slurm.options.count; i++)
        if (starts_with(slurm.options.items[i], "--hint") ||
            starts_with(slurm.options.items[i], "--threads-per-core"))
            strlist_clear(&study->sbatch);
    slurm_options_of_keys(&slurm, &study->sbatch);
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const int nodes = plan->nodes.items[i];
        bool has_begun = false;

        for (size_t target = 0; target < results->targets.count; target++)
            has_begun |= results->targets.items[target]->shape.nodes == nodes;
        if (!has_begun)
            strlist_addf(&study->notes, "Nothing has run on %d node%s yet; see `mpituner status`.", nodes,
                         plural((size_t)nodes));
    }
}

void study_keep_private(const struct plan *plan, struct study *study)
{
    struct strlist *options = &study->private_sbatch;

    slurm_options_of_keys(plan_job_keys(plan, "slurm"), options);
    for (size_t i = options->count; i--;)
        if (job_option_is_public(options->items[i]))
            strlist_remove(options, i);
    if (options->count || plan_has_application(plan))
        strlist_add(&study->notes, "The plan's arguments, paths and most job options are not published; "
                                   "--format sbatch prints the whole script.");
}

int study_from_sweep(const struct results *results, const struct plan *plan,
                     const struct study_choice *choice, struct study *study, struct error *err)
{
    struct study_choice settled = *choice;
    uint32_t index = 0;

    if (results_check_library(results, choice->mpi, err))
        return -1;
    settled.mpi = choice->mpi ? choice->mpi : library_choose(results, study);
    if (cell_choose(results, &settled, &index, err))
        return -1;
    const struct cell *cell = &results->cells.items[index];
    study->is_benchmark = !cell_is_application(cell);
    study->application =
        !study->is_benchmark && plan && plan_has_application(plan) ? &plan->application : NULL;
    study->subject = subject_of(cell, settled.mpi, study->application);
    study->tuning_directory = sweep_tuning_directory(results);
    study->metric_is_rate = cell->higher_is_better;
    if (study->is_benchmark && !choice->benchmark && results->cells.count > 1)
        strlist_add(&study->notes, "--benchmark and --size choose other timings of this sweep.");
    ARRAY_FOREACH (struct target *const, target, results->targets)
        if (target_is_wanted(*target, &settled) && target_add(results, *target, index, study, err))
            return -1;
    if (plan)
        plan_consult(results, plan, study);
    return 0;
}

bool study_command_varies(const struct study *study, const char *command)
{
    char *first = placeholders_fill(command, &study->jobs.items->target->shape);
    bool varies = false;

    ARRAY_FOREACH (const struct study_job, job, study->jobs) {
        char *filled = placeholders_fill(command, &job->target->shape);

        varies |= !same_text(filled, first);
        free(filled);
    }
    free(first);
    return varies;
}

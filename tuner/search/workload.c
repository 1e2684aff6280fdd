#include "tuner/search/workload.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/search/ceilings.h"

#define LEAST_CELL_TIME_S 150e-6

bool stage_runs_application(const struct plan *plan, enum stage stage)
{
    return plan_has_application(plan) && !stage_vets(stage) &&
           (!plan->profile || (stage != STAGE_RACE && stage != STAGE_ALGORITHMS));
}

/* One and a half times a size, in whole doubles: where no search has looked. */
static void between_sizes(const struct sizes *tuned, struct sizes *between)
{
    for (size_t i = 0; i + 1 < tuned->count; i++) {
        const size_t middle =
            (size_t)(sqrt((double)tuned->items[i] * (double)tuned->items[i + 1] * 9 / 8) + 0.5) / 8 * 8;

        if (middle > tuned->items[i] && middle < tuned->items[i + 1])
            sizes_add(between, middle);
    }
    for (size_t i = 0; !between->count && i < tuned->count; i++)
        sizes_add(between, tuned->items[i]);
}

static void algorithms_list(const struct search *search, const struct strlist *wanted,
                            struct workload *workload)
{
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms) {
        char *entry = xformat("%s:%s", choice->collective, choice->name);

        if ((!wanted || strlist_contains(wanted, entry)) &&
            !algorithm_fault(search->results, search->target, choice->collective, choice->name)) {
            strlist_add_once(&workload->benchmarks, choice->collective);
            strlist_add(&workload->algorithms, entry);
        }
        free(entry);
    }
}

/* The smallest, and others at even steps down from the largest. */
static void sizes_thin(struct sizes *sizes)
{
    const size_t count = sizes->count, step = (count + FEW_SIZES - 3) / (FEW_SIZES - 1);

    sizes->count = 1;
    for (size_t i = 1; i < count; i++)
        if ((count - 1 - i) % step == 0)
            sizes->items[sizes->count++] = sizes->items[i];
}

/* Names the cells under the ceilings. Size 0 stands for a benchmark that has none. */
static void cells_limit(const struct search *search, struct workload *workload)
{
    const struct sizes *lists[] = { &workload->sizes, &workload->rewritten_sizes };

    for (size_t i = 0; ceilings_apply(search) && i < workload->benchmarks.count; i++) {
        const char *benchmark = workload->benchmarks.items[i];
        const size_t ceiling = ceiling_bytes(search, benchmark);

        strlist_addf(&workload->only, "%s:0", benchmark);
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            ARRAY_FOREACH (const size_t, bytes, *lists[list])
                if (*bytes <= ceiling)
                    strlist_addf(&workload->only, "%s:%zu", benchmark, *bytes);
    }
}

/* A rule should end within a doubling of where its algorithm stops winning. */
static void wide_gaps_fill(struct sizes *sizes)
{
    for (size_t i = 0; i + 1 < sizes->count; i++) {
        const size_t below = sizes->items[i] < sizeof(double) ? sizeof(double) : sizes->items[i];

        if (sizes->items[i + 1] >= 3 * below && sizes->count < MOST_SIZES)
            sizes_add(sizes, 2 * below);
    }
}

/* So a rule may lie between the plan's sizes. */
static void rule_sizes_add(const struct target *target, struct sizes *sizes)
{
    const struct proposal *last = &target->proposals.items[target->proposals.count - 1];

    ARRAY_FOREACH (const struct setting, rule, target->candidates.items[last->candidate]) {
        bool is_measured = !setting_is_rule(rule);

        ARRAY_FOREACH (const size_t, bytes, *sizes)
            is_measured |= size_range_holds(rule->sizes, *bytes);
        if (!is_measured && rule->sizes.max_bytes <= LARGEST_SIZE_BYTES)
            sizes_add(sizes, rule->sizes.max_bytes);
    }
}

/* Each benchmark goes beyond its own ceiling. */
static void probe_fill(const struct search *search, struct workload *workload)
{
    const struct strlist *benchmarks = &search->plan->benchmarks;

    for (size_t i = 0; i < benchmarks->count; i++) {
        const char *benchmark = benchmarks->items[i];

        /* At such sizes, a window of messages takes 64 times as long to show what one does. */
        if (same_text(benchmark, "bandwidth") && strlist_contains(benchmarks, "latency"))
            continue;
        strlist_add(&workload->benchmarks, benchmark);
        for (size_t factor = PROBE_FACTOR; factor > 1; factor /= 4) {
            const size_t bytes =
                (size_t)fmin((double)ceiling_bytes(search, benchmark) * (double)factor, LARGEST_SIZE_BYTES);

            sizes_add(&workload->sizes, bytes);
            if (ceilings_apply(search))
                strlist_addf(&workload->only, "%s:%zu", benchmark, bytes);
        }
        if (ceilings_apply(search))
            strlist_addf(&workload->only, "%s:0", benchmark);
    }
}

static struct workload vetting_workload(const struct search *search, enum stage stage)
{
    const struct sizes *sizes = &search->plan->sizes;
    struct workload workload = { .cell_time_s = LEAST_CELL_TIME_S,
                                 .is_conformance = stage == STAGE_CONFORMANCE };

    if (stage == STAGE_PROBE)
        probe_fill(search, &workload);
    else if (stage == STAGE_REPEAT) {
        strlist_add_all(&workload.benchmarks, &search->plan->benchmarks);
        sizes_add(&workload.sizes, sizes->items[0]);
        sizes_add(&workload.sizes, sizes->items[sizes->count / 2]);
        cells_limit(search, &workload);
    }
    return workload;
}

static void threshold_add(const struct search *search, const char *collective, size_t bytes,
                          struct workload *workload)
{
    const struct sizes *tuned = &search->plan->sizes;
    char *text = xformat("%s:%zu", collective, bytes);

    if (bytes && bytes / 2 <= tuned->items[tuned->count - 1])
        strlist_add_once(&workload->thresholds, text);
    free(text);
}

void workload_add_thresholds(const struct search *search, const struct candidate *candidate,
                             struct workload *workload)
{
    struct strlist words = { 0 };

    ARRAY_FOREACH (const struct setting, part, *candidate) {
        if (setting_is_rule(part)) {
            threshold_add(search, part->name, part->sizes.min_bytes ? part->sizes.min_bytes - 1 : 0,
                          workload);
            threshold_add(search, part->name, part->sizes.max_bytes, workload);
        } else if (part->knob == KNOB_VARIABLE && part->value)
            strlist_split(&words, part->value, ":,"); /* as in "intra:4096,inter:auto" */
    }
    for (size_t i = 0; i < words.count; i++) {
        struct error no_size;
        size_t bytes;

        if (!bytes_parse(words.items[i], &bytes, &no_size))
            threshold_add(search, "", bytes, workload);
    }
    strlist_clear(&words);
}

/* Where starting is slow, measuring for longer costs little more. But many ranks that start together with
 * other jobs have only their share of that time. */
static double cell_seconds(const struct search *search, const struct workload *workload)
{
    const struct plan *plan = search->plan;
    const size_t switched = workload->forces ? 0 : workload->algorithms.count;
    const double sharers = shape_is_large(&search->target->shape) && !switched
                               ? fmin((double)search->runner->seats, USUAL_SEATS)
                               : 1,
                 cells = (double)(workload->benchmarks.count + switched) *
                         (plan->profile ? (double)plan->demand.cells.count / (double)plan->benchmarks.count
                                        : (double)(workload->sizes.count + workload->rewritten_sizes.count));

    return fmin(fmax(target_start_seconds(search->target) / (2 * cells * sharers), LEAST_CELL_TIME_S),
                MOST_CELL_TIME_S);
}

struct workload workload_of(const struct search *search, enum stage stage, enum coverage coverage,
                            const struct strlist *algorithms)
{
    const struct plan *plan = search->plan;

    if (stage_vets(stage))
        return vetting_workload(search, stage);
    if (stage_runs_application(plan, stage))
        return (struct workload){ .is_application = true };
    struct workload workload = { .forces = stage == STAGE_ALGORITHMS && search->space->forces_algorithms };
    const bool is_screening = coverage == COVERAGE_USUAL && ceilings_apply(search) &&
                              (stage == STAGE_RACE || stage == STAGE_ALGORITHMS) &&
                              !space_is_empty(search->space);
    bool is_by_size = false;

    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        is_by_size |= choice->by_size;
    ARRAY_FOREACH (const size_t, bytes, plan->sizes)
        sizes_add(&workload.sizes, *bytes);
    if (stage == STAGE_ALGORITHMS)
        algorithms_list(search, algorithms, &workload);
    else
        strlist_add_all(&workload.benchmarks, &plan->benchmarks);
    if (is_screening)
        sizes_thin(&workload.sizes);
    else if (stage == STAGE_ALGORITHMS && is_by_size && !plan->profile)
        wide_gaps_fill(&workload.sizes);
    /* Advice, and an algorithm that must serve every size, have to be seen between the tuned sizes too.
     * A profile names the sizes that matter, and its program is likely to rewrite its buffers. */
    if (!plan->profile && (stage_confirms(stage) || (workload.forces && !is_by_size && !is_screening)))
        between_sizes(&workload.sizes, &workload.rewritten_sizes);
    else if (!(is_screening && stage == STAGE_ALGORITHMS))
        for (size_t i = 0, count = workload.sizes.count; i < count; i++)
            if (plan->profile || count == 1 || (count - i) % 2 == 0)
                sizes_add(&workload.rewritten_sizes, workload.sizes.items[i]);
    if (stage_confirms(stage) && search->target->proposals.count && !plan->profile)
        rule_sizes_add(search->target, &workload.sizes);
    cells_limit(search, &workload);
    workload.cell_time_s = cell_seconds(search, &workload);
    return workload;
}

bool workload_holds(const struct workload *workload, const char *benchmark, size_t bytes)
{
    if (!workload->only.count)
        return true;
    char *cell = xformat("%s:%zu", benchmark, bytes);
    const bool is_named = strlist_contains(&workload->only, cell);

    free(cell);
    return is_named;
}

void workload_clear(struct workload *workload)
{
    strlist_clear(&workload->benchmarks);
    strlist_clear(&workload->only);
    strlist_clear(&workload->algorithms);
    strlist_clear(&workload->thresholds);
    sizes_clear(&workload->sizes);
    sizes_clear(&workload->rewritten_sizes);
}

#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_CELL_TIME_S 250e-6
#define MOST_CELL_TIME_S 0.05
/* The size at which filling and checking a cell's buffers takes about as long as timing it. */
#define BYTES_PER_CELL_TIME 131072.0
enum { USUAL_REPEATS = 3 };

/* In the order in which they run. */
static const enum stage stages[] = { STAGE_RACE,        STAGE_PROBE,   STAGE_ALGORITHMS, STAGE_FINALS,
                                     STAGE_CONFORMANCE, STAGE_CONFIRM, STAGE_REPEAT };

bool schedule_has_application_trials(const struct plan *plan)
{
    return plan_has_application(plan) && plan->profile;
}

int schedule_repeats(const struct plan *plan)
{
    return plan->application.repeats ? plan->application.repeats : USUAL_REPEATS;
}

static bool runs_application(const struct plan *plan, enum stage stage)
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

static void algorithms_list(const struct search *search, struct workload *workload)
{
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        if (!algorithm_fault(search->results, search->target, choice->collective, choice->name)) {
            strlist_add_once(&workload->benchmarks, choice->collective);
            strlist_addf(&workload->algorithms, "%s:%s", choice->collective, choice->name);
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

/* A benchmark with the library's own choice, or with one of the algorithms that are switched within the
 * launch. */
static size_t series_count(const struct workload *workload)
{
    return workload->benchmarks.count + (workload->forces ? 0 : workload->algorithms.count);
}

/* A simulator has neither a real library nor chance, and one rank sends nothing. Advice for one program needs
 * no sizes but its own. */
bool schedule_vets(const struct search *search, enum stage stage)
{
    return target_survey(search->target)->origin != ORIGIN_SIMULATED &&
           shape_ranks(&search->target->shape) > 1 &&
           (stage != STAGE_PROBE || !(search->plan->profile || plan_has_application(search->plan)));
}

static struct workload vetting_workload(const struct plan *plan, enum stage stage)
{
    struct workload workload = { .cell_time_s = LEAST_CELL_TIME_S,
                                 .is_conformance = stage == STAGE_CONFORMANCE };

    if (workload.is_conformance)
        return workload;
    const size_t *sizes = plan->sizes.items, count = plan->sizes.count;

    /* At such sizes, a window of messages takes 64 times as long to show what one does. */
    for (size_t i = 0; i < plan->benchmarks.count; i++)
        if (!same_text(plan->benchmarks.items[i], "bandwidth") || stage != STAGE_PROBE ||
            !strlist_contains(&plan->benchmarks, "latency"))
            strlist_add(&workload.benchmarks, plan->benchmarks.items[i]);
    for (size_t i = 0; stage == STAGE_REPEAT && i < 2; i++)
        sizes_add(&workload.sizes, sizes[i * count / 2]);
    for (size_t factor = PROBE_FACTOR; stage == STAGE_PROBE && factor > 1; factor /= 4)
        sizes_add(&workload.sizes,
                  (size_t)fmin((double)sizes[count - 1] * (double)factor, LARGEST_SIZE_BYTES));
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

void schedule_thresholds(const struct search *search, const struct candidate *candidate,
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

struct workload schedule_workload(const struct search *search, enum stage stage)
{
    const struct plan *plan = search->plan;

    if (stage_vets(stage))
        return vetting_workload(plan, stage);
    if (runs_application(plan, stage))
        return (struct workload){ .is_application = true };
    struct workload workload = { .forces = stage == STAGE_ALGORITHMS && search->space->forces_algorithms };
    bool is_by_size = false;

    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        is_by_size |= choice->by_size;
    ARRAY_FOREACH (const size_t, bytes, plan->sizes)
        sizes_add(&workload.sizes, *bytes);
    if (stage == STAGE_ALGORITHMS)
        algorithms_list(search, &workload);
    else
        strlist_add_all(&workload.benchmarks, &plan->benchmarks);
    if (stage == STAGE_ALGORITHMS && is_by_size && !plan->profile)
        wide_gaps_fill(&workload.sizes);
    /* Advice, and an algorithm that must serve every size, have to be seen between the tuned sizes too.
     * A profile names the sizes that matter, and its program is likely to rewrite its buffers. */
    if (!plan->profile && (stage_confirms(stage) || (workload.forces && !is_by_size)))
        between_sizes(&workload.sizes, &workload.rewritten_sizes);
    else
        for (size_t i = 0, count = workload.sizes.count; i < count; i++)
            if (plan->profile || count == 1 || (count - i) % 2 == 0)
                sizes_add(&workload.rewritten_sizes, workload.sizes.items[i]);
    if (stage_confirms(stage) && search->target->proposals.count && !plan->profile)
        rule_sizes_add(search->target, &workload.sizes);
    const double cells = (double)series_count(&workload) *
                         (plan->profile ? (double)plan->demand.cells.count / (double)plan->benchmarks.count
                                        : (double)(workload.sizes.count + workload.rewritten_sizes.count));

    /* Where starting is slow, measuring for longer costs little more. */
    workload.cell_time_s =
        fmin(fmax(target_start_seconds(search->target) / (2 * cells), LEAST_CELL_TIME_S), MOST_CELL_TIME_S);
    return workload;
}

void workload_clear(struct workload *workload)
{
    strlist_clear(&workload->benchmarks);
    strlist_clear(&workload->algorithms);
    strlist_clear(&workload->thresholds);
    sizes_clear(&workload->sizes);
    sizes_clear(&workload->rewritten_sizes);
}

static double workload_weight(const struct search *search, enum stage stage)
{
    struct workload workload = schedule_workload(search, stage);
    double weight = 0;

    ARRAY_FOREACH (const size_t, bytes, workload.sizes)
        weight += 1 + (double)*bytes / BYTES_PER_CELL_TIME;
    ARRAY_FOREACH (const size_t, bytes, workload.rewritten_sizes)
        weight += 1 + (double)*bytes / BYTES_PER_CELL_TIME;
    weight *= (double)series_count(&workload);
    workload_clear(&workload);
    return weight;
}

static double measured_seconds(const struct target *target, enum stage stage)
{
    const struct launches *launches = stage_vets(stage) ? &target->vettings : &target->launches;
    double *seconds = xcalloc(launches->count, sizeof *seconds);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, *launches)
        if ((launch->stage == stage || (stage_confirms(stage) && stage_confirms(launch->stage))) &&
            launch->status == STATUS_OK &&
            (launch->candidate == DEFAULT_CANDIDATE || stage == STAGE_ALGORITHMS || stage == STAGE_REPEAT))
            seconds[count++] = launch->seconds;
    /* The very first launch often meets cold file caches. */
    const double typical = count > 2 ? median_of(seconds, count)
                           : count   ? lower_quartile_of(seconds, count)
                                     : 0;
    free(seconds);
    return typical;
}

double schedule_launch_seconds(const struct search *search, enum stage stage)
{
    const double measured_s = measured_seconds(search->target, stage),
                 race_s = measured_seconds(search->target, STAGE_RACE),
                 start_s = fmin(race_s, target_start_seconds(search->target));

    if (measured_s > 0 || !(race_s > 0))
        return measured_s;
    if (stage_vets(stage) && runs_application(search->plan, STAGE_RACE))
        return 2 * start_s;
    if (stage == STAGE_CONFORMANCE)
        return race_s;
    if (runs_application(search->plan, stage))
        return search->plan->profile ? measured_seconds(search->target, STAGE_FINALS) : race_s;
    return start_s +
           (race_s - start_s) * workload_weight(search, stage) / workload_weight(search, STAGE_RACE);
}

/* The longest list of one collective's algorithms. */
static double most_algorithms(const struct space *space)
{
    double most = 0;

    ARRAY_FOREACH (const struct algorithm_choice, choice, space->algorithms) {
        double fellows = 0;

        ARRAY_FOREACH (const struct algorithm_choice, other, space->algorithms)
            fellows += same_text(choice->collective, other->collective);
        most = fmax(most, fellows);
    }
    return most;
}

/* Of a usual search, or the fewest that allow a conclusion. */
static double stage_launches(const struct search *search, enum stage stage, bool is_least)
{
    const struct space *space = search->space;
    const double settings = (double)space_launch_settings(space);

    if (plan_is_study(search->plan) || space_is_empty(space))
        return stage != STAGE_RACE           ? 0
               : plan_is_study(search->plan) ? schedule_repeats(search->plan)
                                             : LEAST_ROUNDS;
    if (stage_vets(stage) &&
        (!schedule_vets(search, stage) || (stage != STAGE_CONFORMANCE && !(settings > 0))))
        return 0;
    if (stage_vets(stage))
        return stage == STAGE_REPEAT               ? (is_least ? 0 : REPEATED_LAUNCHES)
               : stage == STAGE_PROBE || !is_least ? 2
                                                   : 1;
    if (stage == STAGE_RACE)
        return settings > 0 ? (is_least ? 0 : LEAST_TESTED_VALUES * (settings + 1)) + LEAST_TESTED_VALUES : 1;
    if (stage == STAGE_ALGORITHMS && space->algorithms.count)
        return is_least ? 1 + space->forces_algorithms
                        : LEAST_TESTED_VALUES +
                              (space->forces_algorithms ? most_algorithms(space) + USUAL_SEATS : 0);
    if (stage == STAGE_FINALS && schedule_has_application_trials(search->plan))
        return is_least ? 0 : (MOST_LEADERS + 1 + (double)space->on_application.count) * LEAST_TESTED_VALUES;
    if (stage == STAGE_CONFIRM) /* usually after an attempt that ends early */
        return is_least
                   ? 2 * LEAST_ROUNDS
                   : (LEAST_TESTED_VALUES + LEAST_ROUNDS) * (2 + (settings > 0 && space->algorithms.count));
    return 0;
}

/* Of the stages that follow `after`, or of all if it is NULL. */
static double stages_seconds(const struct search *search, const enum stage *after, bool is_least)
{
    double seconds = after ? 0 : target_start_seconds(search->target);

    for (size_t i = COUNT_OF(stages); i-- && !(after && (stages[i] == *after || stage_confirms(*after)));) {
        const double launches = stage_launches(search, stages[i], is_least);

        seconds += launches > 0 ? launches * schedule_launch_seconds(search, stages[i]) : 0;
    }
    return seconds;
}

double schedule_least_seconds(const struct search *search)
{
    return stages_seconds(search, NULL, true);
}

double schedule_total_seconds(const struct search *search)
{
    return fmin(search->budget_s, stages_seconds(search, NULL, false));
}

/* A budget that is too small for the usual search is cut in every stage alike, down to each one's least. */
double schedule_launches_left(const struct search *search, enum stage stage, bool leaves_room)
{
    const double share = fmin(1, search->budget_s / stages_seconds(search, NULL, false)),
                 room_s = fmax(stages_seconds(search, &stage, true),
                               share * stages_seconds(search, &stage, false));

    return (search->budget_s - target_seconds(search->target) - (leaves_room ? room_s : 0)) /
           schedule_launch_seconds(search, stage);
}

double schedule_seconds_left(const struct search *search, enum stage stage)
{
    double launches = stage_launches(search, stage_confirms(stage) ? STAGE_CONFIRM : stage, false);

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        launches -= launch->stage == stage || (stage_confirms(stage) && stage_confirms(launch->stage));
    return search->later_s + fmin(search->budget_s - target_seconds(search->target),
                                  fmax(1, launches) * schedule_launch_seconds(search, stage) +
                                      stages_seconds(search, &stage, false));
}

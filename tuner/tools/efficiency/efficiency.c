/* The definitions are those of Slurm's seff. fmax() and fmin() pass over a NAN, and comparisons with one are
 * false, which is how unknown figures stay out. */
#include "tuner/tools/efficiency/efficiency.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

/* Slurm samples every 30 s by default. */
enum { SHORT_JOB_S = 60 };
#define BUSY_FRACTION 0.7

double share_fraction(struct share share)
{
    return share.given > 0 ? share.used / share.given : NAN;
}

/* The sum of the tasks' peaks; without it, what seff took before Slurm 24.05. */
static double step_peak_bytes(const struct job_line *step)
{
    if (!isnan(step->summed_peak_bytes))
        return step->summed_peak_bytes;
    const bool is_one_task = isnan(step->tasks) && (!step->is_launched || step->cores == 1);
    return step->task_peak_bytes * (is_one_task ? 1 : step->tasks);
}

/* Slurm keeps no figure by node, so suppose that the tasks are spread evenly and the largest come together.
 */
static double step_node_peak_bytes(const struct job_line *step, double job_nodes)
{
    const double tasks_per_node = ceil(step->tasks / (isnan(step->nodes) ? job_nodes : step->nodes));

    return fmin(step_peak_bytes(step), step->task_peak_bytes * tasks_per_node);
}

struct change {
    double moment_s, bytes;
};

/* A step that ends in the second in which another starts does not overlap it. */
static int change_order(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    if (a->moment_s != b->moment_s)
        return a->moment_s < b->moment_s ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Steps that run side by side need their memory together, which seff overlooks. */
static void overlap_assess(struct job_usage *usage)
{
    const struct job_line *whole = &usage->job->whole;
    ARRAY_OF(struct change) changes = { 0 };
    double steps_s = 0, held_bytes = 0, most_bytes = 0;
    bool is_timed = true;

    ARRAY_FOREACH (const struct job_line, step, usage->job->steps) {
        const double bytes = ceil(step_node_peak_bytes(step, whole->nodes));

        if (!step->is_launched || isnan(bytes))
            continue;
        steps_s += step->elapsed_s;
        is_timed &= step->end_s >= step->start_s;
        if (step->end_s > step->start_s) {
            *ARRAY_APPEND(changes) = (struct change){ step->start_s, bytes };
            *ARRAY_APPEND(changes) = (struct change){ step->end_s, -bytes };
        }
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, change_order);
    ARRAY_FOREACH (const struct change, change, changes)
        most_bytes = fmax(most_bytes, held_bytes += change->bytes);
    if (!is_timed && changes.count != 2 && steps_s > whole->elapsed_s + 1) {
        usage->notes[NOTE_OVERLAP_UNTIMED] = true;
        usage->node_peak_bytes = NAN;
    } else if (most_bytes > ceil(usage->node_peak_bytes)) {
        usage->notes[NOTE_STEPS_OVERLAP] = true;
        /* They may have been on different nodes, or peaked at different moments: they did fit. */
        usage->node_peak_bytes =
            fmax(usage->node_peak_bytes, fmin(most_bytes, whole->memory_bytes / whole->nodes));
    }
    free(changes.items);
}

static void memory_assess(struct job_usage *usage)
{
    const struct job_record *job = usage->job;
    double peak_bytes = step_peak_bytes(&job->whole);
    bool *notes = usage->notes;

    usage->node_peak_bytes = step_node_peak_bytes(&job->whole, job->whole.nodes);
    ARRAY_FOREACH (const struct job_line, step, job->steps) {
        const double bytes = step_peak_bytes(step);

        notes[NOTE_NO_TASK_COUNT] |= isnan(bytes) && !isnan(step->task_peak_bytes);
        if (bytes > 0 && !(bytes <= peak_bytes)) {
            peak_bytes = bytes;
            notes[NOTE_PEAK_ESTIMATED] = isnan(step->summed_peak_bytes) && step->tasks > 1;
        }
        usage->node_peak_bytes = fmax(usage->node_peak_bytes, step_node_peak_bytes(step, job->whole.nodes));
    }
    if (notes[NOTE_NO_TASK_COUNT]) {
        usage->node_peak_bytes = NAN;
        return;
    }
    usage->shares[RESOURCE_MEMORY].used = peak_bytes;
    notes[NOTE_NO_PEAK] = isnan(peak_bytes) && job->steps.count;
    notes[NOTE_NO_MEMORY_LIMIT] = peak_bytes > 0 && isnan(job->whole.memory_bytes);
    notes[NOTE_NO_NODE_COUNT] = peak_bytes > 0 && isnan(job->whole.nodes);
    notes[NOTE_NODES_AVERAGED] = job->is_from_seff && job->whole.nodes > 1 && peak_bytes > 0;
    overlap_assess(usage);
}

static void cpu_assess(struct job_usage *usage)
{
    const struct job_record *job = usage->job;
    double steps_cpu_s = 0;
    bool has_launch = false, *notes = usage->notes;

    ARRAY_FOREACH (const struct job_line, step, job->steps) {
        steps_cpu_s += fmax(step->cpu_s, 0);
        has_launch |= step->is_launched;
    }
    /* Slurm also prints zero when it gathers nothing, so a zero counts only beside a sample of memory. */
    const bool is_gathered = job->whole.cpu_s > 0 || usage->shares[RESOURCE_MEMORY].used > 0;
    const double cpu_s = steps_cpu_s > 0 && !(job->whole.cpu_s > 0) ? steps_cpu_s
                         : is_gathered                              ? job->whole.cpu_s
                                                                    : NAN;
    usage->shares[RESOURCE_CPU].used = cpu_s;
    const double fraction = share_fraction(usage->shares[RESOURCE_CPU]);

    notes[NOTE_NO_STEPS] = !job->steps.count && isnan(job->whole.task_peak_bytes);
    notes[NOTE_NO_CPU_TIME] = isnan(cpu_s) && !notes[NOTE_NO_STEPS];
    notes[NOTE_FIRST_NODE_ONLY] = job->whole.nodes > 1 && job->steps.count && !has_launch &&
                                  cpu_s <= job->whole.elapsed_s * ceil(job->whole.cores / job->whole.nodes);
    notes[NOTE_EXTRA_CORES] = job->whole.cores > job->whole.asked_cores && fraction < BUSY_FRACTION;
    notes[NOTE_GPUS] = job->whole.gpus > 0 && fraction < BUSY_FRACTION;
    notes[NOTE_MAY_SPIN] = job->whole.cores > 1 && fraction >= BUSY_FRACTION;
}

static void ending_assess(struct job_usage *usage)
{
    const struct job_line *whole = &usage->job->whole;
    bool *notes = usage->notes, was_killed = whole->signal == SIGKILL, has_failed_step = false;
    bool ran_out = whole->state == JOB_OUT_OF_MEMORY, was_over = false;

    ARRAY_FOREACH (const struct job_line, step, usage->job->steps) {
        ran_out |= step->state == JOB_OUT_OF_MEMORY;
        was_killed |= step->signal == SIGKILL;
        /* By what was measured: the estimate for a node errs on the high side. */
        was_over |= fmax(step->task_peak_bytes, step->summed_peak_bytes / step->nodes) >
                    whole->memory_bytes / whole->nodes;
        has_failed_step |= step->state == JOB_FAILED || step->state == JOB_TIMED_OUT;
    }
    /* Where Slurm enforces memory by polling (OverMemoryKill), the state does not tell. */
    ran_out |= was_killed && was_over && whole->state != JOB_TIMED_OUT && whole->state != JOB_STOPPED;

    notes[NOTE_OUT_OF_MEMORY] = ran_out;
    notes[NOTE_TIMED_OUT] = whole->state == JOB_TIMED_OUT;
    notes[NOTE_FAILED] = whole->state == JOB_FAILED && !ran_out;
    notes[NOTE_STOPPED] = whole->state == JOB_STOPPED && !ran_out;
    notes[NOTE_NO_STATE] = whole->state == JOB_UNSTATED;
    notes[NOTE_STEP_FAILED] = whole->state == JOB_COMPLETED && has_failed_step && !ran_out;
    notes[NOTE_CPU_TIME_CUT] = share_fraction(usage->shares[RESOURCE_CPU]) < BUSY_FRACTION &&
                               (ran_out || was_killed || notes[NOTE_TIMED_OUT] || notes[NOTE_STOPPED]);
}

static bool has_open_step(const struct job_record *job)
{
    ARRAY_FOREACH (const struct job_line, step, job->steps)
        if (step->state == JOB_ACTIVE)
            return true;
    return false;
}

static struct job_usage usage_assess(const struct job_record *job, bool has_accounting)
{
    const struct job_line *whole = &job->whole;
    struct job_usage usage = { .job = job,
                               .shares = { [RESOURCE_CPU] = { NAN, NAN },
                                           [RESOURCE_MEMORY] = { NAN, whole->memory_bytes },
                                           [RESOURCE_TIME] = { NAN, whole->limit_s } },
                               .node_peak_bytes = NAN };

    usage.notes[NOTE_WAITING] = whole->state == JOB_WAITING;
    usage.notes[NOTE_NEVER_RAN] = whole->state == JOB_STOPPED && !(whole->elapsed_s > 0) && !job->steps.count;
    if (usage.notes[NOTE_WAITING] || usage.notes[NOTE_NEVER_RAN])
        return usage;
    usage.shares[RESOURCE_TIME].used = whole->elapsed_s;
    usage.shares[RESOURCE_CPU].given = whole->elapsed_s * whole->cores;
    usage.notes[NOTE_NO_ACCOUNTING] = !has_accounting;
    if (whole->state == JOB_ACTIVE) {
        usage.notes[NOTE_RUNNING] = true;
        return usage;
    }
    usage.notes[NOTE_NOT_YET_RECORDED] = has_accounting && (job->is_from_queue || has_open_step(job));
    if (has_accounting && !usage.notes[NOTE_NOT_YET_RECORDED]) {
        memory_assess(&usage);
        cpu_assess(&usage);
        usage.notes[NOTE_SHORT] = whole->elapsed_s < SHORT_JOB_S && job->steps.count;
    }
    ending_assess(&usage);
    return usage;
}

struct job_usages usages_assess(const struct accounting *jobs, bool has_accounting)
{
    struct job_usages usages = { xcalloc(jobs->count, sizeof *usages.items), jobs->count };

    for (size_t i = 0; i < jobs->count; i++)
        usages.items[i] = usage_assess(&jobs->items[i], has_accounting);
    return usages;
}

struct job_usages usages_group(struct job_usages usages, size_t first)
{
    struct job_usages group = { usages.items + first, 1 };

    while (first + group.count < usages.count &&
           jobs_share_array(group.items->job, group.items[group.count].job))
        group.count++;
    return group;
}

/* As many as were busy on average; or all that it asked for, if they were busy or the record cannot tell. */
static double cores_needed(const struct job_usage *usage, double asked_cores)
{
    const struct share cpu = usage->shares[RESOURCE_CPU];
    const double busy_cores = cpu.used / usage->job->whole.elapsed_s;

    if (!(busy_cores < BUSY_FRACTION * asked_cores) || usage->notes[NOTE_FIRST_NODE_ONLY] ||
        usage->notes[NOTE_CPU_TIME_CUT])
        return asked_cores;
    return fmax(1, ceil(busy_cores - 0.1)); /* the launcher's own CPU time is no reason for another core */
}

/* A job that was cut short needs at least what it used, so it can raise the advice, but is no basis for it.
 */
struct next_request usages_advise(struct job_usages group)
{
    struct next_request next = { .busy_cores = NAN };
    double peak_bytes = NAN, doubled_bytes = NAN, longest_s = NAN, cores = NAN, asked_cores = NAN;
    bool has_whole_peak = false, ran_out = false, timed_out = false, has_hidden_peak = false;

    ARRAY_FOREACH (const struct job_usage, usage, group) {
        const struct job_line *whole = &usage->job->whole;

        peak_bytes = fmax(peak_bytes, usage->node_peak_bytes);
        longest_s = fmax(longest_s, usage->shares[RESOURCE_TIME].used);
        timed_out |= usage->notes[NOTE_TIMED_OUT];
        ran_out |= usage->notes[NOTE_OUT_OF_MEMORY];
        has_hidden_peak |= usage->notes[NOTE_FIRST_NODE_ONLY] || usage->notes[NOTE_OVERLAP_UNTIMED];
        if (usage->notes[NOTE_OUT_OF_MEMORY])
            doubled_bytes = fmax(doubled_bytes, 2 * whole->memory_bytes / fmax(whole->nodes, 1));
        if (whole->state != JOB_COMPLETED || usage->notes[NOTE_OUT_OF_MEMORY])
            continue;
        const double asked = fmin(whole->cores, whole->asked_cores);
        next.completed++;
        has_whole_peak |= usage->node_peak_bytes > 0;
        asked_cores = fmax(asked_cores, asked);
        cores = fmax(cores, cores_needed(usage, asked));
        if (whole->elapsed_s > 0)
            next.busy_cores = fmax(next.busy_cores, usage->shares[RESOURCE_CPU].used / whole->elapsed_s);
    }
    const bool knows_memory = ran_out ? doubled_bytes > 0 : has_whole_peak && !has_hidden_peak;
    next.node_mib = knows_memory ? ceil(fmax(doubled_bytes, peak_bytes * 11 / 10) / 0x1p20) : NAN;
    next.is_doubled = doubled_bytes > 0 && !(doubled_bytes < peak_bytes * 11 / 10);
    next.minutes =
        next.completed && !timed_out && longest_s >= 0 ? fmax(1, ceil(longest_s * 6 / 5 / 60)) : NAN;
    next.cores = cores < asked_cores && !timed_out ? cores : NAN;
    return next;
}

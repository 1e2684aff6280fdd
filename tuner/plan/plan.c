#include "tuner/plan/plan.h"

#include "common/file.h"
#include "tuner/model/placement.h"
#include "tuner/plan/choices.h"
#include "tuner/plan/job_keys.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_SIZES "8:1M"
#define DEFAULT_BUDGET_S 1800.0

static int library_read(const cJSON *item, void *field, struct error *err)
{
    static const struct field_spec specs[] = {
        { "name", field_text, offsetof(struct library_entry, name) },
        { "setup", field_text, offsetof(struct library_entry, setup) },
        { "mpicc", field_text, offsetof(struct library_entry, mpicc) },
        { "mpiexec", field_text, offsetof(struct library_entry, mpiexec) },
        { "platform", field_text, offsetof(struct library_entry, platform) },
        { 0 },
    };
    struct plan *plan = field;

    return fields_read(item, specs, ARRAY_APPEND(plan->libraries), err);
}

static int libraries_read(const cJSON *item, void *field, struct error *err)
{
    const struct plan *plan = field;

    if (fields_read_each(item, library_read, field, err))
        return -1;
    for (size_t i = 0; plan->libraries.count > 1 && i < plan->libraries.count; i++) {
        const char *name = plan->libraries.items[i].name;

        if (!same_text(plan->libraries.items[i].platform, plan_platform(plan)))
            return fail_input(
                err, "the entries of a plan share their nodes, so all need the same \"platform\", or none");
        if (!name)
            return fail_input(err, "entry %zu needs a \"name\", to tell it from the others", i + 1);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (same_text(name, plan->libraries.items[earlier].name))
                return fail_input(err, "two entries are named \"%.200s\"", name);
    }
    return 0;
}

static int benchmark_options_read(const cJSON *item, void *field, struct error *err)
{
    static const char *const ours[] = {
        "--sizes", "--rewritten-sizes", "--algorithms", "--output", "-o",        "--progress", "--log",
        "--only",  "--survey",          "--list",       "--help",   "--version", "--buffers",  NULL
    };
    const struct strlist *options = field;
    int rc = field_words(item, field, err);

    for (size_t i = 0; i < options->count && !rc; i++) {
        char *name = xstrndup(options->items[i], strcspn(options->items[i], "= "));

        rc = is_one_of(name, ours) ? fail_input(err, "the sweep sets %s itself", name) : 0;
        free(name);
    }
    return rc;
}

const char *const launcher_choice_names[] = { NULL, "mpiexec", "srun", "flux", NULL };

static int launcher_read(const cJSON *item, void *field, struct error *err)
{
    const char *const *names = &launcher_choice_names[LAUNCHER_MPIEXEC];

    if (!cJSON_IsString(item))
        return fail_expected(item, "a name such as \"mpiexec\" or \"srun\"", err);
    enum launcher_choice *choice = field;
    char *name = field_trimmed(item);
    for (int i = 0; names[i]; i++)
        if (!strcasecmp(name, names[i]))
            *choice = (enum launcher_choice)(LAUNCHER_MPIEXEC + i);
    free(name);
    return *choice == LAUNCHER_AUTOMATIC ? fail_unknown(err, "launcher", item->valuestring, names) : 0;
}

static int kind_of_buffers_read(const cJSON *item, void *field, struct error *err)
{
    if (!cJSON_IsString(item))
        return fail_expected(item, "\"host\", \"cuda\" or \"rocm\"", err);
    bool *is_named = field;
    char *name = field_trimmed(item);
    enum buffers kind = 0;

    while (kind < BUFFERS_COUNT && strcasecmp(name, buffers_names[kind]) != 0)
        kind++;
    free(name);
    if (kind == BUFFERS_COUNT)
        return fail_unknown(err, "kind", item->valuestring, buffers_names);
    is_named[kind] = true;
    return 0;
}

static int buffers_read(const cJSON *item, void *field, struct error *err)
{
    struct counts *buffers = field;
    bool is_named[BUFFERS_COUNT] = { false };

    if (fields_read_each(item, kind_of_buffers_read, is_named, err))
        return -1;
    if (is_named[BUFFERS_CUDA] && is_named[BUFFERS_ROCM])
        return fail_input(err, "the GPUs of a sweep are of one vendor, so name \"cuda\" or \"rocm\"");
    for (int kind = 0; kind < BUFFERS_COUNT; kind++)
        if (is_named[kind])
            *ARRAY_APPEND(*buffers) = kind;
    return 0;
}

static int cores_read(const cJSON *item, void *field, struct error *err)
{
    if (!json_is_whole(item, 1, MOST_RANKS))
        return fail_expected(item, "one whole number, such as 128", err);
    *(int *)field = item->valueint;
    return 0;
}

static const struct field_spec plan_fields[] = {
    { "mpi", libraries_read, 0 },
    { "launcher", launcher_read, offsetof(struct plan, launcher) },
    { "nodes", field_counts, offsetof(struct plan, nodes) },
    { "ranks_per_node", field_counts, offsetof(struct plan, ranks_per_node) },
    { "threads_per_rank", field_counts, offsetof(struct plan, threads_per_rank) },
    { "gpus_per_node", field_counts, offsetof(struct plan, gpus_per_node) },
    { "buffers", buffers_read, offsetof(struct plan, buffers) },
    { "cores_per_node", cores_read, offsetof(struct plan, cores_per_node) },
    { "application", application_read, offsetof(struct plan, application) },
    { "profile", field_text, offsetof(struct plan, profile) },
    { "benchmarks", benchmarks_read, offsetof(struct plan, benchmarks) },
    { "benchmark_options", benchmark_options_read, offsetof(struct plan, benchmark_options) },
    { "sizes", field_sizes, offsetof(struct plan, sizes) },
    { "vary", vary_read, offsetof(struct plan, vary) },
    { "assume_commutative", field_flag, offsetof(struct plan, assume_commutative) },
    { "env", fixed_variables_read, offsetof(struct plan, env) },
    { "wrapper", field_words, offsetof(struct plan, wrapper) },
    { "budget", field_duration, offsetof(struct plan, budget_s) },
    { "timeout", field_duration, offsetof(struct plan, timeout_s) },
    { "scheduler", scheduler_read, 0 },
    { "slurm", job_keys_read, 0 },
    { "pbs", job_keys_read, 0 },
    { "lsf", job_keys_read, 0 },
    { "sge", job_keys_read, 0 },
    { "flux", job_keys_read, 0 },
    { "max_node_hours", field_amount, offsetof(struct plan, max_node_hours) },
    { 0 },
};

static int largest_count(const struct counts *counts)
{
    return counts->count ? counts->items[counts->count - 1] : 1;
}

static size_t count_of_choices(const struct counts *counts)
{
    return counts->count ? counts->count : 1;
}

/* Ranks that fill the real nodes are checked once those are known. */
static int ranks_check(const struct plan *plan, struct error *err)
{
    const struct shapes shapes = plan_shapes(plan, largest_count(&plan->nodes), 1);
    int rc = 0;

    ARRAY_FOREACH (const struct shape, shape, shapes)
        rc = rc ? rc : shape_check_limit(shape, err);
    free(shapes.items);
    return rc;
}

static int subject_check(const struct plan *plan, struct error *err)
{
    const char *subject = plan->profile ? "profile" : plan_has_application(plan) ? "application" : NULL;
    const struct shapes shapes = plan_shapes(plan, 1, 1);

    free(shapes.items);
    if (!shapes.count)
        return fail_input(err, "no ranks_per_node times threads_per_rank makes cores_per_node, %d",
                          plan->cores_per_node);
    if (subject && (plan->benchmarks.count || plan->sizes.count))
        return fail_input(err, "\"%s\" says what to measure, so leave out \"benchmarks\" and \"sizes\"",
                          subject);
    if (plan_has_application(plan) && plan_platform(plan))
        return fail_input(err, "an \"application\" cannot run on a simulated \"platform\"");
    if (plan_has_application(plan) && !plan->profile && plan->vary.algorithms.count)
        return fail_input(
            err, "vary: algorithms: add a \"profile\" of the application, which tells where they matter");
    if (!plan->profile && plan_varies_rank_order(plan))
        return fail_input(err,
                          "vary: distribution: \"profile\" orders the ranks by their traffic; add the file "
                          "that `mpituner profile` wrote, as \"profile\": FILE");
    if (plan->application.repeats && !plan_is_study(plan))
        return fail_input(err, "application: \"repeats\" is for a study, which has \"vary\": {}, no "
                               "\"profile\" and at most one build");
    return 0;
}

static int buffers_check(const struct plan *plan, struct error *err)
{
    if (!plan_gpu_buffers(plan))
        return 0;
    if (plan_platform(plan))
        return fail_input(err, "buffers: a simulated \"platform\" has no GPUs");
    if (plan_has_application(plan) && plan->buffers.count > 1)
        return fail_input(err, "buffers: name only the kind that the \"application\" uses");
    if (!plan->gpus_per_node.count && !plan->ranks_per_node.count && !plan->profile)
        return fail_input(
            err, "buffers: add \"gpus_per_node\", so that a job asks for GPUs and has a rank for each");
    return 0;
}

static int plan_complete(struct plan *plan, struct error *err)
{
    if (!plan->libraries.count)
        (void)ARRAY_APPEND(plan->libraries);
    ARRAY_FOREACH (struct library_entry, entry, plan->libraries) {
        if (entry->platform && !entry->mpicc)
            entry->mpicc = xstrdup("smpicc");
        if (entry->platform && !entry->mpiexec)
            entry->mpiexec = xstrdup("smpirun");
    }
    if (largest_count(&plan->threads_per_rank) > MOST_RANKS / largest_count(&plan->ranks_per_node))
        return fail_input(err, "ranks_per_node times threads_per_rank may be at most %d", MOST_RANKS);
    if (count_of_choices(&plan->nodes) * count_of_choices(&plan->ranks_per_node) *
            count_of_choices(&plan->threads_per_rank) * count_of_choices(&plan->gpus_per_node) >
        MOST_SHAPES)
        return fail_input(
            err, "nodes, ranks_per_node, threads_per_rank and gpus_per_node may make at most %d shapes",
            MOST_SHAPES);
    if (ranks_check(plan, err) || subject_check(plan, err) || buffers_check(plan, err))
        return -1;
    if (!plan->benchmarks.count)
        benchmarks_add_default(&plan->benchmarks);
    for (size_t i = 0; i < plan->benchmarks.count; i++)
        if (starts_with(plan->benchmarks.items[i], "file_") && !plan_does_io(plan))
            return fail_input(err, "%s needs a directory: add \"benchmark_options\": [\"--io-dir=DIR\"]",
                              plan->benchmarks.items[i]);
    for (size_t i = 0; !plan->profile && i < plan->vary.algorithms.count; i++) {
        const char *entry = plan->vary.algorithms.items[i];
        char collective[64];

        snprintf(collective, sizeof collective, "%.*s", (int)strcspn(entry, ":"), entry);
        if (!strlist_contains(&plan->benchmarks, collective))
            return fail_input(err, "vary: algorithms: add \"%s\" to \"benchmarks\" too", collective);
    }
    return plan->sizes.count ? 0 : sizes_parse(DEFAULT_SIZES, &plan->sizes, err);
}

struct plan *plan_parse(const char *text, struct error *err)
{
    struct plan *plan = xcalloc(1, sizeof *plan);
    cJSON *root = json_parse(text, err);

    plan->text = xstrdup(text);
    plan->vary =
        (struct plan_vary){ .all_that_is_sensible = true, .all_tunables = true, .all_algorithms = true };
    plan->budget_s = DEFAULT_BUDGET_S;
    plan->job.exclusive = true;
    if (!root || fields_read(root, plan_fields, plan, err) || plan_complete(plan, err)) {
        plan_destroy(plan);
        plan = NULL;
    }
    cJSON_Delete(root);
    return plan;
}

struct plan *plan_load(const char *path, struct error *err)
{
    char *text = file_read_text(path, MOST_PLAN_BYTES, err);
    struct plan *plan = NULL;

    if (!text)
        return NULL;
    if (!text[strspn(text, " \t\r\n")])
        fail_input(err, "%s is empty; the smallest plan is {}, and `mpituner init` prints a fuller one",
                   path);
    else if (!(plan = plan_parse(text, err)))
        fail_within(err, "%s", path);
    else
        plan->path = xstrdup(path);
    free(text);
    return plan;
}

void library_entry_clear(struct library_entry *entry)
{
    free(entry->name);
    free(entry->setup);
    free(entry->mpicc);
    free(entry->mpiexec);
    free(entry->platform);
}

void plan_destroy(struct plan *plan)
{
    if (!plan)
        return;
    ARRAY_FOREACH (struct library_entry, entry, plan->libraries)
        library_entry_clear(entry);
    ARRAY_FOREACH (struct setting, setting, plan->vary.settings)
        setting_clear(setting);
    free(plan->libraries.items);
    free(plan->vary.settings.items);
    free(plan->nodes.items);
    free(plan->ranks_per_node.items);
    free(plan->threads_per_rank.items);
    free(plan->gpus_per_node.items);
    free(plan->buffers.items);
    free(plan->text);
    free(plan->path);
    free(plan->profile);
    demand_clear(&plan->demand);
    application_clear(&plan->application);
    free(plan->job.partition);
    free(plan->job.account);
    free(plan->job.chunk);
    free(plan->job.parallel_environment);
    strlist_clear(&plan->job.options);
    strlist_clear(&plan->benchmarks);
    strlist_clear(&plan->benchmark_options);
    strlist_clear(&plan->vary.algorithms);
    strlist_clear(&plan->wrapper);
    sizes_clear(&plan->sizes);
    candidate_clear(&plan->env);
    free(plan);
}

bool counts_contain(const struct counts *counts, int value)
{
    ARRAY_FOREACH (const int, count, *counts)
        if (*count == value)
            return true;
    return false;
}

bool plan_varies_algorithm(const struct plan *plan, const char *collective, const char *algorithm)
{
    char *one = xformat("%s:%s", collective, algorithm), *all = xformat("%s:all", collective);
    const bool named = strlist_contains_any_case(&plan->vary.algorithms, one) ||
                       strlist_contains(&plan->vary.algorithms, all);

    free(one);
    free(all);
    return strlist_contains(&plan->benchmarks, collective) && (named || plan->vary.all_algorithms);
}

bool plan_varies_rank_order(const struct plan *plan)
{
    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        if (setting->knob == KNOB_DISTRIBUTION && same_text(setting->value, PROFILE_DISTRIBUTION))
            return true;
    return false;
}

static int choice_at(const struct counts *counts, size_t index, int fallback)
{
    return counts->count ? counts->items[index] : fallback;
}

static int shape_order(const void *a, const void *b)
{
    return shape_compare(a, b);
}

/* Where the plan leaves the ranks open. A lone GPU gets two, so that there are messages. */
static int ranks_filling(const struct plan *plan, const struct shape *shape, int cores)
{
    if (plan_gpu_buffers(plan) && shape->gpus_per_node && !plan->cores_per_node)
        return shape->gpus_per_node +
               (shape->nodes == 1 && shape->gpus_per_node == 1 && !plan_has_application(plan));
    return cores > shape->threads_per_rank ? cores / shape->threads_per_rank : 1;
}

struct shapes plan_shapes(const struct plan *plan, int nodes, int cores_per_node)
{
    struct shapes shapes = { 0 };
    const int cores = plan->cores_per_node ? plan->cores_per_node : cores_per_node;

    for (size_t t = 0; t < count_of_choices(&plan->threads_per_rank); t++)
        for (size_t r = 0; r < count_of_choices(&plan->ranks_per_node); r++)
            for (size_t g = 0; g < count_of_choices(&plan->gpus_per_node); g++) {
                struct shape shape = { .nodes = nodes,
                                       .threads_per_rank = choice_at(&plan->threads_per_rank, t, 1),
                                       .gpus_per_node = choice_at(&plan->gpus_per_node, g, 0) };

                shape.ranks_per_node =
                    choice_at(&plan->ranks_per_node, r, ranks_filling(plan, &shape, cores));
                if (plan->cores_per_node && (long)shape.ranks_per_node * shape.threads_per_rank != cores)
                    continue;
                for (size_t b = 0; b < count_of_choices(&plan->buffers); b++) {
                    shape.buffers = (enum buffers)choice_at(&plan->buffers, b, BUFFERS_HOST);
                    *ARRAY_APPEND(shapes) = shape;
                }
            }
    if (shapes.count)
        qsort(shapes.items, shapes.count, sizeof *shapes.items, shape_order);
    /* A lone rank has no partner, and arises from lists such as nodes [1, 2] with ranks_per_node [1, 112]. */
    while (!plan_has_application(plan) && shapes.count > 1 && nodes == 1 && shapes.items->ranks_per_node == 1)
        memmove(shapes.items, shapes.items + 1, --shapes.count * sizeof *shapes.items);
    return shapes;
}

int plan_blame(const struct plan *plan, struct error *err)
{
    return plan->path && err->exit_status == EXIT_BAD_INPUT ? fail_within(err, "%s", plan->path) : -1;
}

const char *plan_platform(const struct plan *plan)
{
    return plan->libraries.items[0].platform;
}

const struct plan_job *plan_job_keys(const struct plan *plan, const char *scheduler)
{
    static const struct plan_job defaults = { .exclusive = true };

    return plan && same_text(plan->job.scheduler, scheduler) ? &plan->job : &defaults;
}

bool plan_does_io(const struct plan *plan)
{
    for (size_t i = 0; i < plan->benchmark_options.count; i++)
        if (starts_with(plan->benchmark_options.items[i], "--io-dir"))
            return true;
    return false;
}

enum buffers plan_gpu_buffers(const struct plan *plan)
{
    return plan->buffers.count ? (enum buffers)plan->buffers.items[plan->buffers.count - 1] : BUFFERS_HOST;
}

bool plan_has_application(const struct plan *plan)
{
    return plan->application.command.count > 0;
}

bool plan_is_study(const struct plan *plan)
{
    return plan_has_application(plan) && !plan->profile && !plan->vary.all_tunables &&
           !plan->vary.settings.count && plan->application.builds.count < 2;
}

bool plan_compares_shapes(const struct plan *plan, const struct shape *a, const struct shape *b)
{
    if (!plan_has_application(plan) || plan_is_study(plan))
        return !shape_compare(a, b);
    return a->nodes == b->nodes && a->gpus_per_node == b->gpus_per_node &&
           (long)a->ranks_per_node * a->threads_per_rank == (long)b->ranks_per_node * b->threads_per_rank;
}

#include "tuner/tune/inspection.h"

#include "tuner/launch/linked_mpi.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIND(kind) (UINT64_C(1) << (kind))
/* Nobody wants these, so they are mended as soon as a probe shows how. Other findings may be on purpose. */
#define STARVING_KINDS                                                                                       \
    (KIND(PROBLEM_BINDING_CONFLICT) | KIND(PROBLEM_SHARED_CORE) | KIND(PROBLEM_THREADS) |                    \
     KIND(PROBLEM_THREAD_BINDING))
#define FAULTY_KINDS (STARVING_KINDS | KIND(PROBLEM_CPUS_PER_TASK) | KIND(PROBLEM_TCP))
/* What a mend must not bring about. Other findings come and go with the node's load. */
#define PLACING_KINDS                                                                                        \
    (FAULTY_KINDS | KIND(PROBLEM_SEPARATE_JOBS) | KIND(PROBLEM_UNBOUND) | KIND(PROBLEM_ACROSS_NUMA) |        \
     KIND(PROBLEM_SHARED_GPU) | KIND(PROBLEM_FAR_GPU) | KIND(PROBLEM_FAR_NIC))
/* A wrapper is there to bind ranks or to choose their devices, so only these hold without it. */
#define UNWRAPPED_KINDS                                                                                      \
    (KIND(PROBLEM_SEPARATE_JOBS) | KIND(PROBLEM_TCP) | KIND(PROBLEM_GPU_STAGED) | KIND(PROBLEM_VARIABLE))

enum { PROBE_TIMEOUT_S = 600 };

/* The launch that is being inspected. Everything is borrowed. */
struct subject {
    const struct recorded_launch *launch;
    const struct launch_words *words;
    const char *shared; /* a directory that all nodes reach, as the script's own may not be */
    const char *mpicc;  /* NULL if the program itself tells */
    uint64_t kinds;     /* that count */
};

/* One probe. It must stay at one address. */
struct look {
    struct launch_line line;
    struct probe probe;
    struct diagnosis diagnosis;
    uint64_t kinds;
};

static void look_destroy(struct look *look)
{
    if (!look)
        return;
    diagnosis_clear(&look->diagnosis);
    probe_clear(&look->probe);
    launch_line_clear(&look->line);
    free(look);
}

static struct look *look_take(const struct subject *subject, const struct changes *changes, struct error *err)
{
    struct look *look = xcalloc(1, sizeof *look);
    struct changes quiet = changes_copy(changes);
    struct strlist argv = { 0 }, environment = { 0 };
    char **const own = environ;

    changes_drop(&quiet, subject->words, PURPOSE_EFFECT);
    strlist_add_all(&environment, &subject->launch->environment);
    changes_apply(&quiet, subject->words, &argv, &environment);
    /* The probe takes the place of a program that links MPI. Any other would be started. */
    if (!subject->mpicc)
        strlist_add(&argv, subject->launch->argv.items[subject->words->program]);
    look->line.shared_directory = subject->shared;
    environ = environment.items;
    const bool failed = launch_line_read(&argv, subject->mpicc, &look->line, err) ||
                        (!subject->mpicc && !look->line.program && fail(err, "its program is not known")) ||
                        probe_launch(&look->line, false, PROBE_TIMEOUT_S, &look->probe, err);
    if (!failed)
        diagnosis_make(&look->probe, &look->line, &look->diagnosis);
    environ = own;
    look->line.program = look->line.program ? subject->launch->argv.items[subject->words->program] : NULL;
    ARRAY_FOREACH (const struct problem, problem, look->diagnosis.problems)
        look->kinds |= KIND(problem->kind) & subject->kinds;
    changes_clear(&quiet);
    strlist_clear(&argv);
    strlist_clear(&environment);
    if (!failed)
        return look;
    look_destroy(look);
    return NULL;
}

static bool keeps_ranks(const struct probe *before, const struct probe *after)
{
    bool keeps = before->ranks.count == after->ranks.count;

    for (size_t i = 0; keeps && i < before->ranks.count; i++)
        keeps = before->ranks.items[i].host == after->ranks.items[i].host;
    return keeps;
}

void remedy_apply(const struct remedy *remedy, const struct launch_words *words,
                  const struct strlist *environment, struct changes *changes)
{
    for (size_t i = 0; i < remedy->variables.count; i++) {
        char *value = xstrdup(remedy->variables.items[i]), *name = strsep(&value, "=");

        changes_set_variable(changes, words, environment, name, value);
        free(name);
    }
    if (remedy->options)
        changes_set_options(changes, words, remedy->options);
}

/* The ways to mend a problem, the fewest changes first: each part of check's fix, the whole of it, and doing
 * without the variable at fault. Returns false past the last. */
static bool way_apply(const struct subject *subject, const struct problem *problem, size_t way,
                      struct changes *changes)
{
    const size_t parts = problem->options ? 1 : problem->variables.count > 1 ? problem->variables.count : 0;
    struct remedy remedy = { problem->variables, problem->options };

    if (way < parts && problem->options) {
        changes_drop(changes, subject->words, PURPOSE_BINDING);
        return true;
    }
    if (way < parts)
        remedy = (struct remedy){ { problem->variables.items + way, 1 }, NULL };
    else if (way == parts + 1 && problem->kind == PROBLEM_THREAD_BINDING && problem->culprit)
        remedy = (struct remedy){ { (char **)&problem->culprit, 1 }, NULL };
    else if (way > parts)
        return false;
    remedy_apply(&remedy, subject->words, &subject->launch->environment, changes);
    return true;
}

/* Returns the probe under the first way that ends the problem and brings no other, and adds that to `mends`.
 */
static struct look *mend_find(const struct subject *subject, const struct look *before,
                              const struct problem *problem, struct changes *mends)
{
    bool has_way = true;

    for (size_t way = 0; has_way && !process_interrupted(); way++) {
        struct changes tried = changes_copy(mends);
        struct error failure;

        has_way = way_apply(subject, problem, way, &tried);
        struct look *after = changes_equal(&tried, mends) ? NULL : look_take(subject, &tried, &failure);

        if (after && !(after->kinds & (KIND(problem->kind) | (PLACING_KINDS & ~before->kinds))) &&
            keeps_ranks(&before->probe, &after->probe)) {
            changes_clear(mends);
            *mends = tried;
            return after;
        }
        changes_clear(&tried);
        look_destroy(after);
    }
    return NULL;
}

/* A job may ask for CPUs only to get their memory, so they are missed only by threads that would use them. */
static uint64_t faulty_kinds(const struct subject *subject, const struct look *look)
{
    const bool has_threads =
        look->line.openmp &&
        !same_text(environment_get(&subject->launch->environment, "OMP_NUM_THREADS"), "1");

    return FAULTY_KINDS & ~(has_threads ? 0 : KIND(PROBLEM_CPUS_PER_TASK));
}

/* Returns the probe of the mended line, or NULL if nothing was mended. */
static struct look *faults_mend(const struct subject *subject, const struct look *first,
                                struct changes *mends)
{
    struct look *latest = NULL;

    for (enum problem_kind kind = 0; kind < PROBLEM_KIND_COUNT; kind++) {
        const struct look *before = latest ? latest : first;
        struct look *after = NULL;

        ARRAY_FOREACH (const struct problem, problem, before->diagnosis.problems)
            if (!after && problem->kind == kind && KIND(kind) & faulty_kinds(subject, before) & before->kinds)
                after = mend_find(subject, before, problem, mends);
        if (after) {
            look_destroy(latest);
            latest = after;
        }
    }
    return latest;
}

static void findings_keep(const struct subject *subject, const struct look *first, const struct look *last,
                          struct inspection *inspection)
{
    struct text text;

    diagnosis_write_json(&first->diagnosis, text_open(&text));
    inspection->findings = text_close(&text);
    inspection->launcher = xstrdup(first->line.launcher ? first->line.launcher->name : NULL);
    inspection->threads = last->probe.ranks.items->threads;
    ARRAY_FOREACH (const struct problem, problem, first->diagnosis.problems)
        if (KIND(problem->kind) & first->kinds)
            *ARRAY_APPEND(inspection->faults) =
                (struct fault){ xstrdup(problem->what), xstrdup(problem->fix),
                                KIND(problem->kind) & PLACING_KINDS & ~last->kinds,
                                KIND(problem->kind) & STARVING_KINDS };
    ARRAY_FOREACH (const struct problem, problem, last->diagnosis.problems)
        if (KIND(problem->kind) & last->kinds & ~faulty_kinds(subject, last) &&
            (problem->options || problem->variables.count)) {
            struct remedy *remedy = ARRAY_APPEND(inspection->remedies);

            strlist_add_all(&remedy->variables, &problem->variables);
            remedy->options = xstrdup(problem->options);
        }
}

static bool is_python(const char *path)
{
    char line[256] = "";
    FILE *in = fopen(path, "re");
    const bool is_script = in && fgets(line, sizeof line, in) && starts_with(line, "#!");

    if (in)
        fclose(in);
    return strstr(is_script ? line : basename(path), "python");
}

void inspection_probe(const struct recording *recording, const struct recorded_launch *launch,
                      struct inspection *inspection)
{
    const struct launch_words *words = &inspection->words;
    char *path = launched_file_find(launch->argv.items[words->program]),
         *linked = path ? linked_mpi_of(path, NULL) : NULL;
    char *mpicc = recording->options.mpicc ? xstrdup(recording->options.mpicc)
                  : linked                 ? NULL
                                           : linked_mpi_wrapper(launch->library);
    struct error err;

    inspection->is_wrapped = !linked && !(path && is_python(path));
    const struct subject subject = { launch, words, recording->directory, mpicc,
                                     inspection->is_wrapped ? UNWRAPPED_KINDS : UINT64_MAX };
    struct look *first = NULL, *last = NULL;

    if (!linked && !mpicc)
        fail(&err, "found no mpicc for %s; name one with --mpicc", launch->library);
    else
        first = look_take(&subject, &inspection->mends, &err);
    if (first) {
        last = faults_mend(&subject, first, &inspection->mends);
        findings_keep(&subject, first, last ? last : first, inspection);
    } else
        inspection->failure = xstrdup(err.text);
    look_destroy(first);
    look_destroy(last);
    free(mpicc);
    free(linked);
    free(path);
}

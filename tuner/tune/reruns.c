/* Rounds of whole runs of the script and its variants. What is timed is the very text that is handed out. */
#include "tuner/tune/ideas.h"

#include "tuner/judge/method.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/tools/profile/job_script.h"
#include "tuner/tune/job.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEAST_TIMEOUT_S 600.0
#define TIMEOUT_FACTOR 10
/* A run that the time limit ends leaves half its results, so there must be time for so many like the first.
 */
#define SPARE_RUNS 2

enum { ORIGINAL };

struct variant {
    char *label;
    char *text;
    struct changes changes;
    size_t base;   /* the variant that it must beat */
    double *times; /* as logarithms, by round */
    char *failure; /* it is out, for this reason */
};

struct trial_runs {
    struct ticket *ticket;
    ARRAY_OF(struct variant) variants;
    char *output_path;
    bool is_spoilt; /* the latest run failed, so its results lie there */
};

/* Takes over the label and the changes. A variant that cannot be written, or is there already, is left out.
 */
static void variant_add(struct trial_runs *runs, char *label, struct changes changes, size_t base)
{
    struct strlist by_hand = { 0 };
    char *text =
        runs->variants.count ? ticket_mend(runs->ticket, &changes, &by_hand) : xstrdup(runs->ticket->text);
    bool is_new = !by_hand.count;

    ARRAY_FOREACH (const struct variant, variant, runs->variants)
        is_new &= !same_text(variant->text, text);
    strlist_clear(&by_hand);
    if (is_new) {
        *ARRAY_APPEND(runs->variants) = (struct variant){
            label, text, changes, base, xcalloc((size_t)runs->ticket->options->runs, sizeof(double)), NULL
        };
        return;
    }
    free(label);
    free(text);
    changes_clear(&changes);
}

static int code_run(const struct trial_runs *runs, const char *code, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };

    strlist_split(&argv, "bash -e -c", " ");
    strlist_add(&argv, code ? code : "");
    environment_inherit(&environment);
    environment_set(&environment, "MPITUNER_OUTPUT", runs->output_path);
    const int rc = code ? process_capture(&argv, &environment, INFINITY, NULL, NULL, err) : 0;
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

/* A script that looks for files beside itself must run from there. The caller frees the path. */
static char *variant_place(const struct ticket *ticket)
{
    const char *script = ticket->words.items[0];

    return ticket_needs_its_place(ticket) ? xformat("%.*s.mpituner-%d-%s", (int)(basename(script) - script),
                                                    script, getpid(), ticket->name)
                                          : ticket_file(ticket, "variant.sh");
}

static int script_time(const struct trial_runs *runs, const char *text, double *seconds, struct error *err)
{
    const struct ticket *ticket = runs->ticket;
    struct strlist words = { 0 }, argv = { 0 };
    const struct process process = {
        .argv = &argv,
        .output_fd = open(runs->output_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600),
        .timeout_s = fmax(LEAST_TIMEOUT_S, TIMEOUT_FACTOR * ticket->seconds)
    };
    struct process_result result = { 0 };

    if (process.output_fd < 0)
        return fail_errno(err, "cannot write %s", runs->output_path);
    strlist_take(&words, variant_place(ticket));
    strlist_add_all(&words, &(struct strlist){ ticket->words.items + 1, ticket->words.count - 1 });
    int rc = script_store(words.items[0], text, err);
    job_script_command(&words, &argv);
    if (!rc && !(rc = process_run(&process, &result, err))) {
        char *output = process_output(process.output_fd, NULL);

        rc = process_check(&result, output, err);
        free(output);
    }
    *seconds = result.seconds;
    unlink(words.items[0]);
    close(process.output_fd);
    strlist_clear(&words);
    strlist_clear(&argv);
    return rc;
}

/* Fails only where no run can be trusted any more. */
static int variant_run(struct trial_runs *runs, struct variant *variant, double *time, struct error *err)
{
    const struct tune_options *options = runs->ticket->options;
    double seconds = 0;

    if (job_seconds_left() < SPARE_RUNS * runs->ticket->seconds)
        return fail(err, "the job's time limit left no room for all of them");
    if (code_run(runs, options->reset, err))
        return fail_within(err, "--reset failed");
    runs->is_spoilt = script_time(runs, variant->text, &seconds, err)
                          ? fail_within(err, "the run failed")
                          : code_run(runs, options->check, err) && fail_within(err, "--check failed");
    if (process_interrupted())
        return fail(err, "interrupted");
    if (runs->is_spoilt && variant == runs->variants.items)
        return fail_within(err, "with the script as it is");
    if (runs->is_spoilt)
        variant->failure = xstrdup(err->text);
    *time = log(seconds);
    return 0;
}

static int rounds_run(struct trial_runs *runs, struct error *err)
{
    const int rounds = runs->ticket->options->runs;
    const size_t count = runs->variants.count;
    double unused;

    for (int round = 0; round < rounds; round++) {
        progress_say(&runs->ticket->progress, "Running the script and %zu variant%s: round %d of %d",
                     count - 1, plural(count - 1), round + 1, rounds);
        for (size_t turn = 0; turn < count; turn++) {
            struct variant *variant = &runs->variants.items[(turn + (size_t)round) % count];

            if (!variant->failure && variant_run(runs, variant, &variant->times[round], err))
                return -1;
        }
    }
    return runs->is_spoilt ? variant_run(runs, runs->variants.items, &unused, err) : 0;
}

/* Of the speed-up of one variant over another, as a logarithm. */
static struct t_test variants_compare(const struct trial_runs *runs, size_t base, size_t other)
{
    const size_t rounds = (size_t)runs->ticket->options->runs;
    double *gains = xcalloc(rounds, sizeof *gains);

    for (size_t i = 0; i < rounds; i++)
        gains[i] = runs->variants.items[base].times[i] - runs->variants.items[other].times[i];
    struct t_test test = t_test_of(gains, rounds);
    test.deviation = fmax(test.deviation, LEAST_DEVIATION);
    free(gains);
    return test;
}

/* Each variant is one more chance of a mistake, so they share the error rate. */
static bool variant_beats(const struct trial_runs *runs, size_t other, size_t base)
{
    const struct t_test test = variants_compare(runs, base, other);

    return test.mean >= TIE_GAIN && t_test_p(test, 1, 0) <= ERROR_RATE / (double)(runs->variants.count - 1);
}

/* `mended` has only the faults mended, which needs no proof of a gain; it is ORIGINAL if there were none. */
static size_t winner_find(const struct trial_runs *runs, size_t mended)
{
    size_t best = ORIGINAL;

    if (mended != ORIGINAL && !runs->variants.items[mended].failure && !variant_beats(runs, ORIGINAL, mended))
        best = mended;
    for (size_t i = mended + 1; i < runs->variants.count; i++) {
        const struct variant *variant = &runs->variants.items[i];
        const size_t base = runs->variants.items[variant->base].failure ? ORIGINAL : variant->base;

        if (!variant->failure && variant_beats(runs, i, base) && variant_beats(runs, i, ORIGINAL) &&
            variants_compare(runs, best, i).mean > 0)
            best = i;
    }
    return best;
}

static void verdict_keep(struct trial_runs *runs, size_t mended, size_t raced)
{
    struct ticket *ticket = runs->ticket;
    const size_t best = winner_find(runs, mended);
    const struct t_test test = variants_compare(runs, ORIGINAL, best);
    const double reach = t_test_reach(test, ERROR_RATE / 2);

    for (size_t i = ORIGINAL + 1; i < runs->variants.count; i++) {
        const struct variant *variant = &runs->variants.items[i];

        if (variant->failure)
            strlist_addf(&ticket->notes, "left out %s: %s", variant->label, variant->failure);
        else if (i != best && (best == ORIGINAL || (i > mended && !(i == raced && best > raced))))
            strlist_addf(&ticket->notes, "left out %s: %.2fx, which is not clearly the fastest",
                         variant->label, exp(variants_compare(runs, ORIGINAL, i).mean));
    }
    if (best < raced || best == ORIGINAL)
        strlist_clear(&ticket->reasons);
    if (best > raced)
        strlist_add(&ticket->reasons, runs->variants.items[best].label);
    ticket->gain_kind = best == ORIGINAL ? GAIN_REFUTED : GAIN_MEASURED;
    ticket->speedup = (struct interval){ exp(test.mean - reach), exp(test.mean), exp(test.mean + reach) };
    changes_clear(&ticket->main->changes);
    ticket->main->changes = changes_copy(&runs->variants.items[best].changes);
}

void ticket_rerun(struct ticket *ticket)
{
    struct trial_runs runs = { .ticket = ticket, .output_path = ticket_file(ticket, "run.log") };
    struct ideas ideas = ideas_find(ticket);
    struct error err;

    variant_add(&runs, NULL, (struct changes){ 0 }, ORIGINAL);
    variant_add(&runs, xstrdup("the mended script"), changes_copy(&ticket->main->mends), ORIGINAL);
    const size_t mended = runs.variants.count - 1;
    variant_add(&runs, strlist_join(&ticket->reasons, ", "), changes_copy(&ticket->main->changes), mended);
    const size_t raced = runs.variants.count - 1;
    ARRAY_FOREACH (struct idea, idea, ideas)
        variant_add(&runs, idea->label, idea->changes, raced);
    if (runs.variants.count == 1)
        strlist_add(&ticket->notes, "there was no other script to run, so it ran only once");
    else if (rounds_run(&runs, &err))
        strlist_addf(&ticket->notes, "the runs confirm nothing: %s%s", err.text,
                     runs.is_spoilt ? ". The results that lie there now are those of a failed run" : "");
    else
        verdict_keep(&runs, mended, raced);
    ARRAY_FOREACH (struct variant, variant, runs.variants) {
        free(variant->label);
        free(variant->text);
        free(variant->times);
        free(variant->failure);
        changes_clear(&variant->changes);
    }
    free(runs.variants.items);
    free(runs.output_path);
    free(ideas.items);
}

/* The script's one run, and what follows from it without any other. */
#include "tuner/tune/ticket.h"

#include "common/file.h"
#include "tuner/analysis/profile_verdict.h"
#include "tuner/batch/scheduler.h"
#include "tuner/os/environment.h"
#include "tuner/os/errand.h"
#include "tuner/os/foreground.h"
#include "tuner/os/process.h"
#include "tuner/render/profile/profile.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TOOL_TIMEOUT_S = 120 };

static void lines_gather(struct ticket *ticket)
{
    ARRAY_FOREACH (const struct recorded_launch, launch, ticket->recording.launches) {
        const uint64_t key = inspection_key(launch);
        struct tuned_line *line = NULL;

        ARRAY_FOREACH (struct tuned_line, known, ticket->lines)
            line = known->key == key ? known : line;
        if (!line) {
            line = ARRAY_APPEND(ticket->lines);
            *line = (struct tuned_line){ .key = key, .longest = launch };
        }
        *ARRAY_APPEND(line->order.launches) = launch;
        line->seconds += launch->seconds;
        if (launch->began_mpi && (!line->longest->began_mpi || launch->seconds > line->longest->seconds))
            line->longest = launch;
    }
    ARRAY_FOREACH (struct tuned_line, line, ticket->lines) {
        if (!line->longest->began_mpi)
            continue;
        inspection_load(&ticket->recording, line->longest, &line->inspection);
        line->mends = changes_copy(&line->inspection.mends);
        if (!ticket->main || line->seconds > ticket->main->seconds)
            ticket->main = line;
    }
}

/* A variable that harms one launch goes for all, also those too small to show it, or that were not checked.
 */
static void removals_share(struct ticket *ticket)
{
    ARRAY_FOREACH (const struct tuned_line, faulty, ticket->lines)
        ARRAY_FOREACH (const struct setting, setting, faulty->inspection.mends.variables)
            ARRAY_FOREACH (struct tuned_line, line, ticket->lines)
                if (!setting->value && line->longest->began_mpi &&
                    same_text(environment_get(&line->longest->environment, setting->name),
                              environment_get(&faulty->longest->environment, setting->name)))
                    candidate_set(&line->mends.variables, setting);
    ARRAY_FOREACH (struct tuned_line, line, ticket->lines)
        line->changes = changes_copy(&line->mends);
}

static int profile_keep(struct ticket *ticket, struct error *err)
{
    if (!(ticket->profile = recording_profile(&ticket->recording, ticket->main->longest, err)))
        return -1;
    char *path = ticket_file(ticket, PROFILE_NAME);
    struct text text;

    profile_write_json(ticket->profile, text_open(&text));
    const int rc = file_replace_for(READERS_OWNER, path, text_close(&text), err);
    free(text.data);
    free(path);
    return rc;
}

static void obstacle_find(struct ticket *ticket)
{
    struct error why = { 0 };

    if (!ticket->main)
        recording_longest(&ticket->recording, &why);
    else if (!profile_keep(ticket, &why))
        *why.text = '\0';
    const struct recorded_launch *failed = NULL;
    ARRAY_FOREACH (const struct recorded_launch, launch, ticket->recording.launches)
        if (!failed && launch->status && !launch->was_stopped && !launch->was_sampled &&
            (!ticket->main || launch == ticket->main->longest))
            failed = launch;
    if (failed && !failed->began_mpi)
        ticket->obstacle = xformat("%s ended with status %d, and MPI was not seen to start: %s",
                                   basename(failed->argv.items[0]), failed->status,
                                   failed->obstacle ? failed->obstacle : "see the script's output");
    else if (failed)
        ticket->obstacle =
            xformat("the program failed, and %s ended with status %d%s%s", basename(failed->argv.items[0]),
                    failed->status, *why.text ? "; " : "", why.text);
    else if (!ticket->recording.launches.count && ticket->status)
        ticket->obstacle = xformat("it ended with status %d before it started any launcher", ticket->status);
    else if (*why.text || !ticket->main)
        ticket->obstacle = xstrdup(why.text);
    else if (foreground_was_stopped() || ticket->main->longest->was_stopped)
        ticket->obstacle = xstrdup("the run was stopped from outside; --sample TIME ends it in good time");
}

/* Some programs are told their threads twice, and GROMACS refuses to start if the numbers differ. */
static void thread_count_note(struct ticket *ticket)
{
    const struct recorded_launch *launch = ticket->main->longest;
    const struct setting *mend =
        candidate_find(&ticket->main->mends.variables, KNOB_VARIABLE, "OMP_NUM_THREADS");
    const char *was = environment_get(&launch->environment, "OMP_NUM_THREADS");

    for (size_t i = (size_t)ticket->main->inspection.words.program + 2;
         mend && mend->value && i < launch->argv.count; i++)
        if (same_text(launch->argv.items[i], was) &&
            !fnmatch("*@(omp|thread|-nt|-t)*", launch->argv.items[i - 1], FNM_EXTMATCH))
            strlist_addf(&ticket->notes, "see that the program's own \"%s %s\" becomes %s too",
                         launch->argv.items[i - 1], was, mend->value);
}

static void launches_read(struct ticket *ticket)
{
    recording_read(&ticket->recording);
    lines_gather(ticket);
    removals_share(ticket);
    obstacle_find(ticket);
    if (ticket->main)
        thread_count_note(ticket);
    if (ticket->recording.launches.count == MOST_RECORDED_LAUNCHES)
        strlist_addf(&ticket->notes, "only the first %d launches were followed", MOST_RECORDED_LAUNCHES);
}

/* At a job's limit, a scheduler may kill us with the program. The errand's end frees the copy's parts. */
static bool interim_store(void *context)
{
    struct ticket copy = *(const struct ticket *)context;
    struct error unwritten;

    launches_read(&copy);
    return copy.profile && !ticket_store(&copy, &unwritten);
}

int ticket_run(struct ticket *ticket, struct error *err)
{
    char *beside = ticket_file(ticket, PROFILE_NAME);

    ticket->recording =
        (struct recording){ .options = ticket->options->profiler, .keeps_environments = true };
    const bool failed = recording_open(&ticket->recording, beside, err) ||
                        recording_intercept(&ticket->recording, TUNE_HANDLER, err);
    const double started = monotonic_seconds();

    free(beside);
    if (failed)
        return -1;
    const struct errand errand =
        errand_start(started + scheduler_seconds_left() - TIME_TO_STOP_S, interim_store, ticket);
    ticket->status = recording_run(&ticket->recording, &ticket->command, err);
    errand_end(&errand);
    if (ticket->status < 0)
        return -1;
    ticket->seconds = monotonic_seconds() - started;
    launches_read(ticket);
    return 0;
}

bool ticket_may_go_on(const struct ticket *ticket)
{
    return !ticket->obstacle && !process_interrupted();
}

bool ticket_is_starved(const struct ticket *ticket)
{
    ARRAY_FOREACH (const struct fault, fault, ticket->main->inspection.faults)
        if (fault->slows_computation)
            return true;
    return ticket->profile && profile_judge(ticket->profile).queued_share > 0;
}

static bool is_bourne_script(const struct ticket *ticket)
{
    char *first = xstrndup(ticket->text, strcspn(ticket->text, "\n"));
    const bool is =
        !starts_with(first, "#!") || !fnmatch("*[/ ]?(ba|da|k|z)sh?([ \t]*)", first, FNM_EXTMATCH);

    free(first);
    return is;
}

char *ticket_mend(const struct ticket *ticket, const struct changes *changes, struct strlist *by_hand)
{
    struct line_order *orders = xcalloc(ticket->lines.count, sizeof *orders), *order = orders;

    ARRAY_FOREACH (const struct tuned_line, line, ticket->lines) {
        *order = line->order;
        order++->changes = line == ticket->main ? changes : &line->changes;
    }
    /* In no text at all, every change is left to the user. */
    const bool is_shell = is_bourne_script(ticket);
    char *mended = script_mend(is_shell ? ticket->text : "", orders, ticket->lines.count, by_hand);

    free(orders);
    if (is_shell)
        return mended;
    free(mended);
    return xstrdup(ticket->text);
}

/* Without context, which could show more of the script than its owner would paste. NULL if diff fails. */
static char *diff_make(const struct ticket *ticket, const char *tuned_path)
{
    struct strlist argv = { 0 };
    const struct process process = { .argv = &argv, .timeout_s = TOOL_TIMEOUT_S };
    struct process_result result = { 0 };
    struct error absent;
    char *output;

    strlist_split(&argv, "diff -U0", " ");
    strlist_addf(&argv, "--label=%s", ticket->name);
    strlist_addf(&argv, "--label=%s/" TUNED_NAME, ticket->directory);
    strlist_addf(&argv, "%s/" ORIGINAL_FOLDER "/%s", ticket->path, ticket->name);
    strlist_add(&argv, tuned_path);
    const bool failed = process_collect(&process, &result, &output, NULL, &absent) || result.code != 1;
    strlist_clear(&argv);
    if (!failed)
        return output;
    free(output);
    return NULL;
}

static int report_store(const struct ticket *ticket, const char *name,
                        void (*write)(const struct ticket *, FILE *), struct error *err)
{
    char *path = ticket_file(ticket, name);
    struct text text;

    write(ticket, text_open(&text));
    const int rc = file_replace_for(READERS_OWNER, path, text_close(&text), err);
    free(text.data);
    free(path);
    return rc;
}

int ticket_store(struct ticket *ticket, struct error *err)
{
    char *path = ticket_file(ticket, TUNED_NAME);
    int rc = 0;

    strlist_clear(&ticket->by_hand);
    char *tuned = ticket->main && ticket->gain_kind != GAIN_REFUTED
                      ? ticket_mend(ticket, &ticket->main->changes, &ticket->by_hand)
                      : NULL;
    if (same_text(tuned, ticket->text)) {
        free(tuned);
        tuned = NULL;
    }
    if (!tuned)
        unlink(path);
    if (!same_text(tuned, ticket->tuned)) {
        rc = tuned ? script_store(path, tuned, err) : 0;
        free(ticket->diff);
        ticket->diff = tuned && !rc ? diff_make(ticket, path) : NULL;
    }
    free(ticket->tuned);
    ticket->tuned = tuned;
    free(path);
    return rc || report_store(ticket, TEXT_REPORT_NAME, ticket_write_text, err) ||
                   report_store(ticket, JSON_REPORT_NAME, ticket_write_json, err)
               ? -1
               : 0;
}

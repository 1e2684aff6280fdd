/* Users' job scripts and launch lines. */
#include "tests/fuzz/targets.h"

#include "common/file.h"
#include "tuner/model/public.h"
#include "tuner/tools/profile/job_script.h"
#include "tuner/tune/job.h"
#include "tuner/tune/shell_words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void words_check(const char *script)
{
    struct shell_commands commands = shell_commands_find(script);
    const size_t length = strlen(script);

    ARRAY_FOREACH (const struct shell_command, command, commands) {
        size_t end = 0;

        require(command->words.count, "a command has a word", script);
        ARRAY_FOREACH (const struct shell_word, word, command->words) {
            require(end <= word->start && word->start < word->end && word->end <= length,
                    "words follow each other within the script", script);
            end = word->end;
        }
    }
    shell_commands_clear(&commands);
}

/* Returns whether it made the changes, which it clears. */
static bool mend_try(const char *script, const struct recorded_launch *launch, struct changes *changes)
{
    struct line_order order = { .changes = changes };
    struct strlist by_hand = { 0 };

    *ARRAY_APPEND(order.launches) = launch;
    char *mended = script_mend(script, &order, 1, &by_hand);
    const bool is_changed = !same_text(mended, script);

    require(!is_changed || (!by_hand.count && !changes_are_none(changes)),
            "a line gets all its changes or none", mended);
    words_check(mended);
    free(mended);
    free(order.launches.items);
    strlist_clear(&by_hand);
    changes_clear(changes);
    *changes = (struct changes){ 0 };
    return is_changed;
}

/* Each variable that the launch got is set and unset, and its binding is replaced. */
static bool mends_try(const char *script, const struct recorded_launch *launch)
{
    enum { MOST_VARIABLES = 3 };
    struct launch_words words = launch_words_read(&launch->argv, &launch->environment);
    struct strlist environment = { 0 }, argv = { 0 };
    struct changes changes = { 0 };
    bool found = mend_try(script, launch, &changes);

    strlist_add_all(&environment, &launch->environment);
    launch_words_export(&words, &environment);
    for (size_t i = 0; i < 2 * environment.count && i < 2 * MOST_VARIABLES; i++) {
        char *name = xstrndup(environment.items[i / 2], strcspn(environment.items[i / 2], "="));

        changes_set_variable(&changes, &words, &launch->environment, name, i % 2 ? "a b" : NULL);
        found |= mend_try(script, launch, &changes);
        free(name);
    }
    changes_set_options(&changes, &words, "--bind-to core --cpu-bind=cores");
    strlist_split(&changes.prefix, "mpituner order --", " ");
    changes_apply(&changes, &words, &argv, &environment);
    found |= mend_try(script, launch, &changes);
    strlist_clear(&argv);
    strlist_clear(&environment);
    launch_words_clear(&words);
    return found;
}

/* A line with the launch that was seen, a line with its environment, and then the script. */
bool script_read(const char *text)
{
    struct recorded_launch launch = { .began_mpi = true };
    char *copy = xstrdup(text), *script = copy;

    strlist_split(&launch.argv, strsep(&script, "\n"), " ");
    strlist_split(&launch.environment, script ? strsep(&script, "\n") : "", " ");
    words_check(text);
    const bool found = script && launch.argv.count && mends_try(script, &launch);
    recorded_launch_clear(&launch);
    free(copy);
    return found;
}

/* Its interpreter and its directives. */
bool script_header_read(const char *text)
{
    struct ticket ticket = { .options = &(struct tune_options){ .budget_s = 60, .runs = 3 },
                             .directory = ".",
                             .path = ".",
                             .name = "input",
                             .text = xstrdup(text) };
    struct job_request request = { 0 };
    struct text output;
    struct error err;

    strlist_add(&ticket.words, ticket.name);
    job_script_command(&ticket.words, &ticket.command);
    job_prepare_for(&ticket, &slurm_scheduler, &request, text_open(&output), &err);
    const bool found = request.options.count > 0;
    free(text_close(&output));
    job_request_clear(&request);
    strlist_clear(&ticket.command);
    strlist_clear(&ticket.words);
    free(ticket.text);
    return found;
}

/* What an intercepted launch leaves: its record, and after a form feed its inspection. */
bool recording_files_read(const char *text)
{
    struct recording recording = { .directory = "recording" };
    bool found = false;

    mkdir("recording", 0700);
    mkdir("recording/1", 0700);
    parts_write(text, (const char *const[]){ "recording/1/launch", NULL });
    recording_read(&recording);
    ARRAY_FOREACH (struct recorded_launch, launch, recording.launches) {
        char *path = xformat("recording/inspection-%016" PRIx64, inspection_key(launch));
        const char *stored = strchrnul(text, '\f');
        struct inspection inspection = { 0 };

        file_write(path, stored + (*stored != '\0'), strlen(stored) - (*stored != '\0'));
        inspection_load(&recording, launch, &inspection);
        found = !inspection.failure;
        inspection_clear(&inspection);
        recorded_launch_clear(launch);
        remove(path);
        free(path);
    }
    free(recording.launches.items);
    return found;
}

/* What a page may tell of it, as shell code, a launch line, a job's option and a message. */
bool private_text_read(const char *text)
{
    struct strlist rest = { 0 }, words = { 0 }, public = { 0 };
    struct omissions omissions = { 0 };
    char *setup = public_setup(text, &rest);

    require(!setup || !strpbrk(setup, "$`'\"\\"), "a public setup expands nothing", text);
    strlist_split(&words, text, " ");
    if (words.count) {
        free(public_program(&words));
        public_launch_words(&words, &public, &omissions);
    }
    free(public_fault(text));
    free(public_sentence(text));
    const bool found = job_option_is_public(text) || setup || public.count;
    omissions_clear(&omissions);
    strlist_clear(&public);
    strlist_clear(&words);
    strlist_clear(&rest);
    free(setup);
    return found;
}

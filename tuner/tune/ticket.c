/* A ticket's directory, and the script that it is about. */
#include "tuner/tune/ticket.h"

#include "common/file.h"
#include "tuner/batch/scheduler.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/tools/profile/job_script.h"
#include "tuner/tune/launch_sites.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SCRIPT_BYTES = 1 << 20 };

char *ticket_file(const struct ticket *ticket, const char *name)
{
    return xformat("%s/%s", ticket->path, name);
}

int script_store(const char *path, const char *text, struct error *err)
{
    if (file_replace_for(READERS_OWNER, path, text, err))
        return -1;
    return chmod(path, S_IRWXU) ? fail_errno(err, "cannot write %s", path) : 0;
}

static bool submits_jobs(const char *script)
{
    struct shell_commands commands = shell_commands_find(script);
    bool submits = false;

    ARRAY_FOREACH (const struct shell_command, command, commands) {
        const struct shell_word *word = command->words.items;

        while (word < command->words.items + command->words.count - 1 && shell_word_is_reserved(word))
            word++;
        submits |= program_is_submitter(basename(word->pattern));
    }
    shell_commands_clear(&commands);
    return submits;
}

static int script_read(const struct strlist *operands, struct ticket *ticket, struct error *err)
{
    const char *path = operands->items[0];
    size_t length;

    ticket->name = xstrdup(basename(path));
    strlist_add_all(&ticket->words, operands);
    job_script_command(operands, &ticket->command);
    if (!(ticket->text = file_read(path, MOST_SCRIPT_BYTES, &length, err)))
        return fail_input(err, "%s", err->text);
    if (strlen(ticket->text) != length)
        return fail_input(err, "%s holds more than text, so it could not be edited", path);
    if (!ticket->text[strspn(ticket->text, " \t\r\n")])
        return fail_input(err, "%s is empty", path);
    if (byte_order_mark_length(ticket->text) || strstr(ticket->text, "\r\n") ||
        (strchr(ticket->text, '\r') && !strchr(ticket->text, '\n')))
        return fail_input(err, "%s has %s, which shells and schedulers do not take; dos2unix mends that",
                          path, strchr(ticket->text, '\r') ? "DOS line breaks" : "a byte order mark");
    if (!starts_with(ticket->text, "#!") && !fnmatch("*.@(json|py|c|in|inp)", path, FNM_EXTMATCH))
        return fail_input(
            err, "%s is no job script; give the script that launches the program, or -- and its launch line",
            path);
    if (ticket->options->runs && submits_jobs(ticket->text))
        return fail_input(
            err, "%s submits jobs, and would do so in each of the --runs; take that line out first", path);
    return 0;
}

/* A launch line becomes a script of one line, so that all later steps are the same. */
static int line_read(const struct strlist *operands, struct ticket *ticket, struct error *err)
{
    const char *first = operands->items[0];
    char *found = program_find(first, NULL), *input = realpath("/proc/self/fd/0", NULL);
    struct stat status;
    struct text text;
    FILE *out = text_open(&text);

    shell_write_words(operands, out);
    if (input && !stat(input, &status) && S_ISREG(status.st_mode)) {
        fputs(" <", out);
        shell_write_words(&(struct strlist){ &input, 1 }, out);
    }
    char *line = text_close(&text);
    ticket->text = xformat("#!/bin/bash\n%s\n", line + 1);
    ticket->name = xstrdup("launch.sh");
    ticket->is_from_line = true;
    /* Only a process that has our library loaded is seen to start the launcher. */
    strlist_add(&ticket->command, "env");
    strlist_add_all(&ticket->command, operands);
    const bool is_found = found;
    free(line);
    free(input);
    free(found);
    if (program_is_submitter(basename(first)))
        return fail_input(err,
                          "leave out %s: `mpituner tune SCRIPT` submits the script itself, so put any "
                          "options into its directives",
                          first);
    if (!is_found && !access(first, F_OK))
        return fail_input(err, "%s is neither a script of plain text nor a program", first);
    return is_found ? 0
                    : fail_input(err, "there is no script or program \"%.200s\"%s", first,
                                 launcher_named(first) ? "; is its module loaded?" : "");
}

bool ticket_is_submitted(const struct ticket *ticket)
{
    char *copy = xformat("%s/" ORIGINAL_FOLDER "/%s", ticket->path, ticket->name);
    const bool is = !ticket->is_from_line && same_text(copy, ticket->words.items[0]);

    free(copy);
    return is;
}

static int directory_make(struct ticket *ticket, struct error *err)
{
    const char *given = ticket->options->directory;
    struct strlist entries = { 0 };

    for (int number = 1; !given; number++) {
        free(ticket->directory);
        if (!mkdir(ticket->directory = xformat("tune-%d", number), S_IRWXU))
            break;
        if (errno != EEXIST)
            return fail_errno(err, "cannot create %s; name another place with -o", ticket->directory);
    }
    if (given)
        ticket->directory = xstrdup(given);
    if (directory_create_for(READERS_OWNER, ticket->directory, err))
        return -1;
    if (!(ticket->path = realpath(ticket->directory, NULL)))
        return fail_errno(err, "cannot use %s", ticket->directory);
    directory_glob(ticket->path, "*", &entries);
    const bool is_taken = entries.count && !ticket_is_submitted(ticket);
    strlist_clear(&entries);
    if (is_taken)
        return fail_input(err, "%s is not empty; give -o a new directory", ticket->directory);
    path_set_readers(ticket->path, READERS_OWNER);
    /* A job was given the full path, but its report is read where it was submitted. */
    const char *origin = ticket_is_submitted(ticket) ? job_origin() : NULL;
    if (origin && starts_with(ticket->path, origin) && ticket->path[strlen(origin)] == '/') {
        free(ticket->directory);
        ticket->directory = xstrdup(ticket->path + strlen(origin) + 1);
    }
    return 0;
}

int ticket_open(const struct tune_options *options, const struct strlist *operands, struct ticket *ticket,
                struct error *err)
{
    *ticket = (struct ticket){ .options = options, .recommendations = checked(cJSON_CreateArray()) };
    if ((is_job_script(operands->items[0]) ? script_read : line_read)(operands, ticket, err) ||
        directory_make(ticket, err))
        return -1;
    if (ticket_is_submitted(ticket)) /* other tasks of an array may be reading the copy */
        return 0;
    char *folder = ticket_file(ticket, ORIGINAL_FOLDER), *copy = xformat("%s/%s", folder, ticket->name);
    const int rc =
        directory_create_for(READERS_OWNER, folder, err) ? -1 : script_store(copy, ticket->text, err);

    if (ticket->is_from_line)
        strlist_add(&ticket->words, copy);
    free(folder);
    free(copy);
    return rc;
}

bool ticket_needs_its_place(const struct ticket *ticket)
{
    return !ticket_is_submitted(ticket) && !ticket->is_from_line &&
           (strstr(ticket->text, "BASH_SOURCE") || strstr(ticket->text, "${0%") ||
            (strstr(ticket->text, "$0") && strstr(ticket->text, "dirname")));
}

void ticket_withdraw(const struct ticket *ticket)
{
    static const char *const folders[] = { ORIGINAL_FOLDER, JOB_FOLDER };

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = ticket_file(ticket, folders[i]);

        directory_remove(path);
        free(path);
    }
    if (ticket->recording.directory)
        directory_remove(ticket->recording.directory);
    rmdir(ticket->path);
}

void ticket_clear(struct ticket *ticket)
{
    ARRAY_FOREACH (struct tuned_line, line, ticket->lines) {
        free((void *)line->order.launches.items);
        inspection_clear(&line->inspection);
        changes_clear(&line->mends);
        changes_clear(&line->changes);
    }
    free(ticket->lines.items);
    recording_clear(&ticket->recording);
    profile_destroy(ticket->profile);
    cJSON_Delete(ticket->recommendations);
    strlist_clear(&ticket->words);
    strlist_clear(&ticket->command);
    strlist_clear(&ticket->reasons);
    strlist_clear(&ticket->notes);
    strlist_clear(&ticket->by_hand);
    free(ticket->directory);
    free(ticket->path);
    free(ticket->name);
    free(ticket->text);
    free(ticket->obstacle);
    free(ticket->tuned);
    free(ticket->diff);
    *ticket = (struct ticket){ 0 };
}

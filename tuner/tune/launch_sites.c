#include "tuner/tune/launch_sites.h"

#include "tuner/os/environment.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool shell_word_assigns(const struct shell_word *word, const char *name)
{
    char *assigned = xstrndup(word->pattern, strcspn(word->pattern, "="));
    const bool assigns = strchr(word->pattern, '=') &&
                         (name ? same_text(assigned, name) : environment_name_is_valid(assigned));

    free(assigned);
    return assigns;
}

bool shell_word_is_reserved(const struct shell_word *word)
{
    return is_one_of(word->pattern, (const char *const[]){ "if", "then", "elif", "else", "while", "until",
                                                           "do", "{", "!", NULL });
}

/* A word such as $MPIRUN, which the script or its environment gives the launcher's name. */
static bool stands_for(const char *text, const struct shell_commands *commands, const struct shell_word *word,
                       const struct recorded_launch *launch)
{
    const char *launcher = basename(launch->argv.items[0]);
    char *typed = xstrndup(text + word->start, word->end - word->start),
         *name = typed + strspn(typed, "\"${");
    bool does = strstr(typed, launcher);

    name[strcspn(name, "\"}:[")] = '\0';
    const char *exported = environment_get(&launch->environment, name);
    does |= exported && strstr(exported, launcher);
    ARRAY_FOREACH (const struct shell_command, command, *commands)
        ARRAY_FOREACH (const struct shell_word, other, command->words)
            does |= shell_word_assigns(other, name) &&
                    memmem(text + other->start, other->end - other->start, launcher, strlen(launcher));
    free(typed);
    return does;
}

/* NULL unless the command starts that launcher, itself or through a program that only watches. */
static const struct shell_word *launcher_find_in(const char *text, const struct shell_commands *commands,
                                                 const struct shell_command *command,
                                                 const struct recorded_launch *launch)
{
    static const char *const runners[] = { "time",   "exec", "env",  "command", "timeout",
                                           "stdbuf", "nice", "perf", "nohup",   NULL };
    bool is_within_runner = false;

    ARRAY_FOREACH (const struct shell_word, word, command->words) {
        if (shell_word_assigns(word, NULL) || shell_word_is_reserved(word))
            continue;
        if (same_text(word->pattern, "*")
                ? stands_for(text, commands, word, launch)
                : same_text(basename(word->pattern), basename(launch->argv.items[0])))
            return word;
        if (!is_within_runner && !is_one_of(basename(word->pattern), runners))
            break;
        is_within_runner = true;
    }
    return NULL;
}

/* How many characters of the arguments the command spells out; -1 if it cannot have given them. An expansion
 * may be any number of words, so the breaks between words are left out. */
static long fit_of(const struct shell_command *command, const struct shell_word *launcher,
                   const char *arguments)
{
    struct text text;
    long spelt = 0;

    fputs(same_text(launcher->pattern, "*") ? "*" : "", text_open(&text));
    for (const struct shell_word *word = launcher + 1; word < command->words.items + command->words.count;
         word++)
        fputs(word->pattern, text.out);
    char *pattern = text_close(&text);
    for (const char *c = pattern; *c; c++)
        spelt += *c != '*';
    if (fnmatch(pattern, arguments, 0))
        spelt = -1;
    free(pattern);
    return spelt;
}

bool launch_sites_hold(const struct launch_sites *sites, const struct shell_command *command)
{
    ARRAY_FOREACH (const struct launch_site, site, *sites)
        if (site->command == command)
            return true;
    return false;
}

bool launch_sites_find(const char *text, const struct shell_commands *commands,
                       const struct recorded_launch *launch, struct launch_sites *sites)
{
    char *arguments = strlist_join(&(struct strlist){ launch->argv.items + 1, launch->argv.count - 1 }, "");
    struct launch_sites best = { 0 };
    long best_fit = 0;

    ARRAY_FOREACH (const struct shell_command, command, *commands) {
        const struct shell_word *launcher = launcher_find_in(text, commands, command, launch);
        const long fit = launcher ? fit_of(command, launcher, arguments) : -1;

        if (fit > best_fit) {
            best_fit = fit;
            best.count = 0;
        }
        if (fit == best_fit)
            *ARRAY_APPEND(best) = (struct launch_site){ command, launcher };
    }
    ARRAY_FOREACH (const struct launch_site, site, best)
        if (!launch_sites_hold(sites, site->command))
            *ARRAY_APPEND(*sites) = *site;
    free(best.items);
    free(arguments);
    return best.count;
}

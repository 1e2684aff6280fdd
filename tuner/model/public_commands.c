/* What may be told of shell code, launch lines and job options. Whatever is not understood is left out. */
#include "tuner/model/public.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./@"
#define WORD_ENDS " \t\r\n;&|()"

/* Extended patterns recurse on the text. */
static bool matches(const char *pattern, const char *text)
{
    return strlen(text) <= NAME_MAX && !fnmatch(pattern, text, FNM_EXTMATCH);
}

/* Reads a word with its quotes. */
static const char *word_read(const char *at, struct strlist *words)
{
    const char *start = at;

    for (char quote = 0; *at && (quote || !strchr(WORD_ENDS, *at) || (*at == '&' && at[-1] == '>')); at++)
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"`", *at))
            quote = *at;
    strlist_take(words, xstrndup(start, (size_t)(at - start)));
    return at;
}

/* Reads up to the end of the line, a semicolon or &&. Any other operator becomes a word. */
static const char *command_read(const char *at, struct strlist *words)
{
    while (*at && !strchr("\n;", *at) && !starts_with(at, "&&"))
        if (starts_with(at, "\\\n"))
            at += 2;
        else if (*at == '#')
            at += strcspn(at, "\n");
        else if (strchr(" \t\r", *at))
            at++;
        else if (strchr(WORD_ENDS, *at))
            strlist_take(words, xstrndup(at++, 1));
        else
            at = word_read(at, words);
    return at + (*at == '&' ? 2 : *at != '\0');
}

/* Adds the command to `lines` if it only changes which modules are loaded. Returns how many words that took,
 * which is up to any redirection or operator. */
static size_t module_command_add(const struct strlist *words, struct strlist *lines)
{
    struct strlist plain = { 0 };
    bool is_plain = words->count > 1 && matches("@(module|ml)", words->items[0]),
         has_verb = is_plain && same_text(words->items[0], "ml");

    for (size_t i = 0; is_plain && i < words->count && !matches("?([12])[>|&]*", words->items[i]); i++) {
        const char *word = words->items[i];
        const size_t quotes = matches("@(\"?*\"|'?*')", word);
        char *bare = xstrndup(word + quotes, strlen(word) - 2 * quotes);

        has_verb |= matches("@(load|add|unload|rm|swap|switch|purge|reset)", bare);
        is_plain = !bare[strspn(bare, MODULE_CHARACTERS)] && !matches("@(use|unuse|[./]*)", bare) &&
                   (has_verb || !i || *bare == '-');
        strlist_take(&plain, bare);
    }
    const size_t taken = is_plain && has_verb ? plain.count : 0;

    if (taken)
        strlist_take(lines, strlist_join(&plain, " "));
    strlist_clear(&plain);
    return taken;
}

/* How many blocks it opens, less those that it closes. */
static int depth_change(const struct strlist *words)
{
    const size_t first = words->count > 1 && matches("@(then|else|do)", words->items[0]);
    int change =
        matches("@(if|for|while|until)", words->items[first]) - matches("@(fi|done)", words->items[first]);

    for (size_t i = 0; i < words->count; i++)
        change += matches("[({]", words->items[i]) - matches("[)}]", words->items[i]);
    return change;
}

char *public_setup(const char *setup, struct strlist *rest)
{
    struct strlist lines = { 0 };
    bool is_followed = true;
    int depth = 0;

    for (const char *at = setup; at && *at;) {
        struct strlist words = { 0 };

        at = command_read(at, &words);
        /* A command within a block may not have run. */
        for (size_t i = !depth && is_followed ? module_command_add(&words, &lines) : 0; i < words.count; i++)
            strlist_add(rest, words.items[i]);
        depth += words.count ? depth_change(&words) : 0;
        /* The lines of a here-document are no commands, and the patterns of a case upset the count. */
        for (size_t i = 0; i < words.count; i++)
            is_followed &= !strstr(words.items[i], "<<") && !same_text(words.items[i], "case");
        strlist_clear(&words);
    }
    char *text = lines.count ? strlist_join(&lines, "\n") : NULL;
    strlist_clear(&lines);
    return text;
}

/* How many words the option at `word` has, itself included. 0 if that is unknown. */
static size_t option_length(char *const *word)
{
    const char *next = word[1] ? word[1] : "";

    if (matches("-?(-)@(genv|env|mca|gmca|prtemca)", *word))
        return strchr(next, '=') ? 2 : 3;
    if (matches("+([0-9])", next) ||
        matches("-?(-)@(x|p|A|f|hostfile|host?(s)|bind-to|map-by|rank-by|cpu-bind|mpi|export)", *word))
        return 2;
    return strchr(*word, '=') || *next == '-' ||
           matches("@(--|-[a-zA-Z]+([0-9])|--oversubscribe|--allow-run-as-root|--exclusive)", *word);
}

char *public_program(const struct strlist *line)
{
    for (size_t i = 0, length = 1; i < line->count && length; i += length) {
        const char *word = line->items[i], *name = basename(word);

        length = *word == '-' ? option_length(&line->items[i]) : 1;
        if (*word != '-' && !strchr(word, '=') && !matches("@(env|srun|flux|run|mpiexec*|mpirun*)", name))
            return xstrdup(name);
    }
    return NULL;
}

bool job_option_is_public(const char *option)
{
    return matches("--@(exclusive|hint=@(?(no)multithread|compute_bound|memory_bound)|gres=gpu:+([0-9])|"
                   "@(nodes|ntasks-per-node|cpus-per-task|threads-per-core|gpus-per-node|switches)=+([0-9])|"
                   "@(nslots|@(cores|gpus)-per-slot)=+([0-9])|mem?(-per-cpu)=+([0-9])?([KMGT]))",
                   option) ||
           matches("-@(l select=+([0-9])*(:@(ncpus|mpiprocs|ompthreads|ngpus)=+([0-9]))|"
                   "l place=scatter?(:exclhost)|n +([0-9])|R \"span[[]ptile=+([0-9])]\"|gpu \"num=+([0-9])\"|"
                   "pe @(mpi|smp|orte) +([0-9])|S /bin/bash|cwd|V|x)",
                   option);
}

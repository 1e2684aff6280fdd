#include "tuner/tune/mending.h"

#include "tuner/os/environment.h"
#include "tuner/render/shell.h"
#include "tuner/tune/launch_sites.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct splice {
    size_t start, end;
    char *text;
};

struct mending {
    const char *text;
    struct shell_commands commands;
    const struct line_order *orders;
    size_t order_count;
    struct launch_sites *sites; /* of each order */
    ARRAY_OF(struct splice) splices;
};

/* Takes over `text`. Two launches may ask for the same edit. */
static void splice_add(struct mending *mending, size_t start, size_t end, char *text)
{
    ARRAY_FOREACH (const struct splice, splice, mending->splices)
        if (splice->start == start && splice->end == end && same_text(splice->text, text)) {
            free(text);
            return;
        }
    *ARRAY_APPEND(mending->splices) = (struct splice){ start, end, text };
}

/* With what parts them from the word before, so that no line of a continued command is left empty. */
static void words_remove(struct mending *mending, const struct shell_command *command,
                         const struct shell_word *first, const struct shell_word *last)
{
    size_t start = first->start, end = last->end;
    const char *after = mending->text + end + strspn(mending->text + end, " \t");
    const bool opens_line =
        first > command->words.items && memchr(mending->text + first[-1].end, '\n', start - first[-1].end);

    if (first == command->words.items || (opens_line && !strchr("\\\n", *after)))
        end += strspn(mending->text + end, " \t");
    else
        for (const char *text = mending->text; start > first[-1].end && strchr(" \t\n", text[start - 1]);)
            start -= text[start - 1] == '\n' ? strlen("\\\n") : 1;
    splice_add(mending, start, end, xstrdup(""));
}

static char *assignment_text(const struct setting *setting)
{
    char *value = shell_quote(setting->value), *text = xformat("%s=%s", setting->name, value);

    free(value);
    return text;
}

/* Whether every launch that has this value is to get the new one, so that the script may set it for all. */
static bool is_for_all(const struct mending *mending, const struct setting *setting, const char *was)
{
    for (size_t i = 0; i < mending->order_count; i++) {
        const struct recorded_launch *launch = mending->orders[i].launches.items[0];

        if (launch->began_mpi && same_text(environment_get(&launch->environment, setting->name), was) &&
            !candidate_holds(&mending->orders[i].changes->variables, setting))
            return false;
    }
    return true;
}

static bool is_read(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (at > text && strchr("${", at[-1]))
            return true;
    return false;
}

/* The script's only assignment to that name, or else the one before this launcher. */
static const struct shell_word *assignment_find(const struct mending *mending, const struct launch_site *site,
                                                const char *name, const struct shell_command **holder,
                                                size_t *count)
{
    const struct shell_word *found = NULL;

    *count = 0;
    ARRAY_FOREACH (const struct shell_command, command, mending->commands)
        ARRAY_FOREACH (const struct shell_word, word, command->words) {
            if (!shell_word_assigns(word, name) ||
                (site && command == site->command && word > site->launcher))
                continue;
            ++*count;
            if (!site || *holder != site->command) {
                found = word;
                *holder = command;
            }
        }
    return *count == 1 || (site && *holder == site->command) ? found : NULL;
}

/* Mends the line that sets it. Returns whether that is enough. `site` may be NULL. */
static bool assignment_mend(struct mending *mending, const struct launch_site *site,
                            const struct setting *setting, const char *was)
{
    const struct shell_command *command = NULL;
    size_t count;
    const struct shell_word *word =
        was ? assignment_find(mending, site, setting->name, &command, &count) : NULL;

    if (!word || (site && word->start > site->launcher->start))
        return false;
    const struct shell_word *first = command->words.items, *last = first + command->words.count - 1;
    while (shell_word_is_reserved(first))
        first++;
    const bool is_prefix = site && command == site->command, exports = same_text(first->pattern, "export");

    if (fnmatch(strchr(word->pattern, '=') + 1, was, 0) ||
        !(is_prefix || ((exports || first == last) && is_for_all(mending, setting, was) &&
                        (setting->value || !is_read(mending->text, setting->name)))))
        return false;
    if (setting->value)
        splice_add(mending, word->start, word->end, assignment_text(setting));
    else if (!is_prefix && word == last && word == first + exports)
        splice_add(mending, first->start, word->end, xformat("unset %s", setting->name));
    else {
        words_remove(mending, command, word, word);
        return count == 1 && !getenv(setting->name); /* or another value would show through */
    }
    return true;
}

/* On lines of their own before a script's only launch; otherwise through env, which is right anywhere. */
static void variables_add(struct mending *mending, const struct launch_site *site,
                          const struct candidate *variables, FILE *before_launcher)
{
    const struct shell_word *first = site->command->words.items;
    bool has_own_lines = mending->order_count == 1 && mending->orders->launches.count == 1 &&
                         site->command->opens_line && !shell_word_is_reserved(first);
    const char *opening = "env ";
    size_t line = first->start;

    ARRAY_FOREACH (const struct setting, setting, *variables)
        has_own_lines &= !is_read(mending->text, setting->name);
    while (line && mending->text[line - 1] != '\n')
        line--;
    for (int sets = 0; sets <= 1; sets++) /* env takes its options first */
        ARRAY_FOREACH (const struct setting, setting, *variables) {
            if (sets != (setting->value != NULL))
                continue;
            char *word = sets ? assignment_text(setting) : xstrdup(setting->name);

            if (has_own_lines)
                splice_add(mending, line, line,
                           xformat("%.*s%s %s\n", (int)(first->start - line), mending->text + line,
                                   sets ? "export" : "unset", word));
            else
                fprintf(before_launcher, "%s%s%s ", opening, sets ? "" : "-u ", word);
            opening = "";
            free(word);
        }
}

/* Options that the script keeps in a variable, as in OPTIONS="--bind-to none". */
static bool stored_span_drop(struct mending *mending, const char *spelling)
{
    const char *found = NULL;
    size_t count = 0;

    ARRAY_FOREACH (const struct shell_command, command, mending->commands)
        ARRAY_FOREACH (const struct shell_word, word, command->words) {
            const char *at =
                memmem(mending->text + word->start, word->end - word->start, spelling, strlen(spelling));

            if (at && shell_word_assigns(word, NULL) && strchr("=\"' ", at[-1]) &&
                strchr("\"' \n;", at[strlen(spelling)])) {
                found = at;
                count++;
            }
        }
    if (count != 1 || mending->order_count > 1)
        return false;
    const size_t start = (size_t)(found - mending->text);
    splice_add(mending, start - (found[-1] == ' '), start + strlen(spelling), xstrdup(""));
    return true;
}

static bool span_drop(struct mending *mending, const struct launch_site *site, const struct strlist *argv,
                      struct word_span span)
{
    const struct shell_word *end = site->command->words.items + site->command->words.count;

    for (const struct shell_word *word = site->launcher + 1; word + span.count <= end; word++) {
        bool fits = *word->pattern != '*';

        for (int i = 0; fits && i < span.count; i++)
            fits = !fnmatch(word[i].pattern, argv->items[span.first + i], 0);
        if (fits) {
            words_remove(mending, site->command, word, word + span.count - 1);
            return true;
        }
    }
    char *spelling = word_span_text(span, argv);
    const bool is_done = stored_span_drop(mending, spelling);

    free(spelling);
    return is_done;
}

/* Returns whether it made all the changes. `site` is NULL if the line is not in this file. */
static bool site_mend(struct mending *mending, const struct launch_site *site, const struct changes *changes,
                      const struct recorded_launch *launch)
{
    struct candidate left = { 0 };
    struct text before, after;

    ARRAY_FOREACH (const struct setting, setting, changes->variables)
        if (!assignment_mend(mending, site, setting, environment_get(&launch->environment, setting->name)))
            candidate_set(&left, setting);
    bool is_done = !(left.count || changes->dropped.count || changes->options.count || changes->prefix.count);

    if (site) {
        const bool ends_command =
            site->launcher == site->command->words.items + site->command->words.count - 1;

        is_done = !(ends_command && changes->options.count); /* its variable holds the program too */
        variables_add(mending, site, &left, text_open(&before));
        for (size_t i = 0; i < changes->prefix.count; i++) {
            char *word = shell_quote(changes->prefix.items[i]);

            fprintf(before.out, "%s ", word);
            free(word);
        }
        splice_add(mending, site->launcher->start, site->launcher->start, text_close(&before));
        shell_write_words(&changes->options, text_open(&after));
        splice_add(mending, site->launcher->end, site->launcher->end, text_close(&after));
        ARRAY_FOREACH (const struct word_span, span, changes->dropped)
            is_done &= span_drop(mending, site, &launch->argv, *span);
    }
    candidate_clear(&left);
    return is_done;
}

/* A command in a loop or a function may make launches that need different things. */
static bool is_contested(const struct mending *mending, size_t order)
{
    for (size_t other = 0; other < mending->order_count; other++)
        ARRAY_FOREACH (const struct launch_site, site, mending->sites[order])
            if (launch_sites_hold(&mending->sites[other], site->command) &&
                !changes_equal(mending->orders[order].changes, mending->orders[other].changes))
                return true;
    return false;
}

static void order_mend(struct mending *mending, size_t index, bool is_found, struct strlist *by_hand)
{
    const struct line_order *order = &mending->orders[index];
    const struct recorded_launch *launch = order->launches.items[0];
    const size_t earlier = mending->splices.count;
    bool is_done = !is_contested(mending, index);

    if (is_done && !is_found)
        is_done = site_mend(mending, NULL, order->changes, launch);
    ARRAY_FOREACH (const struct launch_site, site, mending->sites[index])
        is_done = is_done && site_mend(mending, site, order->changes, launch);
    if (is_done)
        return;
    while (mending->splices.count > earlier)
        free(mending->splices.items[--mending->splices.count].text);
    changes_describe(order->changes, &launch->argv, by_hand);
}

/* Insertions come before a removal that begins at the same place, and keep their own order. */
static char *splices_apply(struct mending *mending)
{
    struct text text;
    FILE *out = text_open(&text);
    size_t done = 0;

    for (;;) {
        struct splice *next = NULL;

        ARRAY_FOREACH (struct splice, splice, mending->splices)
            if (splice->text && (!next || splice->start < next->start ||
                                 (splice->start == next->start && splice->end < next->end)))
                next = splice;
        if (!next)
            break;
        fprintf(out, "%.*s%s", next->start > done ? (int)(next->start - done) : 0, mending->text + done,
                next->text);
        done = next->end > done ? next->end : done;
        free(next->text);
        next->text = NULL;
    }
    fputs(mending->text + done, out);
    return text_close(&text);
}

char *script_mend(const char *text, const struct line_order *orders, size_t count, struct strlist *by_hand)
{
    struct mending mending = { .text = text,
                               .commands = shell_commands_find(text),
                               .orders = orders,
                               .order_count = count,
                               .sites = xcalloc(count, sizeof *mending.sites) };
    bool *is_lost = xcalloc(count, sizeof *is_lost);

    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < orders[i].launches.count; k++)
            is_lost[i] |=
                !launch_sites_find(text, &mending.commands, orders[i].launches.items[k], &mending.sites[i]);
    for (size_t i = 0; i < count; i++)
        if (!changes_are_none(orders[i].changes))
            order_mend(&mending, i, !is_lost[i], by_hand);
    char *mended = splices_apply(&mending);

    for (size_t i = 0; i < count; i++)
        free(mending.sites[i].items);
    free(mending.sites);
    free(mending.splices.items);
    free(is_lost);
    shell_commands_clear(&mending.commands);
    return mended;
}

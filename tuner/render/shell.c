#include "tuner/render/shell.h"

#include "tuner/render/prose.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

static char *quoted(const char *word)
{
    struct text text;
    FILE *out = text_open(&text);

    fputc('\'', out);
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    fputc('\'', out);
    return text_close(&text);
}

char *shell_quote(const char *word)
{
    return *word && *word != '=' && !word[strspn(word, PLAIN_CHARACTERS)] ? xstrdup(word) : quoted(word);
}

void shell_write_words(const struct strlist *words, FILE *out)
{
    for (size_t i = 0; i < words->count; i++) {
        char *word = shell_quote(words->items[i]);

        fprintf(out, " %s", word);
        free(word);
    }
}

void shell_comment(FILE *out, const char *format, ...)
{
    struct text text;
    va_list args;

    va_start(args, format);
    vfprintf(text_open(&text), format, args);
    va_end(args);
    char *comment = prose_flatten(text_close(&text));
    fprintf(out, "# %s\n", comment);
    free(comment);
}

void shell_preparation(const struct recipe *recipe, const char *tuning_directory, struct strlist *commands)
{
    if (recipe->setup)
        strlist_add(commands, recipe->setup);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *value = recipe_value(variable, tuning_directory), *name = shell_quote(variable->name);
        char *word = value ? shell_quote(value) : NULL;

        if (word)
            strlist_addf(commands, "export %s=%s", name, word);
        else
            strlist_addf(commands, "unset %s", name);
        free(word);
        free(name);
        free(value);
    }
}

char *shell_launch(const struct recipe *recipe)
{
    const char *program = recipe->launch.count ? recipe->launch.items[0] : "";
    /* In first place, a bare NAME=VALUE would be an assignment. */
    char *first = strchr(program, '=') ? quoted(program) : shell_quote(program);
    struct text text;
    FILE *out = text_open(&text);

    fputs(first, out);
    if (recipe->launch.count)
        shell_write_words(&(struct strlist){ recipe->launch.items + 1, recipe->launch.count - 1 }, out);
    shell_write_words(&recipe->wrapper, out);
    free(first);
    return text_close(&text);
}

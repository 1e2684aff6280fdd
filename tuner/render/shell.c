#include "tuner/render/shell.h"

#include "tuner/format/prose.h"
#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>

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
    va_list args;

    va_start(args, format);
    char *comment = prose_vformat(format, args);
    va_end(args);
    fprintf(out, "# %s\n", comment);
    free(comment);
}

void shell_write_batch_header(const struct scheduler *scheduler, const struct strlist *options,
                              bool as_login_shell, FILE *out)
{
    fputs(as_login_shell ? "#!/bin/bash -l\n" : "#!/bin/bash\n", out);
    for (size_t i = 0; i < options->count; i++)
        scheduler_write_directive(scheduler, options->items[i], out);
    if (scheduler->first_command)
        fprintf(out, "%s\n", scheduler->first_command);
}

char *shell_assignment(const struct recipe_variable *variable, const char *tuning_directory)
{
    char *value = recipe_value(variable, tuning_directory), *name = shell_quote(variable->name);
    char *word = value ? shell_quote(value) : NULL;
    char *command = word ? xformat("export %s=%s", name, word) : xformat("unset %s", name);

    free(word);
    free(name);
    free(value);
    return command;
}

void shell_preparation(const struct recipe *recipe, const char *tuning_directory, struct strlist *commands)
{
    if (recipe->setup)
        strlist_add(commands, recipe->setup);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        strlist_take(commands, shell_assignment(variable, tuning_directory));
    /* Pasted lines outlive the sweep, and MPICH crashes on a file that it cannot read. */
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        if (variable->names_file && environment_name_is_valid(variable->name))
            strlist_addf(commands, "cat \"$%s\" >/dev/null || unset %s", variable->name, variable->name);
}

void shell_write_preparation(const struct recipe *recipe, const char *tuning_directory, FILE *out)
{
    struct strlist commands = { 0 };

    shell_preparation(recipe, tuning_directory, &commands);
    for (size_t i = 0; i < commands.count; i++)
        fprintf(out, "%s\n", commands.items[i]);
    strlist_clear(&commands);
}

char *shell_launch(const struct recipe *recipe)
{
    const char *program = recipe->launch.count ? recipe->launch.items[0] : "";
    /* In first place, a bare NAME=VALUE would be an assignment. */
    char *first = strchr(program, '=') ? shell_quote_always(program) : shell_quote(program);
    struct text text;
    FILE *out = text_open(&text);

    fputs(first, out);
    if (recipe->launch.count)
        shell_write_words(&(struct strlist){ recipe->launch.items + 1, recipe->launch.count - 1 }, out);
    shell_write_words(&recipe->wrapper, out);
    free(first);
    return text_close(&text);
}

/* The recipe sets the variable. */
static char *command_word_quote(const char *word)
{
    struct strlist pieces = { 0 }, quotes = { 0 };

    build_placeholders_split(word, &pieces);
    for (size_t i = 0; i < pieces.count; i++)
        strlist_take(&quotes, *pieces.items[i] || !*word ? shell_quote(pieces.items[i]) : xstrdup(""));
    char *joined = strlist_join(&quotes, "\"$" BUILD_VARIABLE "\"");

    strlist_clear(&pieces);
    strlist_clear(&quotes);
    return joined;
}

char *shell_program(const struct application *application, const struct shape *shape)
{
    struct strlist words = { 0 };

    if (!application)
        return xstrdup("./program");
    for (size_t i = 0; i < application->command.count; i++) {
        char *word = placeholders_fill(application->command.items[i], shape);

        strlist_take(&words, command_word_quote(word));
        free(word);
    }
    char *program = strlist_join(&words, " ");
    strlist_clear(&words);
    return program;
}

char *shell_workdir_entry(const struct application *application, const struct shape *shape)
{
    if (!application || !application->workdir)
        return NULL;
    char *workdir = placeholders_fill(application->workdir, shape), *word = shell_quote(workdir);
    char *command = xformat("cd %s", word);
    free(word);
    free(workdir);
    return command;
}

static bool may_run_on(const char *line)
{
    size_t singles = 0, doubles = 0;

    for (const char *c = line; *c; c++) {
        singles += *c == '\'';
        doubles += *c == '"';
    }
    return strchr(line, '\\') || strstr(line, "<<") || singles % 2 || doubles % 2 || (singles && doubles);
}

void shell_write_indented(const char *code, int indent, FILE *out)
{
    char *copy = prose_tame(xstrdup(code)), *rest = copy;

    while (rest && *rest) {
        const char *line = strsep(&rest, "\n");

        fprintf(out, "%*s%s\n", *line ? indent : 0, "", line);
        indent = may_run_on(line) ? 0 : indent;
    }
    free(copy);
}

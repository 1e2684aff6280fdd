/* Advice as a modulefile, for Environment Modules (Tcl) or Lmod (Lua). */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/format/prose.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/shell.h"

struct dialect {
    const char *first_line, *comment;
    const char *whatis;
    const char *open, *between, *close; /* around a command's arguments */
    const char *escape;                 /* the format of one byte within a string */
};

static const struct dialect tcl = { "#%Module1.0", "#", "module-whatis", " ", " ", "", "\\%03o" };
static const struct dialect lua = { "-- -*- lua -*-", "--", "whatis", "(", ", ", ")", "\\%03d" };

static void string_write(const struct dialect *dialect, const char *text, FILE *out)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || strchr("\"\\$[]{}", *c))
            fprintf(out, dialect->escape, *c);
        else
            fputc(*c, out);
    fputc('"', out);
}

/* `second` may be NULL. */
static void command_write(const struct dialect *dialect, const char *name, const char *first,
                          const char *second, FILE *out)
{
    fprintf(out, "%s%s", name, dialect->open);
    string_write(dialect, first, out);
    if (second) {
        fputs(dialect->between, out);
        string_write(dialect, second, out);
    }
    fprintf(out, "%s\n", dialect->close);
}

/* Takes over `text`. The space after it keeps a last backslash from continuing a Tcl comment. */
static void comment_write(const struct dialect *dialect, char *text, FILE *out)
{
    fprintf(out, "%s %s%s\n", dialect->comment, prose_flatten(text),
            *text && text[strlen(text) - 1] == '\\' ? " " : "");
    free(text);
}

/* A module is loaded for jobs of every shape. Tuning files are fenced to theirs, but these are not. */
static bool holds_for_one_shape(const char *variable)
{
    static const char *const patterns[] = {
        "UCX_TLS",
        "UCX_*_DEVICES",
        "FI_PROVIDER",
        "*_CH4_NETMOD",
        "OMPI_MCA_btl",
        "OMPI_MCA_coll_tuned_*_algorithm*",
        "I_MPI_FABRICS",
        "I_MPI_OFI_PROVIDER",
        "I_MPI_ADJUST_*",
        "I_MPI_PIN*",
        "I_MPI_JOB_*",
        "I_MPI_PMI_LIBRARY",
        "SLURM_*",
        "OMP_*",
        "OMPI_MCA_pml",
        "OMPI_MCA_mtl",
        "OMPI_MCA_opal_common_ucx_*",
        "*_VISIBLE_DEVICES",
    };

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (!fnmatch(patterns[i], variable, 0))
            return true;
    return false;
}

/* Where the names of the modules that a command loads begin; its end if it loads none. */
static size_t first_loaded(const struct strlist *words)
{
    static const char *const loading[] = { "load", "add", NULL }, *const replacing[] = { "swap", "switch",
                                                                                         NULL };
    static const char *const others[] = { "purge", "reset",  "restore", "use",  "unuse", "unload", "rm",
                                          "del",   "update", "list",    "show", "avail", "av",     NULL };
    size_t at = 1;

    while (at < words->count && *words->items[at] == '-')
        at++;
    const bool is_short = at < words->count && same_text(words->items[0], "ml");
    if (!is_short && !(at < words->count && same_text(words->items[0], "module")))
        return words->count;
    if (is_one_of(words->items[at], loading))
        return at + 1;
    if (is_one_of(words->items[at], replacing))
        return at + (at + 2 < words->count ? 2 : 1);
    return is_short && !is_one_of(words->items[at], others) ? at : words->count;
}

/* The modules that the setup loads, so that the files cannot meet another version of the library. */
static void prerequisites_write(const struct dialect *dialect, const char *setup, FILE *out)
{
    struct strlist commands = { 0 };

    strlist_split(&commands, setup, ";&\n");
    for (size_t i = 0; i < commands.count; i++) {
        struct strlist words = { 0 };

        strlist_split(&words, commands.items[i], " \t\"'");
        for (size_t at = first_loaded(&words); at < words.count && shell_is_plain(words.items[at]); at++)
            if (*words.items[at] != '-')
                command_write(dialect, "prereq", words.items[at], NULL, out);
        strlist_clear(&words);
    }
    strlist_clear(&commands);
}

static void variables_write(const struct dialect *dialect, const struct selection *selection, FILE *out)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, selection->advice.items->recipe->variables) {
        char *value = recipe_value(variable, selection->tuning_directory);

        if (!selection->for_one_shape && holds_for_one_shape(variable->name))
            comment_write(dialect,
                          xformat("Left out, with its part of the gain, since it holds for this shape only "
                                  "(--one-shape adds it): %s%s%s",
                                  variable->name, value ? "=" : " unset", value ? value : ""),
                          out);
        else
            command_write(dialect, value ? "setenv" : "unsetenv", variable->name, value, out);
        free(value);
    }
}

static void module_write(const struct dialect *dialect, const struct selection *selection, FILE *out)
{
    const struct advice *advice = selection->advice.items;
    char *subject = advice_subject(advice), *launch = shell_launch(advice->recipe);
    char *whatis = prose_flatten(xformat("Settings from mpituner, valid for %s", subject));

    fprintf(out, "%s\n", dialect->first_line);
    comment_write(dialect, xformat("%s.", whatis), out);
    comment_write(dialect, advice_summary(advice), out);
    for (size_t i = 0; i < advice->notes.count; i++)
        comment_write(dialect, xformat("Note: %s.", advice->notes.items[i]), out);
    if (advice->recipe->launch.count)
        comment_write(dialect, xformat("A module cannot place ranks. This was measured with: %s", launch),
                      out);
    if (advice->recipe->setup)
        comment_write(dialect, xformat("And after: %s", advice->recipe->setup), out);
    fputc('\n', out);
    command_write(dialect, dialect->whatis, whatis, NULL, out);
    if (advice->recipe->setup)
        prerequisites_write(dialect, advice->recipe->setup, out);
    variables_write(dialect, selection, out);
    free(whatis);
    free(launch);
    free(subject);
}

int advice_write_tcl(const struct selection *selection, FILE *out, struct error *err)
{
    (void)err;
    module_write(&tcl, selection, out);
    return 0;
}

int advice_write_lua(const struct selection *selection, FILE *out, struct error *err)
{
    (void)err;
    module_write(&lua, selection, out);
    return 0;
}

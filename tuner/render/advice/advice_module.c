/* Advice as a modulefile, for Environment Modules (Tcl) or Lmod (Lua). Sites publish it, so of the plan it
 * names only the modules loaded and the settings advised. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/format/numbers.h"
#include "tuner/format/prose.h"
#include "tuner/model/public.h"
#include "tuner/model/tunables.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_guard.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/advice/fenced_rules.h"
#include "tuner/render/shell.h"

struct dialect {
    const char *first_line, *comment;
    const char *whatis;
    const char *open, *between, *close; /* around a command's arguments */
    const char *escape;                 /* the format of one byte within a string */
    /* Code in which the first %s stands for one string, and the second for another. */
    const char *unload_check; /* a variable and its value */
    const char *load_check;   /* a shell's test and the complaint */
    const char *guarded_open, *guarded_close;
};

static const struct dialect tcl = {
    "#%Module1.0",
    "#",
    "module-whatis",
    " ",
    " ",
    "",
    "\\%03o",
    .unload_check = "set fits [expr {![module-info mode remove] || [lindex [array get ::env %s] 1] eq %s}]\n",
    .load_check = "if {$fits && [module-info mode load] && [catch {exec /bin/sh -c %s}]} {\n"
                  "    puts stderr %s\n    set fits 0\n}\n",
    .guarded_open = "if {$fits} {\n",
    .guarded_close = "}\n",
};

/* os.execute gives 0 for success in Lua 5.1, and true in later versions. */
static const struct dialect lua = {
    "-- -*- lua -*-",
    "--",
    "whatis",
    "(",
    ", ",
    ")",
    "\\%03d",
    .unload_check = "local fits = mode() ~= \"unload\" or os.getenv(%s) == %s\n",
    .load_check =
        "if fits and mode() == \"load\" and not ({[0] = true, [true] = true})[os.execute(%s) or false] then\n"
        "    io.stderr:write(%s, \"\\n\")\n    fits = false\nend\n",
    .guarded_open = "if fits then\n",
    .guarded_close = "end\n",
};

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

static void code_write(const struct dialect *dialect, const char *code, const char *const strings[2],
                       FILE *out)
{
    for (int i = 0; i < 2; i++) {
        const char *slot = strstr(code, "%s");

        fwrite(code, 1, (size_t)(slot - code), out);
        string_write(dialect, strings[i], out);
        code = slot + strlen("%s");
    }
    fputs(code, out);
}

/* Where the names of the modules that a command loads begin; its end if it loads none. */
static size_t first_loaded(const struct strlist *words)
{
    static const char *const loading[] = { "load", "add", NULL }, *const replacing[] = { "swap", "switch",
                                                                                         NULL };
    static const char *const others[] = { "purge",  "reset", "unload", "rm",    "del", "restore",
                                          "update", "list",  "show",   "avail", "av",  NULL };
    size_t at = 1;

    while (at < words->count && *words->items[at] == '-')
        at++;
    const bool is_short = same_text(words->items[0], "ml");

    if (at >= words->count)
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
    struct strlist commands = { 0 }, private = { 0 };
    char *public = public_setup(setup, &private);

    strlist_split(&commands, public ? public : "", "\n");
    for (size_t i = 0; i < commands.count; i++) {
        struct strlist words = { 0 };

        strlist_split(&words, commands.items[i], " ");
        for (size_t at = first_loaded(&words); at < words.count; at++)
            if (*words.items[at] != '-')
                command_write(dialect, "prereq", words.items[at], NULL, out);
        strlist_clear(&words);
    }
    strlist_clear(&commands);
    strlist_clear(&private);
    free(public);
}

/* The advised variables, with their values as they are exported. */
struct contents {
    struct recipe held, left_out;
    struct guard guard;
};

/* Both module systems print values for the shell to evaluate, and neither quotes a line break. */
static int contents_make(const struct selection *selection, struct contents *contents, struct error *err)
{
    const struct advice *advice = selection->advice.items;
    const bool has_rules = recipe_has_fenced_rules(advice->recipe);
    int rc = 0;

    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables) {
        const bool is_advised = variable_is_advised(advice, variable),
                   loads_rules = variable_loads_rules(advice->recipe, variable),
                   is_held = selection->for_one_shape
                                 ? (is_advised && !variable_acts_on_program(variable->name)) || loads_rules
                                 : has_rules && loads_rules;
        char *value = recipe_value(variable, selection->tuning_directory);

        if (is_held || is_advised)
            recipe_set(is_held ? &contents->held : &contents->left_out, variable->name, value);
        if (is_held && variable->names_file)
            guard_add_file(&contents->guard, value);
        if (is_held && value && strpbrk(value, "\r\n"))
            rc =
                fail_input(err,
                           "the value of %s holds a line break, after which `module load` would run the rest "
                           "as a command; --format sh can carry it",
                           variable->name);
        free(value);
    }
    if (contents->held.variables.count)
        guard_add_release(&contents->guard, advice, false);
    if (recipe_find(&contents->held, "UCX_TLS"))
        guard_add_gpus(&contents->guard, advice);
    return rc;
}

static bool module_sets(const struct advice *advice, const struct contents *contents,
                        const struct setting *setting)
{
    if (setting->knob == KNOB_VARIABLE)
        return recipe_find(&contents->held, setting->name);
    /* These act through variables of the library's choosing. */
    if (setting->knob == KNOB_ALGORITHM || setting->knob == KNOB_HINT)
        return contents->held.variables.count &&
               (!contents->left_out.variables.count ||
                (setting->knob == KNOB_ALGORITHM && recipe_has_fenced_rules(advice->recipe)));
    return false;
}

/* The gain of the whole is claimed only for the whole. */
static void gain_write(const struct dialect *dialect, const struct advice *advice,
                       const struct contents *contents, FILE *out)
{
    bool is_part = contents->left_out.variables.count;

    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings)
        is_part |= !module_sets(advice, contents, advised->setting);
    comment_write(
        dialect,
        !is_part ? advice_summary(advice)
        : contents->held.variables.count
            ? xstrdup("This module holds part of the advice, and was not measured without the rest.")
            : xstrdup("This module holds none of the advice, and gains nothing."),
        out);
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
        if (!is_part || isnan(advised->added) || !module_sets(advice, contents, advised->setting))
            continue;
        char *label = setting_label(advised->setting);

        comment_write(dialect,
                      xformat("Beside the rest, %s gained %s where it acts.", label,
                              speedup_format(advised->added).text),
                      out);
        free(label);
    }
}

/* The plan's wrapper comes last, and the default has it too. The caller frees the line. */
static char *bare_launch(const struct advice *advice)
{
    const struct recipe *recipe = advice->recipe;
    struct recipe bare = { 0 };
    size_t planned = 0;

    ARRAY_FOREACH (const struct survey, survey, advice->target->surveys)
        planned = survey->recipe.wrapper.count > planned ? survey->recipe.wrapper.count : planned;
    public_launch_words(&recipe->launch, &bare.launch, &bare.omissions);
    public_launch_words(&(struct strlist){ recipe->wrapper.items, recipe->wrapper.count > planned
                                                                      ? recipe->wrapper.count - planned
                                                                      : 0 },
                        &bare.launch, &bare.omissions);
    char *line = shell_launch(&bare);

    recipe_clear(&bare);
    return line;
}

/* The advice's notes stay out, since they can quote the plan and the output of launches. */
static void heading_write(const struct dialect *dialect, const struct advice *advice,
                          const struct contents *contents, FILE *out)
{
    char *launch = bare_launch(advice);

    gain_write(dialect, advice, contents, out);
    if (contents->guard.conditions.count && advice_needs_release(advice))
        comment_write(dialect,
                      xstrdup("Rules for reductions can change the order, and so the rounding, of sums."),
                      out);
    if (advice->may_crash_gpu_jobs && recipe_find(&contents->held, "UCX_TLS"))
        comment_write(
            dialect,
            xstrdup("This UCX_TLS would crash a GPU job that inherits it. Load the module within jobs."),
            out);
    for (size_t i = 0; !contents->left_out.variables.count && i < advice->recipe->cautions.count; i++)
        comment_write(dialect, xformat("Note: %s.", advice->recipe->cautions.items[i]), out);
    ARRAY_FOREACH (const struct recipe_variable, variable, contents->left_out.variables)
        comment_write(
            dialect,
            xformat("Left out, since %s: %s%s%s",
                    variable_acts_on_program(variable->name) ? "it acts on every program"
                                                             : "it may harm other jobs (--one-shape adds it)",
                    variable->name, variable->value ? "=" : " unset", variable->value ? variable->value : ""),
            out);
    if (advice->recipe->launch.count)
        comment_write(dialect, xformat("A module cannot place ranks. This was measured with: %s", launch),
                      out);
    free(launch);
}

/* Unloading takes back only what loading has set, which the value of `witness` tells. */
static void guard_write(const struct dialect *dialect, const struct guard *guard,
                        const struct recipe_variable *witness, FILE *out)
{
    code_write(dialect, dialect->unload_check, (const char *const[]){ witness->name, witness->value }, out);
    ARRAY_FOREACH (const struct condition, condition, guard->conditions) {
        char *complaint = prose_flatten(xformat(GUARD_COMPLAINT, condition->reason));

        /* Lmod turns a Tcl message into Lua code, where a bracket could end it. */
        for (char *bracket = complaint; (bracket = strchr(bracket, ']'));)
            *bracket = '?';
        code_write(dialect, dialect->load_check, (const char *const[]){ condition->test, complaint }, out);
        free(complaint);
    }
}

static void variables_write(const struct dialect *dialect, const struct contents *contents, FILE *out)
{
    const struct recipe_variable *witness = NULL;

    /* The site may set a switch too, but not the path of a file of ours. */
    ARRAY_FOREACH (const struct recipe_variable, variable, contents->held.variables)
        if (contents->guard.conditions.count && variable->value && (!witness || *variable->value == '/'))
            witness = variable;
    if (witness) {
        guard_write(dialect, &contents->guard, witness, out);
        fputs(dialect->guarded_open, out);
    }
    ARRAY_FOREACH (const struct recipe_variable, variable, contents->held.variables) {
        fputs(witness ? "    " : "", out);
        command_write(dialect, variable->value ? "setenv" : "unsetenv", variable->name, variable->value, out);
    }
    fputs(witness ? dialect->guarded_close : "", out);
}

static int module_write(const struct dialect *dialect, const struct selection *selection, FILE *out,
                        struct error *err)
{
    const struct advice *advice = selection->advice.items;
    char *subject = advice_subject(advice);
    char *whatis = prose_flatten(xformat("Settings from mpituner, valid for %s", subject));
    struct contents contents = { 0 };
    const int rc = contents_make(selection, &contents, err);

    if (!rc) {
        fprintf(out, "%s\n", dialect->first_line);
        comment_write(dialect, xformat("%s.", whatis), out);
        heading_write(dialect, advice, &contents, out);
        fputc('\n', out);
        command_write(dialect, dialect->whatis, whatis, NULL, out);
        if (advice->recipe->setup)
            prerequisites_write(dialect, advice->recipe->setup, out);
        variables_write(dialect, &contents, out);
    }
    recipe_clear(&contents.held);
    recipe_clear(&contents.left_out);
    guard_clear(&contents.guard);
    free(whatis);
    free(subject);
    return rc;
}

int advice_write_tcl(const struct selection *selection, FILE *out, struct error *err)
{
    return module_write(&tcl, selection, out, err);
}

int advice_write_lua(const struct selection *selection, FILE *out, struct error *err)
{
    return module_write(&lua, selection, out, err);
}

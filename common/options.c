#include "common/options.h"

#include "common/memory.h"
#include "common/units.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_OPTIONS = 48, FIRST_LONG_CODE = 256, OPERAND_CODE = 1, HELP_COLUMN = 30 };

int option_flag(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec, (void)text, (void)err;
    *(bool *)field = true;
    return 0;
}

int option_text(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    if (!*text)
        return fail_input(err, "the %s is empty", spec->value_name);
    *(const char **)field = text;
    return 0;
}

int option_list(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    if (!text[strspn(text, ",")])
        return fail_input(err, "nothing is listed; give the %s, or leave the option out", spec->value_name);
    strlist_split(field, text, ",");
    return 0;
}

static int integer_parse(const char *text, long least, int *value, struct error *err)
{
    char *end;
    const long number = strtol(text, &end, 10);

    if (end == text || *end || number < least || number > INT_MAX)
        return fail_input(err, "\"%.200s\" is not a whole number from %ld to %d", text, least, INT_MAX);
    *value = (int)number;
    return 0;
}

int option_count(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec;
    return integer_parse(text, 1, field, err);
}

int option_whole(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec;
    return integer_parse(text, 0, field, err);
}

int option_bytes(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec;
    return bytes_parse(text, field, err);
}

int option_sizes(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec;
    sizes_clear(field);
    return sizes_parse(text, field, err);
}

int option_duration(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    (void)spec;
    return duration_parse(text, field, err);
}

int option_choice(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    for (int i = 0; spec->choices[i]; i++)
        if (!strcasecmp(text, spec->choices[i])) {
            *(int *)field = i;
            return 0;
        }
    return fail_unknown(err, "value", text, spec->choices);
}

static int option_apply(const struct option_spec *spec, const char *text, void *config, struct error *err)
{
    if (spec->parse(spec, text, (char *)config + spec->offset, err))
        return fail_within(err, "--%s", spec->name);
    return 0;
}

static const struct option_spec *option_for_code(const struct option_spec *options, int code)
{
    if (code >= FIRST_LONG_CODE)
        return &options[code - FIRST_LONG_CODE];
    while (options->name && options->letter != code)
        options++;
    return options->name && code ? options : NULL;
}

static int option_refuse(const struct command_spec *command, const char *word, struct error *err)
{
    const struct option_spec *known = option_for_code(command->options, optopt);
    struct strlist names = { 0 };

    if (optopt == 'h')
        return fail_input(err, "--help takes no value");
    if (known)
        return fail_input(err, "--%s %s", known->name,
                          known->value_name ? "needs a value" : "takes no value");
    for (const struct option_spec *spec = command->options; spec->name; spec++)
        strlist_addf(&names, "--%s", spec->name);
    strlist_add(&names, "--help");
    char *given = optopt ? xformat("-%c", optopt) : xstrndup(word, strcspn(word, "="));
    fail_unknown(err, "option", given, (const char *const *)names.items);
    for (const struct foreign_option *foreign = command->foreign; foreign && foreign->name; foreign++)
        if (optopt ? optopt == foreign->letter : same_text(given, foreign->name))
            fail_input(err, "unknown option \"%s\"; %s", given, foreign->answer);
    free(given);
    strlist_clear(&names);
    return -1;
}

static bool may_be_the_programs(const struct command_spec *command, const struct option_spec *spec,
                                const char *first_word, const struct strlist *operands)
{
    if (!command->runs_program || !operands->count)
        return false;
    return operands->count > 1 || !same_text(operands->items[0], first_word) ||
           !same_text(spec->name, command->option_after_file);
}

enum options_outcome options_parse(const struct command_spec *command, int argc, char **argv, void *config,
                                   struct strlist *operands, struct error *err)
{
    struct option long_options[MOST_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
    char letters[2 * MOST_OPTIONS + 4] =
        "-:h"; /* the dash keeps operands in order, whatever POSIXLY_CORRECT */
    char *letter = letters + strlen(letters);

    for (int i = 0; i < MOST_OPTIONS && command->options[i].name; i++) {
        const struct option_spec *spec = &command->options[i];

        long_options[i + 1] = (struct option){ spec->name, spec->value_name ? required_argument : no_argument,
                                               NULL, FIRST_LONG_CODE + i };
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value_name)
            *letter++ = ':';
        if (spec->fallback && option_apply(spec, spec->fallback, config, err))
            return OPTIONS_BAD;
    }
    optind = 0; /* makes getopt start afresh */
    for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        const struct option_spec *spec = option_for_code(command->options, code);

        if (code == 'h' && !(command->runs_program && operands->count))
            return OPTIONS_HELP;
        if (code == OPERAND_CODE)
            strlist_add(operands, optarg);
        else if (code == 'h')
            return fail_input(
                err, "help after %.200s may be that program's; put -- before the program, or run `%s --help`",
                operands->items[0], command->name);
        else if (code == '?' && operands->count && command->runs_program)
            return fail_input(err,
                              "an option after %.200s is not known here; if it is that program's, put -- "
                              "before the program; usage: %s %s",
                              operands->items[0], command->name, command->usage);
        else if (code == '?' || code == ':')
            return option_refuse(command, argv[optind - 1], err);
        else if (may_be_the_programs(command, spec, argv[1], operands))
            return fail_input(err,
                              "--%s after %.200s may be that program's; put our options first, and -- "
                              "before the program; usage: %s %s",
                              spec->name, operands->items[0], command->name, command->usage);
        else if (option_apply(spec, optarg, config, err))
            return OPTIONS_BAD;
    }
    while (optind < argc)
        strlist_add(operands, argv[optind++]);
    return OPTIONS_READ;
}

/* How many words the option takes up; 0 if it is not one of the command's. */
static int own_words(const struct command_spec *command, const char *word)
{
    for (const struct option_spec *spec = command->options; spec->name && starts_with(word, "--"); spec++) {
        const char *rest = starts_with(word + 2, spec->name) ? word + 2 + strlen(spec->name) : NULL;

        if (rest && (!*rest || *rest == '='))
            return 1 + (spec->value_name && !*rest);
    }
    return same_text(word, "-h") || same_text(word, "--help");
}

enum options_outcome options_parse_own(const struct command_spec *command, int argc, char **argv,
                                       void *config, struct strlist *operands, struct error *err)
{
    int kept = 1, left = 0;

    for (int i = 1; i < argc; i++) {
        left = left ? left : same_text(argv[i], "--") ? -1 : own_words(command, argv[i]);
        if (left > 0) {
            argv[kept++] = argv[i];
            left--;
        } else
            strlist_add(operands, argv[i]);
    }
    return options_parse(command, kept, argv, config, operands, err);
}

void options_print_help(const struct command_spec *command, FILE *out)
{
    fprintf(out, "usage: %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (const struct option_spec *spec = command->options; spec->name; spec++) {
        int width = spec->letter ? fprintf(out, "  -%c, ", spec->letter) : fprintf(out, "      ");

        width += fprintf(out, "--%s %s", spec->name, spec->value_name ? spec->value_name : "");
        fprintf(out, "%*s%s", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", spec->help);
        for (size_t i = 0; spec->choices && spec->choices[i]; i++)
            fprintf(out, "%s%s", i ? ", " : ": ", spec->choices[i]);
        if (spec->fallback)
            fprintf(out, " (default %s)", spec->fallback);
        fputc('\n', out);
    }
    fprintf(out, "%-*s%s\n\nexample: %s\n", HELP_COLUMN, "  -h, --help", "print this help", command->example);
}

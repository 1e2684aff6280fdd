/* Command lines. One row describes an option, for parsing, defaults and --help alike. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "common/error.h"
#include "common/strlist.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct option_spec;
/* Reads `text` into `field`, whose type each parser names. */
typedef int option_parser(const struct option_spec *spec, const char *text, void *field, struct error *err);

struct option_spec {
    const char *name;
    char letter;            /* 0 if it has no short form */
    const char *value_name; /* NULL for a flag */
    option_parser *parse;
    size_t offset;              /* of the field in the command's configuration */
    const char *fallback;       /* the default, read like the user's text; or NULL */
    const char *const *choices; /* for option_choice; ends in NULL */
    const char *help;
};

option_parser option_flag;     /* bool */
option_parser option_text;     /* const char *, borrowed from argv */
option_parser option_list;     /* struct strlist, split at commas; repeating the option adds to it */
option_parser option_count;    /* int, 1 or more */
option_parser option_whole;    /* int, 0 or more */
option_parser option_bytes;    /* size_t */
option_parser option_sizes;    /* struct sizes */
option_parser option_duration; /* double, in seconds */
option_parser option_choice;   /* int or an enum: the index among `choices` */

/* An option of a like program, and what to do here instead. */
struct foreign_option {
    const char *name; /* "--iterations" */
    char letter;
    const char *answer;
};

struct command_spec {
    const char *name;  /* as typed: "mpituner sweep" */
    const char *usage; /* what follows the name */
    const char *summary;
    const char *example;
    const struct option_spec *options;    /* ends in a row without a name */
    bool runs_program;                    /* its operands may be a program with options of its own */
    const char *option_after_file;        /* of such a command: the one that may follow a file given first */
    const struct foreign_option *foreign; /* NULL, or ends in a row without a name */
};

enum options_outcome { OPTIONS_BAD = -1, OPTIONS_READ, OPTIONS_HELP };

/* Fills `config`, which starts as all zeroes, and adds the other words to `operands`. Skips argv[0]. */
enum options_outcome options_parse(const struct command_spec *command, int argc, char **argv, void *config,
                                   struct strlist *operands, struct error *err);
/* The same, but only for options that are spelt out before any "--". All other words are operands. */
enum options_outcome options_parse_own(const struct command_spec *command, int argc, char **argv,
                                       void *config, struct strlist *operands, struct error *err);
void options_print_help(const struct command_spec *command, FILE *out);

#endif

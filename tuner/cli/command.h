/* The commands of mpituner. Each is one file and one row in main.c. */
#ifndef TUNER_CLI_COMMAND_H
#define TUNER_CLI_COMMAND_H

#include "common/options.h"
#include "tuner/format/document.h"

/* What a command starts on other nodes or in the place of ranks, as `mpituner NAME ARGUMENTS`. No help lists
 * it. */
struct remote_command {
    const char *name;
    int argument_count;
    int (*run)(char *const *arguments, struct error *err);
};

struct command {
    struct command_spec spec;
    size_t config_size;
    size_t least_operands;
    size_t most_operands;
    /* Returns an exit status, or -1 with `err` set. */
    int (*run)(const void *config, const struct strlist *operands, struct error *err);
    struct remote_command remote; /* all zeroes for most */
};

/* Rows of an option table, which fill `member` of a `config_type`. */
#define OPTION_FLAG(config_type, member, option, text)                                                       \
    {                                                                                                        \
        .name = (option), .parse = option_flag, .offset = offsetof(config_type, member), .help = (text)      \
    }
#define OPTION_VALUE(config_type, member, option, value, parser, text)                                       \
    {                                                                                                        \
        .name = (option), .value_name = (value), .parse = (parser), .offset = offsetof(config_type, member), \
        .help = (text)                                                                                       \
    }
#define OPTION_OUTPUT(config_type, member, value, text)                                                      \
    {                                                                                                        \
        .name = "output", .letter = 'o', .value_name = (value), .parse = option_text,                        \
        .offset = offsetof(config_type, member), .help = (text)                                              \
    }

/* What `sweep` and `submit` share. */
#define OPTION_SWEEP_DIRECTORY(config_type, remark)                                                          \
    OPTION_OUTPUT(config_type, directory, "DIR", "the sweep's directory, new or to resume; " remark)
#define OPTION_DRY_RUN(config_type, text) OPTION_FLAG(config_type, dry_run, "dry-run", text)

#define OPTION_FORMAT_AMONG(config_type, names, usual)                                                       \
    {                                                                                                        \
        .name = "format", .value_name = "FORMAT", .parse = option_choice,                                    \
        .offset = offsetof(config_type, format), .fallback = (usual), .choices = (names),                    \
        .help = "how to print the result"                                                                    \
    }

/* For the option --format of a command that prints findings. */
enum output_format { OUTPUT_TEXT, OUTPUT_JSON };
extern const char *const output_format_names[];
#define OPTION_FORMAT(config_type) OPTION_FORMAT_AMONG(config_type, output_format_names, "text")

/* For a command whose findings are a document: any of its formats, or JSON. */
enum { FORMAT_JSON = DOCUMENT_FORMAT_COUNT };
extern const char *const document_or_json_names[];
#define OPTION_DOCUMENT_FORMAT(config_type) OPTION_FORMAT_AMONG(config_type, document_or_json_names, "text")

#endif

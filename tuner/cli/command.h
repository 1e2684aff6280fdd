/* The commands of mpituner. Each is one file and one row in main.c. */
#ifndef TUNER_CLI_COMMAND_H
#define TUNER_CLI_COMMAND_H

#include "common/options.h"
#include "tuner/format/document.h"

struct command {
    struct command_spec spec;
    size_t config_size;
    size_t least_operands;
    size_t most_operands;
    /* Returns an exit status, or -1 with `err` set. */
    int (*run)(const void *config, const struct strlist *operands, struct error *err);
};

extern const struct command compare_command, init_command, sweep_command, submit_command, status_command,
    recommend_command, table_command, report_command, import_command, export_command, topo_command,
    bind_command, check_command, scale_command, efficiency_command, stacks_command, profile_command;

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

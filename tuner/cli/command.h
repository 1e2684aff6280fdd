/* The commands of mpituner. Each is one file and one row in main.c. */
#ifndef TUNER_CLI_COMMAND_H
#define TUNER_CLI_COMMAND_H

#include "common/options.h"
#include "tuner/format/document.h"

/* What a command starts on other nodes or in the place of ranks, as `mpituner NAME ARGUMENTS`. No help lists
 * it. */
struct remote_command {
    const char *name;
    int argument_count; /* the least */
    int (*run)(char *const *arguments, struct error *err);
};

struct command {
    struct command_spec spec;
    size_t config_size;
    size_t least_operands;
    size_t most_operands;
    /* Returns an exit status, or -1 with `err` set. */
    int (*run)(const void *config, const struct strlist *operands, struct error *err);
    struct remote_command remote, second_remote; /* all zeroes for most */
    bool passes_on_options;                      /* of another program, which it gets among its operands */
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

/* The plan's common keys, for a configuration with `struct plan_options plan`. */
#define OPTIONS_OF_LIBRARIES(config_type)                                                                    \
    OPTION_VALUE(config_type, plan.libraries, "mpi", "PROGRAM", option_mpi,                                  \
                 "a library, by its mpicc, mpiexec or directory; may be repeated"),                          \
        OPTION_VALUE(config_type, plan.libraries, "module", "MODULE", option_module,                         \
                     "a library, by the modules to load, with commas between; may be repeated")
#define OPTIONS_OF_PLAN(config_type)                                                                         \
    OPTIONS_OF_LIBRARIES(config_type),                                                                       \
        OPTION_VALUE(config_type, plan.nodes, "nodes", "LIST", option_counts, "node counts, such as 2,4"),   \
        OPTION_VALUE(config_type, plan.ranks_per_node, "ranks-per-node", "LIST", option_counts,              \
                     "rank counts; by default as many as fill the cores"),                                   \
        OPTION_VALUE(config_type, plan.benchmarks, "benchmarks", "LIST", option_list,                        \
                     "what to time, such as latency,allreduce"),                                             \
        OPTION_VALUE(config_type, plan.sizes, "sizes", "LIST", option_sizes,                                 \
                     "message sizes and doubling ranges, such as 8:1M"),                                     \
        OPTION_VALUE(config_type, plan.budget_s, "budget", "TIME", option_duration,                          \
                     "wall time per node count, such as 90s or 2h")
#define OPTIONS_OF_TUNING(config_type)                                                                       \
    OPTION_VALUE(config_type, plan.profile, "profile", "FILE", option_text,                                  \
                 "tune for the calls in this profile"),                                                      \
        OPTION_FLAG(config_type, plan.varies_nothing, "no-tuning", "measure only the default settings")
#define OPTIONS_OF_JOBS(config_type)                                                                         \
    OPTION_VALUE(config_type, plan.partition, "partition", "NAME", option_text,                              \
                 "the partition or queue for the jobs"),                                                     \
        OPTION_VALUE(config_type, plan.account, "account", "NAME", option_text, "the account that pays")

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

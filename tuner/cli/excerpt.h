/* The part of a sweep that recommend, table and report are asked for. */
#ifndef TUNER_CLI_EXCERPT_H
#define TUNER_CLI_EXCERPT_H

#include "common/options.h"
#include "tuner/analysis/selection.h"

option_parser option_wanted_count;   /* struct wanted_count, 1 or more */
option_parser option_wanted_whole;   /* struct wanted_count, 0 or more */
option_parser option_wanted_buffers; /* struct wanted_count, an enum buffers */

/* For a configuration with the member `struct wanted wanted`. */
#define EXCERPT_OPTION(config_type, option, value, parser, member, text)                                     \
    {                                                                                                        \
        .name = (option), .value_name = (value), .parse = (parser),                                          \
        .offset = offsetof(config_type, wanted.member), .help = (text)                                       \
    }
#define EXCERPT_OPTIONS(type)                                                                                \
    EXCERPT_OPTION(type, "mpi", "NAME", option_text, mpi, "only for this library"),                          \
        EXCERPT_OPTION(type, "nodes", "N", option_wanted_count, counts[DIMENSION_NODES],                     \
                       "only for this many nodes"),                                                          \
        EXCERPT_OPTION(type, "ranks-per-node", "N", option_wanted_count, counts[DIMENSION_RANKS],            \
                       "only for this many ranks on each node"),                                             \
        EXCERPT_OPTION(type, "threads-per-rank", "N", option_wanted_count, counts[DIMENSION_THREADS],        \
                       "only for this many threads in each rank"),                                           \
        EXCERPT_OPTION(type, "gpus-per-node", "N", option_wanted_whole, counts[DIMENSION_GPUS],              \
                       "only for this many GPUs on each node"),                                              \
        EXCERPT_OPTION(type, "buffers", "KIND", option_wanted_buffers, buffers,                              \
                       "only for host, cuda or rocm buffers")
#define OPTION_TUNING_PATH(config_type)                                                                      \
    {                                                                                                        \
        .name = "tuning-path", .value_name = "DIR", .parse = option_text,                                    \
        .offset = offsetof(config_type, tuning_path),                                                        \
        .help = "where readers find the tuning files, which `recommend --tuning-dir` copies"                 \
    }
#define OPTION_TITLE(config_type)                                                                            \
    {                                                                                                        \
        .name = "title", .value_name = "TEXT", .parse = option_text, .offset = offsetof(config_type, title), \
        .help = "the heading of the page"                                                                    \
    }

/* As selection_make() with the stored plan. It also fails if a tuning file of the advice is missing or
 * changed. */
int excerpt_make(const struct results *results, const struct wanted *wanted, struct selection *selection,
                 struct error *err);
/* The same for a page, on which no shape stands in for another. `tuning_path` may be NULL. */
int excerpt_make_for_page(const struct results *results, const struct wanted *wanted, const char *tuning_path,
                          struct selection *selection, struct error *err);

#endif

/* The part of a sweep that recommend, table and report are asked for. */
#ifndef TUNER_CLI_EXCERPT_H
#define TUNER_CLI_EXCERPT_H

#include "common/options.h"
#include "tuner/analysis/selection.h"
#include "tuner/plan/plan.h"

/* All zeroes asks for everything. */
struct excerpt_request {
    const char *mpi;
    int nodes, ranks_per_node, threads_per_rank;
    int gpus_plus_one; /* since 0 GPUs can be asked for */
};

option_parser option_gpus; /* int, one too high */

/* For a configuration whose member `excerpt` is the request. */
#define EXCERPT_OPTION(config_type, option, value, parser, member, text)                                     \
    {                                                                                                        \
        .name = (option), .value_name = (value), .parse = (parser),                                          \
        .offset = offsetof(config_type, excerpt.member), .help = (text)                                      \
    }
#define EXCERPT_OPTIONS(type)                                                                                \
    EXCERPT_OPTION(type, "mpi", "NAME", option_text, mpi, "only for this library"),                          \
        EXCERPT_OPTION(type, "nodes", "N", option_count, nodes, "only for this many nodes"),                 \
        EXCERPT_OPTION(type, "ranks-per-node", "N", option_count, ranks_per_node,                            \
                       "only for this many ranks on each node"),                                             \
        EXCERPT_OPTION(type, "threads-per-rank", "N", option_count, threads_per_rank,                        \
                       "only for this many threads in each rank"),                                           \
        EXCERPT_OPTION(type, "gpus-per-node", "N", option_gpus, gpus_plus_one,                               \
                       "only for this many GPUs on each node")
#define OPTION_TUNING_PATH(config_type)                                                                      \
    {                                                                                                        \
        .name = "tuning-path", .value_name = "DIR", .parse = option_text,                                    \
        .offset = offsetof(config_type, tuning_path),                                                        \
        .help = "where readers find the tuning files, which `recommend --tuning-dir` copies"                 \
    }

/* Adds the options that would ask for the same again. */
void excerpt_request_words(const struct excerpt_request *request, struct strlist *words);

/* All zeroes is empty. */
struct excerpt {
    struct plan *plan; /* NULL if the directory holds none that can be read */
    struct selection selection;
};

/* Borrows `results`. Fails if a tuning file of the advice is missing or changed.
 * Free with excerpt_clear(), also after a failure. */
int excerpt_make(const struct results *results, const struct excerpt_request *request,
                 struct excerpt *excerpt, struct error *err);
/* The same for a page, on which no shape stands in for another. `tuning_path` may be NULL. */
int excerpt_make_for_page(const struct results *results, const struct excerpt_request *request,
                          const char *tuning_path, struct excerpt *excerpt, struct error *err);
void excerpt_clear(struct excerpt *excerpt);

#endif

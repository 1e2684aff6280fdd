#ifndef BENCHMARKS_HARNESS_CONFIG_H
#define BENCHMARKS_HARNESS_CONFIG_H

#include "benchmarks/cell/bench.h"
#include "benchmarks/conformance/choice.h"
#include "common/buffers.h"
#include "common/options.h"
#include "common/units.h"

#define PROGRAM "mpituner-bench"

struct named_cell {
    const struct bench *bench;
    size_t bytes;
};

struct named_cells {
    struct named_cell *items;
    size_t count;
};

enum record_format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON };

struct config {
    struct strlist benchmarks; /* as the catalog spells them, without repeats */
    struct sizes sizes, rewritten_sizes;
    struct strlist algorithms, variables;
    struct named_cells only; /* empty for every cell */
    struct method method;
    enum buffers buffers;
    double cell_time_s;
    size_t memory_limit_bytes; /* 0: find it out */
    int seed;
    struct bench_options bench_options;
    int expected_ranks; /* 0: any */
    enum record_format format;
    const char *output_path; /* "-" for standard output, which then gets no table */
    const char *progress_path;
    const char *log_path;    /* NULL if the launcher passes on what the ranks print */
    const char *roster_path; /* NULL unless it takes turns with other jobs */
    int seat;
    struct conformance_choice conformance;
    bool is_survey, is_conformance, is_quiet, wants_list, wants_version, wants_statistics, wants_samples;
};

extern const struct command_spec bench_command;

/* `config` starts as all zeroes. What it holds lasts as long as the process. */
enum options_outcome config_parse(int argc, char **argv, struct config *config, struct error *err);

#endif

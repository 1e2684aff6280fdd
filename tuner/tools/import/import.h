/* Logs of other benchmarks, into a sweep directory: a journal for each. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_H
#define TUNER_TOOLS_IMPORT_IMPORT_H

#include "tuner/model/results.h"
#include "tuner/tools/import/import_log.h"

enum { MOST_LOG_BYTES = 64 << 20 };

/* What the user says of the runs. Counts are 0 if they were not given. */
struct import_request {
    const char *directory;
    const char *mpi;
    int nodes;
    int ranks_per_node;
    struct candidate candidate;
};

struct imported_file {
    const char *path; /* borrowed */
    struct log log;
    size_t tables; /* that were stored */
    size_t timings;
    size_t known_tables; /* that the directory held already */
};

/* Reads a file and gives each table its shape. Fails if it yields no results, or the request lacks what it
 * does not say. Free its log with log_clear(), also after a failure. */
int imported_file_read(const char *path, const struct import_request *request, struct imported_file *file,
                       struct error *err);
/* A line for each part that was passed over. */
void imported_file_print_notes(const struct imported_file *file, FILE *out);

/* Stores the tables that are new. Bad input changes nothing. */
int import_store(const struct import_request *request, struct imported_file *files, size_t count,
                 struct error *err);

/* Whether mpituner-bench wrote it, in any format. */
bool file_is_of_bench(const char *path);
/* In their public form: the sweep in one directory, or else files that mpituner-bench wrote, as if they had
 * been imported. */
struct results *results_open(const struct strlist *paths, struct error *err);

#endif

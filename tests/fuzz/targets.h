/* What the rows of parsers.c share, and those that stand in other files. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "tests/fuzz/parsers.h"

/* Aborts, and shows the output, unless the promise holds. */
void require(bool holds, const char *promise, const char *output);
void file_write(const char *path, const void *data, size_t size);
/* Form feeds part the text into these files, as far as it goes. `paths` ends in NULL. */
void parts_write(const char *text, const char *const *paths);
/* Reads the text with these NAME=VALUE in our environment, and no others. `entries` ends in NULL. */
bool read_under(char **entries, text_reader *read, const char *text);

/* benchmark.c */
text_reader bench_options_read, mpich_names_read, bench_kernel_files_read;
/* machine.c */
text_reader kernel_files_read, listings_read, rank_environment_read;
/* schedulers.c */
extern const char *answers; /* what commands print, parted by form feeds */
text_reader slurm_answers_read, pbs_answers_read, lsf_answers_read, sge_answers_read, flux_answers_read,
    job_log_read;
/* scripts.c */
text_reader script_read, script_header_read, recording_files_read, private_text_read;
/* small_files.c */
text_reader library_log_read, pairs_read, rank_order_read, progress_read, plan_options_read;

#endif

/* What OSU ran, by the titles of its tables, and where its buffers were. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_OSU_H
#define TUNER_TOOLS_IMPORT_IMPORT_OSU_H

#include "tuner/tools/import/import_lines.h"

enum osu_pattern { OSU_PAIR, OSU_PAIRS, OSU_COLLECTIVE };

struct osu_test {
    const char *title;
    const char *benchmark;
    enum osu_pattern pattern;
    int messages;
    bool prints_rate; /* rather than a time */
};

struct osu_title {
    const struct osu_test *test; /* NULL if it is unknown */
    bool is_nonblocking;
    const char *device; /* "cuda" for a run with -d cuda; NULL for one without; static */
};

/* For the words between "OSU" and "Test". */
struct osu_title osu_title_read(struct name words);

/* A value of the parameter "memory", which is left out for this one. */
#define HOST_MEMORY "host_to_host"

/* "Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)" gives "device_to_host"; other text, "". */
struct name memory_of_line(const char *text);
/* An echoed command line, or a label, that names `program`: "osu_mbw_mr -d cuda" gives "cuda".
 * Text that does not tell gives "". */
struct name memory_of_command(const char *text, const char *program);
/* "runs/mbw-cuda.txt" gives "cuda"; a name without such a word, HOST_MEMORY. */
struct name memory_of_path(const char *path);

#endif

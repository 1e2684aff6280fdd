/* What the titles of OSU's tables mean. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_OSU_NAMES_H
#define TUNER_TOOLS_IMPORT_IMPORT_OSU_NAMES_H

#include <stdbool.h>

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
struct osu_title osu_title_read(const char *words);

#endif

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

/* For the words between "OSU" and "Test". NULL if they are unknown. `is_nonblocking` is always set. */
const struct osu_test *osu_test_find(const char *title, bool *is_nonblocking);

#endif

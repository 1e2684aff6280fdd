/* What IMB ran, by its part and the titles of its tables. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_IMB_H
#define TUNER_TOOLS_IMPORT_IMPORT_IMB_H

#include "tuner/tools/import/import_lines.h"

/* The first is MPI-1 and NBC, and is assumed where the banner is lost. */
enum imb_part { PART_MAIN, PART_RMA, PART_EXT, PART_IO, PART_P2P, PART_OTHER };
enum imb_mode { MODE_NONE, MODE_SINGLE, MODE_AGGREGATE };
enum pattern { PATTERN_PAIR, PATTERN_GROUP, PATTERN_WINDOWS, PATTERN_COLLECTIVE };

struct imb_test {
    const char *title;
    const char *benchmark; /* NULL if it is unknown */
    enum pattern pattern;
    int messages;
};

enum imb_part imb_part_of(const char *banner);
/* `title` is as name_of() gives it, and the result may borrow it. */
struct imb_test imb_test_find(enum imb_part part, const char *title, enum imb_mode mode, int processes);

#endif

/* A grid of values shown as colours, as plain data. */
#ifndef TUNER_FORMAT_HEATMAP_H
#define TUNER_FORMAT_HEATMAP_H

#include "common/memory.h"
#include "common/strlist.h"
#include "tuner/format/chart_axis.h"
#include "tuner/format/chart_svg.h"

enum heat_scale {
    HEAT_SPEEDUP, /* blue above 1 and orange below, the same in every map */
    HEAT_LINEAR,  /* blue, from zero to the greatest value, so that values which are alike look alike */
};

struct heat_tile {
    size_t row, column;
    double value;
    bool is_even; /* grey whatever its value, as for a tie */
    char *label;  /* shown where it fits; or NULL */
    char *detail; /* on hover, after its row and column; or NULL */
};

/* Places without a tile stay blank. The map owns its labels and the tiles' texts. */
struct heatmap {
    struct caption caption;
    enum heat_scale scale;
    enum quantity quantity;   /* of the values, for the key */
    const char *key_title;    /* borrowed */
    const char *column_title; /* borrowed */
    struct strlist rows, columns;
    ARRAY_OF(struct heat_tile) tiles;
};

void heatmap_clear(struct heatmap *map);
void heatmap_write_svg(const struct heatmap *map, enum svg_home home, FILE *out);

#endif

/* The parts of a report, and the canvas that each is written on. */
#ifndef TUNER_RENDER_REPORT_REPORT_PARTS_H
#define TUNER_RENDER_REPORT_REPORT_PARTS_H

#include "tuner/format/chart.h"
#include "tuner/format/heatmap.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/chart_files.h"
#include "tuner/render/series_words.h"
#include "tuner/render/site/site.h"

struct canvas {
    const struct selection *selection;
    const struct advice *advice; /* whose section it is in */
    bool is_for_rewritten;       /* the part is about the series with rewritten buffers */
    FILE *out;
    size_t room_bytes;
    bool is_full;              /* a drawing had no room, so a part may stop */
    size_t drawings;           /* so far */
    struct chart_files *files; /* unless NULL, drawings go there */
};

/* Writes nothing if the sweep has nothing for it. */
typedef void part_writer(struct canvas *canvas);

part_writer part_write_card, part_write_overview, part_write_advice, part_write_application,
    part_write_rejected, part_write_libraries, part_write_system, part_write_gains, part_write_algorithms,
    part_write_placement, part_write_times, part_write_candidates, part_write_library_times;

/* "mpich-2x4": fit for a file name or an anchor, and unlike any other target's. The caller frees it. */
char *target_slug(const struct target *target, bool with_library);
/* "simulated", "imported", or NULL for a measurement. */
const char *target_warning(const struct target *target);

/* Whether the series belongs to the part, and there is still room. */
bool canvas_shows(const struct canvas *canvas, const struct series *series);
/* Each completes the caption, clears the drawing, and frees `name` and `title`. An empty drawing is left out.
 * `name` tells it from the others of its section. With `spans_libraries`, the chart belongs to the shape and
 * has its own warning. */
void canvas_add_chart(struct canvas *canvas, struct chart *chart, bool spans_libraries, char *name,
                      char *title);
void canvas_add_heatmap(struct canvas *canvas, struct heatmap *map, char *name, char *title);

#endif

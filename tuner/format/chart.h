/* A line chart, as plain data. */
#ifndef TUNER_FORMAT_CHART_H
#define TUNER_FORMAT_CHART_H

#include "tuner/format/chart_axis.h"
#include "tuner/format/chart_svg.h"
#include "tuner/stats/statistics.h"

/* Each style is a colour and a marker. The first is grey, for a baseline. */
enum { CHART_STYLES = 7 };

struct chart_point {
    double x;
    struct interval y; /* ends that are not finite, or equal, show no interval */
};

struct chart_series {
    char *name;
    size_t style;
    bool is_reference;                   /* a dashed line with no markers, such as ideal scaling */
    ARRAY_OF(struct chart_point) points; /* by ascending x */
};

/* Points that an axis cannot show are passed over. */
struct chart {
    struct caption caption;
    struct axis x, y;
    ARRAY_OF(struct chart_series) series;
};

/* The address holds until the next series is added. */
struct chart_series *chart_add_series(struct chart *chart, const char *name, size_t style);
void chart_clear(struct chart *chart);
void chart_write_svg(const struct chart *chart, enum svg_home home, FILE *out);

#endif

/* What the builders of site.h share: a table that keeps track of where its rows come from. */
#ifndef TUNER_RENDER_SITE_SITE_SHEET_H
#define TUNER_RENDER_SITE_SITE_SHEET_H

#include "tuner/render/site/site.h"

struct sheet {
    const struct site *site;
    struct document *document;
    struct table *table;
    bool names_library, names_shape; /* in columns, which are left out where all rows would agree */
    ARRAY_OF(const struct target *) targets;
};

/* The caller adds the other columns. */
struct sheet sheet_open(const struct site *site, struct document *document, const char *caption);
/* Starts a row with the library and the shape. */
void sheet_row(struct sheet *sheet, const struct target *target);
/* Counts a target among the sources, as sheet_row() does. */
void sheet_cite(struct sheet *sheet, const struct target *target);
/* Two cells: the median and its interval. */
void sheet_interval(struct sheet *sheet, struct interval value);
/* Adds the source and the legend, which may be NULL. A table without rows is taken away. */
void sheet_close(struct sheet *sheet, const char *kind, const char *legend);

/* "latency 1.9x (8 KiB to 32 KiB); bcast 1.4x (all sizes)". The caller frees it. */
char *effects_describe(const struct effects *effects);
/* The same of what the advice gains most on; empty if it was judged on the application alone. */
char *advice_strengths(const struct advice *advice);
/* "MPICH 4.0.2 with UCX 1.13.1", or the library's name in the sweep. The caller frees it. */
char *versions_describe(const struct target *target, const struct survey *survey);

#endif

/* What the builders of site.h share. */
#ifndef TUNER_RENDER_SITE_SITE_SHEET_H
#define TUNER_RENDER_SITE_SITE_SHEET_H

#include "tuner/render/advice/advice_words.h"
#include "tuner/render/site/site.h"

#define PAIRS_LEGEND "Latency is half a round trip, and 1 MB is a million bytes."

/* Adds a table with columns for the library and the shape, unless all rows would agree in them. */
struct table *sheet_open(struct sheet *sheet, const char *caption);
/* Starts a row with the library and the shape, and counts the target among the sources. */
void sheet_row(struct sheet *sheet, const struct target *target);
/* Two cells: the speed-up of a gain, and its interval. */
void sheet_speedup(struct sheet *sheet, struct interval gain);
/* Two cells: where it is faster, and where slower. */
void sheet_effects(struct sheet *sheet, const struct contrast *contrast);
/* Adds the source and the legend, which may be NULL. A table without rows is taken away. */
void sheet_close(struct sheet *sheet, const char *legend);

bool target_has_origin(const struct target *target, enum origin origin);
/* When, where and with what the sheet's targets were measured. The caller frees it. */
char *sheet_source(const struct sheet *sheet);
/* "MPICH 4.0.2 with UCX 1.13.1", or the library's name in the sweep. The caller frees it. */
char *versions_describe(const struct target *target, const struct survey *survey);

#endif

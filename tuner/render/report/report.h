/* A sweep as one HTML page, which needs no scripts and no network. */
#ifndef TUNER_RENDER_REPORT_REPORT_H
#define TUNER_RENDER_REPORT_REPORT_H

#include "tuner/analysis/selection.h"
#include "tuner/render/chart_files.h"

/* `title` may be NULL. Returns a sentence on what had no room, for the caller to free; or NULL if all is
 * there. */
char *report_write(const struct selection *selection, const char *title, FILE *out);
/* Adds every chart, also those that a page has no room for. */
void report_draw_files(const struct selection *selection, struct chart_files *files);

#endif

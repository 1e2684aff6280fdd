/* The charts of one report, as files in a directory that may hold others. */
#ifndef TUNER_RENDER_CHART_FILES_H
#define TUNER_RENDER_CHART_FILES_H

#include "common/strlist.h"

/* All zeroes is empty. */
struct chart_files {
    struct strlist names, texts;
    struct strlist sections; /* those that were drawn in full; each starts the names of its files */
};

void chart_files_add(struct chart_files *files, const char *section, const char *name, const char *svg);
/* Writes none unless it may write all. Removes the charts that an earlier report drew for these sections, and
 * this one does not. Clears `files`. */
int chart_files_save(struct chart_files *files, const char *directory, struct error *err);

#endif

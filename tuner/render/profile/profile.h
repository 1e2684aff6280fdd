/* An application's profile, in words, tables and charts. */
#ifndef TUNER_RENDER_PROFILE_PROFILE_H
#define TUNER_RENDER_PROFILE_PROFILE_H

#include "tuner/analysis/profile_verdict.h"
#include "tuner/format/document.h"
#include "tuner/render/chart_files.h"

/* What ran, and the verdict. */
void profile_add_summary(const struct profile *profile, struct document *document);
/* Of each table, the `most_rows` that took longest. */
void profile_add_tables(const struct profile *profile, size_t most_rows, struct document *document);

void profile_write_text(const struct profile *profile, FILE *out);
/* The stored form, with the verdict added. */
void profile_write_json(const struct profile *profile, FILE *out);
void profile_write_page(const struct profile *profile, const char *title, FILE *out);
void profile_draw_files(const struct profile *profile, struct chart_files *files);

#endif

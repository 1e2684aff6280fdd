#ifndef TUNER_RENDER_COMPARISON_H
#define TUNER_RENDER_COMPARISON_H

#include "tuner/analysis/comparison.h"
#include "tuner/render/document.h"

void comparison_describe(const struct comparison *comparison, struct document *document);
void comparison_write_json(const struct comparison *comparison, FILE *out);
/* The ways to get data that can tell, as commented shell commands; NULL if none is needed. */
const char *comparison_remedy(const struct comparison *comparison);

#endif

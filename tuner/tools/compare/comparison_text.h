#ifndef TUNER_TOOLS_COMPARE_COMPARISON_TEXT_H
#define TUNER_TOOLS_COMPARE_COMPARISON_TEXT_H

#include "tuner/format/document.h"
#include "tuner/tools/compare/comparison.h"

void comparison_describe(const struct comparison *comparison, struct document *document);
void comparison_write_json(const struct comparison *comparison, FILE *out);
/* The ways to get data that can tell, as commented shell commands; NULL if none is needed. */
const char *comparison_remedy(const struct comparison *comparison);

#endif

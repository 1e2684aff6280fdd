/* Which programs a placement suits. Benchmarks have only a few patterns, and a user's may be the opposite. */
#ifndef TUNER_RENDER_ADVICE_PLACEMENT_WORDS_H
#define TUNER_RENDER_ADVICE_PLACEMENT_WORDS_H

#include "tuner/model/candidate.h"
#include "tuner/model/shape.h"

/* "keeps ranks together. That suits programs that ..., and can slow those that ...", which follows from what
 * the setting does and is not measured. NULL unless it places ranks. The caller frees it. */
char *placement_patterns_describe(const struct setting *setting, const struct shape *shape);

#endif

#include "tuner/launch/step.h"

#include <stdlib.h>
#include <string.h>

#include "common/strlist.h"
#include "common/units.h"

enum { BENCHMARK, BYTES, ALGORITHM, CALL_KIND };

struct step step_parse(const char *progress)
{
    char *line = progress ? xstrndup(progress, strcspn(progress, "\n")) : xstrdup("");
    struct strlist words = { 0 };
    struct step step = { 0 };

    strlist_split(&words, line, " ");
    if (words.count > ALGORITHM)
        step = (struct step){ xstrdup(words.items[BENCHMARK]), strtoull(words.items[BYTES], NULL, 10),
                              same_text(words.items[ALGORITHM], "-") ? NULL : xstrdup(words.items[ALGORITHM]),
                              xstrdup(words.items[CALL_KIND]) };
    strlist_clear(&words);
    free(line);
    return step;
}

char *step_describe(const struct step *step, const char *cause)
{
    return step->benchmark
               ? xformat("in %s%s%s at %s: %s", step->benchmark, step->call_kind ? "+" : "",
                         step->call_kind ? step->call_kind : "", bytes_format(step->bytes).text, cause)
               : xstrdup(cause);
}

void step_clear(struct step *step)
{
    free(step->benchmark);
    free(step->algorithm);
    free(step->call_kind);
    *step = (struct step){ 0 };
}

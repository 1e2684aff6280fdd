#include "tuner/launch/metric.h"

#include "common/memory.h"
#include "tuner/plan/application.h"
#include "tuner/store/series.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The caller frees it. NULL if nothing matches. */
static char *last_match(const regex_t *pattern, FILE *in)
{
    char *line = NULL, *found = NULL;
    size_t room = 0;

    while (getline(&line, &room, in) > 0) {
        regmatch_t spans[2];
        int flags = 0;

        line[strcspn(line, "\n")] = '\0';
        for (const char *at = line;
             *at && !regexec(pattern, at, COUNT_OF(spans), spans, flags) && spans[0].rm_eo;
             at += spans[0].rm_eo, flags = REG_NOTBOL) {
            const regmatch_t span = spans[spans[1].rm_so >= 0];

            free(found);
            found = xstrndup(at + span.rm_so, (size_t)(span.rm_eo - span.rm_so));
        }
    }
    free(line);
    return found;
}

static int number_read(char *match, double *value, struct error *err)
{
    char *start = match + strcspn(match, "0123456789"), *end;

    start -= start > match && start[-1] == '.';
    start -= start > match && start[-1] == '-';
    double number = strtod(start, &end);
    /* Fortran's 1.5D+02 */
    if ((*end == 'D' || *end == 'd') && (end[1] == '+' || end[1] == '-') && isdigit((unsigned char)end[2])) {
        *end = 'e';
        number = strtod(start, &end);
    }
    if ((*end == ',' || *end == ':') && isdigit((unsigned char)end[1]))
        return fail(err, "the metric matched \"%.100s\", which is not a plain number", match);
    if (!value_is_storable(number))
        return fail(err, "the metric matched \"%.100s\", which holds no number above 0%s", match,
                    number > 0 ? " and within 1e-30 to 1e30" : "");
    *value = number;
    return 0;
}

int metric_read(const char *metric, const char *output_path, double *value, struct error *err)
{
    regex_t pattern;

    if (application_compile_metric(metric, &pattern, err))
        return -1;
    FILE *in = fopen(output_path, "re");
    char *match = in ? last_match(&pattern, in) : NULL;
    const int rc = !in      ? fail_errno(err, "cannot read %s", output_path)
                   : !match ? fail(err, "no line of its output matches the metric %.200s", metric)
                            : number_read(match, value, err);

    if (in)
        fclose(in);
    free(match);
    regfree(&pattern);
    return rc;
}

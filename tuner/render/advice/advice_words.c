#include "tuner/render/advice/advice_words.h"

#include "tuner/judge/judge.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>

char *advice_subject(const struct advice *advice)
{
    const struct target *target = advice->target;
    const struct survey *survey = target_survey(target);

    if (target_is_imported(target))
        return xformat("%s (imported logs) on %s", target->mpi, shape_format(&target->shape).text);
    if (!survey->library)
        return xformat("%s on %s", target->mpi, shape_format(&target->shape).text);
    return xformat("%s (%s%s%s%s) on %s", target->mpi,
                   survey->origin == ORIGIN_SIMULATED ? "simulated, " : "", survey->library,
                   survey->ucx ? ", UCX " : "", survey->ucx ? survey->ucx : "",
                   shape_format(&target->shape).text);
}

static char *imported_summary(const struct advice *advice)
{
    const struct estimate *estimate = &advice->verdict->gain;

    if (advice->verdict->kind == VERDICT_INSUFFICIENT_DATA)
        return xstrdup("The imported logs are not enough for advice.");
    if (advice->verdict->kind == VERDICT_KEEP_DEFAULTS)
        return xstrdup("Not confirmed: keep the defaults. Nothing in the imported logs was clearly faster "
                       "without slowing something else.");
    return xformat("Not confirmed: %.2fx faster than the default (%.0f%% interval %.2fx to %.2fx) on %zu "
                   "cell%s, in %zu or more imported logs of each.",
                   exp(estimate->gain.median), 100 * CONFIDENCE, exp(estimate->gain.low),
                   exp(estimate->gain.high), estimate->cells, plural(estimate->cells), estimate->rounds);
}

char *advice_summary(const struct advice *advice)
{
    const struct estimate *estimate = &advice->verdict->gain;

    if (target_is_imported(advice->target))
        return imported_summary(advice);
    if (advice->verdict->kind == VERDICT_INSUFFICIENT_DATA)
        return xstrdup("Not enough data for advice, so this is the default launch.");
    if (advice->verdict->kind == VERDICT_KEEP_DEFAULTS && target_tried_only_default(advice->target))
        return xstrdup("Keep the defaults: nothing else was measured.");
    if (advice->verdict->kind == VERDICT_KEEP_DEFAULTS)
        return xformat("Keep the defaults: nothing tried was clearly faster without slowing something else. "
                       "A gain of %.2fx would have been detected.",
                       advice->verdict->detectable_gain);
    if (advice->verdict->is_on_application)
        return xformat("The application was %.2fx faster than by default (%.0f%% interval %.2fx to %.2fx), "
                       "in %zu rounds of fresh runs.",
                       exp(estimate->gain.median), 100 * CONFIDENCE, exp(estimate->gain.low),
                       exp(estimate->gain.high), estimate->rounds);
    if (advice->verdict->predicted.median > 0)
        return xformat("The profile's messages were %.2fx faster than by default, in %zu rounds of fresh "
                       "launches. That predicts %.2fx (%.2fx to %.2fx) for the whole run; to measure it, "
                       "add \"application\" to the plan.",
                       exp(estimate->gain.median), estimate->rounds, exp(advice->verdict->predicted.median),
                       exp(advice->verdict->predicted.low), exp(advice->verdict->predicted.high));
    const struct estimate *overall = &advice->verdict->overall;
    char *part = estimate->cells < overall->cells
                     ? xformat(" On the %zu that it targets, %.2fx (%.2fx to %.2fx).", estimate->cells,
                               exp(estimate->gain.median), exp(estimate->gain.low), exp(estimate->gain.high))
                     : xstrdup("");
    char *summary = xformat("%.2fx %s the default (%.0f%% interval %.2fx to %.2fx) over all %zu cell%s "
                            "measured, in %zu rounds of fresh launches.%s",
                            exp(overall->gain.median), overall->gain.low > 0 ? "faster than" : "the speed of",
                            100 * CONFIDENCE, exp(overall->gain.low), exp(overall->gain.high), overall->cells,
                            plural(overall->cells), overall->rounds, part);

    free(part);
    return summary;
}

struct short_text effect_sizes_format(const struct effect *effect)
{
    struct short_text out = { "" };

    if (!same_text(effect->benchmark, APPLICATION_CELL))
        snprintf(out.text, sizeof out.text, " (%.60s)", size_range_format(effect->sizes).text);
    return out;
}

void advice_write_comments(const struct advice *advice, FILE *out)
{
    char *subject = advice_subject(advice), *summary = advice_summary(advice);

    shell_comment(out, "From mpituner, valid for %s.", subject);
    shell_comment(out, "%s", summary);
    for (size_t i = 0; i < advice->notes.count; i++)
        shell_comment(out, "Note: %s.", advice->notes.items[i]);
    free(subject);
    free(summary);
}

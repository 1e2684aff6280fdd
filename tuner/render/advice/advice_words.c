#include "tuner/render/advice/advice_words.h"

#include "tuner/format/numbers.h"
#include "tuner/model/tunables.h"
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

/* "(95% interval 1.20x to 1.31x)" */
static struct short_text confidence_format(struct interval gain)
{
    struct short_text out;

    snprintf(out.text, sizeof out.text, "(%.0f%% interval %.2fx to %.2fx)", 100 * CONFIDENCE, exp(gain.low),
             exp(gain.high));
    return out;
}

static char *benchmarks_summary(const struct estimate *targeted, const struct estimate *overall)
{
    struct text text;

    fprintf(text_open(&text),
            "%.2fx %s the default %s over %zu combination%s of benchmark and size, in %zu rounds of fresh "
            "launches.",
            exp(overall->gain.median), overall->gain.low > 0 ? "faster than" : "the speed of",
            confidence_format(overall->gain).text, overall->cells, plural(overall->cells), overall->rounds);
    if (targeted->cells < overall->cells)
        fprintf(text.out, " On the %zu that it targets, %.2fx (%.2fx to %.2fx).", targeted->cells,
                exp(targeted->gain.median), exp(targeted->gain.low), exp(targeted->gain.high));
    return text_close(&text);
}

#define NOTHING_FASTER "Keep the defaults: nothing tried was clearly faster without slowing something else."

char *advice_summary(const struct advice *advice)
{
    const struct estimate *estimate = &advice->verdict->gain;
    const struct interval predicted = speedup_of(advice->verdict->predicted);
    const double speedup = exp(estimate->gain.median);
    const bool is_imported = target_is_imported(advice->target);

    switch (advice->grounds) {
    case GROUNDS_TOO_LITTLE_DATA:
        return xstrdup(is_imported ? "The imported logs are not enough for advice."
                                   : "Not enough data for advice, so this is the default launch.");
    case GROUNDS_NOTHING_TRIED:
        return xstrdup("Keep the defaults: nothing else was measured.");
    case GROUNDS_NOTHING_FASTER:
        if (is_imported)
            return xstrdup("Not confirmed: keep the defaults. Nothing in the imported logs was clearly "
                           "faster without slowing something else.");
        if (!isfinite(advice->verdict->detectable_gain))
            return xstrdup(NOTHING_FASTER);
        return xformat(NOTHING_FASTER " A gain of %.2fx would have been detected.",
                       advice->verdict->detectable_gain);
    case GROUNDS_LOGS:
        return xformat("Not confirmed: %.2fx faster than the default %s on what both timed, in %zu or more "
                       "imported logs of each.",
                       speedup, confidence_format(estimate->gain).text, estimate->rounds);
    case GROUNDS_APPLICATION:
        return xformat("The application was %.2fx faster than by default %s, in %zu rounds of fresh runs.",
                       speedup, confidence_format(estimate->gain).text, estimate->rounds);
    case GROUNDS_PROFILE:
        return xformat("The profile's messages were %.2fx faster than by default, in %zu rounds of fresh "
                       "launches. That predicts %.2fx (%.2fx to %.2fx) for the whole run; to measure it, "
                       "add \"application\" to the plan.",
                       speedup, estimate->rounds, predicted.median, predicted.low, predicted.high);
    default:
        return benchmarks_summary(estimate, &advice->verdict->overall);
    }
}

static const struct {
    size_t most_effects;
    const char *between_effects, *before_slower, *before_caveat;
} styles[] = { [ON_TERMINAL] = { 2, ", ", "; slower for ", "; but " },
               [ON_PAGE] = { 3, "; ", ", but slower for ", ", but " } };

char *effects_describe(const struct effects *effects, enum medium medium)
{
    const size_t most = styles[medium].most_effects;
    struct text text;
    FILE *out = text_open(&text);

    for (size_t i = 0; i < effects->count && i < most; i++) {
        const struct effect *effect = &effects->items[i];

        fprintf(out, "%s%s %s", i ? styles[medium].between_effects : "", effect->benchmark,
                speedup_format(effect->speedup).text);
        if (!same_text(effect->benchmark, APPLICATION_CELL))
            fprintf(out, " (%s)", size_range_format(effect->sizes).text);
    }
    if (effects->count > most)
        fprintf(out, " and %zu more", effects->count - most);
    return text_close(&text);
}

char *tradeoff_describe(const struct tradeoff *tradeoff, enum medium medium)
{
    char *faster = effects_describe(&tradeoff->faster, medium),
         *slower = effects_describe(&tradeoff->slower, medium);
    char *text = xformat("faster for %s%s%s%s%s", faster, *slower ? styles[medium].before_slower : "", slower,
                         tradeoff->caveat ? styles[medium].before_caveat : "",
                         tradeoff->caveat ? tradeoff->caveat : "");

    free(faster);
    free(slower);
    return text;
}

const struct estimate *advice_gain(const struct advice *advice)
{
    return advice->grounds == GROUNDS_BENCHMARKS ? &advice->verdict->overall : &advice->verdict->gain;
}

double advised_speedup(const struct advised_setting *advised)
{
    return isnan(advised->added) ? advised->speedup : advised->added;
}

char *advised_scope_describe(const struct advised_setting *advised)
{
    if (advised->faster.count)
        return xstrdup("");
    return xformat("%s%s%s", advised->benchmarks ? advised->benchmarks : "", advised->benchmarks ? "; " : "",
                   size_range_format(advised->sizes).text);
}

char *advice_strengths(const struct advice *advice)
{
    return advice->grounds == GROUNDS_APPLICATION ? xstrdup("")
                                                  : effects_describe(&advice->verdict->faster, ON_PAGE);
}

static const struct tunable *row_of(const struct advised_setting *advised)
{
    return advised->setting->knob == KNOB_VARIABLE ? tunable_find(advised->setting->name) : NULL;
}

const char *advised_meaning(const struct advised_setting *advised)
{
    return row_of(advised)                             ? row_of(advised)->meaning
           : setting_picks_transport(advised->setting) ? "Which transports or components carry the messages"
                                                       : NULL;
}

char *advised_memory_describe(const struct advised_setting *advised)
{
    const char *further = row_of(advised) ? row_of(advised)->further_memory : NULL;
    const double mib = advised->memory_kib / 1024;
    struct text text;
    FILE *out = text_open(&text);

    if (fabs(mib) < 1)
        fputs("under 1 MiB", out);
    else if (!isnan(mib))
        fprintf(out, "%+.0f MiB", mib);
    if (further)
        fprintf(out, "%s%s", isnan(mib) ? "" : " in the benchmarks, plus ", further);
    return text_close(&text);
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

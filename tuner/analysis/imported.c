#include "tuner/analysis/imported.h"

#include "tuner/analysis/contrast.h"
#include "tuner/model/known_faults.h"

#include <math.h>
#include <stdlib.h>

/* Of a candidate that went wrong in a log, or is known to break programs. Otherwise it has no `setting`. */
static struct rejection fault_find(const struct results *results, const struct target *target, size_t index)
{
    const struct candidate *candidate = &target->candidates.items[index];

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
            const struct cell *cell = &results->cells.items[gap->cell];

            if (launch->candidate == index && status_is_fault(gap->status))
                return (struct rejection){ candidate_label(candidate), gap->status, DRAWBACK_NONE,
                                           xformat("%s at %s: %s", cell->benchmark,
                                                   bytes_format(cell->bytes).text, gap->detail) };
        }
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (known_fault(NULL, setting))
            return (struct rejection){ candidate_label(candidate), STATUS_SKIPPED, DRAWBACK_UNSAFE,
                                       xstrdup(known_fault(NULL, setting)) };
    return (struct rejection){ 0 };
}

static bool is_judged(const struct contrast *contrast)
{
    return contrast->estimate.rounds >= ENOUGH_LOGS;
}

static bool is_advisable(const struct contrast *contrast)
{
    const struct interval *gain = &contrast->estimate.gain;

    return gain->low > 0 && gain->median >= TIE_GAIN && !contrast->slower.count;
}

static void change_describe(size_t index, struct contrast *contrast, struct recipe *recipe,
                            struct advice *advice)
{
    const size_t unjudged = contrast->shared_cells - contrast->estimate.cells;

    advice->own_verdict->kind = VERDICT_CHANGE;
    advice->candidate = index;
    advice->own_verdict->gain = contrast->estimate;
    advice->own_verdict->overall = contrast->estimate;
    advice->own_verdict->faster = contrast->faster;
    contrast->faster = (struct effects){ 0 };
    ARRAY_FOREACH (const struct setting, setting, advice->target->candidates.items[index]) {
        *ARRAY_APPEND(advice->own_verdict->settings) =
            (struct advised_setting){ setting,
                                      STATUS_UNVERIFIED,
                                      "the logs do not show whether it applied",
                                      ALL_SIZES,
                                      .speedup = exp(contrast->estimate.gain.median),
                                      .added = NAN,
                                      .memory_kib = NAN };
        if (setting->knob == KNOB_VARIABLE)
            recipe_set(recipe, setting->name, setting->value);
        else
            strlist_addf(&advice->notes, "add %s=%s to your launch yourself, as you did for the logs",
                         setting->name, setting->value);
    }
    if (unjudged)
        strlist_addf(&advice->notes, "%zu of %zu timings are in too few logs, and were left out", unjudged,
                     contrast->shared_cells);
}

static void doubt_describe(const char *label, const struct estimate *estimate, struct strlist *notes)
{
    struct short_text amount = { "one log per setting is" };

    if (estimate->rounds > 1)
        snprintf(amount.text, sizeof amount.text, "%zu logs per setting are", estimate->rounds);
    if (estimate->rounds)
        strlist_addf(notes,
                     "%s ran at %.2fx the default's speed, but %s too little to be sure; import %d of each",
                     label, exp(estimate->gain.median), amount.text, ENOUGH_LOGS);
    else
        strlist_addf(notes,
                     "not known: whether %s is faster, since no log of the default (imported without --set) "
                     "has the same benchmarks and sizes",
                     label);
}

static void other_describe(size_t index, struct contrast *contrast, struct advice *advice)
{
    const struct interval *gain = &contrast->estimate.gain;
    char *label = candidate_label(&advice->target->candidates.items[index]);

    if (!is_judged(contrast)) {
        doubt_describe(label, &contrast->estimate, &advice->notes);
        free(label);
    } else if (contrast->faster.count && !is_advisable(contrast)) {
        const char *caveat = contrast->slower.count ? NULL : "it is not clearly faster as a whole";

        verdict_add_tradeoff(advice->own_verdict,
                             (struct tradeoff){ label, caveat, contrast->faster, contrast->slower, NULL });
        contrast->faster = contrast->slower = (struct effects){ 0 };
    } else {
        const bool harms = judge_finding(contrast->estimate) == FINDING_SLOWER || contrast->slower.count;
        const char *reason = is_advisable(contrast)   ? "faster, but less so than the advice"
                             : gain->high < 0         ? "slower"
                             : contrast->slower.count ? "slower at some sizes"
                                                      : "no clear gain";
        char *detail = xformat("%s (%.2fx, from %.2fx to %.2fx)", reason, exp(gain->median), exp(gain->low),
                               exp(gain->high));

        verdict_reject(
            advice->own_verdict,
            (struct rejection){ label, STATUS_UNVERIFIED, harms ? DRAWBACK_SLOWER : DRAWBACK_NONE, detail });
    }
}

struct advice imported_advice(const struct results *results, const struct target *target)
{
    const size_t count = target->candidates.count;
    struct recipe *recipe = xcalloc(1, sizeof *recipe);
    struct verdict *verdict = verdict_create();
    struct advice advice = { .target = target, .recipe = recipe, .verdict = verdict, .own_verdict = verdict };
    struct contrast *contrasts = xcalloc(count, sizeof *contrasts);
    struct rejection *faults = xcalloc(count, sizeof *faults);
    size_t best = DEFAULT_CANDIDATE, judged = 0, open = 0;
    double widest = 0;

    strlist_add(&advice.notes,
                "these timings are imported, and nothing here is confirmed: the logs may differ "
                "in more than their settings. A sweep tests settings side by side");
    for (size_t i = 0; i < count; i++) {
        faults[i] = fault_find(results, target, i);
        if (i == DEFAULT_CANDIDATE || faults[i].setting)
            continue;
        contrasts[i] = contrast_of_logs(results, target, i);
        const struct interval *gain = &contrasts[i].estimate.gain;
        judged += is_judged(&contrasts[i]);
        open += !is_judged(&contrasts[i]);
        widest = fmax(widest, gain->median - gain->low);
        if (is_advisable(&contrasts[i]) && (!best || gain->median > contrasts[best].estimate.gain.median))
            best = i;
    }
    for (size_t i = 0; i < count; i++) {
        if (faults[i].setting)
            verdict_reject(verdict, faults[i]);
        else if (i != DEFAULT_CANDIDATE && i == best)
            change_describe(i, &contrasts[i], recipe, &advice);
        else if (i != DEFAULT_CANDIDATE)
            other_describe(i, &contrasts[i], &advice);
        contrast_clear(&contrasts[i]);
    }
    if (!best && judged && !open && !status_is_fault(faults[DEFAULT_CANDIDATE].status)) {
        verdict->kind = VERDICT_KEEP_DEFAULTS;
        verdict->detectable_gain = exp(fmax(widest, TIE_GAIN));
    }
    if (count == 1)
        strlist_addf(&advice.notes,
                     "all logs are of the default. Import those of other settings with --set NAME=VALUE, %d "
                     "of each, since one log per setting is too little to be sure",
                     ENOUGH_LOGS);
    free(contrasts);
    free(faults);
    return advice;
}

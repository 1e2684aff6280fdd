#include "tuner/model/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[] = { "insufficient-data", "keep-defaults", "change", NULL };

struct verdict *verdict_create(void)
{
    struct verdict *verdict = xcalloc(1, sizeof *verdict);

    verdict->overall.gain = (struct interval){ NAN, NAN, NAN };
    verdict->detectable_gain = NAN;
    return verdict;
}

static void tradeoff_clear(struct tradeoff *tradeoff)
{
    free(tradeoff->setting);
    free(tradeoff->faster.items);
    free(tradeoff->slower.items);
}

static void rejection_clear(struct rejection *rejection)
{
    free(rejection->setting);
    free(rejection->detail);
}

void verdict_destroy(struct verdict *verdict)
{
    if (!verdict)
        return;
    ARRAY_FOREACH (struct tradeoff, tradeoff, verdict->tradeoffs)
        tradeoff_clear(tradeoff);
    ARRAY_FOREACH (struct rejection, rejection, verdict->rejected)
        rejection_clear(rejection);
    ARRAY_FOREACH (struct advised_setting, advised, verdict->settings)
        free(advised->faster.items);
    free(verdict->settings.items);
    free(verdict->faster.items);
    free(verdict->tradeoffs.items);
    free(verdict->rejected.items);
    strlist_clear(&verdict->notes);
    strlist_clear(&verdict->texts);
    free(verdict);
}

static int strongest_first(const void *left, const void *right)
{
    const struct effect *a = left, *b = right;
    const double difference = fabs(log(b->speedup)) - fabs(log(a->speedup));

    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a->benchmark, b->benchmark);
}

void effects_sort(struct effects *effects)
{
    if (effects->count)
        qsort(effects->items, effects->count, sizeof *effects->items, strongest_first);
}

static bool verdict_mentions(const struct verdict *verdict, const char *setting)
{
    ARRAY_FOREACH (const struct rejection, rejection, verdict->rejected)
        if (!strcmp(rejection->setting, setting))
            return true;
    ARRAY_FOREACH (const struct tradeoff, tradeoff, verdict->tradeoffs)
        if (!strcmp(tradeoff->setting, setting))
            return true;
    return false;
}

void verdict_reject(struct verdict *verdict, struct rejection rejection)
{
    size_t at = verdict->rejected.count;

    if (verdict_mentions(verdict, rejection.setting)) {
        rejection_clear(&rejection);
        return;
    }
    (void)ARRAY_APPEND(verdict->rejected);
    for (; at && verdict->rejected.items[at - 1].status < rejection.status; at--)
        verdict->rejected.items[at] = verdict->rejected.items[at - 1];
    verdict->rejected.items[at] = rejection;
}

void verdict_add_tradeoff(struct verdict *verdict, struct tradeoff tradeoff)
{
    if (verdict_mentions(verdict, tradeoff.setting))
        tradeoff_clear(&tradeoff);
    else
        *ARRAY_APPEND(verdict->tradeoffs) = tradeoff;
}

void verdict_pass_over(struct verdict *verdict, const char *setting)
{
    size_t rejections = 0, tradeoffs = 0;

    ARRAY_FOREACH (struct rejection, rejection, verdict->rejected)
        if (same_text(rejection->setting, setting) && !status_is_fault(rejection->status))
            rejection_clear(rejection);
        else
            verdict->rejected.items[rejections++] = *rejection;
    ARRAY_FOREACH (struct tradeoff, tradeoff, verdict->tradeoffs)
        if (same_text(tradeoff->setting, setting))
            tradeoff_clear(tradeoff);
        else
            verdict->tradeoffs.items[tradeoffs++] = *tradeoff;
    verdict->rejected.count = rejections;
    verdict->tradeoffs.count = tradeoffs;
}

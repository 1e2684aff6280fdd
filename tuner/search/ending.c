#include "tuner/search/ending.h"

#include "tuner/analysis/advice.h"
#include "tuner/analysis/standings.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"
#include "tuner/store/records.h"

#include <math.h>
#include <stdlib.h>

static int search_end(struct search *search, enum ending ending, const char *note, struct error *err)
{
    const struct target *target = search->target;

    if (target->ending == ending && same_text(target->ending_note, note))
        return 0;
    return journal_append(search->journal, record_of_ending(target, ending, note), err);
}

int search_end_complete(struct search *search, struct error *err)
{
    return search_end(search, ENDING_COMPLETE, NULL, err);
}

int search_end_short(struct search *search, const char *what, double needed_s, struct error *err)
{
    char *note = xformat("%s of %s is too small %s; raise the budget to %s or more, and run it again",
                         search->rivals ? "a budget share" : "a budget",
                         duration_format(search->budget_s + search->reserved_s).text, what,
                         duration_format(ceil(needed_s + search->reserved_s) * (1 + search->rivals)).text);
    const int rc = search_end(search, ENDING_OUT_OF_BUDGET, note, err);

    free(note);
    return rc;
}

size_t untried_exclude(struct search *search, const struct standings *standings)
{
    size_t untried = 0;

    ARRAY_FOREACH (struct setting, setting, search->space->settings) {
        const ptrdiff_t index = target_find_candidate(search->target, &(struct candidate){ setting, 1 });

        if (index >= 0 && (size_t)index < standings->count && standings->items[index].launches)
            continue;
        char *label = setting_label(setting);
        target_exclude(search->target, label, STATUS_SKIPPED, UNREACHED_DETAIL);
        free(label);
        untried++;
    }
    return untried;
}

/* Whether the race left a question open that a larger budget would have pursued. */
static bool race_was_cut(struct search *search, const struct candidate *barred)
{
    struct standings standings = standings_compute(search->results, search->target);
    bool open = untried_exclude(search, &standings) > 0;

    standings_bar(&standings, search->target, barred);
    for (size_t i = 1; i < standings.count; i++)
        open |= standing_is_eligible(&standings, i) && standings.items[i].rounds < ROUNDS_TO_LEAD &&
                standings.items[i].gain >= 2 * TIE_GAIN;
    standings_clear(&standings);
    return open;
}

int search_conclude(struct search *search, struct error *err)
{
    for (;;) {
        struct advice advice = advice_derive(search->results, search->target);
        const bool knows_noise = advice.knows_noise;
        const double after_s = target_seconds(search->target) + schedule_launch_seconds(search, STAGE_RACE);

        advice_clear(&advice);
        if (knows_noise)
            return search_end_complete(search, err);
        if (after_s > search->budget_s)
            return search_end_short(search, "to measure the noise", 2 * after_s, err);
        if (round_run_alone(search, STAGE_RACE, DEFAULT_CANDIDATE, err))
            return -1;
    }
}

int search_end_empty(struct search *search, const struct candidate *barred, struct error *err)
{
    return race_was_cut(search, barred)
               ? search_end_short(search, "to try every setting", 2 * search->budget_s, err)
               : search_conclude(search, err);
}

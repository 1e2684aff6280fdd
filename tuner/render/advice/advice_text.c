/* Advice for a reader: about a screen for each library and shape. The JSON leaves nothing out. */
#include "tuner/format/prose.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PASTE_INDENT = 4,
    MOST_SETTING_LINES = 8,
    MOST_TRADEOFFS = 2,
    MOST_EFFECTS = 2,
    MOST_FAULTS = 8,
    MOST_UNAPPLIED = 3,
    MOST_LOSERS = 6,
    MOST_FELLOWS = 4,
    MOST_CONTRADICTIONS = 3
};

static void paste_write(const struct selection *selection, const struct advice *advice, FILE *out)
{
    struct strlist commands = { 0 };
    char *launch = shell_launch(advice->recipe),
         *program = shell_program(selection->application, &advice->target->shape),
         *entry = shell_workdir_entry(selection->application, &advice->target->shape);

    shell_preparation(advice->recipe, selection->tuning_directory, &commands);
    if (entry)
        strlist_add(&commands, entry);
    if (advice->recipe->launch.count)
        strlist_addf(&commands, "%s %s", launch, program);
    fputs(commands.count ? "\n" : "", out);
    for (size_t i = 0; i < commands.count; i++)
        shell_write_indented(commands.items[i], PASTE_INDENT, out);
    fputc('\n', out);
    strlist_clear(&commands);
    free(entry);
    free(program);
    free(launch);
}

/* "latency 1.9x (8 KiB to 32 KiB), bcast 1.4x (all sizes) and 3 more". The caller frees it. */
static char *effects_text(const struct effects *effects)
{
    struct text text;
    FILE *out = text_open(&text);

    for (size_t i = 0; i < effects->count && i < MOST_EFFECTS; i++)
        fprintf(out, "%s%s %.2fx%s", i ? ", " : "", effects->items[i].benchmark, effects->items[i].speedup,
                effect_sizes_format(&effects->items[i]).text);
    if (effects->count > MOST_EFFECTS)
        fprintf(out, " and %zu more", effects->count - MOST_EFFECTS);
    return text_close(&text);
}

/* Its own, unless the advice was never launched without it. */
static double gain_of(const struct advised_setting *advised)
{
    return isnan(advised->added) ? advised->speedup : advised->added;
}

/* Launch-level settings, and then rules by their gain. */
static int weightiest_first(const void *left, const void *right)
{
    const struct advised_setting *a = left, *b = right;

    if (a->setting->knob != b->setting->knob)
        return (int)a->setting->knob - (int)b->setting->knob;
    return gain_of(a) != gain_of(b) ? (gain_of(a) < gain_of(b)) - (gain_of(a) > gain_of(b))
                                    : strcmp(a->setting->name, b->setting->name);
}

static void sources_write(const struct advice *advice, FILE *out)
{
    const size_t count = advice->verdict->settings.count;
    struct advised_setting *sorted =
        memcpy(xcalloc(count, sizeof *sorted), advice->verdict->settings.items, count * sizeof *sorted);

    qsort(sorted, count, sizeof *sorted, weightiest_first);
    fputs(advice->verdict->is_on_application
              ? "\nThe settings\n"
              : "\nWhere the gain comes from, each on the cells that it targets\n",
          out);
    for (size_t i = 0; i < count && i < MOST_SETTING_LINES; i++) {
        const struct advised_setting *advised = &sorted[i];
        const struct short_text sizes = size_range_format(advised->sizes);
        char *label = setting_label(advised->setting);

        if (advice->verdict->is_on_application)
            prose_print(out, 4, "  %s: %s%s", label,
                        advised->status == STATUS_OK ? "" : "unverified: ", advised->evidence);
        else if (advised->setting->knob == KNOB_ALGORITHM)
            prose_print(out, 9, "  %.2fx  %s%s", gain_of(advised), label,
                        advised->status == STATUS_OK ? "" : ", unverified");
        else
            prose_print(out, 9, "  %.2fx  %s (%s%s%s); %s%s", gain_of(advised), label,
                        advised->benchmarks ? advised->benchmarks : "", advised->benchmarks ? "; " : "",
                        sizes.text, advised->status == STATUS_OK ? "" : "unverified: ", advised->evidence);
        free(label);
    }
    if (count > MOST_SETTING_LINES)
        fprintf(out, "         and %zu more\n", count - MOST_SETTING_LINES);
    free(sorted);
}

static void tradeoffs_write(const struct advice *advice, FILE *out)
{
    struct strlist others = { 0 };

    fputs("\nTrade-offs, which suit some programs only\n", out);
    ARRAY_FOREACH (const struct tradeoff, tradeoff, advice->verdict->tradeoffs) {
        char *faster = effects_text(&tradeoff->faster), *slower = effects_text(&tradeoff->slower);

        if (tradeoff - advice->verdict->tradeoffs.items >= MOST_TRADEOFFS)
            strlist_add(&others, tradeoff->setting);
        else
            prose_print(out, 4, "  %s: faster for %s%s%s%s%s", tradeoff->setting, faster,
                        *slower ? "; slower for " : "", slower, tradeoff->caveat ? "; but " : "",
                        tradeoff->caveat ? tradeoff->caveat : "");
        free(faster);
        free(slower);
    }
    char *list = strlist_join(&others, "; ");
    if (others.count)
        prose_print(out, 4, "  also %s", list);
    free(list);
    strlist_clear(&others);
}

/* Settings that did not apply for one reason share a line. NULL if an earlier line has this one. */
static char *fellows_text(const struct advice *advice, const struct rejection *first)
{
    struct strlist settings = { 0 };

    ARRAY_FOREACH (const struct rejection, other, advice->verdict->rejected) {
        if (other->status != first->status || !same_text(other->detail, first->detail))
            continue;
        if (other < first)
            return NULL;
        strlist_add(&settings, other->setting);
    }
    char *list = strlist_join(
        &(struct strlist){ settings.items, settings.count < MOST_FELLOWS ? settings.count : MOST_FELLOWS },
        "; ");
    char *text = settings.count > MOST_FELLOWS
                     ? xformat("%s and %zu more", list, settings.count - MOST_FELLOWS)
                     : xstrdup(list);
    free(list);
    strlist_clear(&settings);
    return text;
}

static void rejected_write(const struct advice *advice, FILE *out)
{
    size_t faults = 0, unapplied = 0, losers = 0, left_out = 0;

    fputs("\nRejected\n", out);
    ARRAY_FOREACH (const struct rejection, rejection, advice->verdict->rejected) {
        const bool is_fault = status_is_fault(rejection->status),
                   is_loser = status_is_usable(rejection->status);
        char *settings = is_fault || is_loser ? xstrdup(rejection->setting) : fellows_text(advice, rejection);

        if (settings && (is_loser   ? losers++ < MOST_LOSERS
                         : is_fault ? faults++ < MOST_FAULTS
                                    : unapplied++ < MOST_UNAPPLIED))
            prose_print(out, 4, "  %s: %s%s%s", settings, is_loser ? "" : status_names[rejection->status],
                        is_loser ? "" : ": ", rejection->detail);
        else
            left_out += settings != NULL;
        free(settings);
    }
    if (left_out)
        fputs("  and more, which --format json lists\n", out);
}

static void contradictions_write(const struct contradictions *found, FILE *out)
{
    fputs("\nWhere the default contradicts itself\n", out);
    for (const struct contradiction *item = found->items;
         item < found->items + found->count && item < found->items + MOST_CONTRADICTIONS; item++)
        prose_print(out, 4, "  %s (%s) is %s%.2fx slower than %s", item->benchmark,
                    size_range_format(item->sizes).text,
                    item->sizes.min_bytes < item->sizes.max_bytes ? "up to " : "", item->slowdown,
                    item->than);
    if (found->count > MOST_CONTRADICTIONS)
        fprintf(out, "  and %zu more\n", found->count - MOST_CONTRADICTIONS);
}

static void one_write(const struct selection *selection, const struct advice *advice, FILE *out)
{
    char *subject = advice_subject(advice), *summary = advice_summary(advice);

    prose_print(out, 0, "%s for %s",
                advice->is_nearest ? "That shape was not measured. The nearest advice is" : "Advice",
                subject);
    if (advice->recipe->launch.count || target_is_imported(advice->target)) {
        paste_write(selection, advice, out);
        prose_print(out, 0, "%s", summary);
    }
    if (advice->verdict->settings.count)
        sources_write(advice, out);
    if (advice->verdict->tradeoffs.count)
        tradeoffs_write(advice, out);
    if (advice->contradictions.count)
        contradictions_write(&advice->contradictions, out);
    if (advice->verdict->rejected.count)
        rejected_write(advice, out);
    for (size_t i = 0; i < advice->notes.count; i++) {
        fputs(i ? "" : "\n", out);
        prose_print(out, 6, "Note: %s.", advice->notes.items[i]);
    }
    free(subject);
    free(summary);
}

static void choice_write(const struct library_choice *choice, bool is_imported, FILE *out)
{
    fprintf(out, "\n\nWhich library on %s\n\n", shape_format(&choice->shape).text);
    if (!choice->leader) {
        fputs(is_imported
                  ? "Not known: imported logs were not made in turns. `mpituner table` shows their times.\n"
                  : "Not known yet: fewer than two libraries have finished and taken their turns.\n",
              out);
        return;
    }
    const struct rival *next = choice->rivals.items;
    prose_print(out, 0,
                "%s %s over everything measured. Against it, each with its advice, in %zu rounds of launches "
                "in turn:",
                choice->leader, next->is_behind ? "is the fastest" : "leads, but not clearly,",
                next->estimate.rounds);
    ARRAY_FOREACH (const struct rival, rival, choice->rivals) {
        const struct interval *gain = &rival->estimate.gain;
        char *faster = effects_text(&rival->faster), *slower = effects_text(&rival->slower);

        prose_print(out, 4, "  %s: %.2fx (%.2fx to %.2fx)%s%s%s%s%s", rival->mpi, exp(gain->median),
                    exp(gain->low), exp(gain->high), rival->is_behind ? "" : ", a tie",
                    *faster ? "; choose it for " : "", faster, *slower ? "; slower for " : "", slower);
        free(faster);
        free(slower);
    }
}

int advice_write_text(const struct selection *selection, FILE *out, struct error *err)
{
    (void)err;
    ARRAY_FOREACH (const struct advice, advice, selection->advice) {
        fputs(advice == selection->advice.items ? "" : "\n\n", out);
        one_write(selection, advice, out);
    }
    ARRAY_FOREACH (const struct library_choice, choice, selection->choices)
        choice_write(choice, results_are_imported(selection->results), out);
    for (size_t i = 0; i < selection->notes.count; i++) {
        fputs(i ? "" : "\n", out);
        prose_print(out, 6, "Note: %s.", selection->notes.items[i]);
    }
    return 0;
}

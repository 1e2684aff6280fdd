/* Advice for a reader: about a screen for each library and shape. The JSON leaves nothing out. */
#include "tuner/format/prose.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_guard.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/advice/placement_words.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PASTE_INDENT = 4,
    MOST_SETTING_LINES = 8,
    MOST_TRADEOFFS = 2,
    MOST_FAULTS = 8,
    MOST_UNAPPLIED = 3,
    MOST_LOSERS = 6,
    MOST_PER_REASON = 4,
    MOST_CONTRADICTIONS = 3
};

static void paste_write(const struct selection *selection, const struct advice *advice, FILE *out)
{
    struct strlist commands = { 0 };
    char *launch = shell_launch(advice->recipe),
         *program = shell_program(selection->application, &advice->target->shape),
         *entry = shell_workdir_entry(selection->application, &advice->target->shape);

    shell_preparation(advice->recipe, selection->tuning_directory, &commands);
    if (advice->may_crash_gpu_jobs)
        strlist_add(&commands, GUARD_PASTED_FOR_GPUS);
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

/* Launch-level settings, and then rules by their gain. */
static int most_important_first(const void *left, const void *right)
{
    const struct advised_setting *a = left, *b = right;

    if (a->setting->knob != b->setting->knob)
        return (int)a->setting->knob - (int)b->setting->knob;
    return advised_speedup(a) != advised_speedup(b)
               ? (advised_speedup(a) < advised_speedup(b)) - (advised_speedup(a) > advised_speedup(b))
               : strcmp(a->setting->name, b->setting->name);
}

static void explanation_write(const struct advice *advice, const struct advised_setting *advised, FILE *out)
{
    const int indent = advice->verdict->is_on_application ? 4 : 9;
    const char *meaning = advised_meaning(advised);
    char *patterns = placement_patterns_describe(advised->setting, &advice->target->shape),
         *memory = advised_memory_describe(advised),
         *faster = effects_describe(&advised->faster, ON_TERMINAL);

    if (patterns)
        prose_print(out, indent, "%*sIt %s.", indent, "", patterns);
    if (meaning)
        prose_print(out, indent, "%*s%s.", indent, "", meaning);
    if (*faster)
        prose_print(out, indent, "%*sMost for %s.", indent, "", faster);
    if (*memory)
        prose_print(out, indent, "%*sMemory that it adds to each rank: %s.", indent, "", memory);
    free(patterns);
    free(memory);
    free(faster);
}

static void sources_write(const struct advice *advice, FILE *out)
{
    const size_t count = advice->verdict->settings.count;
    struct advised_setting *sorted =
        memcpy(xcalloc(count, sizeof *sorted), advice->verdict->settings.items, count * sizeof *sorted);

    qsort(sorted, count, sizeof *sorted, most_important_first);
    fputs(advice->verdict->is_on_application
              ? "\nThe settings\n"
              : "\nWhere the gain comes from, each on the benchmarks and sizes that it targets\n",
          out);
    for (size_t i = 0; i < count && i < MOST_SETTING_LINES; i++) {
        const struct advised_setting *advised = &sorted[i];
        char *label = setting_label(advised->setting), *scope = advised_scope_describe(advised);
        struct short_text speedup = { "" };

        if (isfinite(advised_speedup(advised)))
            snprintf(speedup.text, sizeof speedup.text, "%.2fx", advised_speedup(advised));
        if (advice->verdict->is_on_application)
            prose_print(out, 4, "  %s: %s%s", label,
                        advised->status == STATUS_OK ? "" : "unverified: ", advised->evidence);
        else if (advised->setting->knob == KNOB_ALGORITHM)
            prose_print(out, 9, "  %5s  %s%s", speedup.text, label,
                        advised->status == STATUS_OK ? "" : ", unverified");
        else
            prose_print(out, 9, "  %5s  %s%s%s%s; %s%s", speedup.text, label, *scope ? " (" : "", scope,
                        *scope ? ")" : "",
                        advised->status == STATUS_OK ? "" : "unverified: ", advised->evidence);
        explanation_write(advice, advised, out);
        free(scope);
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
        char *description = tradeoff_describe(tradeoff, ON_TERMINAL);

        if (tradeoff - advice->verdict->tradeoffs.items >= MOST_TRADEOFFS)
            strlist_add(&others, tradeoff->setting);
        else
            prose_print(out, 4, "  %s: %s", tradeoff->setting, description);
        free(description);
    }
    char *list = strlist_join(&others, "; ");
    if (others.count)
        prose_print(out, 4, "  also %s", list);
    free(list);
    strlist_clear(&others);
}

/* Settings that did not apply for one reason share a line. NULL if an earlier line has this one. */
static char *same_reason_text(const struct advice *advice, const struct rejection *first)
{
    struct strlist settings = { 0 };

    ARRAY_FOREACH (const struct rejection, other, advice->verdict->rejected) {
        if (other->status != first->status || !same_text(other->detail, first->detail))
            continue;
        if (other < first)
            return NULL;
        strlist_add(&settings, other->setting);
    }
    char *list =
        strlist_join(&(struct strlist){ settings.items,
                                        settings.count < MOST_PER_REASON ? settings.count : MOST_PER_REASON },
                     "; ");
    char *text = settings.count > MOST_PER_REASON
                     ? xformat("%s and %zu more", list, settings.count - MOST_PER_REASON)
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
        char *settings =
            is_fault || is_loser ? xstrdup(rejection->setting) : same_reason_text(advice, rejection);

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

static void notes_write(const struct strlist *notes, FILE *out)
{
    fputs(notes->count ? "\n" : "", out);
    for (size_t i = 0; i < notes->count; i++)
        prose_print(out, 6, "Note: %s.", notes->items[i]);
}

static void one_write(const struct selection *selection, const struct advice *advice, FILE *out)
{
    char *subject = advice_subject(advice), *summary = advice_summary(advice);

    prose_print(out, 0, "%s for %s",
                advice->is_nearest ? "That job size was not measured. The nearest advice is" : "Advice",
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
    notes_write(&advice->notes, out);
    free(subject);
    free(summary);
}

static void choice_write(const struct library_choice *choice, bool is_imported, FILE *out)
{
    fprintf(out, "\n\nWhich library on %s\n\n", shape_format(&choice->advice.items->target->shape).text);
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
                choice->leader->mpi, next->is_behind ? "is the fastest" : "leads, but not clearly,",
                next->contrast.estimate.rounds);
    ARRAY_FOREACH (const struct rival, rival, choice->rivals) {
        const struct interval *gain = &rival->contrast.estimate.gain;
        char *faster = effects_describe(&rival->contrast.faster, ON_TERMINAL),
             *slower = effects_describe(&rival->contrast.slower, ON_TERMINAL);

        prose_print(out, 4, "  %s: %.2fx (%.2fx to %.2fx)%s%s%s%s%s", rival->target->mpi, exp(gain->median),
                    exp(gain->low), exp(gain->high), rival->is_behind ? "" : ", a tie",
                    *faster ? "; choose it for " : "", faster, *slower ? "; slower for " : "", slower);
        free(faster);
        free(slower);
    }
}

/* The caller frees it. */
static char *layout_name(const struct selection *selection, const struct target *target)
{
    const bool has_libraries = selection->plan->libraries.count > 1;

    return xformat("%s%s%s", shape_format(&target->shape).text, has_libraries ? " with " : "",
                   has_libraries ? target->mpi : "");
}

static void layouts_write(const struct selection *selection, const struct library_choice *choice, FILE *out)
{
    const struct shape *shape = &choice->advice.items->target->shape;

    fprintf(out, "\n\nRanks against threads on %ld cores\n\n",
            (long)shape_ranks(shape) * shape->threads_per_rank);
    if (!choice->leader) {
        fputs("Not known yet: fewer than two layouts have finished and taken their turns.\n", out);
        return;
    }
    char *leader = layout_name(selection, choice->leader);

    prose_print(out, 0, "%s %s. Against it, each with its advice, in %zu rounds of runs in turn:", leader,
                choice->is_tied ? "leads, but not clearly" : "is the fastest",
                choice->rivals.items->contrast.estimate.rounds);
    ARRAY_FOREACH (const struct rival, rival, choice->rivals) {
        const struct interval *gain = &rival->contrast.estimate.gain;
        char *name = layout_name(selection, rival->target);

        prose_print(out, 4, "  %s: %.2fx (%.2fx to %.2fx)%s", name, exp(gain->median), exp(gain->low),
                    exp(gain->high), rival->is_behind ? "" : ", a tie");
        free(name);
    }
    free(leader);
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
    ARRAY_FOREACH (const struct library_choice, choice, selection->layouts)
        layouts_write(selection, choice, out);
    notes_write(&selection->notes, out);
    return 0;
}

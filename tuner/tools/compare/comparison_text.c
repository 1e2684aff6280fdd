#include "tuner/tools/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

static const char *const verdicts[] = {
    [GATE_NO_REGRESSION] = "No regression",
    [GATE_CANNOT_TELL] = "Cannot tell",
    [GATE_REGRESSION] = "Regression",
};

static bool has_origin(const struct matchup *matchup, enum origin origin)
{
    return target_survey(side_latest(&matchup->sides[SIDE_OLD]))->origin == origin ||
           target_survey(side_latest(&matchup->sides[SIDE_NEW]))->origin == origin;
}

const char *comparison_remedy(const struct comparison *comparison)
{
    ARRAY_FOREACH (const struct matchup, matchup, comparison->matchups)
        if (matchup->needs_more_data && comparison->gate == GATE_CANNOT_TELL &&
            has_origin(matchup, ORIGIN_IMPORTED))
            return "# Run each benchmark three times or more a side, in separate jobs, alternately if you "
                   "can.\n"
                   "# Keep a log of each job, and import them with the options that you gave before.\n"
                   "mpituner import old-*.txt -o old ...\n"
                   "mpituner import new-*.txt -o new ...\n"
                   "mpituner compare old new\n";
        else if (matchup->needs_more_data && comparison->gate == GATE_CANNOT_TELL)
            return "# Best: name both libraries in one plan, so that they take turns on the same nodes.\n"
                   "#   {\"mpi\": [{\"name\": \"old\", \"setup\": \"module load ...\"},\n"
                   "#            {\"name\": \"new\", \"setup\": \"module load ...\"}], \"vary\": {}}\n"
                   "mpituner sweep both.json -o both-1\n"
                   "mpituner compare both-1:old both-1:new\n"
                   "# If it says that the budget is too small, run it again with a larger --budget.\n"
                   "# For more turns, sweep into another directory and compare them all.\n"
                   "mpituner sweep both.json -o both-2\n"
                   "mpituner compare both-1:old both-2:old vs both-1:new both-2:new\n"
                   "# Or sweep each side three times or more, in separate jobs, alternately if you can.\n"
                   "mpituner compare old-1 old-2 old-3 vs new-1 new-2 new-3\n"
                   "# Or have both plans list a library that has not changed, here named fixed.\n"
                   "mpituner compare before after --reference fixed\n";
    return NULL;
}

static void list_describe(const char *heading, const struct strlist *lines, struct document *document)
{
    if (!lines->count)
        return;
    struct table *table = document_table(document, NULL);
    table_add_column(table, heading, ALIGN_LEFT);
    for (size_t i = 0; i < lines->count; i++)
        table_add_cell(table, "%s", lines->items[i]);
}

/* CSV has no headings, so the caption names the subject too. */
static void changes_describe(const char *direction, const char *subject, const struct changes *changes,
                             struct document *document)
{
    if (!changes->count)
        return;
    char *caption = xformat("%s: %s", direction, subject);
    struct table *table = document_table(document, caption);

    free(caption);
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Benchmark", "Parameters", "Sizes");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "New/old time", "95% interval");
    ARRAY_FOREACH (const struct change, change, *changes) {
        const bool is_range = change->max_bytes > change->first->bytes;

        table_add_cell(table, "%s", change->first->benchmark);
        table_add_cell(table, "%s", change->first->parameters);
        table_add_cell(table, "%s%s%s",
                       cell_is_application(change->first) ? "" : bytes_format(change->first->bytes).text,
                       is_range ? " to " : "", is_range ? bytes_format(change->max_bytes).text : "");
        table_add_cell(table, "%.2f", change->slowdown.median);
        table_add_cell(table, "%.2f to %.2f", change->slowdown.low, change->slowdown.high);
    }
}

static void basis_describe(const struct comparison *comparison, const struct matchup *matchup,
                           struct document *document)
{
    const size_t old = matchup->sample_counts[SIDE_OLD], new = matchup->sample_counts[SIDE_NEW];
    const size_t cells = matchup->cell_count;

    if (has_origin(matchup, ORIGIN_IMPORTED))
        document_paragraph(
            document,
            "Imported logs did not run side by side, and may differ in more than their library. "
            "%zu cell%s, each in at most %zu old and %zu new log%s.",
            cells, plural(cells), old, new, plural(new));
    else if (matchup->basis == BASIS_INTERLEAVED)
        document_paragraph(document, "%zu cell%s, in %zu rounds of interleaved launches.", cells,
                           plural(cells), new);
    else if (matchup->basis == BASIS_ALLOCATIONS)
        document_paragraph(document, "%zu cell%s, in %zu old and %zu new allocations.", cells, plural(cells),
                           old, new);
    else if (matchup->basis == BASIS_REFERENCE)
        document_paragraph(document,
                           "%zu cell%s, in %zu old and %zu new rounds beside %s. A change that slows %s too, "
                           "as a kernel or a fabric could, does not show.",
                           cells, plural(cells), old, new, comparison->reference, comparison->reference);
    if (matchup->gate == GATE_NO_REGRESSION)
        document_paragraph(
            document,
            "Averaged over its sizes, no benchmark takes more than %.2fx as long (95%% confidence).",
            ceil(100 * matchup->ruled_out) / 100);
}

static void advice_describe(const struct old_advice *advice, struct document *document)
{
    static const char *const fates[] = {
        [FATE_HELPS] = "still helps", [FATE_UNCLEAR] = "shows no clear gain", [FATE_HARMS] = "now does harm"
    };

    if (advice->fate == FATE_NOT_MEASURED)
        document_paragraph(document, "The old advice, %s, was not measured on the new side.",
                           advice->settings);
    else if (advice->fate == FATE_BROKEN)
        document_paragraph(document, "The old advice, %s, no longer works: %s", advice->settings,
                           advice->detail);
    else if (advice->fate != FATE_NO_ADVICE)
        document_paragraph(document, "The old advice, %s, %s: a speed-up of %.2fx in %zu round%s.",
                           advice->settings, fates[advice->fate], exp(advice->estimate.gain.median),
                           advice->estimate.rounds, plural(advice->estimate.rounds));
}

static void matchup_describe(const struct comparison *comparison, const struct matchup *matchup,
                             struct document *document)
{
    const struct target *old = side_latest(&matchup->sides[SIDE_OLD]),
                        *new = side_latest(&matchup->sides[SIDE_NEW]);
    char *subject = xformat("%s against %s on %s%s", new->mpi, old->mpi, shape_format(&old->shape).text,
                            has_origin(matchup, ORIGIN_IMPORTED)    ? " (imported)"
                            : has_origin(matchup, ORIGIN_SIMULATED) ? " (simulated)"
                                                                    : "");

    document_heading(document, 2, "%s: %s", subject, verdicts[matchup->gate]);
    basis_describe(comparison, matchup, document);
    list_describe("Failing now", &matchup->failures, document);
    changes_describe("Slower", subject, &matchup->slower, document);
    changes_describe("Faster", subject, &matchup->faster, document);
    list_describe("Left open", &matchup->doubts, document);
    list_describe("What differs in the stack", &matchup->stack, document);
    if (!matchup->stack.count && !has_origin(matchup, ORIGIN_IMPORTED))
        document_paragraph(document, "Nothing that was recorded of the stack differs.");
    advice_describe(&matchup->advice, document);
    free(subject);
}

void comparison_describe(const struct comparison *comparison, struct document *document)
{
    const char *remedy = comparison_remedy(comparison);

    document_heading(document, 1, "%s at a threshold of %g%%", verdicts[comparison->gate],
                     100 * (comparison->threshold - 1));
    ARRAY_FOREACH (const struct matchup, matchup, comparison->matchups)
        matchup_describe(comparison, matchup, document);
    list_describe("Not compared (DIR:NAME picks one library of a sweep)", &comparison->unmatched, document);
    if (remedy) {
        document_heading(document, 2, "How to get data that can tell");
        document_code(document, "sh", remedy);
    }
}

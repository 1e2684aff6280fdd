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

static void application_describe(const struct matchup *matchup, const char *subject,
                                 struct document *document)
{
    const struct application_figures *figures = &matchup->application;
    const bool is_time = same_text(figures->cell->unit, TIME_UNIT);
    char *caption = xformat("The application's %s: %s", is_time ? "wall time" : "own figure", subject);
    struct table *table = document_table(document, caption);

    free(caption);
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Old", "New",
                      figures->cell->higher_is_better ? "Old/new" : "New/old", "95% interval");
    for (int side = 0; side < SIDE_COUNT; side++)
        table_add_cell(table, "%.4g%s", figures->medians[side] / (is_time ? 1e6 : 1), is_time ? " s" : "");
    table_add_cell(table, "%.2f", figures->slowdown.median);
    if (isfinite(figures->slowdown.high))
        table_add_cell(table, "%.2f to %.2f", figures->slowdown.low, figures->slowdown.high);
    else
        table_add_cell(table, "-");
}

static bool is_of_application_alone(const struct matchup *matchup)
{
    return matchup->application.cell && matchup->cell_count == 1;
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
            "%zu combination%s of benchmark and size, each in at most %zu old and %zu new log%s.",
            cells, plural(cells), old, new, plural(new));
    else if (matchup->basis == BASIS_INTERLEAVED && is_of_application_alone(matchup))
        document_paragraph(document, "Each side ran %zu times, in turns.", new);
    else if (matchup->basis == BASIS_INTERLEAVED && matchup->fewest_rounds < new)
        document_paragraph(
            document,
            "%zu combination%s of benchmark and size, in %zu to %zu rounds of interleaved launches.", cells,
            plural(cells), matchup->fewest_rounds, new);
    else if (matchup->basis == BASIS_INTERLEAVED)
        document_paragraph(document,
                           "%zu combination%s of benchmark and size, in %zu rounds of interleaved launches.",
                           cells, plural(cells), new);
    else if (matchup->basis == BASIS_ALLOCATIONS)
        document_paragraph(document,
                           "%zu combination%s of benchmark and size, in %zu old and %zu new allocations.",
                           cells, plural(cells), old, new);
    else if (matchup->basis == BASIS_REFERENCE)
        document_paragraph(document,
                           "%zu combination%s of benchmark and size, in %zu old and %zu new rounds beside "
                           "%s. A change that slows %s too, "
                           "as a kernel or a fabric could, does not show.",
                           cells, plural(cells), old, new, comparison->reference, comparison->reference);
    if (matchup->gate == GATE_NO_REGRESSION && !is_of_application_alone(matchup))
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
    if (matchup->application.cell)
        application_describe(matchup, subject, document);
    if (!is_of_application_alone(matchup)) {
        changes_describe("Slower", subject, &matchup->slower, document);
        changes_describe("Faster", subject, &matchup->faster, document);
    }
    list_describe("Left open", &matchup->doubts, document);
    list_describe("What differs in the system", &matchup->stack, document);
    if (!matchup->stack.count && !has_origin(matchup, ORIGIN_IMPORTED))
        document_paragraph(document, "Nothing that was recorded of the system differs.");
    advice_describe(&matchup->advice, document);
    free(subject);
}

void comparison_describe(const struct comparison *comparison, struct document *document)
{
    const char *remedy = comparison->remedy;

    document_heading(document, 1, "%s at a threshold of %g%%", verdicts[comparison->gate],
                     100 * (comparison->threshold - 1));
    ARRAY_FOREACH (const struct matchup, matchup, comparison->matchups)
        matchup_describe(comparison, matchup, document);
    list_describe("Not compared", &comparison->unmatched, document);
    if (comparison->example_side)
        document_paragraph(document, "To compare libraries whose names differ, pick one for a side, as in %s",
                           comparison->example_side);
    if (remedy) {
        document_heading(document, 2, "How to get data that can tell");
        document_code(document, "sh", remedy);
    }
}

/* The advice: as a table, and as lines to paste. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/render/advice/advice_guard.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>

static char *grounds_describe(const struct advice *advice)
{
    const struct verdict *verdict = advice->verdict;
    const char *caveat = "";

    ARRAY_FOREACH (const struct advised_setting, advised, verdict->settings)
        if (advised->status != STATUS_OK)
            caveat = "; unverified: nothing reports that it applied";
    switch (advice->grounds) {
    case GROUNDS_TOO_LITTLE_DATA:
        return xstrdup("too little data to tell");
    case GROUNDS_NOTHING_TRIED:
        return xstrdup("nothing else was measured");
    case GROUNDS_NOTHING_FASTER:
        if (!isfinite(verdict->detectable_gain))
            return xstrdup("nothing was safely faster");
        return xformat("nothing was safely faster; a gain of %s would have shown",
                       speedup_format(verdict->detectable_gain).text);
    case GROUNDS_LOGS:
        return xstrdup("from separate runs, and not confirmed");
    case GROUNDS_APPLICATION:
        return xformat("confirmed on the application in %zu rounds%s", verdict->gain.rounds, caveat);
    case GROUNDS_PROFILE:
        return xformat("confirmed on a profile's messages in %zu rounds%s", verdict->gain.rounds, caveat);
    default:
        if (verdict->gain.cells == verdict->overall.cells)
            return xformat("confirmed in %zu rounds%s", verdict->gain.rounds, caveat);
        return xformat("confirmed in %zu rounds; %s where the settings act%s", verdict->gain.rounds,
                       speedup_format(exp(verdict->gain.gain.median)).text, caveat);
    }
}

/* A note that several targets share is given once. */
static void notes_add(const struct selection *selection, struct document *document)
{
    struct strlist notes = { 0 };

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        for (size_t i = 0; i < advice->notes.count; i++)
            strlist_add_once(&notes, advice->notes.items[i]);
    for (size_t i = 0; i < notes.count; i++) {
        struct strlist subjects = { 0 };

        ARRAY_FOREACH (const struct advice, advice, selection->advice)
            if (strlist_contains(&advice->notes, notes.items[i]))
                strlist_addf(&subjects, "%s on %s", advice->target->mpi,
                             shape_format(&advice->target->shape).text);
        char *list = strlist_join(&subjects, "; ");
        if (subjects.count == selection->advice.count)
            document_paragraph(document, "Note: %s.", notes.items[i]);
        else
            document_paragraph(document, "Note for %s: %s.", list, notes.items[i]);
        free(list);
        strlist_clear(&subjects);
    }
    document_notes(document, &selection->notes);
    strlist_clear(&notes);
}

void site_add_settings(struct sheet *sheet)
{
    bool is_from_benchmarks = false;

    if (!selection_compares_settings(sheet->selection))
        return;
    document_paragraph(
        sheet->document,
        "This advice comes from %s, so time your own program before you rely on a gain. A "
        "speed-up is the time with the default settings divided by the time with others: above 1 is faster.",
        series_list_application(&sheet->selection->series) ? "a sweep for one application"
                                                           : "microbenchmarks");
    sheet->names_library = sheet->names_shape = true;
    TABLE_ADD_COLUMNS(sheet_open(sheet, "Settings by library and job shape"), ALIGN_LEFT, "Use");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_RIGHT, "Speed-up (x)", "95% interval (x)");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_LEFT, "Most for", "Evidence");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        const bool changes = advice->verdict->kind == VERDICT_CHANGE;

        is_from_benchmarks |= advice->grounds == GROUNDS_BENCHMARKS;
        sheet_row(sheet, advice->target);
        table_take_cell(sheet->table,
                        changes ? candidate_summary(&advice->target->candidates.items[advice->candidate])
                                : xstrdup("the defaults"));
        sheet_speedup(sheet, changes ? advice_gain(advice)->gain : (struct interval){ NAN, NAN, NAN });
        table_take_cell(sheet->table, advice_strengths(advice));
        table_take_cell(sheet->table, grounds_describe(advice));
    }
    sheet_close(sheet, is_from_benchmarks
                           ? "The speed-up is the geometric mean over all benchmarks and sizes, in "
                             "fresh launches beside the defaults."
                           : NULL);
    site_add_placements(sheet);
    notes_add(sheet->selection, sheet->document);
}

static char *snippet_write(const struct selection *selection, const struct advice *advice)
{
    const struct recipe *recipe = advice->recipe;
    char *launch = shell_launch(recipe), *omitted = omissions_describe(&recipe->omissions),
         *program = shell_program(selection->application, &advice->target->shape);
    struct text text;
    FILE *out = text_open(&text);

    if (scheduler_of_recipe(recipe))
        shell_write_batch_header(scheduler_of_recipe(recipe), &recipe->job_options, recipe->setup != NULL,
                                 out);
    if (omitted)
        shell_comment(out, "%s", omitted);
    shell_write_preparation(recipe, selection->tuning_directory, out);
    fputs(advice->may_crash_gpu_jobs ? GUARD_PASTED_FOR_GPUS "\n" : "", out);
    fprintf(out, "%s %s\n", launch, program);
    free(program);
    free(omitted);
    free(launch);
    return text_close(&text);
}

void site_add_snippets(struct sheet *sheet)
{
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        const struct target *target = advice->target;

        if (!advice->recipe->launch.count)
            continue;
        char *snippet = snippet_write(sheet->selection, advice);
        document_paragraph(sheet->document, "For %s on %s%s%s:", target->mpi,
                           shape_format(&target->shape).text,
                           advice->verdict->kind == VERDICT_CHANGE ? "" : ", with the default settings",
                           target_survey(target)->origin == ORIGIN_SIMULATED ? " (simulated)" : "");
        document_code(sheet->document, "sh", snippet);
        free(snippet);
    }
}

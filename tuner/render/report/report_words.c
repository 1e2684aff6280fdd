/* The parts of a report that are prose and tables. */
#include "tuner/render/report/report_parts.h"

#include "tuner/format/report_frame.h"

#include <math.h>
#include <stdlib.h>

static void site_write(const struct selection *selection, site_builder *add, FILE *out)
{
    struct document document = { 0 };

    add(&(struct sheet){ selection, .document = &document });
    report_put(&document, out);
}

/* The same for the advice of the canvas alone. */
static void section_write(const struct canvas *canvas, site_builder *add)
{
    struct selection one = *canvas->selection;

    one.advice.items += canvas->advice - one.advice.items;
    one.advice.count = 1;
    site_write(&one, add, canvas->out);
}

static void gain_write(const struct advice *advice, FILE *out)
{
    const struct verdict *verdict = advice->verdict;
    const struct interval speedup = speedup_of(advice_gain(advice)->gain);
    char *effects = advice_strengths(advice);

    fprintf(out, "<strong>%s%s the default %s (%.0f%% interval %s to %s)",
            speedup_format(speedup.median).text,
            speedup.low > 1 ? " faster</strong><span>than" : "</strong><span>the speed of",
            advice->grounds == GROUNDS_APPLICATION ? "on the application"
            : advice->grounds == GROUNDS_PROFILE   ? "on the profile's messages"
                                                   : "over everything measured",
            100 * CONFIDENCE, speedup_format(speedup.low).text, speedup_format(speedup.high).text);
    if (verdict->gain.cells < advice_gain(advice)->cells)
        fprintf(out, ", and %s where the settings act", speedup_format(exp(verdict->gain.gain.median)).text);
    fputs(*effects ? ". Most for " : "", out);
    html_write_text(effects, out);
    fputs(".</span>", out);
    free(effects);
}

void part_write_card(struct canvas *canvas)
{
    const struct advice *advice = canvas->advice;
    const char *warning = target_warning(advice->target);
    char *slug = target_slug(advice->target, true), *summary = advice_summary(advice);
    FILE *out = canvas->out;

    fprintf(out, "<a class=\"card%s\" href=\"#%s\"><b>", advice->confirmed ? " gain" : "", slug);
    html_write_text(advice->target->mpi, out);
    fprintf(out, " on %s</b>", shape_format(&advice->target->shape).text);
    if (warning)
        fprintf(out, "<em>%s</em>", warning);
    if (advice->confirmed)
        gain_write(advice, out);
    else if (!selection_compares_settings(canvas->selection))
        fputs("<strong>Times only</strong><span>No other settings were measured.</span>", out);
    else if (advice->verdict->kind == VERDICT_KEEP_DEFAULTS)
        fprintf(out, "<strong>Keep the defaults</strong><span>%s</span>",
                advice->grounds == GROUNDS_NOTHING_TRIED
                    ? "Nothing else was measured."
                    : "Nothing tried was clearly faster without slowing something else.");
    else {
        fprintf(out, "<strong>%s</strong><span>",
                advice->grounds == GROUNDS_LOGS ? "A lead, not confirmed" : "No advice yet");
        html_write_text(summary, out);
        fputs("</span>", out);
    }
    fputs("</a>\n", out);
    free(summary);
    free(slug);
}

static void settings_add(const struct advice *advice, struct document *document)
{
    struct table *table = document_table(document, NULL);

    table_add_column(table, "What this sets", ALIGN_LEFT);
    table_add_column(table, "Its speed-up", ALIGN_RIGHT);
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Judged on", "Did it apply?");
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
        struct setting unbounded = *advised->setting;

        unbounded.sizes = ALL_SIZES;
        table_take_cell(table, setting_label(&unbounded));
        table_add_cell(table, "%s", speedup_format(advised_speedup(advised)).text);
        table_take_cell(table,
                        advised->faster.count ? xstrdup("see below") : advised_scope_describe(advised));
        /* Rules all have the same long evidence. */
        if (advised->status == STATUS_OK && advised->setting->knob == KNOB_ALGORITHM)
            table_add_cell(table, "yes");
        else
            table_add_cell(table, "%s: %s", advised->status == STATUS_OK ? "yes" : "unverified",
                           advised->evidence);
    }
}

static void advice_add(struct sheet *sheet)
{
    const struct advice *advice = sheet->selection->advice.items;
    char *summary = advice_summary(advice);

    if (!advice->confirmed)
        document_paragraph(sheet->document, "%s", summary);
    site_add_snippets(sheet);
    if (advice->verdict->settings.count)
        settings_add(advice, sheet->document);
    site_add_placements(sheet);
    site_add_meanings(sheet);
    document_notes(sheet->document, &advice->notes);
    free(summary);
}

void part_write_advice(struct canvas *canvas)
{
    if (selection_compares_settings(canvas->selection))
        section_write(canvas, advice_add);
}

void part_write_application(struct canvas *canvas)
{
    section_write(canvas, site_add_application);
}

void part_write_rejected(struct canvas *canvas)
{
    struct document document = { 0 };

    section_write(canvas, site_add_avoid);
    if (!canvas->advice->verdict->rejected.count)
        return;
    struct table *table = document_table(&document, NULL);
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Setting", "Status", "Why it is not advised");
    ARRAY_FOREACH (const struct rejection, rejection, canvas->advice->verdict->rejected) {
        table_add_cell(table, "%s", rejection->setting);
        table_add_cell(table, "%s", status_names[rejection->status]);
        table_add_cell(table, "%s", rejection->detail);
    }
    fprintf(canvas->out, "<details><summary>Every rejected setting (%zu)</summary>\n",
            canvas->advice->verdict->rejected.count);
    report_put(&document, canvas->out);
    fputs("</details>\n", canvas->out);
}

void part_write_overview(struct canvas *canvas)
{
    site_write(canvas->selection, site_add_overview, canvas->out);
}

void part_write_libraries(struct canvas *canvas)
{
    site_write(canvas->selection, site_add_libraries, canvas->out);
}

void part_write_system(struct canvas *canvas)
{
    site_write(canvas->selection, site_add_system, canvas->out);
}

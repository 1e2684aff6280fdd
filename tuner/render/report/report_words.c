/* The parts of a report that are prose and tables. */
#include "tuner/render/report/report_parts.h"

#include "tuner/judge/judge.h"
#include "tuner/render/advice/advice_words.h"
#include "tuner/render/site/site_sheet.h"

#include <math.h>
#include <stdlib.h>

/* Clears the document. A wide table scrolls by itself. */
static void blocks_write(struct document *document, FILE *out)
{
    ARRAY_FOREACH (const struct block, block, document->blocks) {
        fputs(block->kind == BLOCK_TABLE ? "<div class=\"table\">" : "", out);
        block_write_html(block, out);
        fputs(block->kind == BLOCK_TABLE ? "</div>\n" : "", out);
    }
    document_clear(document);
}

static void site_write(const struct selection *selection, site_builder *add, FILE *out)
{
    struct document document = { 0 };

    add(&(struct site){ .selection = selection }, &document);
    blocks_write(&document, out);
}

static struct selection section_of(const struct canvas *canvas)
{
    struct selection one = { .results = canvas->selection->results,
                             .application = canvas->selection->application,
                             .tuning_directory = canvas->selection->tuning_directory };

    one.advice.items = &canvas->selection->advice.items[canvas->advice - canvas->selection->advice.items];
    one.advice.count = 1;
    return one;
}

static void gain_write(const struct advice *advice, FILE *out)
{
    const struct verdict *verdict = advice->verdict;
    const struct interval speedup = speedup_of(verdict->overall.gain);
    const struct short_text ends = interval_format(speedup), median = number_format(speedup);
    char *effects = advice_strengths(advice);

    fprintf(out, "<strong>%sx faster</strong><span>than the default %s (%.0f%% interval %s)", median.text,
            verdict->is_on_application ? "on the application" : "over everything measured", 100 * CONFIDENCE,
            *ends.text ? ends.text : median.text);
    if (verdict->gain.cells < verdict->overall.cells)
        fprintf(out, ", and %s on the %zu cell%s that the advice targets",
                speedup_format(exp(verdict->gain.gain.median)).text, verdict->gain.cells,
                plural(verdict->gain.cells));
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
    else if (advice->verdict->kind == VERDICT_KEEP_DEFAULTS)
        fprintf(out, "<strong>Keep the defaults</strong><span>%s</span>",
                target_tried_only_default(advice->target)
                    ? "Nothing else was measured."
                    : "Nothing tried was clearly faster without slowing something else.");
    else {
        fprintf(out, "<strong>%s</strong><span>",
                advice->verdict->kind == VERDICT_CHANGE ? "A lead, not confirmed" : "No advice yet");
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
    table_add_column(table, "Sizes", ALIGN_LEFT);
    table_add_column(table, "Speed-up there", ALIGN_RIGHT);
    table_add_column(table, "Did it apply?", ALIGN_LEFT);
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
        struct setting unbounded = *advised->setting;

        unbounded.sizes = ALL_SIZES;
        char *label = setting_label(&unbounded);
        table_add_cell(table, "%s", label);
        table_add_cell(table, "%s", size_range_format(advised->sizes).text);
        table_add_cell(table, "%s", isnan(advised->speedup) ? "" : speedup_format(advised->speedup).text);
        /* Rules all have the same long evidence. */
        if (advised->status == STATUS_OK && advised->setting->knob == KNOB_ALGORITHM)
            table_add_cell(table, "yes");
        else
            table_add_cell(table, "%s: %s", advised->status == STATUS_OK ? "yes" : "unverified",
                           advised->evidence);
        free(label);
    }
}

void part_write_advice(struct canvas *canvas)
{
    const struct selection one = section_of(canvas);
    struct document document = { 0 };
    const struct advice *advice = canvas->advice;
    char *summary = advice_summary(advice);

    if (!advice->confirmed)
        document_paragraph(&document, "%s", summary);
    site_add_snippets(&(struct site){ .selection = &one }, &document);
    if (advice->verdict->settings.count)
        settings_add(advice, &document);
    for (size_t i = 0; i < advice->notes.count; i++)
        document_paragraph(&document, "Note: %s.", advice->notes.items[i]);
    free(summary);
    blocks_write(&document, canvas->out);
}

void part_write_application(struct canvas *canvas)
{
    const struct selection one = section_of(canvas);

    site_write(&one, site_add_application, canvas->out);
}

void part_write_rejected(struct canvas *canvas)
{
    const struct selection one = section_of(canvas);
    struct document document = { 0 };

    site_write(&one, site_add_avoid, canvas->out);
    if (!canvas->advice->verdict->rejected.count)
        return;
    struct table *table = document_table(&document, NULL);
    table_add_column(table, "Setting", ALIGN_LEFT);
    table_add_column(table, "Status", ALIGN_LEFT);
    table_add_column(table, "Why it is not advised", ALIGN_LEFT);
    ARRAY_FOREACH (const struct rejection, rejection, canvas->advice->verdict->rejected) {
        table_add_cell(table, "%s", rejection->setting);
        table_add_cell(table, "%s", status_names[rejection->status]);
        table_add_cell(table, "%s", rejection->detail);
    }
    fprintf(canvas->out, "<details><summary>Every rejected setting (%zu)</summary>\n",
            canvas->advice->verdict->rejected.count);
    blocks_write(&document, canvas->out);
    fputs("</details>\n", canvas->out);
}

void part_write_libraries(struct canvas *canvas)
{
    if (canvas->selection->choices.count)
        site_write(canvas->selection, site_add_libraries, canvas->out);
}

void part_write_system(struct canvas *canvas)
{
    site_write(canvas->selection, site_add_system, canvas->out);
}

/* Shares the page's room among its parts, the most important first, and puts them in reading order. */
#include "tuner/render/report/report.h"

#include "common/version.h"
#include "tuner/format/report_frame.h"
#include "tuner/render/report/report_parts.h"

#include <stdlib.h>
#include <string.h>

/* What the sections may fill. It leaves room for the frame, within 5 MB. */
enum { ROOM_BYTES = 4800000 };
/* With more sections than this, their charts start folded. */
enum { MOST_OPEN_SECTIONS = 2, WRAPPING_BYTES = 512 };

enum folding { ALWAYS_OPEN, OPEN, OPEN_WITHOUT_ADVICE, FOLDED };

/* The rows that have a place of their own. The others make up a section, in this order. */
enum { PART_CARD, PART_OVERVIEW, PART_LIBRARIES, PART_LIBRARY_TIMES, PART_SYSTEM, FIRST_OF_SECTION };

static const struct part {
    size_t turn; /* at taking room, from 0; no two are equal */
    part_writer *write;
    const char *heading;
    enum folding folding;
    bool is_drawn; /* it is left out if it has no drawing */
    bool is_for_rewritten;
    const char *lead; /* or NULL */
} parts[] = {
    [PART_CARD] = { 0, part_write_card, .heading = "Verdicts" },
    [PART_OVERVIEW] = { 1, part_write_overview, .heading = "Latency and bandwidth" },
    [PART_LIBRARIES] = { 2, part_write_libraries, .heading = "Which library" },
    [PART_LIBRARY_TIMES] = { 10, part_write_library_times, "Libraries side by side", .is_drawn = true },
    [PART_SYSTEM] = { 3, part_write_system, .heading = "System" },
    { 4, part_write_advice, "Settings to use", .folding = ALWAYS_OPEN },
    { 6, part_write_application, "The application", .folding = OPEN },
    { 7, part_write_gains, "Gain by benchmark and size", ALWAYS_OPEN, .is_drawn = true,
      .lead = "Speed-ups over the default. Grey is a tie: under 5%, or within the noise." },
    { 8, part_write_times, "Time and bandwidth", OPEN, .is_drawn = true,
      .lead = "Medians, with a band for the uncertainty. Both axes are logarithmic. Hover for values." },
    { 12, part_write_candidates, "The other settings", OPEN_WITHOUT_ADVICE, .is_drawn = true,
      .lead = "Those that lost early had few launches, so their bands understate the noise." },
    { 11, part_write_algorithms, "Collective algorithms", FOLDED, .is_drawn = true,
      .lead = "Speed-ups over the library's own choice, from the few rounds of the search. They are leads, "
              "not confirmed gains." },
    { 13, part_write_gains, "Gain with rewritten buffers", FOLDED, .is_drawn = true, .is_for_rewritten = true,
      .lead = "A cross-check at other sizes, with the data written anew before each call." },
    { 14, part_write_times, "Time with rewritten buffers", FOLDED, .is_drawn = true,
      .is_for_rewritten = true },
    { 9, part_write_placement, "Where the ranks ran", OPEN, .is_drawn = true,
      .lead = "Each tile names the ranks that were allowed on those CPUs of a host." },
    { 5, part_write_rejected, "What was rejected", .folding = OPEN },
};

/* One for each piece of advice. The first also holds the parts of the whole page. */
struct section {
    char *html[COUNT_OF(parts)]; /* NULL where there is nothing */
};

struct page {
    const struct selection *selection;
    struct section *sections;
    size_t room_bytes;
    struct strlist left_out;
    FILE *out;
};

/* Returns whether all of it had room. */
static bool part_make(struct page *page, size_t index, size_t id)
{
    const struct advice *advice = &page->selection->advice.items[index];
    /* A card pays for its section's heading too. */
    char *subject = advice_subject(advice);
    const size_t wrapping = WRAPPING_BYTES + (id == PART_CARD ? strlen(subject) * strlen("&quot;") : 0);
    struct text text;
    struct canvas canvas = { .selection = page->selection,
                             .advice = advice,
                             .is_for_rewritten = parts[id].is_for_rewritten,
                             .out = text_open(&text),
                             .room_bytes =
                                 page->room_bytes > 2 * wrapping ? page->room_bytes - 2 * wrapping : 0 };

    parts[id].write(&canvas);
    char *html = text_close(&text);
    const size_t cost = strlen(html) + wrapping;
    const bool has_content = parts[id].is_drawn ? canvas.drawings > 0 : *html != 0,
               fits = cost <= page->room_bytes;

    if (has_content && fits) {
        page->sections[index].html[id] = html;
        page->room_bytes -= cost;
    } else
        free(html);
    free(subject);
    return !canvas.is_full && (fits || !has_content);
}

static void part_make_all(struct page *page, size_t id)
{
    const size_t count =
        id == PART_OVERVIEW || id == PART_LIBRARIES || id == PART_SYSTEM ? 1 : page->selection->advice.count;
    size_t whole = 0;

    while (whole < count && (id == PART_CARD || page->sections[whole].html[PART_CARD]) &&
           part_make(page, whole, id))
        whole++;
    if (whole < count && whole > 0)
        strlist_addf(&page->left_out, "\"%s\" in the last %zu of %zu sections", parts[id].heading,
                     count - whole, count);
    else if (whole < count)
        strlist_addf(&page->left_out, "\"%s\"", parts[id].heading);
}

static void head_write(const struct page *page, const char *title, const char *left_out)
{
    const struct selection *selection = page->selection;
    char *usual_title = site_title(selection, "MPI tuning report"), *source = site_source(selection);
    struct document warnings = { 0 };
    const size_t runs = site_count_runs(selection);
    const bool is_imported = results_are_imported(selection->results);
    FILE *out = page->out;

    report_open(title ? title : usual_title, out);
    fputs("<p class=\"lead\">", out);
    html_write_text(source, out);
    fprintf(out, " From %zu %s%s. Written by mpituner " MPITUNER_VERSION ".</p>\n<div class=\"warning-box\">",
            runs, is_imported ? "log" : "launch",
            runs == 1     ? ""
            : is_imported ? "s"
                          : "es");
    site_add_origins(selection, &warnings);
    document_notes(&warnings, &selection->notes);
    if (left_out)
        document_paragraph(&warnings, "%s", left_out);
    document_write(&warnings, DOCUMENT_HTML, out);
    fputs("</div>\n", out);
    document_clear(&warnings);
    free(source);
    free(usual_title);
}

static void part_put(const struct page *page, const struct advice *advice, const struct part *part,
                     const char *html)
{
    const bool has_few_sections = page->selection->advice.count <= MOST_OPEN_SECTIONS;
    const bool is_open = part->folding == ALWAYS_OPEN ||
                         (has_few_sections && (part->folding == OPEN ||
                                               (part->folding == OPEN_WITHOUT_ADVICE && !advice->confirmed)));

    fprintf(page->out, "<details%s><summary><h3>%s</h3></summary>\n", is_open ? " open" : "", part->heading);
    if (part->lead)
        fprintf(page->out, "<p class=\"lead\">%s</p>\n", part->lead);
    fprintf(page->out, "%s</details>\n", html);
}

static void heading_write(const char *anchor, const char *text, FILE *out)
{
    fprintf(out, "<h2 id=\"%s\"><a href=\"#top\">Top</a>", anchor);
    html_write_text(text, out);
    fputs("</h2>\n", out);
}

/* Their ranking, and their charts for each shape. Without a ranking, those are the answer, and start open. */
static void libraries_write(const struct page *page)
{
    const char *ranking = page->sections->html[PART_LIBRARIES];

    if (!page->selection->choices.count)
        return;
    heading_write("libraries", parts[PART_LIBRARIES].heading, page->out);
    fputs(ranking ? ranking : "", page->out);
    for (size_t i = 0; i < page->selection->advice.count; i++)
        if (page->sections[i].html[PART_LIBRARY_TIMES])
            fprintf(page->out, "<details%s><summary><h3>%s, on %s</h3></summary>\n%s</details>\n",
                    ranking ? "" : " open", parts[PART_LIBRARY_TIMES].heading,
                    shape_format(&page->selection->advice.items[i].target->shape).text,
                    page->sections[i].html[PART_LIBRARY_TIMES]);
}

static void body_write(const struct page *page)
{
    const struct section *sections = page->sections, *end = sections + page->selection->advice.count;
    FILE *out = page->out;

    fputs("<div class=\"cards\">\n", out);
    for (const struct section *section = sections; section < end && section->html[PART_CARD]; section++)
        fputs(section->html[PART_CARD], out);
    fputs("</div>\n<nav><a href=\"#system\">System</a><a href=\"#method\">Method</a></nav>\n", out);
    if (sections->html[PART_OVERVIEW]) {
        heading_write("overview", parts[PART_OVERVIEW].heading, out);
        fputs(sections->html[PART_OVERVIEW], out);
    }
    libraries_write(page);
    for (const struct section *section = sections; section < end && section->html[PART_CARD]; section++) {
        const struct advice *advice = &page->selection->advice.items[section - sections];
        char *slug = target_slug(advice->target, true), *subject = advice_subject(advice);

        heading_write(slug, subject, out);
        for (size_t id = FIRST_OF_SECTION; id < COUNT_OF(parts); id++)
            if (section->html[id])
                part_put(page, advice, &parts[id], section->html[id]);
        free(subject);
        free(slug);
    }
    heading_write("system", parts[PART_SYSTEM].heading, out);
    fputs(sections->html[PART_SYSTEM] ? sections->html[PART_SYSTEM] : "", out);
    heading_write("method", "Method", out);
    fprintf(out, "%s</body>\n</html>\n", report_method_html);
}

char *report_write(const struct selection *selection, const char *title, FILE *out)
{
    struct page page = { selection, xcalloc(selection->advice.count, sizeof *page.sections), ROOM_BYTES,
                         .out = out };

    for (size_t turn = 0; turn < COUNT_OF(parts); turn++)
        for (size_t id = 0; id < COUNT_OF(parts); id++)
            if (parts[id].turn == turn)
                part_make_all(&page, id);
    char *list = strlist_join(&page.left_out, "; "),
         *left_out = *list
                         ? xformat("To keep the page small, these are cut short or left out: %s. With --mpi "
                                   "or --nodes a page has room for more, and --svg writes every chart.",
                                   list)
                         : NULL;
    head_write(&page, title, left_out);
    body_write(&page);
    for (size_t i = 0; i < selection->advice.count; i++)
        for (size_t id = 0; id < COUNT_OF(parts); id++)
            free(page.sections[i].html[id]);
    free(page.sections);
    strlist_clear(&page.left_out);
    free(list);
    return left_out;
}

static bool holds_whole_shape(const struct selection *selection, const struct shape *shape)
{
    size_t measured = 0, selected = 0;

    ARRAY_FOREACH (struct target *const, target, selection->results->targets)
        measured += !shape_compare(&(*target)->shape, shape);
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        selected += !shape_compare(&advice->target->shape, shape);
    return selected == measured;
}

void report_draw_files(const struct selection *selection, struct chart_files *files)
{
    struct text unused;
    struct canvas canvas = { .selection = selection, .out = text_open(&unused), .files = files };

    ARRAY_FOREACH (const struct advice, advice, selection->advice) {
        canvas.advice = advice;
        strlist_take(&files->sections, target_slug(advice->target, true));
        if (holds_whole_shape(selection, &advice->target->shape))
            strlist_take(&files->sections, target_slug(advice->target, false));
        for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
            canvas.is_for_rewritten = part->is_for_rewritten;
            if (part->is_drawn)
                part->write(&canvas);
        }
    }
    free(text_close(&unused));
}

/* Names drawings, and puts them on the page or into files. */
#include "tuner/render/report/report_parts.h"

#include "common/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_.-"

enum { LONGEST_SLUG = 90 };

/* `separators` become hyphens. Any other loss is made up for by a hash. */
static char *slug_of(const char *text, const char *separators)
{
    char *slug = xstrndup(text, LONGEST_SLUG);
    bool is_lossy = strlen(text) > LONGEST_SLUG;

    for (char *c = slug; *c; c++)
        if (strchr(separators, *c))
            *c = '-';
        else if (!strchr(PLAIN_CHARACTERS, *c) || (c == slug && strchr(".-", *c))) {
            *c = *c >= 'A' && *c <= 'Z' ? (char)(*c - 'A' + 'a') : '_';
            is_lossy = true;
        }
    if (!is_lossy)
        return slug;
    char *marked = xformat("%s-%08" PRIx32, slug, (uint32_t)hash_text(text));
    free(slug);
    return marked;
}

char *target_slug(const struct target *target, bool with_library)
{
    const struct shape *shape = &target->shape;
    char *library = slug_of(target->mpi, "");
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%s-%dx%d", with_library ? library : "libraries", shape->nodes, shape->ranks_per_node);
    if (shape->threads_per_rank > 1)
        fprintf(out, "t%d", shape->threads_per_rank);
    if (shape->gpus_per_node)
        fprintf(out, "g%d", shape->gpus_per_node);
    if (shape->buffers)
        fprintf(out, "-%s", buffers_names[shape->buffers]);
    free(library);
    return text_close(&text);
}

const char *target_warning(const struct target *target)
{
    const enum origin origin = target_survey(target)->origin;

    return origin == ORIGIN_MEASURED ? NULL : origin_names[origin];
}

bool canvas_shows(const struct canvas *canvas, const struct series *series)
{
    return !canvas->is_full && series->is_rewritten == canvas->is_for_rewritten &&
           series->group != GROUP_APPLICATION;
}

/* Frees `svg`. */
static void drawing_add(struct canvas *canvas, const char *name, bool spans_libraries, char *svg)
{
    if (canvas->files) {
        char *section = target_slug(canvas->advice->target, !spans_libraries), *slug = slug_of(name, " =(),");

        /* Runs of separators, and one at the end, add nothing. */
        char *end = slug;
        for (const char *c = slug; *c; c++)
            if (*c != '-' || (c[1] && c[1] != '-'))
                *end++ = *c;
        *end = '\0';
        chart_files_add(canvas->files, section, slug, svg);
        free(slug);
        free(section);
    } else if (!canvas->is_full) {
        canvas->is_full = (size_t)ftell(canvas->out) + strlen(svg) > canvas->room_bytes;
        if (!canvas->is_full)
            fprintf(canvas->out, "<figure>%s</figure>\n", svg);
    }
    canvas->drawings += !canvas->is_full;
    free(svg);
}

void canvas_add_chart(struct canvas *canvas, struct chart *chart, bool spans_libraries, char *name,
                      char *title)
{
    const struct target *target = canvas->advice->target;
    char *subject =
        spans_libraries ? xstrdup(shape_format(&target->shape).text) : advice_subject(canvas->advice);
    struct text text;

    chart->caption =
        (struct caption){ title, subject, spans_libraries ? chart->caption.warning : target_warning(target) };
    if (chart->series.count) {
        chart_write_svg(chart, canvas->files ? SVG_IN_FILE : SVG_IN_PAGE, text_open(&text));
        drawing_add(canvas, name, spans_libraries, text_close(&text));
    }
    chart_clear(chart);
    free(subject);
    free(title);
    free(name);
}

void canvas_add_heatmap(struct canvas *canvas, struct heatmap *map, char *name, char *title)
{
    char *subject = advice_subject(canvas->advice);
    struct text text;

    map->caption = (struct caption){ title, subject, target_warning(canvas->advice->target) };
    if (map->tiles.count) {
        heatmap_write_svg(map, canvas->files ? SVG_IN_FILE : SVG_IN_PAGE, text_open(&text));
        drawing_add(canvas, name, false, text_close(&text));
    }
    heatmap_clear(map);
    free(subject);
    free(title);
    free(name);
}

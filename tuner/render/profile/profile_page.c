#include "tuner/render/profile/profile.h"

#include "tuner/format/heatmap.h"
#include "tuner/format/report_frame.h"

#include <stdlib.h>

/* With more ranks than groups, neighbours share a tile. */
enum { MOST_GROUPS = 64, PAGE_ROWS = 25 };

/* In ranks. */
static int group_width(const struct profile *profile)
{
    return (profile->ranks + MOST_GROUPS - 1) / MOST_GROUPS;
}

static void groups_label(const struct profile *profile, struct strlist *labels)
{
    const int width = group_width(profile);

    for (int first = 0; first < profile->ranks; first += width) {
        const int last = (first + width < profile->ranks ? first + width : profile->ranks) - 1;

        strlist_take(labels, first == last ? xformat("%d", first) : xformat("%d-%d", first, last));
    }
}

static void ranks_draw(const struct profile *profile, struct heatmap *map)
{
    static const char *const rows[] = { "Useful", "In MPI", "Waiting at collectives" };
    const int width = group_width(profile);
    const size_t row_count = COUNT_OF(rows) - !profile->has_waiting;

    *map = (struct heatmap){ .caption = { .title = "Time of each rank",
                                          .subtitle = width > 1 ? "Means over neighbouring ranks" : NULL },
                             .scale = HEAT_LINEAR,
                             .quantity = QUANTITY_TIME,
                             .key_title = "",
                             .column_title = "Rank" };
    groups_label(profile, &map->columns);
    for (size_t row = 0; row < row_count; row++) {
        strlist_add(&map->rows, rows[row]);
        for (int group = 0; group < (int)map->columns.count; group++) {
            double total_s = 0;
            int members = 0;

            for (int i = group * width; members < width && i < profile->ranks; i++, members++) {
                const struct profile_rank *rank = &profile->per_rank.items[i];

                total_s +=
                    (const double[]){ rank->elapsed_s - rank->mpi_s, rank->mpi_s, rank->waiting_s }[row];
            }
            const double mean_us = total_s / members * 1e6;
            *ARRAY_APPEND(map->tiles) =
                (struct heat_tile){ row, (size_t)group, mean_us,
                                    .label = xstrdup(quantity_format(QUANTITY_TIME, mean_us).text) };
        }
    }
}

static void square_draw(const struct profile *profile, double sums[][MOST_GROUPS], const char *unit,
                        struct heatmap *map)
{
    groups_label(profile, &map->rows);
    groups_label(profile, &map->columns);
    for (size_t row = 0; row < map->rows.count; row++)
        for (size_t column = 0; column < map->columns.count; column++) {
            const double sum = sums[row][column];

            if (sum <= 0)
                continue;
            char *label = xformat("%s%s", quantity_format(map->quantity, sum).text, unit);
            *ARRAY_APPEND(map->tiles) =
                (struct heat_tile){ row, column, sum, .label = label, .detail = xstrdup(label) };
        }
}

static void matrix_draw(const struct profile *profile, struct heatmap *map)
{
    const int width = group_width(profile);
    double sums[MOST_GROUPS][MOST_GROUPS] = { 0 };

    *map = (struct heatmap){ .caption = { .title = "Communication matrix",
                                          .subtitle = "A row for each sending rank" },
                             .scale = HEAT_LINEAR,
                             .quantity = QUANTITY_NUMBER,
                             .key_title = "MB",
                             .column_title = "To rank" };
    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs)
        sums[pair->from / width][pair->to / width] += pair->bytes / 1e6;
    square_draw(profile, sums, " MB", map);
}

static void blocked_draw(const struct profile *profile, struct heatmap *map)
{
    const int width = group_width(profile);
    double sums[MOST_GROUPS][MOST_GROUPS] = { 0 };

    *map = (struct heatmap){ .caption = { .title = "Blocked in receives and waits",
                                          .subtitle = "A row for each blocked rank" },
                             .scale = HEAT_LINEAR,
                             .quantity = QUANTITY_TIME,
                             .key_title = "",
                             .column_title = "On peer" };
    ARRAY_FOREACH (const struct profile_blocked, blocked, profile->blocked)
        sums[blocked->rank / width][blocked->peer / width] += blocked->seconds * 1e6;
    square_draw(profile, sums, "", map);
}

static const struct drawing {
    const char *name;
    void (*draw)(const struct profile *profile, struct heatmap *map);
} drawings[] = { { "ranks", ranks_draw }, { "matrix", matrix_draw }, { "blocked", blocked_draw } };

/* NULL if there is nothing to show. */
static char *svg_of(const struct drawing *drawing, const struct profile *profile, enum svg_home home)
{
    struct heatmap map;
    struct text text;
    char *svg = NULL;

    drawing->draw(profile, &map);
    if (map.tiles.count) {
        heatmap_write_svg(&map, home, text_open(&text));
        svg = text_close(&text);
    }
    heatmap_clear(&map);
    return svg;
}

void profile_write_page(const struct profile *profile, const char *title, FILE *out)
{
    struct document summary = { 0 }, tables = { 0 };

    profile_add_summary(profile, &summary);
    profile_add_tables(profile, PAGE_ROWS, &tables);
    report_open(title ? title : "MPI profile", out);
    document_write(&summary, DOCUMENT_HTML, out);
    fputs("<h2>Ranks</h2>\n<div class=\"maps\">\n", out);
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        char *svg = svg_of(&drawings[i], profile, SVG_IN_PAGE);

        if (svg)
            fprintf(out, "<figure>%s</figure>\n", svg);
        free(svg);
    }
    fputs("</div>\n<h2>Figures</h2>\n", out);
    report_put(&tables, out);
    fputs("</body>\n</html>\n", out);
    document_clear(&summary);
}

void profile_draw_files(const struct profile *profile, struct chart_files *files)
{
    static const char section[] = "profile";

    strlist_add(&files->sections, section);
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        char *svg = svg_of(&drawings[i], profile, SVG_IN_FILE);

        if (svg)
            chart_files_add(files, section, drawings[i].name, svg);
        free(svg);
    }
}

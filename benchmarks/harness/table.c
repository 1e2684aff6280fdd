#include "benchmarks/harness/table.h"

#include "benchmarks/harness/timing.h"
#include "common/version.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_COLUMN_WIDTH = 10, NARROWEST_COLUMN = 10, FIGURE_WIDTH = 18 };
enum { COLLECTIVE_SPREAD_COLUMNS = 6 }; /* from the minimum to the rank mean */

void table_print_opening(const struct world *world, FILE *out)
{
    char *first_line = xstrndup(world->library, strcspn(world->library, "\n"));
    struct strlist words = { 0 };

    strlist_split(&words, first_line, " \t");
    char *library = strlist_join(&words, " ");
    fprintf(out, "# " PROGRAM " " MPITUNER_VERSION ", %d rank%s on %d node%s\n# %s\n", world->all.size,
            world->all.size == 1 ? "" : "s", world->nodes, world->nodes == 1 ? "" : "s", library);
    free(library);
    strlist_clear(&words);
    free(first_line);
}

void table_print_algorithms(const struct bench *bench, const struct strlist *names, FILE *out)
{
    char *joined = strlist_join(names, " ");

    fprintf(out, "%-22s%s\n", bench->name, names->count ? joined : "-");
    free(joined);
}

static const char *column_title(const struct variants *variants, const struct variant *variant)
{
    return variant_name(variant, variants->count > 1 ? "default" : "Median (us)");
}

static int column_width(const struct variants *variants, const struct variant *variant)
{
    const int title_width = (int)strlen(column_title(variants, variant));

    if (variants->count == 1)
        return FIGURE_WIDTH;
    return title_width > NARROWEST_COLUMN ? title_width : NARROWEST_COLUMN;
}

static void title_print(const struct cell *cell, FILE *out)
{
    const struct method_parameters method = method_parameters(&cell->method);

    fprintf(out, "\n# %s: %s\n", cell->bench->name, cell->bench->summary);
    if (cell->locality)
        fprintf(out, "# Ranks %d and %d, %s\n", team_rank_of(cell->team, 0), team_rank_of(cell->team, 1),
                cell->locality);
    for (int i = 0; i < MOST_LABELS && cell->labels[i].name; i++)
        fprintf(out, "# With %s=%s\n", cell->labels[i].name, cell->labels[i].value);
    if (cell->is_rewritten)
        fputs("# Send buffer rewritten before each sample\n", out);
    for (int i = 0; i < method.count; i++)
        fprintf(out, "%s %s=%s%s", i ? "" : "# Method:", method.items[i].name, method.items[i].value,
                i + 1 < method.count ? "" : "\n");
}

static void figures_heading_print(const struct cell *cell, FILE *out)
{
    if (cell->bench->directions)
        fprintf(out, "  %*s", FIGURE_WIDTH, "Bandwidth (MB/s)");
    for (int i = 0; i < MOST_FIGURES && cell->figures[i].key; i++)
        fprintf(out, "  %*s", FIGURE_WIDTH, cell->figures[i].title);
}

static void figures_print(const struct cell *cell, const struct outcome *outcome, FILE *out)
{
    if (outcome->status != STATUS_OK)
        return;
    if (cell->bench->directions)
        fprintf(out, "  %*.2f", FIGURE_WIDTH, timing_mb_per_s(cell, outcome));
    for (int i = 0; i < MOST_FIGURES && cell->figures[i].key; i++)
        fprintf(out, "  %*.2f", FIGURE_WIDTH, cell->figures[i].value);
}

static void median_print(struct table *table, const struct outcome *outcome, int width)
{
    if (outcome->status == STATUS_OK) {
        fprintf(table->out, "  %*.2f", width, outcome->median_us);
        return;
    }
    char *note = xformat("%s: %s", status_names[outcome->status], outcome->detail);
    fprintf(table->out, "  %*s", width, status_names[outcome->status]);
    strlist_add_once(&table->notes, note);
    free(note);
}

static void medians_heading_print(const struct cell *cell, const struct variants *variants, FILE *out)
{
    if (variants->count > 1)
        fputs("# Median (us) by algorithm\n", out);
    fprintf(out, "%-*s", SIZE_COLUMN_WIDTH, "# Size");
    ARRAY_FOREACH (const struct variant, variant, *variants)
        fprintf(out, "  %*s", column_width(variants, variant), column_title(variants, variant));
    figures_heading_print(cell, out);
    fputc('\n', out);
}

static void medians_print(struct table *table, const struct cell *cell, const struct variants *variants)
{
    if (!table->has_heading)
        medians_heading_print(cell, variants, table->out);
    fprintf(table->out, "%-*zu", SIZE_COLUMN_WIDTH, cell->bytes);
    ARRAY_FOREACH (const struct variant, variant, *variants)
        median_print(table, &variant->outcome, column_width(variants, variant));
    figures_print(cell, &variants->items[0].outcome, table->out);
    fputc('\n', table->out);
}

static void statistics_heading_print(const struct cell *cell, const struct variants *variants, FILE *out)
{
    static const char *const titles[] = { "Median", "Min", "Mean", "P95", "P99", "Samples" };

    fprintf(out, "# Times in us\n%-*s", SIZE_COLUMN_WIDTH, "# Size");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        fprintf(out, "  %*s", NARROWEST_COLUMN, titles[i]);
    if (bench_is_collective(cell->bench))
        fprintf(out, "  %*s", NARROWEST_COLUMN, "Rank mean");
    figures_heading_print(cell, out);
    fputs(variants->count > 1 ? "  Algorithm\n" : "\n", out);
}

static void spread_print(const struct outcome *outcome, FILE *out)
{
    const struct spread *spread = &outcome->spread_us;
    const double figures[] = { spread->min, spread->mean, spread->p95, spread->p99 };

    for (size_t i = 0; i < COUNT_OF(figures); i++)
        fprintf(out, "  %*.2f", NARROWEST_COLUMN, figures[i]);
    fprintf(out, "  %*d", NARROWEST_COLUMN, outcome->samples);
    if (!isnan(outcome->rank_mean_us))
        fprintf(out, "  %*.2f", NARROWEST_COLUMN, outcome->rank_mean_us);
}

/* A line for each variant. */
static void statistics_print(struct table *table, const struct cell *cell, const struct variants *variants)
{
    if (!table->has_heading)
        statistics_heading_print(cell, variants, table->out);
    ARRAY_FOREACH (const struct variant, variant, *variants) {
        fprintf(table->out, "%-*zu", SIZE_COLUMN_WIDTH, cell->bytes);
        median_print(table, &variant->outcome, NARROWEST_COLUMN);
        if (variant->outcome.status == STATUS_OK)
            spread_print(&variant->outcome, table->out);
        else if (variants->count > 1)
            fprintf(table->out, "%*s", COLLECTIVE_SPREAD_COLUMNS * (2 + NARROWEST_COLUMN), "");
        figures_print(cell, &variant->outcome, table->out);
        if (variants->count > 1)
            fprintf(table->out, "  %s", variant_name(variant, "default"));
        fputc('\n', table->out);
    }
}

static void gauge_print(struct table *table, const struct cell *cell, const struct outcome *outcome)
{
    if (outcome->status == STATUS_OK)
        fprintf(table->out, "%.0f %s", outcome->reading, cell->bench->gauge.unit);
    else
        median_print(table, outcome, 0);
    fputc('\n', table->out);
}

void table_print_row(struct table *table, const struct cell *cell, const struct variants *variants)
{
    if (!table->has_heading)
        title_print(cell, table->out);
    if (cell->bench->gauge.read)
        gauge_print(table, cell, &variants->items[0].outcome);
    else if (table->shows_statistics)
        statistics_print(table, cell, variants);
    else
        medians_print(table, cell, variants);
    table->has_heading = true;
}

void table_finish(struct table *table)
{
    for (size_t i = 0; i < table->notes.count; i++)
        fprintf(table->out, "# %s\n", table->notes.items[i]);
    strlist_clear(&table->notes);
}

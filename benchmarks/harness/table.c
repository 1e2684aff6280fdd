#include "benchmarks/harness/table.h"

#include "benchmarks/harness/timing.h"
#include "common/version.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_COLUMN_WIDTH = 10, NARROWEST_COLUMN = 10, FIGURE_WIDTH = 18 };
enum { COLLECTIVE_SPREAD_COLUMNS = 6 }; /* from the minimum to the rank mean */

char *library_title(const struct world *world)
{
    char *first_line = xstrndup(world->library, strcspn(world->library, "\n"));
    struct strlist words = { 0 };

    strlist_split(&words, first_line, " \t");
    char *library = strlist_join(&words, " ");
    strlist_clear(&words);
    free(first_line);
    return library;
}

void table_print_opening(const struct world *world, const struct gpu *gpu, FILE *out)
{
    char *library = library_title(world);

    fprintf(out, "# " PROGRAM " " MPITUNER_VERSION ", %d rank%s on %d node%s\n# %s\n", world->all.size,
            plural((size_t)world->all.size), world->nodes, plural((size_t)world->nodes), library);
    if (gpu->buffers)
        fprintf(out, "# %s buffers; rank 0 has GPU %s%s\n", buffers_titles[gpu->buffers], gpu->address,
                gpu->sharers > 1 ? ", and shares it" : "");
    free(library);
}

void table_print_algorithms(const struct bench *bench, const struct strlist *names, FILE *out)
{
    char *joined = strlist_join(names, " ");

    fprintf(out, "%-22s%s\n", bench->name, names->count ? joined : "-");
    free(joined);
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
    if (cell->memory)
        fprintf(out, "# With memory=%s\n", cell->memory);
    if (cell->is_rewritten)
        fputs("# Send buffer rewritten before each sample\n", out);
    for (size_t i = 0; i < method.count; i++)
        fprintf(out, "%s %s=%s%s", i ? "" : "# Method:", method.items[i].name, method.items[i].value,
                i + 1 < method.count ? "" : "\n");
}

/* The heading is printed like a line of figures, with each column's title in place of its figure. */
static void column_print(const struct table *table, const char *title, int width, int decimals, double figure)
{
    if (table->has_heading)
        fprintf(table->out, "  %*.*f", width, decimals, figure);
    else
        fprintf(table->out, "  %*s", width, title);
}

static bool has_columns(const struct table *table, const struct outcome *outcome)
{
    return !table->has_heading || outcome->status == STATUS_OK;
}

static void median_print(struct table *table, const char *title, int width, const struct outcome *outcome)
{
    if (has_columns(table, outcome)) {
        column_print(table, title, width, 2, outcome->median_us);
        return;
    }
    char *note = xformat("%s: %s", status_names[outcome->status], outcome->detail);
    fprintf(table->out, "  %*s", width, status_names[outcome->status]);
    strlist_add_once(&table->notes, note);
    free(note);
}

static void medians_print(struct table *table, const struct variants *variants)
{
    ARRAY_FOREACH (const struct variant, variant, *variants) {
        const char *title = variant_name(variant, variants->count > 1 ? "default" : "Median (us)");
        const int width =
            variants->count > 1 ? (int)fmax(NARROWEST_COLUMN, (double)strlen(title)) : FIGURE_WIDTH;

        median_print(table, title, width, &variant->outcome);
    }
}

static void statistics_print(struct table *table, const struct cell *cell, const struct outcome *outcome)
{
    median_print(table, "Median", NARROWEST_COLUMN, outcome);
    if (!has_columns(table, outcome))
        return;
    column_print(table, "Min", NARROWEST_COLUMN, 2, outcome->spread_us.min);
    column_print(table, "Mean", NARROWEST_COLUMN, 2, outcome->spread_us.mean);
    column_print(table, "P95", NARROWEST_COLUMN, 2, outcome->spread_us.p95);
    column_print(table, "P99", NARROWEST_COLUMN, 2, outcome->spread_us.p99);
    column_print(table, "Samples", NARROWEST_COLUMN, 0, outcome->samples);
    if (bench_is_collective(cell->bench))
        column_print(table, "Rank mean", NARROWEST_COLUMN, 2, outcome->rank_mean_us);
}

/* The statistics of that variant, or the medians of all. */
static void line_print(struct table *table, const struct cell *cell, const struct variants *variants,
                       const struct variant *variant)
{
    const struct figures figures = timing_figures(cell, &variant->outcome);
    const bool has_figures = has_columns(table, &variant->outcome);

    if (table->has_heading)
        fprintf(table->out, "%-*zu", SIZE_COLUMN_WIDTH, cell->bytes);
    else
        fprintf(table->out, "%-*s", SIZE_COLUMN_WIDTH, "# Size");
    if (table->shows_statistics)
        statistics_print(table, cell, &variant->outcome);
    else
        medians_print(table, variants);
    for (size_t i = 0; i < figures.count && has_figures; i++)
        column_print(table, figures.items[i].title, FIGURE_WIDTH, 2, figures.items[i].value);
    if (table->shows_statistics && variants->count > 1)
        fprintf(table->out, "%*s  %s", has_figures ? 0 : COLLECTIVE_SPREAD_COLUMNS * (2 + NARROWEST_COLUMN),
                "", table->has_heading ? variant_name(variant, "default") : "Algorithm");
    fputc('\n', table->out);
}

void table_print_row(struct table *table, const struct cell *cell, const struct variants *variants)
{
    const struct outcome *first = &variants->items[0].outcome;

    if (!table->has_heading)
        title_print(cell, table->out);
    if (!table->has_heading && !cell->bench->gauge.read) {
        if (table->shows_statistics || variants->count > 1)
            fputs(table->shows_statistics ? "# Times in us\n" : "# Median (us) by algorithm\n", table->out);
        line_print(table, cell, variants, variants->items);
    }
    table->has_heading = true;
    if (!cell->bench->gauge.read)
        for (size_t i = 0; i < (table->shows_statistics ? variants->count : 1); i++)
            line_print(table, cell, variants, &variants->items[i]);
    else if (first->status == STATUS_OK)
        fprintf(table->out, "%.0f %s\n", first->reading, cell->bench->gauge.unit);
    else {
        median_print(table, NULL, 0, first);
        fputc('\n', table->out);
    }
}

void table_finish(struct table *table)
{
    for (size_t i = 0; i < table->notes.count; i++)
        fprintf(table->out, "# %s\n", table->notes.items[i]);
    strlist_clear(&table->notes);
}

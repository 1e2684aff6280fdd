#include "benchmarks/harness/table.h"

#include "benchmarks/harness/timing.h"
#include "common/version.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE_COLUMN_WIDTH = 10, NARROWEST_COLUMN = 10, FIGURE_WIDTH = 18 };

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

static void heading_print(const struct cell *cell, const struct variants *variants, FILE *out)
{
    fprintf(out, "\n# %s: %s\n", cell->bench->name, cell->bench->summary);
    if (cell->locality)
        fprintf(out, "# Ranks %d and %d, %s\n", team_rank_of(cell->team, 0), team_rank_of(cell->team, 1),
                cell->locality);
    for (int i = 0; i < MOST_LABELS && cell->labels[i].name; i++)
        fprintf(out, "# With %s=%s\n", cell->labels[i].name, cell->labels[i].value);
    if (cell->is_rewritten)
        fputs("# Send buffer rewritten before each sample\n", out);
    if (variants->count > 1)
        fputs("# Median (us) by algorithm\n", out);
    fprintf(out, "%-*s", SIZE_COLUMN_WIDTH, "# Size");
    ARRAY_FOREACH (const struct variant, variant, *variants)
        fprintf(out, "  %*s", column_width(variants, variant), column_title(variants, variant));
    if (cell->bench->directions)
        fprintf(out, "  %*s", FIGURE_WIDTH, "Bandwidth (MB/s)");
    for (int i = 0; i < MOST_FIGURES && cell->figures[i].key; i++)
        fprintf(out, "  %*s", FIGURE_WIDTH, cell->figures[i].title);
    fputc('\n', out);
}

void table_print_row(struct table *table, const struct cell *cell, const struct variants *variants)
{
    const struct outcome *first = &variants->items[0].outcome;

    if (!table->has_heading)
        heading_print(cell, variants, table->out);
    table->has_heading = true;
    fprintf(table->out, "%-*zu", SIZE_COLUMN_WIDTH, cell->bytes);
    ARRAY_FOREACH (const struct variant, variant, *variants) {
        const struct outcome *outcome = &variant->outcome;

        if (outcome->status == STATUS_OK) {
            fprintf(table->out, "  %*.2f", column_width(variants, variant), outcome->median_us);
            continue;
        }
        char *note = xformat("%s: %s", status_names[outcome->status], outcome->detail);
        fprintf(table->out, "  %*s", column_width(variants, variant), status_names[outcome->status]);
        strlist_add_once(&table->notes, note);
        free(note);
    }
    if (cell->bench->directions && first->status == STATUS_OK)
        fprintf(table->out, "  %*.2f", FIGURE_WIDTH, timing_mb_per_s(cell, first));
    for (int i = 0; i < MOST_FIGURES && cell->figures[i].key && first->status == STATUS_OK; i++)
        fprintf(table->out, "  %*.2f", FIGURE_WIDTH, cell->figures[i].value);
    fputc('\n', table->out);
}

void table_finish(struct table *table)
{
    for (size_t i = 0; i < table->notes.count; i++)
        fprintf(table->out, "# %s\n", table->notes.items[i]);
    strlist_clear(&table->notes);
}

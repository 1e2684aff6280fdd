/* Ranks that differ only in their CPUs share a row, and hosts with the same rows are shown once. */
#include "tuner/format/document.h"
#include "tuner/format/fold.h"
#include "tuner/format/prose.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

enum { MOST_UNFOLDED_RANKS = 16, MOST_ROWS = 20, MOST_ROWS_OF_HOST = 8, MOST_LISTED_THREADS = 8 };

enum column {
    COLUMN_HOST,
    COLUMN_RANKS,
    COLUMN_CPUS,
    COLUMN_NUMA,
    COLUMN_GPUS,
    COLUMN_NICS,
    COLUMN_THREADS,
    COLUMN_THREAD_CPUS,
    COLUMN_COUNT
};

struct row {
    const struct probed_rank *first;
    hwloc_bitmap_t ranks, cpus, domains;
    int count;
};

struct rows {
    struct row *items;
    size_t count;
};

/* Hosts on which the ranks, taken in order, got the same. */
struct pattern {
    const struct probed_host *host;
    struct strlist others;
};

static bool have_same_resources(const struct probed_rank *a, const struct probed_rank *b)
{
    return a->threads == b->threads && hwloc_bitmap_isequal(a->devices[ROLE_GPU], b->devices[ROLE_GPU]) &&
           hwloc_bitmap_isequal(a->devices[ROLE_NIC], b->devices[ROLE_NIC]);
}

/* In a row, either all ranks have the same CPUs, or each has as many of its own. */
static bool row_suits(const struct row *row, const struct probed_rank *rank, hwloc_const_bitmap_t domains)
{
    const int each = hwloc_bitmap_weight(row->first->cpus);

    return have_same_resources(row->first, rank) && hwloc_bitmap_isequal(row->domains, domains) &&
           hwloc_bitmap_weight(rank->cpus) == each &&
           (hwloc_bitmap_isequal(row->cpus, rank->cpus) ||
            (!hwloc_bitmap_intersects(row->cpus, rank->cpus) &&
             hwloc_bitmap_weight(row->cpus) == each * row->count));
}

static struct rows rows_make(const struct probed_host *host, bool folds)
{
    struct rows rows = { 0 };

    for (size_t i = 0; i < host->ranks.count; i++) {
        const struct probed_rank *rank = host->ranks.items[i];
        hwloc_bitmap_t domains = node_touched(&host->node, LEVEL_NUMA, rank->cpus);
        size_t at = folds ? 0 : rows.count;

        while (at < rows.count && !row_suits(&rows.items[at], rank, domains))
            at++;
        if (at == rows.count)
            *ARRAY_APPEND(rows) = (struct row){ rank, checked(hwloc_bitmap_alloc()),
                                                checked(hwloc_bitmap_alloc()), domains, 0 };
        else
            hwloc_bitmap_free(domains);
        struct row *row = &rows.items[at];
        hwloc_bitmap_set(row->ranks, (unsigned)rank->rank);
        hwloc_bitmap_or(row->cpus, row->cpus, rank->cpus);
        row->count++;
    }
    return rows;
}

static char *cpus_cell(const struct row *row)
{
    const int each = hwloc_bitmap_weight(row->first->cpus);
    char *list = fold_numbers(row->cpus);
    char *cell = row->count == 1                          ? xstrdup(list)
                 : each == hwloc_bitmap_weight(row->cpus) ? xformat("%s (shared)", list)
                                                          : xformat("%s (%d each)", list, each);

    free(list);
    return cell;
}

/* Those of each thread, if it is bound; of a large team, those of all. A folded row shows its first rank's.
 */
static char *team_cell(const struct row *row)
{
    const struct probed_rank *rank = row->first;
    hwloc_bitmap_t all = checked(hwloc_bitmap_alloc());
    struct strlist lists = { 0 };

    for (size_t i = 0; rank_binds_threads(rank) && i < rank->team.count; i++) {
        strlist_take(&lists, fold_numbers(rank->team.items[i]));
        hwloc_bitmap_or(all, all, rank->team.items[i]);
    }
    char *each = lists.count > MOST_LISTED_THREADS ? fold_numbers(all) : strlist_join(&lists, " | ");
    char *cell = row->count > 1 && lists.count ? xformat("%s (rank %d)", each, rank->rank) : xstrdup(each);
    free(each);
    strlist_clear(&lists);
    hwloc_bitmap_free(all);
    return cell;
}

/* GPUs go by number, unless the topology does not show them. */
static char *devices_cell(const struct probed_host *host, const struct probed_rank *rank,
                          enum device_role role)
{
    struct strlist names = { 0 };

    ARRAY_FOREACH (const struct device, device, *probed_host_devices(host, role))
        if (hwloc_bitmap_isset(rank->devices[role], (unsigned)device->index) &&
            (role == ROLE_NIC || !device->pci))
            strlist_add(&names, device->name);
    char *cell = names.count ? strlist_join(&names, ",") : fold_numbers(rank->devices[role]);
    strlist_clear(&names);
    return cell;
}

/* Adds whole rows to `cells`. Returns how many ranks it has left out. */
static size_t host_cells_add(const struct probed_host *host, bool folds, struct strlist *cells)
{
    struct rows rows = rows_make(host, folds);
    size_t left_out = 0;

    ARRAY_FOREACH (struct row, row, rows) {
        if (folds && row - rows.items >= MOST_ROWS_OF_HOST)
            left_out += (size_t)row->count;
        else {
            strlist_add(cells, row == rows.items || !folds ? host->node.host : "");
            strlist_take(cells, fold_numbers(row->ranks));
            strlist_take(cells, cpus_cell(row));
            strlist_take(cells, fold_numbers(row->domains));
            strlist_take(cells, devices_cell(host, row->first, ROLE_GPU));
            strlist_take(cells, devices_cell(host, row->first, ROLE_NIC));
            strlist_take(cells, row->first->threads ? xformat("%d", row->first->threads) : xstrdup(""));
            strlist_take(cells, team_cell(row));
        }
        hwloc_bitmap_free(row->ranks);
        hwloc_bitmap_free(row->cpus);
        hwloc_bitmap_free(row->domains);
    }
    free(rows.items);
    return left_out;
}

static bool hosts_agree(const struct probed_host *a, const struct probed_host *b)
{
    bool agree = a->ranks.count == b->ranks.count &&
                 a->node.levels[LEVEL_NUMA].count == b->node.levels[LEVEL_NUMA].count;

    for (size_t i = 0; agree && i < a->ranks.count; i++)
        agree = have_same_resources(a->ranks.items[i], b->ranks.items[i]) &&
                hwloc_bitmap_isequal(a->ranks.items[i]->cpus, b->ranks.items[i]->cpus);
    return agree;
}

/* Of the columns after the GPUs', it shows those that hold something. */
static void cells_write(const struct strlist *cells, FILE *out)
{
    static const char *const headings[COLUMN_COUNT] = { "Host", "Ranks", "CPUs",    "NUMA",
                                                        "GPUs", "NICs",  "Threads", "Their CPUs" };
    struct document document = { 0 };
    struct table *table = document_table(&document, NULL);
    bool is_shown[COLUMN_COUNT] = { [COLUMN_GPUS] = true };

    for (size_t i = 0; i < cells->count; i++)
        is_shown[i % COLUMN_COUNT] |= *cells->items[i] != '\0';
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (is_shown[column])
            table_add_column(table, headings[column], ALIGN_LEFT);
    for (size_t i = 0; i < cells->count; i++)
        if (is_shown[i % COLUMN_COUNT])
            table_add_cell(table, "%s",
                           *cells->items[i] || i % COLUMN_COUNT == COLUMN_HOST ? cells->items[i] : "-");
    document_write(&document, DOCUMENT_TEXT, out);
    document_clear(&document);
}

void rank_table_write(const struct probe *probe, bool in_full, FILE *out)
{
    const bool folds = !in_full && probe->ranks.count > MOST_UNFOLDED_RANKS;
    ARRAY_OF(struct pattern) patterns = { 0 };
    struct strlist cells = { 0 };
    size_t left_out = 0;

    ARRAY_FOREACH (const struct probed_host, host, probe->hosts) {
        size_t at = folds ? 0 : patterns.count;

        while (at < patterns.count && !hosts_agree(patterns.items[at].host, host))
            at++;
        if (at < patterns.count)
            strlist_add(&patterns.items[at].others, host->node.host);
        else if (folds && cells.count / COLUMN_COUNT + patterns.count >= MOST_ROWS)
            left_out += host->ranks.count;
        else {
            ARRAY_APPEND(patterns)->host = host;
            left_out += host_cells_add(host, folds, &cells);
        }
    }
    cells_write(&cells, out);
    ARRAY_FOREACH (struct pattern, pattern, patterns) {
        char *others = fold_hosts(&pattern->others);

        if (*others)
            prose_print(out, 4, "  The same as on %s: %s", pattern->host->node.host, others);
        free(others);
        strlist_clear(&pattern->others);
    }
    if (left_out)
        fprintf(out, "  --all shows %zu more rank%s.\n", left_out, plural(left_out));
    free(patterns.items);
    strlist_clear(&cells);
}

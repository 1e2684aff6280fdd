#include "tuner/render/profile/profile.h"

#include "tuner/format/chart_axis.h"

#include <stdlib.h>

/* Something to show, by its time. */
struct row {
    double seconds;
    size_t order; /* breaks ties */
    const void *item;
    const struct profile_call *call; /* of a bin */
};

struct sheet {
    const struct profile *profile;
    size_t most_rows;
    struct document *document;
    ARRAY_OF(struct row) rows;
};

static void row_add(struct sheet *sheet, double seconds, const void *item, const struct profile_call *call)
{
    const struct row row = { seconds, sheet->rows.count, item, call };

    *ARRAY_APPEND(sheet->rows) = row;
}

static int by_time(const void *first, const void *second)
{
    const struct row *a = first, *b = second;

    return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1)
                                    : (a->order > b->order) - (a->order < b->order);
}

/* Keeps the longest rows, and starts their table unless there are none. Headings end in NULL; those that
 * start with '>' stand over numbers. */
static struct table *table_start(struct sheet *sheet, const char *caption, const char *const *headings)
{
    if (!sheet->rows.count)
        return NULL;
    char *full = sheet->rows.count > sheet->most_rows
                     ? xformat("%s (the longest %zu of %zu)", caption, sheet->most_rows, sheet->rows.count)
                     : xstrdup(caption);
    struct table *table = document_table(sheet->document, full);

    qsort(sheet->rows.items, sheet->rows.count, sizeof *sheet->rows.items, by_time);
    if (sheet->rows.count > sheet->most_rows)
        sheet->rows.count = sheet->most_rows;
    for (; *headings; headings++)
        table_add_column(table, *headings + (**headings == '>'),
                         **headings == '>' ? ALIGN_RIGHT : ALIGN_LEFT);
    free(full);
    return table;
}
#define TABLE_START(sheet, caption, ...)                                                                     \
    table_start(sheet, caption, (const char *const[]){ __VA_ARGS__, NULL })

static void time_add(struct table *table, double seconds)
{
    table_add_cell(table, "%s", quantity_format(QUANTITY_TIME, seconds * 1e6).text);
}

static void share_add(struct table *table, double part, double whole)
{
    table_add_cell(table, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

/* The cells under COST_HEADINGS. */
#define COST_HEADINGS ">Count", ">Time", ">Of the run"
static void cost_add(const struct sheet *sheet, struct table *table, double count, double seconds)
{
    table_add_cell(table, "%.0f", count);
    time_add(table, seconds);
    share_add(table, seconds, sheet->profile->elapsed_s * sheet->profile->ranks);
}

static void efficiency_add(struct sheet *sheet)
{
    const struct efficiency *efficiency = &sheet->profile->efficiency;
    const struct {
        const char *name;
        double value;
        const char *meaning;
    } figures[] = {
        { "Parallel efficiency", efficiency->parallel, "mean useful time / elapsed time" },
        { "Communication efficiency", efficiency->communication, "greatest useful time / elapsed time" },
        { "Load balance", efficiency->load_balance, "mean / greatest useful time" },
        { "Load balance within nodes", efficiency->load_balance_in, "the busiest node's mean / greatest" },
        { "Load balance between nodes", efficiency->load_balance_out, "mean / the busiest node's mean" },
    };
    struct table *table = document_table(sheet->document, "Efficiency, with useful time as time outside MPI");

    table_add_column(table, "Figure", ALIGN_LEFT);
    table_add_column(table, "Value", ALIGN_RIGHT);
    table_add_column(table, "Meaning", ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        table_add_cell(table, "%s", figures[i].name);
        table_add_cell(table, "%.2f", figures[i].value);
        table_add_cell(table, "%s", figures[i].meaning);
    }
}

static void calls_add(struct sheet *sheet)
{
    const bool has_waiting = sheet->profile->has_waiting;

    ARRAY_FOREACH (const struct profile_call, call, sheet->profile->calls)
        if (call->count > 0)
            row_add(sheet, call->seconds, call, NULL);
    struct table *table = TABLE_START(sheet, "Calls, summed over ranks", "Call", COST_HEADINGS,
                                      has_waiting ? ">Waiting" : NULL);
    ARRAY_FOREACH (const struct row, row, sheet->rows) {
        const struct profile_call *call = row->item;

        table_add_cell(table, "%s", call->name);
        cost_add(sheet, table, call->count, call->seconds);
        if (has_waiting && call->kind == CALL_COLLECTIVE)
            time_add(table, call->waiting_s);
        else if (has_waiting)
            table_add_cell(table, "-");
    }
}

static void bins_add(struct sheet *sheet)
{
    ARRAY_FOREACH (const struct profile_call, call, sheet->profile->calls)
        ARRAY_FOREACH (const struct profile_bin, bin, call->bins)
            row_add(sheet, bin->seconds, bin, call);
    struct table *table =
        TABLE_START(sheet, "By message and communicator size", "Call", ">Up to", ">Ranks", COST_HEADINGS);
    ARRAY_FOREACH (const struct row, row, sheet->rows) {
        const struct profile_bin *bin = row->item;

        table_add_cell(table, "%s", row->call->name);
        table_add_cell(table, "%s", bytes_format(bin->max_bytes).text);
        if (bin->ranks)
            table_add_cell(table, "%d", bin->ranks);
        else
            table_add_cell(table, "-");
        cost_add(sheet, table, bin->count, bin->seconds);
    }
}

static void sites_add(struct sheet *sheet)
{
    ARRAY_FOREACH (const struct profile_site, site, sheet->profile->sites)
        row_add(sheet, site->seconds, site, NULL);
    struct table *table = TABLE_START(sheet, "Call sites", "Call", COST_HEADINGS, "From");
    ARRAY_FOREACH (const struct row, row, sheet->rows) {
        const struct profile_site *site = row->item;

        table_add_cell(table, "%s", site->call);
        cost_add(sheet, table, site->count, site->seconds);
        table_add_cell(table, "%s", site->place);
    }
}

static void late_add(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    double total_s = 0;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank) {
        total_s += rank->late_s;
        if (rank->late_s > 0)
            row_add(sheet, rank->late_s, rank, NULL);
    }
    struct table *table =
        TABLE_START(sheet, "Late ranks at collectives", ">Rank", ">Others waited", ">Of all waiting", "Host");
    ARRAY_FOREACH (const struct row, row, sheet->rows) {
        const struct profile_rank *rank = row->item;

        table_add_cell(table, "%td", rank - profile->per_rank.items);
        time_add(table, rank->late_s);
        share_add(table, rank->late_s, total_s);
        table_add_cell(table, "%s", profile->hosts.items[rank->node]);
    }
}

static void blocked_add(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;

    ARRAY_FOREACH (const struct profile_blocked, blocked, profile->blocked)
        row_add(sheet, blocked->seconds, blocked, NULL);
    struct table *table = TABLE_START(sheet, "Blocked in receives and waits", ">Rank", ">On peer", ">Time",
                                      ">Of the run", "Peer's host");
    ARRAY_FOREACH (const struct row, row, sheet->rows) {
        const struct profile_blocked *blocked = row->item;

        table_add_cell(table, "%d", blocked->rank);
        table_add_cell(table, "%d", blocked->peer);
        time_add(table, blocked->seconds);
        share_add(table, blocked->seconds, profile->elapsed_s);
        table_add_cell(table, "%s", profile->hosts.items[profile->per_rank.items[blocked->peer].node]);
    }
}

static void crossing_add(struct sheet *sheet)
{
    const struct crossing crossing = profile_judge(sheet->profile).crossing;

    if (sheet->profile->nodes > 1 && crossing.bytes > 0)
        document_paragraph(
            sheet->document,
            "Of the bytes sent from rank to rank, %.0f%% cross nodes now; %.0f%% would under a block "
            "distribution, and %.0f%% under a cyclic one.",
            100 * crossing.now, 100 * crossing.block, 100 * crossing.cyclic);
}

void profile_add_tables(const struct profile *profile, size_t most_rows, struct document *document)
{
    static void (*const parts[])(struct sheet *) = { efficiency_add, calls_add,   bins_add,    sites_add,
                                                     late_add,       blocked_add, crossing_add };

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct sheet sheet = { .profile = profile, .most_rows = most_rows, .document = document };

        parts[i](&sheet);
        free(sheet.rows.items);
    }
}

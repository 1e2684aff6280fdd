/* Where the ranks ran: a grid of hosts and CPUs for each placement that the sweep saw. */
#include "tuner/render/report/report_parts.h"

#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HOSTS_SHOWN = 16, MOST_CPUS = 4096 };

/* The ranks that may run on each CPU of one host. NULL for none. */
struct host_use {
    hwloc_bitmap_t ranks[MOST_CPUS];
};

/* Adds a row for each host shown, and returns the number of ranks on those. */
static size_t uses_read(const struct strlist *ranks, struct strlist *hosts, struct host_use *uses)
{
    hwloc_bitmap_t cpus = checked(hwloc_bitmap_alloc());
    size_t shown = 0;

    for (unsigned rank = 0; rank < ranks->count; rank++) {
        const char *line = ranks->items[rank], *space = strrchr(line, ' ');

        if (!space || hwloc_bitmap_list_sscanf(cpus, space + 1))
            continue;
        char *host = xstrndup(line, (size_t)(space - line));
        if (hosts->count < MOST_HOSTS_SHOWN || strlist_contains(hosts, host)) {
            hwloc_bitmap_t *use = uses[results_intern(hosts, host)].ranks;

            for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0 && cpu < MOST_CPUS;) {
                use[cpu] = use[cpu] ? use[cpu] : checked(hwloc_bitmap_alloc());
                hwloc_bitmap_set(use[cpu], rank);
            }
            shown++;
        }
        free(host);
    }
    hwloc_bitmap_free(cpus);
    return shown;
}

static bool cpus_are_alike(const struct host_use *uses, size_t hosts, int a, int b)
{
    for (const struct host_use *use = uses; use < uses + hosts; use++)
        if (use->ranks[a] && use->ranks[b] ? !hwloc_bitmap_isequal(use->ranks[a], use->ranks[b])
                                           : use->ranks[a] != use->ranks[b])
            return false;
    return true;
}

/* Adds a column for the CPUs from `first` to `last`, unless no rank ran there. */
static void column_add(struct heatmap *map, const struct host_use *uses, int first, int last)
{
    const size_t before = map->tiles.count;

    for (size_t host = 0; host < map->rows.count; host++) {
        hwloc_const_bitmap_t ranks = uses[host].ranks[first];
        char *list = NULL;

        if (ranks && hwloc_bitmap_list_asprintf(&list, ranks) >= 0)
            *ARRAY_APPEND(map->tiles) = (struct heat_tile){
                .row = host,
                .column = map->columns.count,
                .value = hwloc_bitmap_first(ranks),
                .label = list,
                .detail = xformat(hwloc_bitmap_weight(ranks) > 1 ? "shared by ranks %s" : "rank %s", list),
            };
    }
    if (map->tiles.count > before)
        strlist_take(&map->columns,
                     first == last ? xformat("CPU %d", first) : xformat("CPU %d-%d", first, last));
}

/* Frees `name`. */
static void placement_draw(struct canvas *canvas, const struct launch *launch, char *name,
                           const char *settings)
{
    const int rank_count = shape_ranks(&canvas->advice->target->shape);
    struct host_use *uses = xcalloc(MOST_HOSTS_SHOWN, sizeof *uses);
    struct heatmap map = { .scale = HEAT_LINEAR, .quantity = QUANTITY_COUNT, .column_title = "" };
    const size_t shown = uses_read(&launch->ranks, &map.rows, uses);
    char *key = shown < (size_t)rank_count ? xformat("Shaded by rank; %zu of %d are shown", shown, rank_count)
                                           : xstrdup("Shaded by rank");

    for (int first = 0, last = 0; first < MOST_CPUS; first = ++last) {
        while (last + 1 < MOST_CPUS && cpus_are_alike(uses, map.rows.count, first, last + 1))
            last++;
        column_add(&map, uses, first, last);
    }
    for (size_t host = 0; host < map.rows.count; host++)
        for (int cpu = 0; cpu < MOST_CPUS; cpu++)
            hwloc_bitmap_free(uses[host].ranks[cpu]);
    map.key_title = key;
    canvas_add_heatmap(canvas, &map, name, xformat("Ranks under %s", settings));
    free(key);
    free(uses);
}

/* Few launches list their ranks, so another with the same placement may have to speak for a candidate. */
static const struct launch *launch_with_ranks(const struct target *target, size_t candidate)
{
    uint64_t placement = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate == candidate && status_is_usable(launch->status)) {
            if (launch->ranks.count)
                return launch;
            placement = launch->placement;
        }
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (placement && launch->placement == placement && launch->ranks.count)
            return launch;
    return NULL;
}

void part_write_placement(struct canvas *canvas)
{
    const struct target *target = canvas->advice->target;
    const struct launch *plain = launch_with_ranks(target, DEFAULT_CANDIDATE),
                        *advised = launch_with_ranks(target, canvas->advice->candidate);
    struct strlist seen = { 0 };
    int others = 0;

    fputs("<div class=\"maps\">\n", canvas->out);
    if (plain) {
        placement_draw(canvas, plain, xstrdup("ranks default"), "the default");
        strlist_take(&seen, strlist_join(&plain->ranks, "\n"));
    }
    if (advised && canvas->advice->candidate != DEFAULT_CANDIDATE) {
        placement_draw(canvas, advised, xstrdup("ranks advice"), "the advice");
        strlist_take(&seen, strlist_join(&advised->ranks, "\n"));
    }
    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (!launch->ranks.count || !status_is_usable(launch->status) || canvas->is_full)
            continue;
        char *places = strlist_join(&launch->ranks, "\n"),
             *label = candidate_summary(&target->candidates.items[launch->candidate]);

        if (!strlist_contains(&seen, places))
            placement_draw(canvas, launch, xformat("ranks other%d", ++others), label);
        strlist_take(&seen, places);
        free(label);
    }
    fputs("</div>\n", canvas->out);
    strlist_clear(&seen);
}

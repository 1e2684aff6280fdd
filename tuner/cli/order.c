/* A stored rank order names nodes by number, since their names differ from job to job. This puts in the
 * names. */
#include "tuner/batch/allocation.h"
#include "tuner/cli/command.h"
#include "tuner/launcher/launcher.h"
#include "tuner/topology/rank_order.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct order_config {
    int ranks;
};

static const struct option_spec options[] = {
    OPTION_VALUE(struct order_config, ranks, "first", "N", option_count,
                 "list only so many ranks, for a launcher that repeats its list"),
    { 0 },
};

static int hosts_write(const struct rank_order *order, FILE *out, struct error *err)
{
    struct allocation allocation = { 0 };
    int rc = allocation_discover(&allocation, err);

    if (!rc && allocation.hosts.count < (size_t)order->nodes)
        rc = fail_input(err,
                        "the rank order is for %d nodes, and %zu %s at hand; run this in a job of that size",
                        order->nodes, allocation.hosts.count, allocation.hosts.count == 1 ? "is" : "are");
    for (size_t rank = 0; !rc && rank < order->ranks.count; rank++)
        fprintf(out, "%s\n", allocation.hosts.items[order->ranks.items[rank].node]);
    allocation_clear(&allocation);
    return rc;
}

/* The file has no name, so nothing is left of it however the launcher ends. The caller frees its path. */
static char *host_file_make(const struct rank_order *order, struct error *err)
{
    FILE *file = tmpfile();
    int inherited = -1;

    if (!file || (!hosts_write(order, file, err) && (fflush(file) || (inherited = dup(fileno(file))) < 0)))
        fail_errno(err, "cannot write a host file");
    if (file)
        fclose(file);
    return inherited < 0 ? NULL : xformat("/proc/%d/fd/%d", getpid(), inherited);
}

static char *node_numbers(const struct rank_order *order)
{
    struct text text;
    FILE *out = text_open(&text);

    ARRAY_FOREACH (const struct rank_place, place, order->ranks)
        fprintf(out, "%s%d", place == order->ranks.items ? "" : ",", place->node);
    return text_close(&text);
}

/* Only the first placeholder is ours: the program's arguments follow. Returns only on failure. */
static int launcher_exec(const struct rank_order *order, const struct strlist *line, struct error *err)
{
    for (char **word = line->items; *word; word++) {
        const char *hosts = strstr(*word, ORDER_HOSTS), *mark = hosts ? hosts : strstr(*word, ORDER_NODES);

        if (!mark)
            continue;
        char *value = hosts ? host_file_make(order, err) : node_numbers(order), *given = *word;

        if (!value)
            return -1;
        *word = xformat("%.*s%s%s", (int)(mark - given), given, value, strchr(mark, '}') + 1);
        free(given);
        free(value);
        execvp(line->items[0], line->items);
        return fail_input(err, "cannot run %s: %s", line->items[0], strerror(errno));
    }
    return fail_input(err, "the launch line has neither " ORDER_HOSTS ", for a host file, nor " ORDER_NODES
                           ", for a list of node numbers");
}

static int order_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct order_config *config = given;
    struct rank_order order = { 0 };
    int rc = rank_order_load(&order, err);

    if (config->ranks && (size_t)config->ranks < order.ranks.count)
        order.ranks.count = (size_t)config->ranks;
    if (!rc)
        rc = operands->count ? launcher_exec(&order, operands, err) : hosts_write(&order, stdout, err);
    rank_order_clear(&order);
    return rc;
}

const struct command order_command = {
    { .name = "mpituner order",
      .usage = "[OPTIONS] [-- LAUNCH LINE]",
      .summary = "Print this job's host file for an advised rank order, or launch with it.",
      .example = "mpituner order -- srun -n 256 -m arbitrary -w {hosts} ./program",
      .options = options,
      .runs_program = true },
    sizeof(struct order_config),
    0,
    SIZE_MAX,
    .run = order_run,
};

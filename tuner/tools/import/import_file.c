/* Reading one log, and settling the shape that each of its tables ran on. */
#include "tuner/tools/import/import_known.h"

#include "common/file.h"
#include "tuner/format/rows.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LOG_LINES = 1000000 };

/* A count that is neither given nor follows from the log stays 0. */
static struct shape job_shape(const struct import_request *request, int launched)
{
    struct shape shape = { request->nodes, request->ranks_per_node, 1, 0 };

    if (launched && shape.nodes && !shape.ranks_per_node && launched % shape.nodes == 0)
        shape.ranks_per_node = launched / shape.nodes;
    if (launched && shape.ranks_per_node && !shape.nodes && launched % shape.ranks_per_node == 0)
        shape.nodes = launched / shape.ranks_per_node;
    return shape;
}

static int table_place(struct log *log, struct log_table *table, const struct import_request *request,
                       struct error *err)
{
    const int launched = table->ranks + table->idle_ranks;
    struct shape shape = job_shape(request, launched);

    if (!table->ranks && (!shape.nodes || !shape.ranks_per_node))
        return fail_input(err,
                          "line %zu: OSU does not print how many ranks ran %s; give --nodes and "
                          "--ranks-per-node",
                          table->line, table->benchmark);
    if (!shape.nodes && !shape.ranks_per_node)
        return fail_input(err,
                          "line %zu: the log does not say on how many nodes the %d ranks of %s ran; give "
                          "--nodes or --ranks-per-node",
                          table->line, table->ranks, table->benchmark);
    if (shape.nodes == 1 && shape.ranks_per_node == launched) /* any part of the job is on that node too */
        shape.ranks_per_node = table->ranks;
    const long long ranks = (long long)shape.nodes * shape.ranks_per_node;
    if (table->ranks && ranks != table->ranks)
        log_note(log, table->line,
                 "%s ran on %d rank%s, which the options do not describe; import the log again with the "
                 "--nodes and --ranks-per-node of just those",
                 table->benchmark, table->ranks, plural((size_t)table->ranks));
    else if (ranks < table->least_ranks)
        log_note(log, table->line, "%s ran on at least %d ranks, and the options give %lld", table->benchmark,
                 table->least_ranks, ranks);
    else if (ranks > MOST_RANKS)
        return fail_input(err, "%lld ranks are more than the limit of %d", ranks, MOST_RANKS);
    else
        table->shape = shape;
    return 0;
}

static int tables_place(struct log *log, const struct import_request *request, struct error *err)
{
    bool holds_results = false;

    ARRAY_FOREACH (struct log_table, table, log->tables) {
        if (table->rows.count && table_place(log, table, request, err))
            return -1;
        ARRAY_FOREACH (const struct log_row, row, table->rows)
            holds_results |= table->shape.nodes && row->status != STATUS_SKIPPED;
    }
    log_tidy_notes(log);
    tables_mark(log, request);
    ARRAY_FOREACH (struct log_table, table, log->tables) {
        if (!table->shape.nodes)
            table->rows.count = 0;
        if (table->is_pair)
            strlist_add(&table->parameters,
                        table->shape.nodes == 1 ? "locality=intra-node" : "locality=inter-node");
        strlist_sort(&table->parameters);
    }
    return holds_results ? 0 : fail_input(err, "no results of OSU or IMB that can be imported");
}

int imported_file_read(const char *path, const struct import_request *request, struct imported_file *file,
                       struct error *err)
{
    char *text = file_read_text(path, MOST_LOG_BYTES, err);

    *file = (struct imported_file){ .path = path };
    if (!text)
        return -1;
    int rc = lines_check(text, MOST_LOG_LINES, err);
    if (!rc) {
        file->log = log_parse(text, path);
        rc = tables_place(&file->log, request, err);
    }
    free(text);
    return rc ? fail_within(err, "%s", path) : 0;
}

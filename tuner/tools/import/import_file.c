/* Reading one log, and settling the shape that each of its tables ran on. */
#include "tuner/tools/import/import_known.h"

#include "common/file.h"
#include "tuner/format/prose.h"
#include "tuner/format/rows.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LOG_LINES = 1000000 };

/* A count that is neither given nor follows from the log stays 0. */
static struct shape job_shape(const struct import_request *request, int launched)
{
    struct shape shape = { request->nodes, request->ranks_per_node, 1, 0, BUFFERS_HOST };

    if (launched && shape.nodes && !shape.ranks_per_node && launched % shape.nodes == 0)
        shape.ranks_per_node = launched / shape.nodes;
    if (launched && shape.ranks_per_node && !shape.nodes && launched % shape.ranks_per_node == 0)
        shape.nodes = launched / shape.ranks_per_node;
    return shape;
}

static int table_place(struct log *log, struct log_table *table, const struct import_request *request,
                       struct error *err)
{
    /* They are, unless it was given -p. */
    if (!table->ranks && table->pairs && !request->nodes != !request->ranks_per_node) {
        char *assumption = xformat(
            "all ranks are taken to be paired, so \"pairs: %d\" means %d ranks; if more ran, give both "
            "--nodes and --ranks-per-node",
            table->pairs, 2 * table->pairs);

        table->ranks = 2 * table->pairs;
        strlist_add_once(&log->assumptions, assumption);
        free(assumption);
    }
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

static int shape_check(const struct log_table *table, const struct import_request *request, struct error *err)
{
    if ((request->nodes && request->nodes != table->shape.nodes) ||
        (request->ranks_per_node && request->ranks_per_node != table->shape.ranks_per_node))
        return fail_input(err, "line %zu: it ran on %s; leave out --nodes and --ranks-per-node", table->line,
                          shape_format(&table->shape).text);
    return 0;
}

struct import_request request_for_log(const struct import_request *request, const struct log *log)
{
    struct import_request own = *request;

    own.mpi = log->mpi && same_text(request->mpi, UNNAMED_LIBRARY) ? log->mpi : request->mpi;
    return own;
}

static int tables_place(struct log *log, const struct import_request *request, struct error *err)
{
    bool holds_results = false;

    ARRAY_FOREACH (struct log_table, table, log->tables) {
        if (log->library ? shape_check(table, request, err)
                         : table->rows.count && table_place(log, table, request, err))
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
    return holds_results ? 0
                         : fail_input(err, "no results of %s that can be imported",
                                      log->library ? "mpituner-bench" : "OSU or IMB");
}

static bool text_is_our_table(const char *text)
{
    return starts_with(text, "# mpituner-bench ") || strstr(text, "\n# mpituner-bench ");
}

bool file_is_of_bench(const char *path)
{
    struct error unreadable;
    char *text = file_read_text(path, MOST_LOG_BYTES, &unreadable);
    const bool is_ours = text && (text_holds_records(text) || text_is_our_table(text));

    free(text);
    return is_ours;
}

int imported_file_read(const char *path, const struct import_request *request, struct imported_file *file,
                       struct error *err)
{
    char *text = file_read_text(path, MOST_LOG_BYTES, err);

    *file = (struct imported_file){ .path = path };
    if (!text)
        return -1;
    int rc = lines_check(text, MOST_LOG_LINES, err);
    if (!rc && text_holds_records(text))
        rc = records_parse(text, &file->log, err);
    else if (!rc && text_is_our_table(text))
        rc = fail_input(err, "this table of mpituner-bench is rounded for people; run it with -o "
                             "times.jsonl, and name that file");
    else if (!rc)
        file->log = log_parse(text, path);
    const struct import_request own = request_for_log(request, &file->log);

    rc = rc ? rc : tables_place(&file->log, &own, err);
    free(text);
    return rc ? fail_within(err, "%s", path) : 0;
}

void imported_file_print_notes(const struct imported_file *file, FILE *out)
{
    char *path = prose_flatten(xstrdup(file->path));

    ARRAY_FOREACH (const struct log_note, note, file->log.notes)
        if (note->first_line == note->last_line)
            fprintf(out, "%s: line %zu: passed over: %s\n", path, note->first_line, note->reason);
        else
            fprintf(out, "%s: lines %zu to %zu: passed over: %s\n", path, note->first_line, note->last_line,
                    note->reason);
    for (size_t i = 0; i < file->log.assumptions.count; i++)
        fprintf(out, "%s: note: %s\n", path, file->log.assumptions.items[i]);
    free(path);
}

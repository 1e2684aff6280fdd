#include "tuner/cli/command.h"
#include "tuner/model/tunables.h"

#include <stdlib.h>

struct variables_config {
    enum document_format format;
};

static const char *const format_names[] = { DOCUMENT_FORMAT_NAMES, NULL };

static const struct option_spec options[] = {
    OPTION_FORMAT_AMONG(struct variables_config, format_names, "text"),
    { 0 },
};

static char *tried_describe(const struct tunable *row)
{
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%s%s", row->values ? row->values : "", row->values && *row->ends ? "; " : "");
    if (*row->ends)
        fprintf(out, "searched from %s%s to %s%s", row->ends[0], row->may_fall ? "" : " (+)", row->ends[1],
                row->is_split ? ", within and between nodes apart" : "");
    if (row->companion.name)
        fprintf(out, ", with %s=%s", row->companion.name, row->companion.value);
    fputs(row->is_long_shot ? " (*)" : "", out);
    return text_close(&text);
}

static void row_add(const struct tunable *row, struct table *table)
{
    static const char *const reaches[] = { [REACH_EVERYWHERE] = "within and between nodes",
                                           [REACH_WITHIN_NODE] = "within a node",
                                           [REACH_BETWEEN_NODES] = "between nodes",
                                           [REACH_PROGRAM] = "on the whole program" };
    static const char *const devices[] = { [NEEDS_NO_DEVICE] = "",
                                           [NEEDS_XPMEM] = ", with XPMEM",
                                           [NEEDS_TWO_ADAPTERS] = ", with two adapters",
                                           [NEEDS_GPU_BUFFERS] = ", with GPU buffers",
                                           [NEEDS_CUDA_BUFFERS] = ", with CUDA buffers" };
    static const char *const costs[] = {
        [COST_NONE] = "none", [COST_PER_RANK] = "fixed", [COST_PER_PEER] = "grows with ranks"
    };

    table_add_cell(table, "%s", row->name);
    table_add_cell(table, "%s%s%s", row->since, row->before ? ", before " : "",
                   row->before ? row->before : "");
    table_add_cell(table, "%s%s", reaches[row->reach], devices[row->requirement]);
    table_take_cell(table, tried_describe(row));
    table_add_cell(table, "%s", costs[row->cost]);
    table_add_cell(table, "%s", row->meaning);
}

static int variables_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct variables_config *config = given;
    struct document document = { 0 };
    struct table *table = NULL;

    (void)operands;
    (void)err;
    for (const struct tunable *row = tunables; row->name; row++) {
        if (!table || row[-1].layer != row->layer) {
            char *caption = xformat("%s. A variable counts as applied if %s", layer_facts[row->layer].name,
                                    layer_facts[row->layer].read_back);

            table = document_table(&document, caption);
            TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Variable", "From version", "Acts", "Values tried",
                              "Memory of a rank", "What it sets");
            free(caption);
        }
        row_add(row, table);
    }
    document_paragraph(&document, "(*) On one node with host buffers and no application, only if the plan "
                                  "has \"vary\": {\"env\": \"all\"}.");
    document_paragraph(&document, "(+) Below the value in force only if the plan has an application.");
    document_write(&document, config->format, stdout);
    document_clear(&document);
    return EXIT_DONE;
}

const struct command variables_command = {
    { .name = "mpituner variables",
      .usage = "[OPTIONS]",
      .summary = "List the variables that a sweep tries, and what each does.",
      .example = "mpituner variables --format csv",
      .options = options },
    sizeof(struct variables_config),
    0,
    0,
    .run = variables_run,
};

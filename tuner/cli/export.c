#include "tuner/render/export.h"
#include "tuner/cli/command.h"
#include "tuner/store/directory.h"

struct export_config {
    enum export_format format;
};

static const char *const format_names[] = { "csv", "json", NULL };

static const struct option_spec options[] = {
    OPTION_FORMAT_AMONG(struct export_config, format_names, "csv"),
    { 0 },
};

static int export_run(const void *config, const struct strlist *operands, struct error *err)
{
    struct results *results = sweep_directory_read(operands->items[0], err);

    if (!results)
        return -1;
    export_write(results, ((const struct export_config *)config)->format, stdout);
    results_destroy(results);
    return EXIT_DONE;
}

const struct command export_command = {
    { .name = "mpituner export",
      .usage = "DIR [OPTIONS]",
      .summary = "Print every timing of a sweep as CSV or JSON.",
      .example = "mpituner export results/node > timings.csv",
      .options = options },
    sizeof(struct export_config),
    1,
    1,
    .run = export_run,
};

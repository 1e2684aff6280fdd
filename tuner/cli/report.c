#include "tuner/render/report.h"
#include "common/file.h"
#include "tuner/cli/command.h"
#include "tuner/render/profile.h"
#include "tuner/store/directory.h"

#include <stdlib.h>
#include <sys/stat.h>

struct report_config {
    const char *output;
    const char *svg_directory;
    const char *mpi;
    const char *tuning_path;
    int nodes;
    int ranks_per_node;
};

static const struct option_spec options[] = {
    { .name = "output",
      .letter = 'o',
      .value_name = "FILE",
      .parse = option_text,
      .offset = offsetof(struct report_config, output),
      .help = "write the page here, or with - to standard output; without this or --svg, report.html" },
    { .name = "svg",
      .value_name = "DIR",
      .parse = option_text,
      .offset = offsetof(struct report_config, svg_directory),
      .help = "write each chart as an SVG file into this directory" },
    { .name = "mpi",
      .value_name = "NAME",
      .parse = option_text,
      .offset = offsetof(struct report_config, mpi),
      .help = "only for this library" },
    { .name = "nodes",
      .value_name = "N",
      .parse = option_count,
      .offset = offsetof(struct report_config, nodes),
      .help = "only for this many nodes" },
    { .name = "ranks-per-node",
      .value_name = "N",
      .parse = option_count,
      .offset = offsetof(struct report_config, ranks_per_node),
      .help = "only for this many ranks on each node" },
    { .name = "tuning-path",
      .value_name = "DIR",
      .parse = option_text,
      .offset = offsetof(struct report_config, tuning_path),
      .help = "where readers find the tuning files, which `recommend --tuning-dir` copies" },
    { 0 },
};

static int output_check(const char *path, struct error *err)
{
    if (path && !same_text(path, "-") && file_check_replaceable(path, err))
        return fail_input(err, "%s, or - for standard output", err->text);
    return 0;
}

/* Frees `page`. */
static int page_save(char *page, const char *path, struct error *err)
{
    int rc = 0;

    if (same_text(path, "-"))
        fputs(page, stdout);
    else if (!(rc = file_replace(path, page, err)))
        fprintf(stderr, "Wrote %s\n", path);
    free(page);
    return rc;
}

static int page_write(const struct selection *selection, const char *path, struct error *err)
{
    struct text text;
    char *left_out = report_write(selection, REPORT_ROOM_BYTES, text_open(&text));
    const int rc = page_save(text_close(&text), path, err);

    if (left_out && !rc)
        fprintf(stderr, "%s\n", left_out);
    free(left_out);
    return rc;
}

static bool is_plain_file(const char *path)
{
    struct stat status;

    return !stat(path, &status) && S_ISREG(status.st_mode);
}

static int profile_report(const struct report_config *config, const char *path, const char *output,
                          struct error *err)
{
    if (config->mpi || config->nodes || config->ranks_per_node || config->tuning_path)
        return fail_input(err, "the report of a profile takes only --output and --svg");
    struct profile *profile = profile_load(path, err);
    struct text text;
    int rc = profile ? 0 : -1;

    if (!rc && config->svg_directory &&
        (directory_create(config->svg_directory, err) ||
         profile_write_svg_files(profile, config->svg_directory, err)))
        rc = -1;
    if (!rc && output) {
        profile_write_page(profile, text_open(&text));
        rc = page_save(text_close(&text), output, err);
    }
    profile_destroy(profile);
    return rc;
}

static int report_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct report_config *config = given;
    const struct wanted wanted = { config->mpi,
                                   { config->nodes ? config->nodes : ANY_COUNT,
                                     config->ranks_per_node ? config->ranks_per_node : ANY_COUNT, ANY_COUNT,
                                     ANY_COUNT } };
    const char *output = config->output || config->svg_directory ? config->output : "report.html";

    if (output_check(output, err))
        return -1;
    if (is_plain_file(operands->items[0]))
        return profile_report(config, operands->items[0], output, err);
    struct results *results = sweep_directory_read(operands->items[0], err);
    struct selection selection = { 0 };
    int rc = -1;

    if (!results)
        goto done;
    if (!results_hold_timings(results)) {
        fail(err, "%s holds no timings yet; `mpituner status` tells how far its sweep is",
             operands->items[0]);
        goto done;
    }
    if (selection_make(results, &wanted, &selection, err))
        goto done;
    if (selection.advice.items->is_nearest) {
        fail_input(err, "that shape was not measured; the nearest is %s",
                   shape_format(&selection.advice.items->target->shape).text);
        goto done;
    }
    ARRAY_FOREACH (const struct advice, advice, selection.advice)
        if (tuning_files_check(selection.tuning_directory, advice->recipe, err))
            goto done;
    if (config->tuning_path) {
        free(selection.tuning_directory);
        selection.tuning_directory = xstrdup(config->tuning_path);
    }
    if (config->svg_directory && (directory_create(config->svg_directory, err) ||
                                  report_write_svg_files(&selection, config->svg_directory, err)))
        goto done;
    rc = output ? page_write(&selection, output, err) : EXIT_DONE;
done:
    selection_clear(&selection);
    results_destroy(results);
    return rc;
}

const struct command report_command = {
    { .name = "mpituner report",
      .usage = "DIR|PROFILE [OPTIONS]",
      .summary = "Write a sweep's advice and charts, or a profile, as one HTML page, or as SVG files.",
      .example = "mpituner report results/node -o report.html",
      .options = options },
    sizeof(struct report_config),
    1,
    1,
    report_run,
};

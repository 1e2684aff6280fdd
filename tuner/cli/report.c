#include "tuner/render/report/report.h"
#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/cli/command.h"
#include "tuner/cli/excerpt.h"
#include "tuner/render/profile/profile.h"
#include "tuner/tools/import/import.h"

#include <stdlib.h>
#include <sys/stat.h>

struct report_config {
    const char *output;
    const char *svg_directory;
    const char *title, *tuning_path;
    struct wanted wanted;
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
    OPTION_TITLE(struct report_config),
    EXCERPT_OPTIONS(struct report_config),
    OPTION_TUNING_PATH(struct report_config),
    { 0 },
};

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

static int sweep_report(const struct report_config *config, const struct strlist *paths, const char *output,
                        struct error *err)
{
    struct results *results = results_open(paths, err);
    struct selection selection = { 0 };
    struct chart_files charts = { 0 };
    struct text text;

    if (!results)
        return -1;
    int rc = results_hold_timings(results)
                 ? excerpt_make_for_page(results, &config->wanted, config->tuning_path, &selection, err)
                 : fail(err, "%s holds no timings yet; `mpituner status` tells how far its sweep is",
                        paths->items[0]);
    if (!rc && config->svg_directory) {
        report_draw_files(&selection, &charts);
        rc = chart_files_save(&charts, config->svg_directory, err);
    }
    if (!rc && output) {
        char *left_out = report_write(&selection, config->title, text_open(&text));

        rc = page_save(text_close(&text), output, err);
        if (left_out && !rc)
            fprintf(stderr, "%s\n", left_out);
        free(left_out);
    }
    selection_clear(&selection);
    results_destroy(results);
    return rc;
}

static int profile_report(const struct report_config *config, const char *path, const char *output,
                          struct error *err)
{
    bool selects = config->wanted.mpi || config->wanted.buffers.is_given || config->tuning_path;

    for (enum dimension i = 0; i < DIMENSION_COUNT; i++)
        selects |= config->wanted.counts[i].is_given;
    if (selects)
        return fail_input(err, "the report of a profile takes only --output, --svg and --title");
    struct profile *profile = profile_load(path, err);
    struct chart_files charts = { 0 };
    struct text text;
    int rc = profile ? 0 : -1;

    profile_make_public(profile);
    if (!rc && config->svg_directory) {
        profile_draw_files(profile, &charts);
        rc = chart_files_save(&charts, config->svg_directory, err);
    }
    if (!rc && output) {
        profile_write_page(profile, config->title, text_open(&text));
        rc = page_save(text_close(&text), output, err);
    }
    profile_destroy(profile);
    return rc;
}

static int report_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct report_config *config = given;
    const char *output = config->output || config->svg_directory ? config->output : "report.html";
    struct stat status;

    if (same_text(output, "/dev/stdout"))
        output = "-";
    if (output && !same_text(output, "-") && replacement_check(output, OWN_PAGE, err))
        return -1;
    if (operands->count == 1 && !stat(operands->items[0], &status) && S_ISREG(status.st_mode) &&
        !file_is_of_bench(operands->items[0]))
        return profile_report(config, operands->items[0], output, err);
    return sweep_report(config, operands, output, err);
}

const struct command report_command = {
    { .name = "mpituner report",
      .usage = "DIR|PROFILE|FILE... [OPTIONS]",
      .summary = "Write a sweep's advice and charts, or a profile, as one HTML page, or as SVG files.",
      .example = "mpituner report results/node -o report.html",
      .options = options },
    sizeof(struct report_config),
    1,
    SIZE_MAX,
    .run = report_run,
};

#include "tuner/render/report/report.h"
#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/cli/command.h"
#include "tuner/cli/excerpt.h"
#include "tuner/render/profile/profile.h"
#include "tuner/store/directory.h"

#include <stdlib.h>
#include <sys/stat.h>

struct report_config {
    const char *output;
    const char *svg_directory;
    const char *tuning_path;
    struct excerpt_request excerpt;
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
    EXCERPT_OPTIONS(struct report_config),
    OPTION_TUNING_PATH(struct report_config),
    { 0 },
};

/* Clears `files`. */
static int charts_save(struct chart_files *files, const char *directory, struct error *err)
{
    const int rc = chart_files_save(files, directory, err);

    chart_files_clear(files);
    return rc;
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
    const struct excerpt_request *asked = &config->excerpt;

    if (asked->mpi || asked->nodes || asked->ranks_per_node || asked->threads_per_rank ||
        asked->gpus_plus_one || config->tuning_path)
        return fail_input(err, "the report of a profile takes only --output and --svg");
    struct profile *profile = profile_load(path, err);
    struct chart_files charts = { 0 };
    struct text text;
    int rc = profile ? 0 : -1;

    profile_make_public(profile);
    if (!rc && config->svg_directory) {
        profile_draw_files(profile, &charts);
        rc = charts_save(&charts, config->svg_directory, err);
    }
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
    const char *output = config->output || config->svg_directory ? config->output : "report.html";

    if (same_text(output, "/dev/stdout"))
        output = "-";
    if (output && !same_text(output, "-") && replacement_check(output, OWN_PAGE, err))
        return -1;
    if (is_plain_file(operands->items[0]))
        return profile_report(config, operands->items[0], output, err);
    struct results *results = sweep_directory_read(operands->items[0], err);
    struct excerpt excerpt = { 0 };
    struct chart_files charts = { 0 };
    int rc = -1;

    if (!results)
        goto done;
    if (!results_hold_timings(results)) {
        fail(err, "%s holds no timings yet; `mpituner status` tells how far its sweep is",
             operands->items[0]);
        goto done;
    }
    if (excerpt_make_for_page(results, &config->excerpt, config->tuning_path, &excerpt, err))
        goto done;
    if (config->svg_directory) {
        report_draw_files(&excerpt.selection, &charts);
        if (charts_save(&charts, config->svg_directory, err))
            goto done;
    }
    rc = output ? page_write(&excerpt.selection, output, err) : EXIT_DONE;
done:
    excerpt_clear(&excerpt);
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
    .run = report_run,
};

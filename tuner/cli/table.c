#include "tuner/cli/command.h"
#include "tuner/cli/excerpt.h"
#include "tuner/render/shell.h"
#include "tuner/render/site/site.h"
#include "tuner/tools/import/import.h"

#include <stdlib.h>

extern const struct command table_command;

struct table_config {
    enum document_format format;
    const struct site_kind *kind; /* NULL for the whole page */
    struct wanted wanted;
    const char *title, *tuning_path;
};

static const char *const format_names[] = { DOCUMENT_FORMAT_NAMES, NULL };

static int kind_parse(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    int index;

    if (option_choice(spec, text, &index, err))
        return -1;
    *(const struct site_kind **)field = &site_kinds[index];
    return 0;
}

static const struct option_spec options[] = {
    OPTION_FORMAT_AMONG(struct table_config, format_names, "markdown"),
    { .name = "kind",
      .value_name = "KIND",
      .parse = kind_parse,
      .offset = offsetof(struct table_config, kind),
      .choices = site_kind_names,
      .help = "one part of the page" },
    OPTION_TITLE(struct table_config),
    EXCERPT_OPTIONS(struct table_config),
    OPTION_TUNING_PATH(struct table_config),
    { 0 },
};

/* Without --kind, which each table adds for itself. */
static char *command_text(const struct table_config *config, const struct strlist *paths)
{
    struct strlist words = { 0 };
    struct text text;

    for (size_t i = 0; i < paths->count; i++)
        strlist_addf(&words, "%s%s", *paths->items[i] == '-' ? "./" : "", paths->items[i]);
    strlist_add(&words, "--format");
    strlist_add(&words, format_names[config->format]);
    wanted_options(&config->wanted, &words);
    if (config->title && config->format != DOCUMENT_CSV)
        strlist_addf(&words, "--title=%s", config->title);
    if (config->tuning_path) {
        strlist_add(&words, "--tuning-path");
        strlist_add(&words, config->tuning_path);
    }
    fputs(table_command.spec.name, text_open(&text));
    shell_write_words(&words, text.out);
    strlist_clear(&words);
    return text_close(&text);
}

static void site_print(const struct selection *selection, const struct table_config *config,
                       const struct strlist *paths)
{
    const struct site_kind *kind = config->kind;
    char *command = command_text(config, paths);
    const struct site_request request = { config->title, command, config->format == DOCUMENT_CSV };
    struct document document = { 0 };

    if (kind)
        site_add_kind(selection, kind, &request, &document);
    else
        site_add_page(selection, &request, &document);
    if (kind && !document.blocks.count) {
        document_paragraph(&document, "%s: nothing to show.", kind->heading);
        fprintf(stderr, "mpituner: warning: --kind %s needs %s; this sweep has none\n", kind->name,
                kind->needs);
    }
    document_write(&document, config->format, stdout);
    document_clear(&document);
    free(command);
}

static int table_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct table_config *config = given;
    struct selection selection = { 0 };

    if (config->kind && config->kind->add == site_add_snippets && config->format == DOCUMENT_CSV)
        return fail_input(err, "CSV holds tables only, and snippets are shell code; choose another --format");
    if (config->kind && config->title)
        return fail_input(err, "--title heads the whole page, and --kind prints a part without a heading");
    struct results *results = results_open(operands, err);
    const int rc =
        results ? excerpt_make_for_page(results, &config->wanted, config->tuning_path, &selection, err) : -1;

    if (!rc)
        site_print(&selection, config, operands);
    selection_clear(&selection);
    results_destroy(results);
    return rc;
}

const struct command table_command = {
    { .name = "mpituner table",
      .usage = "DIR|FILE... [OPTIONS]",
      .summary = "Print a sweep as a page, or one table, for a site's documentation.",
      .example = "mpituner table results/node --format rst > mpi.rst",
      .options = options },
    sizeof(struct table_config),
    1,
    SIZE_MAX,
    .run = table_run,
};

#include "tuner/cli/command.h"
#include "tuner/cli/excerpt.h"
#include "tuner/render/shell.h"
#include "tuner/render/site/site.h"
#include "tuner/store/directory.h"

#include <stdlib.h>

extern const struct command table_command;

struct table_config {
    enum document_format format;
    const struct site_kind *kind; /* NULL for the whole page */
    struct excerpt_request excerpt;
    const char *tuning_path;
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
    EXCERPT_OPTIONS(struct table_config),
    OPTION_TUNING_PATH(struct table_config),
    { 0 },
};

static void option_repeat(const char *name, const char *value, struct strlist *words)
{
    if (value) {
        strlist_add(words, name);
        strlist_add(words, value);
    }
}

/* Without --kind, so that a table reads the same alone and within the page. */
static char *command_text(const struct table_config *config, const char *directory)
{
    struct strlist words = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    strlist_addf(&words, "%s%s", *directory == '-' ? "./" : "", directory);
    option_repeat("--format", format_names[config->format], &words);
    excerpt_request_words(&config->excerpt, &words);
    option_repeat("--tuning-path", config->tuning_path, &words);
    fputs(table_command.spec.name, out);
    shell_write_words(&words, out);
    strlist_clear(&words);
    return text_close(&text);
}

static void site_print(const struct site *site, const struct site_kind *kind, enum document_format format)
{
    struct document document = { 0 };

    (kind ? kind->add : site_add_page)(site, &document);
    if (kind && !document.blocks.count) {
        document_paragraph(&document, "%s: nothing to show.", kind->heading);
        fprintf(stderr, "mpituner: warning: --kind %s needs %s; this sweep has none\n", kind->name,
                kind->needs);
    }
    document_write(&document, format, stdout);
    document_clear(&document);
}

static int table_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct table_config *config = given;
    const struct site_kind *kind = config->kind;
    struct excerpt excerpt = { 0 };

    if (kind && kind->add == site_add_snippets && config->format == DOCUMENT_CSV)
        return fail_input(err, "CSV holds tables only, and snippets are shell code; choose another --format");
    struct results *results = sweep_directory_read(operands->items[0], err);
    const bool failed =
        !results || excerpt_make_for_page(results, &config->excerpt, config->tuning_path, &excerpt, err);
    char *command = command_text(config, operands->items[0]);
    if (!failed)
        site_print(&(struct site){ &excerpt.selection, command }, kind, config->format);
    free(command);
    excerpt_clear(&excerpt);
    results_destroy(results);
    return failed ? -1 : EXIT_DONE;
}

const struct command table_command = {
    { .name = "mpituner table",
      .usage = "DIR [OPTIONS]",
      .summary = "Print a sweep as a page, or one table, for a site's documentation.",
      .example = "mpituner table results/node --format rst > mpi.rst",
      .options = options },
    sizeof(struct table_config),
    1,
    1,
    .run = table_run,
};

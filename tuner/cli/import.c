#include "tuner/tools/import/import.h"
#include "benchmarks/ops/catalog.h"
#include "tuner/cli/command.h"
#include "tuner/format/prose.h"
#include "tuner/model/placement.h"
#include "tuner/os/environment.h"
#include "tuner/render/shell.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct import_config {
    struct import_request request;
    enum output_format format;
};

static int setting_read(char *name, const char *value, struct setting *setting, struct error *err)
{
#define NAME_OF(name, in_default_set) #name,
    static const char *const benchmarks[] = { BENCHMARK_CATALOG(NAME_OF) NULL };

    if (!strcasecmp(name, "bind"))
        *setting = (struct setting){ KNOB_BIND, "bind", binding_normalise(value, err), { 0, 0 } };
    else if (!strcasecmp(name, "distribution"))
        *setting = (struct setting){
            KNOB_DISTRIBUTION, "distribution", distribution_normalise(value, err), { 0, 0 }
        };
    else if (is_one_of(name, benchmarks))
        *setting = (struct setting){ KNOB_ALGORITHM, name, xstrdup(value), ALL_SIZES };
    else if (environment_name_is_valid(name))
        *setting = (struct setting){ KNOB_VARIABLE, name, xstrdup(value), { 0, 0 } };
    else
        return fail_input(err, "\"%.200s\" is not bind, distribution, a collective or the name of a variable",
                          name);
    return setting->value ? 0 : -1;
}

static int setting_parse(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    const char *equals = strchr(text, '=');
    struct setting setting = { 0 };

    (void)spec;
    if (!equals)
        return fail_input(err, "\"%.200s\" is no NAME=VALUE, such as bind=core or UCX_TLS=self,sm", text);
    char *name = xstrndup(text, (size_t)(equals - text));
    int rc = setting_read(name, equals + 1, &setting, err);
    if (!rc && candidate_find(field, setting.knob, setting.name))
        rc = fail_input(err, "%s is set twice; import the logs of each value by themselves", name);
    if (!rc)
        candidate_set(field, &setting);
    free(setting.value);
    free(name);
    return rc;
}

#define OPTION(option, value, parser, member)                                                                \
    .name = option, .value_name = value, .parse = parser,                                                    \
    .offset = offsetof(struct import_config, request.member)

static const struct option_spec options[] = {
    { OPTION("output", "DIR", option_text, directory), .letter = 'o',
      .help = "the directory to create, or to add to" },
    { OPTION("mpi", "NAME", option_text, mpi), .fallback = UNNAMED_LIBRARY,
      .help = "a name for the library that ran them" },
    { OPTION("nodes", "N", option_count, nodes), .help = "how many nodes they ran on" },
    { OPTION("ranks-per-node", "N", option_count, ranks_per_node),
      .help = "how many ranks ran on each node" },
    { OPTION("set", "NAME=VALUE", setting_parse, candidate),
      .help =
          "a setting that they ran with: bind, distribution, a collective or a variable; may be repeated" },
    OPTION_FORMAT(struct import_config),
    { 0 },
};

static void text_print(const struct imported_file *files, size_t count, const char *directory)
{
    char *quoted = shell_quote(directory);

    for (const struct imported_file *file = files; file < files + count; file++) {
        char *path = prose_flatten(xstrdup(file->path));

        printf("%s: ", path);
        if (file->tables)
            printf("%zu timing%s in %zu table%s%s", file->timings, plural(file->timings), file->tables,
                   plural(file->tables), file->known_tables ? "; " : "");
        if (file->known_tables)
            printf("%zu table%s already imported", file->known_tables, plural(file->known_tables));
        putchar('\n');
        free(path);
    }
    printf("Next: mpituner table %s\n", quoted);
    free(quoted);
}

static void json_print(const struct imported_file *files, size_t count)
{
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON *array = cJSON_AddArrayToObject(root, "files");
    for (const struct imported_file *file = files; file < files + count; file++) {
        cJSON *object = json_append_object(array);

        json_add_text(object, "file", file->path);
        cJSON_AddNumberToObject(object, "tables", (double)file->tables);
        cJSON_AddNumberToObject(object, "timings", (double)file->timings);
        cJSON_AddNumberToObject(object, "already_imported", (double)file->known_tables);
        cJSON_AddItemToObject(object, "assumed", json_from_strings(&file->log.assumptions));
        cJSON *notes = cJSON_AddArrayToObject(object, "passed_over");
        ARRAY_FOREACH (const struct log_note, note, file->log.notes) {
            cJSON *item = json_append_object(notes);

            cJSON_AddNumberToObject(item, "first_line", (double)note->first_line);
            cJSON_AddNumberToObject(item, "last_line", (double)note->last_line);
            json_add_text(item, "reason", note->reason);
        }
    }
    json_write_indented(root, stdout);
}

static int files_import(const struct import_config *config, const struct strlist *paths,
                        struct imported_file *files, struct error *err)
{
    if (!config->request.directory)
        return fail_input(err, "name the directory for the results with -o DIR");
    for (size_t i = 0; i < paths->count; i++) {
        const int rc = imported_file_read(paths->items[i], &config->request, &files[i], err);

        imported_file_print_notes(&files[i], stderr);
        if (rc)
            return paths->count > 1 ? fail_input(err, "%s. Nothing was imported", err->text) : -1;
    }
    if (import_store(&config->request, files, paths->count, err))
        return -1;
    if (config->format == OUTPUT_JSON)
        json_print(files, paths->count);
    else
        text_print(files, paths->count, config->request.directory);
    return EXIT_DONE;
}

static int import_run(const void *given, const struct strlist *operands, struct error *err)
{
    struct import_config config = *(const struct import_config *)given;
    struct imported_file *files = xcalloc(operands->count, sizeof *files);
    const int status = files_import(&config, operands, files, err);

    for (size_t i = 0; i < operands->count; i++)
        log_clear(&files[i].log);
    free(files);
    candidate_clear(&config.request.candidate);
    return status;
}

const struct command import_command = {
    { .name = "mpituner import",
      .usage = "FILE... -o DIR [OPTIONS]",
      .summary = "Read the output of OSU, IMB or mpituner-bench as results.",
      .example = "mpituner import osu-*.txt -o results/logs --mpi openmpi-5 --nodes 2 --ranks-per-node 64",
      .options = options },
    sizeof(struct import_config),
    1,
    SIZE_MAX,
    .run = import_run,
};

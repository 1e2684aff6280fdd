#include "tuner/plan/plan_options.h"

#include "tuner/os/process.h"
#include "tuner/plan/job_keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Moves `text` past a leading NAME=, and returns that name for the caller to free; or NULL. */
static char *given_name(const char **text)
{
    const size_t length = strcspn(*text, "=/");
    char *name = length && (*text)[length] == '=' ? xstrndup(*text, length) : NULL;

    *text += name ? length + 1 : 0;
    return name;
}

static bool name_is_taken(const struct library_entries *entries, const char *name)
{
    ARRAY_FOREACH (const struct library_entry, entry, *entries)
        if (same_text(entry->name, name))
            return true;
    return false;
}

/* Takes over what `entry` holds. */
static void entry_add(struct library_entries *entries, struct library_entry entry)
{
    char *stem = entry.name;

    entry.name = xstrdup(stem);
    for (int copy = 2; name_is_taken(entries, entry.name); copy++) {
        free(entry.name);
        entry.name = xformat("%s-%d", stem, copy);
    }
    free(stem);
    *ARRAY_APPEND(*entries) = entry;
}

/* "openmpi" for mpicc.openmpi, "mpich-5" for /opt/mpich-5/bin/mpicc, and "openmpi-5.0" for
 * /sw/openmpi/5.0/bin/mpicc. The caller frees it. */
static char *name_of_program(const char *path)
{
    const char *suffix = strchr(basename(path), '.');
    struct strlist parts = { 0 };
    char *name;

    strlist_split(&parts, path, "/");
    const size_t count = parts.count;
    if (suffix && suffix[1])
        name = xstrdup(suffix + 1);
    else if (count < 3 || !same_text(parts.items[count - 2], "bin"))
        name = xstrdup(basename(path));
    else if (count > 3 && isdigit((unsigned char)*parts.items[count - 3]))
        name = xformat("%s-%s", parts.items[count - 4], parts.items[count - 3]);
    else
        name = xstrdup(parts.items[count - 3]);
    strlist_clear(&parts);
    return name;
}

/* A runtime, such as Intel's, comes without a wrapper. */
static char *installation_program(const char *directory)
{
    static const char *const programs[] = { "bin/mpicc", "bin/mpiexec", "mpicc", "mpiexec" };
    char *found = NULL;

    for (size_t i = 0; i < COUNT_OF(programs) && !found; i++) {
        char *path = xformat("%s/%s", directory, programs[i]);

        found = program_find(path, NULL);
        free(path);
    }
    return found;
}

int option_mpi(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    char *name = given_name(&text), *path = *text ? program_find(text, NULL) : NULL;
    const bool is_on_path = path && !strchr(text, '/');

    (void)spec;
    if (!path && !(*text && (path = installation_program(text)))) {
        free(name);
        return fail_input(
            err,
            "\"%.200s\" is no program, and no directory with an mpicc or mpiexec; for a module, "
            "use --module",
            text);
    }
    const bool is_launcher = starts_with(basename(path), "mpiexec") || starts_with(basename(path), "mpirun");
    char *program = xstrdup(is_on_path ? text : path);

    entry_add(field, (struct library_entry){ .name = name ? name : name_of_program(path),
                                             .mpicc = is_launcher ? NULL : program,
                                             .mpiexec = is_launcher ? program : NULL });
    free(path);
    return 0;
}

/* The names go into shell code, so they may hold nothing that means something there. */
static bool is_module_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-_./+@:=%", *c))
            return false;
    return *name != '-';
}

int option_module(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    char *name = given_name(&text);
    struct strlist modules = { 0 };

    (void)spec;
    strlist_split(&modules, text, ", ");
    bool is_sound = modules.count > 0;
    for (size_t i = 0; i < modules.count; i++)
        is_sound &= is_module_name(modules.items[i]);
    char *list = strlist_join(&modules, " ");

    if (is_sound && !name) {
        name = strlist_join(&modules, "+");
        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '-';
    }
    if (is_sound)
        entry_add(field, (struct library_entry){ .name = name, .setup = xformat("module load %s", list) });
    else
        free(name);
    free(list);
    strlist_clear(&modules);
    return is_sound ? 0
                    : fail_input(err, "\"%.200s\" is not a list of modules, such as gcc/13,openmpi/5", text);
}

int option_counts(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct strlist words = { 0 };
    struct counts *counts = field;
    int rc = option_list(spec, text, &words, err);

    for (size_t i = 0; i < words.count && !rc; i++)
        rc = option_count(spec, words.items[i], ARRAY_APPEND(*counts), err);
    strlist_clear(&words);
    return rc;
}

/* Keys are blind to letter case, as cJSON is here. */
static cJSON *key_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObject(object, key);
    cJSON_AddItemToObject(object, key, checked(value));
    return value;
}

static void text_set(cJSON *object, const char *key, const char *text)
{
    if (text)
        key_set(object, key, cJSON_CreateString(text));
}

static void counts_set(cJSON *plan, const char *key, const struct counts *counts)
{
    if (counts->count)
        key_set(plan, key, cJSON_CreateIntArray(counts->items, (int)counts->count));
}

static cJSON *object_at(cJSON *plan, const char *key)
{
    cJSON *object = cJSON_GetObjectItem(plan, key);

    return object ? object : key_set(plan, key, cJSON_CreateObject());
}

/* The scheduler that the plan names, either way, comes before the one that is here. */
static const char *job_key(const cJSON *plan, const char *here)
{
    const char *named = cJSON_GetStringValue(cJSON_GetObjectItem(plan, "scheduler"));

    for (const char *const *name = scheduler_names; *name; name++)
        if (cJSON_GetObjectItem(plan, *name))
            return *name;
    return named ? named : here ? here : scheduler_names[0];
}

void plan_options_apply(const struct plan_options *options, cJSON *plan)
{
    cJSON *libraries = options->libraries.count ? key_set(plan, "mpi", cJSON_CreateArray()) : NULL;
    char *sizes = options->sizes.count ? sizes_text(&options->sizes) : NULL,
         *budget = options->budget_s > 0 ? xformat("%.10gs", options->budget_s) : NULL;

    ARRAY_FOREACH (const struct library_entry, entry, options->libraries) {
        cJSON *library = json_append_object(libraries);

        text_set(library, "name", entry->name);
        text_set(library, "setup", entry->setup);
        text_set(library, "mpicc", entry->mpicc);
        text_set(library, "mpiexec", entry->mpiexec);
    }
    counts_set(plan, "nodes", &options->nodes);
    counts_set(plan, "ranks_per_node", &options->ranks_per_node);
    if (options->profile) {
        cJSON_DeleteItemFromObject(plan, "benchmarks");
        cJSON_DeleteItemFromObject(plan, "sizes");
    }
    text_set(plan, "profile", options->profile);
    if (options->command)
        key_set(object_at(plan, "application"), "command", json_from_strings(options->command));
    if (options->benchmarks.count)
        key_set(plan, "benchmarks", json_from_strings(&options->benchmarks));
    text_set(plan, "sizes", sizes);
    if (options->varies_nothing)
        key_set(plan, "vary", cJSON_CreateObject());
    text_set(plan, "budget", budget);
    if (options->partition)
        text_set(object_at(plan, job_key(plan, options->scheduler)), "partition", options->partition);
    if (options->account)
        text_set(object_at(plan, job_key(plan, options->scheduler)), "account", options->account);
    free(sizes);
    free(budget);
}

bool plan_options_are_given(const struct plan_options *options)
{
    cJSON *keys = checked(cJSON_CreateObject());

    plan_options_apply(options, keys);
    const bool has_any = keys->child != NULL;
    cJSON_Delete(keys);
    return has_any;
}

struct plan *plan_with_options(const char *path, const struct plan_options *options, struct error *err)
{
    struct plan *base = path ? plan_load(path, err) : plan_parse("{}\n", err);
    struct text text;

    if (!base || !plan_options_are_given(options))
        return base;
    cJSON *root = checked(json_parse(base->text, err));

    plan_options_apply(options, root);
    json_write_indented(root, text_open(&text));
    struct plan *plan = plan_parse(text_close(&text), err);

    free(text.data);
    plan_destroy(base);
    return plan;
}

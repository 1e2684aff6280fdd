#include "tuner/tune/launch_words.h"

#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Any other option is taken to have a value if the next word is neither an option nor a program. */
struct known_option {
    const char *pattern;
    int values;
    enum purpose purpose;
};

static const struct known_option srun_options[] = {
    { "--@(cpu[-_]bind|hint|threads-per-core)", 1, PURPOSE_BINDING },
    { "@(-[nN]|--nodes|--ntasks|--?(n)tasks-per-node)", 1, PURPOSE_RANKS },
    { "@(-[mw]|--distribution|--nodelist)", 1, PURPOSE_ORDER },
    { "@(-[oei]|--@(output|error|input|prolog|epilog|task-epilog))", 1, PURPOSE_EFFECT },
    { "--@(pty|bcast)", 0, PURPOSE_EFFECT },
    { "--multi-prog", 0, PURPOSE_PROGRAMS },
    { "@(-[ACcJpq]|--@(account|constraint|cpus-per-task|job-name|partition|qos|task-prolog))", 1,
      PURPOSE_OTHER },
    { 0 },
};

static const struct known_option mpiexec_options[] = {
    { "-?(-)@(bind-to|binding|map-by|cpu-set|cpu-list|rankfile|rf)", 1, PURPOSE_BINDING },
    { "-?(-)@(n|np|N|ppn|npernode|perhost)", 1, PURPOSE_RANKS },
    { "-?(-)rank-by", 1, PURPOSE_ORDER },
    { "-?(-)@(?(g)mca|?(g)env)", 2, PURPOSE_VARIABLE },
    { "-x", 1, PURPOSE_VARIABLE },
    { "-?(-)@(prtemca|pmixmca)", 2, PURPOSE_OTHER },
    { "-?(-)@(output?(-filename)|@(out|err)file-pattern|xml-file|report-@(pid|uri))", 1, PURPOSE_EFFECT },
    { "-?(-)@(app|configfile)", 1, PURPOSE_PROGRAMS },
    { "-?(-)@(launcher?(-exec)|bootstrap?(-exec)|rmk|?(host|machine)file|f)", 1, PURPOSE_OTHER },
    { 0 },
};

/* They only set up the process, so the probe may run under them. */
static const char *const wrappers[] = { "env", "taskset", "numactl", "nice", "stdbuf", "mpituner", NULL };

static bool is_program(const char *word, const struct strlist *environment)
{
    char *found = *word == '-' ? NULL : program_find(word, environment);
    struct stat status;
    const bool is_one = found || (!stat(word, &status) && S_ISREG(status.st_mode) && !access(word, X_OK));

    free(found);
    return is_one;
}

/* "-n" of "-n4", and "--ntasks" of "--ntasks=4". */
static char *option_name(bool is_srun, const char *word)
{
    return xstrndup(word, is_srun && word[1] && word[1] != '-' ? 2 : strcspn(word, "="));
}

static const struct known_option *option_find(bool is_srun, const char *name)
{
    const struct known_option *row = is_srun ? srun_options : mpiexec_options;

    while (row->pattern && fnmatch(row->pattern, name, FNM_EXTMATCH))
        row++;
    return row;
}

static bool is_under_srun(const struct launch_words *words)
{
    return same_text(basename(words->argv->items[0]), "srun");
}

enum purpose launch_words_purpose(const struct launch_words *words, const char *option)
{
    char *name = option_name(is_under_srun(words), option);
    const enum purpose purpose = option_find(is_under_srun(words), name)->purpose;

    free(name);
    return purpose;
}

static void assignment_read(const char *word, struct launch_part *part)
{
    free(part->name);
    part->purpose = PURPOSE_VARIABLE;
    part->name = xstrndup(word, strcspn(word, "="));
    part->value = strchr(word, '=') ? xstrdup(strchr(word, '=') + 1) : NULL;
}

/* `word` is the option: "-x A=b", "-genv A b", "-genv A=b" or "--mca a b". */
static void variable_read(char *const *word, struct launch_part *part)
{
    const bool is_parameter = strstr(word[0], "mca");

    if (!is_parameter && (part->count == 2 || strchr(word[1], '='))) {
        part->count = 2;
        assignment_read(word[1], part);
        return;
    }
    free(part->name);
    part->name = xformat("%s%s", is_parameter ? "OMPI_MCA_" : "", word[1]);
    part->value = xstrdup(word[2]);
}

static int option_read(struct launch_words *words, int first, const struct strlist *environment)
{
    char *const *word = words->argv->items + first;
    char *name = option_name(is_under_srun(words), *word);
    const struct known_option *row = option_find(is_under_srun(words), name);
    const int left = (int)words->argv->count - first - 1;
    const int values = !same_text(name, *word) ? 0
                       : row->pattern          ? row->values
                                               : left && *word[1] != '-' && !is_program(word[1], environment);
    struct launch_part *part = ARRAY_APPEND(words->parts);

    *part = (struct launch_part){ first, 1 + (values < left ? values : left), row->purpose, name, NULL };
    if (part->purpose == PURPOSE_VARIABLE && values && values <= left)
        variable_read(word, part);
    else if (part->purpose == PURPOSE_VARIABLE)
        part->purpose = PURPOSE_OTHER;
    return first + part->count;
}

static int wrapper_read(struct launch_words *words, int first, const struct strlist *environment)
{
    char *const *word = words->argv->items;
    const char *name = basename(word[first]);
    bool binds = same_text(name, "taskset");
    int end = first + 1;

    for (; word[end] && !is_program(word[end], environment); end++) {
        binds |= same_text(name, "numactl") && !fnmatch("@(-[CN]*|--*cpu*)", word[end], FNM_EXTMATCH);
        if (same_text(name, "env") && *word[end] != '-' && strchr(word[end], '=')) {
            struct launch_part *part = ARRAY_APPEND(words->parts);

            *part = (struct launch_part){ .first = end, .count = 1 };
            assignment_read(word[end], part);
        }
    }
    if (binds)
        *ARRAY_APPEND(words->parts) =
            (struct launch_part){ first, end - first, PURPOSE_BINDING, xstrdup(name), NULL };
    return end;
}

struct launch_words launch_words_read(const struct strlist *argv, const struct strlist *environment)
{
    struct launch_words words = { .argv = argv };
    bool has_one_program = !strlist_contains(argv, ":");
    const int count = (int)argv->count;
    int next = 1;

    while (next < count && *argv->items[next] == '-')
        next = option_read(&words, next, environment);
    words.options_end = next;
    while (next < count && is_one_of(basename(argv->items[next]), wrappers))
        next = wrapper_read(&words, next, environment);
    ARRAY_FOREACH (const struct launch_part, part, words.parts)
        has_one_program &= part->purpose != PURPOSE_PROGRAMS;
    if (has_one_program && next < count && is_program(argv->items[next], environment))
        words.program = next;
    return words;
}

void launch_words_clear(struct launch_words *words)
{
    ARRAY_FOREACH (struct launch_part, part, words->parts) {
        free(part->name);
        free(part->value);
    }
    free(words->parts.items);
    *words = (struct launch_words){ 0 };
}

void launch_words_export(const struct launch_words *words, struct strlist *environment)
{
    ARRAY_FOREACH (const struct launch_part, part, words->parts)
        if (part->purpose == PURPOSE_VARIABLE && part->value)
            environment_set(environment, part->name, part->value);
}

static void part_map(struct json_map *map, void *value)
{
    struct launch_part *part = value;
    int purpose = (int)part->purpose;

    map_count(map, "first", &part->first, KEY_REQUIRED);
    map_count(map, "count", &part->count, KEY_REQUIRED);
    map_count(map, "purpose", &purpose, KEY_REQUIRED);
    map_text(map, "name", &part->name, KEY_REQUIRED);
    map_text(map, "value", &part->value, KEY_OPTIONAL);
    part->purpose = (enum purpose)purpose;
}

void launch_words_map(struct json_map *map, void *value)
{
    struct launch_words *words = value;

    MAP_LIST(map, "parts", part_map, words->parts);
    map_count(map, "options_end", &words->options_end, KEY_REQUIRED);
    map_count(map, "program", &words->program, KEY_REQUIRED);
}

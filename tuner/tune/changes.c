#include "tuner/tune/changes.h"

#include "tuner/os/environment.h"
#include "tuner/render/shell.h"

#include <stdlib.h>
#include <string.h>

static bool is_dropped(const struct changes *changes, int word)
{
    ARRAY_FOREACH (const struct word_span, span, changes->dropped)
        if (word >= span->first && word < span->first + span->count)
            return true;
    return false;
}

static void part_drop(struct changes *changes, const struct launch_part *part)
{
    if (!is_dropped(changes, part->first))
        *ARRAY_APPEND(changes->dropped) = (struct word_span){ part->first, part->count };
}

void changes_set_variable(struct changes *changes, const struct launch_words *words,
                          const struct strlist *environment, const char *name, const char *value)
{
    bool is_option = false;

    ARRAY_FOREACH (const struct launch_part, part, words->parts) {
        if (part->purpose != PURPOSE_VARIABLE || !same_text(part->name, name) || (value && !part->value))
            continue;
        part_drop(changes, part);
        /* The option may be what takes it to other nodes, so it stays, with the new value. */
        if (value && part->first < words->options_end && !is_option) {
            is_option = true;
            for (int i = 0; i + 1 < part->count; i++)
                strlist_add(&changes->options, words->argv->items[part->first + i]);
            strlist_take(&changes->options,
                         part->count == 2 ? xformat("%s=%s", name, value) : xstrdup(value));
        }
    }
    if (!is_option && (candidate_find(&changes->variables, KNOB_VARIABLE, name) ||
                       !same_text(value, environment_get(environment, name))))
        candidate_set(&changes->variables,
                      &(struct setting){ KNOB_VARIABLE, (char *)name, (char *)value, ALL_SIZES });
}

void changes_drop(struct changes *changes, const struct launch_words *words, enum purpose purpose)
{
    ARRAY_FOREACH (const struct launch_part, part, words->parts)
        if (part->purpose == purpose)
            part_drop(changes, part);
}

/* Takes out our own earlier options of that purpose, with their values. */
static void options_withdraw(struct changes *changes, const struct launch_words *words, enum purpose purpose)
{
    bool goes = false;

    for (size_t i = 0; i < changes->options.count;) {
        if (*changes->options.items[i] == '-')
            goes = launch_words_purpose(words, changes->options.items[i]) == purpose;
        if (goes)
            strlist_remove(&changes->options, i);
        else
            i++;
    }
}

void changes_set_options(struct changes *changes, const struct launch_words *words, const char *options)
{
    struct strlist added = { 0 };

    strlist_split(&added, options, " ");
    for (size_t i = 0; i < added.count; i++) {
        const enum purpose purpose =
            *added.items[i] == '-' ? launch_words_purpose(words, added.items[i]) : PURPOSE_OTHER;

        if (purpose != PURPOSE_OTHER) {
            changes_drop(changes, words, purpose);
            options_withdraw(changes, words, purpose);
        }
        ARRAY_FOREACH (const struct launch_part, part, words->parts)
            if (starts_with(added.items[i], "--cpus-per-task") &&
                is_one_of(part->name, (const char *const[]){ "-c", "--cpus-per-task", NULL }))
                part_drop(changes, part);
    }
    strlist_add_all(&changes->options, &added);
    strlist_clear(&added);
}

void changes_apply(const struct changes *changes, const struct launch_words *words, struct strlist *argv,
                   struct strlist *environment)
{
    strlist_add_all(argv, &changes->prefix);
    for (int i = 0; i < words->program; i++) {
        if (!is_dropped(changes, i))
            strlist_add(argv, words->argv->items[i]);
        if (!i)
            strlist_add_all(argv, &changes->options);
    }
    candidate_export(&changes->variables, environment);
}

char *word_span_text(struct word_span span, const struct strlist *argv)
{
    return strlist_join(&(struct strlist){ argv->items + span.first, (size_t)span.count }, " ");
}

static void words_describe(const char *where, const struct strlist *words, struct strlist *steps)
{
    struct text text;

    if (!words->count)
        return;
    fputs(where, text_open(&text));
    shell_write_words(words, text.out);
    strlist_take(steps, text_close(&text));
}

void changes_describe(const struct changes *changes, const struct strlist *argv, struct strlist *steps)
{
    ARRAY_FOREACH (const struct setting, setting, changes->variables)
        strlist_take(steps,
                     shell_assignment(
                         &(struct recipe_variable){ .name = setting->name, .value = setting->value }, ""));
    ARRAY_FOREACH (const struct word_span, span, changes->dropped)
        words_describe("take from the launch line:",
                       &(struct strlist){ argv->items + span->first, (size_t)span->count }, steps);
    words_describe("give the launcher:", &changes->options, steps);
    words_describe("put before the launcher:", &changes->prefix, steps);
}

bool changes_are_none(const struct changes *changes)
{
    return !changes->variables.count && !changes->dropped.count && !changes->options.count &&
           !changes->prefix.count;
}

static void span_map(struct json_map *map, void *value)
{
    struct word_span *span = value;

    map_count(map, "first", &span->first, KEY_REQUIRED);
    map_count(map, "count", &span->count, KEY_REQUIRED);
}

void changes_map(struct json_map *map, void *value)
{
    struct changes *changes = value;

    candidate_map(map, "variables", &changes->variables);
    MAP_LIST(map, "dropped", span_map, changes->dropped);
    map_texts(map, "options", &changes->options, KEY_OPTIONAL);
    map_texts(map, "prefix", &changes->prefix, KEY_OPTIONAL);
}

static cJSON *changes_to_json(const struct changes *changes)
{
    struct json_map map = { .out = checked(cJSON_CreateObject()) };

    changes_map(&map, (struct changes *)changes);
    return map.out;
}

bool changes_equal(const struct changes *a, const struct changes *b)
{
    cJSON *first = changes_to_json(a), *second = changes_to_json(b);
    const bool are_equal = cJSON_Compare(first, second, true);

    cJSON_Delete(first);
    cJSON_Delete(second);
    return are_equal;
}

struct changes changes_copy(const struct changes *changes)
{
    struct changes copy = { .variables = candidate_copy(&changes->variables) };

    ARRAY_FOREACH (const struct word_span, span, changes->dropped)
        *ARRAY_APPEND(copy.dropped) = *span;
    strlist_add_all(&copy.options, &changes->options);
    strlist_add_all(&copy.prefix, &changes->prefix);
    return copy;
}

void changes_clear(struct changes *changes)
{
    candidate_clear(&changes->variables);
    free(changes->dropped.items);
    strlist_clear(&changes->options);
    strlist_clear(&changes->prefix);
    *changes = (struct changes){ 0 };
}

#include "tuner/plan/fields.h"

#include "tuner/model/shape.h"
#include "tuner/plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int fail_expected(const cJSON *item, const char *expected, struct error *err)
{
    char *given = checked(cJSON_PrintUnformatted(item));

    fail_input(err, "expected %s, got %.80s", expected, given);
    cJSON_free(given);
    return -1;
}

int fields_check_object(const cJSON *item, struct error *err)
{
    const cJSON *member;

    if (!cJSON_IsObject(item))
        return fail_expected(item, "an object in { }", err);
    if (cJSON_GetArraySize(item) > MOST_LIST_ITEMS)
        return fail_input(err, "more than %d keys", MOST_LIST_ITEMS);
    cJSON_ArrayForEach (member, item)
        if (json_get(item, member->string) != member)
            return fail_input(err, "the key \"%.200s\" appears twice", member->string);
    return 0;
}

static int fail_unknown_key(const char *key, const struct field_spec *specs, struct error *err)
{
    struct strlist keys = { 0 };

    for (; specs->key; specs++)
        strlist_add(&keys, specs->key);
    fail_unknown(err, "key", key, (const char *const *)keys.items);
    strlist_clear(&keys);
    return -1;
}

int fields_read(const cJSON *object, const struct field_spec *specs, void *target, struct error *err)
{
    const cJSON *member;

    if (fields_check_object(object, err))
        return -1;
    cJSON_ArrayForEach (member, object) {
        const struct field_spec *spec = specs;

        while (spec->key && strcasecmp(spec->key, member->string) != 0)
            spec++;
        if (!spec->key)
            return fail_unknown_key(member->string, specs, err);
        if (cJSON_GetObjectItem(object, spec->key) != member) /* which is blind to letter case */
            return fail_input(err, "the key \"%s\" appears twice", spec->key);
        if (spec->read(member, (char *)target + spec->offset, err))
            return fail_within(err, "%s", spec->key);
    }
    return 0;
}

int fields_read_each(const cJSON *item, field_reader *read, void *field, struct error *err)
{
    const cJSON *element;

    if (!cJSON_IsArray(item))
        return read(item, field, err);
    if (!item->child)
        return fail_input(err, "the list is empty; fill it or leave the key out");
    if (cJSON_GetArraySize(item) > MOST_LIST_ITEMS)
        return fail_input(err, "a list may have at most %d items", MOST_LIST_ITEMS);
    cJSON_ArrayForEach (element, item)
        if (read(element, field, err))
            return -1;
    return 0;
}

char *field_trimmed(const cJSON *item)
{
    const char *start = item->valuestring + strspn(item->valuestring, " \t");
    size_t length = strlen(start);

    while (length && strchr(" \t", start[length - 1]))
        length--;
    return xstrndup(start, length);
}

int field_text(const cJSON *item, void *field, struct error *err)
{
    if (cJSON_IsNumber(item))
        *(char **)field = xformat("%.15g", item->valuedouble);
    else if (cJSON_IsString(item) && *item->valuestring)
        *(char **)field = xstrdup(item->valuestring);
    else
        return fail_expected(item, "text in double quotes", err);
    return 0;
}

static int word_read(const cJSON *item, void *field, struct error *err)
{
    char *text = NULL;

    if (field_text(item, &text, err))
        return -1;
    strlist_take(field, text);
    return 0;
}

int field_words(const cJSON *item, void *field, struct error *err)
{
    if (cJSON_IsString(item) && !strpbrk(item->valuestring, " \t"))
        return word_read(item, field, err);
    if (!cJSON_IsArray(item))
        return fail_expected(item, "a list with one word in each item, such as [\"a\", \"--b\"]", err);
    return item->child ? fields_read_each(item, word_read, field, err) : 0;
}

int field_duration(const cJSON *item, void *field, struct error *err)
{
    char *text = NULL;

    if (field_text(item, &text, err))
        return fail_expected(item, "a duration such as \"30m\"", err);
    const int rc = duration_parse(text, field, err);
    free(text);
    return rc;
}

int field_flag(const cJSON *item, void *field, struct error *err)
{
    const char *word = cJSON_IsString(item) ? item->valuestring : "";

    *(bool *)field = cJSON_IsTrue(item) || !strcasecmp(word, "true");
    return *(bool *)field || cJSON_IsFalse(item) || !strcasecmp(word, "false")
               ? 0
               : fail_expected(item, "true or false", err);
}

int field_amount(const cJSON *item, void *field, struct error *err)
{
    cJSON *quoted = cJSON_IsString(item) ? json_parse(item->valuestring, err) : NULL;
    const cJSON *number = quoted ? quoted : item;
    const double amount = cJSON_IsNumber(number) ? number->valuedouble : 0;

    cJSON_Delete(quoted);
    *(double *)field = amount;
    return amount > 0 && isfinite(amount) ? 0 : fail_expected(item, "a number above 0", err);
}

static int compare_counts(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int count_read(const cJSON *item, void *field, struct error *err)
{
    struct counts *counts = field;
    cJSON *quoted = cJSON_IsString(item) ? json_parse(item->valuestring, err) : NULL;
    const cJSON *number = quoted ? quoted : item;
    const int count = json_is_whole(number, 1, MOST_RANKS) ? (int)number->valuedouble : 0;

    cJSON_Delete(quoted);
    if (!count)
        return fail_expected(item, "a whole number from 1 to 1048576, or a list of them", err);
    if (!counts_contain(counts, count))
        *ARRAY_APPEND(*counts) = count;
    qsort(counts->items, counts->count, sizeof *counts->items, compare_counts);
    return 0;
}

int field_counts(const cJSON *item, void *field, struct error *err)
{
    return fields_read_each(item, count_read, field, err);
}

static int size_read(const cJSON *item, void *field, struct error *err)
{
    char *text = NULL;

    if (field_text(item, &text, err))
        return fail_expected(item, "a range such as \"8:1M\" or a list such as [8, \"64K\"]", err);
    const int rc = sizes_parse(text, field, err);
    free(text);
    return rc;
}

int field_sizes(const cJSON *item, void *field, struct error *err)
{
    return fields_read_each(item, size_read, field, err);
}

#include "common/json.h"

#include "common/file.h"
#include "common/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* cJSON recurses, and takes 80 bytes for a value. A key or a text counts once more, for its copy. The
 * largest profile comes to 8.1 million. */
enum { DEEPEST_NESTING = 100, MOST_VALUES = 1 << 23 };

static const char *likely_cause(const char *text, const char *at)
{
    const char *before = at;

    while (before > text && strchr(" \t\r\n", before[-1]))
        before--;
    if (starts_with(at, "\u00a0"))
        return "this is a no-break space; type a plain one";
    if (*at == '\\')
        return "write a backslash twice";
    /* A curly quote that should close a string shows only further on. */
    if (memmem(text, (size_t)(at - text), "\u201d", strlen("\u201d")) && *at != '/' && *at != '#')
        return "JSON needs plain double quotes, and there is a curly one before this";
    if (!*at)
        return "the text ends before every quote and bracket is closed";
    if (*at == '/' || *at == '#')
        return "JSON has no comments";
    if (starts_with(at, "```"))
        return "delete the Markdown fence around the JSON";
    if (starts_with(at, "NaN") || starts_with(at, "Infinity") || starts_with(at, "inf"))
        return "JSON has no such number; put it in double quotes where text is meant";
    if (starts_with(at, "True") || starts_with(at, "False") || starts_with(at, "None"))
        return "JSON spells these true, false and null";
    if (*at == '\'' || starts_with(at, "\u201c") || starts_with(at, "\u201d"))
        return "JSON needs plain double quotes";
    if (strchr("]}", *at) && before > text && before[-1] == ',')
        return "JSON allows no comma before a closing bracket";
    if (*at == '"')
        return "a comma or colon may be missing before this";
    return "look for a missing comma, bracket or pair of double quotes";
}

static int syntax_error(const char *text, const char *at, struct error *err)
{
    int line = 1;

    /* Where a key should start, cJSON stops one byte late. */
    if (at > text && !strchr(" \t\r\n\":,[{", at[-1])) {
        const char *before = at - 1;

        while (before > text && strchr(" \t\r\n", before[-1]))
            before--;
        if (before > text && strchr(",{", before[-1]))
            at--;
    }
    for (const char *c = text; c < at; c++)
        line += *c == '\n';
    const size_t shown = strcspn(at, "\r\n");
    if (!shown)
        return fail_input(err, "line %d: not valid JSON: %s", line, likely_cause(text, at));
    return fail_input(err, "line %d: not valid JSON at `%.*s`: %s", line, (int)(shown < 40 ? shown : 40), at,
                      likely_cause(text, at));
}

static int limits_check(const char *text, struct error *err)
{
    long depth = 0, values = 0;
    bool in_string = false;

    for (const char *c = text; *c; c++) {
        if (*c == '"')
            in_string = !in_string;
        else if (in_string) {
            c += *c == '\\' && c[1];
            continue;
        }
        depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
        values += in_string || *c == '[' || *c == '{' || *c == ',';
        if (depth > DEEPEST_NESTING)
            return fail_input(err, "its brackets are nested deeper than the limit of %d", DEEPEST_NESTING);
    }
    return values > MOST_VALUES ? fail_input(err, "it has more values than the limit of %d", MOST_VALUES) : 0;
}

cJSON *json_parse(const char *text, struct error *err)
{
    if (limits_check(text, err))
        return NULL;
    const char *end = text;
    cJSON *value = cJSON_ParseWithOpts(text, &end, 1);

    if (!value)
        syntax_error(text, end, err);
    return value;
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text(const cJSON *object, const char *key)
{
    const cJSON *item = json_get(object, key);

    return cJSON_IsString(item) ? item->valuestring : NULL;
}

double json_number(const cJSON *object, const char *key, double fallback)
{
    const cJSON *item = json_get(object, key);

    return cJSON_IsNumber(item) && isfinite(item->valuedouble) ? item->valuedouble : fallback;
}

bool json_is_whole(const cJSON *item, double least, double most)
{
    return cJSON_IsNumber(item) && item->valuedouble >= least && item->valuedouble <= most &&
           item->valuedouble == floor(item->valuedouble);
}

int json_count(const cJSON *object, const char *key, int fallback)
{
    const cJSON *item = json_get(object, key);

    return json_is_whole(item, 0, INT_MAX) ? (int)item->valuedouble : fallback;
}

void json_read_strings(const cJSON *array, struct strlist *list)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, array)
        if (cJSON_IsString(item))
            strlist_add(list, item->valuestring);
}

struct size_range json_size_range(const cJSON *object)
{
    const int max_bytes = json_count(object, "max_bytes", -1);

    return (struct size_range){ (size_t)json_count(object, "min_bytes", 0),
                                max_bytes < 0 ? NO_UPPER_SIZE : (size_t)max_bytes };
}

bool json_size_range_is_sound(const cJSON *object)
{
    const struct size_range range = json_size_range(object);

    return JSON_KEYS_FIT(object, JSON_COUNT, "min_bytes", "max_bytes") && range.min_bytes <= range.max_bytes;
}

static bool is_of_kind(const cJSON *item, enum json_kind kind)
{
    const cJSON *element;

    switch (kind) {
    case JSON_TEXT:
        return cJSON_IsString(item);
    case JSON_TEXTS:
        cJSON_ArrayForEach (element, item)
            if (!cJSON_IsString(element))
                return false;
        return cJSON_IsArray(item);
    case JSON_COUNT:
        return json_is_whole(item, 0, INT_MAX);
    case JSON_AMOUNT:
        return cJSON_IsNumber(item) && isfinite(item->valuedouble) && item->valuedouble >= 0;
    case JSON_BOOL:
        return cJSON_IsBool(item);
    case JSON_ARRAY:
        return cJSON_IsArray(item);
    case JSON_OBJECT:
        break;
    }
    return cJSON_IsObject(item);
}

bool json_keys_fit(const cJSON *object, enum json_kind kind, const char *const *keys)
{
    for (; *keys; keys++) {
        const cJSON *item = json_get(object, *keys);

        if (item && !cJSON_IsNull(item) && !is_of_kind(item, kind))
            return false;
    }
    return true;
}

void json_add_size_range(cJSON *object, struct size_range range)
{
    cJSON_AddNumberToObject(object, "min_bytes", (double)range.min_bytes);
    if (range.max_bytes == NO_UPPER_SIZE)
        cJSON_AddNullToObject(object, "max_bytes");
    else
        cJSON_AddNumberToObject(object, "max_bytes", (double)range.max_bytes);
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, checked(text ? cJSON_CreateString(text) : cJSON_CreateNull()));
}

void json_take_text(cJSON *object, const char *key, char *text)
{
    json_add_text(object, key, text);
    free(text);
}

cJSON *json_rounded(double value, int digits)
{
    char text[40];

    snprintf(text, sizeof text, "%.*g", digits, value);
    return checked(cJSON_CreateNumber(strtod(text, NULL)));
}

cJSON *json_from_strings(const struct strlist *list)
{
    cJSON *array = checked(cJSON_CreateArray());

    for (size_t i = 0; i < list->count; i++)
        cJSON_AddItemToArray(array, checked(cJSON_CreateString(list->items[i])));
    return array;
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = checked(cJSON_CreateObject());

    cJSON_AddItemToArray(array, object);
    return object;
}

static void json_write(cJSON *value, char *text, FILE *out)
{
    fprintf(out, "%s\n", (char *)checked(text));
    cJSON_free(text);
    cJSON_Delete(value);
}

void json_write_line(cJSON *value, FILE *out)
{
    json_write(value, cJSON_PrintUnformatted(value), out);
}

void json_write_indented(cJSON *value, FILE *out)
{
    json_write(value, cJSON_Print(value), out);
}

cJSON *json_load(const char *path, size_t most_bytes, struct error *err)
{
    char *text = file_read(path, most_bytes, NULL, err);
    cJSON *value = text ? json_parse(text, err) : NULL;

    free(text);
    return value;
}

int json_save(cJSON *value, const char *path, struct error *err)
{
    struct text text;

    json_write_line(value, text_open(&text));
    const int rc = file_replace(path, text_close(&text), err);
    free(text.data);
    return rc;
}

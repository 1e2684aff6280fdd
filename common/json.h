/* The one place that parses JSON, since cJSON is lenient. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include "common/error.h"
#include "common/strlist.h"
#include "common/units.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdio.h>

/* Parses one whole value. On a syntax error, returns NULL and names the line and the likely cause. */
cJSON *json_parse(const char *text, struct error *err);

const cJSON *json_get(const cJSON *object, const char *key);
/* NULL if the key is absent or holds something else. */
const char *json_text(const cJSON *object, const char *key);
/* `fallback` if the key is absent or holds no finite number. */
double json_number(const cJSON *object, const char *key, double fallback);
/* Whether `item` is a whole number from `least` to `most`. */
bool json_is_whole(const cJSON *item, double least, double most);
/* `fallback` unless the key holds a whole number from 0 to INT_MAX. */
int json_count(const cJSON *object, const char *key, int fallback);
/* Appends the strings of an array, passing over anything else. */
void json_read_strings(const cJSON *array, struct strlist *list);
/* From the keys "min_bytes" and "max_bytes". An absent key leaves that end open. */
struct size_range json_size_range(const cJSON *object);
/* Whether those keys are absent, null, or sizes in the right order. */
bool json_size_range_is_sound(const cJSON *object);

enum json_kind { JSON_TEXT, JSON_TEXTS, JSON_COUNT, JSON_AMOUNT, JSON_BOOL, JSON_ARRAY, JSON_OBJECT };

/* Whether each of the keys is absent, null or of that kind. The readers above take a value of another kind
 * for an absent one, so check stored records with this first. An amount is a number from 0. */
#define JSON_KEYS_FIT(object, kind, ...)                                                                     \
    json_keys_fit(object, kind, (const char *const[]){ __VA_ARGS__, NULL })
bool json_keys_fit(const cJSON *object, enum json_kind kind, const char *const *keys);

void json_add_size_range(cJSON *object, struct size_range range);
/* Writes NULL as null. */
void json_add_text(cJSON *object, const char *key, const char *text);
/* The same, and frees `text`. */
void json_take_text(cJSON *object, const char *key, char *text);
/* Keeps `digits` significant digits, so that noise takes no room. */
cJSON *json_rounded(double value, int digits);
cJSON *json_from_strings(const struct strlist *list);
/* Appends a new object to an array, and returns it. */
cJSON *json_append_object(cJSON *array);

/* Writes `value` as one line, and frees it. The caller checks the stream. */
void json_write_line(cJSON *value, FILE *out);
/* The same, indented over several lines. */
void json_write_indented(cJSON *value, FILE *out);

/* Reads and parses a file of at most `most_bytes`. Returns NULL if either fails. */
cJSON *json_load(const char *path, size_t most_bytes, struct error *err);
/* Replaces a file with `value`, as one line, and frees the value. */
int json_save(cJSON *value, const char *path, struct error *err);

#endif

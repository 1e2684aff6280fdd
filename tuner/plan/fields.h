/* Reads the typed fields of a hand-written JSON file. Errors say what was expected. */
#ifndef TUNER_PLAN_FIELDS_H
#define TUNER_PLAN_FIELDS_H

#include "common/json.h"

/* Reads `item` into `field`, whose type each reader names. */
typedef int field_reader(const cJSON *item, void *field, struct error *err);

struct field_spec {
    const char *key;
    field_reader *read;
    size_t offset;
};

/* Reads an object whose keys, in any letter case, are all in `specs`, which ends in a row without a key. */
int fields_read(const cJSON *object, const struct field_spec *specs, void *target, struct error *err);
/* Calls `read` on each item of a list. A single value stands for a list of one. */
int fields_read_each(const cJSON *item, field_reader *read, void *field, struct error *err);
/* Fails unless `item` is an object in which no key is repeated. */
int fields_check_object(const cJSON *item, struct error *err);
/* Says that `item` is not `expected` ("a number"). Returns -1. */
int fail_expected(const cJSON *item, const char *expected, struct error *err);

field_reader field_text;     /* char *, from a string that is not empty, or a number */
field_reader field_words;    /* struct strlist, from a list of such, or from one word */
field_reader field_duration; /* double, in seconds */
field_reader field_flag;     /* bool */
field_reader field_amount;   /* double, above 0 */
field_reader field_counts;   /* struct counts */
field_reader field_sizes;    /* struct sizes */

/* The text of a string without the spaces around it. The caller frees it. */
char *field_trimmed(const cJSON *item);

#endif

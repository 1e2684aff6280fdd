/* A struct's form in JSON, described once: the same calls write its members, or read and check them. */
#ifndef TUNER_MODEL_JSON_MAP_H
#define TUNER_MODEL_JSON_MAP_H

#include "common/json.h"

struct json_map {
    cJSON *out;           /* the object being written; NULL when reading. Writing changes no member */
    const cJSON *in;      /* the object being read, into members that start as their defaults */
    void *context;        /* for the mappers */
    bool is_damaged;      /* reading has failed, and takes in no more; what it did take needs clearing */
    struct error problem; /* the first, unless a mapper set `is_damaged` itself */
};

typedef void json_mapper(struct json_map *map, void *value);

enum presence {
    KEY_REQUIRED,
    KEY_OPTIONAL,     /* it is always written, but may be absent or null when read */
    KEY_UNLESS_EMPTY, /* the same, and it is not written for a NULL text, an empty list or an amount of 0 */
};

/* When reading, fails with this sentence unless `holds`. */
void map_require(struct json_map *map, bool holds, const char *format, ...) PRINTF_LIKE(3);
/* For a key that is there only sometimes: when writing, `is_written`; when reading, whether it is there. */
bool map_has(const struct json_map *map, const char *key, bool is_written);

void map_text(struct json_map *map, const char *key, char **text, enum presence presence);
void map_texts(struct json_map *map, const char *key, struct strlist *texts, enum presence presence);
void map_flag(struct json_map *map, const char *key, bool *flag, enum presence presence);
void map_count(struct json_map *map, const char *key, int *count, enum presence presence);

#define LARGEST_AMOUNT 1e24 /* beyond any run, and small enough that sums stay finite */
enum { ALL_DIGITS = 0 };
/* A number from 0 to LARGEST_AMOUNT, written with so many significant digits. */
void map_amount(struct json_map *map, const char *key, double *amount, int digits, enum presence presence);

/* The keys of the rest are required. */

/* An enum, as one of `names`, which ends in NULL. */
void map_choice(struct json_map *map, const char *key, unsigned *choice, const char *const *names);
/* The keys "min_bytes" and "max_bytes". */
void map_sizes(struct json_map *map, struct size_range *sizes);
void map_object(struct json_map *map, const char *key, json_mapper *members_map, void *value);
/* An ARRAY_OF structs, as a list of objects. */
#define MAP_LIST(map, key, item_map, array)                                                                  \
    map_list(map, key, item_map, (void **)&(array).items, &(array).count, sizeof *(array).items)
void map_list(struct json_map *map, const char *key, json_mapper *item_map, void **items, size_t *count,
              size_t item_size);

#endif

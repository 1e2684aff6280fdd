/* Settings, and candidates: the sets of settings that launches are made with. */
#ifndef TUNER_MODEL_CANDIDATE_H
#define TUNER_MODEL_CANDIDATE_H

#include "tuner/model/json_map.h"

enum knob { KNOB_DISTRIBUTION, KNOB_BIND, KNOB_VARIABLE, KNOB_HINT, KNOB_BUILD, KNOB_ALGORITHM };

struct setting {
    enum knob knob;
    char *name;  /* "distribution", "bind", a variable, a hint for ROMIO, "build", or a collective */
    char *value; /* NULL unsets a variable */
    /* An algorithm holds for these message sizes, in the benchmark's meaning of size.
     * Such a setting is called a rule. */
    struct size_range sizes;
};

/* Owns its settings and keeps them sorted, so rules of one collective ascend by size.
 * All zeroes is the default. */
struct candidate {
    struct setting *items;
    size_t count;
};

void setting_copy(const struct setting *from, struct setting *to);
void setting_clear(struct setting *setting);
bool setting_equal(const struct setting *a, const struct setting *b);
/* Whether they set the same knob, so that a candidate can hold only one of them. */
bool setting_conflicts(const struct setting *a, const struct setting *b);
bool setting_is_rule(const struct setting *setting);
bool setting_places_ranks(const struct setting *setting);
bool setting_places_threads(const struct setting *setting);
/* Whether only the application can show its effect, since the benchmarks neither compute nor have threads. */
bool setting_needs_application(const struct setting *setting);
bool setting_picks_transport(const struct setting *setting);
/* "bind=core", "unset UCX_TLS", "allreduce=ring (1 KiB to 4 KiB)". The caller frees it. */
char *setting_label(const struct setting *setting);
json_mapper setting_map;

/* Adds a copy of `setting`, in place of any that it conflicts with. */
void candidate_set(struct candidate *candidate, const struct setting *setting);
void candidate_remove(struct candidate *candidate, size_t index);
/* The first setting of that knob and, unless it is NULL, that name. NULL if there is none. */
const struct setting *candidate_find(const struct candidate *candidate, enum knob knob, const char *name);
bool candidate_holds(const struct candidate *candidate, const struct setting *setting);
/* Whether it holds every setting of `part`. */
bool candidate_contains(const struct candidate *whole, const struct candidate *part);
/* Whether it holds any. */
bool candidate_overlaps(const struct candidate *whole, const struct candidate *part);
/* Sets each setting of `more`. */
void candidate_merge(struct candidate *candidate, const struct candidate *more);
/* A copy without the settings of `part`. */
struct candidate candidate_without(const struct candidate *candidate, const struct candidate *part);
bool candidate_equal(const struct candidate *a, const struct candidate *b);
struct candidate candidate_copy(const struct candidate *candidate);
struct candidate candidate_without_rules(const struct candidate *candidate);
/* Sets and unsets its variables in a list of NAME=VALUE. */
void candidate_export(const struct candidate *candidate, struct strlist *environment);
void candidate_clear(struct candidate *candidate);
/* Its settings' labels, or "default". The caller frees it. */
char *candidate_label(const struct candidate *candidate);
/* The same, with several rules shortened to their number. */
char *candidate_summary(const struct candidate *candidate);
void candidate_map(struct json_map *map, const char *key, struct candidate *candidate);

#endif

/* What is to differ in one launch line. The same changes make the probe's line, and edit the script. */
#ifndef TUNER_TUNE_CHANGES_H
#define TUNER_TUNE_CHANGES_H

#include "tuner/model/candidate.h"
#include "tuner/tune/launch_words.h"

/* Words of the original line. */
struct word_span {
    int first, count;
};

/* All zeroes changes nothing. */
struct changes {
    struct candidate variables; /* of the launcher's environment */
    ARRAY_OF(struct word_span) dropped;
    struct strlist options; /* to add */
    struct strlist prefix;  /* to put before the launcher */
};

/* Wherever the line gets it from. A NULL `value` unsets it. */
void changes_set_variable(struct changes *changes, const struct launch_words *words,
                          const struct strlist *environment, const char *name, const char *value);
void changes_drop(struct changes *changes, const struct launch_words *words, enum purpose purpose);
/* Adds options, given with spaces between, in place of those for the same purposes. */
void changes_set_options(struct changes *changes, const struct launch_words *words, const char *options);

/* Adds the changed line up to its program, and changes `environment`. */
void changes_apply(const struct changes *changes, const struct launch_words *words, struct strlist *argv,
                   struct strlist *environment);
/* For a user to make by hand: "unset A", "drop --bind-to none". */
void changes_describe(const struct changes *changes, const struct strlist *argv, struct strlist *steps);
bool changes_are_none(const struct changes *changes);
bool changes_equal(const struct changes *a, const struct changes *b);
struct changes changes_copy(const struct changes *changes);
void changes_clear(struct changes *changes);
json_mapper changes_map;

/* Those words, with spaces between. The caller frees it. */
char *word_span_text(struct word_span span, const struct strlist *argv);

#endif

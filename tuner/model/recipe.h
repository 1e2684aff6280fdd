/* How to start a program under a candidate. Confirmation runs the very recipe that the advice prints. */
#ifndef TUNER_MODEL_RECIPE_H
#define TUNER_MODEL_RECIPE_H

#include "tuner/model/json_map.h"
#include "tuner/model/omissions.h"

struct recipe_variable {
    char *name;
    char *value; /* NULL unsets it */
    /* The value is the name of a file among the sweep's tuning files, so that the sweep can be moved. */
    bool names_file;
    char *file_text; /* that file's content, until it is stored */
};

/* All zeroes is an empty recipe. */
struct recipe {
    char *setup;                /* shell code, or NULL */
    struct strlist job_options; /* of a job that fits `launch` */
    char *scheduler;            /* whose options those are; NULL if they are of sbatch */
    ARRAY_OF(struct recipe_variable) variables;
    struct strlist launch;
    struct strlist wrapper;
    struct strlist cautions;    /* that whoever follows it must know */
    struct omissions omissions; /* of its public form */
};

/* Replaces any earlier value. A NULL `value` unsets the variable. */
void recipe_set(struct recipe *recipe, const char *name, const char *value);
/* Makes the variable `name` point to a tuning file that holds `text`. `kind` ends the file's name
 * ("algorithms.json"), and a hash of the text starts it, so that a file never changes once written. */
void recipe_set_file(struct recipe *recipe, const char *name, const char *kind, const char *text);
const struct recipe_variable *recipe_find(const struct recipe *recipe, const char *name);
/* The value to export, with tuning files found in `tuning_directory`. The caller frees it. */
char *recipe_value(const struct recipe_variable *variable, const char *tuning_directory);
/* Whether `recipe` starts the same programs as `trusted`, and sets no variable that `trusted` does not set
 * alike. Tuning files are only data, and may differ. */
bool recipe_runs_within(const struct recipe *recipe, const struct recipe *trusted);
void recipe_clear(struct recipe *recipe);

json_mapper recipe_map;
cJSON *recipe_to_json(const struct recipe *recipe);
bool recipe_from_json(const cJSON *object, struct recipe *recipe);

#endif

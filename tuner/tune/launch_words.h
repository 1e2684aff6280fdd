/* The parts of a launch line as its launcher got it: options, wrappers and the program. */
#ifndef TUNER_TUNE_LAUNCH_WORDS_H
#define TUNER_TUNE_LAUNCH_WORDS_H

#include "tuner/model/json_map.h"

enum purpose {
    PURPOSE_OTHER,
    PURPOSE_BINDING,
    PURPOSE_RANKS,
    PURPOSE_ORDER,
    PURPOSE_VARIABLE,
    PURPOSE_EFFECT,   /* on files or the terminal, which only the real launch may have */
    PURPOSE_PROGRAMS, /* it names programs in another way than by the end of the line */
};

/* An option with its values, or a wrapper with its arguments. */
struct launch_part {
    int first, count; /* among the words */
    enum purpose purpose;
    char *name;  /* of the option, or of the variable that it sets */
    char *value; /* of that variable; NULL if it only passes it on */
};

struct launch_words {
    const struct strlist *argv; /* borrowed */
    ARRAY_OF(struct launch_part) parts;
    int options_end;
    int program; /* 0 unless the line starts exactly one, that can be told */
};

/* It looks for programs from the working directory, along the PATH of `environment`. */
struct launch_words launch_words_read(const struct strlist *argv, const struct strlist *environment);
void launch_words_clear(struct launch_words *words);
/* All but `argv`. */
json_mapper launch_words_map;
/* What an option such as "--cpu-bind=cores" is for, under the line's launcher. */
enum purpose launch_words_purpose(const struct launch_words *words, const char *option);
/* Sets the variables that the line gives to its ranks. */
void launch_words_export(const struct launch_words *words, struct strlist *environment);

#endif

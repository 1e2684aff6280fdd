/* The public form of results. It holds what is known to be needed, and nothing else that a user typed or a
 * program printed. docs/publishing.md lists it. */
#ifndef TUNER_MODEL_PUBLIC_H
#define TUNER_MODEL_PUBLIC_H

#include "tuner/model/results.h"

/* Afterwards their recipes are for reading, not for launching. */
void results_make_public(struct results *results);
/* Adds those of a launch line. They are ours, but the plan chose the directories of the launcher and the
 * platform. */
void public_launch_words(const struct strlist *words, struct strlist *public, struct omissions *omissions);

/* The caller frees each text below. */

/* Of the detail of a crash, a hang or a wrong result: where and how the launch ended. */
char *public_fault(const char *detail);
/* A sentence of our own, without what it quotes. */
char *public_sentence(const char *sentence);
/* The commands of some shell code that load modules, or NULL. Adds the words of the others to `rest`. */
char *public_setup(const char *setup, struct strlist *rest);
/* The name of the program that a launch line starts. NULL where it cannot be told from an option's value. */
char *public_program(const struct strlist *line);
/* Whether an option of a batch job asks for resources in fixed words and numbers. */
bool job_option_is_public(const char *option);

#endif

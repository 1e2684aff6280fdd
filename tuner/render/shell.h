/* Shell code in which users' text stays text. */
#ifndef TUNER_RENDER_SHELL_H
#define TUNER_RENDER_SHELL_H

#include "tuner/batch/scheduler.h"
#include "tuner/format/shell_words.h"
#include "tuner/model/recipe.h"
#include "tuner/plan/application.h"

/* Appends quoted words, each after a space. */
void shell_write_words(const struct strlist *words, FILE *out);
/* A line of comment, whatever the text holds. */
void shell_comment(FILE *out, const char *format, ...) PRINTF_LIKE(2);

/* The first line of a batch script, and a directive for each option. These hold no line break. */
void shell_write_batch_header(const struct scheduler *scheduler, const struct strlist *options,
                              bool as_login_shell, FILE *out);

/* The command that sets or unsets it. The caller frees it. */
char *shell_assignment(const struct recipe_variable *variable, const char *tuning_directory);
/* Adds a command for the recipe's setup and for each of its variables. */
void shell_preparation(const struct recipe *recipe, const char *tuning_directory, struct strlist *commands);
/* Those commands, each on a line. */
void shell_write_preparation(const struct recipe *recipe, const char *tuning_directory, FILE *out);
/* The launcher and the wrapper, for a program to follow. The caller frees it. */
char *shell_launch(const struct recipe *recipe);

/* The application's command at this shape; for NULL, "./program". The caller frees it. */
char *shell_program(const struct application *application, const struct shape *shape);
/* The command that goes to where the application ran, for the caller to free; or NULL. */
char *shell_workdir_entry(const struct application *application, const struct shape *shape);
/* For a terminal. Indents code, up to a line after which that could change a string or a here-document. */
void shell_write_indented(const char *code, int indent, FILE *out);

#endif

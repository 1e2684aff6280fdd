/* MPI_T control variables, by name. Without MPI_T there are none. */
#ifndef BENCHMARKS_ALGORITHMS_CONTROL_H
#define BENCHMARKS_ALGORITHMS_CONTROL_H

#include "benchmarks/algorithms/algorithm.h"
#include "common/strlist.h"

#include <stdbool.h>

/* After MPI_Init: before it, MPICH crashes on a misspelt value where it would name the mistake. */
void control_begin(void);
void control_end(void);

void control_list(struct strlist *names);
bool control_exists(const char *name);
/* Each returns NULL if it cannot be had. The caller frees the text. */
char *control_description(const char *name);
char *control_text(const char *name);
/* The named values of a variable that has an enumeration. */
struct algorithms control_choices(const char *name);

bool control_read_int(const char *name, int *value);
/* True only if the value reads back. */
bool control_write_int(const char *name, int value);

#endif

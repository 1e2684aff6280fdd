/* MPI_T control variables, by name. Without MPI_T there are none. */
#ifndef BENCHMARKS_ALGORITHMS_CONTROL_H
#define BENCHMARKS_ALGORITHMS_CONTROL_H

#include "common/strlist.h"

struct algorithm {
    char name[64];
    int number; /* the library's own */
};

/* The owner frees `items`. */
struct algorithms {
    struct algorithm *items;
    size_t count;
};

/* After MPI_Init: before it, MPICH crashes on a misspelt value where it would name the mistake. */
void control_begin(void);
void control_end(void);

void control_list(struct strlist *names);
bool control_exists(const char *name);
/* Each returns NULL if it cannot be had. The caller frees the text. */
char *control_description(const char *name);
char *control_text(const char *name);
bool control_is(const char *name, const char *text);
/* The named values of a variable that has an enumeration. */
struct algorithms control_choices(const char *name);

/* True only if the value reads back. */
bool control_write(const char *name, int value);
/* The same, until controls_restore() puts back what all such variables held. */
bool control_override(const char *name, int value);
void controls_restore(void);

#endif

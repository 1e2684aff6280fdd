/* One tuning file from those of several shapes, keyed by what the library can tell apart. */
#ifndef TUNER_MPI_MERGING_H
#define TUNER_MPI_MERGING_H

#include "tuner/model/shape.h"

struct shaped_file {
    struct shape shape;
    char *text;
};

/* The owner frees `items` and their texts. */
struct shaped_files {
    struct shaped_file *items;
    size_t count;
};

struct merger {
    const char *kind; /* the end of the files' names */
    bool tells_nodes_apart;
    /* The files ascend by merger_compare(), and no two are equal. The caller frees the result, which is NULL
     * on failure. */
    char *(*merge)(const struct shaped_files *files, struct error *err);
};

/* NULL if files of this name cannot be merged. */
const struct merger *merger_find(const char *file_name);
/* 0 for shapes that look the same to the library. */
int merger_compare(const struct merger *merger, const struct shape *a, const struct shape *b);

#endif

/* A user's launch line: its launcher, its program and that program's MPI library. */
#ifndef TUNER_TOOLS_CHECK_LAUNCH_LINE_H
#define TUNER_TOOLS_CHECK_LAUNCH_LINE_H

#include "common/buffers.h"
#include "tuner/launch/toolchain.h"

/* It must stay at one address. */
struct launch_line {
    struct strlist words;         /* up to the user's program */
    const char *program;          /* borrowed; NULL if the line names none */
    char *library;                /* that the program links; or NULL */
    char *openmp;                 /* the OpenMP runtime that the program links; or NULL */
    bool is_assumed;              /* neither the program nor --mpicc says which library it is */
    enum buffers buffers;         /* that the user says the program passes to MPI */
    const char *shared_directory; /* borrowed; for the probe's files, if not the working directory */
    const struct launcher *launcher;
    struct library_entry entry;
    struct toolchain toolchain; /* of the library that the user's programs are built with */
};

/* `mpicc` may be NULL. Free with launch_line_clear(), also after a failure. */
int launch_line_read(const struct strlist *words, const char *mpicc, struct launch_line *line,
                     struct error *err);
void launch_line_clear(struct launch_line *line);

/* What to do if the launcher and the library do not understand each other. The caller frees it. */
char *launch_line_mismatch_fix(const struct launch_line *line);

#endif

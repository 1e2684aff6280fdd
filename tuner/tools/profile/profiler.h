/* The profile library, built for one launch in a directory that also takes what the ranks write. */
#ifndef TUNER_TOOLS_PROFILE_PROFILER_H
#define TUNER_TOOLS_PROFILE_PROFILER_H

#include "tuner/model/profile.h"

/* The texts may be NULL. */
struct profiler_options {
    const char *program; /* the file that links MPI */
    const char *mpicc;
    bool measures_waiting;
    double sample_s; /* after which the ranks end themselves; 0 for never */
};

/* The real path of the MPI library that a launch line's program links or, as Python, would load. The caller
 * frees it. Returns NULL with the reason. */
char *program_mpi_find(const struct strlist *line, const struct profiler_options *options, struct error *err);

/* Compiles a folder of our installed sources into a library for LD_PRELOAD. */
int preload_build(const char *folder, const struct strlist *options, const char *target, struct error *err);
/* Puts it last, since a sanitizer's runtime must come first. */
void preload_append(const char *path, struct strlist *environment);

/* `library` is the program's MPI. Every node must reach `directory`, which is absolute. The launches whose
 * directories lie beside it share the build. */
int profiler_build(const char *library, const struct profiler_options *options, const char *directory,
                   struct error *err);
/* Changes a launch so that its ranks preload the library. */
void profiler_preload(const char *directory, struct strlist *argv, struct strlist *environment);
/* Takes out the library of an enclosing command. */
void profiler_unload(struct strlist *environment);
/* Whether the directory holds that file of common/profiling.h. */
bool profiler_has_note(const char *directory, const char *name);

/* Describes an address ("0x1a2b") within a program or library, for the caller to free. */
typedef char *place_namer(const char *object, const char *address);
/* "solve (solver.c:120)", or without line numbers "solve (app+0x1a2b)". */
place_namer place_from_addr2line;
/* Joins the files that the ranks have left. Returns NULL with the reason why there is no profile. */
struct profile *profile_merge(const char *directory, place_namer *name_place, struct error *err);

#endif

/* What is known of a wrapped call, and how its arguments are read in any language. */
#ifndef BENCHMARKS_PROFILE_CALL_H
#define BENCHMARKS_PROFILE_CALL_H

#include "benchmarks/profile/calls.h"
#include "benchmarks/profile/roles.h"
#include "common/profiling.h"

#include <stdbool.h>
#include <stdint.h>

enum action {
    ACTION_NONE, /* it is only counted and timed */
    ACTION_SEND,
    ACTION_RECEIVE,
    ACTION_PROBE,
    ACTION_ACCESS, /* to a window or a file */
    ACTION_START,
    ACTION_COMPLETE,
    ACTION_FORGET, /* it frees a handle */
    /* Collectives come last, by how their size is found. */
    ACTION_VECTOR,
    ACTION_REDUCE_SCATTER,
    ACTION_GATHER,
    ACTION_SCATTER,
    ACTION_EXCHANGE,
    ACTION_NEIGHBORS,
};

#define PLAIN(Name, ...) ID_##Name,
#define COUNTED PLAIN
enum call_id { ALL_CALLS ALL_IDS };
#undef PLAIN
#undef COUNTED

struct call {
    const char *name;
    enum action action;
    uint8_t parameters;
    uint8_t place[ALL_ROLES]; /* 0 if no parameter has that role */
};

extern const struct call calls[ALL_IDS];

enum call_kind call_kind_of(const struct call *call);

struct binding {
    bool is_fortran;
    bool is_wide;
    uint8_t first_index; /* in what MPI_Waitany and its like return */
};

struct arguments {
    const struct call *call;
    struct binding binding;
    void *const *slots; /* by place: the address of each of the wrapper's parameters */
};

extern struct predefined {
    MPI_Comm world;
    MPI_Comm no_comm;
    MPI_Datatype byte;
} predefined;

void predefined_find(void);

static inline bool has(const struct arguments *arguments, enum role role)
{
    return arguments->call->place[role];
}

/* For a role that is a pointer in C. Storing there changes what the library is given. */
static inline void **pointer_slot(const struct arguments *arguments, enum role role)
{
    return arguments->slots[arguments->call->place[role]];
}

/* For a role that C passes by value, and Fortran by reference. */
static inline const void *value_of(const struct arguments *arguments, enum role role)
{
    void **slot = pointer_slot(arguments, role);

    return arguments->binding.is_fortran ? *slot : (const void *)slot;
}

static inline int int_of(const struct arguments *arguments, enum role role)
{
    return *(const int *)value_of(arguments, role);
}

/* Each reads an item of an array, in the form of the binding. */
#define HANDLE_READER(function, Handle, convert)                                                             \
    static inline Handle function(const struct arguments *arguments, const void *array, int index)           \
    {                                                                                                        \
        return arguments->binding.is_fortran ? convert(((const MPI_Fint *)array)[index])                     \
                                             : ((Handle const *)array)[index];                               \
    }
HANDLE_READER(comm_at, MPI_Comm, PMPI_Comm_f2c)
HANDLE_READER(type_at, MPI_Datatype, PMPI_Type_f2c)
HANDLE_READER(request_at, MPI_Request, PMPI_Request_f2c)
HANDLE_READER(win_at, MPI_Win, PMPI_Win_f2c)

static inline MPI_Comm comm_of(const struct arguments *arguments)
{
    return comm_at(arguments, value_of(arguments, ROLE_comm), 0);
}

static inline MPI_Count count_at(const struct arguments *arguments, const void *array, int index)
{
    return arguments->binding.is_wide ? ((const wide_count *)array)[index]
                                      : ((const narrow_count *)array)[index];
}

MPI_Status status_at(const struct arguments *arguments, const void *array, int index);
bool status_is_ignored(const struct arguments *arguments, const void *status);

#endif

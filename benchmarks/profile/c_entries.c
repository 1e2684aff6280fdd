/* The entry points for C and C++. */
#include "benchmarks/profile/run.h"
#include "benchmarks/profile/visit.h"

#define PARAMETER(width, place, role) TYPE_##role(width) role
#define SLOT(unused, place, role) [place] = (void *)&role
#define PRAGMA(text) _Pragma(#text)

#define ENTRY(function, Name, width, has_wide_counts, ...)                                                   \
    PRAGMA(weak P##function)                                                                                 \
    EXPORTED int function(EACH_ROLE(PARAMETER, width, __VA_ARGS__))                                          \
    {                                                                                                        \
        void *const slots[] = { EACH_ROLE(SLOT, , __VA_ARGS__) };                                            \
        struct visit visit;                                                                                  \
                                                                                                             \
        visit_enter(&visit, ID_##Name, (struct binding){ .is_wide = has_wide_counts }, slots);               \
        return visit_leave(&visit, __builtin_return_address(0), P##function(__VA_ARGS__));                   \
    }

#define PLAIN(Name, name, action, ...) ENTRY(MPI_##Name, Name, narrow, false, __VA_ARGS__)
#define COUNTED(Name, name, action, ...)                                                                     \
    PLAIN(Name, name, action, __VA_ARGS__) SINCE_MPI_4(ENTRY(MPI_##Name##_c, Name, wide, true, __VA_ARGS__))

static int begun(int result)
{
    if (result == MPI_SUCCESS)
        run_begin();
    return result;
}

EXPORTED int MPI_Init(int *argc, char ***argv)
{
    run_prepare(__builtin_return_address(0));
    return begun(PMPI_Init(argc, argv));
}

EXPORTED int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    run_prepare(__builtin_return_address(0));
    return begun(PMPI_Init_thread(argc, argv, required, provided));
}

EXPORTED int MPI_Finalize(void)
{
    run_end();
    return PMPI_Finalize();
}

EXPORTED int MPI_Abort(MPI_Comm comm, int errorcode)
{
    run_abort(errorcode);
    return PMPI_Abort(comm, errorcode);
}

/* A parameter is named after its role, which mpi.h cannot know. */
ALL_CALLS /* NOLINT(readability-inconsistent-declaration-parameter-name) */

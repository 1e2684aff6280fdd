/* The entry points for mpif.h, `use mpi` and `use mpi_f08`. Open MPI's bindings never pass through the C
 * entry points, and MPICH's do so only for some calls. Each of ours goes on to the library's of the same
 * name, which alone knows Fortran's MPI_IN_PLACE, array descriptors and logicals. */
#include "benchmarks/profile/run.h"
#include "benchmarks/profile/visit.h"

#include <stdlib.h>

/* Every argument is one word: an address or, after the error code, a string's hidden length. A routine
 * ignores the words beyond its own, so one type serves for all. */
typedef void routine(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                     void *, void *, void *, void *);
enum { MOST_WORDS = MOST_PARAMETERS + 2 };

struct entry {
    const char *symbol;
    enum call_id id;
    bool is_wide;
    routine *_Atomic next;
    _Atomic bool is_probed;
    _Atomic uint8_t first_index;
};

static void next_call(struct entry *entry, void *const w[MOST_WORDS])
{
    routine *next = entry->next;

    if (!next)
        entry->next = next = (routine *)dlsym(RTLD_NEXT, entry->symbol);
    if (!next) {
        fprintf(stderr, "mpituner: the MPI library lacks %s\n", entry->symbol);
        abort();
    }
    next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14]);
}

/* The standard counts from 1 in Fortran, but mpi_f08 of MPICH 4.0 counts from 0. So the routine is asked
 * once, with a request that is complete. */
static uint8_t first_index_of(struct entry *entry)
{
    if (entry->is_probed)
        return entry->first_index;
    const struct call *call = &calls[entry->id];
    MPI_Request request;
    MPI_Status other_outputs[MOST_WORDS];

    PMPI_Irecv(NULL, 0, predefined.byte, MPI_PROC_NULL, 0, predefined.world, &request);
    MPI_Fint length = 1, handle = PMPI_Request_c2f(request), index = 1;
    void *words[MOST_WORDS] = { &length, &handle };

    for (int i = 2; i <= call->parameters; i++)
        words[i] =
            i == call->parameters - call->place[ROLE_indices] ? (void *)&index : (void *)&other_outputs[i];
    next_call(entry, words);
    entry->first_index = index != 0;
    entry->is_probed = true;
    return entry->first_index;
}

static void __attribute__((noinline)) entry_visit(struct entry *entry, void *const *given, const void *site)
{
    const int count = calls[entry->id].parameters;
    void *words[MOST_WORDS], *slots[MOST_PARAMETERS + 1];
    MPI_Fint own_error = MPI_SUCCESS,
             *error = given[count] ? given[count] : &own_error; /* optional in mpi_f08 */
    struct visit visit;

    for (int i = 0; i < MOST_WORDS; i++)
        words[i] = i < count + 2 ? given[i] : NULL;
    for (int i = 0; i < count; i++)
        slots[count - i] = &words[i];
    words[count] = error;
    visit_enter(&visit, entry->id, (struct binding){ .is_fortran = true, .is_wide = entry->is_wide }, slots);
    if (visit.is_counted && has(&visit.arguments, ROLE_indices))
        visit.arguments.binding.first_index = first_index_of(entry);
    next_call(entry, words);
    visit_leave(&visit, site, *error);
}

#define PARAMETER(unused, place, role) void *role
#define DEFINE(function, ...)                                                                                \
    EXPORTED void function(__VA_ARGS__);                                                                     \
    EXPORTED void function(__VA_ARGS__)

#define ENTRY(function, Name, has_wide_counts, ...)                                                          \
    DEFINE(function, EACH_ROLE(PARAMETER, , __VA_ARGS__), void *error, void *hidden_length)                  \
    {                                                                                                        \
        static struct entry entry = { .symbol = #function, .id = ID_##Name, .is_wide = has_wide_counts };    \
                                                                                                             \
        entry_visit(&entry, (void *const[]){ __VA_ARGS__, error, hidden_length },                            \
                    __builtin_return_address(0));                                                            \
    }

/* MPICH marks the mpi_f08 routines that take a buffer with "ts". */
#define PLAIN(Name, name, action, ...)                                                                       \
    ENTRY(mpi_##name##_, Name, false, __VA_ARGS__)                                                           \
    ENTRY(mpi_##name##_f08_, Name, false, __VA_ARGS__)                                                       \
    ENTRY(mpi_##name##_f08ts_, Name, false, __VA_ARGS__)
#define COUNTED(Name, name, action, ...)                                                                     \
    PLAIN(Name, name, action, __VA_ARGS__)                                                                   \
    SINCE_MPI_4(ENTRY(mpi_##name##_f08ts_large_, Name, true, __VA_ARGS__))

ALL_CALLS

#define PASS_ON(function, ...)                                                                               \
    next_call(&(struct entry){ .symbol = #function }, (void *const[MOST_WORDS]){ __VA_ARGS__ })

#define LIFE_ENTRIES(suffix)                                                                                 \
    DEFINE(mpi_init##suffix, MPI_Fint *error)                                                                \
    {                                                                                                        \
        run_prepare(__builtin_return_address(0));                                                            \
        PASS_ON(mpi_init##suffix, error);                                                                    \
        run_begin();                                                                                         \
    }                                                                                                        \
    DEFINE(mpi_init_thread##suffix, MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error)                 \
    {                                                                                                        \
        run_prepare(__builtin_return_address(0));                                                            \
        PASS_ON(mpi_init_thread##suffix, required, provided, error);                                         \
        run_begin();                                                                                         \
    }                                                                                                        \
    DEFINE(mpi_finalize##suffix, MPI_Fint *error)                                                            \
    {                                                                                                        \
        run_end();                                                                                           \
        PASS_ON(mpi_finalize##suffix, error);                                                                \
    }                                                                                                        \
    DEFINE(mpi_abort##suffix, MPI_Fint *comm, MPI_Fint *code, MPI_Fint *error)                               \
    {                                                                                                        \
        run_abort(*code);                                                                                    \
        PASS_ON(mpi_abort##suffix, comm, code, error);                                                       \
    }

LIFE_ENTRIES(_)
LIFE_ENTRIES(_f08_)

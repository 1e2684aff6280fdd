#include "tuner/model/known_faults.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SEGMENTED_BCAST                                                                                      \
    "segments are cut from whole elements, so ranks whose datatypes differ get wrong data or hang"

static const struct fault {
    const char *library;
    const char *mended_in;    /* NULL while it stands */
    const char *name, *value; /* patterns, of a variable or of a rule's collective and algorithm */
    long least;               /* if above 0, the value is a number of at least this */
    const char *fault;
} faults[] = {
    /* Open MPI's issues 11473, 11800 and 12383. coll_tuned has a priority of 30. */
    { "Open MPI ", "5.0.3", "OMPI_MCA_coll_han_priority", "*", 30,
      "before Open MPI 5.0.3, han crashes in reductions in place, and gathers and scatters wrong data" },
    /* 13736 and 14439 */
    { "Open MPI ", NULL, "OMPI_MCA_coll_acoll_priority", "*", 30,
      "acoll crashes in an allreduce in place across nodes" },
    /* coll_cuda and coll_accelerator have a priority of 78. */
    { "Open MPI ", NULL, "OMPI_MCA_coll_tuned_priority", "*", 78,
      "it outranks the component that stages GPU buffers, so reductions of those would crash" },
    { "Open MPI ", NULL, "OMPI_MCA_coll_han_priority", "*", 78,
      "it outranks the component that stages GPU buffers, so reductions of those would crash" },
    /* 199, 1763 and 3937 */
    { "Open MPI ", NULL, "bcast", "*/seg=*", 0, SEGMENTED_BCAST },
    { "Open MPI ", NULL, "OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize", "*", 1, SEGMENTED_BCAST },
    /* UCX's mm_iface.h keeps the length of a piece in 16 bits. */
    { "", NULL, "UCX_@(MM|POSIX|SYSV|XPMEM)_SEG_SIZE", "*", 65536,
      "UCX delivers wrong data in pieces of 64 KiB or more" },
    /* Open MPI's 9385 */
    { "Open MPI ", "4.1.2", "OMPI_MCA_coll_libnbc_iallreduce_algorithm", "[13r]*", 0,
      "before Open MPI 4.1.2, it gives wrong sums in place" },
};

/* "79", "0x4f" or "64k" */
static long number_of(const char *value)
{
    struct error no_size;
    size_t bytes;

    return bytes_parse(value, &bytes, &no_size) ? strtol(value, NULL, 0) : (long)bytes;
}

const char *known_fault(const char *library, const struct setting *setting)
{
    /* So that tests can show what the conformance pass finds by itself. */
    if (!setting->value || same_text(getenv("MPITUNER_TEST_KNOWN_FAULTS"), "off"))
        return NULL;
    for (const struct fault *row = faults; row < faults + COUNT_OF(faults); row++)
        if ((!library ||
             (starts_with(library, row->library) &&
              (!row->mended_in || strverscmp(library + strlen(row->library), row->mended_in) < 0))) &&
            !fnmatch(row->name, setting->name, FNM_EXTMATCH) && !fnmatch(row->value, setting->value, 0) &&
            (!row->least || number_of(setting->value) >= row->least))
            return row->fault;
    return NULL;
}

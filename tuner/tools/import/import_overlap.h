/* A log that is imported at several stages of its growth is one log. Its figures tell, whatever its name. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_OVERLAP_H
#define TUNER_TOOLS_IMPORT_IMPORT_OVERLAP_H

#include "tuner/model/results.h"

/* A row of a file, as it would be stored. */
struct overlap_row {
    const struct target *target; /* NULL if the results have none of its shape yet */
    uint32_t cell;
    double value; /* 0 for a gap */
    bool is_stored;
};

struct overlap {
    ARRAY_OF(struct overlap_row) rows; /* in the order of the file */
    const char *allocation;            /* of the same log at another stage, or NULL; borrowed */
    int launches;                      /* that it has */
};

/* Given the rows, finds the logs of this candidate that the file holds whole, or that hold it whole. */
void overlap_find(const struct results *results, const char *mpi, const struct candidate *candidate,
                  struct overlap *overlap);

#endif

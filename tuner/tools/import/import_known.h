/* Knowing what was imported before by its figures, under whatever file name, labels or line ends: a table by
 * its mark, and a log that has grown since by its overlap. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_KNOWN_H
#define TUNER_TOOLS_IMPORT_IMPORT_KNOWN_H

#include "tuner/tools/import/import.h"

/* Two runs can well print the same few figures. From this many on, equal tables are one run. */
enum { TELLING_ROWS = 4 };

/* All zeroes is empty. */
struct marks {
    void *tree; /* for tsearch(): each mark, and its first half alone */
};

/* The same, under the name of the log's own library unless the user gave one. It borrows from both. */
struct import_request request_for_log(const struct import_request *request, const struct log *log);

/* A mark is two hashes: of a table's figures, and of what they are imported as. */
void tables_mark(struct log *log, const struct import_request *request);
/* Returns false if it was there already. */
bool marks_add(struct marks *marks, const char *mark);
/* Whether those figures were imported, but as another library, shape or candidate. */
bool marks_contradict(const struct marks *marks, const char *mark);
void marks_clear(struct marks *marks);

/* The same log at another stage. */
struct overlap {
    const char *allocation; /* NULL if there is none; borrowed */
    int launches;           /* that it has */
};

/* Finds the stored logs of this candidate that `log` holds whole, or that hold it whole. Its rows must have
 * their cells; this sets their `is_known`. */
struct overlap overlap_find(const struct results *results, const struct import_request *request,
                            struct log *log);

#endif

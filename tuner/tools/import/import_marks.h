/* Marks by which a table is known when it comes again, under whatever file name, labels or line ends. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_MARKS_H
#define TUNER_TOOLS_IMPORT_IMPORT_MARKS_H

#include "tuner/tools/import/import.h"

/* Two runs can well print the same few figures. From this many on, equal tables are one run. */
enum { TELLING_ROWS = 4 };

struct mark {
    char text[34]; /* hashes of the figures, and of what they were imported as */
};

/* All zeroes is empty. */
struct marks {
    void *whole; /* trees for tsearch() */
    void *figures;
};

/* One for each table of the file. The caller frees them. */
struct mark *marks_of(const struct imported_file *file, const struct import_request *request);
/* Those of all that was imported before. */
struct marks marks_gather(const struct results *results);
/* Returns false if it was there already. */
bool marks_add(struct marks *marks, const struct mark *mark);
/* Whether those figures were imported, but as another library, shape or candidate. */
bool marks_contradict(const struct marks *marks, const struct mark *mark);
void marks_clear(struct marks *marks);

#endif

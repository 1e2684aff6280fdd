/* Append-only journals. Each writer has its own, since cluster file systems handle shared appends badly. */
#ifndef TUNER_STORE_JOURNAL_H
#define TUNER_STORE_JOURNAL_H

#include "tuner/model/results.h"

struct journal;

/* Reads every journal in `directory`, which may have none. A line cut short at the end of a journal is
 * passed over. Free with results_destroy(). */
struct results *journals_load(const char *directory, struct error *err);

/* Names a new journal of `results`, which it borrows; the file is made by the first append. `origin` says
 * who writes ("local", "job-1234"). If the results have no directory, nothing is written. */
struct journal *journal_create(struct results *results, const char *origin);
void journal_destroy(struct journal *journal);
/* Unique to this writer. */
const char *journal_allocation(const struct journal *journal);
/* Writes the record through to the disk, adds it to the results, and frees it. */
int journal_append(struct journal *journal, cJSON *record, struct error *err);

#endif

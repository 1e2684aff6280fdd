/* Long lists of ranks and hosts, made short enough to read. The caller frees each result. */
#ifndef TUNER_FORMAT_FOLD_H
#define TUNER_FORMAT_FOLD_H

#include "common/strlist.h"

#include <hwloc.h>

/* "0-3,8", or "0,2,...,110" for even steps. A long list ends in "and 40 more". */
char *fold_numbers(hwloc_const_bitmap_t numbers);
/* "rank 3" or "ranks 0-3,8". */
char *fold_ranks(hwloc_const_bitmap_t ranks);
/* "node[01-16,20],login", in any order and with repeats. A long list ends as above. */
char *fold_hosts(const struct strlist *hosts);

#endif

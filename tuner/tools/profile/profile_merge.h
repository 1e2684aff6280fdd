/* Joins the files that the ranks of a profiled launch have left. */
#ifndef TUNER_TOOLS_PROFILE_PROFILE_MERGE_H
#define TUNER_TOOLS_PROFILE_PROFILE_MERGE_H

#include "tuner/model/profile.h"

/* Describes an address ("0x1a2b") within a program or library, for the caller to free. */
typedef char *place_namer(const char *object, const char *address);

/* Returns NULL with the reason why there is no profile. Its `library` is MPI's whole version text. */
struct profile *profile_merge(const char *directory, place_namer *name_place, struct error *err);

#endif

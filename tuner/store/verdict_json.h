/* A verdict as a part of a journal's record. Gains are stored as speed-ups. */
#ifndef TUNER_STORE_VERDICT_JSON_H
#define TUNER_STORE_VERDICT_JSON_H

#include "tuner/model/results.h"

/* Takes a struct target. The verdict that is read must fit the target's proposals, and borrows from them. */
json_mapper verdict_map;

#endif

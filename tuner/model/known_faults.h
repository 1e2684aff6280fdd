/* Settings under which a release of a library is known to break correct programs. None is tried or advised.
 */
#ifndef TUNER_MODEL_KNOWN_FAULTS_H
#define TUNER_MODEL_KNOWN_FAULTS_H

#include "tuner/model/candidate.h"

/* `library` is a name and a version, such as "Open MPI 4.1.4"; or NULL if it may be any. Returns what goes
 * wrong, or NULL. */
const char *known_fault(const char *library, const struct setting *setting);

#endif

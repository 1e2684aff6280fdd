/* One run of the probe under a user's launch line. */
#ifndef TUNER_TOOLS_CHECK_PROBE_LAUNCH_H
#define TUNER_TOOLS_CHECK_PROBE_LAUNCH_H

#include "tuner/tools/check/launch_line.h"
#include "tuner/tools/check/probe.h"

/* Builds the probe for the line's library if it must. It works in a passing directory under the current one,
 * which the nodes must share. Free `probe` with probe_clear(), also after a failure. */
int probe_launch(struct launch_line *line, bool with_links, double timeout_s, struct probe *probe,
                 struct error *err);

#endif

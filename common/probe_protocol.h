/* How `mpituner check` starts mpituner-bench as its probe. */
#ifndef COMMON_PROBE_PROTOCOL_H
#define COMMON_PROBE_PROTOCOL_H

#define PROBE_OPTION "--probe"
#define PROBE_WITH_LINKS "links"

enum probe_argument {
    PROBE_ARGUMENT_OPTION = 1,
    PROBE_ARGUMENT_OUTPUT, /* the file to write, if this turns out to be rank 0 */
    PROBE_ARGUMENT_FACTS,  /* a JSON object, which the rank's record starts from */
    PROBE_ARGUMENT_LINKS,  /* PROBE_WITH_LINKS, or any other word */
    PROBE_ARGUMENT_COUNT
};

#endif

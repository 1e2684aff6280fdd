/* Where the buffers of an OSU run were, as the value of the parameter "memory". */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_OSU_MEMORY_H
#define TUNER_TOOLS_IMPORT_IMPORT_OSU_MEMORY_H

#include "common/units.h"

#define HOST_MEMORY "host_to_host"

/* "Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)" gives "device_to_host"; other text, "". */
struct short_text memory_of_line(const char *text);
/* An echoed command line, or a label, that names `program`: "osu_mbw_mr -d cuda" gives "cuda".
 * Text that does not tell gives "". */
struct short_text memory_of_command(const char *text, const char *program);
/* "runs/mbw-cuda.txt" gives "cuda"; a name without such a word, HOST_MEMORY. */
struct short_text memory_of_path(const char *path);

#endif

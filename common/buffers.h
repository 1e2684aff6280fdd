/* Where messages live: in the host's memory, or in that of one vendor's GPUs. */
#ifndef COMMON_BUFFERS_H
#define COMMON_BUFFERS_H

#include <stdbool.h>

enum buffers { BUFFERS_HOST, BUFFERS_CUDA, BUFFERS_ROCM, BUFFERS_COUNT };

/* Each rank's context takes some hundred MiB of its GPU, so no more than these are put on one unasked. */
enum { MOST_RANKS_ON_GPU = 8 };

/* How mpituner-bench begins to say that the library took a GPU's memory for the host's. */
#define NOT_GPU_AWARE "this MPI library is not GPU-aware"
/* How it goes on, if no variable can change that. */
#define NEEDS_OTHER_BUILD "use "

/* As options and files spell them, which is also UCX's alias for a vendor's transports. Ends in NULL. */
extern const char *const buffers_names[];
/* For sentences: "CUDA". */
extern const char *const buffers_titles[];

/* False for any other name, and for NULL. */
bool buffers_parse(const char *name, enum buffers *buffers);
/* Whether a value of UCX_TLS, which may be NULL, keeps one of a vendor's transports. Without "copy", UCX
 * takes a GPU's memory for the host's. Without "ipc", it goes through the host within a node. */
bool ucx_tls_keeps(const char *value, enum buffers buffers, const char *transport);
/* Whether a switch of an MPI library or of UCX has this value, which may be NULL, to turn it off. */
bool means_off(const char *value);

#endif

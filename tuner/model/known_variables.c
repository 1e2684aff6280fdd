#include "tuner/model/known_variables.h"

#include "common/memory.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#define NUMBERS "0123456789.,:;-"
#define WORDS NUMBERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_^+{}"
#define PATHS WORDS "/"

/* These get published with their values, so none may hold a command, an address to log in to, or a key. */
static const struct known_variable known_variables[] = {
    { "UCX_@(TLS|NET_DEVICES|SHM_DEVICES|PROTO_ENABLE|MEMTYPE_CACHE|IB_GPU_DIRECT_RDMA)", WORDS },
    { "UCX_@(RNDV_THRESH|RNDV_SCHEME|ZCOPY_THRESH|BCOPY_THRESH|MAX_RNDV_RAILS|MAX_EAGER_RAILS|IB_SL)",
      WORDS },
    { "FI_@(PROVIDER|TCP_IFACE|VERBS_IFACE|MR_CACHE_MONITOR|CXI_RX_MATCH_MODE)", WORDS },
    { "FI_CXI_@(RDZV_THRESHOLD|DEFAULT_CQ_SIZE)", NUMBERS },
    { "HYDRA_@(IFACE|BINDING)", WORDS },
    { "@(MPIR_CVAR|MPICH|MVP)_@(CH4_NETMOD|DEVICE_COLLECTIVES|*_@(INTRA|INTER)_ALGORITHM)", WORDS },
    { "@(MPIR_CVAR|MPICH|MVP)_@(NOLOCAL|ASYNC_PROGRESS|ENABLE_GPU|GPU_SUPPORT_ENABLED)", NUMBERS },
    { "@(MPIR_CVAR|MPICH|MVP)_*_@(DEVICE_COLLECTIVE|MSG_SIZE)", NUMBERS },
    { "@(MV2|MVP)_@(ENABLE_AFFINITY|USE_CUDA|CPU_MAPPING)", NUMBERS },
    { "OMPI_MCA_@(pml|btl|mtl|osc|coll|io|opal_common_ucx_@(tls|devices))", WORDS },
    { "OMPI_MCA_@(btl|oob)_tcp_if_@(include|exclude)", PATHS },
    { "OMPI_MCA_coll_tuned_@(use_dynamic_rules|*_algorithm)", WORDS },
    { "OMPI_MCA_coll_*_@(priority|enable|segmentsize|fanout)", NUMBERS },
    { "OMPI_MCA_btl_*_eager_limit", NUMBERS },
    { "I_MPI_@(FABRICS|OFI_PROVIDER|SHM|HYDRA_IFACE|JOB_RESPECT_PROCESS_PLACEMENT)", WORDS },
    { "I_MPI_PIN?(_DOMAIN|_ORDER|_CELL|_PROCESSOR_LIST)", WORDS },
    { "I_MPI_ADJUST_*", NUMBERS },
    { "I_MPI_PMI_LIBRARY", PATHS },
    { "OMP_@(NUM_THREADS|PLACES|PROC_BIND|WAIT_POLICY)", WORDS },
    { "SLURM_@(MPI_TYPE|HINT|CPU_BIND)", WORDS },
    { "CUDA_VISIBLE_DEVICES", NUMBERS },
};

const struct known_variable *known_variable_find(const char *name, const char *value)
{
    if (strlen(name) > NAME_MAX) /* extended patterns would take very long */
        return NULL;
    for (const struct known_variable *row = known_variables;
         row < known_variables + COUNT_OF(known_variables); row++)
        if (!fnmatch(row->pattern, name, FNM_EXTMATCH) && !value[strspn(value, row->characters)])
            return row;
    return NULL;
}

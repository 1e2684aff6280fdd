#include "tuner/model/known_variables.h"
#include "tuner/model/tunables.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#define NUMBERS "0123456789.,:;-"
#define WORDS NUMBERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_^+{}"
#define PATHS WORDS "/"

/* These get published with their values, so none may hold a command, an address to log in to, or a key. */
const struct known_variable known_variables[] = {
    { "UCX_TLS", .characters = WORDS, .picks_transport = true, .acts_within_node = true },
    { "UCX_NET_DEVICES", .characters = WORDS, .picks_transport = true },
    { "OMPI_MCA_btl", .characters = WORDS, .picks_transport = true, .acts_within_node = true },
    { "OMPI_MCA_pml", .characters = WORDS, .picks_transport = true },
    { "OMPI_MCA_mtl", .characters = WORDS, .picks_transport = true },
    { "I_MPI_FABRICS", .characters = WORDS, .picks_transport = true, .acts_within_node = true },
    { "I_MPI_SHM", .characters = WORDS, .picks_transport = true, .acts_within_node = true },
    { "MPIR_CVAR_NOLOCAL", .characters = NUMBERS, .picks_transport = true, .acts_within_node = true },
    { "FI_PROVIDER", .characters = WORDS, .picks_transport = true },
    { "I_MPI_OFI_PROVIDER", .characters = WORDS, .picks_transport = true },
    { "UCX_@(SHM_DEVICES|PROTO_ENABLE|MEMTYPE_CACHE|IB_GPU_DIRECT_RDMA)", .characters = WORDS },
    { "UCX_@(BCOPY_THRESH|IB_SL)", .characters = WORDS },
    { "FI_@(TCP_IFACE|VERBS_IFACE|MR_CACHE_MONITOR|CXI_RX_MATCH_MODE)", .characters = WORDS },
    { "FI_CXI_@(RDZV_THRESHOLD|DEFAULT_CQ_SIZE)", .characters = NUMBERS },
    { "HYDRA_@(IFACE|BINDING)", .characters = WORDS },
    { "@(MPIR_CVAR|MPICH|MVP)_@(CH4_NETMOD|DEVICE_COLLECTIVES|*_@(INTRA|INTER)_ALGORITHM)",
      .characters = WORDS },
    { "@(MPIR_CVAR|MPICH|MVP)_@(NOLOCAL|ASYNC_PROGRESS|ENABLE_GPU|GPU_SUPPORT_ENABLED)",
      .characters = NUMBERS },
    { "@(MPIR_CVAR|MPICH|MVP)_*_@(DEVICE_COLLECTIVE|MSG_SIZE)", .characters = NUMBERS },
    { "@(MV2|MVP)_@(ENABLE_AFFINITY|USE_CUDA|CPU_MAPPING)", .characters = NUMBERS },
    { "OMPI_MCA_@(osc|coll|io|opal_common_ucx_@(tls|devices))", .characters = WORDS },
    { "OMPI_MCA_@(btl|oob)_tcp_if_@(include|exclude)", .characters = PATHS },
    { "OMPI_MCA_coll_tuned_@(use_dynamic_rules|*_algorithm)", .characters = WORDS },
    { "OMPI_MCA_coll_*_@(priority|enable|segmentsize|fanout)", .characters = NUMBERS },
    { "OMPI_MCA_btl_*_eager_limit", .characters = NUMBERS },
    { "I_MPI_@(HYDRA_IFACE|JOB_RESPECT_PROCESS_PLACEMENT)", .characters = WORDS },
    { "I_MPI_PIN?(_DOMAIN|_ORDER|_CELL|_PROCESSOR_LIST)", .characters = WORDS },
    { "I_MPI_ADJUST_*", .characters = NUMBERS },
    { "I_MPI_PMI_LIBRARY", .characters = PATHS },
    { "OMP_@(NUM_THREADS|PLACES|PROC_BIND|WAIT_POLICY)", .characters = WORDS },
    { "PALS_@(CPU_BIND|MEM_BIND|DEPTH)", .characters = WORDS },
    { "SLURM_@(MPI_TYPE|HINT|CPU_BIND)", .characters = WORDS },
    { "@(MALLOC_TRIM_THRESHOLD_|MPIR_CVAR_CH4_PACK_BUFFER_SIZE)", .characters = NUMBERS },
    { "CUDA_VISIBLE_DEVICES", .characters = NUMBERS },
    { "MPITUNER_BUILD", .characters = WORDS },
    { 0 },
};

bool variable_is_known(const char *name, const char *value)
{
    if (strlen(name) > NAME_MAX) /* extended patterns would take very long */
        return false;
    for (const struct known_variable *row = known_variables; row->pattern; row++)
        if (!fnmatch(row->pattern, name, FNM_EXTMATCH) && !value[strspn(value, row->characters)])
            return true;
    return tunable_find(name) && !value[strspn(value, WORDS "=@#")];
}

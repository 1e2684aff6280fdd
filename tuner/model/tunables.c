#include "tuner/model/tunables.h"

#include <fnmatch.h>

#define EARLY_MESSAGES "each message of up to this size that arrives before its receive"
#define LARGEST_INT "2147483647"
#define SINGLE_COPY_FROM "The size from which a rank copies straight from another's memory, "
#define RENDEZVOUS_FROM "The size from which a message waits for its receiver, instead of being buffered"
#define STAGED_IN "Whether those pieces are in the host's memory or the GPU's"
#define OB1_EAGER_LIMIT "The largest message that goes through shared memory without waiting for its receiver"

const struct layer_facts layer_facts[] = {
    [LAYER_UCX] = { "UCX", "UCX's log names it", "@(OMPI_MCA_pml|MPIR_CVAR_CH4_NETMOD|FI_PROVIDER)" },
    [LAYER_MPICH] = { "MPICH", "MPI_T lists it", NULL },
    [LAYER_OB1] = { "Open MPI", "MPI_T lists it, and the log names ob1", "OMPI_MCA_pml" },
    [LAYER_INTEL] = { "Intel MPI", "I_MPI_DEBUG=5 names it", NULL },
    [LAYER_CRAY] = { "Cray MPICH", "MPICH_ENV_DISPLAY=1 lists its value", NULL },
    [LAYER_RXM] = { "libfabric", "the log of ofi_rxm names it", "@(FI_PROVIDER|MPIR_CVAR_CH4_NETMOD)" },
    [LAYER_UCC] = { "UCC", "UCC logs its selection without an error", "OMPI_MCA_coll_ucc_enable" },
    [LAYER_GLIBC] = { "glibc", "a rank looks where malloc puts a block", NULL },
};

/* Buffers have room for a power of two and a header, so that the commonest sizes fit. */
const struct tunable tunables[] = {
    { "UCX_MM_SEG_SIZE", LAYER_UCX, "1.5", .reach = REACH_WITHIN_NODE, COST_PER_RANK,
      "The largest piece that is copied through shared memory at once", EARLY_MESSAGES, .values = "32832" },
    { "UCX_MM_FIFO_SIZE", LAYER_UCX, "1.5", .reach = REACH_WITHIN_NODE, COST_PER_RANK,
      "How many pieces can wait in a rank's shared memory before their senders must", .values = "512",
      .is_long_shot = true },
    { "UCX_RNDV_THRESH", LAYER_UCX, "1.5", "1.17", REACH_EVERYWHERE, COST_PER_PEER, RENDEZVOUS_FROM,
      EARLY_MESSAGES, .ends = { "8256", "inf" } },
    { "UCX_RNDV_THRESH", LAYER_UCX, "1.17", .reach = REACH_EVERYWHERE, COST_PER_PEER, RENDEZVOUS_FROM,
      EARLY_MESSAGES, .ends = { "8256", "inf" }, .is_split = true },
    { "UCX_RNDV_SCHEME", LAYER_UCX, "1.5", .reach = REACH_EVERYWHERE, COST_NONE,
      "Whether the receiver fetches a long message, or the sender writes it", .values = "get_zcopy put_zcopy",
      .is_long_shot = true },
    { "UCX_ZCOPY_THRESH", LAYER_UCX, "1.5", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "The size from which the network reads the program's buffer, instead of a copy",
      .ends = { "1024", "inf" }, .may_fall = true },
    { "UCX_MAX_RNDV_RAILS", LAYER_UCX, "1.5", .reach = REACH_BETWEEN_NODES, COST_PER_PEER,
      "How many adapters share one long message", .values = "1 4", .requirement = NEEDS_TWO_ADAPTERS },
    { "UCX_MAX_EAGER_RAILS", LAYER_UCX, "1.5", .reach = REACH_BETWEEN_NODES, COST_PER_PEER,
      "How many adapters share one short message", .values = "2", .requirement = NEEDS_TWO_ADAPTERS },
    { "UCX_IB_GPU_DIRECT_RDMA", LAYER_UCX, "1.5", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "Whether the adapter reads a GPU's memory itself (GPUDirect), or a copy on the host", .values = "no",
      .requirement = NEEDS_GPU_BUFFERS },
    { "UCX_RNDV_FRAG_SIZE", LAYER_UCX, "1.13", .reach = REACH_EVERYWHERE, COST_PER_RANK,
      "The pieces in which a long message is staged on its way to or from a GPU",
      .values = "host:128K,cuda:1M host:2M,cuda:8M", .requirement = NEEDS_GPU_BUFFERS },
    { "UCX_RNDV_FRAG_MEM_TYPE", LAYER_UCX, "1.13", "1.18", REACH_EVERYWHERE, COST_PER_RANK, STAGED_IN,
      .values = "cuda", .requirement = NEEDS_CUDA_BUFFERS },
    { "UCX_RNDV_FRAG_MEM_TYPES", LAYER_UCX, "1.18", .reach = REACH_EVERYWHERE, COST_PER_RANK, STAGED_IN,
      .values = "host cuda", .requirement = NEEDS_CUDA_BUFFERS },

    /* From 4.1, MPICH asserts that a cell fits its buffer for unexpected messages. */
    { "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE", LAYER_MPICH, "3.4", .reach = REACH_WITHIN_NODE,
      COST_PER_RANK, "The largest piece that is copied through shared memory at once", EARLY_MESSAGES,
      .values = "32768", .companion = { "MPIR_CVAR_CH4_PACK_BUFFER_SIZE", "32768" } },
    { "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS", LAYER_MPICH, "3.4", .reach = REACH_WITHIN_NODE,
      COST_PER_RANK, "How many pieces a rank can have on their way through shared memory", .values = "256",
      .is_long_shot = true },
    { "MPIR_CVAR_CH4_MVP_SHM_POSIX_CELL_SIZE", LAYER_MPICH, "MVAPICH 4", .reach = REACH_WITHIN_NODE,
      COST_PER_RANK, "The largest piece that MVAPICH copies through shared memory at once", EARLY_MESSAGES,
      .values = "32768", .companion = { "MPIR_CVAR_CH4_PACK_BUFFER_SIZE", "32768" } },
    { "MPIR_CVAR_CH4_IPC_CMA_P2P_THRESHOLD", LAYER_MPICH, "4.3", .reach = REACH_WITHIN_NODE, COST_PER_PEER,
      SINGLE_COPY_FROM "by a system call", EARLY_MESSAGES, .ends = { "8192", LARGEST_INT } },
    { "MPIR_CVAR_CH4_IPC_XPMEM_P2P_THRESHOLD", LAYER_MPICH, "3.4", .reach = REACH_WITHIN_NODE, COST_PER_PEER,
      SINGLE_COPY_FROM "through XPMEM", EARLY_MESSAGES, .ends = { "4096", LARGEST_INT },
      .requirement = NEEDS_XPMEM },

    { "OMPI_MCA_btl_vader_eager_limit", LAYER_OB1, "4", "5", REACH_WITHIN_NODE, COST_PER_PEER,
      OB1_EAGER_LIMIT, .values = "32768", .ends = { "4096", "32768" } },
    { "OMPI_MCA_btl_sm_eager_limit", LAYER_OB1, "5", .reach = REACH_WITHIN_NODE, COST_PER_PEER,
      OB1_EAGER_LIMIT, .values = "32768", .ends = { "4096", "32768" } },
    { "OMPI_MCA_btl_vader_single_copy_mechanism", LAYER_OB1, "4", "5", REACH_WITHIN_NODE, COST_NONE,
      "Whether long messages are copied once by the kernel, or twice through shared memory",
      .values = "none" },
    { "OMPI_MCA_smsc", LAYER_OB1, "5", .reach = REACH_WITHIN_NODE, COST_NONE,
      "Whether long messages are copied once by the kernel, or twice through shared memory",
      .values = "^cma" },
    { "OMPI_MCA_btl_tcp_eager_limit", LAYER_OB1, "4", .reach = REACH_BETWEEN_NODES, COST_PER_PEER,
      "The largest message that goes over TCP without waiting for its receiver", EARLY_MESSAGES,
      .ends = { "8192", "131072" } },

    { "I_MPI_SHM_CELL_FWD_SIZE", LAYER_INTEL, "2019", .reach = REACH_WITHIN_NODE, COST_PER_RANK,
      "The size of the shared-memory cells that carry short messages", .values = "16384" },
    { "I_MPI_SHM_CELL_BWD_SIZE", LAYER_INTEL, "2019", .reach = REACH_WITHIN_NODE, COST_PER_RANK,
      "The size of the shared-memory cells that carry long messages", .values = "65536" },
    { "I_MPI_SHM_CMA_THRESHOLD", LAYER_INTEL, "2021", .reach = REACH_WITHIN_NODE, COST_PER_PEER,
      SINGLE_COPY_FROM "by a system call", EARLY_MESSAGES, .ends = { "8192", LARGEST_INT } },

    { "MPICH_SMP_SINGLE_COPY_MODE", LAYER_CRAY, "8", .reach = REACH_WITHIN_NODE, COST_NONE,
      "Whether long messages are copied once, by XPMEM or the kernel, or twice through shared memory",
      .values = "CMA NONE" },
    { "MPICH_SMP_SINGLE_COPY_SIZE", LAYER_CRAY, "8", .reach = REACH_WITHIN_NODE, COST_PER_PEER,
      SINGLE_COPY_FROM "instead of through shared memory", EARLY_MESSAGES, .ends = { "8192", LARGEST_INT } },
    { "MPICH_SHARED_MEM_COLL_OPT", LAYER_CRAY, "8", .reach = REACH_WITHIN_NODE, COST_NONE,
      "Whether short collectives work directly in shared memory", .values = "0" },
    { "MPICH_COLL_OPT_OFF", LAYER_CRAY, "8", .reach = REACH_EVERYWHERE, COST_NONE,
      "Replaces Cray's collectives by MPICH's", .values = "1" },
    { "MPICH_ALLREDUCE_NO_SMP", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "Stops an allreduce from reducing within each node first", .values = "1" },
    { "MPICH_ALLREDUCE_MAX_SMP_SIZE", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "The longest allreduce that reduces within each node first", .values = "16384 4194304" },
    { "MPICH_BCAST_INTERNODE_RADIX", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "The radix of a broadcast's tree of nodes", .values = "2 8" },
    { "MPICH_ALLTOALLV_THROTTLE", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "How many messages of an alltoallv a rank has on their way", .values = "32" },
    { "FI_CXI_RDZV_THRESHOLD", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_PER_PEER, RENDEZVOUS_FROM,
      EARLY_MESSAGES, .ends = { "16384", "262144" } },
    { "FI_CXI_RX_MATCH_MODE", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "Whether the Slingshot adapter or the CPU matches messages with receives", .values = "software" },
    { "MPICH_OFI_NIC_POLICY", LAYER_CRAY, "8", .reach = REACH_BETWEEN_NODES, COST_NONE,
      "Gives each rank the adapter that is nearest to its GPU", .values = "GPU",
      .requirement = NEEDS_GPU_BUFFERS },
    { "MPICH_GPU_IPC_THRESHOLD", LAYER_CRAY, "8", .reach = REACH_WITHIN_NODE, COST_NONE,
      "The size from which a message goes straight from one GPU to another", .values = "256 32768",
      .requirement = NEEDS_GPU_BUFFERS },

    { "FI_OFI_RXM_BUFFER_SIZE", LAYER_RXM, "1.6", .reach = REACH_BETWEEN_NODES, COST_PER_PEER,
      "The largest message that is sent at once, in one piece", EARLY_MESSAGES, .values = "65600" },
    { "FI_OFI_RXM_SAR_LIMIT", LAYER_RXM, "1.7", .reach = REACH_BETWEEN_NODES, COST_PER_PEER,
      "The size from which a message waits for its receiver, instead of being sent in pieces", EARLY_MESSAGES,
      .ends = { "16384", "4194304" } },

    { "UCC_TL_UCP_TUNE", LAYER_UCC, "1.0", .reach = REACH_EVERYWHERE, COST_NONE,
      "The algorithms that UCC uses for a collective, by size",
      .values = "allreduce:0-64k:@knomial allreduce:@sra_knomial bcast:@knomial bcast:@sag_knomial "
                "allgather:@ring alltoall:0-1k:@bruck" },

    /* Either threshold, once set, stops glibc from adjusting the other. */
    { "MALLOC_MMAP_THRESHOLD_", LAYER_GLIBC, "2.4", .reach = REACH_PROGRAM, COST_PER_RANK,
      "Keeps freed memory in the process, so that the library's temporary buffers need no fresh pages in "
      "each call",
      "up to 256 MiB that the program has freed", .values = "33554432",
      .companion = { "MALLOC_TRIM_THRESHOLD_", "268435456" } },
    { "GLIBC_TUNABLES", LAYER_GLIBC, "2.35", .reach = REACH_PROGRAM, COST_PER_RANK,
      "Makes malloc ask for transparent huge pages", .values = "glibc.malloc.hugetlb=1",
      .is_long_shot = true },
    { 0 },
};

const struct tunable *tunable_find(const char *name)
{
    for (const struct tunable *row = tunables; row->name; row++)
        if (same_text(row->name, name))
            return row;
    return NULL;
}

bool variable_acts_on_program(const char *name)
{
    for (const struct tunable *row = tunables; row->name; row++)
        if (row->reach == REACH_PROGRAM &&
            (same_text(row->name, name) || same_text(row->companion.name, name)))
            return true;
    return false;
}

bool tunable_is_chosen_by(const struct tunable *row, const struct candidate *settings)
{
    const char *pattern = layer_facts[row->layer].chosen_by;

    ARRAY_FOREACH (const struct setting, setting, *settings)
        if (pattern && setting->knob == KNOB_VARIABLE && !fnmatch(pattern, setting->name, FNM_EXTMATCH))
            return true;
    return false;
}

bool setting_shapes_threshold(const struct setting *setting, const struct tunable *threshold)
{
    const struct tunable *row = setting->knob == KNOB_VARIABLE ? tunable_find(setting->name) : NULL;

    return row && threshold && threshold->ends[0] && !row->ends[0] && row->layer == threshold->layer &&
           row->cost != COST_NONE && (row->reach == threshold->reach || threshold->reach == REACH_EVERYWHERE);
}

/* MPI, for a library that does not link it. The launcher and any shell get the library preloaded too, and
 * must neither load MPI nor miss it. So functions are weak, and variables are looked up. */
#ifndef BENCHMARKS_PROFILE_PMPI_H
#define BENCHMARKS_PROFILE_PMPI_H

#include <dlfcn.h>
#include <mpi.h>

#ifdef OPEN_MPI
/* Each use of a predefined handle is now a search, so `predefined` keeps those that calls need. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)dlsym(RTLD_DEFAULT, #global))
#endif

#pragma weak PMPI_Init
#pragma weak PMPI_Init_thread
#pragma weak PMPI_Finalize
#pragma weak PMPI_Abort
#pragma weak PMPI_Query_thread
#pragma weak PMPI_Get_library_version
#pragma weak PMPI_Comm_get_parent
#pragma weak PMPI_Comm_rank
#pragma weak PMPI_Comm_size
#pragma weak PMPI_Comm_test_inter
#pragma weak PMPI_Comm_group
#pragma weak PMPI_Comm_remote_group
#pragma weak PMPI_Win_get_group
#pragma weak PMPI_Group_size
#pragma weak PMPI_Group_rank
#pragma weak PMPI_Group_translate_ranks
#pragma weak PMPI_Group_free
#pragma weak PMPI_Topo_test
#pragma weak PMPI_Cartdim_get
#pragma weak PMPI_Graph_neighbors_count
#pragma weak PMPI_Dist_graph_neighbors_count
#pragma weak PMPI_Type_size_x
#pragma weak PMPI_Type_contiguous
#pragma weak PMPI_Type_commit
#pragma weak PMPI_Type_free
#pragma weak PMPI_Op_create
#pragma weak PMPI_Op_free
#pragma weak PMPI_Get_count
#pragma weak PMPI_Barrier
#pragma weak PMPI_Allreduce
#pragma weak PMPI_Status_f2c
#pragma weak PMPI_Irecv
#ifndef PMPI_Comm_f2c /* MPICH 4 has macros for these */
#pragma weak PMPI_Comm_f2c
#pragma weak PMPI_Type_f2c
#pragma weak PMPI_Request_f2c
#pragma weak PMPI_Request_c2f
#pragma weak PMPI_Win_f2c
#endif

#define EXPORTED __attribute__((visibility("default")))

#endif

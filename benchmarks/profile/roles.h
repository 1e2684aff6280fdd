/* The roles that a parameter can have. A role is also the parameter's name, and gives its type in C. */
#ifndef BENCHMARKS_PROFILE_ROLES_H
#define BENCHMARKS_PROFILE_ROLES_H

#include "benchmarks/profile/pmpi.h"

/* The two widths: MPI_Send's, and MPI_Send_c's. */
typedef int narrow_count, narrow_place;
typedef MPI_Count wide_count;
typedef MPI_Aint wide_place;

/* Calls are sized and attributed by these. */
#define TYPE_count(width) width##_count
#define TYPE_counts(width) const width##_count *
#define TYPE_type(width) MPI_Datatype
#define TYPE_types(width) const MPI_Datatype *
#define TYPE_recvcount(width) width##_count
#define TYPE_recvcounts(width) const width##_count *
#define TYPE_recvtype(width) MPI_Datatype
#define TYPE_recvtypes(width) const MPI_Datatype *
#define TYPE_dest(width) int
#define TYPE_source(width) int
#define TYPE_root(width) int
#define TYPE_comm(width) MPI_Comm
#define TYPE_win(width) MPI_Win
#define TYPE_status(width) MPI_Status *
#define TYPE_statuses(width) MPI_Status *
#define TYPE_flag(width) int *
/* A request that the call makes. */
#define TYPE_request(width) MPI_Request *
#define TYPE_persistent(width) MPI_Request *
/* Requests that it is given: `length` of them, or else one. */
#define TYPE_requests(width) MPI_Request *
#define TYPE_length(width) int
#define TYPE_completed(width) int *
#define TYPE_indices(width) int *
/* What it frees. */
#define TYPE_oldcomm(width) MPI_Comm *
#define TYPE_oldwin(width) MPI_Win *
/* These are only passed on. */
#define TYPE_input(width) const void *
#define TYPE_otherinput(width) const void *
#define TYPE_output(width) void *
#define TYPE_othercount(width) width##_count
#define TYPE_othertype(width) MPI_Datatype
#define TYPE_places(width) const width##_place *
#define TYPE_recvplaces(width) const width##_place *
#define TYPE_address(width) MPI_Aint
#define TYPE_addresses(width) const MPI_Aint *
#define TYPE_recvaddresses(width) const MPI_Aint *
#define TYPE_tag(width) int
#define TYPE_op(width) MPI_Op
#define TYPE_info(width) MPI_Info
#define TYPE_group(width) MPI_Group
#define TYPE_message(width) MPI_Message *
#define TYPE_othercomm(width) MPI_Comm
#define TYPE_newcomm(width) MPI_Comm *
#define TYPE_newwin(width) MPI_Win *
#define TYPE_file(width) MPI_File
#define TYPE_fileplace(width) MPI_File *
#define TYPE_offset(width) MPI_Offset
#define TYPE_text(width) const char *
#define TYPE_int1(width) int
#define TYPE_int2(width) int
#define TYPE_int3(width) int
#define TYPE_ints1(width) const int *
#define TYPE_ints2(width) const int *
#define TYPE_ints3(width) const int *
#define TYPE_ints4(width) const int *

/* clang-format off */
enum role {
    ROLE_count, ROLE_counts, ROLE_type, ROLE_types, ROLE_recvcount, ROLE_recvcounts, ROLE_recvtype,
    ROLE_recvtypes, ROLE_dest, ROLE_source, ROLE_root, ROLE_comm, ROLE_win, ROLE_status, ROLE_statuses,
    ROLE_flag, ROLE_request, ROLE_persistent, ROLE_requests, ROLE_length, ROLE_completed, ROLE_indices,
    ROLE_oldcomm, ROLE_oldwin, ROLE_input, ROLE_otherinput, ROLE_output, ROLE_othercount, ROLE_othertype,
    ROLE_places, ROLE_recvplaces, ROLE_address, ROLE_addresses, ROLE_recvaddresses, ROLE_tag, ROLE_op,
    ROLE_info, ROLE_group, ROLE_message, ROLE_othercomm, ROLE_newcomm, ROLE_newwin, ROLE_file,
    ROLE_fileplace, ROLE_offset, ROLE_text, ROLE_int1, ROLE_int2, ROLE_int3, ROLE_ints1, ROLE_ints2,
    ROLE_ints3, ROLE_ints4, ALL_ROLES
};

enum { MOST_PARAMETERS = 13 };

/* Lists ITEM(extra, place, role) for each role, with commas between. Places count down to 1. */
#define EACH_ROLE(ITEM, extra, ...) \
    EACH_CHOOSE(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, EACH_7, \
                EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, none)(ITEM, extra, __VA_ARGS__)
#define EACH_CHOOSE(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define EACH_1(ITEM, extra, role) ITEM(extra, 1, role)
#define EACH_2(ITEM, extra, role, ...) ITEM(extra, 2, role), EACH_1(ITEM, extra, __VA_ARGS__)
#define EACH_3(ITEM, extra, role, ...) ITEM(extra, 3, role), EACH_2(ITEM, extra, __VA_ARGS__)
#define EACH_4(ITEM, extra, role, ...) ITEM(extra, 4, role), EACH_3(ITEM, extra, __VA_ARGS__)
#define EACH_5(ITEM, extra, role, ...) ITEM(extra, 5, role), EACH_4(ITEM, extra, __VA_ARGS__)
#define EACH_6(ITEM, extra, role, ...) ITEM(extra, 6, role), EACH_5(ITEM, extra, __VA_ARGS__)
#define EACH_7(ITEM, extra, role, ...) ITEM(extra, 7, role), EACH_6(ITEM, extra, __VA_ARGS__)
#define EACH_8(ITEM, extra, role, ...) ITEM(extra, 8, role), EACH_7(ITEM, extra, __VA_ARGS__)
#define EACH_9(ITEM, extra, role, ...) ITEM(extra, 9, role), EACH_8(ITEM, extra, __VA_ARGS__)
#define EACH_10(ITEM, extra, role, ...) ITEM(extra, 10, role), EACH_9(ITEM, extra, __VA_ARGS__)
#define EACH_11(ITEM, extra, role, ...) ITEM(extra, 11, role), EACH_10(ITEM, extra, __VA_ARGS__)
#define EACH_12(ITEM, extra, role, ...) ITEM(extra, 12, role), EACH_11(ITEM, extra, __VA_ARGS__)
#define EACH_13(ITEM, extra, role, ...) ITEM(extra, 13, role), EACH_12(ITEM, extra, __VA_ARGS__)
/* clang-format on */

#endif

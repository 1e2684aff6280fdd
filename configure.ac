dnl After changing this file, run autoconf and commit configure with it.
AC_PREREQ([2.69])
AC_INIT([mpituner],
        m4_esyscmd_s([sed -n 's/^#define MPITUNER_VERSION "\(.*\)"/\1/p' common/version.h]))
AC_CONFIG_SRCDIR([common/version.h])

AC_ARG_VAR([MPICC], [MPI compiler wrapper that builds the benchmark])
AC_ARG_VAR([MPIEXEC], [launcher of the same MPI library (default: the one beside MPICC, or PALS)])
AC_ARG_WITH([hwloc], [AS_HELP_STRING([--with-hwloc=PREFIX], [where hwloc is installed])])
AC_ARG_WITH([cjson], [AS_HELP_STRING([--with-cjson=PREFIX], [where cJSON is installed])])
AC_ARG_WITH([ucx], [AS_HELP_STRING([--with-ucx=PREFIX], [where UCX is installed (optional)])])
AC_ARG_WITH([cmocka], [AS_HELP_STRING([--with-cmocka=PREFIX], [where cmocka is installed (for the tests)])])

dnl Paths

# require_quotable WHAT PATH: the path can stand between quotes in a Makefile and in C.
require_quotable() {
    case $2 in
    *[[\'\"\\\$\#]]* | *"$as_nl"*)
        AC_MSG_ERROR([make cannot handle $1 "$2": choose a path without quotes, backslashes, newlines, \$ or @%:@]) ;;
    esac
}

# require_plain WHAT PATH: the path can stand unquoted in a rule or a command.
require_plain() {
    require_quotable "$1" "$2"
    case $2 in
    *[[[:space:]%:\;,=\&\|\<\>\(\)\{\}\*\?\`]]* | *'@<:@'* | *'@:>@'*)
        AC_MSG_ERROR([make cannot handle $1 "$2": choose a path without spaces or punctuation other than . _ - + @]) ;;
    esac
}

# absolute_path PATH: links are kept, since MPI wrappers go by the name they are called with.
absolute_path() {
    case $1 in
    /*) AS_ECHO(["$1"]) ;;
    *) AS_ECHO(["$PWD/$1"]) ;;
    esac
}

# program_path NAME: fails if there is no such program.
program_path() {
    found=$(command -v "$1") && test -f "$found" && test -x "$found" && absolute_path "$found"
}

# expanded_path PATH: in two steps, since the defaults name ${datarootdir}, which names ${prefix}.
expanded_path() {
    eval "expanded=\"$1\""
    eval "expanded=\"$expanded\""
    AS_ECHO(["$expanded"])
}

require_plain "the source directory" "$srcdir"
test "x$prefix" = xNONE && prefix=$ac_default_prefix
test "x$exec_prefix" = xNONE && exec_prefix='${prefix}'
require_quotable "the prefix" "$prefix"
full_datadir=$(expanded_path "$datadir")
require_quotable "the data directory" "$full_datadir"
full_docdir=$(expanded_path "$docdir")
require_quotable "the manual's directory" "$full_docdir"

dnl The compiler

AC_PROG_CC
AC_CHECK_PROG([AR], [ar], [ar], [false])
user_cflags=$CFLAGS
CFLAGS="-std=c11 -D_GNU_SOURCE $CFLAGS"

AC_MSG_CHECKING([whether $CC compiles C11])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[_Static_assert(__STDC_VERSION__ >= 201112L, "C11");]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([$CC does not compile C11. Load a newer compiler, or name one with CC=.])])

dnl Libraries

# use_prefix PREFIX NAME HEADER: sets library_cflags and library_libs, if PREFIX holds the library.
# It is linked by its full name, because -L could also replace the MPI library.
use_prefix() {
    test -f "$1/include/$3" || return 1
    for file in "$1"/lib64/lib$2.so "$1"/lib/lib$2.so "$1"/lib/*-linux-*/lib$2.so \
                "$1"/lib64/lib$2.a "$1"/lib/lib$2.a; do
        test -f "$file" || continue
        require_plain "the prefix of $2" "$1"
        case $file in
        /usr/lib*) library_cflags= library_libs=-l$2 ;;
        *.so) library_cflags=-I$1/include library_libs="$file -Wl,-rpath,${file%/*}" ;;
        *) library_cflags=-I$1/include library_libs=$file ;;
        esac
        return 0
    done
    return 1
}

# library_links HEADER CONDITION CALL: tries library_cflags and library_libs.
library_links() {
    header=$1 condition=$2 call=$3 links=no
    user_cppflags=$CPPFLAGS user_libs=$LIBS
    CPPFLAGS="$library_cflags $CPPFLAGS" LIBS="$library_libs -lm $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <$header>
_Static_assert($condition, "too old");
]], [[$call;]])], [links=yes])
    CPPFLAGS=$user_cppflags LIBS=$user_libs
    test $links = yes
}

dnl FIND_LIBRARY(NAME, TITLE, PKG-CONFIG NAME, HEADER, VERSION CONDITION, CALL, IF MISSING)
dnl Sets NAME_CFLAGS and NAME_LIBS: from --with-NAME alone if it is given, or else from the
dnl compiler's own search path, or else from the prefix that pkg-config knows.
AC_DEFUN([FIND_LIBRARY], [
AC_MSG_CHECKING([for $2])
library_cflags= library_libs=-l$1 library_found=no
AS_CASE([$with_$1],
    [no], [],
    ["" | yes], [
        if library_links $4 "$5" "$6"; then
            library_found=yes
        elif known=$(pkg-config --variable=prefix $3 2>/dev/null) && use_prefix "$known" $1 $4; then
            library_links $4 "$5" "$6" && library_found=$known
        fi],
    [use_prefix "$(absolute_path "$with_$1")" $1 $4 && library_links $4 "$5" "$6" &&
        library_found=$with_$1])
AC_MSG_RESULT([$library_found])
AS_IF([test "$library_found" = no], [
    AS_CASE([$with_$1], ["" | yes | no], [where=], [where=" in $with_$1"])
    library_libs=
    $7])
AC_SUBST(m4_toupper([$1_CFLAGS]), [$library_cflags])
AC_SUBST(m4_toupper([$1_LIBS]), [$library_libs])
])

dnl MISSING(WHAT, DEBIAN PACKAGES, RPM PACKAGES, OPTION)
AC_DEFUN([MISSING], [AC_MSG_ERROR([$1.
Install $2 (Debian) or $3 (RPM), load its module, or give $4.])])

FIND_LIBRARY([cjson], [cJSON], [libcjson], [cjson/cJSON.h],
    [CJSON_VERSION_MAJOR * 100 + CJSON_VERSION_MINOR >= 107], [cJSON_Version()],
    [MISSING([cJSON 1.7 or later was not found$where], [libcjson-dev], [cjson-devel], [--with-cjson=PREFIX])])
FIND_LIBRARY([hwloc], [hwloc], [hwloc], [hwloc.h],
    [HWLOC_API_VERSION >= 0x20000], [hwloc_get_api_version()],
    [MISSING([hwloc 2.0 or later was not found$where], [libhwloc-dev], [hwloc-devel], [--with-hwloc=PREFIX])])
FIND_LIBRARY([cmocka], [cmocka], [cmocka], [cmocka.h], [1], [cmocka_set_message_output(CM_OUTPUT_TAP)],
    [AS_IF([test -n "$where"],
        [MISSING([cmocka was not found$where], [libcmocka-dev], [libcmocka-devel], [--with-cmocka=PREFIX])])])

dnl MPI

AC_MSG_CHECKING([for an MPI compiler wrapper])
wrapper=$(program_path "${MPICC:-mpicc}")
# Debian switches mpicc and mpiexec separately, so pin the library that the link means today.
case $(readlink "$wrapper") in
/etc/alternatives/*)
    wrapper=$(readlink "$(readlink "$wrapper")")
    # That link is the system's choice, not the user's.
    test -z "$MPICC" && mpich=$(program_path mpicc.mpich) && wrapper=$mpich ;;
esac
test -z "$MPICC$wrapper" && wrapper=$(program_path mpicc.mpich)
# HPE Cray's wrapper is cc. An mpicc may be there too, but it lacks some of the libraries.
if test -z "$MPICC" && test -n "$CRAYPE_VERSION" && test -n "$CRAY_MPICH_DIR" &&
    cc --cray-print-opts=all >/dev/null 2>&1; then
    wrapper=$(program_path cc)
fi
AC_MSG_RESULT([${wrapper:-no}])
AS_IF([test -z "$wrapper"],
    [MISSING([the MPI compiler wrapper ${MPICC:-mpicc} was not found],
             [mpich and libmpich-dev], [mpich-devel], [MPICC=PATH])])
require_plain "the MPI compiler wrapper" "$wrapper"
MPICC=$wrapper

AC_MSG_CHECKING([whether $MPICC builds MPI 3 programs])
user_cc=$CC
CC=$MPICC
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
        [[int provided; return MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     MISSING([$MPICC cannot build an MPI 3 program; config.log says why],
             [libmpich-dev], [mpich-devel], [MPICC=PATH])])
CC=$user_cc

# Another library's launcher would start each rank as a job of its own, so from PATH only PALS is taken.
AC_MSG_CHECKING([for its launcher])
case ${MPICC##*/} in
mpicc*) suffix=${MPICC##*/mpicc} ;;
*) suffix= ;;
esac
launcher=$(program_path "${MPIEXEC:-${MPICC%/*}/mpiexec$suffix}")
if test -z "$MPIEXEC$launcher"; then
    case $(mpiexec --version 2>/dev/null </dev/null) in
    *"mpiexec version "[[0-9]]*) launcher=$(program_path mpiexec) ;;
    esac
fi
# Without any, the tuner looks again in each job. A Cray's login node need not have the launcher.
launched_by=$launcher
if test -z "$MPIEXEC$launcher"; then
    test -z "$CRAYPE_VERSION" || launched_by="that of each job"
    ! program_path srun >/dev/null || launched_by=srun
fi
AC_MSG_RESULT([${launched_by:-no}])
AS_IF([test -z "$launched_by"],
    [MISSING([the MPI launcher ${MPIEXEC:-${MPICC%/*}/mpiexec$suffix} was not found],
             [mpich], [mpich], [MPIEXEC=PATH])])
require_quotable "the MPI launcher" "$launcher"
MPIEXEC=$launcher

dnl UCX is never linked: ucx_info lists its transports.

AC_MSG_CHECKING([for ucx_info])
AS_CASE([$with_ucx],
    [no], [ucx_info=],
    ["" | yes], [ucx_info=$(program_path ucx_info)],
    [ucx_info=$(program_path "$with_ucx/bin/ucx_info")])
AC_MSG_RESULT([${ucx_info:-no}])
AS_IF([test -z "$ucx_info" && test "${with_ucx:-no}" != no],
    [MISSING([--with-ucx=$with_ucx was given, but ucx_info was not found],
             [ucx-utils], [ucx], [--with-ucx=PREFIX])])
require_quotable "the path of ucx_info" "$ucx_info"

dnl Results

CFLAGS=$user_cflags
AC_DEFINE_UNQUOTED([MPITUNER_MPICC], ["$MPICC"])
AC_DEFINE_UNQUOTED([MPITUNER_MPIEXEC], ["$MPIEXEC"])
AC_DEFINE_UNQUOTED([MPITUNER_UCX_INFO], ["$ucx_info"])
AC_DEFINE_UNQUOTED([MPITUNER_CJSON_CFLAGS], ["$CJSON_CFLAGS"])
AC_DEFINE_UNQUOTED([MPITUNER_CJSON_LIBS], ["$CJSON_LIBS"])
AC_DEFINE_UNQUOTED([MPITUNER_DATADIR], ["$full_datadir/mpituner"])
AC_DEFINE_UNQUOTED([MPITUNER_DOCDIR], ["$full_docdir"])
AC_CONFIG_HEADERS([config.h:common/config.h.in])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([mpituner $PACKAGE_VERSION is ready to build
  MPI         $MPICC, $launched_by
  UCX         ${ucx_info:-none, so UCX settings will be skipped (ucx-utils, or --with-ucx=PREFIX)}
  unit tests  ${CMOCKA_LIBS:+with }${CMOCKA_LIBS:-need libcmocka-dev, or --with-cmocka=PREFIX}
  prefix      $prefix])

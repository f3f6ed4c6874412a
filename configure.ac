AC_PREREQ([2.69])
AC_INIT([critline], [0.2.0])
AC_CONFIG_SRCDIR([base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
m4_syscmd([sh build-aux/list-sources.sh .])dnl
AM_INIT_AUTOMAKE([1.14 foreign serial-tests subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install pkg-config, then run autoreconf again])])
PKG_PROG_PKG_CONFIG

AC_SUBST([REQUIRED_PACKAGES], ['sqlite3 libmicrohttpd jansson zlib libpcre2-8 nettle libxxhash'])
PKG_CHECK_MODULES([REQUIRED],
    [sqlite3 >= 3.34 libmicrohttpd >= 0.9.72 jansson >= 2.13 libxxhash >= 0.8 dnl
libpcre2-8 >= 10.34 zlib nettle], [],
    [AC_MSG_ERROR([a library is missing or too old:

$REQUIRED_PKG_ERRORS

./bootstrap build fetches what is needed, also without root. Or run ./bootstrap static on a newer
machine, and copy the program that it makes. See docs/building.md.])])

# Before 3.38, SQLite has its JSON functions only if it was built with them. Profiles need them.
AC_MSG_CHECKING([whether SQLite has its JSON functions])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $REQUIRED_CFLAGS" LIBS="$REQUIRED_LIBS $LIBS"
AC_RUN_IFELSE(
    [AC_LANG_PROGRAM([[#include <sqlite3.h>]],
        [[sqlite3 *database;
          int failed = sqlite3_open(":memory:", &database) ||
                       sqlite3_exec(database, "SELECT json(1)", 0, 0, 0);
          sqlite3_close(database);
          return failed ? 3 : 0;]])],
    [have_json=yes],
    [AS_IF([test $? = 3], [have_json=no], [have_json="cannot tell"])],
    [have_json="cannot tell"])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$have_json])
AS_IF([test "$have_json" = no],
    [AC_MSG_ERROR([this SQLite was built without its JSON functions.

Build it with -DSQLITE_ENABLE_JSON1, or name one from 3.38 on in PKG_CONFIG_PATH. Or run
./bootstrap static on a newer machine, and copy the program that it makes.])])

AC_ARG_WITH([isal],
    [AS_HELP_STRING([--without-isal], [inflate with zlib even where ISA-L is installed])],
    [], [with_isal=check])
have_isal=no
AS_IF([test "$with_isal" != no],
    [AC_CHECK_HEADER([isa-l/igzip_lib.h], [AC_CHECK_LIB([isal], [isal_inflate], [have_isal=yes])])])
AS_IF([test $have_isal = yes],
    [AC_DEFINE([HAVE_ISAL], [1], [ISA-L is installed.])
     AC_SUBST([ISAL_LIBS], [-lisal])],
    [test "$with_isal" = yes], [AC_MSG_ERROR([ISA-L was asked for, but is not installed])])

# gcc has no omp-tools.h. Clang's serves, but is named in full: its neighbours would clash with gcc's.
AC_ARG_WITH([ompt],
    [AS_HELP_STRING([--with-ompt=DIR], [the folder of omp-tools.h, to record OpenMP programs])],
    [], [with_ompt=check])
AC_MSG_CHECKING([for omp-tools.h])
AS_CASE([$with_ompt],
    [no], [have_ompt=],
    [yes | check], [have_ompt=$($SHELL "$srcdir/build-aux/find-omp-tools.sh")],
    [have_ompt=$($SHELL "$srcdir/build-aux/find-omp-tools.sh" "$with_ompt")])
have_ompt=${have_ompt:-no}
AC_MSG_RESULT([$have_ompt])
AS_IF([test "$have_ompt" != no],
    [AC_DEFINE_UNQUOTED([OMP_TOOLS_H], ["$have_ompt/omp-tools.h"], [The path of omp-tools.h.])],
    [test "$with_ompt" != no && test "$with_ompt" != check],
    [AC_MSG_ERROR([OMPT was asked for, but there is no omp-tools.h of OpenMP 5.1 or later])])

AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--without-mpi], [build no wrappers to record MPI calls with])],
    [], [with_mpi=check])
AC_ARG_VAR([MPICC], [the compiler of an MPI to record, before those on the PATH])

# CL_CHECK_MPI(FAMILY, MACRO, COMPILER) looks for an MPI whose mpi.h defines MACRO. It sets
# have_FAMILY to that MPI's compiler or to no, and FAMILY_CFLAGS and FAMILY_LIBS to its flags.
AC_DEFUN([CL_CHECK_MPI], [
    AC_MSG_CHECKING([for $1])
    have_$1=no
    for compiler in $MPICC mpicc $3; do
        AS_IF([test "$with_mpi" = no || test "$have_$1" != no], [break])
        $1_CFLAGS= $1_LIBS=
        for flag in $($compiler -show 2>/dev/null); do
            AS_CASE([$flag],
                [-I*], [$1_CFLAGS="$$1_CFLAGS $flag"],
                [-L* | -l* | -Wl,*], [$1_LIBS="$$1_LIBS $flag"])
        done
        saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
        CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
        AS_IF([test -n "$$1_LIBS"],
            [AC_LINK_IFELSE(
                [AC_LANG_PROGRAM([[#include <mpi.h>]],
                    [[MPI_Count size; return $2 + PMPI_Type_size_x(MPI_INT, &size);]])],
                [have_$1=$compiler])])
        CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    done
    AC_MSG_RESULT([$have_$1])
    AC_SUBST([$1_CFLAGS])
    AC_SUBST([$1_LIBS])
    AM_CONDITIONAL([HAVE_$1], [test "$have_$1" != no])])
CL_CHECK_MPI([MPICH], [MPICH_NUMVERSION], [mpicc.mpich])
CL_CHECK_MPI([OPENMPI], [OPEN_MPI], [mpicc.openmpi])
AS_IF([test "$with_mpi $have_MPICH $have_OPENMPI" = "yes no no"],
    [AC_MSG_ERROR([MPI was asked for, but there is no mpicc of MPICH or Open MPI])])

AC_ARG_WITH([libdw],
    [AS_HELP_STRING([--without-libdw], [leave the addresses in recordings unnamed])],
    [], [with_libdw=check])
have_libdw=no
AS_IF([test "$with_libdw" != no], [PKG_CHECK_MODULES([LIBDW], [libdw], [have_libdw=yes], [:])])
AS_IF([test $have_libdw = yes],
    [AC_DEFINE([HAVE_LIBDW], [1], [libdw is installed.])],
    [test "$with_libdw" = yes], [AC_MSG_ERROR([libdw was asked for, but is not installed])])

AC_ARG_WITH([zstd],
    [AS_HELP_STRING([--without-zstd], [refuse logs that are packed with zstd, and Legion's viewer])],
    [], [with_zstd=check])
have_zstd=no
AS_IF([test "$with_zstd" != no], [PKG_CHECK_MODULES([ZSTD], [libzstd], [have_zstd=yes], [:])])
AS_IF([test $have_zstd = yes],
    [AC_DEFINE([HAVE_ZSTD], [1], [libzstd is installed.])
     CPPFLAGS="$CPPFLAGS $ZSTD_CFLAGS"
     REQUIRED_PACKAGES="$REQUIRED_PACKAGES libzstd"],
    [test "$with_zstd" = yes], [AC_MSG_ERROR([zstd was asked for, but is not installed])])

AC_ARG_WITH([xz],
    [AS_HELP_STRING([--without-xz], [refuse logs that are packed with xz])], [], [with_xz=check])
have_xz=no
AS_IF([test "$with_xz" != no], [PKG_CHECK_MODULES([LZMA], [liblzma], [have_xz=yes], [:])])
AS_IF([test $have_xz = yes],
    [AC_DEFINE([HAVE_LZMA], [1], [liblzma is installed.])
     CPPFLAGS="$CPPFLAGS $LZMA_CFLAGS"],
    [test "$with_xz" = yes], [AC_MSG_ERROR([xz was asked for, but liblzma is not installed])])

AC_ARG_WITH([bzip2],
    [AS_HELP_STRING([--without-bzip2], [refuse logs that are packed with bzip2])],
    [], [with_bzip2=check])
have_bzip2=no
AS_IF([test "$with_bzip2" != no],
    [AC_CHECK_HEADER([bzlib.h], [AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [have_bzip2=yes])])])
AS_IF([test $have_bzip2 = yes],
    [AC_DEFINE([HAVE_BZ2], [1], [libbz2 is installed.])
     AC_SUBST([BZ2_LIBS], [-lbz2])],
    [test "$with_bzip2" = yes], [AC_MSG_ERROR([bzip2 was asked for, but libbz2 is not installed])])

# critline loads libarchive when it first needs it. Only the static program is linked with it.
AC_ARG_WITH([libarchive],
    [AS_HELP_STRING([--without-libarchive], [refuse zip and tar files])],
    [], [with_libarchive=check])
have_libarchive=no
AS_IF([test "$with_libarchive" != no],
    [PKG_CHECK_MODULES([LIBARCHIVE], [libarchive >= 3.2], [have_libarchive=yes], [:])])
AS_IF([test $have_libarchive = yes],
    [AC_DEFINE([HAVE_LIBARCHIVE], [1], [libarchive is installed.])
     AC_DEFINE_UNQUOTED([LIBARCHIVE_FOLDER], ["$($PKG_CONFIG --variable=libdir libarchive)"],
         [Where libarchive was when critline was built.])
     CPPFLAGS="$CPPFLAGS $LIBARCHIVE_CFLAGS"],
    [test "$with_libarchive" = yes],
    [AC_MSG_ERROR([libarchive was asked for, but is not installed])])

AC_ARG_WITH([otf2],
    [AS_HELP_STRING([--without-otf2], [do not read OTF2 archives])], [], [with_otf2=check])
have_otf2=no
AS_IF([test "$with_otf2" != no], [PKG_CHECK_MODULES([OTF2], [otf2 >= 3], [have_otf2=yes], [:])])
AS_IF([test $have_otf2 = yes],
    [AC_DEFINE([HAVE_OTF2], [1], [The OTF2 library is installed.])],
    [test "$with_otf2" = yes], [AC_MSG_ERROR([OTF2 3 was asked for, but is not installed])])

PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test $have_criterion = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [AC_SUBST([SANITIZER_CFLAGS],
        ['-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'])])

AC_ARG_VAR([SANITIZER_LDFLAGS], [how to link the sanitizers into programs, but not the recorder])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([ISA-L (faster gzip): $have_isal])
AC_MSG_NOTICE([libzstd (.zst files, and Legion's viewer): $have_zstd])
AC_MSG_NOTICE([liblzma (.xz files): $have_xz])
AC_MSG_NOTICE([libbz2 (.bz2 files): $have_bzip2])
AC_MSG_NOTICE([libarchive (zip and tar files): $have_libarchive])
AC_MSG_NOTICE([omp-tools.h (recording OpenMP; ./bootstrap build fetches it): $have_ompt])
AC_MSG_NOTICE([MPICH (recording its programs; Debian's libmpich-dev): $have_MPICH])
AC_MSG_NOTICE([Open MPI (recording its programs; Debian's libopenmpi-dev): $have_OPENMPI])
AC_MSG_NOTICE([libdw (function names in recordings): $have_libdw])
AC_MSG_NOTICE([OTF2 (traces of Score-P and EZTrace): $have_otf2])
AC_MSG_NOTICE([Criterion (for make check): $have_criterion])

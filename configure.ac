AC_PREREQ([2.69])
AC_INIT([xbench], [0.1.0])
AC_CONFIG_SRCDIR([src/base/local.mk])
AC_CONFIG_AUX_DIR([m4/build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
dnl The makefile needs GNU make.
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_RANLIB
AC_SYS_LARGEFILE
AC_DEFINE([_GNU_SOURCE], [1], [Linux is the platform.])
AC_DEFINE([PCRE2_CODE_UNIT_WIDTH], [8], [Patterns match bytes.])

AC_CHECK_FUNC([_Fork], [],
    [AC_MSG_ERROR([building xbench needs glibc 2.34 or later. On a newer system, 'make dist-static' gives a program that runs here.])])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing. On Debian, install pkg-config.])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing. On Debian, install pkg-config.])])

XB_LIBRARY([YAML], [yaml-0.1], [libyaml-dev])
XB_LIBRARY([XXHASH], [libxxhash >= 0.8.0], [libxxhash-dev])
XB_LIBRARY([PCRE2], [libpcre2-8], [libpcre2-dev])
XB_LIBRARY([SQLITE], [sqlite3], [libsqlite3-dev])
XB_LIBRARY([YAJL], [yajl >= 2.1], [libyajl-dev])
XB_LIBRARY([MD], [libmd], [libmd-dev])
XB_PLAIN_LIBRARY([unistring], [u8_check], [libunistring-dev])
XB_REQUIRE_LIBRARIES
XB_SQLITE_METADATA
XB_XXH_DISPATCH

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_SUBST([CLI_TESTS], ['$(cli_tests)'])

XB_WARNINGS([-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition
             -Wformat=2 -Wno-format-nonliteral -Wvla -Wpointer-arith -Wundef -Wwrite-strings -Wduplicated-cond])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

AC_ARG_ENABLE([sanitize], [AS_HELP_STRING([--enable-sanitize], [build with ASan and UBSan; any finding is fatal])])
AS_IF([test "$enable_sanitize" = yes],
      [SANITIZE_CFLAGS="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZE_CFLAGS])

AC_ARG_ENABLE([smoke-check], [AS_HELP_STRING([--enable-smoke-check], [make check runs only a few quick tests])])
AM_CONDITIONAL([SMOKE_CHECK], [test "$enable_smoke_check" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

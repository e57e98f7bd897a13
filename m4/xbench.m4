dnl XB_LIBRARY(PREFIX, MODULE, DEBIAN-PACKAGE)
dnl Adds a pkg-config module to LIBRARY_CFLAGS and LIBRARY_LIBS, or notes that it is missing.
AC_DEFUN([XB_LIBRARY], [
PKG_CHECK_MODULES([$1], [$2],
    [LIBRARY_CFLAGS="$LIBRARY_CFLAGS $[]$1_CFLAGS" LIBRARY_LIBS="$LIBRARY_LIBS $[]$1_LIBS"
     STATIC_LIBS="$STATIC_LIBS `$PKG_CONFIG --static --libs '$2' 2>/dev/null || echo "$[]$1_LIBS"`"],
    [xb_missing="$xb_missing $3"])
])

dnl XB_PLAIN_LIBRARY(NAME, FUNCTION, DEBIAN-PACKAGE)
dnl Likewise, for a library that has no pkg-config module.
AC_DEFUN([XB_PLAIN_LIBRARY], [
AC_CHECK_LIB([$1], [$2], [LIBRARY_LIBS="$LIBRARY_LIBS -l$1" STATIC_LIBS="$STATIC_LIBS -l$1"], [xb_missing="$xb_missing $3"])
])

dnl Stops if any XB_LIBRARY was missing, and names them all, so that one install is enough.
AC_DEFUN([XB_REQUIRE_LIBRARIES], [
AS_IF([test -n "$xb_missing"], [AC_MSG_ERROR([libraries are missing. On Debian: apt-get install$xb_missing])])
AC_SUBST([LIBRARY_CFLAGS])
AC_SUBST([LIBRARY_LIBS])
AC_SUBST([STATIC_LIBS])
])

dnl Stops if SQLite cannot say which column of a table a result comes from.
AC_DEFUN([XB_SQLITE_METADATA], [
xb_libs=$LIBS
LIBS="$SQLITE_LIBS $LIBS"
AC_CHECK_FUNC([sqlite3_column_origin_name], [],
    [AC_MSG_ERROR([this SQLite has no column metadata. Use your distribution's (on Debian, libsqlite3-dev), or build it with -DSQLITE_ENABLE_COLUMN_METADATA.])])
LIBS=$xb_libs
])

dnl Defines HAVE_XXH_DISPATCH if libxxhash can choose its SIMD code at run time.
AC_DEFUN([XB_XXH_DISPATCH], [
AC_CACHE_CHECK([for xxHash's run-time SIMD dispatch], [xb_cv_xxh_dispatch], [
    xb_cflags=$CFLAGS xb_libs=$LIBS
    CFLAGS="$CFLAGS $XXHASH_CFLAGS" LIBS="$XXHASH_LIBS $LIBS"
    AC_LINK_IFELSE(
        [AC_LANG_PROGRAM([[#include <xxh_x86dispatch.h>]], [[return XXH3_128bits_dispatch("", 0).low64 == 0;]])],
        [xb_cv_xxh_dispatch=yes], [xb_cv_xxh_dispatch=no])
    CFLAGS=$xb_cflags LIBS=$xb_libs
])
AS_IF([test "$xb_cv_xxh_dispatch" = yes],
      [AC_DEFINE([HAVE_XXH_DISPATCH], [1], [Defined if xxh_x86dispatch.h is there and its functions link.])])
])

dnl XB_WARNINGS(FLAGS)
dnl Sets WARNING_CFLAGS to those of FLAGS that the compiler knows.
AC_DEFUN([XB_WARNINGS], [
AC_MSG_CHECKING([which warnings $CC knows])
xb_cflags=$CFLAGS
for xb_flag in m4_normalize([$1]); do
    CFLAGS="-Werror $xb_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int probe;]])], [WARNING_CFLAGS="$WARNING_CFLAGS $xb_flag"])
done
CFLAGS=$xb_cflags
AC_MSG_RESULT([$WARNING_CFLAGS])
AC_SUBST([WARNING_CFLAGS])
])

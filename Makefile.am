# Each folder lists its own files in its Makefile.inc.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(REQUIRED_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
ARFLAGS = cr
LDADD = libcritline.a $(REQUIRED_LIBS) $(ISAL_LIBS) -lm

bin_PROGRAMS = critline
critline_SOURCES =
dist_man_MANS = docs/critline.1

noinst_LIBRARIES = libcritline.a
libcritline_a_SOURCES = server/assets.h

EXTRA_DIST = .ci .clang-format .clang-tidy .npmrc .prettierrc LICENSE bootstrap \
	build-aux/embed.sh docs eslint.config.js package-lock.json package.json samples static \
	tsconfig.json

# The browser's files. The script runs every time, so that added and removed files are noticed, but
# it writes only when something changed.
nodist_libcritline_a_SOURCES = assets.c
CLEANFILES = assets.c
assets.c: FORCE
	$(AM_V_at)$(SHELL) $(srcdir)/build-aux/embed.sh $(srcdir)/static $@
FORCE:

include base/Makefile.inc
include schema/Makefile.inc
include analysis/Makefile.inc
include importer/Makefile.inc
include server/Makefile.inc
include cli/Makefile.inc
include tests/Makefile.inc

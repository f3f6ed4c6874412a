AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(REQUIRED_CFLAGS) $(LIBDW_CFLAGS) $(OTF2_CFLAGS) \
	-DPKGLIBDIR='"$(pkglibdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
AM_LDFLAGS = $(SANITIZER_LDFLAGS)
ARFLAGS = cr
LDADD = libcritline.a $(REQUIRED_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) $(LZMA_LIBS) $(BZ2_LIBS) \
	$(LIBDW_LIBS) $(OTF2_LIBS) -ldl -lm

bin_PROGRAMS = critline
nodist_man_MANS = critline.1

noinst_LIBRARIES = libcritline.a

# C files are found by themselves: configure.ac makes this list first, and each build checks it.
include sources.am
$(srcdir)/sources.am: FORCE
	$(AM_V_at)$(SHELL) $(srcdir)/build-aux/list-sources.sh $(srcdir)

EXTRA_DIST = .ci .clang-format .clang-tidy .npmrc .prettierrc LICENSE bootstrap \
	build-aux/embed.sh build-aux/find-omp-tools.sh build-aux/list-sources.sh docs eslint.config.js package-lock.json \
	package.json samples static tsconfig.json

# The browser's files. The script runs every time, so that added and removed files are noticed, but
# it writes only when something changed.
nodist_libcritline_a_SOURCES = assets.c
CLEANFILES = assets.c
assets.c: FORCE
	$(AM_V_at)$(SHELL) $(srcdir)/build-aux/embed.sh $(srcdir)/static $@
FORCE:

# The man page and two pages of the manual come from the definitions of the commands and routes.
CLEANFILES += critline.1
critline.1: critline$(EXEEXT)
	$(AM_V_GEN)./critline$(EXEEXT) reference man >$@.tmp && mv $@.tmp $@
reference: critline$(EXEEXT)
	./critline$(EXEEXT) reference commands >$(srcdir)/docs/cli.md
	./critline$(EXEEXT) reference routes >$(srcdir)/docs/routes.md

# systemd looks here under /usr, /usr/local and ~/.local alike.
userunitdir = $(datadir)/systemd/user
nodist_userunit_DATA = critline.service
EXTRA_DIST += build-aux/critline.service.in build-aux/static-libs.sh build-aux/unpack-debs.sh
CLEANFILES += critline.service critline-static
critline.service: build-aux/critline.service.in Makefile
	$(AM_V_GEN)sed 's|[@]bindir@|$(bindir)|' $(srcdir)/build-aux/critline.service.in >$@

# The same objects, linked into a program that needs no library. Debian has no static ISA-L,
# so the files that use them, or libdw, are compiled again. So is the one that would load libarchive.
critline-static: $(critline_OBJECTS) libcritline.a
	$(AM_V_CCLD)$(COMPILE) -UHAVE_ISAL -UHAVE_LIBDW -DLINK_LIBARCHIVE $(LDFLAGS) \
		-static -s -o $@ \
		$(srcdir)/importer/recording/symbols.c $(srcdir)/importer/containers/libarchive.c \
		$(srcdir)/base/inflate.c $(srcdir)/base/gzip.c $(critline_OBJECTS) \
		libcritline.a $(LIBARCHIVE_LIBS) $(LZMA_LIBS) $(BZ2_LIBS) \
		$$($(SHELL) $(srcdir)/build-aux/static-libs.sh $(REQUIRED_PACKAGES)) \
		$(OTF2_LIBS) -lm

include queries/Makefile.inc
include recorder/Makefile.inc
include tests/Makefile.inc

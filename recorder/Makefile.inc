# These are loaded into other people's programs, so they take neither critline's libraries nor its
# sanitizers. Nothing links against them, so they are built as plain programs, without libtool.
recorderexecdir = $(pkglibdir)
recorderexec_PROGRAMS = libcritline-record.so libcritline-bridge.so libcritline-outlined.so
RECORDER_CFLAGS = -std=c11 -pthread -Wall -Wextra $(WERROR_CFLAGS) -fPIC -fvisibility=hidden

libcritline_record_so_CFLAGS = $(RECORDER_CFLAGS)
libcritline_record_so_LDFLAGS = -shared -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/recorder/mpi/entries.map
EXTRA_libcritline_record_so_DEPENDENCIES = recorder/mpi/entries.map
EXTRA_DIST += recorder/mpi/entries.map
libcritline_record_so_LDADD = -ldl
libcritline_record_so_SOURCES = \
	recorder/elf_file.c \
	recorder/elf_file.h \
	recorder/hooks.c \
	recorder/layout.h \
	recorder/log.c \
	recorder/log.h \
	recorder/modules.c \
	recorder/modules.h \
	recorder/mpi/call.c \
	recorder/mpi/call.h \
	recorder/mpi/calls.h \
	recorder/mpi/entries.c \
	recorder/mpi/entries.h \
	recorder/mpi/job.c \
	recorder/mpi/libraries.c \
	recorder/mpi/libraries.h \
	recorder/mpi/naps.c \
	recorder/mpi/polls.c \
	recorder/mpi/polls.h \
	recorder/mpi/probes.c \
	recorder/ompt.c \
	recorder/outlined.h \
	recorder/ranks.h \
	recorder/runtime.c \
	recorder/runtime.h \
	recorder/scheduling.c \
	recorder/scheduling.h \
	recorder/selection.c \
	recorder/selection.h \
	recorder/thread_waits.c

# MPICH and Open MPI differ in ABI, so the wrappers are built for each that configure found.
MPI_WRAPPERS = \
	recorder/mpi/wrappers/arguments.h \
	recorder/mpi/wrappers/communicators.c \
	recorder/mpi/wrappers/completions.c \
	recorder/mpi/wrappers/sizes.c \
	recorder/mpi/wrappers/wrappers.c

if HAVE_MPICH
recorderexec_PROGRAMS += libcritline-mpich.so
endif
libcritline_mpich_so_CFLAGS = $(RECORDER_CFLAGS) $(MPICH_CFLAGS)
libcritline_mpich_so_LDFLAGS = -shared
libcritline_mpich_so_LDADD = $(MPICH_LIBS)
libcritline_mpich_so_SOURCES = $(MPI_WRAPPERS)

if HAVE_OPENMPI
recorderexec_PROGRAMS += libcritline-openmpi.so
endif
libcritline_openmpi_so_CFLAGS = $(RECORDER_CFLAGS) $(OPENMPI_CFLAGS)
libcritline_openmpi_so_LDFLAGS = -shared
libcritline_openmpi_so_LDADD = $(OPENMPI_LIBS)
libcritline_openmpi_so_SOURCES = $(MPI_WRAPPERS)

libcritline_bridge_so_CFLAGS = $(RECORDER_CFLAGS)
libcritline_bridge_so_LDFLAGS = -shared -Wl,-soname,libomp.so
libcritline_bridge_so_LDADD = -ldl
libcritline_bridge_so_SOURCES = recorder/bridge.c

libcritline_outlined_so_CFLAGS = $(RECORDER_CFLAGS) -foptimize-sibling-calls
libcritline_outlined_so_LDFLAGS = -shared
libcritline_outlined_so_LDADD = -ldl
libcritline_outlined_so_SOURCES = recorder/outlined.c

libcritline_a_SOURCES += recorder/elf_file.c

include_HEADERS = recorder/critline.h recorder/critline.f90

pkgconfigdir = $(datadir)/pkgconfig
nodist_pkgconfig_DATA = critline.pc
EXTRA_DIST += recorder/critline.pc.in
CLEANFILES += critline.pc
critline.pc: recorder/critline.pc.in Makefile
	$(AM_V_GEN)sed 's|[@]includedir@|$(includedir)|; s|[@]VERSION@|$(VERSION)|' \
		$(srcdir)/recorder/critline.pc.in >$@

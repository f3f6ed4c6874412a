critline_SOURCES += \
	cli/cache.c \
	cli/cache.h \
	cli/command.h \
	cli/command_cache.c \
	cli/command_import.c \
	cli/command_serve.c \
	cli/folders.c \
	cli/folders.h \
	cli/help.c \
	cli/help.h \
	cli/importing.c \
	cli/importing.h \
	cli/input.c \
	cli/input.h \
	cli/job.c \
	cli/job.h \
	cli/main.c \
	cli/options.c \
	cli/options.h \
	cli/runs.c \
	cli/runs.h \
	cli/signals.c \
	cli/signals.h \
	cli/terminal.c \
	cli/terminal.h

critline_SOURCES += cli/main.c

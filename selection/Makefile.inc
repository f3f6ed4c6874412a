libcritline_a_SOURCES += \
	selection/call_graph.c \
	selection/call_graph.h \
	selection/components.c \
	selection/components.h \
	selection/measured.h \
	selection/metacg.h \
	selection/output.h \
	selection/pipeline.h \
	selection/selectors.h \
	selection/set.h \
	selection/signature.c \
	selection/signature.h

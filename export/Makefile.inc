libcritline_a_SOURCES += \
	export/answers.c \
	export/answers.h \
	export/chrome.c \
	export/cut.c \
	export/cut.h \
	export/cut_catalog.c \
	export/cut_edges.c \
	export/cut_rows.c \
	export/cut_select.c \
	export/cut_steps.h \
	export/cut_summaries.c \
	export/formats.c \
	export/formats.h \
	export/html.c

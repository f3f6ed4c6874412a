libcritline_a_SOURCES += \
	export/answers.c \
	export/answers.h \
	export/chrome.c \
	export/cut.h \
	export/formats.c \
	export/formats.h \
	export/html.c

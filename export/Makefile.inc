libcritline_a_SOURCES += \
	export/answers.c \
	export/chrome.c \
	export/formats.c \
	export/formats.h \
	export/html.c

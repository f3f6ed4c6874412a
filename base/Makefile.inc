libcritline_a_SOURCES += \
	base/buffer.c \
	base/buffer.h \
	base/error.c \
	base/error.h \
	base/memory.h \
	base/progress.h \
	base/text.c \
	base/text.h \
	base/varint.h \
	base/vec.c \
	base/vec.h

libcritline_a_SOURCES += \
	analysis/clock.c \
	analysis/clock.h

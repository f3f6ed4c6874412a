libcritline_a_SOURCES += \
	schema/model.h \
	schema/plots.h \
	schema/profile.h \
	schema/rows.h \
	schema/segments.h \
	schema/tables.c \
	schema/tables.h

libcritline_a_SOURCES += \
	importer/import.h

libcritline_a_SOURCES +=

#include "export/formats.h"

const cl_export_format cl_export_formats[] = {
    {"db", ".db", cl_cut_profile},
    {"html", ".html", cl_export_html},
    {0},
};

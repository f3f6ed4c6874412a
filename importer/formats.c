#include "importer/formats.h"

/* Each row names a cl_format that its folder defines. A file is offered to them in this order. */
#define FORMATS(X)             \
    X(cl_legion_binary_format) \
    X(cl_recording_format)     \
    X(cl_otf2_format)          \
    X(cl_nsight_format)        \
    X(cl_legion_text_format)   \
    X(cl_omp_text_format)      \
    X(cl_chrome_format)

#define DECLARE(format) extern const cl_format format;
#define ADDRESS_OF(format) &(format),

FORMATS(DECLARE)
static const cl_format *const formats[] = {FORMATS(ADDRESS_OF)};

extern const cl_supplement_format cl_legion_spy_format;
const cl_supplement_format *const cl_supplement = &cl_legion_spy_format;

bool cl_format_takes_supplements(const cl_format *format)
{
    return format == &cl_legion_binary_format || format == &cl_legion_text_format;
}

const cl_format *cl_format_sniff(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < CL_COUNT(formats); i++) {
        if (formats[i]->sniff(bytes, size))
            return formats[i];
    }
    return NULL;
}

void cl_formats_list(cl_buffer *out)
{
    for (size_t i = 0; i < CL_COUNT(formats); i++) {
        if (i)
            cl_buffer_add_text(out, i + 1 < CL_COUNT(formats) ? ", " : " or ");
        cl_buffer_add_text(out, formats[i]->title);
    }
}

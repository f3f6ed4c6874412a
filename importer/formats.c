#include "importer/formats.h"

#include "importer/chrome/chrome.h"
#include "importer/legion/legion.h"
#include "importer/openmp/text.h"
#include "importer/otf2/otf2.h"
#include "importer/recording/recording.h"

static const cl_format *const formats[] = {
    &cl_legion_binary_format, &cl_recording_format, &cl_otf2_format,
    &cl_legion_text_format,   &cl_omp_text_format,  &cl_chrome_format,
};

const cl_supplement_format *const cl_supplement = &cl_legion_spy_format;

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

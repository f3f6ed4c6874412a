/* The queries of docs/search.md. */
#include "analysis/search/filter.h"

#include <stdlib.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = fuzz_text(bytes, size);
    cl_error error = {0};
    cl_filter *filter;
    if (cl_filter_parse(text, &filter, &error))
        fuzz_require(*error.message, "a refusal says why", text);
    cl_filter_free(filter);
    free(text);
    return 0;
}

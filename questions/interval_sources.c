/* The source lines of many intervals at once, for colouring and labelling them. */
#include <stdlib.h>

#include "analysis/sources/lookup.h"
#include "questions/questions.h"

enum { MOST_IDS = 1000 };

static const cl_option ids_option = {
    .key = "ids",
    .type = CL_OPTION_NUMBERS,
    .value = "ID,ID",
    .required = true,
    .help = "the intervals, at most 1000",
};

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_line_lookup lookup = {0};
    json_t *sources = json_array();
    const char *rest = cl_option_text(ask->arguments, &ids_option, "");
    int status = 0;
    while (*rest && !status) {
        char *end;
        int64_t id = strtoll(rest, &end, 10);
        rest = end + (*end != '\0');
        if (json_array_size(sources) == MOST_IDS)
            status = cl_fail_usage(error, "ids: at most %d may be given", MOST_IDS);
        else
            status = json_array_append_new(sources, cl_line_json(&lookup, ask->reader, id, error));
    }
    cl_line_lookup_free(&lookup);
    if (!status)
        return json_pack("{so}", "sources", sources);
    json_decref(sources);
    return NULL;
}

const cl_question cl_interval_sources_question = {
    .summary = "give the source lines of some intervals",
    .options = CL_OPTIONS(&ids_option),
    .path = "/interval-sources",
    .operation = "listIntervalSources",
    .cost = CL_COST_BULK,
    .gives = "{sources: [string?]}",
    .notes = "The [lines](sources.md) are in the order of the ids. One is null if the interval has "
             "none, or does not exist.",
    .answer = answer,
};

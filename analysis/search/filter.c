/* A parsed filter, from its binding to a profile until it is freed. */
#include <stdlib.h>

#include "analysis/search/filter_terms.h"
#include "schema/tracks.h"

static int bind_tracks(cl_filter_term *term, const cl_profile *profile, cl_error *error)
{
    cl_reader *reader = NULL;
    int status = cl_reader_open(profile, &reader, error);
    for (char *at = term->text; !status && *at; at += strspn(at, ","))
        status = cl_tracks_add_tree(reader, strtoll(at, &at, 10), &term->tracks, error);
    cl_reader_close(reader);
    return status;
}

void cl_filter_keep_names(cl_filter *filter, const cl_intern *names)
{
    filter->kept_names = names;
}

int cl_filter_bind(cl_filter *filter, const cl_profile *profile, cl_progress *progress,
                   cl_error *error)
{
    filter->progress = progress;
    for (cl_term_set rest = filter->of_field[CL_FIELD_TRACK]; rest;) {
        if (bind_tracks(&filter->terms[cl_take_term(&rest)], profile, error))
            return -1;
    }
    for (cl_term_set rest = filter->of_field[CL_FIELD_FACT]; rest;) {
        cl_filter_term *term = &filter->terms[cl_take_term(&rest)];
        cl_results facts;
        int status = cl_results_open(profile, term->key, &CL_WHOLE_RUN, 0, progress, &facts, error);
        cl_results_close(&facts);
        if (status)
            return -1;
    }
    return 0;
}

json_t *cl_filter_warnings(const cl_filter *filter)
{
    json_t *list = json_array();
    for (cl_term_set rest = filter->asked & ~filter->known; rest && list;) {
        const cl_filter_term *term = &filter->terms[cl_take_term(&rest)];
        if (!term->key)
            continue;
        json_t *message =
            json_sprintf("none of the intervals searched has the key '%s'", term->key);
        json_t *warning =
            json_pack("{sssiso}", "code", "unknown-key", "count", 1, "message", message);
        list = cl_json_append(list, warning);
    }
    return list;
}

void cl_filter_free(cl_filter *filter)
{
    for (size_t i = 0; filter && i < filter->count; i++) {
        cl_filter_term *term = &filter->terms[i];
        free(term->key);
        free(term->text);
        cl_map_free(&term->tracks);
        pcre2_code_free(term->regex);
    }
    free(filter);
}

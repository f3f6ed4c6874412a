/* routes.h: every route of docs/api.md. A new one is a handler and a row in routes.c. */
#ifndef CRITLINE_SERVER_API_ROUTES_H
#define CRITLINE_SERVER_API_ROUTES_H

#include "server/http/request.h"

typedef enum {
    CL_COST_NONE,  /* gets no reader, and never waits */
    CL_COST_QUICK, /* its work follows the size of a screen */
    CL_COST_BULK,  /* its answer is bounded, but may take megabytes */
    CL_COST_SLOW, /* its work can follow the size of the profile, as a search's does: see workload.h
                   */
    CL_COST_COUNT
} cl_cost;

typedef int cl_handler(cl_request *request);

/* Whether a slow route has its answer stored already, which makes the request a bulk one. */
typedef bool cl_shortcut(const cl_request *request);

/* Takes a body piece by piece, where it is too big to keep in `input`. The handler runs after the
 * last piece. Once `begin` has been called, `end` always is, even if the client hangs up. */
typedef struct {
    cl_handler *begin;
    int (*take)(cl_request *request, const char *piece, size_t size);
    void (*end)(cl_request *request);
} cl_receiver;

typedef struct cl_route {
    const char *method;
    const char *path;  /* under /api/v1; {name} stands for one part */
    const char *query; /* the parameters that it takes, with spaces between; NAME... may repeat */
    cl_cost cost;      /* any but CL_COST_NONE needs a {profile} */
    cl_handler *handle;
    cl_shortcut *is_stored;      /* or NULL */
    const cl_receiver *receiver; /* or NULL */
    bool only_reads; /* though it is no GET, so it needs no token where reading does not */
    bool owner_only; /* though it is a GET */
    bool for_guests; /* though it has no {profile}, so it must ask cl_may_see about each */
} cl_route;

/* Ends with a row of zeros. */
extern const cl_route cl_routes[];

cl_handler cl_get_profiles, cl_get_profile;
cl_handler cl_post_upload, cl_patch_entry, cl_delete_entry;
extern const cl_receiver cl_upload_receiver;
cl_handler cl_get_tracks, cl_get_machine;
cl_handler cl_get_segments, cl_get_interval_segments;
cl_handler cl_get_interval, cl_get_relatives;
cl_handler cl_get_memories, cl_get_memory, cl_get_traffic;
cl_handler cl_get_utilization;
cl_handler cl_get_tile, cl_get_names;
cl_handler cl_get_path, cl_get_path_steps;
cl_shortcut cl_path_answer_is_stored, cl_path_steps_are_stored;
cl_handler cl_get_search, cl_get_search_spans, cl_get_selection;
cl_handler cl_get_sharing, cl_get_shares, cl_post_share, cl_delete_share;
cl_handler cl_get_views, cl_post_view, cl_delete_view;
cl_handler cl_get_notes, cl_post_note, cl_patch_note, cl_delete_note;
cl_handler cl_get_why, cl_get_what_if, cl_get_diff;
cl_handler cl_get_openapi;
cl_handler cl_post_query, cl_get_schema;
cl_handler cl_get_statistics;
cl_shortcut cl_statistics_are_stored;

/* route_models.c */
cl_handler cl_get_models;
cl_handler cl_get_passes, cl_get_result, cl_get_work;
cl_shortcut cl_result_is_stored;

/* Whatever is not under a version of the API: the browser's files. */
cl_handler cl_get_file;

#endif

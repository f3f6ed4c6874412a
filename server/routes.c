#include "server/routes.h"

#define PROFILE "/profiles/{profile}"
#define WINDOW "start_ns stop_ns"
#define PAGE "limit cursor"

const cl_route cl_routes[] = {
    {"GET", "/profiles", "", CL_COST_NONE, .handle = cl_get_profiles, NULL},
    {"GET", PROFILE, "", CL_COST_QUICK, .handle = cl_get_profile, NULL},
    {"GET", PROFILE "/tracks", "node", CL_COST_QUICK, .handle = cl_get_tracks, NULL},
    {"GET", PROFILE "/machine", "", CL_COST_BULK, .handle = cl_get_machine, NULL},
    {"GET", PROFILE "/segments", "track pixels " WINDOW " " PAGE, CL_COST_BULK,
     .handle = cl_get_segments, NULL},
    {"GET", PROFILE "/intervals/{interval}", "limit", CL_COST_QUICK, .handle = cl_get_interval,
     NULL},
    {"GET", PROFILE "/intervals/{interval}/segments", "pixels " WINDOW " " PAGE, CL_COST_BULK,
     .handle = cl_get_interval_segments, NULL},
    {"GET", PROFILE "/utilization", "track group bins " WINDOW, CL_COST_BULK,
     .handle = cl_get_utilization, NULL},
    {"GET", PROFILE "/tiles/{level}/{index}", "lanes plots v", CL_COST_QUICK, .handle = cl_get_tile,
     NULL},
    {"GET", PROFILE "/names", "node block v", CL_COST_QUICK, .handle = cl_get_names, NULL},
    {"GET", PROFILE "/critical-path", "scope end " WINDOW " " PAGE, CL_COST_SLOW, cl_get_path,
     cl_path_answer_is_stored},
    {"GET", PROFILE "/critical-path/steps", "scope end at_ns pixels " WINDOW " " PAGE, CL_COST_SLOW,
     cl_get_path_steps, cl_path_steps_are_stored},
    {"GET", PROFILE "/intervals/{interval}/why", "", CL_COST_BULK, .handle = cl_get_why, NULL},
    {"GET", PROFILE "/what-if", "scale...", CL_COST_SLOW, .handle = cl_get_what_if, NULL},
    {"GET", PROFILE "/search", "q sort bins tracks " WINDOW " " PAGE, CL_COST_SLOW,
     .handle = cl_get_search, NULL},
    {"GET", PROFILE "/search/spans", "q pixels tracks " WINDOW, CL_COST_SLOW,
     .handle = cl_get_search_spans, NULL},
    {"GET", PROFILE "/statistics", "view kind format tracks " WINDOW, CL_COST_SLOW,
     cl_get_statistics, cl_statistics_are_stored},
    {"GET", PROFILE "/passes", "", CL_COST_QUICK, .handle = cl_get_passes, NULL},
    {"GET", PROFILE "/results/{result}", "", CL_COST_SLOW, cl_get_result, cl_result_is_stored},
    {"GET", PROFILE "/work", "", CL_COST_NONE, .handle = cl_get_work, NULL},
    {0},
};

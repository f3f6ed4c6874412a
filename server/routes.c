#include "server/routes.h"

#define PROFILE "/profiles/{profile}"
#define WINDOW "start_ns stop_ns"
#define PAGE "limit cursor"

const cl_route cl_routes[] = {
    {"GET", "/profiles", "", CL_COST_NONE, .handle = cl_get_profiles},
    {"GET", PROFILE, "", CL_COST_QUICK, .handle = cl_get_profile},
    {"GET", PROFILE "/tracks", "node", CL_COST_QUICK, .handle = cl_get_tracks},
    {"GET", PROFILE "/segments", "track pixels " WINDOW " " PAGE, CL_COST_BULK,
     .handle = cl_get_segments},
    {"GET", PROFILE "/intervals/{interval}", "limit", CL_COST_QUICK, .handle = cl_get_interval},
    {"GET", PROFILE "/intervals/{interval}/segments", "pixels " WINDOW " " PAGE, CL_COST_BULK,
     .handle = cl_get_interval_segments},
    {"GET", PROFILE "/utilization", "track group bins " WINDOW, CL_COST_BULK,
     .handle = cl_get_utilization},
    {"GET", PROFILE "/tiles/{level}/{index}", "lanes plots v", CL_COST_QUICK,
     .handle = cl_get_tile},
    {"GET", PROFILE "/names", "node block v", CL_COST_QUICK, .handle = cl_get_names},
    {"GET", PROFILE "/critical-path", "scope end " WINDOW " " PAGE, CL_COST_SLOW, cl_get_path,
     cl_path_answer_is_stored},
    {"GET", PROFILE "/critical-path/steps", "scope end at_ns pixels " WINDOW " " PAGE, CL_COST_SLOW,
     cl_get_path_steps, cl_path_steps_are_stored},
    {"GET", PROFILE "/intervals/{interval}/why", "", CL_COST_BULK, .handle = cl_get_why},
    {"GET", PROFILE "/what-if", "scale...", CL_COST_SLOW, .handle = cl_get_what_if},
    {"GET", PROFILE "/passes", "", CL_COST_QUICK, .handle = cl_get_passes},
    {"GET", PROFILE "/results/{result}", "", CL_COST_SLOW, cl_get_result, cl_result_is_stored},
    {"GET", PROFILE "/work", "", CL_COST_NONE, .handle = cl_get_work},
    {0},
};

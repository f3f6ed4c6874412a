#include "analysis/machine/machine.h"

#include "analysis/machine/ranked_names.h"
#include "base/intern.h"
#include "schema/rows.h"
#include "schema/tracks.h"

/* Adds the name of its group once for each track of this kind. A background group only describes
 * other work, so it is no part of the machine. */
static int count_tracks(cl_reader *reader, const char *kind, cl_ranked_names *groups,
                        cl_error *error)
{
    const cl_traits *traits = &cl_reader_profile(reader)->traits;
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(reader, kind, &track, error)) > 0) {
        if (!cl_traits_have(traits, CL_TRAIT_BACKGROUND_GROUP, track.parent_name) &&
            cl_ranked_names_add(groups, track.parent_name, track.parent_id, error))
            return -1;
    }
    return found;
}

static json_t *list_processors(cl_reader *reader, cl_error *error)
{
    cl_ranked_names groups = {0};
    bool failed = count_tracks(reader, "processor", &groups, error) ||
                  count_tracks(reader, "device", &groups, error);
    cl_ranked_names_sort(&groups);
    json_t *list = failed ? NULL : json_array();
    for (size_t i = 0; list && i < groups.names.count; i++) {
        const cl_ranked_name *group = &groups.names.items[i];
        list = cl_json_append(list, json_pack("{sosI}", "name", cl_json_text(group->name), "count",
                                              (json_int_t)group->count));
    }
    cl_ranked_names_free(&groups);
    return list;
}

static json_t *count_hosts(cl_reader *reader, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    cl_intern hosts = {0};
    int status = 0;
    for (size_t i = 0; i < profile->node_count && !status; i++) {
        cl_node_source source;
        status = cl_node_source_get(reader, &profile->nodes[i], &source, error);
        if (!status && source.host && !cl_intern_add_text(&hosts, source.host))
            status = cl_fail_memory(error);
    }
    json_t *count = status ? NULL : json_integer(cl_intern_count(&hosts));
    cl_intern_free(&hosts);
    return count;
}

json_t *cl_machine_json(cl_reader *reader, cl_error *error)
{
    return json_pack("{sIsoso}", "nodes", (json_int_t)cl_reader_profile(reader)->node_count,
                     "hosts", count_hosts(reader, error), "processors",
                     list_processors(reader, error));
}

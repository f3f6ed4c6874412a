#include "analysis/machine/machine.h"

#include <stdlib.h>

#include "base/intern.h"
#include "base/sort.h"
#include "schema/rows.h"
#include "schema/tracks.h"

/* The processors of every node's group of one name. */
typedef struct {
    const char *name;
    uint32_t place; /* the earliest that such a group has among its node's tracks */
    int64_t count;
} processor_sort;

typedef struct {
    cl_intern names;
    CL_VEC(processor_sort) sorts; /* by the numbers of their names */
} census;

static int count_tracks(cl_reader *reader, const char *kind, census *all, cl_error *error)
{
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(reader, kind, &track, error)) > 0) {
        uint32_t number = cl_intern_add_text(&all->names, track.parent_name);
        if (!number || cl_vec_resize(&all->sorts, cl_intern_count(&all->names)))
            return cl_fail_memory(error);
        processor_sort *sort = &all->sorts.items[number - 1];
        if (!sort->count++ || cl_id_index(track.parent_id) < sort->place)
            sort->place = cl_id_index(track.parent_id);
    }
    for (uint32_t i = 0; i < all->sorts.count; i++)
        all->sorts.items[i].name = cl_intern_get(&all->names, i + 1);
    return found;
}

static int in_display_order(const void *left, const void *right)
{
    const processor_sort *a = left;
    const processor_sort *b = right;
    return a->place != b->place ? CL_COMPARE(a->place, b->place) : strcmp(a->name, b->name);
}

static json_t *list_processors(cl_reader *reader, cl_error *error)
{
    census all = {0};
    bool failed = count_tracks(reader, "processor", &all, error) ||
                  count_tracks(reader, "device", &all, error);
    json_t *list = failed ? NULL : json_array();
    if (list && all.sorts.count)
        qsort(all.sorts.items, all.sorts.count, sizeof *all.sorts.items, in_display_order);
    for (size_t i = 0; list && i < all.sorts.count; i++) {
        const processor_sort *sort = &all.sorts.items[i];
        list = cl_json_append(list, json_pack("{sosI}", "name", cl_json_text(sort->name), "count",
                                              (json_int_t)sort->count));
    }
    cl_intern_free(&all.names);
    cl_vec_free(&all.sorts);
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

/* Markers of a run that was profiled in binary, which Legion writes only to its text output. */
#include <stdlib.h>

#include "importer/legion/reader.h"
#include "importer/legion/spy.h"

/* False unless a number comes next, and a space after it. */
static bool take_number(const char **at, int base, uint64_t *value)
{
    char *end;
    *value = strtoull(*at, &end, base);
    if (end == *at || *end != ' ')
        return false;
    *at = end + 1;
    return true;
}

int lg_keep_marker(cl_supplements *all, const char *fields, size_t size)
{
    while (size && fields[size - 1] == '\r')
        size--;
    char *line = strndup(fields, size);
    if (!line)
        return -1;
    const char *at = line;
    lg_marker marker = {.name = all->marker_names.size};
    int kept = take_number(&at, 16, &marker.processor) && take_number(&at, 10, &marker.start) &&
               take_number(&at, 10, &marker.stop);
    if (kept)
        cl_buffer_add(&all->marker_names, at, strlen(at) + 1);
    if (kept && (all->marker_names.failed || cl_vec_push(&all->markers, marker)))
        kept = -1;
    free(line);
    return kept;
}

void lg_add_markers(lg_reader *reader)
{
    const cl_supplements *all = reader->part->supplements;
    for (size_t i = 0; all && i < all->markers.count && !reader->part->failed; i++) {
        const lg_marker *marker = &all->markers.items[i];
        if (lg_node_of_place(marker->processor) != reader->part->node)
            continue;
        lg_record record = {
            .values = {[F_proc_id] = marker->processor,
                       [F_start] = marker->start,
                       [F_stop] = marker->stop},
            .text = (const char *)all->marker_names.bytes + marker->name,
        };
        lg_on_range(reader, &record);
    }
}

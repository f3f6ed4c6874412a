#include "server/attach/pieces.h"

#include "base/map.h"
#include "schema/segments.h"

typedef struct {
    int64_t start;
    int64_t stop;
    bool is_exact;
    cl_pieces flat;
    cl_map shown;     /* the indexes of the intervals in `flat` */
    cl_pieces hidden; /* one of no length for each of the others, in order */
    cl_error *error;
} row;

/* The intervals from `first` to before `end` start in the window. */
static int find_starts(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                       int64_t *first, int64_t *end, cl_error *error)
{
    if (cl_lane_first_from(reader, lane, start, first, error))
        return -1;
    return cl_lane_first_from(reader, lane, stop, end, error);
}

int cl_pieces_count(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                    int64_t *count, cl_error *error)
{
    int64_t first = 0;
    int64_t end = 0;
    int status = find_starts(reader, lane, start, stop, &first, &end, error);
    *count = CL_MAX(end - first, 0);
    return status;
}

static cl_visit keep_segment(void *context, const cl_segment *segment)
{
    row *read = context;
    if (cl_vec_push(&read->flat, *segment) || cl_map_put(&read->shown, segment->interval, 1))
        return cl_fail_memory(read->error);
    return CL_CONTINUE;
}

static cl_visit keep_if_hidden(void *context, const cl_interval *interval)
{
    row *read = context;
    uint32_t index = cl_id_index(interval->id);
    bool is_wanted = read->is_exact || interval->start == interval->stop;
    if (!is_wanted || cl_map_get(&read->shown, index))
        return CL_CONTINUE;
    int64_t at = CL_MAX(interval->start, read->start);
    cl_segment piece = {at, at, .count = 1, index, interval->name, interval->kind};
    return cl_vec_push(&read->hidden, piece) ? cl_fail_memory(read->error) : CL_CONTINUE;
}

/* Looks at those that reach into the window, given the last interval that starts before it. A
 * parent comes before its children, so the walk ends in a damaged file too. */
static int keep_open_ones(cl_reader *reader, int64_t id, row *read)
{
    while (id) {
        cl_interval interval;
        if (cl_interval_need(reader, id, &interval, read->error) ||
            (interval.stop > read->start && keep_if_hidden(read, &interval)))
            return -1;
        bool has_parent = interval.parent && interval.parent < cl_id_index(id);
        id = has_parent ? cl_id(cl_id_node(id), interval.parent) : 0;
    }
    return 0;
}

/* A picture gets its instants only once the window has no more intervals than pixels. */
static int find_hidden(cl_reader *reader, const cl_lane *lane, int64_t pixels, row *read)
{
    int64_t first;
    int64_t end;
    if (find_starts(reader, lane, read->start, read->stop, &first, &end, read->error))
        return -1;
    if (read->is_exact && first > lane->first_id && keep_open_ones(reader, first - 1, read))
        return -1;
    if (first >= end || (!read->is_exact && end - first > pixels))
        return 0;
    return cl_intervals_visit(reader, first, end - 1, keep_if_hidden, read, read->error);
}

/* `next` is the first flat piece that ends after the hidden one, or NULL. An exact view splits that
 * to make room. A picture shows an instant, as one nanosecond, only where the row is free. */
static void place_hidden(const row *read, cl_segment piece, cl_segment *next, cl_pieces *pieces)
{
    if (read->is_exact && next && next->start < piece.start) {
        pieces->items[pieces->count] = *next;
        pieces->items[pieces->count++].stop = piece.start;
        next->start = piece.start;
    }
    if (!read->is_exact) {
        piece.stop++;
        if ((next && next->start < piece.stop) ||
            (pieces->count && cl_vec_last(pieces)->stop > piece.start))
            return;
    }
    pieces->items[pieces->count++] = piece;
}

static int weave(row *read, cl_pieces *pieces)
{
    cl_pieces *flat = &read->flat;
    if (cl_vec_reserve(pieces, flat->count + 2 * read->hidden.count))
        return cl_fail_memory(read->error);
    size_t taken = 0;
    for (size_t i = 0; i < read->hidden.count; i++) {
        cl_segment piece = read->hidden.items[i];
        while (taken < flat->count && flat->items[taken].stop <= piece.start)
            pieces->items[pieces->count++] = flat->items[taken++];
        place_hidden(read, piece, taken < flat->count ? &flat->items[taken] : NULL, pieces);
    }
    while (taken < flat->count)
        pieces->items[pieces->count++] = flat->items[taken++];
    return 0;
}

int cl_pieces_read(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                   int64_t pixels, cl_pieces *pieces, cl_error *error)
{
    pieces->count = 0;
    if (start >= stop || stop <= lane->start || start > lane->stop)
        return 0;
    row read = {start, stop, .is_exact = !pixels, .error = error};
    int status = pixels ? cl_segments_summarised(reader, lane, start, stop, pixels, keep_segment,
                                                 &read, error)
                        : cl_segments_exact(reader, lane, start, stop, keep_segment, &read, error);
    bool failed = status || find_hidden(reader, lane, pixels, &read) || weave(&read, pieces);
    cl_vec_free(&read.flat);
    cl_map_free(&read.shown);
    cl_vec_free(&read.hidden);
    return failed ? -1 : 0;
}

#include "server/identity/anchors.h"

#include <xxhash.h>

#include "base/vec.h"
#include "questions/core/lookup.h"
#include "schema/tracks.h"

/* Names are kept as hashes, since they may be long, or no UTF-8. 0 stands for "not known". */
static json_int_t hash_name(const char *name, json_int_t seed)
{
    return (json_int_t)(XXH3_64bits_withSeed(name, strlen(name), (uint64_t)seed) >> 1 | 1);
}

static json_int_t hash_track(const cl_track_row *track)
{
    return hash_name(track->name, hash_name(track->parent_name, hash_name(track->kind, 0)));
}

typedef struct {
    json_int_t id;
    json_int_t start; /* stored time */
    json_int_t stop;
    json_int_t name; /* with its kind */
    json_int_t track;
} interval_facts;

static int read_facts(cl_reader *reader, const cl_interval *interval, interval_facts *facts,
                      cl_error *error)
{
    int64_t node = cl_id_node(interval->id);
    const char *name = cl_name_get(reader, node, interval->name, error);
    if (!name)
        return -1;
    *facts = (interval_facts){interval->id, interval->start, interval->stop,
                              hash_name(name, interval->kind), 0};
    cl_track_row track;
    int found =
        interval->track ? cl_track_get(reader, cl_id(node, interval->track), &track, error) : 0;
    if (found > 0)
        facts->track = hash_track(&track);
    return found < 0 ? -1 : 0;
}

static json_t *pack_facts(const interval_facts *facts)
{
    return json_pack("[IIIII]", facts->id, facts->start, facts->stop, facts->name, facts->track);
}

int cl_anchor_interval(cl_reader *reader, int64_t id, json_t **anchor, cl_error *error)
{
    cl_interval interval;
    interval_facts facts;
    *anchor = NULL;
    int found = cl_interval_get(reader, id, &interval, error);
    if (found <= 0)
        return found;
    if (read_facts(reader, &interval, &facts, error))
        return -1;
    *anchor = pack_facts(&facts);
    return *anchor ? 0 : cl_fail_memory(error);
}

int cl_anchor_track(cl_reader *reader, int64_t id, json_t **anchor, cl_error *error)
{
    cl_track_row track;
    *anchor = NULL;
    int found = cl_track_get(reader, id, &track, error);
    if (found <= 0)
        return found;
    *anchor = json_pack("[II]", (json_int_t)id, hash_track(&track));
    return *anchor ? 0 : cl_fail_memory(error);
}

typedef struct {
    size_t count;
    int64_t id; /* of the last */
} matches;

static void add_match(matches *all, int64_t id)
{
    all->count++;
    all->id = id;
}

static int64_t only_match(const matches *all)
{
    return all->count == 1 ? all->id : 0;
}

static int match_tracks(cl_reader *reader, int64_t node, json_int_t hash, matches *all,
                        cl_error *error)
{
    cl_track_row track = {.id = cl_id(node, 0)};
    int found;
    while ((found = cl_track_next(reader, NULL, &track, error)) > 0 &&
           cl_id_node(track.id) == node) {
        if (hash_track(&track) == hash)
            add_match(all, track.id);
    }
    return found < 0 ? -1 : 0;
}

int cl_find_track(cl_reader *reader, json_t *anchor, int64_t *id, cl_error *error)
{
    json_int_t earlier_id;
    json_int_t hash;
    matches all = {0};
    *id = 0;
    if (json_unpack(anchor, "[II]", &earlier_id, &hash) || earlier_id < 1)
        return 0;
    int status = match_tracks(reader, cl_id_node(earlier_id), hash, &all, error);
    *id = only_match(&all);
    return status;
}

typedef struct {
    cl_reader *reader;
    cl_error *error;
    interval_facts wanted;
    CL_VEC(cl_interval) on_time; /* those with the wanted times */
} search;

static cl_visit note_if_on_time(void *context, const cl_interval *interval)
{
    search *hunt = context;
    if (interval->start != hunt->wanted.start || interval->stop != hunt->wanted.stop)
        return CL_CONTINUE;
    return cl_vec_push(&hunt->on_time, *interval) ? cl_fail_memory(hunt->error) : CL_CONTINUE;
}

static cl_visit note_until_later(void *context, const cl_interval *interval)
{
    const search *hunt = context;
    return interval->start > hunt->wanted.start ? CL_STOP : note_if_on_time(context, interval);
}

static int search_track(search *hunt, int64_t track_id, int64_t rows)
{
    for (int64_t row = 0; row < rows; row++) {
        cl_lane lane;
        int found = cl_lane_get(hunt->reader, track_id, row, &lane, hunt->error);
        if (found <= 0)
            return found;
        if (hunt->wanted.start < lane.start || hunt->wanted.stop > lane.stop)
            continue;
        int64_t first;
        int64_t last = lane.first_id + lane.count - 1;
        if (cl_lane_first_from(hunt->reader, &lane, hunt->wanted.start, &first, hunt->error) ||
            (first <= last &&
             cl_intervals_visit(hunt->reader, first, last, note_until_later, hunt, hunt->error)))
            return -1;
    }
    return 0;
}

static int search_node(search *hunt, const cl_node *node)
{
    bool may_be_event = !hunt->wanted.track && node->tracked_count < node->interval_count;
    if (may_be_event && cl_intervals_visit(hunt->reader, cl_id(node->node, node->tracked_count + 1),
                                           cl_id(node->node, node->interval_count), note_if_on_time,
                                           hunt, hunt->error))
        return -1;
    cl_track_row track = {.id = cl_id(node->node, 0)};
    int found;
    while ((found = cl_track_next(hunt->reader, NULL, &track, hunt->error)) > 0 &&
           cl_id_node(track.id) == node->node) {
        if (search_track(hunt, track.id, track.rows))
            return -1;
    }
    return found < 0 ? -1 : 0;
}

/* One on another track is taken only if the anchor's track is no longer called so. Otherwise it is
 * a twin that ran beside the wanted one. */
static int choose(search *hunt, int64_t node, int64_t *id)
{
    const interval_facts *wanted = &hunt->wanted;
    matches named = {0};
    matches placed = {0};
    for (size_t i = 0; i < hunt->on_time.count; i++) {
        interval_facts facts;
        if (read_facts(hunt->reader, &hunt->on_time.items[i], &facts, hunt->error))
            return -1;
        if (wanted->name && facts.name != wanted->name)
            continue;
        add_match(&named, facts.id);
        if (facts.track == wanted->track)
            add_match(&placed, facts.id);
    }
    matches tracks = {0};
    if (wanted->track && match_tracks(hunt->reader, node, wanted->track, &tracks, hunt->error))
        return -1;
    *id = only_match(tracks.count ? &placed : &named);
    return 0;
}

/* Returns 1 if the interval has kept its id, 0 or -1. */
static int is_in_place(cl_reader *reader, const interval_facts *wanted, cl_error *error)
{
    cl_interval interval;
    interval_facts facts;
    int found = cl_interval_get(reader, wanted->id, &interval, error);
    if (found <= 0)
        return found;
    if (read_facts(reader, &interval, &facts, error))
        return -1;
    return facts.start == wanted->start && facts.stop == wanted->stop &&
           (!wanted->name || (facts.name == wanted->name && facts.track == wanted->track));
}

/* Sets `is_there` even if several fit. */
static int find_interval(cl_reader *reader, json_t *anchor, int64_t *id, bool *is_there,
                         cl_error *error)
{
    search hunt = {.reader = reader, .error = error};
    interval_facts *wanted = &hunt.wanted;
    *id = 0;
    *is_there = false;
    if (json_unpack(anchor, "[IIIII]", &wanted->id, &wanted->start, &wanted->stop, &wanted->name,
                    &wanted->track))
        return 0;
    const cl_node *node = cl_profile_node(cl_reader_profile(reader), cl_id_node(wanted->id));
    if (!node)
        return 0;
    int in_place = is_in_place(reader, wanted, error);
    if (in_place > 0)
        *id = wanted->id;
    bool failed =
        in_place < 0 || (!in_place && (search_node(&hunt, node) || choose(&hunt, node->node, id)));
    *is_there = *id || hunt.on_time.count;
    cl_vec_free(&hunt.on_time);
    return failed ? -1 : 0;
}

int cl_find_interval(cl_reader *reader, json_t *anchor, int64_t *id, cl_error *error)
{
    bool is_there;
    return find_interval(reader, anchor, id, &is_there, error);
}

int cl_find_by_times(cl_reader *reader, int64_t *id, int64_t start, int64_t stop, cl_error *error)
{
    const int64_t earlier_id = *id;
    const int64_t offsets[] = {cl_profile_offset(cl_reader_profile(reader), earlier_id), 0};
    bool is_there = false;
    for (size_t i = 0; i < CL_COUNT(offsets) && !is_there; i++) {
        json_t *anchor = pack_facts(&(interval_facts){
            .id = earlier_id, .start = start - offsets[i], .stop = stop - offsets[i]});
        int status =
            anchor ? find_interval(reader, anchor, id, &is_there, error) : cl_fail_memory(error);
        json_decref(anchor);
        if (status)
            return -1;
    }
    return is_there;
}

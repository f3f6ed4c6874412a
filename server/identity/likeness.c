#include "server/identity/likeness.h"

#include "base/vec.h"
#include "schema/sql.h"
#include "server/identity/anchors.h"

typedef struct {
    cl_reader *reader;
    cl_error *error;
    XXH128_hash_t sum;
    int64_t first_id; /* of the work, or 0 */
} portrait;

static cl_visit add_work(void *context, const cl_interval *interval)
{
    portrait *all = context;
    cl_kind kind = interval->kind;
    if (kind != CL_KIND_TASK && kind != CL_KIND_KERNEL && kind != CL_KIND_RANGE)
        return CL_CONTINUE;
    int64_t node = cl_id_node(interval->id);
    const char *name = cl_name_get(all->reader, node, interval->name, all->error);
    if (!name)
        return CL_FAILED;
    const int64_t facts[] = {node, interval->start, interval->stop};
    uint64_t seed = XXH3_64bits(name, strlen(name));
    cl_content_add(&all->sum, XXH3_128bits_withSeed(facts, sizeof facts, seed));
    all->first_id = all->first_id ? all->first_id : interval->id;
    return CL_CONTINUE;
}

static int draw(portrait *all)
{
    const cl_profile *profile = cl_reader_profile(all->reader);
    for (size_t i = 0; i < profile->node_count; i++) {
        const cl_node *node = &profile->nodes[i];
        cl_content_add(&all->sum, XXH3_128bits(&node->node, sizeof node->node));
        if (node->tracked_count &&
            cl_intervals_visit(all->reader, cl_id(node->node, 1),
                               cl_id(node->node, node->tracked_count), add_work, all, all->error))
            return -1;
    }
    return 0;
}

static bool is_whole_run(const cl_profile *profile, const char *content)
{
    return !cl_profile_warning(profile, "cut") && strcmp(content, profile->content_id.text) == 0;
}

/* Returns 1, 0 or -1. */
static int is_kept(cl_store *store, const char *content, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *known =
        cl_store_query(store, error, "SELECT 1 FROM likenesses WHERE content = ?", "t", content);
    int found = cl_store_step(store, known, error);
    return cl_store_end(store, found < 0, error) ? -1 : found;
}

int cl_likeness_keep(cl_store *store, cl_reader *reader, const char *content, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (profile->knows_its_logs || !is_whole_run(profile, content))
        return 0;
    int found = is_kept(store, content, error);
    if (found)
        return found < 0 ? -1 : 0;

    portrait all = {reader, error, {0}, 0};
    json_t *sample = NULL;
    if (draw(&all) || (all.first_id && cl_anchor_interval(reader, all.first_id, &sample, error)))
        return -1;
    cl_buffer text = {0};
    if (sample)
        cl_json_move_tree(&text, sample);
    int status = -1;
    if (cl_store_begin(store, true, error)) {
        sqlite3_stmt *insert =
            cl_store_query(store, error, "INSERT OR IGNORE INTO likenesses VALUES (?, ?, ?)", "ttt",
                           content, cl_buffer_text(&text), cl_content_id_of(all.sum).text);
        status = cl_store_end(store, cl_store_step(store, insert, error), error);
    }
    cl_buffer_free(&text);
    return status;
}

/* Returns 1, 0 or -1. */
static int has_sample(cl_reader *reader, const char *sample, cl_error *error)
{
    json_t *anchor = json_loads(sample, 0, NULL);
    int64_t id = 0;
    int status = cl_find_interval(reader, anchor, &id, error);
    json_decref(anchor);
    return status ? -1 : id != 0;
}

typedef struct {
    cl_content_id content;
    cl_content_id work;
} candidate;

typedef CL_VEC(candidate) candidates;

/* Those whose sample the profile has, the best first. */
static int list_candidates(cl_store *store, cl_reader *reader, candidates *list, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(
        store, error,
        "SELECT content, sample, work FROM likenesses WHERE content NOT IN"
        " (SELECT older FROM aliases) ORDER BY content IN (SELECT profile FROM notes) DESC, rowid",
        "");
    int found = cl_store_step(store, row, error);
    while (found > 0) {
        candidate next;
        int may_be = has_sample(reader, cl_sql_text(row, 1), error);
        if (may_be > 0 && cl_content_id_read(cl_sql_text(row, 0), &next.content) &&
            cl_content_id_read(cl_sql_text(row, 2), &next.work) && cl_vec_push(list, next))
            may_be = cl_fail_memory(error);
        found = may_be < 0 ? -1 : cl_store_step(store, row, error);
    }
    return cl_store_end(store, found, error);
}

int cl_likeness_find(cl_store *store, cl_reader *reader, cl_content_id *content, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (!profile->knows_its_logs || !is_whole_run(profile, content->text))
        return 0;
    portrait all = {reader, error, {0}, 0};
    candidates list = {0};
    int found = list_candidates(store, reader, &list, error) || (list.count && draw(&all)) ? -1 : 0;
    for (size_t i = 0; i < list.count && !found; i++) {
        found = strcmp(cl_content_id_of(all.sum).text, list.items[i].work.text) == 0;
        if (found)
            *content = list.items[i].content;
    }
    cl_vec_free(&list);
    return found;
}

int cl_likeness_is_shared(const cl_profile *a, const cl_profile *b, cl_error *error)
{
    portrait first = {.error = error};
    portrait second = {.error = error};
    bool failed = cl_reader_open(a, &first.reader, error) || draw(&first) ||
                  cl_reader_open(b, &second.reader, error) || draw(&second);
    cl_reader_close(first.reader);
    cl_reader_close(second.reader);
    return failed ? -1 : first.first_id && XXH128_isEqual(first.sum, second.sum);
}

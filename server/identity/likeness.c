#include "server/identity/likeness.h"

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
        if (node->tracked_count &&
            cl_intervals_visit(all->reader, cl_id(node->node, 1),
                               cl_id(node->node, node->tracked_count), add_work, all, all->error))
            return -1;
    }
    return 0;
}

int cl_likeness_keep(cl_store *store, cl_reader *reader, const char *content, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (profile->knows_its_logs || strcmp(content, profile->content_id.text) != 0)
        return 0;
    sqlite3_stmt *known =
        cl_store_query(store, error, "SELECT 1 FROM likenesses WHERE content = ?", "t", content);
    int found = cl_store_step(store, known, error);
    if (found)
        return found < 0 ? -1 : 0;

    portrait all = {reader, error, {0}, 0};
    json_t *sample = NULL;
    if (draw(&all) || (all.first_id && cl_anchor_interval(reader, all.first_id, &sample, error)))
        return -1;
    cl_buffer text = {0};
    if (sample)
        cl_json_move_tree(&text, sample);
    sqlite3_stmt *insert =
        cl_store_query(store, error, "INSERT INTO likenesses VALUES (?, ?, ?)", "ttt", content,
                       cl_buffer_text(&text), cl_content_id_of(all.sum).text);
    cl_buffer_free(&text);
    return cl_store_step(store, insert, error);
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

int cl_likeness_find(cl_store *store, cl_reader *reader, cl_content_id *older, cl_error *error)
{
    portrait all = {reader, error, {0}, 0};
    sqlite3_stmt *row = cl_store_query(
        store, error,
        "SELECT content, sample, work FROM likenesses WHERE content NOT IN"
        " (SELECT older FROM aliases) ORDER BY content IN (SELECT profile FROM notes) DESC, rowid",
        "");
    int found;
    while ((found = cl_store_step(store, row, error)) > 0) {
        int may_be = has_sample(reader, cl_sql_text(row, 1), error);
        if (may_be < 0 || (may_be && !all.first_id && draw(&all)))
            return -1;
        if (may_be && strcmp(cl_content_id_of(all.sum).text, cl_sql_text(row, 2)) == 0)
            return cl_content_id_read(cl_sql_text(row, 0), older);
    }
    return found;
}

#include "server/identity/view_ids.h"

#include "base/parse.h"
#include "base/vec.h"
#include "server/identity/anchors.h"

typedef struct {
    char letter; /* before an id, it makes the key of its anchor */
    cl_anchor_maker *anchor;
    cl_anchor_finder *find;
} id_kind;

static const id_kind interval = {'i', cl_anchor_interval, cl_find_interval};
static const id_kind track = {'t', cl_anchor_track, cl_find_track};

/* The fields that hold ids, in lists with commas. static/core/state/ids.js has the same. */
static const struct id_field {
    const char *start;
    const id_kind *kind;
    bool is_first_only; /* the rest is a time, which goes if the id does */
} fields[] = {
    {"sel=", &interval, false},   {"end=", &interval, false}, {"keep=", &interval, false},
    {"moment=", &interval, true}, {"open=", &track, false},   {"fold=", &track, false},
    {"stack=", &track, false},    {"pin=", &track, false},    {"hide=", &track, false},
    {"tracks=", &track, false},   {"mem=", &track, false},
};

typedef struct rewriting rewriting;

/* Leaves the id to write in its place, or 0 for none. */
typedef int id_visitor(rewriting *job, const id_kind *kind, const char *key, int64_t *id);

struct rewriting {
    cl_reader *reader;
    json_t *anchors;
    id_visitor *visit;
    cl_buffer *out;
    bool has_lost;
    cl_error *error;
};

/* Appends an item of a list, unless it is an id that is lost. Other items are such as "all". */
static int rewrite_item(rewriting *job, const id_kind *kind, const char *item, const char *end,
                        const char *separator)
{
    const char *after = item;
    int64_t id = 0;
    if (!cl_scan_integer(&after, &id) || after != end || id < 1) {
        cl_buffer_printf(job->out, "%s%.*s", separator, (int)(end - item), item);
        return 0;
    }
    char key[32];
    (void)snprintf(key, sizeof key, "%c%" PRId64, kind->letter, id);
    if (job->visit(job, kind, key, &id))
        return -1;
    if (id)
        cl_buffer_printf(job->out, "%s%" PRId64, separator, id);
    job->has_lost |= !id;
    return 0;
}

static int rewrite_list(rewriting *job, const struct id_field *field, const char *at,
                        const char *end)
{
    cl_buffer_add_text(job->out, field->start);
    size_t empty_size = job->out->size;
    while (at < end) {
        const char *item_end = at + strcspn(at, ",&");
        if (rewrite_item(job, field->kind, at, item_end, job->out->size > empty_size ? "," : ""))
            return -1;
        if (field->is_first_only) {
            if (job->out->size > empty_size)
                cl_buffer_add(job->out, item_end, (size_t)(end - item_end));
            break;
        }
        at = item_end + (item_end < end);
    }
    return 0;
}

static int rewrite_field(rewriting *job, const char *at, const char *end)
{
    for (size_t i = 0; i < CL_COUNT(fields); i++) {
        if (cl_scan_text(&at, fields[i].start))
            return rewrite_list(job, &fields[i], at, end);
    }
    cl_buffer_add(job->out, at, (size_t)(end - at));
    return 0;
}

static int rewrite(rewriting *job, const char *view)
{
    while (*view) {
        const char *end = view + strcspn(view, "&");
        if (rewrite_field(job, view, end))
            return -1;
        if (*end)
            cl_buffer_add_text(job->out, "&");
        view = end + (*end != '\0');
    }
    return job->out->failed ? cl_fail_memory(job->error) : 0;
}

static int add_anchor(rewriting *job, const id_kind *kind, const char *key, int64_t *id)
{
    json_t *anchor = NULL;
    if (kind->anchor(job->reader, *id, &anchor, job->error))
        return -1;
    if (!anchor)
        *id = 0;
    return anchor && json_object_set_new(job->anchors, key, anchor) ? cl_fail_memory(job->error)
                                                                    : 0;
}

int cl_view_anchor(cl_reader *reader, const char *view, cl_buffer *anchors, cl_error *error)
{
    cl_buffer unused = {0};
    json_t *tree = json_pack("{ss}", "import", cl_reader_profile(reader)->import_id);
    rewriting job = {reader, tree, add_anchor, &unused, .error = error};
    int status = tree ? rewrite(&job, view) : cl_fail_memory(error);
    if (!status && (cl_json_add_tree(anchors, tree) || !cl_buffer_text(anchors)))
        status = cl_fail_memory(error);
    json_decref(tree);
    cl_buffer_free(&unused);
    return status;
}

static int follow_anchor(rewriting *job, const id_kind *kind, const char *key, int64_t *id)
{
    return kind->find(job->reader, json_object_get(job->anchors, key), id, job->error);
}

int cl_view_carry_over(cl_reader *reader, const char *view, const char *anchors, cl_buffer *out,
                       cl_error *error)
{
    rewriting job = {reader, json_loads(anchors, 0, NULL), follow_anchor, out, .error = error};
    const char *import = json_string_value(json_object_get(job.anchors, "import"));
    int status = 0;
    if (import && strcmp(import, cl_reader_profile(reader)->import_id) == 0)
        cl_buffer_add_text(out, view);
    else
        status = rewrite(&job, view);
    json_decref(job.anchors);
    if (!status && !cl_buffer_text(out))
        return cl_fail_memory(error);
    return status ? -1 : job.has_lost;
}

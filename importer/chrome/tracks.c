/* Processes and their tracks. Ids are compared as text, so 7 and "7" are the same id. */
#include <stdlib.h>

#include "base/json.h"
#include "importer/chrome/model.h"

enum { SORTS = CHROME_MISPLACED + 1, MOST_TRACKS = 1 << 18 };

uint32_t chrome_text(chrome_model *model, cl_tidy value)
{
    cl_buffer text = {0};
    cl_tidy_add_text(&text, value);
    uint32_t number = cl_part_text(model->part, cl_buffer_text(&text));
    cl_buffer_free(&text);
    return number;
}

static uint32_t process_of(chrome_model *model, cl_tidy pid)
{
    pid = pid.size ? cl_tidy_unquoted(pid) : (cl_tidy){"", 0};
    uint32_t number = cl_intern_add(&model->process_keys, pid.bytes, pid.size);
    if (number > model->processes.count)
        chrome_push(model, &model->processes, (chrome_identity){.id = chrome_text(model, pid)});
    model->part->failed |= !number;
    return model->part->failed ? 0 : number;
}

static uint32_t add_track(chrome_model *model, cl_tidy pid, chrome_track_sort sort, cl_tidy id)
{
    chrome_track track = {{.id = chrome_text(model, id)}, process_of(model, pid), sort};
    uint32_t number = cl_intern_add(&model->track_keys, model->key.bytes, model->key.size);
    model->part->failed |= !number || cl_part_track(model->part) != number ||
                           cl_vec_resize(&model->tracks, (size_t)number + 1);
    if (model->part->failed)
        return 0;
    model->tracks.items[number] = track;
    return number;
}

uint32_t chrome_track_of(chrome_model *model, cl_tidy pid, chrome_track_sort sort, cl_tidy id)
{
    cl_tidy process = cl_tidy_unquoted(pid);
    size_t size = process.size + 1 + id.size;
    model->key.size = 0;
    uint8_t *key = cl_buffer_room(&model->key, size);
    model->part->failed |= !key;
    if (!key)
        return 0;
    model->key.size = size;
    memcpy(key, process.size ? process.bytes : "", process.size);
    key[process.size] = (uint8_t)sort; /* a safe separator: tidy JSON has no control bytes */
    memcpy(key + process.size + 1, id.size ? id.bytes : "", id.size);

    uint32_t number = model->last_track;
    if (number && cl_intern_size(&model->track_keys, number) == size &&
        memcmp(cl_intern_get(&model->track_keys, number), key, size) == 0)
        return number;
    number = cl_intern_find(&model->track_keys, key, size);
    if (!number && model->tracks.count > MOST_TRACKS)
        chrome_warn(model, "too_many_tracks", "events of tracks past the 262144th are left out");
    else if (!number)
        number = add_track(model, pid, sort, id);
    model->last_track = number;
    return number;
}

uint32_t chrome_track_beside(chrome_model *model, uint32_t thread, const char *heading)
{
    chrome_track own = model->tracks.items[thread];
    cl_buffer *id = &model->text;
    id->size = 0;

    /* A track's key is its process's, a separator, and its id as logged. */
    cl_tidy pid = {cl_intern_get(&model->process_keys, own.process),
                   cl_intern_size(&model->process_keys, own.process)};
    const char *key = cl_intern_get(&model->track_keys, thread);
    cl_buffer_printf(id, "%s ", heading);
    cl_buffer_add(id, key + pid.size + 1,
                  cl_intern_size(&model->track_keys, thread) - pid.size - 1);
    model->part->failed |= id->failed;
    return id->failed ? 0
                      : chrome_track_of(model, pid, CHROME_ASYNC,
                                        (cl_tidy){(const char *)id->bytes, id->size});
}

static chrome_identity *subject_of(chrome_model *model, const chrome_event *event, bool is_thread)
{
    uint32_t number =
        is_thread ? chrome_track_of(model, event->pid, CHROME_THREAD, cl_tidy_unquoted(event->tid))
                  : process_of(model, event->pid);
    if (!number)
        return NULL;
    return is_thread ? &model->tracks.items[number].own : &model->processes.items[number - 1];
}

void chrome_take_metadata(chrome_model *model, const chrome_event *event)
{
    cl_tidy what = cl_tidy_unquoted(event->name);
    bool is_thread = cl_tidy_is(what, "thread_name") || cl_tidy_is(what, "thread_sort_index");
    chrome_identity *subject = subject_of(model, event, is_thread);
    if (!subject)
        return;
    if (cl_tidy_is(what, "thread_name") || cl_tidy_is(what, "process_name"))
        subject->name = chrome_text(model, cl_tidy_unquoted(cl_tidy_member(event->args, "name")));
    else if (cl_tidy_is(what, "process_labels"))
        subject->labels =
            chrome_text(model, cl_tidy_unquoted(cl_tidy_member(event->args, "labels")));
    else if (is_thread || cl_tidy_is(what, "process_sort_index"))
        cl_tidy_decimal(cl_tidy_member(event->args, "sort_index"), 0, &subject->sort_index);
}

static const char *text_of(const chrome_model *model, uint32_t text)
{
    return text ? cl_intern_get(&model->part->texts, text) : "";
}

static bool is_number(const char *text, int64_t *number)
{
    return *text != '"' && cl_tidy_decimal((cl_tidy){text, strlen(text)}, 0, number);
}

static void suggest_name(chrome_model *model, chrome_identity *identity, const char *name)
{
    int64_t number;
    if (name && !identity->name && !identity->labels &&
        is_number(text_of(model, identity->id), &number))
        identity->name = cl_part_text(model->part, name);
}

void chrome_suggest_names(chrome_model *model, uint32_t track, const char *process_name,
                          const char *track_name)
{
    chrome_track *own = &model->tracks.items[track];
    suggest_name(model, &model->processes.items[own->process - 1], process_name);
    suggest_name(model, &own->own, track_name);
}

/* Numeric ids sort by value. The rest follow, in the order in which they came. */
static uint64_t id_order(const chrome_model *model, const chrome_identity *identity)
{
    int64_t number;
    return is_number(text_of(model, identity->id), &number) ? (uint64_t)number + INT64_MAX
                                                            : UINT64_MAX;
}

static uint64_t index_order(const chrome_identity *identity)
{
    return (uint64_t)identity->sort_index + INT64_MAX;
}

static int compare_processes(const void *left, const void *right, void *context)
{
    const chrome_model *model = context;
    const chrome_identity *a = &model->processes.items[*(const uint32_t *)left];
    const chrome_identity *b = &model->processes.items[*(const uint32_t *)right];
    if (a->sort_index != b->sort_index)
        return CL_COMPARE(a->sort_index, b->sort_index);
    int by_id = CL_COMPARE(id_order(model, a), id_order(model, b));
    return by_id ? by_id : CL_COMPARE(a, b);
}

static void add_title(const chrome_model *model, const chrome_identity *identity, const char *noun,
                      cl_buffer *out)
{
    const char *id = text_of(model, identity->id);
    const char *name = text_of(model, identity->name);
    const char *labels = text_of(model, identity->labels);
    int64_t number;
    if (*name)
        cl_buffer_add_text(out, name);
    else if (*id && !is_number(id, &number))
        cl_buffer_add_text(out, id);
    else
        cl_buffer_printf(out, "%s%s%s", noun, *id ? " " : "", id);
    while (out->size > 1 && out->bytes[out->size - 1] == ' ')
        out->size--;
    if (*labels && strcmp(labels, name) != 0)
        cl_buffer_printf(out, " (%s)", labels);
}

static uint32_t take_text(chrome_model *model)
{
    uint32_t number = cl_part_text(model->part, cl_buffer_text(&model->text));
    model->text.size = 0;
    return number;
}

static void name_track(chrome_model *model, uint32_t number, uint64_t process_rank)
{
    static const char *const suffixes[SORTS] = {"", ": async", ": counters", ": impossible times"};
    static const char *const nouns[SORTS] = {"Thread", "Async", "Counter", "Events"};
    static const cl_track_kind kinds[SORTS] = {CL_TRACK_PROCESSOR, CL_TRACK_CHANNEL,
                                               CL_TRACK_COUNTER, CL_TRACK_CHANNEL};
    const chrome_track *from = &model->tracks.items[number];
    const chrome_identity *process = &model->processes.items[from->process - 1];
    cl_track *track = &model->part->tracks.items[number];
    cl_buffer *text = &model->text;
    track->kind = kinds[from->sort];
    track->serial = from->sort == CHROME_THREAD;
    track->order[0] = process_rank * SORTS + from->sort + 1;
    track->order[1] = index_order(&from->own);
    track->order[2] = id_order(model, &from->own);

    add_title(model, process, "Process", text);
    cl_buffer_add_text(text, suffixes[from->sort]);
    track->group = take_text(model);
    add_title(model, &from->own, nouns[from->sort], text);
    track->name = take_text(model);
    cl_json_add_text(text, "{\"pid\":", text_of(model, process->id));
    if (from->sort == CHROME_THREAD)
        cl_json_add_text(text, ",\"tid\":", text_of(model, from->own.id));
    cl_buffer_add_text(text, "}");
    track->details = take_text(model);
}

void chrome_name_tracks(chrome_model *model)
{
    size_t count = model->processes.count;
    uint32_t *sorted = calloc(2 * count + 1, sizeof *sorted);
    model->part->failed |= !sorted;
    if (!sorted)
        return;
    uint32_t *ranks = sorted + count;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, compare_processes, model);
    for (uint32_t i = 0; i < count; i++)
        ranks[sorted[i]] = i;
    model->text.size = 0;
    for (uint32_t number = 1; number < model->tracks.count; number++)
        name_track(model, number, ranks[model->tracks.items[number].process - 1]);
    free(sorted);
}

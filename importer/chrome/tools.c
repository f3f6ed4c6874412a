/* What the spans of clang, Bazel, Ray and TensorFlow mean, where that is not plain work.
 * Each tool is known by something that only it writes. See docs/chrome.md. */
#include <xxhash.h>

#include "importer/chrome/model.h"

#define BAZEL_ACTION "action '"

enum { SPARE_TRAITS = 32 };

static bool starts_with(cl_tidy text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

/* It leaves room for the traits that are declared last. A name with no room counts as work. */
static void declare_background(chrome_model *model, const char *name, bool is_part)
{
    if (model->part->traits.count < CL_MOST_TRAITS - SPARE_TRAITS)
        cl_part_declare(model->part,
                        &(cl_trait){CL_TRAIT_BACKGROUND, name, CL_KIND_RANGE, .is_part = is_part},
                        1);
}

static void note_tensorflow_span(chrome_model *model, const chrome_event *event, uint32_t item)
{
    cl_tidy node = cl_tidy_member(event->args, "name");
    if (node.size && cl_tidy_member(event->args, "op").size)
        chrome_push(model, &model->graph_nodes,
                    (cl_pair){(int64_t)XXH3_64bits(node.bytes, node.size), item});
}

void chrome_note_tool_span(chrome_model *model, const chrome_event *event, uint32_t item)
{
    cl_tidy name = cl_tidy_unquoted(event->name);
    cl_tidy category = cl_tidy_unquoted(event->cat);
    if (!item)
        return;
    if (starts_with(name, "Total ") && cl_tidy_member(event->args, "avg ms").size) {
        /* clang draws each sum as a span, on a thread that it makes up. */
        declare_background(model, chrome_name_of(model, item), false);
    } else if (cl_tidy_is(category, "critical path component")) {
        /* Bazel repeats some actions on a thread that it makes up, under longer names. */
        bool is_action = starts_with(name, BAZEL_ACTION);
        declare_background(model, is_action ? BAZEL_ACTION : chrome_name_of(model, item),
                           is_action);
    } else if (cl_tidy_is(category, "worker_idle") || cl_tidy_is(category, "ray.get") ||
               cl_tidy_is(category, "ray.wait")) {
        chrome_push(model, &model->waiting, item);
    } else if (cl_tidy_is(category, "Op")) {
        note_tensorflow_span(model, event, item);
    }
}

/* A span waits whenever it runs nothing else. Unless a flow did, the trace does not say for what.
 */
static void add_waits(chrome_model *model, uint32_t item)
{
    if (cl_map_get(&model->last_waits, item))
        return;
    for (chrome_pause pause = {.span = item}; chrome_next_pause(model, &pause);) {
        if (pause.start < pause.stop)
            chrome_add_wait(model, item, pause.start, pause.stop);
    }
}

typedef enum { ON_HOST, ON_STREAM, IN_SUMMARY } tensorflow_place;

/* TensorFlow draws a GPU's work on its stream, and again in a summary of all kernels or copies. */
static tensorflow_place place_of(const char *group)
{
    if (strstr(group, "/stream:all") || strstr(group, "/memcpy"))
        return IN_SUMMARY;
    return strstr(group, "/stream:") ? ON_STREAM : ON_HOST;
}

static const char *group_of(const chrome_model *model, uint32_t item)
{
    const cl_part *part = model->part;
    return cl_intern_get(&part->texts,
                         part->tracks.items[chrome_style_of(model, item)->track].group);
}

/* `spans` are those of one node of the graph, in order of start. Its work on a stream was launched
 * by its latest operation on the host. */
static void link_graph_node(chrome_model *model, const cl_pair *spans, size_t count)
{
    uint32_t operation = 0;
    for (size_t i = 0; i < count && !model->part->failed; i++) {
        uint32_t item = (uint32_t)spans[i].value;
        const char *group = group_of(model, item);
        tensorflow_place place = place_of(group);
        const cl_item *items = model->part->items.items;
        if (place == ON_HOST) {
            operation = item;
        } else if (place == IN_SUMMARY) {
            cl_part_declare(model->part, &(cl_trait){CL_TRAIT_BACKGROUND_GROUP, .value = group}, 1);
        } else if (operation && !items[item].has_causes) {
            cl_cause launch = {CL_MIN(items[operation].stop, items[item].start), item,
                               chrome_key_of(model, operation), CL_EDGE_LAUNCH};
            cl_part_add_cause(model->part, launch);
        }
    }
}

static void link_graph_nodes(chrome_model *model)
{
    cl_pair *spans = model->graph_nodes.items;
    size_t count = model->graph_nodes.count;
    model->part->failed |= cl_sort_pairs(spans, count) != 0;
    for (size_t first = 0, end = 1; first < count && !model->part->failed; first = end++) {
        while (end < count && spans[end].key == spans[first].key)
            end++;
        for (size_t i = first; i < end; i++)
            spans[i].key = model->part->items.items[spans[i].value].start;
        model->part->failed |= cl_sort_pairs(spans + first, end - first) != 0;
        link_graph_node(model, spans + first, end - first);
    }
}

void chrome_link_tools(chrome_model *model)
{
    for (size_t i = 0; i < model->waiting.count && !model->part->failed; i++)
        add_waits(model, model->waiting.items[i]);
    link_graph_nodes(model);
}

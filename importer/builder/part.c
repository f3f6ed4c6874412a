#include "importer/builder/part.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "schema/counters.h"

/* Items, events and keys all become intervals at most, and their sum must fit in a slot. */
enum { MAX_ITEMS = 1 << 29, MAX_EVENTS = 1 << 27, MAX_INPUTS = 1 << 28, MAX_BLOCKS = 1 << 26 };

int cl_part_init(cl_part *part, int64_t node, const char *source)
{
    assert(node >= 0 && node < CL_MAX_NODES);
    *part = (cl_part){.node = node, .source = strdup(source)};
    part->failed =
        !part->source || cl_vec_resize(&part->styles, 1) || cl_vec_resize(&part->tracks, 1) ||
        cl_vec_resize(&part->items, 1) || cl_vec_resize(&part->launches, 1) ||
        cl_vec_resize(&part->events, 1) || cl_vec_resize(&part->inputs, 1) ||
        cl_vec_push(&part->blocks, CL_PRIVATE_BLOCK) || cl_vec_resize(&part->slots, CL_BLOCK_KEYS);
    return part->failed ? -1 : 0;
}

void cl_part_free(cl_part *part)
{
    free(part->source);
    cl_warnings_free(&part->warnings);
    cl_traits_free(&part->traits);
    cl_dictionary_free(&part->dictionary);
    cl_intern_free(&part->texts);
    cl_intern_free(&part->names);
    cl_intern_free(&part->attributes);
    cl_intern_free(&part->style_numbers);
    cl_map_free(&part->block_numbers);
    cl_vec_free(&part->styles);
    cl_vec_free(&part->tracks);
    cl_vec_free(&part->items);
    cl_vec_free(&part->launches);
    cl_vec_free(&part->events);
    cl_vec_free(&part->inputs);
    cl_vec_free(&part->blocks);
    cl_vec_free(&part->slots);
    for (size_t i = 0; i < part->samples.count; i++)
        cl_vec_free(&part->samples.items[i]);
    cl_vec_free(&part->samples);
    cl_vec_free(&part->causes);
    cl_vec_free(&part->companions);
    cl_vec_free(&part->operations);
    cl_vec_free(&part->shard_launches);
    cl_vec_free(&part->sides.list);
    cl_vec_free(&part->sides.completions);
    cl_vec_free(&part->messages);
    cl_vec_free(&part->ready_made.previous);
    cl_vec_free(&part->ready_made.events);
    cl_vec_free(&part->ready_made.edges);
    cl_vec_free(&part->ready_made.operations);
}

static uint32_t fail(cl_part *part)
{
    part->failed = true;
    return 0;
}

static uint32_t intern(cl_part *part, cl_intern *set, const void *bytes, size_t size)
{
    uint32_t number = bytes ? cl_intern_add(set, bytes, size) : 0;
    return number ? number : fail(part);
}

uint32_t cl_part_text(cl_part *part, const char *text)
{
    return intern(part, &part->texts, text, text ? strlen(text) : 0);
}

uint32_t cl_part_name(cl_part *part, const uint64_t *note, size_t count)
{
    return intern(part, &part->names, note, count * sizeof *note);
}

uint32_t cl_part_attributes(cl_part *part, const uint64_t *note, size_t count)
{
    return count ? intern(part, &part->attributes, note, count * sizeof *note) : 0;
}

uint32_t cl_part_plain_name(cl_part *part, const char *text)
{
    uint64_t note[] = {0, cl_part_text(part, text)};
    return cl_part_name(part, note, CL_COUNT(note));
}

void cl_part_describe(cl_part *part, cl_term term, cl_meaning meaning)
{
    if (cl_dictionary_put(&part->dictionary, term, meaning))
        fail(part);
}

uint32_t cl_part_track(cl_part *part)
{
    return cl_vec_push(&part->tracks, (cl_track){0}) ? fail(part)
                                                     : (uint32_t)part->tracks.count - 1;
}

void cl_part_add_sample(cl_part *part, uint32_t track, int64_t time, double value)
{
    if (part->failed || !track || !isfinite(value))
        return;
    assert(track < part->tracks.count);
    uint32_t *number = &part->tracks.items[track].samples;
    if (!*number) {
        if (cl_vec_push(&part->samples, (cl_pairs){0})) {
            fail(part);
            return;
        }
        *number = (uint32_t)part->samples.count;
    }
    if (cl_vec_push(&part->samples.items[*number - 1], cl_sample(time, value)))
        fail(part);
}

uint32_t cl_part_style(cl_part *part, cl_style style)
{
    uint32_t number = part->failed ? 0 : intern(part, &part->style_numbers, &style, sizeof style);
    if (number == part->styles.count && cl_vec_push(&part->styles, style))
        return fail(part);
    return number;
}

static cl_key add_block(cl_part *part, uint64_t block_id)
{
    size_t number = part->blocks.count;
    if (number >= MAX_BLOCKS || cl_vec_resize(&part->slots, (number + 1) * CL_BLOCK_KEYS) ||
        cl_vec_push(&part->blocks, block_id))
        return fail(part);
    return (cl_key)(number << CL_BLOCK_SHIFT);
}

cl_key cl_part_private_key(cl_part *part)
{
    if (part->next_private_key % CL_BLOCK_KEYS == 0)
        part->next_private_key = add_block(part, CL_PRIVATE_BLOCK);
    return part->next_private_key ? part->next_private_key++ : 0;
}

cl_key cl_part_new_key(cl_part *part, uint64_t id)
{
    cl_key first = add_block(part, id >> CL_BLOCK_SHIFT);
    if (!first || cl_map_put(&part->block_numbers, id >> CL_BLOCK_SHIFT, first >> CL_BLOCK_SHIFT))
        return fail(part);
    return first | (cl_key)(id % CL_BLOCK_KEYS);
}

static uint32_t add_item(cl_part *part, cl_item item)
{
    assert(-CL_MAX_TIME <= item.start && item.start <= item.stop && item.stop <= CL_MAX_TIME);
    if (part->items.count >= MAX_ITEMS || cl_vec_push(&part->items, item))
        return fail(part);
    return (uint32_t)part->items.count - 1;
}

uint32_t cl_part_add(cl_part *part, uint32_t style, int64_t start, int64_t stop, uint64_t operation,
                     const cl_launch *launch)
{
    uint32_t number = launch ? (uint32_t)part->launches.count : 0;
    if (launch && cl_vec_push(&part->launches, *launch))
        return fail(part);
    return add_item(part, (cl_item){start, stop, operation, .style = style, .launch = number});
}

uint32_t cl_part_add_nested(cl_part *part, uint32_t style, int64_t start, int64_t stop,
                            uint64_t operation, cl_key owner)
{
    return add_item(
        part, (cl_item){start, stop, operation, .style = style, .nested = 1, .owner_key = owner});
}

uint32_t cl_part_add_ready_made(cl_part *part, uint32_t style, const cl_interval *interval)
{
    assert(part->is_ready_made && interval->parent < part->items.count);
    cl_item item = {interval->start, interval->stop, interval->operation, .style = style};
    if (interval->parent) {
        item.nested = 1;
        item.parent = interval->parent;
    } else if (interval->created != CL_NO_TIME || interval->ready != CL_NO_TIME) {
        item.launch = (uint32_t)part->launches.count;
        if (cl_vec_push(&part->launches, (cl_launch){interval->created, .ready = interval->ready}))
            return fail(part);
    }
    cl_indexes *previous = &part->ready_made.previous;
    if (cl_vec_resize(previous, part->items.count) || cl_vec_push(previous, interval->previous))
        return fail(part);
    return add_item(part, item);
}

bool cl_part_define(cl_part *part, cl_key key, uint32_t item)
{
    if (!key || !item)
        return true;
    if (cl_part_slot(part, key, CL_SLOT_ITEM))
        return false;
    part->slots.items[key] = cl_slot(CL_SLOT_ITEM, item);
    return true;
}

void cl_part_add_cause(cl_part *part, cl_cause cause)
{
    if (!cause.item || !cause.from)
        return;
    assert(cause.item < part->items.count);
    part->items.items[cause.item].has_causes = 1;
    if (cl_vec_push(&part->causes, cause))
        fail(part);
}

uint32_t cl_part_event(cl_part *part, cl_key key, cl_event_sort sort, cl_key actor, int64_t at)
{
    if (!key)
        return 0;
    if (part->slots.items[key]) {
        uint32_t known = cl_part_slot(part, key, CL_SLOT_EVENT);
        return known && part->events.items[known].sort == sort ? known : 0;
    }
    uint32_t number = (uint32_t)part->events.count;
    if (number >= MAX_EVENTS ||
        cl_vec_push(&part->events, (cl_event){.at = at, .actor = actor, .sort = sort}))
        return fail(part);
    part->slots.items[key] = cl_slot(CL_SLOT_EVENT, number);
    return number;
}

void cl_part_add_input(cl_part *part, uint32_t event, cl_key input)
{
    cl_event *joined = &part->events.items[event];
    if (!event || !input || joined->input == input)
        return;
    if (!joined->input) {
        joined->input = input;
    } else if (part->inputs.count >= MAX_INPUTS ||
               cl_vec_push(&part->inputs, (cl_event_input){input, joined->more})) {
        fail(part);
    } else {
        joined->more = (uint32_t)part->inputs.count - 1;
    }
}

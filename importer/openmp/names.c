/* Names and attributes of constructs, ranges, functions and tracks. */
#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "importer/openmp/model.h"

/* The dictionary's tables. A note is one of them, a node and an id. */
enum { LABEL = 1, FUNCTION_NAME, FUNCTION_FACTS, CALL_FACTS, LABEL_FACTS };
enum { ORDER_THREADS = 1, ORDER_HELPERS, ORDER_DEVICES };

#define SORT_TEXT(name, text) text,

static cl_omp_place place_of(const cl_omp_model *model, uint64_t code, bool is_return)
{
    cl_omp_place place = {0};
    if (code && model->process->locate)
        model->process->locate(model->process->context, code, is_return, &place);
    return place;
}

static void add_facts(cl_buffer *out, uint64_t code, cl_omp_place place)
{
    cl_buffer_printf(out, "\"address\":\"0x%" PRIx64 "\"", code);
    if (place.function)
        cl_json_add_text(out, ",\"function\":", place.function);
    if (place.symbol)
        cl_json_add_text(out, ",\"symbol\":", place.symbol);
    if (place.file)
        cl_json_add_text(out, ",\"file\":", place.file);
    if (place.file && place.line > 0)
        cl_json_add_integer(out, ",\"line\":", place.line);
}

/* With no line to go by, constructs of a sort are numbered as the run meets them. Addresses would
 * differ from run to run. */
static void add_site_name(cl_omp_model *model, cl_buffer *out, omp_sort sort, uint64_t code,
                          cl_omp_place place)
{
    static const char *const words[] = {OMP_SORTS(SORT_TEXT)};
    cl_buffer_add_text(out, words[sort]);
    if (place.file && place.line > 0) {
        const char *slash = strrchr(place.file, '/');
        const char *file = slash ? slash + 1 : place.file;
        cl_buffer_add_text(out, " ");
        cl_text_add_utf8(out, file, strlen(file));
        cl_buffer_printf(out, ":%d", place.line);
    } else if (code) {
        cl_buffer_printf(out, " %" PRIu32, ++model->site_counts[sort]);
    }
}

static uint32_t attributes_of(cl_part *part, uint32_t facts, const char *members)
{
    if (!facts && !members)
        return 0;
    cl_buffer json = {0};
    cl_buffer_printf(&json, "{%s%s%s}", members ? members : "", members && facts ? "," : "",
                     facts ? (const char *)cl_intern_get(&part->texts, facts) : "");
    uint64_t note[] = {0, cl_part_text(part, cl_buffer_text(&json))};
    cl_buffer_free(&json);
    return cl_part_attributes(part, note, CL_COUNT(note));
}

uint32_t omp_site_of(cl_omp_model *model, omp_sort sort, uint64_t code)
{
    uint64_t key[] = {sort, code};
    uint32_t number = cl_intern_add(&model->site_numbers, key, sizeof key);
    model->part->failed |= !number;
    if (number < model->sites.count || model->part->failed)
        return model->part->failed ? 0 : number;
    cl_omp_place place = place_of(model, code, true);
    omp_site site = {0};
    cl_buffer text = {0};
    if (sort) {
        add_site_name(model, &text, sort, code, place);
        site.name = cl_part_plain_name(model->part, cl_buffer_text(&text));
    }
    if (code) {
        text.size = 0;
        add_facts(&text, code, place);
        site.facts = cl_part_text(model->part, cl_buffer_text(&text));
        site.attributes = attributes_of(model->part, site.facts, NULL);
    }
    cl_buffer_free(&text);
    return omp_add(model, sites, site);
}

/* `members` are JSON members to add to the site's own, or NULL. */
uint32_t omp_attributes(cl_omp_model *model, uint32_t site, const char *members)
{
    const omp_site *known = &model->sites.items[site];
    return members ? attributes_of(model->part, known->facts, members) : known->attributes;
}

uint32_t omp_site_style(cl_omp_model *model, uint32_t site, cl_kind kind, uint32_t track,
                        const char *members)
{
    uint32_t name = model->sites.items[site].name;
    cl_style style = {.kind = kind,
                      .track = track,
                      .name = name ? name : cl_part_plain_name(model->part, cl_kind_name(kind)),
                      .attributes = omp_attributes(model, site, members)};
    return cl_part_style(model->part, style);
}

/* The style of a range or function, whose name may not be known yet. */
uint32_t omp_marked_style(cl_omp_model *model, omp_thread *thread, omp_sort sort, uint64_t id)
{
    cl_map *styles = sort == OMP_RANGE ? &thread->range_styles : &thread->function_styles;
    uint32_t number = cl_map_get(styles, id);
    if (number)
        return number;
    cl_part *part = model->part;
    uint64_t note[] = {sort == OMP_RANGE ? LABEL : FUNCTION_NAME, (uint64_t)part->node, id};
    cl_style style = {.kind = CL_KIND_RANGE,
                      .track = thread->track,
                      .name = cl_part_name(part, note, CL_COUNT(note))};
    if (sort == OMP_FUNCTION) {
        note[0] = FUNCTION_FACTS;
        style.attributes = cl_part_attributes(part, note, CL_COUNT(note));
        part->failed |= !cl_intern_add(&model->functions, &id, sizeof id);
    } else if (cl_map_get(&model->placed_labels, id)) {
        note[0] = LABEL_FACTS;
        style.attributes = cl_part_attributes(part, note, CL_COUNT(note));
    }
    number = cl_part_style(part, style);
    omp_put(model, styles, id, number);
    return number;
}

/* Stores the text as the meaning of the id, and frees the buffer. */
static void describe(cl_part *part, uint64_t table, uint64_t id, cl_buffer *text)
{
    cl_meaning meaning = {.text = cl_buffer_text(text), .strong = true};
    part->failed |= !meaning.text;
    cl_part_describe(part, (cl_term){table, (uint64_t)part->node, id}, meaning);
    cl_buffer_free(text);
}

void cl_omp_name_label(cl_omp_model *model, uint64_t label, const char *text)
{
    cl_buffer name = {0};
    cl_text_add_utf8(&name, text, strlen(text));
    describe(model->part, LABEL, label, &name);
}

void cl_omp_place_label(cl_omp_model *model, uint64_t label, const char *file, int line)
{
    omp_put(model, &model->placed_labels, label, 1);
    cl_buffer facts = {0};
    cl_json_add_text(&facts, "\"file\":", file);
    if (line > 0)
        cl_json_add_integer(&facts, ",\"line\":", line);
    describe(model->part, LABEL_FACTS, label, &facts);
}

void cl_omp_note_place(cl_omp_model *model, uint64_t code, uint64_t *note)
{
    memcpy(note, (uint64_t[]){CALL_FACTS, (uint64_t)model->part->node, code},
           CL_OMP_PLACE_WORDS * sizeof *note);
    if (cl_map_get(&model->described_calls, code))
        return;
    omp_put(model, &model->described_calls, code, 1);
    cl_buffer text = {0};
    add_facts(&text, code, place_of(model, code, true));
    describe(model->part, CALL_FACTS, code, &text);
}

static const char *text_of_note(const cl_glossary *glossary, const uint64_t *note, size_t count)
{
    return count == 3 ? cl_look_up(glossary, (cl_term){note[0], note[1], note[2]}).text : NULL;
}

void cl_omp_describe_name(const cl_glossary *glossary, const uint64_t *note, size_t count,
                          cl_buffer *out)
{
    const char *text = text_of_note(glossary, note, count);
    cl_buffer_add_text(out, text && *text ? text : "unnamed range");
}

void cl_omp_describe_attributes(const cl_glossary *glossary, const uint64_t *note, size_t count,
                                cl_buffer *out)
{
    const char *text = text_of_note(glossary, note, count);
    cl_buffer_printf(out, "{%s}", text ? text : "");
}

static void name_function(cl_omp_model *model, uint64_t code)
{
    cl_omp_place place = place_of(model, code, false);
    cl_buffer text = {0};
    if (place.function)
        cl_text_add_utf8(&text, place.function, strlen(place.function));
    else
        cl_buffer_printf(&text, "function 0x%" PRIx64, code);
    describe(model->part, FUNCTION_NAME, code, &text);
    add_facts(&text, code, place);
    describe(model->part, FUNCTION_FACTS, code, &text);
}

uint32_t omp_device_track(cl_omp_model *model, int32_t device)
{
    cl_part *part = model->part;
    uint32_t number = cl_map_get(&model->device_tracks, (uint32_t)device);
    if (number || !(number = cl_part_track(part)))
        return number;
    char name[32];
    (void)snprintf(name, sizeof name, device < 0 ? "Default device" : "Device %" PRId32, device);
    part->tracks.items[number] =
        (cl_track){CL_TRACK_DEVICE, cl_part_text(part, "Device"), cl_part_text(part, name),
                   .order = {ORDER_DEVICES, (uint32_t)device}};
    omp_put(model, &model->device_tracks, (uint32_t)device, number);
    return number;
}

static void name_thread(cl_part *part, const omp_thread *thread, bool is_main)
{
    const char *group = thread->is_helper ? "Helper thread" : "Thread";
    cl_buffer name = {0};
    cl_buffer_printf(&name, "%s %" PRIu32, group, thread->id);
    if (thread->name) {
        cl_buffer_add_text(&name, " (");
        cl_text_add_utf8(&name, cl_intern_get(&part->texts, thread->name),
                         cl_intern_size(&part->texts, thread->name));
        cl_buffer_add_text(&name, ")");
    }
    part->tracks.items[thread->track] = (cl_track){
        CL_TRACK_PROCESSOR, cl_part_text(part, group), cl_part_text(part, cl_buffer_text(&name)),
        .order = {thread->is_helper ? ORDER_HELPERS : ORDER_THREADS, !is_main, thread->id},
        .serial = true};
    cl_buffer_free(&name);
}

static void describe_process(cl_part *part, const cl_omp_process *process)
{
    cl_buffer text = {0};
    if (process->host) {
        cl_text_add_utf8(&text, process->host, strlen(process->host));
        part->host = cl_part_text(part, cl_buffer_text(&text));
        text.size = 0;
    }
    if (process->program)
        cl_json_add_text(&text, ",\"program\":", process->program);
    if (process->pid > 0)
        cl_json_add_integer(&text, ",\"pid\":", process->pid);
    if (process->rank >= 0)
        cl_json_add_integer(&text, ",\"rank\":", process->rank);
    if (text.size) {
        text.bytes[0] = '{';
        cl_buffer_add_text(&text, "}");
        part->details = cl_part_text(part, cl_buffer_text(&text));
    }
    cl_buffer_free(&text);
}

void omp_name_the_rest(cl_omp_model *model)
{
    for (uint32_t number = 1; number <= cl_intern_count(&model->functions); number++)
        name_function(model, *(const uint64_t *)cl_intern_get(&model->functions, number));
    for (uint32_t number = 1; number < model->threads.count; number++)
        name_thread(model->part, &model->threads.items[number], number == model->main_thread);
    describe_process(model->part, model->process);
}

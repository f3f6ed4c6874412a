#include "analysis/machine/spells.h"

#include <assert.h>
#include <stdlib.h>

#include "analysis/scope/scan.h"

typedef struct {
    cl_spell spell;
    uint32_t list;
} found_spell;

/* What one scanner has found. */
typedef struct {
    const cl_spell_source *sources;
    const cl_map *places; /* in `sources`, from 1, by track */
    found_spell rest;     /* of the top-level interval at hand, after the waits seen so far */
    CL_VEC(found_spell) found;
} collector;

static cl_visit end_spell(const cl_scanner *scanner, int64_t stop)
{
    collector *own = scanner->context;
    found_spell ended = own->rest;
    ended.spell.stop = CL_MIN(stop, ended.spell.stop);
    if (ended.spell.start < ended.spell.stop && cl_vec_push(&own->found, ended))
        return cl_fail_memory(scanner->error);
    return CL_CONTINUE;
}

static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    collector *own = scanner->context;
    const cl_interval *interval = &scanned->interval;
    if (!scanned->depth) {
        uint32_t place = cl_map_get(own->places, (uint64_t)scanned->lane->track_id);
        if (!place)
            return CL_STOP;
        const cl_spell_source *source = &own->sources[place - 1];
        bool is_work = cl_kind_is_work(interval->kind) ||
                       (source->has_kernel_ranges && interval->kind == CL_KIND_RANGE);
        int64_t stop = is_work ? interval->stop : interval->start;
        own->rest = (found_spell){{interval->start, stop, interval->id}, source->list};
        return CL_CONTINUE;
    }
    if (!cl_kind_is_wait(interval->kind) || interval->start == interval->stop)
        return CL_CONTINUE;
    cl_visit status = end_spell(scanner, interval->start);
    own->rest.spell.start = CL_MAX(own->rest.spell.start, interval->stop);
    own->rest.spell.gate_id = interval->id;
    return status;
}

static cl_visit leave(const cl_scanner *scanner, const cl_scanned *scanned)
{
    return scanned->depth ? CL_CONTINUE : end_spell(scanner, INT64_MAX);
}

static int compare_spells(const void *left, const void *right)
{
    const cl_spell *a = left;
    const cl_spell *b = right;
    return a->start != b->start ? CL_COMPARE(a->start, b->start)
                                : CL_COMPARE(a->gate_id, b->gate_id);
}

/* A list from one lane is in order already. */
static void put_in_order(cl_spells *list)
{
    for (size_t i = 1; i < list->count; i++) {
        if (compare_spells(&list->items[i - 1], &list->items[i]) > 0) {
            qsort(list->items, list->count, sizeof(cl_spell), compare_spells);
            return;
        }
    }
}

void cl_spells_read(cl_graph *graph, const cl_spell_source *sources, size_t source_count,
                    cl_spells *lists, size_t list_count)
{
    cl_map places = {0};
    CL_VEC(int64_t) tracks = {0};
    for (size_t i = 0; i < source_count; i++) {
        assert(sources[i].list < list_count);
        cl_graph_allocated(graph,
                           cl_vec_push(&tracks, sources[i].track_id) ||
                               cl_map_put(&places, (uint64_t)sources[i].track_id, (uint32_t)i + 1));
    }
    collector collectors[CL_SCANNERS];
    cl_scan_visitor visitor = {.enter = enter, .leave = leave};
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        collectors[i] = (collector){.sources = sources, .places = &places};
        visitor.contexts[i] = &collectors[i];
    }
    cl_scope scope = {INT64_MIN, INT64_MAX, .tracks = tracks.items, .track_count = tracks.count};
    if (tracks.count && !graph->failed)
        graph->failed = cl_scan(graph->reader, &scope, &visitor, graph->progress, &graph->error);
    for (collector *own = collectors; own < collectors + CL_SCANNERS; own++) {
        for (size_t i = 0; i < own->found.count && !graph->failed; i++) {
            const found_spell *found = &own->found.items[i];
            cl_graph_allocated(graph, cl_vec_push(&lists[found->list], found->spell));
        }
        cl_vec_free(&own->found);
    }
    for (size_t i = 0; i < list_count; i++)
        put_in_order(&lists[i]);
    cl_vec_free(&tracks);
    cl_map_free(&places);
}

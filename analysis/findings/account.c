/* The time that a rule has charged, by name. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/findings/findings.h"
#include "base/sort.h"

void cl_charge(cl_inquiry *inquiry, cl_account *account, uint32_t name, int64_t time,
               cl_stretch example)
{
    if (time <= 0 || !name)
        return;
    uint32_t place = cl_map_get(&account->places, name);
    if (!place) {
        place = (uint32_t)account->entries.count + 1;
        int status = cl_vec_push(&account->entries, (cl_charged){.name = name}) ||
                     cl_map_put(&account->places, name, place);
        if (!cl_graph_allocated(inquiry->graph, status))
            return;
    }
    cl_charged *entry = &account->entries.items[place - 1];
    entry->time += time;
    entry->count += example.id != entry->last.id;
    entry->last = example;
    if (time > entry->largest) {
        entry->largest = time;
        entry->example = example;
    }
    account->time = CL_MIN(account->time + time, 4 * CL_MAX_TIME);
    account->count++;
}

cl_stretch cl_stretch_clip(const cl_inquiry *inquiry, cl_stretch stretch)
{
    return (cl_stretch){CL_MAX(stretch.start, inquiry->window.start),
                        CL_MIN(stretch.stop, inquiry->window.stop), stretch.id};
}

void cl_charge_stretch(cl_inquiry *inquiry, cl_account *account, uint32_t name, cl_stretch stretch)
{
    stretch = cl_stretch_clip(inquiry, stretch);
    cl_charge(inquiry, account, name, stretch.stop - stretch.start, stretch);
}

bool cl_charge_step(cl_inquiry *inquiry, cl_account *account, const cl_seen_step *step,
                    cl_vertex_slot slot)
{
    cl_stretch stretch = step->stretch;
    stretch.id = cl_vertex_at(inquiry->graph, slot)->id;
    cl_charge_stretch(inquiry, account, cl_names_of_vertex(&inquiry->names, slot), stretch);
    return true;
}

const char *cl_largest_name(const cl_inquiry *inquiry, const cl_account *account)
{
    assert(account->entries.count > 0);
    return cl_names_text(&inquiry->names, account->entries.items[0].name);
}

const cl_charged *cl_account_entry(const cl_account *account, uint32_t name)
{
    uint32_t place = cl_map_get(&account->places, name);
    return place ? &account->entries.items[place - 1] : NULL;
}

static int compare_entries(const void *left, const void *right)
{
    const cl_charged *a = left;
    const cl_charged *b = right;
    return a->time != b->time ? CL_COMPARE(b->time, a->time) : CL_COMPARE(a->name, b->name);
}

void cl_account_sort(cl_account *account)
{
    if (account->entries.count)
        qsort(account->entries.items, account->entries.count, sizeof(cl_charged), compare_entries);
}

void cl_account_free(cl_account *account)
{
    cl_vec_free(&account->entries);
    cl_map_free(&account->places);
}

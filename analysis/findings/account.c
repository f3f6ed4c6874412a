/* The time that a rule has charged, by name. */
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
    cl_map_free(&account->places);
    if (account->entries.count)
        qsort(account->entries.items, account->entries.count, sizeof(cl_charged), compare_entries);
}

void cl_account_free(cl_account *account)
{
    cl_vec_free(&account->entries);
    cl_map_free(&account->places);
}

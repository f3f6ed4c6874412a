/* The time that a rule has charged, by name. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/ranks/places.h"
#include "base/sort.h"

uint32_t cl_subject_number(cl_inquiry *inquiry, cl_subject subject)
{
    cl_map *numbers = &inquiry->subject_numbers;
    uint64_t key = cl_subject_key(subject);
    uint32_t number = key ? cl_map_get(numbers, key) : 0;
    if (key && !number) {
        number = (uint32_t)numbers->count + 1;
        cl_graph_allocated(inquiry->graph, cl_map_put(numbers, key, number));
    }
    return number;
}

cl_charged *cl_account_open(cl_inquiry *inquiry, cl_account *account, uint32_t name,
                            cl_subject subject)
{
    uint64_t key = (uint64_t)cl_subject_number(inquiry, subject) << 32 | name;
    uint32_t place = cl_map_get(&account->places, key);
    if (!place) {
        place = (uint32_t)account->entries.count + 1;
        int status = cl_vec_push(&account->entries, (cl_charged){name, subject, .time = 0}) ||
                     cl_map_put(&account->places, key, place);
        if (!cl_graph_allocated(inquiry->graph, status))
            return NULL;
    }
    return &account->entries.items[place - 1];
}

/* Time on other nodes cancels the leader's, so one that has most of the time is left leading. */
static void vote(int64_t *leader, int64_t *lead, int64_t node, int64_t time)
{
    *lead += node == *leader ? time : -time;
    if (*lead < 0) {
        *leader = node;
        *lead = -*lead;
    }
}

void cl_account_add(cl_account *account, cl_charged *entry, int64_t time, cl_stretch example)
{
    assert(time > 0);
    time = CL_MIN(time, 4 * CL_MAX_TIME - account->time);
    entry->time += time;
    entry->count += example.id != entry->last.id;
    entry->last = example;
    if (time > entry->largest) {
        entry->largest = time;
        entry->example = example;
    }
    vote(&entry->node, &entry->node_lead, cl_id_node(example.id), time);
    account->time += time;
    account->count++;
}

void cl_charge(cl_inquiry *inquiry, cl_account *account, uint32_t name, int64_t time,
               cl_stretch example)
{
    cl_charged *entry =
        time > 0 && name ? cl_account_open(inquiry, account, name, (cl_subject){0}) : NULL;
    if (entry)
        cl_account_add(account, entry, time, example);
}

cl_stretch cl_stretch_clip(const cl_inquiry *inquiry, cl_stretch stretch)
{
    return (cl_stretch){CL_MAX(stretch.start, inquiry->window.start),
                        CL_MIN(stretch.stop, inquiry->window.stop), stretch.id};
}

void cl_charge_subject(cl_inquiry *inquiry, cl_account *account, uint32_t name, cl_subject subject,
                       cl_stretch stretch)
{
    cl_stretch inside = cl_stretch_clip(inquiry, stretch);
    int64_t time = inside.stop - inside.start;
    bool is_for_ledger = inquiry->loop && account->rule && account->rule->take;
    cl_charged *entry = name && (time > 0 || is_for_ledger)
                            ? cl_account_open(inquiry, account, name, subject)
                            : NULL;
    if (entry && is_for_ledger)
        cl_ledger_add(inquiry, account, entry, stretch);
    if (!entry || time <= 0)
        return;
    cl_account_add(account, entry, time, inside);
    entry->in_doubt += inquiry->is_in_doubt ? time : 0;
}

void cl_charge_stretch(cl_inquiry *inquiry, cl_account *account, uint32_t name, cl_stretch stretch)
{
    cl_subject subject = {0};
    if (inquiry->loop)
        subject = cl_subject_of(&inquiry->subjects, cl_graph_slot(inquiry->graph, stretch.id));
    cl_charge_subject(inquiry, account, name, subject, stretch);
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
    if (a->time != b->time)
        return CL_COMPARE(b->time, a->time);
    return a->name != b->name ? CL_COMPARE(a->name, b->name)
                              : CL_COMPARE(a->example.start, b->example.start);
}

void cl_account_sort(cl_account *account)
{
    if (account->entries.count)
        qsort(account->entries.items, account->entries.count, sizeof(cl_charged), compare_entries);
    while (account->entries.count && !cl_vec_last(&account->entries)->time)
        account->entries.count--;
}

int64_t cl_account_doubt(const cl_account *account)
{
    int64_t time = 0;
    for (size_t i = 0; i < account->entries.count; i++)
        time += account->entries.items[i].in_doubt;
    return time;
}

uint32_t cl_line_of(cl_inquiry *inquiry, cl_subject subject)
{
    /* Lines and names are numbered from the bottom, so places are from the top. */
    if (inquiry->has_ranks && subject.source && cl_is_place(&inquiry->names, subject))
        return UINT32_MAX - cl_subject_number(inquiry, subject);
    return subject.source ? subject.source : subject.name;
}

static uint32_t line_of(cl_inquiry *inquiry, const cl_charged *entry)
{
    uint32_t line = cl_line_of(inquiry, entry->subject);
    return line ? line : entry->name;
}

static uint32_t costliest_line(cl_inquiry *inquiry, const cl_account *account)
{
    cl_account lines = {0};
    for (size_t i = 0; i < account->entries.count; i++) {
        const cl_charged *entry = &account->entries.items[i];
        cl_charge(inquiry, &lines, line_of(inquiry, entry), entry->time, entry->example);
    }
    cl_account_sort(&lines);
    uint32_t line = lines.entries.count ? lines.entries.items[0].name : 0;
    cl_account_free(&lines);
    return line;
}

cl_main_subject cl_main_subject_of(cl_inquiry *inquiry, const cl_account *account)
{
    cl_main_subject main = {.time = 0};
    int64_t largest = 0;
    int64_t lead = 0;
    uint32_t line = costliest_line(inquiry, account);
    for (size_t i = 0; i < account->entries.count; i++) {
        const cl_charged *entry = &account->entries.items[i];
        if (line_of(inquiry, entry) != line)
            continue;
        main.time += entry->time;
        vote(&main.node, &lead, entry->node, CL_MIN(entry->node_lead, entry->time));
        if (entry->time > largest) {
            largest = entry->time;
            main.subject = entry->subject;
            main.example = entry->example;
            main.is_served = entry->subject.name != entry->name;
        }
    }
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, main.example.id);
    if (!main.subject.name && slot)
        main.subject = cl_subject_of(&inquiry->subjects, slot);
    if (inquiry->graph->profile->node_count < 2 || lead < main.time / 5 * 3)
        main.node = CL_NO_NODE;
    return main;
}

void cl_account_split(cl_inquiry *inquiry, cl_account *account, cl_account *part)
{
    uint32_t line = costliest_line(inquiry, account);
    for (size_t i = 0; i < account->entries.count; i++) {
        cl_charged *entry = &account->entries.items[i];
        if (line_of(inquiry, entry) != line ||
            !cl_graph_allocated(inquiry->graph, cl_vec_push(&part->entries, *entry)))
            continue;
        part->time += entry->time;
        part->count += entry->count;
        account->time -= entry->time;
        entry->time = 0;
    }
}

void cl_account_free(cl_account *account)
{
    cl_vec_free(&account->entries);
    cl_map_free(&account->places);
}

/* A finding as JSON. See docs/findings.md. */
#include "analysis/findings/audit.h"
#include "schema/metadata.h"

enum { MOST_EVIDENCE = 4 };

json_t *cl_link_json(cl_stretch link)
{
    return json_pack("{sIsIsI}", "interval_id", (json_int_t)link.id, "start_ns",
                     (json_int_t)link.start, "stop_ns", (json_int_t)link.stop);
}

static json_t *describe_subject(const cl_inquiry *inquiry, cl_subject subject, int64_t node)
{
    return json_pack("{sososo}", "name", cl_names_json(&inquiry->names, subject.name), "source",
                     cl_names_json(&inquiry->names, subject.source), "node",
                     node == CL_NO_NODE ? json_null() : json_integer(node));
}

static json_t *list_evidence(cl_inquiry *inquiry, const cl_account *account)
{
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(account->entries.count, (size_t)MOST_EVIDENCE); i++) {
        const cl_charged *entry = &account->entries.items[i];
        const cl_json_member members[] = {
            {"name", cl_json_text(cl_names_text(&inquiry->names, entry->name))},
            {"ns", json_integer(cl_cost_of(inquiry, entry->time))},
            {"count", json_integer(entry->count)},
            {"link", cl_link_json(entry->example)},
            {"subject", describe_subject(inquiry, entry->subject, CL_NO_NODE)},
            {0},
        };
        list = cl_json_append(list, cl_json_extend(json_object(), members));
    }
    return list;
}

static json_t *list_notes(cl_verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->notes.count; i++) {
        cl_note *note = &verdict->notes.items[i];
        list = cl_json_append(list,
                              json_pack("{soso}", "text", cl_json_text(cl_buffer_text(&note->text)),
                                        "link", cl_link_json(note->link)));
    }
    return list;
}

static json_t *find_backtrace(cl_graph *graph, int64_t id)
{
    cl_datum backtrace;
    graph->failed |= cl_metadata_get(graph->reader, id, "backtrace", &backtrace, &graph->error) < 0;
    return cl_json_text(backtrace.type == CL_DATUM_NULL ? NULL : backtrace.text);
}

json_t *cl_finding_json(cl_inquiry *inquiry, cl_finding *finding)
{
    static const char *const groups[] = {"blind_spot", "cause", "symptom"};
    const cl_account *account = &finding->account;
    cl_verdict *verdict = &finding->verdict;
    cl_finding_group group = cl_group_of(account->rule);
    const char *title = cl_buffer_text(&verdict->title);
    const char *advice =
        verdict->own_advice.size ? cl_buffer_text(&verdict->own_advice) : verdict->advice;
    const cl_json_member members[] = {
        {"code", json_string(account->rule->code)},
        {"title", title ? cl_json_text(title) : NULL},
        {"subject", describe_subject(inquiry, verdict->subject, verdict->node)},
        {"cost_ns", json_integer(cl_cost_of(inquiry, verdict->cost))},
        {"share", json_real((double)verdict->cost / (double)cl_window_length(inquiry))},
        {"overlaps", json_boolean(group != CL_CAUSES)},
        {"group", json_string(groups[group])},
        {"doubtful_ns", json_integer(cl_cost_of(inquiry, cl_account_doubt(account)))},
        {"notes", list_notes(verdict)},
        {"advice", advice ? cl_json_text(advice) : NULL},
        {"link", cl_link_json(verdict->link)},
        {"evidence", list_evidence(inquiry, account)},
        {"backtrace",
         verdict->has_backtrace ? find_backtrace(inquiry->graph, verdict->link.id) : json_null()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

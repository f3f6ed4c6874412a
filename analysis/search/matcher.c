/* Testing intervals against a filter that has been bound to their profile. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/scope/scan.h"
#include "analysis/search/filter_terms.h"
#include "analysis/sources/lines.h"
#include "analysis/sources/lookup.h"
#include "schema/latency.h"
#include "schema/metadata.h"
#include "schema/rows.h"

enum { MEMO_SIZE = 8192, NODE_STRIDE = 2473, REGEX_STEPS = 1000000, REGEX_HEAP_KIB = 2048 };

/* The terms that a name, or some metadata, satisfies. Negation is not applied yet. */
typedef struct {
    cl_term_set hits;
    cl_term_set known; /* the terms whose key it has */
} verdict;

/* A remembered verdict on the name, or the attributes, with this id. */
typedef struct {
    int64_t id;
    verdict verdict;
    bool is_left_out; /* a name that is not among the kept ones */
} memo;

struct cl_matcher {
    cl_filter *filter;
    cl_reader *reader;
    cl_results facts[CL_MAX_TERMS];
    pcre2_match_data *match;
    pcre2_match_context *limits;
    cl_term_set on_created; /* the terms on each key that is a column, not an attribute */
    cl_term_set on_ready;
    cl_term_set on_latency;
    cl_term_set on_operation;
    cl_term_set on_parent;
    cl_term_set on_launch;
    cl_term_set on_any;
    cl_term_set on_source;
    cl_line_lookup lines;
    memo names[MEMO_SIZE];
    memo attributes[MEMO_SIZE];
};

static cl_term_set only(int place)
{
    return UINT32_C(1) << place;
}

static cl_term_set terms_on(const cl_filter *filter, const char *key)
{
    cl_term_set found = 0;
    for (cl_term_set rest = filter->of_field[CL_FIELD_METADATA]; rest;) {
        int place = cl_take_term(&rest);
        if (!filter->terms[place].key || strcmp(filter->terms[place].key, key) == 0)
            found |= only(place);
    }
    return found;
}

/* A column holds a number, so a term on `any` key applies to it only if it looks for a number. */
static cl_term_set terms_on_column(const cl_filter *filter, const char *key)
{
    cl_term_set found = 0;
    for (cl_term_set rest = terms_on(filter, key); rest;) {
        int place = cl_take_term(&rest);
        if (filter->terms[place].key || filter->terms[place].is_number)
            found |= only(place);
    }
    return found;
}

int cl_matcher_open(cl_filter *filter, cl_reader *reader, cl_matcher **matcher, cl_error *error)
{
    cl_matcher *made = *matcher = calloc(1, sizeof *made);
    if (!made)
        return cl_fail_memory(error);
    made->filter = filter;
    made->reader = reader;
    made->on_any = terms_on(filter, "");
    made->on_source = terms_on(filter, "source") & ~made->on_any;
    made->on_created = terms_on_column(filter, "created_ns");
    made->on_ready = terms_on_column(filter, "ready_ns");
    made->on_latency = terms_on_column(filter, CL_LATENCY_KEY);
    made->on_operation = terms_on_column(filter, "operation");
    made->on_parent = terms_on_column(filter, "parent_operation");
    made->on_launch = terms_on_column(filter, "index_launch");
    made->match = pcre2_match_data_create(1, NULL);
    made->limits = pcre2_match_context_create(NULL);
    if (!made->match || !made->limits)
        return cl_fail_memory(error);
    pcre2_set_match_limit(made->limits, REGEX_STEPS);
    pcre2_set_heap_limit(made->limits, REGEX_HEAP_KIB);
    for (cl_term_set rest = filter->of_field[CL_FIELD_FACT]; rest;) {
        int place = cl_take_term(&rest);
        if (cl_results_open(cl_reader_profile(reader), filter->terms[place].key, &CL_WHOLE_RUN, 0,
                            NULL, &made->facts[place], error))
            return -1;
    }
    return 0;
}

void cl_matcher_close(cl_matcher *matcher)
{
    if (!matcher)
        return;
    for (size_t i = 0; i < CL_MAX_TERMS; i++)
        cl_results_close(&matcher->facts[i]);
    cl_line_lookup_free(&matcher->lines);
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->limits);
    free(matcher);
}

static bool test_number(const cl_filter_term *term, long double value)
{
    switch (term->test) {
    case CL_TEST_LESS:
        return value < term->number;
    case CL_TEST_AT_MOST:
        return value <= term->number;
    case CL_TEST_MORE:
        return value > term->number;
    case CL_TEST_AT_LEAST:
        return value >= term->number;
    default:
        return value == term->number;
    }
}

static int test_regex(cl_matcher *matcher, const cl_filter_term *term, const char *text,
                      cl_error *error)
{
    if (cl_progress_check(matcher->filter->progress, error))
        return -1;
    int result = pcre2_match(term->regex, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                             matcher->match, matcher->limits);
    if (result >= PCRE2_ERROR_NOMATCH)
        return result >= 0;
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "column %zu of the query: the regex takes too much work; simplify it",
                      term->column);
}

static int test_text(cl_matcher *matcher, const cl_filter_term *term, const char *text,
                     cl_error *error)
{
    if (term->test == CL_TEST_REGEX)
        return test_regex(matcher, term, text, error);
    if (term->test == CL_TEST_CONTAINS)
        return strcasestr(text, term->text) != NULL;
    if (term->test == CL_TEST_EQUALS && strcmp(text, term->text) == 0)
        return 1;
    long double number;
    const char *rest = term->is_number ? cl_filter_number(text, &number) : NULL;
    return rest && !*rest && test_number(term, number);
}

static int judge_text(cl_matcher *matcher, cl_term_set terms, const char *text, verdict *out,
                      cl_error *error)
{
    out->known |= terms;
    while (terms) {
        int place = cl_take_term(&terms);
        int hit = test_text(matcher, &matcher->filter->terms[place], text, error);
        if (hit < 0)
            return -1;
        out->hits |= hit ? only(place) : 0;
    }
    return 0;
}

static int judge_number(cl_matcher *matcher, cl_term_set terms, long double value, verdict *out,
                        cl_error *error)
{
    out->known |= terms;
    while (terms) {
        int place = cl_take_term(&terms);
        const cl_filter_term *term = &matcher->filter->terms[place];
        if (term->test >= CL_TEST_EQUALS) {
            out->hits |= term->is_number && test_number(term, value) ? only(place) : 0;
            continue;
        }
        char text[32];
        (void)snprintf(text, sizeof text, "%.0Lf", value);
        if (judge_text(matcher, only(place), text, out, error))
            return -1;
    }
    return 0;
}

static memo *memo_for(memo *table, int64_t id)
{
    return &table[(cl_id_index(id) + (uint64_t)cl_id_node(id) * NODE_STRIDE) % MEMO_SIZE];
}

static bool satisfies(const cl_filter *filter, cl_field field, cl_term_set hits)
{
    cl_term_set terms = filter->of_field[field];
    return ((hits ^ filter->negated) & terms) == terms;
}

static bool test_column(const cl_filter_term *term, int64_t value)
{
    if (term->field == CL_FIELD_KIND)
        return term->kinds >> value & 1;
    if (term->field == CL_FIELD_TRACK)
        return cl_map_get(&term->tracks, (uint64_t)value);
    return test_number(term, value);
}

static bool test_columns(const cl_filter *filter, const cl_interval *interval)
{
    const int64_t values[] = {
        [CL_FIELD_KIND] = interval->kind,
        [CL_FIELD_TRACK] = cl_id(cl_id_node(interval->id), interval->track),
        [CL_FIELD_NODE] = cl_id_node(interval->id),
        [CL_FIELD_DURATION] = interval->stop - interval->start,
        [CL_FIELD_START] = interval->start,
        [CL_FIELD_STOP] = interval->stop,
    };
    for (size_t i = 0; i < filter->count; i++) {
        const cl_filter_term *term = &filter->terms[i];
        if (term->field > CL_FIELD_STOP)
            continue;
        if (test_column(term, values[term->field]) == term->negated)
            return false;
    }
    return true;
}

static int test_name(cl_matcher *matcher, const cl_interval *interval, cl_error *error)
{
    int64_t node = cl_id_node(interval->id);
    int64_t id = cl_id(node, interval->name);
    memo *slot = memo_for(matcher->names, id);
    if (slot->id != id || !id) {
        verdict found = {0};
        const char *name = cl_name_get(matcher->reader, node, interval->name, error);
        if (!name ||
            judge_text(matcher, matcher->filter->of_field[CL_FIELD_NAME], name, &found, error))
            return -1;
        const cl_intern *kept = matcher->filter->kept_names;
        *slot = (memo){id, found, kept && !cl_intern_find(kept, name, strlen(name))};
    }
    return !slot->is_left_out && satisfies(matcher->filter, CL_FIELD_NAME, slot->verdict.hits);
}

static int test_facts(cl_matcher *matcher, const cl_interval *interval, cl_error *error)
{
    for (cl_term_set rest = matcher->filter->of_field[CL_FIELD_FACT]; rest;) {
        int place = cl_take_term(&rest);
        const cl_filter_term *term = &matcher->filter->terms[place];
        int64_t value;
        int found = cl_results_fact(&matcher->facts[place], interval->id, &value, error);
        if (found < 0)
            return -1;
        if ((found && test_number(term, value)) == term->negated)
            return 0;
    }
    return 1;
}

typedef struct {
    cl_matcher *matcher;
    verdict *out;
    cl_error *error;
} judging;

static cl_visit judge_attribute(void *context, int64_t id, const cl_datum *datum)
{
    (void)id;
    const judging *job = context;
    cl_term_set terms = terms_on(job->matcher->filter, datum->key);
    if (terms && judge_text(job->matcher, terms, datum->text, job->out, job->error))
        return CL_FAILED;
    return CL_CONTINUE;
}

static int read_attributes(cl_matcher *matcher, int64_t id, verdict *out, cl_error *error)
{
    judging job = {matcher, out, error};
    return cl_attributes_visit(matcher->reader, id, judge_attribute, &job, error);
}

/* The first value of a key stands: an interval's own comes before its operation's. */
static int judge_attributes(cl_matcher *matcher, int64_t id, verdict *out, cl_error *error)
{
    if (!cl_id_index(id))
        return 0;
    memo *slot = memo_for(matcher->attributes, id);
    if (slot->id != id) {
        verdict found = {0};
        if (read_attributes(matcher, id, &found, error))
            return -1;
        *slot = (memo){id, found, false};
    }
    out->hits |= slot->verdict.hits & (~out->known | matcher->on_any);
    out->known |= slot->verdict.known;
    return 0;
}

static int judge_operation(cl_matcher *matcher, const cl_interval *interval, verdict *out,
                           cl_error *error)
{
    cl_term_set own = out->known | matcher->on_operation | matcher->on_created | matcher->on_ready;
    cl_term_set settled = out->hits | (own & ~matcher->on_any);
    if (settled == matcher->filter->of_field[CL_FIELD_METADATA])
        return 0;
    cl_operation_row row;
    int found = cl_operation_get(matcher->reader, cl_id_node(interval->id), interval->operation,
                                 &row, error);
    if (found <= 0)
        return found;
    if ((row.parent && judge_number(matcher, matcher->on_parent, row.parent, out, error)) ||
        (row.launch && judge_number(matcher, matcher->on_launch, row.launch, out, error)))
        return -1;
    return judge_attributes(matcher, row.attributes_id, out, error);
}

/* "heat.py:1" must not fit line 11, as a mere part would. */
static bool names_one_line(const cl_filter_term *term)
{
    const char *colon = strrchr(term->text, ':');
    return term->test == CL_TEST_CONTAINS && colon && colon[1] &&
           !colon[1 + strspn(colon + 1, "0123456789")];
}

/* A copy's metadata has the same key, for the memory that it reads. Either may fit. */
static int judge_line(cl_matcher *matcher, const cl_interval *interval, verdict *out,
                      cl_error *error)
{
    /* A line's instances outlive its work and would head every list, so they must be asked for. */
    if (interval->kind == CL_KIND_INSTANCE && !matcher->filter->of_field[CL_FIELD_KIND])
        return 0;
    uint32_t number;
    if (cl_line_look_up(&matcher->lines, matcher->reader, interval->id, &number, error))
        return -1;
    const char *line = cl_line_text(&matcher->lines, number);
    for (cl_term_set rest = number ? matcher->on_source : 0; rest;) {
        int place = cl_take_term(&rest);
        const cl_filter_term *term = &matcher->filter->terms[place];
        out->known |= only(place);
        if (names_one_line(term))
            out->hits |= cl_line_matches(line, term->text, strlen(term->text)) ? only(place) : 0;
        else if (judge_text(matcher, only(place), line, out, error))
            return -1;
    }
    return 0;
}

static int judge_latency(cl_matcher *matcher, const cl_interval *interval, verdict *out,
                         cl_error *error)
{
    int64_t latency;
    int found = cl_latency_get(matcher->reader, interval, &latency, error);
    return found > 0 ? judge_number(matcher, matcher->on_latency, latency, out, error) : found;
}

static int test_metadata(cl_matcher *matcher, const cl_interval *interval, cl_error *error)
{
    cl_filter *filter = matcher->filter;
    verdict all = {0};
    if (judge_attributes(matcher, cl_id(cl_id_node(interval->id), interval->attributes), &all,
                         error) ||
        (interval->created != CL_NO_TIME &&
         judge_number(matcher, matcher->on_created, interval->created, &all, error)) ||
        (interval->ready != CL_NO_TIME &&
         judge_number(matcher, matcher->on_ready, interval->ready, &all, error)))
        return -1;
    if (matcher->on_latency && judge_latency(matcher, interval, &all, error))
        return -1;
    if (interval->operation &&
        (judge_number(matcher, matcher->on_operation, interval->operation, &all, error) ||
         judge_operation(matcher, interval, &all, error)))
        return -1;
    if (matcher->on_source && judge_line(matcher, interval, &all, error))
        return -1;
    /* All threads share these two sets, so writing them for every interval would be slow. */
    if (!filter->asked)
        filter->asked = filter->of_field[CL_FIELD_METADATA];
    if (all.known & ~filter->known)
        filter->known |= all.known;
    return satisfies(filter, CL_FIELD_METADATA, all.hits);
}

int cl_matcher_test(cl_matcher *matcher, const cl_interval *interval, cl_error *error)
{
    const cl_term_set *of_field = matcher->filter->of_field;
    int result = test_columns(matcher->filter, interval);
    if (result > 0 && (of_field[CL_FIELD_NAME] || matcher->filter->kept_names))
        result = test_name(matcher, interval, error);
    if (result > 0 && of_field[CL_FIELD_FACT])
        result = test_facts(matcher, interval, error);
    if (result > 0 && of_field[CL_FIELD_METADATA])
        result = test_metadata(matcher, interval, error);
    return result;
}

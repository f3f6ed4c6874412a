/* Records that name things or describe the machine. */
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/text.h"
#include "importer/legion/reader.h"

/* Before this version, a `$` parted the text of a provenance from its details for programs. */
enum { FIRST_JSON_PROVENANCE = 1007, MAX_JSON_BRACKETS = 100 };

static void describe(lg_reader *reader, cl_term term, cl_meaning meaning)
{
    cl_buffer valid = {0};
    if (meaning.text) {
        if (cl_text_add_utf8(&valid, meaning.text, strlen(meaning.text)))
            lg_warn(reader, "not_utf8", "a text is not UTF-8; its bad bytes are replaced");
        meaning.text = cl_buffer_text(&valid);
    }
    reader->part->failed |= valid.failed;
    cl_part_describe(reader->part, term, meaning);
    cl_buffer_free(&valid);
}

static void name(lg_reader *reader, const lg_record *record, lg_table table, lg_field first,
                 lg_field second)
{
    cl_term term = {table, record->values[first], second == F_other ? 0 : record->values[second]};
    reader->has_legion_records |=
        table == LG_META_TASK || table == LG_MAPPER_CALL || table == LG_OPERATION_KIND;
    if (record->text && *record->text)
        describe(reader, term, (cl_meaning){record->text, .strong = record->values[F_overwrite]});
}

#define NAMING_HANDLER(handler, table, first, second)        \
    void handler(lg_reader *reader, const lg_record *record) \
    {                                                        \
        name(reader, record, table, first, second);          \
    }

NAMING_HANDLER(lg_on_meta_desc, LG_META_TASK, F_kind, F_other)
NAMING_HANDLER(lg_on_message_desc, LG_MESSAGE, F_kind, F_other)
NAMING_HANDLER(lg_on_op_desc, LG_OPERATION_KIND, F_kind, F_other)
NAMING_HANDLER(lg_on_mapper_call_desc, LG_MAPPER_CALL, F_kind, F_other)
NAMING_HANDLER(lg_on_runtime_call_desc, LG_RUNTIME_CALL, F_kind, F_other)
NAMING_HANDLER(lg_on_task_kind, LG_TASK, F_task_id, F_other)
NAMING_HANDLER(lg_on_task_variant, LG_VARIANT, F_task_id, F_variant_id)
NAMING_HANDLER(lg_on_backtrace, LG_BACKTRACE, F_backtrace_id, F_other)
NAMING_HANDLER(lg_on_field_space, LG_FIELD_SPACE, F_unique_id, F_other)
NAMING_HANDLER(lg_on_index_space, LG_INDEX_SPACE, F_unique_id, F_other)
/* The record's `size` is that of its name, not of the field. */
NAMING_HANDLER(lg_on_field, LG_FIELD, F_unique_id, F_field_id)

/* Legion names the default mapper first, and then the one that the application puts in its place.
 */
void lg_on_mapper_name(lg_reader *reader, const lg_record *record)
{
    cl_term term = {LG_MAPPER, record->values[F_mapper_id], record->values[F_mapper_proc]};
    if (record->text && *record->text)
        describe(reader, term, (cl_meaning){record->text, .strong = true});
}

void lg_on_region(lg_reader *reader, const lg_record *record)
{
    name(reader, record, LG_REGION, F_ispace_id, F_tree_id);
    name(reader, record, LG_TREE, F_tree_id, F_other);
}

/* Late releases put a tag in the top byte of the id here, and none where an instance names it. */
uint64_t lg_index_space(const lg_reader *reader, uint64_t id)
{
    return reader->version >= LG_FIRST_UNSTATED_VERSION ? id & UINT64_MAX >> 8 : id;
}

static void add_point(cl_buffer *out, const int64_t *point, size_t dimensions)
{
    for (size_t i = 0; i < dimensions; i++)
        cl_buffer_printf(out, "%s%" PRId64, i ? ", " : "(", point[i]);
    cl_buffer_add_text(out, ")");
}

/* A sparse space comes piece by piece: the first is kept, and the rest are counted. */
void lg_on_bounds(lg_reader *reader, const lg_record *record)
{
    cl_term term = {LG_BOUNDS, lg_index_space(reader, record->values[F_unique_id]), 0};
    cl_meaning known = cl_dictionary_get(&reader->part->dictionary, term);
    size_t dimensions = CL_MIN(record->values[F_dim], LG_MAX_DIM);
    cl_buffer text = {0};
    if (dimensions)
        add_point(&text, record->low, dimensions);
    else
        cl_buffer_add_text(&text, "empty");
    if (memcmp(record->low, record->high, dimensions * sizeof *record->low)) {
        cl_buffer_add_text(&text, " to ");
        add_point(&text, record->high, dimensions);
    }
    const char *bounds = cl_buffer_text(&text);
    if (!known.text)
        describe(reader, term, (cl_meaning){bounds, .number = 1});
    else if (bounds && strcmp(known.text, bounds))
        describe(reader, term, (cl_meaning){known.text, known.number + 1, .strong = true});
    cl_buffer_free(&text);
}

void lg_on_index_space_size(lg_reader *reader, const lg_record *record)
{
    uint64_t points = record->values[record->values[F_is_sparse] ? F_sparse_size : F_dense_size];
    describe(reader, (cl_term){LG_POINTS, lg_index_space(reader, record->values[F_unique_id]), 0},
             (cl_meaning){.number = (int64_t)points});
}

uint64_t lg_describe_text(lg_reader *reader, const char *text)
{
    uint64_t hash = XXH3_64bits(text, strlen(text));
    if (!cl_dictionary_get(&reader->part->dictionary, (cl_term){LG_TEXT, hash, 0}).text)
        describe(reader, (cl_term){LG_TEXT, hash, 0}, (cl_meaning){.text = text});
    return hash;
}

/* jansson recurses on depth, and SQLite refuses deep JSON. */
static json_t *parse_shallow_json(const char *text)
{
    size_t brackets = 0;
    for (const char *at = text; *at; at++)
        brackets += *at == '[' || *at == '{';
    return brackets && brackets <= MAX_JSON_BRACKETS ? json_loads(text, 0, NULL) : NULL;
}

static void describe_provenance(lg_reader *reader, uint64_t id, const char *text)
{
    const char *dollar = reader->version < FIRST_JSON_PROVENANCE ? strchr(text, '$') : NULL;
    json_t *whole = parse_shallow_json(dollar ? dollar + 1 : text);
    json_t *details = NULL;
    char *human = NULL;
    if (dollar) {
        human = strndup(text, (size_t)(dollar - text));
        details = whole ? json_incref(whole) : json_string(dollar + 1);
    } else if (json_array_size(whole) == 2 && json_is_string(json_array_get(whole, 0))) {
        human = strdup(json_string_value(json_array_get(whole, 0)));
        details = json_incref(json_array_get(whole, 1));
    }
    char *json = details ? json_dumps(details, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    describe(reader, (cl_term){LG_PROVENANCE, id, 0},
             (cl_meaning){.text = human && json ? human : text});
    if (human && json)
        describe(reader, (cl_term){LG_PROVENANCE_DETAILS, id, 0}, (cl_meaning){.text = json});
    free(json);
    free(human);
    json_decref(details);
    json_decref(whole);
}

void lg_on_provenance(lg_reader *reader, const lg_record *record)
{
    if (record->text)
        describe_provenance(reader, record->values[F_provenance], record->text);
}

/* Some releases give the text itself in place of an id. */
uint64_t lg_provenance_of(lg_reader *reader, const lg_record *record)
{
    if (!record->text || !*record->text)
        return record->values[F_provenance];
    uint64_t id = XXH3_64bits(record->text, strlen(record->text)) | 1;
    if (!cl_dictionary_get(&reader->part->dictionary, (cl_term){LG_PROVENANCE, id, 0}).text)
        describe_provenance(reader, id, record->text);
    return id;
}

void lg_on_machine(lg_reader *reader, const lg_record *record)
{
    if (record->has[F_version])
        reader->version = record->values[F_version];
    if (reader->part->host || !record->text)
        return;
    cl_buffer host = {0};
    cl_text_add_utf8(&host, record->text, strlen(record->text));
    reader->part->host = cl_part_text(reader->part, cl_buffer_text(&host));
    cl_buffer_free(&host);
    cl_buffer_printf(&reader->details, ",\"process_id\":%" PRIu32,
                     (uint32_t)record->values[F_process_id]);
    if (reader->version)
        cl_buffer_printf(&reader->details, ",\"log_version\":%" PRIu32, (uint32_t)reader->version);
    else if (!record->has[F_version])
        reader->version = LG_FIRST_UNSTATED_VERSION;
}

void lg_on_config(lg_reader *reader, const lg_record *record)
{
    static const struct {
        lg_field field;
        const char *words;
    } checks[] = {
        {F_debug, "a debug build"},
        {F_spy, "Legion Spy logging"},
        {F_gc, "garbage collection logging"},
        {F_inorder, "-lg:inorder"},
        {F_safe_mapper, "-lg:safe_mapper"},
        {F_safe_runtime, "-lg:safe_runtime"},
        {F_safe_ctrlrepl, "-lg:safe_ctrlrepl"},
        {F_part_checks, "-lg:partcheck"},
        {F_bounds_checks, "bounds checks"},
        {F_resilient, "resilience"},
    };
    cl_buffer list = {0};
    for (size_t i = 0; i < CL_COUNT(checks); i++) {
        if (record->values[checks[i].field])
            cl_buffer_printf(&list, "%s%s", list.size ? ", " : "", checks[i].words);
    }
    const char *text = cl_buffer_text(&list);
    if (text && *text)
        cl_warn(&reader->part->warnings, "slow_configuration", 1, "the run was slowed by %s", text);
    cl_buffer_free(&list);
}

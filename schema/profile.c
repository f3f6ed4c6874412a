#include "schema/profile.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "schema/expected.h"
#include "schema/format1.h"
#include "schema/reader.h"
#include "schema/rows.h"
#include "schema/sql.h"
#include "schema/sqlite_header.h"

bool cl_profile_sniff(const char *path)
{
    uint8_t header[CL_SQLITE_HEADER_SIZE];
    return cl_sqlite_header_read(path, header) && !cl_sqlite_is_foreign(header, sizeof header);
}

static int check_version(const char *path, const uint8_t *header, cl_error *error)
{
    uint32_t version = cl_get32(header + CL_HEADER_USER_VERSION);
    if (cl_get32(header + CL_HEADER_APPLICATION_ID) != CL_APPLICATION_ID || !version)
        return cl_fail(error, "%s: an SQLite database, but not a critline profile", path);
    if (version > CL_FORMAT_VERSION)
        return cl_fail(error,
                       "%s: written by a newer critline (format %u; this one reads up to %d)", path,
                       version, CL_FORMAT_VERSION);
    return 0;
}

static int read_roots(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    for (size_t i = 0; i < CL_TABLE_COUNT; i++) {
        sqlite3_stmt *query = cl_reader_statement(
            reader, "SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND name = ?", error);
        if (!query)
            return -1;
        sqlite3_bind_text(query, 1, cl_table_shapes[i].name, -1, SQLITE_STATIC);
        int found = cl_reader_step(reader, query, error);
        if (found <= 0)
            return found ? -1 : cl_fail_damaged(error, profile->path);
        profile->file->roots[i] = (uint32_t)sqlite3_column_int64(query, 0);
    }
    return 0;
}

static int read_header(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *query = cl_reader_statement(
        reader, "SELECT origin_ns, format, fingerprint FROM profile ORDER BY rowid", error);
    int found = query ? cl_reader_step(reader, query, error) : -1;
    if (found <= 0)
        return found ? -1 : cl_fail_damaged(error, profile->path);
    profile->origin = sqlite3_column_int64(query, 0);
    profile->format = strdup(cl_sql_text(query, 1));
    if (!profile->format)
        return cl_fail_memory(error);
    const char *fingerprint = cl_sql_text(query, 2);
    size_t length = strlen(fingerprint);
    if (length >= CL_FINGERPRINT_SIZE || strspn(fingerprint, "0123456789abcdef") != length)
        return cl_fail_damaged(error, profile->path);
    memcpy(profile->stored_fingerprint, fingerprint, length);
    return 0;
}

static bool within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static int add_node(cl_profile *profile, sqlite3_stmt *query, cl_error *error)
{
    struct cl_profile_file *file = profile->file;
    int64_t number = sqlite3_column_int64(query, 0);
    int64_t offset = profile->clock == CL_CLOCK_RAW ? 0 : sqlite3_column_int64(query, 1);
    int64_t start = sqlite3_column_int64(query, 2);
    int64_t stop = sqlite3_column_int64(query, 3);
    int64_t count = sqlite3_column_int64(query, 4);
    int64_t tracked = sqlite3_column_int64(query, 5);
    int64_t least = file->nodes.count ? cl_vec_last(&file->nodes)->node + 1 : 0;
    int64_t room = file->pages.page_count * (int64_t)file->pages.page_size / 8;
    if (!within(number, least, CL_MAX_NODES - 1) || !within(offset, -CL_MAX_TIME, CL_MAX_TIME) ||
        !within(start, -CL_MAX_TIME, CL_MAX_TIME) || !within(stop, start, CL_MAX_TIME) ||
        !within(count, 0, CL_MIN(room - profile->interval_count, INT32_MAX)) ||
        !within(tracked, 0, count))
        return cl_fail_damaged(error, profile->path);
    if (cl_vec_push(&file->nodes, (cl_node){number, offset, (uint32_t)count, (uint32_t)tracked}))
        return cl_fail_memory(error);
    profile->interval_count += count;
    if (tracked || stop > start) { /* counters take time too */
        profile->start = CL_MIN(profile->start, start + offset);
        profile->stop = CL_MAX(profile->stop, stop + offset);
    }
    return 0;
}

static int read_nodes(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *query = cl_reader_statement(reader,
                                              "SELECT node, offset_ns, start_ns, stop_ns,"
                                              " interval_count, tracked_count FROM nodes"
                                              " ORDER BY node",
                                              error);
    if (!query)
        return -1;
    profile->start = INT64_MAX;
    profile->stop = INT64_MIN;
    int found;
    while ((found = cl_reader_step(reader, query, error)) > 0) {
        if (add_node(profile, query, error))
            return -1;
    }
    if (profile->start > profile->stop) {
        profile->start = 0;
        profile->stop = 0;
    }
    profile->nodes = profile->file->nodes.items;
    profile->node_count = profile->file->nodes.count;
    return found;
}

int cl_profile_add_warning(cl_profile *profile, const char *code, int64_t count,
                           const char *message, cl_error *error)
{
    struct cl_profile_file *file = profile->file;
    if (cl_vec_reserve(&file->warnings, file->warnings.count + 1))
        return cl_fail_memory(error);
    cl_warning_row added = {strdup(code), count, strdup(message)};
    file->warnings.items[file->warnings.count++] = added;
    profile->warnings = file->warnings.items;
    profile->warning_count = file->warnings.count;
    return added.code && added.message ? 0 : cl_fail_memory(error);
}

static int read_warnings(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *row = cl_reader_statement(
        reader, "SELECT code, count, message FROM warnings ORDER BY rowid", error);
    /* Pages that are linked many times over could otherwise fill the memory. */
    const cl_page_file *pages = &profile->file->pages;
    int64_t room = pages->page_count * (int64_t)pages->page_size;
    int found = -1;
    while (row && (found = cl_reader_step(reader, row, error)) > 0) {
        room -= 8 + (int64_t)sqlite3_column_bytes(row, 0) + sqlite3_column_bytes(row, 2);
        if (room < 0)
            return cl_fail_damaged(error, profile->path);
        if (cl_profile_add_warning(profile, cl_sql_text(row, 0), sqlite3_column_int64(row, 1),
                                   cl_sql_text(row, 2), error))
            return -1;
    }
    return found;
}

/* A trait or a kind that is not known here comes from a later critline, and is skipped. */
static int read_traits(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    const char *sql = cl_profile_version(profile) == 1
                          ? cl_format1_traits_sql
                          : "SELECT trait, value, kind, is_part FROM traits ORDER BY rowid";
    sqlite3_stmt *row = cl_reader_statement(reader, sql, error);
    int found = -1;
    for (int i = 0; row && i < CL_MOST_TRAITS && (found = cl_reader_step(reader, row, error)) > 0;
         i++) {
        cl_trait trait = {cl_trait_named(cl_sql_text(row, 0)), cl_sql_text(row, 1),
                          .is_part = sqlite3_column_int(row, 3),
                          .at_start = sqlite3_column_int(row, 3) == CL_PART_AT_START};
        if (cl_trait_is_role(trait.key))
            trait.kind = cl_kind_named(cl_sql_text(row, 2));
        bool is_known = trait.key < CL_TRAIT_COUNT && trait.kind < CL_KIND_COUNT;
        if (is_known && cl_traits_add(&profile->traits, &trait, 1))
            return cl_fail_memory(error);
    }
    return found < 0 ? -1 : 0;
}

/* The fingerprint of format 1 could be the same for two runs, so their sizes and times count too.
 * Notes are stored under this id, so it must not change. */
static int derive_content_id(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *span =
        cl_reader_statement(reader, "SELECT min(start_ns), max(stop_ns) FROM nodes", error);
    if (!span || cl_reader_step(reader, span, error) < 0)
        return -1;
    char facts[CL_FINGERPRINT_SIZE + 128];
    (void)snprintf(facts, sizeof facts, "%s %" PRId64 " %" PRId64 " %lld %lld",
                   profile->stored_fingerprint, profile->origin, profile->interval_count,
                   sqlite3_column_int64(span, 0), sqlite3_column_int64(span, 1));
    profile->content_id = cl_content_id_of_text(facts);
    return 0;
}

static int read_identity(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    const char *json = NULL;
    if (cl_stored_json_get(reader, "content_id", &json, error) < 0)
        return -1;
    profile->knows_its_logs = json && *json && cl_content_id_read(json + 1, &profile->content_id);
    (void)snprintf(profile->import_id, sizeof profile->import_id, "%.*s", CL_IMPORT_DIGITS,
                   cl_content_id_of_text(profile->stored_fingerprint).text);
    return profile->knows_its_logs ? 0 : derive_content_id(profile, reader, error);
}

static int load(cl_profile *profile, cl_error *error)
{
    uint8_t header[CL_HEADER_SIZE];
    cl_page_file *pages = &profile->file->pages;
    if (cl_page_file_init(pages, pages->fd, profile->path, header, error) ||
        check_version(profile->path, header, error))
        return -1;
    if (cl_file_state_read(pages, &profile->file->opened))
        return cl_fail_damaged(error, profile->path);

    cl_reader *reader = NULL;
    bool failed = cl_reader_open(profile, &reader, error) || cl_schema_check(reader, error) ||
                  read_roots(profile, reader, error) || read_header(profile, reader, error) ||
                  read_nodes(profile, reader, error) || read_warnings(profile, reader, error) ||
                  read_traits(profile, reader, error) || read_identity(profile, reader, error) ||
                  cl_notice_edits(profile, reader, error);
    cl_reader_close(reader);
    return cl_profile_check_unchanged(profile, error) || failed ? -1 : 0;
}

int cl_profile_open(const char *path, cl_clock clock, cl_profile **profile, cl_error *error)
{
    *profile = NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return cl_fail_errno(error, "%s: cannot read", path);
    return cl_profile_open_descriptor(fd, path, clock, profile, error);
}

int cl_profile_open_descriptor(int fd, const char *path, cl_clock clock, cl_profile **profile,
                               cl_error *error)
{
    *profile = NULL;
    cl_profile *opened = calloc(1, sizeof *opened);
    struct cl_profile_file *file = calloc(1, sizeof *file);
    if (!opened || !file) {
        free(opened);
        free(file);
        close(fd);
        return cl_fail_memory(error);
    }
    file->pages.fd = fd;
    opened->file = file;
    opened->clock = clock;
    opened->path = strdup(path);
    if (opened->path ? load(opened, error) : cl_fail_memory(error)) {
        cl_profile_close(opened);
        return -1;
    }
    *profile = opened;
    return 0;
}

int cl_profile_descriptor(const cl_profile *profile)
{
    return profile->file->pages.fd;
}

void cl_profile_close(cl_profile *profile)
{
    if (!profile)
        return;
    if (profile->file) {
        if (profile->file->pages.fd >= 0)
            close(profile->file->pages.fd);
        cl_vec_free(&profile->file->nodes);
        for (size_t i = 0; i < profile->warning_count; i++) {
            free(profile->warnings[i].code);
            free(profile->warnings[i].message);
        }
        cl_vec_free(&profile->file->warnings);
    }
    free(profile->file);
    free(profile->path);
    free(profile->format);
    cl_traits_free(&profile->traits);
    free(profile);
}

const cl_node *cl_profile_node(const cl_profile *profile, int64_t node)
{
    if (node >= 0 && (size_t)node < profile->node_count && profile->nodes[node].node == node)
        return &profile->nodes[node];
    size_t low = 0;
    size_t high = profile->node_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (profile->nodes[middle].node == node)
            return &profile->nodes[middle];
        if (profile->nodes[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

int64_t cl_profile_offset(const cl_profile *profile, int64_t id)
{
    const cl_node *node = cl_profile_node(profile, cl_id_node(id));
    return node ? node->offset : 0;
}

json_t *cl_warnings_json(const cl_profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->warning_count; i++) {
        const cl_warning_row *warning = &profile->warnings[i];
        json_t *item =
            json_pack("{so sI so}", "code", cl_json_text(warning->code), "count",
                      (json_int_t)warning->count, "message", cl_json_text(warning->message));
        list = cl_json_append(list, item);
    }
    return list;
}

const char *cl_profile_warning(const cl_profile *profile, const char *code)
{
    for (size_t i = 0; i < profile->warning_count; i++) {
        if (strcmp(profile->warnings[i].code, code) == 0)
            return profile->warnings[i].message;
    }
    return NULL;
}

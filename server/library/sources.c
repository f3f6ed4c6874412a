#include "server/library/sources.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/lasting_id.h"

static uint64_t lasting_id_of(const char *text)
{
    return cl_lasting_id_add(CL_LASTING_ID_START, text, strlen(text));
}

cl_library_id cl_source_id(const char *text)
{
    cl_library_id id;
    (void)snprintf(id.text, sizeof id.text, "%016" PRIx64, lasting_id_of(text));
    return id;
}

/* Versions are in the daemon's database and in the names of imports, so this must not change. */
void cl_stamp_add(cl_stamp *stamp, const char *path, const struct stat *file)
{
    char facts[PATH_MAX + 64];
    (void)snprintf(facts, sizeof facts, "%lld %lld.%ld %s", (long long)file->st_size,
                   (long long)file->st_mtim.tv_sec, file->st_mtim.tv_nsec, path);
    stamp->version ^= (int64_t)(lasting_id_of(facts) >> 1);
    stamp->size += file->st_size;
    stamp->modified = CL_MAX(stamp->modified, file->st_mtim.tv_sec);
}

void cl_source_write(const cl_source *source, cl_buffer *listing)
{
    const char *texts[] = {source->key, source->folder, source->why, source->scope};
    int64_t numbers[] = {
        source->kind,       source->grouping,       source->other,
        source->is_first,   source->log_count,      source->stamp.version,
        source->stamp.size, source->stamp.modified, source->title_length,
    };
    for (size_t i = 0; i < CL_COUNT(texts); i++)
        cl_field_add(listing, texts[i] ? texts[i] : "");
    for (size_t i = 0; i < CL_COUNT(numbers); i++)
        cl_field_add_number(listing, numbers[i]);
    if (source->files.size)
        cl_buffer_add(listing, source->files.bytes, source->files.size);
    listing->failed |= source->files.failed;
    cl_field_add(listing, "");
}

static void take_texts(cl_fields *fields, cl_source *source)
{
    source->key = cl_field_take(fields);
    source->folder = cl_field_take(fields);
    source->why = cl_field_take(fields);
    source->scope = cl_field_take(fields);
}

static cl_library_grouping take_grouping(cl_fields *fields)
{
    return (cl_library_grouping)cl_field_take_number(fields, 0, CL_LIBRARY_SEPARATE);
}

static void take_numbers(cl_fields *fields, cl_source *source)
{
    source->kind = (cl_source_kind)cl_field_take_number(fields, 0, CL_SOURCE_PACKAGE);
    source->grouping = take_grouping(fields);
    source->other = take_grouping(fields);
    source->is_first = cl_field_take_number(fields, 0, 1);
    source->log_count = cl_field_take_number(fields, 0, INT64_MAX);
    source->stamp.version = cl_field_take_number(fields, 0, INT64_MAX);
    source->stamp.size = cl_field_take_number(fields, 0, INT64_MAX);
    source->stamp.modified = cl_field_take_number(fields, 0, INT64_MAX);
    source->title_length = cl_field_take_number(fields, 0, PATH_MAX);
}

/* Makes the texts the source's own. They lie together, and end at `end`. */
static int keep_texts(cl_source *source, const char *end, const char *package)
{
    size_t size = (size_t)(end - source->key);
    size_t package_size = package ? strlen(package) + 1 : 0;
    source->texts_size = size + package_size;
    if (!(source->texts = malloc(source->texts_size)))
        return -1;
    memcpy(source->texts, source->key, size);
    take_texts(&(cl_fields){.at = source->texts, .end = source->texts + size}, source);
    source->package = package ? memcpy(source->texts + size, package, package_size) : NULL;
    source->is_upload = package && cl_path_below(package, CL_LIBRARY_UPLOADS);
    source->path = source->key;
    return 0;
}

int cl_sources_read(const cl_buffer *listing, const char *package, cl_sources *sources,
                    cl_error *error)
{
    for (cl_fields fields = cl_fields_of(listing); cl_fields_left(&fields);) {
        cl_source source = {0};
        take_texts(&fields, &source);
        const char *texts_end = fields.at;
        take_numbers(&fields, &source);
        for (const char *file; *(file = cl_field_take(&fields));)
            cl_field_add(&source.files, file);
        if (fields.failed) {
            cl_source_free(&source);
            return cl_fail_as(error, CL_DAMAGED, "a listing of the library is damaged");
        }
        if (source.files.failed || keep_texts(&source, texts_end, package) ||
            cl_vec_push(sources, source)) {
            cl_source_free(&source);
            return cl_fail_memory(error);
        }
    }
    return listing->failed ? cl_fail_memory(error) : 0;
}

bool cl_sources_are_alike(const cl_source *a, const cl_source *b)
{
    return a->kind == b->kind && a->stamp.version == b->stamp.version && a->other == b->other &&
           a->title_length == b->title_length && a->is_alone == b->is_alone &&
           a->is_whole_package == b->is_whole_package && a->texts_size == b->texts_size &&
           memcmp(a->texts, b->texts, a->texts_size) == 0 && a->files.size == b->files.size &&
           (!a->files.size || memcmp(a->files.bytes, b->files.bytes, a->files.size) == 0);
}

void cl_source_free(cl_source *source)
{
    cl_buffer_free(&source->files);
    free(source->texts);
    source->texts = NULL;
}

void cl_sources_free(cl_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        cl_source_free(&sources->items[i]);
    cl_vec_free(sources);
}

cl_file_path cl_folder_above(const char *path)
{
    const char *slash = strrchr(path, '/');
    cl_file_path folder;
    (void)snprintf(folder.text, sizeof folder.text, "%.*s", slash ? (int)(slash - path) : 1,
                   slash ? path : ".");
    return folder;
}

const char *cl_path_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

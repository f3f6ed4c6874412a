/* The format's row: finds an archive's files, and takes it through the steps of archive.h. */

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "importer/otf2/archive.h"

/* A chunk's mark and its byte order come first. */
static bool sniff(const uint8_t *bytes, size_t size)
{
    static const char magic[] = "OTF2";
    return size >= 2 + sizeof magic && bytes[0] == 3 && !memcmp(bytes + 2, magic, sizeof magic);
}

static void close_archive(void *context)
{
    otf2_archive *archive = context;
    if (!archive)
        return;
    for (size_t i = 0; i < archive->locations.count; i++) {
        otf2_location *location = &archive->locations.items[i];
        cl_vec_free(&location->spans);
        cl_vec_free(&location->needs);
        cl_vec_free(&location->signals);
        cl_vec_free(&location->sides.list);
        cl_vec_free(&location->sides.completions);
        cl_vec_free(&location->samples);
        cl_vec_free(&location->sites);
    }
    for (size_t i = 0; i < archive->nodes.count; i++)
        cl_vec_free(&archive->nodes.items[i].locations);
    cl_map *maps[] = {
        &archive->strings,          &archive->place_names,    &archive->context_regions,
        &archive->metric_classes,   &archive->region_numbers, &archive->process_numbers,
        &archive->location_numbers, &archive->group_numbers,  &archive->communicator_numbers,
        &archive->metric_numbers,   &archive->class_starts,   &archive->ranks,
        &archive->parameter_names,
    };
    for (size_t i = 0; i < CL_COUNT(maps); i++)
        cl_map_free(maps[i]);
    cl_intern_free(&archive->texts);
    cl_intern_free(&archive->keys);
    cl_vec_free(&archive->members);
    cl_vec_free(&archive->class_members);
    cl_vec_free(&archive->regions);
    cl_vec_free(&archive->processes);
    cl_vec_free(&archive->locations);
    cl_vec_free(&archive->groups);
    cl_vec_free(&archive->communicators);
    cl_vec_free(&archive->metrics);
    cl_vec_free(&archive->nodes);
    cl_vec_free(&archive->meetings);
    cl_vec_free(&archive->signals);
    cl_warnings_free(&archive->warnings);
    free(archive);
}

#ifdef HAVE_OTF2
static int is_definitions(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return dot && dot != entry->d_name && !strcmp(dot, ".def");
}

/* The other files are named after the anchor or, if that was renamed, are the only ones there. */
static int find_stem(otf2_archive *archive, cl_error *error)
{
    char folder[PATH_MAX];
    if (!realpath(archive->anchor, folder))
        return cl_fail_errno(error, "it cannot be found");
    char *name = strrchr(folder, '/');
    *name++ = '\0';
    const char *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : "/", &entries, is_definitions, alphasort);
    for (int i = 0; i < count; i++) {
        const char *found = entries[i]->d_name;
        size_t own = strlen(found) - strlen(".def");
        bool fits = count == 1 || (own == length && !strncmp(found, name, length));
        if (fits && snprintf(archive->stem, sizeof archive->stem, "%s/%.*s", folder, (int)own,
                             found) >= (int)sizeof archive->stem)
            archive->stem[0] = '\0';
        free(entries[i]);
    }
    free(entries);
    if (!archive->stem[0])
        return cl_fail_as(error, CL_NOT_FOUND,
                          "the archive's definitions, %.*s.def, are not beside it", (int)length,
                          name);
    return 0;
}

static int open_archive(const char *anchor, otf2_archive **archive, cl_error *error)
{
    *archive = calloc(1, sizeof **archive);
    if (!*archive)
        return cl_fail_memory(error);
    (*archive)->anchor = anchor;
    return find_stem(*archive, error) || otf2_read_definitions(*archive, error) ? -1 : 0;
}

static int read_locations(otf2_archive *archive, cl_progress *progress, cl_error *error)
{
    for (uint32_t number = 1; number < archive->locations.count; number++) {
        otf2_read_events(archive, number);
        if (archive->failed)
            return cl_fail_memory(error);
        if (cl_progress_check(progress, error))
            return -1;
    }
    return 0;
}
#else
static int open_archive(const char *anchor, otf2_archive **archive, cl_error *error)
{
    (void)anchor, (void)archive;
    return cl_fail(error, "it is an OTF2 archive, and this critline was built without the OTF2 "
                          "library; install libopen-trace-format2-dev and build it again");
}

static int read_locations(otf2_archive *archive, cl_progress *progress, cl_error *error)
{
    (void)progress;
    return open_archive(archive->anchor, &archive, error);
}
#endif

static int list_file(cl_archive_listing *listing, const char *stem, const char *ending)
{
    char *path;
    if (asprintf(&path, "%s%s", stem, ending) < 0)
        return -1;
    if (!cl_vec_push(listing->files, path))
        return 0;
    free(path);
    return -1;
}

static int list_files(const otf2_archive *archive, cl_archive_listing *listing)
{
    int status = list_file(listing, archive->stem, ".def");
    for (size_t i = 1; i < archive->locations.count && !status; i++) {
        char definitions[32];
        char events[32];
        uint64_t id = archive->locations.items[i].id;
        (void)snprintf(definitions, sizeof definitions, "/%" PRIu64 ".def", id);
        (void)snprintf(events, sizeof events, "/%" PRIu64 ".evt", id);
        status = list_file(listing, archive->stem, definitions) ||
                 list_file(listing, archive->stem, events);
    }
    return status;
}

static int list(const char *anchor, cl_archive_listing *listing, cl_error *error)
{
    otf2_archive *archive = NULL;
    int status = open_archive(anchor, &archive, error);
    if (!status) {
        unsigned __int128 origin =
            (unsigned __int128)archive->first_tick * 1000000000 / archive->ticks_per_second;
        listing->origin = origin < INT64_MAX - CL_MAX_TIME ? (int64_t)origin : 0;
        listing->node_count = (int64_t)archive->nodes.count;
        listing->identity = XXH3_64bits(archive->stem, strlen(archive->stem));
        status = list_files(archive, listing) ? cl_fail_memory(error) : 0;
    }
    close_archive(archive);
    return status;
}

static int load(const char *anchor, cl_progress *progress, void **loaded, cl_warnings *warnings,
                cl_error *error)
{
    otf2_archive *archive = NULL;
    int status = open_archive(anchor, &archive, error) ||
                 read_locations(archive, progress, error) || otf2_count_signals(archive, error);
    if (!status)
        cl_warnings_gather(warnings, &archive->warnings);
    *loaded = archive;
    return status ? -1 : 0;
}

static int read_node(const void *loaded, cl_part *part, cl_error *error)
{
    const otf2_archive *archive = loaded;
    if ((size_t)part->node >= archive->nodes.count)
        return cl_fail_as(error, CL_DAMAGED, "the archive changed while it was read");
    otf2_emit(archive, part);
    return part->failed ? cl_fail_memory(error) : 0;
}

static const cl_archive_format archive_format = {list, load, read_node, close_archive};

const cl_format cl_otf2_format = {
    .name = "otf2",
    .title = "an OTF2 anchor file",
    .sniff = sniff,
    .describe_attributes = otf2_describe,
    .archive = &archive_format,
};

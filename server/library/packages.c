#include "server/library/packages.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/lasting_id.h"
#include "base/text.h"
#include "server/library/choices.h"
#include "server/library/earlier.h"
#include "server/library/shelf.h"

/* Each listing has a folder, which also holds the profiles that were copied out of containers. The
 * file's name has the number of its format, so that one of another release is made again. */
#define LISTING_FILE "listing-1"

cl_package cl_package_of(const cl_source *source)
{
    assert(source->kind == CL_SOURCE_PACKAGE);
    cl_package package = {.stamp = source->stamp};
    (void)snprintf(package.path.text, sizeof package.path.text, "%s", source->key);
    return package;
}

/* Within the library. */
static cl_file_path listing_folder(const char *package, int64_t version, const cl_buffer *choices)
{
    cl_file_path folder;
    (void)snprintf(folder.text, sizeof folder.text, CL_LIBRARY_LISTINGS "/%s-%" PRIx64 "-%" PRIx64,
                   cl_source_id(package).text, (uint64_t)version,
                   cl_lasting_id_add(CL_LASTING_ID_START, choices->bytes, choices->size));
    return folder;
}

/* Returns whether the folder has a sound listing. If not, it appends nothing. */
static bool read_listing(const char *folder, const char *package, cl_sources *sources)
{
    int file = open(cl_file_path_join(folder, LISTING_FILE).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat status;
    cl_buffer listing = {0};
    uint8_t *room =
        fstat(file, &status) ? NULL : cl_buffer_room(&listing, (size_t)status.st_size + 1);
    if (room && cl_read_at(file, room, (size_t)status.st_size, 0) == 0)
        listing.size = (size_t)status.st_size;
    close(file);
    size_t before = sources->count;
    cl_error ignored;
    bool is_sound = listing.size && cl_sources_read(&listing, package, sources, &ignored) == 0;
    while (!is_sound && sources->count > before)
        cl_source_free(&sources->items[--sources->count]);
    cl_buffer_free(&listing);
    return is_sound;
}

/* A listing has the dates of unpacked files, and knows a profile's copy only by its name. */
static int place(cl_source *source, const cl_package *package, const char *folder, size_t count)
{
    source->is_whole_package = count == 1;
    source->stamp.version = package->stamp.version;
    source->stamp.modified = package->stamp.modified;
    if (count == 1 && !source->is_upload)
        source->stamp.size = package->stamp.size;
    if (source->kind == CL_SOURCE_PROFILE && source->files.size) {
        cl_file_path copy = cl_file_path_join(folder, (const char *)source->files.bytes);
        source->files.size = 0;
        cl_field_add(&source->files, copy.text);
    }
    return source->files.failed ? -1 : 0;
}

static int add_unopened(const cl_package *package, cl_sources *sources, cl_error *error)
{
    const char *path = package->path.text;
    cl_buffer listing = {0};
    cl_source_write(
        &(cl_source){CL_SOURCE_PACKAGE, path, path, .is_first = true, .stamp = package->stamp},
        &listing);
    int status = cl_sources_read(&listing, path, sources, error);
    cl_buffer_free(&listing);
    return status;
}

typedef struct {
    const cl_library_options *options;
    cl_sources *sources;
    cl_intern used; /* the folders of listings */
} expansion;

static int expand(expansion *all, const cl_package *package, cl_error *error)
{
    const char *path = package->path.text;
    cl_buffer choices = {0};
    int status = cl_choices_read(all->options->store, path, &choices, error);
    cl_file_path folder = listing_folder(path, package->stamp.version, &choices);
    cl_buffer_free(&choices);
    if (status)
        return -1;
    size_t first = all->sources->count;
    if (!read_listing(cl_file_path_join(all->options->folder, folder.text).text, path,
                      all->sources))
        status = add_unopened(package, all->sources, error);
    else if (!cl_intern_add_text(&all->used, folder.text))
        status = cl_fail_memory(error);
    for (size_t i = first; i < all->sources->count && !status; i++) {
        if (place(&all->sources->items[i], package, folder.text, all->sources->count - first))
            status = cl_fail_memory(error);
    }
    return status;
}

static int expand_uploads(expansion *all, cl_error *error)
{
    const char *root = all->options->folder;
    DIR *uploads = opendir(cl_file_path_join(root, CL_LIBRARY_UPLOADS).text);
    if (!uploads)
        return cl_fail_errno(error, "%s: cannot read the library", root);
    int status = 0;
    for (struct dirent *item = readdir(uploads); item && !status; item = readdir(uploads)) {
        struct stat folder;
        if (*item->d_name == '.' ||
            fstatat(dirfd(uploads), item->d_name, &folder, AT_SYMLINK_NOFOLLOW) ||
            !S_ISDIR(folder.st_mode))
            continue;
        cl_package upload = {.path = cl_file_path_join(CL_LIBRARY_UPLOADS, item->d_name)};
        upload.stamp = cl_earlier_stamp(root, upload.path.text);
        if (!upload.stamp.modified)
            upload.stamp.modified = CL_MAX(folder.st_mtim.tv_sec, 0);
        status = expand(all, &upload, error);
    }
    closedir(uploads);
    return status;
}

/* Another try may mend a failure, but would not find logs in a package that has none. */
static bool is_worth_retrying(const char *folder)
{
    cl_sources sources = {0};
    bool is_worth_it = !read_listing(folder, NULL, &sources) ||
                       (sources.items[0].kind == CL_SOURCE_UNREADABLE &&
                        !cl_ends_with(sources.items[0].why, "holds no logs"));
    cl_sources_free(&sources);
    return is_worth_it;
}

/* Deletes the listings that are not among `used`; or, if that is NULL, those of failures. */
static void sweep(const char *root, const cl_intern *used)
{
    DIR *listings = opendir(cl_file_path_join(root, CL_LIBRARY_LISTINGS).text);
    if (!listings)
        return;
    for (struct dirent *item = readdir(listings); item; item = readdir(listings)) {
        if (*item->d_name == '.')
            continue;
        cl_file_path within = cl_file_path_join(CL_LIBRARY_LISTINGS, item->d_name);
        cl_file_path path = cl_file_path_join(root, within.text);
        if (used ? !cl_intern_find(used, within.text, strlen(within.text))
                 : is_worth_retrying(path.text))
            cl_library_discard(path.text);
    }
    closedir(listings);
}

void cl_packages_forget_failures(const char *root)
{
    sweep(root, NULL);
}

int cl_packages_expand(const cl_library_options *options, cl_sources *sources, cl_error *error)
{
    cl_sources found = *sources;
    *sources = (cl_sources){0};
    expansion all = {.options = options, .sources = sources};
    int status = 0;
    for (size_t i = 0; i < found.count && !status; i++) {
        if (found.items[i].kind == CL_SOURCE_PACKAGE) {
            cl_package container = cl_package_of(&found.items[i]);
            status = expand(&all, &container, error);
        } else if (cl_vec_push(sources, found.items[i])) {
            status = cl_fail_memory(error);
        } else {
            found.items[i] = (cl_source){0};
        }
    }
    if (status == 0 && (status = expand_uploads(&all, error)) == 0)
        sweep(options->folder, &all.used);
    cl_intern_free(&all.used);
    cl_sources_free(&found);
    return status;
}

static cl_survey_subject subject_of(const cl_package *package)
{
    if (!cl_path_below(package->path.text, CL_LIBRARY_UPLOADS))
        return CL_SURVEY_FILE;
    return package->stamp.version ? CL_SURVEY_OLD_UPLOAD : CL_SURVEY_UPLOAD;
}

/* Writes the listing into the survey's folder for copies. */
static int write_listing(const cl_library_options *options, const cl_survey *survey,
                         cl_error *error)
{
    cl_surveyor surveyor = {0};
    cl_buffer listing = {0};
    cl_error failure;
    cl_error_set(&failure, "it holds no logs");
    if (cl_surveyor_ask(&surveyor, options, survey, &listing, &failure) || !listing.size) {
        cl_buffer_free(&listing);
        cl_source_write(&(cl_source){CL_SOURCE_UNREADABLE, survey->path, survey->path,
                                     failure.message, .is_first = true},
                        &listing);
    }
    cl_surveyor_free(&surveyor);
    int status =
        cl_progress_check(survey->progress, error) ||
        cl_file_write(cl_file_path_join(survey->copies, LISTING_FILE).text, &listing, error);
    cl_buffer_free(&listing);
    return status ? -1 : 0;
}

/* Another thread may have been first, and its listing is as good. */
static int publish(const char *draft, const char *folder, cl_error *error)
{
    cl_sources sources = {0};
    bool is_there = read_listing(folder, NULL, &sources);
    cl_sources_free(&sources);
    if (is_there)
        return 0;
    if (!read_listing(draft, NULL, &sources))
        return cl_fail_as(error, CL_DAMAGED, "%s: cannot read back what was written", draft);
    cl_sources_free(&sources);
    cl_library_discard(folder);
    return rename(draft, folder) ? cl_fail_errno(error, "%s: cannot write", folder) : 0;
}

int cl_package_survey(cl_library *library, const cl_package *package, const cl_progress *progress,
                      cl_error *error)
{
    const char *path = package->path.text;
    cl_file_path draft;
    if (cl_library_draft(library, &draft, error))
        return -1;
    cl_buffer choices = {0};
    cl_survey survey = {subject_of(package), path, draft.text, &choices, progress};
    pthread_mutex_unlock(&library->lock);
    int status = cl_choices_read(library->options.store, path, &choices, error) ||
                 write_listing(&library->options, &survey, error);
    pthread_mutex_lock(&library->lock);
    cl_file_path folder = listing_folder(path, package->stamp.version, &choices);
    if (status == 0)
        status = publish(draft.text, cl_file_path_join(library->root, folder.text).text, error) ||
                 cl_shelf_refresh(library, error);
    cl_library_discard(draft.text);
    cl_buffer_free(&choices);
    return status ? -1 : 0;
}

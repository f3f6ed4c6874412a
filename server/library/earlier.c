#include "server/library/earlier.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

#include "base/intern.h"
#include "base/text.h"
#include "importer/runs/file_names.h"

bool cl_earlier_has_usual_name(const char *path)
{
    static const char usual[] = "prof_";
    return strncmp(cl_file_name(path), usual, strlen(usual)) == 0;
}

bool cl_earlier_was_log(const char *path)
{
    const char *name = cl_file_name(path);
    if (cl_ends_with(name, ".gz"))
        return !cl_ends_with(name, ".tar.gz");
    return cl_ends_with(name, ".prof") ||
           (cl_earlier_has_usual_name(name) && (!strchr(name, '.') || cl_ends_with(name, ".log")));
}

cl_stamp cl_earlier_stamp(const char *root, const char *folder)
{
    cl_stamp stamp = {0};
    DIR *listing = opendir(cl_file_path_join(root, folder).text);
    if (!listing)
        return stamp;
    bool is_upload = cl_path_below(folder, CL_LIBRARY_UPLOADS) != NULL;
    for (struct dirent *item = readdir(listing); item; item = readdir(listing)) {
        const char *name = item->d_name;
        struct stat file;
        if (*name == '.' || (!is_upload && !cl_earlier_was_log(name)) ||
            fstatat(dirfd(listing), name, &file, AT_SYMLINK_NOFOLLOW) || !S_ISREG(file.st_mode))
            continue;
        cl_file_path path = cl_file_path_join(folder, name);
        cl_stamp_add(&stamp, strcmp(folder, ".") == 0 ? name : path.text, &file);
    }
    closedir(listing);
    return stamp;
}

static int is_in_use(cl_store *store, const char *folder, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row =
        cl_store_query(store, error,
                       "SELECT 1 FROM library WHERE id = ?1"
                       " UNION ALL SELECT 1 FROM notes WHERE profile = ?1"
                       " UNION ALL SELECT 1 FROM views WHERE profile = ?1"
                       " UNION ALL SELECT 1 FROM shares WHERE profile = ?1"
                       " UNION ALL SELECT 1 FROM settings WHERE key = 'adopted ' || ?1",
                       "t", cl_source_id(folder).text);
    int found = cl_store_step(store, row, error);
    return cl_store_end(store, CL_MIN(found, 0), error) ? -1 : found;
}

/* Numbers the folders of a run's files that it took for logs. */
static int list_folders(const cl_source *run, cl_intern *folders)
{
    for (cl_fields files = cl_fields_of(&run->files); cl_fields_left(&files);) {
        const char *file = cl_field_take(&files);
        if (cl_earlier_was_log(file) && !cl_intern_add_text(folders, cl_folder_above(file).text))
            return -1;
    }
    return 0;
}

static void write_piece(const char *root, const cl_source *run, const char *folder,
                        cl_buffer *listing)
{
    cl_source piece = {
        .folder = folder,
        .why = "other folders have more of its run, but one of them has notes, links or a name of "
               "its own",
        .stamp = cl_earlier_stamp(root, folder),
    };
    for (cl_fields files = cl_fields_of(&run->files); cl_fields_left(&files);) {
        const char *file = cl_field_take(&files);
        if (!cl_earlier_was_log(file) || strcmp(cl_folder_above(file).text, folder) != 0)
            continue;
        piece.key = piece.key ? piece.key : file;
        piece.log_count++;
        cl_field_add(&piece.files, file);
    }
    cl_source_write(&piece, listing);
    cl_buffer_free(&piece.files);
}

/* Returns 1 if it has written the run's pieces, 0 if it is to stay whole, or -1. The first folder's
 * id goes to the whole run, so only the others matter. */
static int break_up(const cl_library_options *options, const cl_source *run, cl_buffer *pieces,
                    cl_error *error)
{
    if (run->kind != CL_SOURCE_RUN || run->grouping != CL_LIBRARY_AUTO || run->log_count < 2)
        return 0;
    cl_intern folders = {0};
    int result = list_folders(run, &folders) ? cl_fail_memory(error) : 0;
    for (uint32_t i = 2; i <= cl_intern_count(&folders) && result == 0; i++)
        result = is_in_use(options->store, cl_intern_get(&folders, i), error);
    for (uint32_t i = 1; i <= cl_intern_count(&folders) && result > 0; i++)
        write_piece(options->folder, run, cl_intern_get(&folders, i), pieces);
    cl_intern_free(&folders);
    return result;
}

int cl_earlier_keep_pieces(const cl_library_options *options, cl_sources *sources, cl_error *error)
{
    cl_buffer pieces = {0};
    size_t kept = 0;
    int result = 0;
    for (size_t i = 0; i < sources->count; i++) {
        result = result < 0 ? result : break_up(options, &sources->items[i], &pieces, error);
        if (result > 0)
            cl_source_free(&sources->items[i]);
        else
            sources->items[kept++] = sources->items[i];
    }
    sources->count = kept;
    result = result < 0 ? result : cl_sources_read(&pieces, NULL, sources, error);
    cl_buffer_free(&pieces);
    return result;
}

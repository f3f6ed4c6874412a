#include "server/library/versions.h"

#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "server/identity/identity.h"
#include "server/library/settling.h"
#include "server/library/shelf.h"

enum { WATCH_NOTE_SECONDS = 60 * 60 };

static int run_round(cl_library *library, cl_round *round, cl_error *error)
{
    pthread_mutex_lock(&library->keeping);
    int status = cl_settle(library, round, error);
    pthread_mutex_unlock(&library->keeping);
    return status;
}

/* A file that no longer holds the entry's run is no failure: that version is lost. */
static int keep_copy(cl_library *library, cl_entry *entry, cl_error *error)
{
    cl_error gone;
    const cl_profile *profile = cl_entry_open_now(library->catalog, entry, &gone);
    if (!profile) {
        entry->wants_check = entry->wants_check || gone.code == CL_BUSY;
        return 0;
    }
    cl_file_path folder;
    if (cl_library_draft(library, &folder, error))
        return -1;
    cl_file_path draft = cl_file_path_join(folder.text, "copy.db");
    cl_round round = {.is_in_a_hurry = true, .copied = entry, .draft = draft.text};
    bool failed = cl_profile_save_copy(profile, draft.text, &library->stop, error) ||
                  run_round(library, &round, error);
    if (failed)
        library->copy_failed_at = time(NULL);
    cl_entries_release(&round.to_copy);
    cl_library_discard(folder.text);
    return failed ? -1 : 0;
}

/* A cause that lasts is told once, and not at every poll. */
static void tell(cl_library *library, bool failed, cl_error *error)
{
    if (!atomic_exchange(&library->keeping_has_failed, failed) && failed &&
        !library->stop.cancelled) {
        cl_error_prefix(error, "cannot keep an earlier version");
        library->options.on_error(error);
    }
}

void cl_versions_settle(cl_library *library, bool is_in_a_hurry)
{
    cl_error error;
    cl_round round = {.is_in_a_hurry = is_in_a_hurry};
    int status = run_round(library, &round, &error);
    for (size_t i = 0; i < round.to_copy.count; i++)
        status |= keep_copy(library, round.to_copy.items[i], &error);
    cl_entries_release(&round.to_copy);
    tell(library, status, &error);
}

void cl_versions_watch(cl_library *library, cl_entry *entry)
{
    static const char sql[] = "UPDATE versions SET watched = " CL_SQL_NOW CL_OF_VERSION;
    int64_t now = time(NULL);
    if (now - entry->watched_at < WATCH_NOTE_SECONDS)
        return;
    cl_error error;
    pthread_mutex_lock(&library->keeping);
    bool is_current = !entry->source.is_kept && !entry->is_leaving;
    bool failed = (is_current && cl_version_write(library, &entry->run, entry->name,
                                                  entry->source.modified, &error)) ||
                  cl_version_change(library, sql, &entry->run, &error);
    pthread_mutex_unlock(&library->keeping);
    if (failed) {
        tell(library, true, &error);
        return;
    }
    entry->watched_at = now;
    cl_versions_settle(library, true);
}

static int64_t date_of(const char *path)
{
    struct stat file;
    return stat(path, &file) ? time(NULL) : file.st_mtim.tv_sec;
}

/* Nobody moves files into the library's home, so their own dates can be believed. Elsewhere a whole
 * folder may have been moved, which changes its status and not its content. */
static int64_t date_of_arrival(const cl_library *library, const char *path)
{
    if (cl_path_below(path, cl_file_path_join(library->root, CL_LIBRARY_HOME).text))
        return date_of(path);
    int64_t date = cl_date_of_change(path);
    for (cl_file_path folder = cl_folder_above(path); cl_path_below(folder.text, library->root);
         folder = cl_folder_above(folder.text)) {
        struct stat status;
        if (stat(folder.text, &status) == 0 && status.st_ctime != status.st_mtime)
            date = CL_MAX(date, status.st_ctime);
    }
    return date;
}

int cl_versions_identify(const cl_library *library, const char *place, const char *name,
                         const cl_profile *profile, cl_content_id *content, cl_error *error)
{
    cl_tenancy tenancy = {
        .place = place,
        .name = name,
        .since = date_of_arrival(library, profile->path),
        .keeps_own_id =
            cl_catalog_lists(library->catalog, &(cl_run_id){.content = profile->content_id}),
        .tell = library->options.on_error,
    };
    *content = profile->content_id;
    return cl_run_identify(library->options.store, profile, &tenancy, content, error);
}

static int keep_import(cl_library *library, const char *place, const char *name,
                       const cl_profile *profile, cl_error *error)
{
    cl_content_id content;
    if (cl_versions_identify(library, place, name, profile, &content, error))
        return -1;
    cl_run_id run = cl_run_id_at(place, profile, content, profile->is_edited);
    if (cl_version_write(library, &run, name, date_of(profile->path), error))
        return -1;
    cl_file_path kept = cl_version_path(library->root, &run);
    return rename(profile->path, kept.text) ? cl_fail_errno(error, "%s: cannot write", kept.text)
                                            : 0;
}

int cl_versions_salvage(cl_library *library, const char *place, const char *name, const char *path,
                        cl_error *error)
{
    int is_due = cl_adoption_is_due(library->options.store, place, error);
    cl_profile *profile = NULL;
    cl_error damage;
    if (is_due <= 0 || cl_profile_open(path, library->options.clock, &profile, &damage))
        return CL_MIN(is_due, 0);
    pthread_mutex_lock(&library->keeping);
    int status = profile->knows_its_logs ? 0 : keep_import(library, place, name, profile, error);
    pthread_mutex_unlock(&library->keeping);
    cl_profile_close(profile);
    return status;
}

int cl_versions_forget(cl_library *library, const cl_run_id *run, cl_error *error)
{
    cl_round round = {.is_in_a_hurry = true, .forgotten = run};
    pthread_mutex_lock(&library->keeping);
    bool failed =
        !cl_catalog_lists(library->catalog, run) &&
        (cl_version_change(library, "DELETE FROM shares WHERE profile = ?1", run, error) ||
         cl_settle(library, &round, error));
    pthread_mutex_unlock(&library->keeping);
    cl_entries_release(&round.to_copy);
    return failed ? -1 : 0;
}

/* Returns 1 if the database knows the kept file, 0 or -1. Its row has another library's folder if
 * this one was moved or copied. */
static int claim_file(const cl_library *library, const char *name, cl_error *error)
{
    static const char take_over[] =
        "INSERT OR IGNORE INTO versions(library, content, import, place, name, modified, watched)"
        " SELECT ?3, content, import, place, name, modified, watched FROM versions"
        " WHERE content = ?1 AND import = ?2 ORDER BY id DESC";
    cl_store *store = library->options.store;
    cl_run_id run = {0};
    if (sscanf(name, "%24[0-9a-f]-%8[0-9a-f]", run.content.text, run.import) != 2)
        return 0;
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(
        store, error,
        "SELECT library = ?3 FROM versions WHERE content = ?1 AND import = ?2 ORDER BY 1 DESC",
        "ttt", run.content.text, run.import, library->root);
    int found = cl_store_step(store, row, error);
    bool is_elsewhere = found > 0 && !sqlite3_column_int(row, 0);
    if (cl_store_end(store, found < 0, error) ||
        (is_elsewhere && cl_version_change(library, take_over, &run, error)))
        return -1;
    return found;
}

int cl_versions_claim(const cl_library *library, cl_error *error)
{
    cl_file_path folder = cl_file_path_join(library->root, CL_LIBRARY_KEPT);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return cl_fail_errno(error, "%s: cannot read", folder.text);
    int known = 1;
    size_t strangers = 0;
    for (struct dirent *file; known >= 0 && (file = readdir(listing));) {
        known = cl_ends_with(file->d_name, ".db") ? claim_file(library, file->d_name, error) : 1;
        strangers += !known;
    }
    closedir(listing);
    if (known >= 0 && strangers) {
        cl_error_set(error,
                     "%s: has earlier versions that %s does not know (%zu); they are left alone, "
                     "and return with their own --database",
                     folder.text, cl_store_path(library->options.store), strangers);
        library->options.on_error(error);
    }
    return known < 0 ? -1 : 0;
}

int64_t cl_versions_used(const cl_library *library)
{
    return library->kept_size;
}

int64_t cl_versions_quota(const cl_library *library)
{
    return library->options.kept_limit;
}

#include "schema/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "schema/reader.h"

enum {
    HEADER_SCHEMA_COOKIE = 40,
    /* Before this format, different runs could get the same stored fingerprint. */
    FIRST_SOUND_FORMAT = 2,
};

int cl_file_state_read(const cl_page_file *pages, cl_file_state *state)
{
    int64_t row_at = (int64_t)(pages->page_size + pages->usable_size - sizeof state->profile_row);
    bool failed = fstat(pages->fd, &state->status) ||
                  cl_read_at(pages->fd, state->header, sizeof state->header, 0) ||
                  cl_read_at(pages->fd, state->profile_row, sizeof state->profile_row, row_at);
    return failed ? -1 : 0;
}

/* The bytes catch what the time misses: `cp -p`, or a file system that counts whole seconds. The
 * time of the last change of status is no help here, since renaming and deleting set it too. */
static bool is_same_content(const cl_file_state *a, const cl_file_state *b)
{
    return a->status.st_size == b->status.st_size &&
           a->status.st_mtim.tv_sec == b->status.st_mtim.tv_sec &&
           a->status.st_mtim.tv_nsec == b->status.st_mtim.tv_nsec &&
           memcmp(a->header, b->header, sizeof a->header) == 0 &&
           memcmp(a->profile_row, b->profile_row, sizeof a->profile_row) == 0;
}

int cl_profile_check_unchanged(const cl_profile *profile, cl_error *error)
{
    struct cl_profile_file *file = profile->file;
    cl_file_state now;
    if (!cl_file_state_read(&file->pages, &now)) {
        if (!is_same_content(&file->opened, &now))
            file->has_changed = true;
    } else if (errno == ENODATA || errno == ESTALE) {
        file->has_changed = true; /* it is cut short, or another machine has deleted it */
    } else {
        return cl_fail_errno(error, "%s: cannot read", profile->path);
    }
    if (!file->has_changed)
        return 0;
    return cl_fail_as(
        error, CL_PROFILE_CHANGED,
        "%s: the file was changed while critline had it open, so it must be opened again",
        profile->path);
}

bool cl_profile_has_its_name(const cl_profile *profile)
{
    const struct stat *opened = &profile->file->opened.status;
    struct stat named;
    return stat(profile->path, &named) == 0 && named.st_dev == opened->st_dev &&
           named.st_ino == opened->st_ino;
}

static int copy_pages(const cl_profile *profile, const cl_draft *draft, const cl_progress *progress,
                      cl_error *error)
{
    enum { PIECE_SIZE = 1 << 20 };
    uint8_t *piece = malloc(PIECE_SIZE);
    int status = piece ? 0 : cl_fail_memory(error);
    int64_t size = profile->file->opened.status.st_size;
    for (int64_t at = 0; at < size && !status; at += PIECE_SIZE) {
        size_t length = (size_t)CL_MIN(size - at, PIECE_SIZE);
        if (cl_progress_check(progress, error))
            status = -1;
        else if (cl_read_at(profile->file->pages.fd, piece, length, at))
            status = cl_fail_errno(error, "%s: cannot read", profile->path);
        else if (cl_write_at(draft->fd, piece, length, at))
            status = cl_fail_errno(error, "%s: cannot write", draft->path);
    }
    free(piece);
    return status;
}

int cl_profile_save_copy(const cl_profile *profile, const char *path, const cl_progress *progress,
                         cl_error *error)
{
    cl_draft draft;
    bool failed = cl_draft_open(&draft, path, error) ||
                  copy_pages(profile, &draft, progress, error) ||
                  cl_profile_check_unchanged(profile, error) || cl_draft_publish(&draft, error);
    cl_draft_close(&draft);
    return failed ? -1 : 0;
}

/* A profile is written in one transaction, and SQLite counts those in the header. A change to WAL
 * mode is one too. `.backup` and VACUUM INTO start the count again, but leave another schema cookie
 * than the number of CREATE statements, which it is in a new file. Returns 1, 0 or -1. */
static int was_rewritten(const cl_profile *profile, cl_reader *reader, cl_error *error)
{
    const uint8_t *header = profile->file->opened.header;
    if (cl_get32(header + CL_HEADER_CHANGE_COUNTER) != 1)
        return 1;
    sqlite3_stmt *row;
    return cl_reader_find(
        reader,
        "SELECT 1 WHERE ? != (SELECT count(*) FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*')",
        cl_get32(header + HEADER_SCHEMA_COOKIE), &row, error);
}

/* SQLite keeps an edit that is under way beside the file, and empties or zeroes that afterwards. */
static bool has_side_file(const cl_profile *profile, const char *suffix)
{
    char real[PATH_MAX];
    char path[PATH_MAX + 16];
    if (!realpath(profile->path, real))
        return false;
    (void)snprintf(path, sizeof path, "%s%s", real, suffix);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    uint8_t first = 0;
    bool is_in_use = cl_read_at(fd, &first, 1, 0) == 0 && first;
    close(fd);
    return is_in_use;
}

/* Stands for this file as it is now. A later write cannot keep the time of the last change of
 * status, and no copy has the same inode. */
static uint64_t hash_state(const cl_file_state *state)
{
    const struct stat *status = &state->status;
    const int64_t numbers[] = {(int64_t)status->st_ino, status->st_size,
                               status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                               status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    uint64_t hash = XXH3_64bits(numbers, sizeof numbers);
    hash = XXH3_64bits_withSeed(state->header, sizeof state->header, hash);
    return XXH3_64bits_withSeed(state->profile_row, sizeof state->profile_row, hash);
}

int cl_notice_edits(cl_profile *profile, cl_reader *reader, cl_error *error)
{
    static const char rewritten_message[] =
        "SQLite has written to this profile since it was imported. A new index or table, a VACUUM"
        " or a backup does no harm; but if rows were changed or deleted, answers may be wrong and"
        " disagree with the timeline";
    static const char unfinished_message[] =
        "a -wal or -journal file beside this profile holds an edit that may not be finished, and"
        " critline does not read it; close whatever is editing the profile, or open it once with"
        " sqlite3";
    int is_rewritten = was_rewritten(profile, reader, error);
    bool is_unfinished = has_side_file(profile, "-wal") || has_side_file(profile, "-journal");
    if (is_rewritten < 0 ||
        (is_rewritten && cl_profile_add_warning(profile, "edited", 1, rewritten_message, error)) ||
        (is_unfinished &&
         cl_profile_add_warning(profile, "unfinished_edit", 1, unfinished_message, error)))
        return -1;

    const cl_file_state *state = &profile->file->opened;
    profile->is_edited = is_rewritten;
    bool is_edited = is_rewritten || is_unfinished;
    if (is_edited || cl_profile_version(profile) < FIRST_SOUND_FORMAT)
        (void)snprintf(profile->content_key, CL_FINGERPRINT_SIZE, "%016" PRIx64, hash_state(state));
    else
        memcpy(profile->content_key, profile->stored_fingerprint, CL_FINGERPRINT_SIZE);
    memcpy(profile->fingerprint, is_edited ? profile->content_key : profile->stored_fingerprint,
           CL_FINGERPRINT_SIZE);
    return 0;
}

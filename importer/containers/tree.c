#include "importer/containers/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/codecs/codecs.h"
#include "base/file.h"
#include "base/stand_in.h"
#include "base/text.h"
#include "importer/containers/trial.h"

enum {
    MOST_NAMES = 200000, /* an OTF2 archive has two files for each thread */
    MOST_PARTS = 64,     /* of one name */
    PACKED_WEIGHT = 10,  /* what real logs unpack to, for each byte of gzip */
    TRIAL_SIZE = 64 << 20,
    TRIAL_NAMES = 2000,
    COPY_SIZE = 64 << 10,
};

/* A tenth of the free space is left for others, so that an endless pipe cannot fill the disk. */
static int64_t measure_room(const char *folder)
{
    const int64_t most = INT64_MAX / PACKED_WEIGHT / 2; /* so that no sum overflows */
    struct statvfs disk;
    if (statvfs(folder, &disk) || !disk.f_blocks)
        return most;
    return (int64_t)CL_MIN(disk.f_bavail / 10 * 9 * disk.f_frsize, (uint64_t)most);
}

unpacking unpacking_begin(const char *folder, unpacking_totals *totals, cl_progress *progress,
                          cl_warnings *warnings)
{
    if (!totals->room)
        totals->room = measure_room(folder);
    return (unpacking){totals, .size.most_ratio = CL_USUAL_RATIO, .at_start = *totals,
                       .progress = progress, .warnings = warnings};
}

void unpacking_give_back(unpacking *job)
{
    job->totals->written = job->at_start.written;
    job->totals->names = job->at_start.names;
}

/* A data set may lie beside a run's logs, and unpacking all of it could take hours. */
static int judge_if_on_trial(unpacking *job, cl_error *error)
{
    if (!job->trial_folder || (job->totals->written - job->at_start.written <= TRIAL_SIZE &&
                               job->totals->names - job->at_start.names <= TRIAL_NAMES))
        return 0;
    job->was_given_up = !folder_may_hold_log(job->trial_folder);
    job->trial_folder = NULL;
    if (!job->was_given_up)
        return 0;
    return cl_fail_as(error, CL_NOT_FOUND,
                      "no log is in its first %d MiB or %d files; name it to have it all searched",
                      TRIAL_SIZE >> 20, TRIAL_NAMES);
}

int unpacking_count_name(unpacking *job, cl_error *error)
{
    if (++job->totals->names > MOST_NAMES)
        return cl_fail_as(error, CL_TOO_LARGE,
                          "%s over %d files and folders; unpack it yourself and give the folder",
                          job->at_start.names ? "with the containers before it, it holds"
                                              : "it holds",
                          MOST_NAMES);
    return judge_if_on_trial(job, error) ? -1 : cl_progress_check(job->progress, error);
}

static bool is_word(const char *part, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(part, word, length) == 0;
}

typedef enum { NAME_GOOD, NAME_LITTER, NAME_IMPOSSIBLE } name_verdict;

/* A leading "/" and every ".." are dropped, as unzip does: `zip run.zip ../logs/prof_0.gz` stores
 * such a name, and means no harm. */
static name_verdict place_name(const char *folder, const char *name, cl_file_path *path)
{
    size_t used = strlen(folder);
    memcpy(path->text, folder, used + 1);
    int parts = 0;
    for (const char *part = name; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (is_word(part, length, "__MACOSX") || strncmp(part, "._", 2) == 0)
            return NAME_LITTER;
        if (length && !is_word(part, length, ".") && !is_word(part, length, "..")) {
            if (++parts > MOST_PARTS || used + 1 + length >= sizeof path->text / 2)
                return NAME_IMPOSSIBLE;
            path->text[used++] = '/';
            memcpy(path->text + used, part, length);
            used += length;
            path->text[used] = '\0';
        }
        part += length;
    }
    return parts ? NAME_GOOD : NAME_IMPOSSIBLE;
}

void tree_leave_out(unpacking *job, const char *folder, const char *name, const char *why)
{
    cl_file_path path;
    if (place_name(folder, name, &path) != NAME_LITTER)
        cl_warn(job->warnings, "skipped_member", 1, "%s/%.200s: %s, so it is left out", folder,
                name, why);
}

/* A folder that cannot be made shows when its file is opened. */
static int make_parents(unpacking *job, const char *folder, cl_file_path *path, cl_error *error)
{
    for (char *slash = path->text + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool is_new = mkdir(path->text, 0700) == 0;
        *slash = '/';
        if (is_new && unpacking_count_name(job, error))
            return -1;
    }
    return 0;
}

static int create_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

int tree_create_at(const char *path, tree_file *file, cl_error *error)
{
    *file = (tree_file){.fd = create_new(path)};
    return file->fd < 0 ? cl_stand_in_fail_to_write(error) : 0;
}

int tree_create(unpacking *job, const char *folder, const char *name, tree_file *file,
                cl_error *error)
{
    *file = (tree_file){.fd = -1};
    if (place_name(folder, name, &file->path) != NAME_GOOD) {
        tree_leave_out(job, folder, name, "its name is empty or too long");
        return 0;
    }
    const char *path = file->path.text;
    if (make_parents(job, folder, &file->path, error))
        return -1;
    if (unlink(path) == 0)
        cl_warn(job->warnings, "repeated_member", 1,
                "%s: the container has several files of this name; the last is read", path);
    file->fd = create_new(path);
    if (file->fd >= 0)
        return 0;
    if (errno != EEXIST && errno != ENOTDIR && errno != ENAMETOOLONG && errno != EINVAL &&
        errno != EILSEQ)
        return cl_stand_in_fail_to_write(error);
    tree_leave_out(job, folder, name, "no file can have its name");
    return 0;
}

/* A packed file has its own limit when it is read. Its weight keeps the two from multiplying. */
static int charge(unpacking *job, const tree_file *file, int64_t size, cl_error *error)
{
    unpacking_totals *totals = job->totals;
    if (size > totals->room - totals->written)
        return cl_fail_as(error, CL_TOO_LARGE,
                          "it needs more than the %s that %s can spare (choose another folder with "
                          "--tmpdir)",
                          cl_size_text(totals->room).text, cl_memory_spill_folder());
    cl_expansion grown = job->size;
    grown.unpacked += file->is_packed ? size * PACKED_WEIGHT : size;
    int64_t excess_of_others = totals->excess - cl_expansion_excess(job->size);
    if (cl_is_bomb(grown, excess_of_others))
        return cl_fail_as(error, CL_TOO_LARGE, "%s" CL_BOMB_MESSAGE,
                          cl_is_bomb(grown, 0) ? "" : "like a container before it, ");
    job->size = grown;
    totals->written += size;
    totals->excess = excess_of_others + cl_expansion_excess(grown);
    return judge_if_on_trial(job, error) ? -1 : cl_progress_check(job->progress, error);
}

int tree_write(unpacking *job, tree_file *file, const void *bytes, size_t size, int64_t offset,
               cl_error *error)
{
    if (offset < file->size || offset > INT64_MAX - (int64_t)size)
        offset = file->size;
    if (offset == 0 && size >= CL_CODEC_MAGIC_SIZE)
        file->is_packed = cl_codec_sniff(bytes) != NULL;
    bool leaves_hole = offset > file->size;
    if (charge(job, file, offset - file->size + (int64_t)size, error))
        return -1;
    file->size = offset + (int64_t)size;
    if (file->fd < 0)
        return 0;
    if ((leaves_hole && ftruncate(file->fd, offset)) || cl_write_at(file->fd, bytes, size, offset))
        return cl_stand_in_fail_to_write(error);
    return 0;
}

int tree_copy(unpacking *job, const char *folder, const char *earlier, tree_file *file,
              cl_error *error)
{
    cl_file_path source;
    bool has_place = place_name(folder, earlier, &source) == NAME_GOOD;
    int fd = has_place ? open(source.text, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return 0;
    uint8_t bytes[COPY_SIZE];
    int status = 0;
    for (ssize_t got; !status && (got = read(fd, bytes, sizeof bytes)) > 0;)
        status = tree_write(job, file, bytes, (size_t)got, file->size, error);
    close(fd);
    return status;
}

void tree_close(tree_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

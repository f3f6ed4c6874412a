#include "base/stream.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/codecs/codecs.h"

enum {
    INPUT_SIZE = 128 << 10,
    HEADER_ROOM = 8 << 10, /* for a gzip header with a file name and a comment */
    BLOCK_SIZE = 256 << 10,
    FIRST_BLOCK_SIZE = 32 << 10, /* all that telling a file's format needs */
    BLOCKS_AHEAD = 8,
    SLACK = 16,
};

/* The file and its unpacking. One thread uses it at a time. */
typedef struct {
    int fd;
    const cl_codec *codec; /* NULL for a plain file */
    void *codec_state;
    cl_progress *progress;
    cl_span input;
    int64_t read_size;
    int64_t unpacked_size;
    bool between_members;
    bool ended;
    bool bomb;
    cl_error problem;
    uint8_t buffer[INPUT_SIZE];
} source;

typedef struct {
    pthread_t thread;
    pthread_mutex_t lock; /* guards the next three */
    pthread_cond_t changed;
    size_t filled; /* blocks ever filled */
    size_t taken;
    bool stopping;
    size_t sizes[BLOCKS_AHEAD];
    uint8_t blocks[BLOCKS_AHEAD][BLOCK_SIZE];
} read_ahead;

struct cl_stream_state {
    source source;
    cl_workers *workers;
    read_ahead *ahead;
    XXH3_state_t *hash; /* or NULL */
    int64_t end_offset;
    bool drained;
    uint8_t window[CL_STREAM_WINDOW + BLOCK_SIZE + SLACK];
};

static bool is_packed(const source *from)
{
    return from->codec != NULL;
}

static int most_ratio(const source *from)
{
    return is_packed(from) ? from->codec->most_ratio : CL_USUAL_RATIO;
}

static void end_early(source *from, const char *why)
{
    cl_error_set(&from->problem, "%s", why);
    from->ended = true;
}

static void end_in_packed_data(source *from, const char *why)
{
    cl_error_set(&from->problem, "the %s data %s", from->codec->name, why);
    from->ended = true;
}

static size_t read_file(source *from, uint8_t *bytes, size_t size)
{
    ssize_t got;
    do {
        got = read(from->fd, bytes, size);
    } while (got < 0 && errno == EINTR);
    if (got < 0) {
        cl_error_set_errno(&from->problem, "cannot read");
        from->ended = true;
        return 0;
    }
    from->read_size += got;
    cl_progress_add(from->progress, got);
    return (size_t)got;
}

static void top_up_input(source *from)
{
    size_t held = from->input.left;
    if (held)
        memmove(from->buffer, from->input.at, held);
    held += read_file(from, from->buffer + held, INPUT_SIZE - held);
    from->input = (cl_span){from->buffer, held};
}

static void unpack_some(source *from, cl_span *out)
{
    /* ISA-L misreads a member's header unless it gets all of it at once. */
    if (!from->input.left || (from->between_members && from->input.left < HEADER_ROOM))
        top_up_input(from);
    bool starved = !from->input.left;
    if (from->ended)
        return;
    if (from->between_members && (starved || !*from->input.at)) {
        /* Tapes and some copying tools pad a file with zeros. */
        for (; from->input.left && !*from->input.at; from->input.left--)
            from->input.at++;
        from->ended = starved;
        return;
    }
    size_t room = out->left;
    cl_inflate_status status = from->codec->unpack(from->codec_state, &from->input, out);
    from->between_members = status == CL_INFLATE_END;
    if (status == CL_INFLATE_DAMAGED)
        end_in_packed_data(from, "is damaged");
    else if (status == CL_INFLATE_NO_MEMORY)
        end_in_packed_data(from, "needs more memory to unpack than there is");
    else if (status == CL_INFLATE_MORE && starved && out->left == room)
        end_in_packed_data(from, "is cut off");
}

/* Returns 0 only at the end. */
static size_t produce(source *from, uint8_t *bytes, size_t size)
{
    if (cl_progress_cancelled(from->progress))
        end_early(from, "cancelled");
    if (cl_is_bomb((cl_expansion){from->read_size, from->unpacked_size, most_ratio(from)}, 0)) {
        end_early(from, CL_BOMB_MESSAGE);
        from->bomb = true;
    }
    if (!is_packed(from))
        return from->ended ? 0 : read_file(from, bytes, size);
    cl_span out = {bytes, size};
    while (out.left && !from->ended)
        unpack_some(from, &out);
    from->unpacked_size += (int64_t)(size - out.left);
    return size - out.left;
}

static void *fill_blocks(void *argument)
{
    struct cl_stream_state *state = argument;
    read_ahead *ahead = state->ahead;
    for (size_t size = 1; size;) {
        pthread_mutex_lock(&ahead->lock);
        while (ahead->filled - ahead->taken == BLOCKS_AHEAD && !ahead->stopping)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        bool stopping = ahead->stopping;
        size_t slot = ahead->filled % BLOCKS_AHEAD;
        pthread_mutex_unlock(&ahead->lock);
        if (stopping)
            break;
        size = produce(&state->source, ahead->blocks[slot], BLOCK_SIZE);
        pthread_mutex_lock(&ahead->lock);
        ahead->sizes[slot] = size;
        ahead->filled++;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

static size_t take_block(read_ahead *ahead, uint8_t *bytes)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->taken)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    size_t slot = ahead->taken % BLOCKS_AHEAD;
    size_t size = ahead->sizes[slot];
    pthread_mutex_unlock(&ahead->lock);
    memcpy(bytes, ahead->blocks[slot], size);
    pthread_mutex_lock(&ahead->lock);
    ahead->taken++;
    if (ahead->filled - ahead->taken <= BLOCKS_AHEAD / 2)
        pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return size;
}

/* Without a thread or memory to spare, the reader simply unpacks for itself. */
static void try_reading_ahead(struct cl_stream_state *state)
{
    if (!is_packed(&state->source) || state->source.ended || !cl_workers_claim(state->workers))
        return;
    state->ahead = calloc(1, sizeof *state->ahead);
    if (state->ahead) {
        pthread_mutex_init(&state->ahead->lock, NULL);
        pthread_cond_init(&state->ahead->changed, NULL);
        if (pthread_create(&state->ahead->thread, NULL, fill_blocks, state) == 0)
            return;
    }
    free(state->ahead);
    state->ahead = NULL;
    cl_workers_release(state->workers);
}

static int choose_codec(source *from, const char *path, cl_error *error)
{
    uint8_t magic[CL_CODEC_MAGIC_SIZE] = {0};
    const cl_codec *codec =
        pread(from->fd, magic, sizeof magic, 0) > 0 ? cl_codec_sniff(magic) : NULL;
    if (!codec)
        return 0;
    if (!codec->start)
        return cl_fail(error,
                       "%s: this critline was built without %s; unpack the file with `%s -d`", path,
                       codec->library, codec->name);
    from->codec_state = codec->start();
    if (!from->codec_state)
        return cl_fail_memory(error);
    from->codec = codec;
    return 0;
}

int cl_stream_open(cl_stream *stream, const char *path, cl_workers *workers, cl_progress *progress,
                   cl_error *error)
{
    struct cl_stream_state *state = malloc(sizeof *state);
    *stream = (cl_stream){.state = state};
    if (!state)
        return cl_fail_memory(error);
    memset(&state->source, 0, offsetof(source, buffer));
    state->source.progress = progress;
    state->workers = workers;
    state->ahead = NULL;
    state->hash = NULL;
    state->end_offset = 0;
    state->drained = false;
    stream->at = state->window;
    stream->end = state->window;

    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    struct stat status;
    state->source.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (state->source.fd < 0 || fstat(state->source.fd, &status))
        return cl_fail_errno(error, "%s: cannot read at byte 0", path);
    if (!S_ISREG(status.st_mode))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "%s: not a regular file (save a pipe's content to one first)", path);

    return choose_codec(&state->source, path, error);
}

void cl_stream_close(cl_stream *stream)
{
    struct cl_stream_state *state = stream->state;
    if (!state)
        return;
    if (state->ahead) {
        pthread_mutex_lock(&state->ahead->lock);
        state->ahead->stopping = true;
        pthread_cond_signal(&state->ahead->changed);
        pthread_mutex_unlock(&state->ahead->lock);
        pthread_join(state->ahead->thread, NULL);
        cl_workers_release(state->workers);
        free(state->ahead);
    }
    if (state->source.fd >= 0)
        close(state->source.fd);
    if (is_packed(&state->source))
        state->source.codec->free(state->source.codec_state);
    XXH3_freeState(state->hash);
    free(state);
    *stream = (cl_stream){0};
}

int cl_stream_start_hash(cl_stream *stream, cl_error *error)
{
    struct cl_stream_state *state = stream->state;
    assert(!state->end_offset && !state->hash);
    state->hash = XXH3_createState();
    if (!state->hash)
        return cl_fail_memory(error);
    XXH3_128bits_reset(state->hash);
    return 0;
}

XXH128_hash_t cl_stream_finish_hash(cl_stream *stream)
{
    assert(stream->state->hash);
    do {
        stream->at = stream->end;
    } while (cl_stream_refill(stream, 1));
    return XXH3_128bits_digest(stream->state->hash);
}

bool cl_stream_refill(cl_stream *stream, size_t size)
{
    struct cl_stream_state *state = stream->state;
    size_t held = cl_stream_left(stream);
    if (size > CL_STREAM_WINDOW || state->drained)
        return false;
    memmove(state->window, stream->at, held);
    while (held < size && !state->drained) {
        if (!state->ahead && state->end_offset)
            try_reading_ahead(state);
        size_t block = state->end_offset ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
        size_t got = state->ahead ? take_block(state->ahead, state->window + held)
                                  : produce(&state->source, state->window + held, block);
        if (state->hash)
            XXH3_128bits_update(state->hash, state->window + held, got);
        state->drained = !got;
        state->end_offset += (int64_t)got;
        held += got;
    }
    memset(state->window + held, 0, SLACK);
    stream->at = state->window;
    stream->end = state->window + held;
    return held >= size;
}

bool cl_stream_find(cl_stream *stream, uint8_t byte, size_t *position)
{
    for (size_t from = *position; cl_stream_need(stream, from + 1); from = cl_stream_left(stream)) {
        const uint8_t *found = memchr(stream->at + from, byte, cl_stream_left(stream) - from);
        if (found) {
            *position = (size_t)(found - stream->at);
            return true;
        }
    }
    return false;
}

int64_t cl_stream_offset(const cl_stream *stream)
{
    return stream->state->end_offset - (int64_t)cl_stream_left(stream);
}

const char *cl_stream_problem(const cl_stream *stream)
{
    const struct cl_stream_state *state = stream->state;
    return state->drained && state->source.problem.message[0] ? state->source.problem.message
                                                              : NULL;
}

bool cl_stream_is_packed(const cl_stream *stream)
{
    return is_packed(&stream->state->source);
}

int cl_stream_most_ratio(const cl_stream *stream)
{
    return most_ratio(&stream->state->source);
}

bool cl_stream_is_bomb(const cl_stream *stream)
{
    return stream->state->drained && stream->state->source.bomb;
}

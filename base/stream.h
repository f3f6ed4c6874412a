/* stream.h: a file's bytes in order, through a sliding window, and unpacked if it is in gzip,
 * zstd, xz or bzip2. Damage ends the stream early instead of failing it, so that what precedes the
 * damage is kept. Given workers with a thread to spare, it unpacks ahead on that thread. */
#ifndef CRITLINE_BASE_STREAM_H
#define CRITLINE_BASE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bomb.h"
#include "base/content_id.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/workers.h"

/* The most that can be in the window at once, and so the size of the largest record. */
enum { CL_STREAM_WINDOW = 4 << 20 };

typedef struct {
    const uint8_t *at; /* the reader advances this; 16 bytes past `end` are safe to load */
    const uint8_t *end;
    struct cl_stream_state *state;
} cl_stream;

/* `workers` and `progress` may be NULL. Progress is counted in the file's own bytes, and cancelling
 * it ends the stream. Call cl_stream_close whether or not this succeeds. */
int cl_stream_open(cl_stream *stream, const char *path, cl_workers *workers, cl_progress *progress,
                   cl_error *error);
void cl_stream_close(cl_stream *stream);

/* To hash a stream's unpacked bytes as they pass, call the first before any is read. The second
 * reads what is left, and gives the hash of them all. */
int cl_stream_start_hash(cl_stream *stream, cl_error *error);
XXH128_hash_t cl_stream_finish_hash(cl_stream *stream);

/* Slides the window until it holds `size` bytes. False if the stream ends first, or if `size` is
 * more than a window. */
bool cl_stream_refill(cl_stream *stream, size_t size);

static inline size_t cl_stream_left(const cl_stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

static inline bool cl_stream_need(cl_stream *stream, size_t size)
{
    return cl_stream_left(stream) >= size || cl_stream_refill(stream, size);
}

/* Sets `position` to that of the first `byte` at or after it, counted from `at`. False if there is
 * none before the stream or the window ends. */
bool cl_stream_find(cl_stream *stream, uint8_t byte, size_t *position);

/* How many unpacked bytes come before `at`. */
int64_t cl_stream_offset(const cl_stream *stream);

/* Why the stream ended early; NULL if it has not ended, or ended well. */
const char *cl_stream_problem(const cl_stream *stream);

bool cl_stream_is_packed(const cl_stream *stream);

/* The highest ratio that its packing is allowed. */
int cl_stream_most_ratio(const cl_stream *stream);

/* Whether it ended because it unpacks to more than base/bomb.h allows. */
bool cl_stream_is_bomb(const cl_stream *stream);

#endif

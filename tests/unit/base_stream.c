#include <criterion/criterion.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/buffer.h"
#include "base/stream.h"
#include "base/vec.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

/* More than the blocks that are unpacked ahead. */
enum { CONTENT_SIZE = 3 << 20, INPUT_BLOCK = 128 << 10 };

static uint8_t content[CONTENT_SIZE];
static cl_buffer packed;

static void make_content(void)
{
    uint64_t seed = 3;
    for (size_t i = 0; i < CONTENT_SIZE; i++)
        content[i] = (uint8_t)(i % 16 ? 'a' + i % 7 : 1 + random_next(&seed) % 200);
}

static void clean_up(void)
{
    cl_buffer_free(&packed);
    scratch_remove();
}

TestSuite(stream, .init = make_content, .fini = clean_up, .timeout = 120);

static void add_member_with(gz_header *header, int level, const uint8_t *bytes, size_t size)
{
    z_stream state = {.next_in = bytes, .avail_in = (uInt)size};
    deflateInit2(&state, level, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    if (header)
        deflateSetHeader(&state, header);
    state.avail_out = (uInt)deflateBound(&state, size);
    state.next_out = cl_buffer_room(&packed, state.avail_out);
    check(deflate(&state, Z_FINISH) == Z_STREAM_END, "cannot pack");
    packed.size += state.total_out;
    deflateEnd(&state);
}

static void add_member(const uint8_t *bytes, size_t size)
{
    add_member_with(NULL, Z_BEST_SPEED, bytes, size);
}

/* Reads a file in uneven steps, with and without a thread to unpack ahead. It must give the start
 * of `content`, and end for the given reason. Returns how many bytes it gave. */
static size_t read_all(const uint8_t *file, size_t size, const char *problem)
{
    const char *path = scratch_write("log", file, size);
    size_t totals[2];
    for (int spare = 0; spare < 2; spare++) {
        cl_workers workers;
        cl_progress progress = {0};
        cl_stream stream;
        uint64_t seed = size;
        size_t total = 0;
        cl_workers_init(&workers, 1 + spare);
        check(!cl_stream_open(&stream, path, &workers, &progress, &test_error), "cannot open");
        while (cl_stream_need(&stream, 1)) {
            size_t step = (size_t)random_magnitude(&seed, 20);
            if (!cl_stream_need(&stream, step))
                step = cl_stream_left(&stream);
            check(total + step <= CONTENT_SIZE && !memcmp(stream.at, content + total, step),
                  "wrong bytes after %zu", total);
            stream.at += step;
            total += step;
            check(cl_stream_offset(&stream) == (int64_t)total, "wrong offset at %zu", total);
        }
        const char *found = cl_stream_problem(&stream);
        check(problem ? found && strstr(found, problem) : !found, "file of %zu bytes: %s", size,
              found ? found : "no problem");
        check(problem || progress.done == (int64_t)size, "wrong progress");
        cl_stream_close(&stream);
        check(workers.idle == spare, "a thread was not given back");
        totals[spare] = total;
    }
    check(totals[0] == totals[1], "%zu bytes, but %zu with a thread", totals[0], totals[1]);
    return totals[0];
}

static size_t read_packed(const char *problem)
{
    return read_all(packed.bytes, packed.size, problem);
}

Test(stream, plain_files_of_any_size_come_through)
{
    const size_t sizes[] = {0, 1, 2, 32 << 10, (32 << 10) + 1, CONTENT_SIZE};
    for (size_t i = 0; i < CL_COUNT(sizes); i++)
        cr_assert_eq(read_all(content, sizes[i], NULL), sizes[i]);
}

Test(stream, members_are_joined_across_empty_ones_and_padding)
{
    static const uint8_t zeros[2 * INPUT_BLOCK];
    uint64_t seed = 4;
    for (size_t done = 0; done < CONTENT_SIZE;) {
        size_t size = (size_t)random_magnitude(&seed, 19);
        size = CL_MIN(size, CONTENT_SIZE - done);
        add_member(content + done, size);
        if (size % 5 == 0)
            cl_buffer_add(&packed, zeros, (size_t)random_magnitude(&seed, 18));
        done += size;
    }
    cr_assert_eq(read_packed(NULL), CONTENT_SIZE);
    cl_buffer_add(&packed, zeros, sizeof zeros);
    cr_assert_eq(read_packed(NULL), CONTENT_SIZE);
}

Test(stream, a_trailer_or_a_header_may_straddle_two_reads)
{
    gz_header header = {.name = (Bytef *)"prof_0.log", .comment = (Bytef *)"note", .hcrc = 1};
    for (size_t size = INPUT_BLOCK - 80; size < INPUT_BLOCK - 10; size++) {
        packed.size = 0;
        add_member_with(NULL, Z_NO_COMPRESSION, content, size);
        add_member_with(&header, Z_BEST_SPEED, content + size, 100);
        cr_assert_eq(read_packed(NULL), size + 100);
    }
}

/* What zlib gets out of the start of `packed`. */
static size_t recoverable(size_t size)
{
    static uint8_t out[CONTENT_SIZE];
    z_stream state = {
        .next_in = packed.bytes, .avail_in = (uInt)size, .next_out = out, .avail_out = sizeof out};
    inflateInit2(&state, 16 + MAX_WBITS);
    inflate(&state, Z_SYNC_FLUSH);
    inflateEnd(&state);
    return state.total_out;
}

Test(stream, what_precedes_a_cut_is_kept)
{
    enum { LAST_SYMBOLS = 3 * 258 };
    add_member(content, CONTENT_SIZE);
    for (size_t cut = 2; cut < packed.size; cut += cut < 30 ? 1 : cut / 2) {
        size_t kept = read_all(packed.bytes, cut, "cut off");
        cr_assert_geq(kept + LAST_SYMBOLS, recoverable(cut), "cut at %zu", cut);
    }
    for (size_t missing = 1; missing <= 8; missing += 7)
        cr_assert_eq(read_all(packed.bytes, packed.size - missing, "cut off"), CONTENT_SIZE);
}

Test(stream, a_wrong_checksum_or_trailing_rubbish_costs_no_data)
{
    for (size_t size = 1000; size <= CONTENT_SIZE; size *= 40) {
        packed.size = 0;
        add_member(content, size);
        packed.bytes[packed.size - 6] ^= 1;
        cr_assert_eq(read_packed("damaged"), size);
        packed.bytes[packed.size - 6] ^= 1;
        cl_buffer_add_text(&packed, "this is not another gzip member");
        cr_assert_eq(read_packed("damaged"), size);
    }
}

/* ISA-L drops what it had unpacked ahead, which is less than 64 KiB. */
Test(stream, what_precedes_a_damaged_block_is_kept)
{
    enum { BLOCK_HEADER = 5, GZIP_HEADER = 10 };
    for (size_t size = 1000; size < 65536; size *= 7) {
        packed.size = 0;
        add_member_with(NULL, Z_NO_COMPRESSION, content, size);
        packed.bytes[GZIP_HEADER] = 0; /* no longer the last block */
        memset(packed.bytes + GZIP_HEADER + BLOCK_HEADER + size, 0xff, 8);
        cr_assert_geq(read_packed("damaged"), CL_MIN(size, 32 << 10), "of %zu bytes", size);
    }
}

Test(stream, a_bomb_ends_early)
{
    enum { MEMBERS = 100 };
    memset(content, 0, sizeof content);
    add_member_with(NULL, Z_BEST_COMPRESSION, content, CONTENT_SIZE);
    size_t size = packed.size;
    cr_assert(cl_buffer_room(&packed, MEMBERS * size));
    for (int i = 1; i < MEMBERS; i++)
        cl_buffer_add(&packed, packed.bytes, size);
    cl_stream stream;
    const char *path = scratch_write("bomb", packed.bytes, packed.size);
    assert_ok(cl_stream_open(&stream, path, NULL, NULL, &test_error));
    while (cl_stream_need(&stream, 1))
        stream.at = stream.end;
    cr_assert(cl_stream_is_bomb(&stream));
    cr_assert_lt(cl_stream_offset(&stream), 64 << 20);
    cl_stream_close(&stream);
}

Test(stream, a_repetitive_log_is_no_bomb_until_it_is_huge)
{
    const int64_t mega = 1000000;
    cr_assert_not(cl_is_bomb((cl_expansion){485149, 67 * mega, CL_DEFLATE_RATIO}, 0));
    cr_assert_not(cl_is_bomb((cl_expansion){mega, 800 * mega, CL_WIDE_WINDOW_RATIO}, 0));
    cr_assert_not(cl_is_bomb((cl_expansion){100 * mega, 9000 * mega, CL_DEFLATE_RATIO}, 0));
    cr_assert(cl_is_bomb((cl_expansion){2 * mega, 1600 * mega, CL_WIDE_WINDOW_RATIO}, 0));
    cr_assert(cl_is_bomb((cl_expansion){mega, 800 * mega, CL_WIDE_WINDOW_RATIO}, 700 * mega));
    cr_assert(cl_is_bomb((cl_expansion){1000, 40 * mega, CL_WIDE_WINDOW_RATIO}, 0));
}

Test(stream, it_can_be_cancelled_or_closed_half_way)
{
    add_member(content, CONTENT_SIZE);
    const char *path = scratch_write("log", packed.bytes, packed.size);
    for (int cancel = 0; cancel < 2; cancel++) {
        cl_workers workers;
        cl_progress progress = {0};
        cl_stream stream;
        cl_workers_init(&workers, 2);
        assert_ok(cl_stream_open(&stream, path, &workers, &progress, &test_error));
        cr_assert(cl_stream_need(&stream, 100000));
        cr_assert_eq(workers.idle, 0);
        progress.cancelled = cancel;
        if (cancel) {
            cr_assert_not(cl_stream_need(&stream, CONTENT_SIZE));
            cr_assert_str_eq(cl_stream_problem(&stream), "cancelled");
        }
        cl_stream_close(&stream);
        cr_assert_eq(workers.idle, 1);
    }
}

Test(stream, a_search_spans_blocks_but_not_more_than_a_window)
{
    cl_buffer_add(&packed, content, CONTENT_SIZE);
    cl_buffer_add(&packed, "", 1);
    for (int i = 0; i < 2; i++)
        cl_buffer_add(&packed, content, CONTENT_SIZE);
    cl_buffer_add(&packed, "", 1);
    cl_stream stream;
    const char *path = scratch_write("log", packed.bytes, packed.size);
    assert_ok(cl_stream_open(&stream, path, NULL, NULL, &test_error));
    size_t position = 5;
    cr_assert(cl_stream_find(&stream, 0, &position) && position == CONTENT_SIZE);
    stream.at += position + 1;
    position = 0;
    cr_assert_not(cl_stream_find(&stream, 0, &position));
    cr_assert_null(cl_stream_problem(&stream));
    cl_stream_close(&stream);
}

Test(stream, only_regular_files_open)
{
    cl_stream stream;
    assert_fails(cl_stream_open(&stream, scratch_path("none"), NULL, NULL, &test_error),
                 "none: cannot read at byte 0: No such file");
    cl_stream_close(&stream);
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_fails(cl_stream_open(&stream, scratch_path("pipe"), NULL, NULL, &test_error),
                 "pipe: not a regular file");
    cl_stream_close(&stream);
}

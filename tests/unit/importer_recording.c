/* The logs of `critline record`. */
#include <criterion/criterion.h>

#include "recorder/layout.h"
#include "tests/unit/logs.h"

enum { HEAD_WORDS = 2 };

static struct {
    union {
        cl_rec_header header;
        char first_unit[CL_REC_UNIT];
    };
    cl_rec_chunk chunk;
    uint64_t words[(CL_REC_UNIT - sizeof(cl_rec_chunk)) / sizeof(uint64_t)];
} file = {
    .header = {CL_REC_MAGIC, CL_REC_VERSION, .node = 3, .rank = -1, .start = 1000, .end = 1090},
    .chunk = {CL_REC_CHUNK_MARK, CL_REC_UNIT},
};
static size_t word_count;

TestSuite(recording, .fini = log_forget);

/* `label` has up to 7 bytes. Returns the record's first word. */
static cl_rec_head *add(uint8_t type, uint64_t time, const char *label)
{
    cl_rec_head *head = (cl_rec_head *)&file.words[word_count];
    *head = (cl_rec_head){.is = {type, .words = HEAD_WORDS + 1, .flags = (uint32_t)strlen(label)}};
    file.words[word_count + 1] = time;
    memcpy(&file.words[word_count + HEAD_WORDS], label, strlen(label) + 1);
    word_count += head->is.words;
    return head;
}

/* Returns the first record of the second range. */
static cl_rec_head *add_two_ranges(void)
{
    add(CL_REC_RANGE_PUSH, 1010, "first");
    add(CL_REC_RANGE_POP, 1020, "");
    cl_rec_head *second = add(CL_REC_RANGE_PUSH, 1030, "second");
    add(CL_REC_RANGE_POP, 1040, "");
    return second;
}

Test(recording, times_count_from_the_start_of_the_process)
{
    file.header.wall_ahead = 500;
    add_two_ranges();
    assert_ok(log_read(&file, sizeof file));
    cr_assert(log_header.node == 3 && log_header.origin == 1500);
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "10-20 30-40 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "");
}

Test(recording, a_cut_keeps_every_whole_record_before_it)
{
    size_t second = (size_t)((char *)add_two_ranges() - (char *)&file);
    size_t used = (size_t)((char *)&file.words[word_count] - (char *)&file);
    log_check_every_cut(&file, CL_REC_UNIT - 1, used, CL_KIND_RANGE);
    assert_ok(log_read(&file, second + HEAD_WORDS * sizeof(uint64_t)));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "10-20 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "damaged_log 1 ");
    assert_fails(log_read(&file, sizeof file.header - 1), "ends inside its header");
}

Test(recording, an_odd_record_costs_itself_and_a_bad_length_the_rest_of_its_chunk)
{
    add(CL_REC_RANGE_PUSH, 1005, "long")->is.flags = 1000;
    add(200, 1006, "");
    cl_rec_head *second = add_two_ranges();
    assert_ok(log_read(&file, sizeof file));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "10-20 30-40 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "damaged_log 2 ");

    second->is.words = UINT16_MAX;
    assert_ok(log_read(&file, sizeof file));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "10-20 ");
}

Test(recording, a_header_that_cannot_be_trusted_is_refused)
{
    file.header.start = -1;
    assert_fails(log_read(&file, sizeof file), "header is damaged");
    file.header.version = __builtin_bswap32(CL_REC_VERSION);
    assert_fails(log_read(&file, sizeof file), "other byte order");
    file.header.version = 99;
    assert_fails(log_read(&file, sizeof file), "version 99");
}

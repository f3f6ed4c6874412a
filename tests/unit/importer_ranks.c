/* Matching the sides of messages and collectives, whatever format they came from. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "importer/ranks/ranks.h"
#include "tests/unit/logs.h"

#define MS INT64_C(1000000)

enum { MOST_RANKS = 4 };

static cl_part parts[MOST_RANKS];
static size_t rank_count;
static cl_warnings warnings;
static cl_buffer text;

static void forget(void)
{
    for (size_t i = 0; i < rank_count; i++)
        cl_part_free(&parts[i]);
    rank_count = 0;
    cl_warnings_free(&warnings);
    cl_buffer_free(&text);
}

TestSuite(ranks, .fini = forget);

static void begin(size_t count, bool is_window)
{
    forget();
    for (; rank_count < count; rank_count++) {
        cl_part *part = &parts[rank_count];
        cr_assert(!cl_part_init(part, (int64_t)rank_count, "log"));
        cl_part_style(part, (cl_style){.kind = CL_KIND_RANGE, .track = cl_part_track(part)});
        part->sides.is_window = is_window;
    }
}

/* A blocking call. */
static void call(int rank, int64_t start, int64_t stop, cl_side side)
{
    cl_part *part = &parts[rank];
    side.call = cl_part_add(part, 1, start, stop, 0, NULL);
    side.posted = start;
    side.done = cl_part_add_completion(part, (cl_completion){start, stop, .call = side.call});
    cl_part_add_side(part, side);
}

/* A call that only posts, and the later one that completes it. */
static void post_and_wait(int rank, int64_t posted, int64_t start, int64_t stop, cl_side side)
{
    cl_part *part = &parts[rank];
    side.call = cl_part_add(part, 1, posted, posted + 1, 0, NULL);
    side.posted = posted;
    uint32_t wait = cl_part_add(part, 1, start, stop, 0, NULL);
    side.done = cl_part_add_completion(part, (cl_completion){start, stop, .call = wait});
    cl_part_add_side(part, side);
}

static cl_side send_to(int peer, int tag, int64_t size)
{
    return (cl_side){.sort = CL_SEND, .peer = peer, .tag = tag, .size = size};
}

static cl_side receive_from(int peer, int tag)
{
    return (cl_side){.sort = CL_RECEIVE, .peer = peer, .tag = tag};
}

static cl_side collective(cl_flow flow, int root, uint32_t members)
{
    return (cl_side){.sort = CL_COLLECTIVE,
                     .flow = (uint8_t)flow,
                     .peer = root,
                     .members = members,
                     .is_synchronous = true};
}

static void match(void)
{
    cl_part *list[MOST_RANKS];
    for (size_t i = 0; i < rank_count; i++)
        list[i] = &parts[i];
    cl_exchange *exchange;
    assert_ok(cl_exchange_match(list, rank_count, &warnings, &exchange, &test_error));
    for (size_t i = 0; i < rank_count; i++)
        assert_ok(cl_exchange_link(exchange, i, &test_error));
    cl_exchange_free(exchange);
}

/* A rank's waits as "start-stop ", in a unit of time. */
static const char *waits(int rank, int64_t unit)
{
    text.size = 0;
    for (size_t i = 1; i < parts[rank].items.count; i++) {
        const cl_item *item = &parts[rank].items.items[i];
        if (cl_item_style(&parts[rank], item)->kind == CL_KIND_BLOCKED)
            cl_buffer_printf(&text, "%" PRId64 "-%" PRId64 " ", item->start / unit,
                             item->stop / unit);
    }
    return cl_buffer_text(&text);
}

Test(ranks, a_receive_waits_for_the_send_with_its_tag)
{
    begin(2, false);
    call(0, 100, 110, send_to(1, 7, 8));
    call(0, 300, 310, send_to(1, 9, 8));
    call(1, 20, 320, receive_from(0, 9));
    call(1, 330, 340, receive_from(0, 7));
    match();
    cr_expect_str_eq(waits(1, 1), "21-300 ");
    cr_expect_str_eq(waits(0, 1), "");
    cr_expect_eq(parts[1].causes.count, 2);
    cr_expect_str_eq(warnings_text(&warnings), "");
}

Test(ranks, a_send_needs_its_receiver_only_if_it_waited_or_is_large)
{
    begin(2, false);
    call(0, 100, 250, send_to(1, 0, 8));
    call(1, 200, 260, receive_from(0, 0));
    call(0, 400, 410, send_to(1, 0, 8));
    call(1, 300, 420, receive_from(0, 0));
    call(0, 600, 700, send_to(1, 0, 1 << 20));
    call(1, 500, 700, receive_from(0, 0));
    match();
    cr_expect_str_eq(waits(0, 1), "101-200 601-601 ");
}

Test(ranks, each_sort_of_collective_has_its_own_waiters)
{
    static const struct {
        cl_flow flow;
        const char *waits[3];
    } sorts[] = {
        {CL_FLOW_ALL, {"101-300 ", "201-300 ", "301-301 "}},
        {CL_FLOW_FROM_ROOT, {"101-200 ", "", "301-301 "}},
        {CL_FLOW_TO_ROOT, {"", "201-300 ", ""}},
        {CL_FLOW_UPWARDS, {"", "201-201 ", "301-301 "}},
    };
    for (size_t i = 0; i < CL_COUNT(sorts); i++) {
        begin(3, false);
        for (int rank = 0; rank < 3; rank++)
            call(rank, INT64_C(100) * (rank + 1), 400, collective(sorts[i].flow, 1, 3));
        match();
        for (int rank = 0; rank < 3; rank++)
            cr_expect_str_eq(waits(rank, 1), sorts[i].waits[rank], "flow %zu, rank %d", i, rank);
    }
}

Test(ranks, clocks_move_only_if_a_message_arrives_before_it_was_sent)
{
    begin(2, false);
    call(0, 1000, 1010, send_to(1, 0, 8));
    call(1, 0, 520, receive_from(0, 0));
    call(1, 600, 610, send_to(0, 0, 8));
    call(0, 1020, 1120, receive_from(1, 0));
    match();
    int64_t difference = parts[1].offset - parts[0].offset;
    cr_expect(difference >= 480 && difference <= 520);
    cr_expect_str_eq(warnings_text(&warnings), "clock_offsets 1 ");
}

Test(ranks, aligning_keeps_the_lead_of_a_rank_that_is_always_early)
{
    begin(2, false);
    call(0, 10 * MS, 10 * MS, send_to(1, 0, 8));
    call(0, 10 * MS, 40 * MS, receive_from(1, 0));
    call(1, 41 * MS, 41 * MS, send_to(0, 0, 8));
    call(1, 41 * MS, 41 * MS, receive_from(0, 0));
    match();
    cr_expect_str_eq(waits(0, MS), "10-39 ");
}

Test(ranks, what_is_missing_is_counted_and_makes_no_wait)
{
    begin(2, false);
    call(0, 0, 100, receive_from(5, 0));
    call(0, 200, 300, receive_from(1, 0));
    call(0, 400, 500, collective(CL_FLOW_ALL, CL_UNSTATED, 8));
    call(1, 450, 500, collective(CL_FLOW_ALL, CL_UNSTATED, 8));
    match();
    cr_expect_str_eq(waits(0, 1), "401-450 ");
    cr_expect_eq(parts[0].messages.items[0].absent, 1);
    cr_expect_eq(parts[0].messages.items[2].absent, 6);
    cr_expect_str_eq(warnings_text(&warnings),
                     "absent_rank 1 partial_collective 1 unmatched_message 1 ");
}

Test(ranks, other_jobs_and_second_logs_of_a_rank_are_not_matched)
{
    begin(4, false);
    parts[2].sides = (cl_sides){.job = 5, .rank = 1, .has_rank = true};
    parts[3].sides = (cl_sides){.rank = 1, .has_rank = true};
    for (int rank = 0; rank < 4; rank++)
        call(rank, INT64_C(100) * rank, 400, collective(CL_FLOW_ALL, CL_UNSTATED, 0));
    match();
    cr_expect_str_eq(waits(0, 1), "1-100 ");
    cr_expect_str_eq(warnings_text(&warnings), "repeated_rank 1 ");
}

/* Rank 1 comes 30 ms late to each step's collective. The steps take 50 ms, and a little more. */
static void add_window(int rank, int first_step, int last_step, int skipped, int64_t clock_error)
{
    for (int step = first_step; step <= last_step; step++) {
        int64_t jitter = (int64_t)(cl_mix((uint64_t)step + 1) % 900) * 1000;
        int64_t stop = 50 * MS * step + 40 * MS + jitter + clock_error;
        if (step != skipped)
            call(rank, stop - jitter - (rank ? 2 : 32) * MS, stop,
                 collective(CL_FLOW_ALL, CL_UNSTATED, 2));
    }
}

Test(ranks, windows_are_paired_though_they_begin_apart_and_have_holes)
{
    begin(2, true);
    add_window(0, 0, 4, -1, 0);
    add_window(1, 1, 6, 3, 0);
    match();
    cr_expect_str_eq(waits(0, MS), "58-88 108-138 208-238 ");
    cr_expect_str_eq(warnings_text(&warnings), "partial_collective 4 ");
}

Test(ranks, windows_are_paired_by_their_ends_whatever_the_clocks_say)
{
    static const int64_t errors[] = {-35 * MS, -20 * MS, 45 * MS, 120 * MS, 3600000 * MS};
    for (size_t i = 0; i < CL_COUNT(errors); i++) {
        begin(2, true);
        add_window(0, 0, 11, -1, 0);
        add_window(1, 1, 12, -1, errors[i]);
        match();
        int64_t left = errors[i] + parts[1].offset - parts[0].offset;
        cr_expect(llabs(left) < 3 * MS, "%" PRId64 " of %" PRId64 " is left", left, errors[i]);
    }
}

Test(ranks, windows_of_unrelated_runs_are_not_paired)
{
    begin(2, true);
    add_window(0, 0, 11, -1, 0);
    for (int64_t step = 0; step < 12; step++) {
        int64_t stop = 9000 * MS + 71 * MS * step;
        call(1, stop - 2 * MS, stop, collective(CL_FLOW_ALL, CL_UNSTATED, 2));
    }
    match();
    cr_expect_str_eq(waits(0, MS), "");
    cr_expect_eq(parts[1].offset, 0);
}

Test(ranks, a_send_that_ends_as_its_receiver_returns_to_mpi_waited_for_that)
{
    begin(2, false);
    call(0, 10 * MS, 101 * MS, send_to(1, 0, 1 << 20));
    post_and_wait(1, MS, 100 * MS, 101 * MS, receive_from(0, 0));
    match();
    cr_expect_str_eq(waits(0, MS), "10-100 ");
    cr_expect_str_eq(waits(1, MS), "");
}

Test(ranks, a_transfer_that_goes_on_without_the_peer_is_no_wait)
{
    const int64_t returns[] = {30 * MS, 200 * MS};
    for (size_t i = 0; i < CL_COUNT(returns); i++) {
        begin(2, false);
        call(0, 10 * MS, 101 * MS, send_to(1, 0, 1 << 20));
        post_and_wait(1, MS, returns[i], CL_MAX(returns[i] + 1, 101 * MS), receive_from(0, 0));
        match();
        cr_expect_str_eq(waits(0, MS), "10-10 ");
    }
}

Test(ranks, a_member_waits_for_the_one_whose_return_let_it_finish)
{
    begin(3, false);
    cl_side sum = collective(CL_FLOW_ALL, CL_UNSTATED, 3);
    post_and_wait(0, MS, 20 * MS, 61 * MS, sum);
    post_and_wait(1, MS, 100 * MS, 101 * MS, sum);
    post_and_wait(2, MS, 60 * MS, 101 * MS, sum);
    match();
    cr_expect_str_eq(waits(0, MS), "20-60 ");
    cr_expect_str_eq(waits(1, MS), "100-100 ");
    cr_expect_str_eq(waits(2, MS), "60-100 ");
}

/* Two sends last until their receives are posted. The receive of a third is there before it. */
static void hold_two_sends(int64_t size)
{
    begin(2, false);
    for (int64_t start = 0; start <= 20 * MS; start += 20 * MS) {
        call(0, start, start + 11 * MS, send_to(1, 0, size));
        call(1, start + 10 * MS, start + 11 * MS, receive_from(0, 0));
    }
    call(0, 50 * MS, 51 * MS, send_to(1, 0, size));
    call(1, 40 * MS, 51 * MS, receive_from(0, 0));
}

Test(ranks, sends_that_were_held_show_that_others_of_their_size_need_the_receiver)
{
    hold_two_sends(16 << 10);
    match();
    cr_expect_str_eq(waits(0, MS), "0-10 20-30 50-50 ");
}

Test(ranks, held_sends_show_nothing_if_they_are_tiny_or_one_as_large_was_buffered)
{
    hold_two_sends(8);
    match();
    cr_expect_str_eq(waits(0, MS), "0-10 20-30 ");

    hold_two_sends(16 << 10);
    call(0, 60 * MS, 61 * MS, send_to(1, 0, 16 << 10));
    call(1, 70 * MS, 71 * MS, receive_from(0, 0));
    match();
    cr_expect_str_eq(waits(0, MS), "0-10 20-30 ");
}

static cl_side rooted(cl_flow flow, int64_t size)
{
    cl_side side = collective(flow, 0, (uint32_t)rank_count);
    side.size = size;
    return side;
}

Test(ranks, the_giver_in_a_rooted_collective_waits_for_a_late_taker)
{
    for (int late = 0; late < 2; late++) {
        begin(2, false);
        cl_side side = rooted(late ? CL_FLOW_FROM_ROOT : CL_FLOW_TO_ROOT, 64 << 10);
        call(late, 90 * MS, 91 * MS, side);
        call(!late, 10 * MS, 91 * MS, side);
        match();
        cr_expect_str_eq(waits(!late, MS), "10-90 ");
        cr_expect_str_eq(waits(late, MS), "90-90 ");
    }
}

Test(ranks, a_member_waits_for_a_late_one_that_is_served_before_it)
{
    begin(4, false);
    const int64_t starts[] = {10 * MS, 60 * MS, 20 * MS, 5 * MS};
    for (int rank = 0; rank < 4; rank++)
        call(rank, starts[rank], (rank == 3 ? 11 : 61) * MS, rooted(CL_FLOW_TO_ROOT, 1 << 20));
    match();
    cr_expect_str_eq(waits(2, MS), "20-60 ");
    cr_expect_str_eq(waits(3, MS), "5-10 ");
}

Test(ranks, a_root_that_buffers_its_broadcast_waits_for_nobody)
{
    begin(2, false);
    call(0, 10 * MS, 11 * MS, rooted(CL_FLOW_FROM_ROOT, 64 << 10));
    call(1, 90 * MS, 91 * MS, rooted(CL_FLOW_FROM_ROOT, 64 << 10));
    match();
    cr_expect_str_eq(waits(0, MS), "");
}

Test(ranks, a_tiny_send_does_not_wait_beside_a_receive_that_does)
{
    begin(2, false);
    call(0, 10 * MS, 50 * MS + 9000, receive_from(1, 0));
    cl_side beside = *cl_vec_last(&parts[0].sides.list);
    beside.sort = CL_SEND;
    beside.size = 8;
    cl_part_add_side(&parts[0], beside);
    call(1, 50 * MS, 50 * MS + 1000, send_to(0, 0, 8));
    call(1, 50 * MS + 2000, 50 * MS + 3000, receive_from(0, 0));
    match();
    cr_assert_eq(parts[0].causes.count, 1);
    cr_expect_eq(parts[0].causes.items[0].kind, CL_EDGE_MESSAGE);
}

static int64_t jitter_of(int64_t step)
{
    return (int64_t)(cl_mix((uint64_t)step + 1) % 900) * 1000;
}

Test(ranks, one_half_of_each_iteration_is_not_paired_with_the_other)
{
    begin(2, true);
    cl_side side = collective(CL_FLOW_ALL, CL_UNSTATED, 2);
    for (int64_t i = 0; i < 33; i++) {
        int64_t stop = 17 * MS * (i / 2) + jitter_of(i / 2) + (i % 2 ? 7 * MS : 0) + MS;
        call(0, stop - MS / 5, stop, side);
        call(1, stop - MS / 10 + 5 * MS, stop + 5 * MS, side);
    }
    match();
    cr_expect_eq(parts[0].offset - parts[1].offset, 5 * MS);
}

/* Each step has a collective in each half of four ranks, and then one of them all. */
static void add_groups(int rank, int64_t step_length, int64_t clock_error)
{
    cl_side side = collective(CL_FLOW_ALL, CL_UNSTATED, 4);
    side.group = CL_GROUP_ONE_OF_SEVERAL;
    for (int64_t step = 0; step < 8; step++) {
        int64_t start = 200 * MS + step_length * step + clock_error;
        int64_t stop = start + (rank < 2 ? 3 : 25) * MS + jitter_of(2 * step + rank / 2);
        call(rank, stop - 2 * MS, stop, side);
        stop = start + 45 * MS + jitter_of(100 + step);
        call(rank, stop - (rank == 3 ? 1 : 11) * MS, stop, side);
    }
}

Test(ranks, unnamed_groups_are_joined_whichever_clock_is_wrong)
{
    static const int64_t errors[] = {-30 * MS, 8 * MS, 100 * MS, 5000 * MS};
    for (size_t i = 0; i < CL_COUNT(errors) * MOST_RANKS; i++) {
        int wrong = (int)(i % MOST_RANKS);
        begin(MOST_RANKS, true);
        for (int rank = 0; rank < MOST_RANKS; rank++)
            add_groups(rank, 60 * MS, rank == wrong ? errors[i / MOST_RANKS] : 0);
        match();
        for (int rank = 0; rank < MOST_RANKS; rank++)
            cr_expect_eq(parts[rank].offset - parts[wrong].offset,
                         rank == wrong ? 0 : errors[i / MOST_RANKS], "case %zu, rank %d", i, rank);
    }
}

Test(ranks, a_rank_that_cannot_be_lined_up_is_warned_of_and_makes_no_wait)
{
    begin(2, true);
    for (int rank = 0; rank < 2; rank++) {
        add_groups(rank, (rank ? 73 : 60) * MS, 0);
        for (size_t i = 0; i < parts[rank].sides.list.count; i++)
            parts[rank].sides.list.items[i].members = 2;
    }
    match();
    cr_expect_str_eq(waits(0, MS), "");
    cr_expect_eq(parts[0].messages.items[0].absent, 1);
    cr_expect_eq(parts[1].offset, parts[0].offset);
    cr_expect(strstr(warnings_text(&warnings), "unaligned_ranks"));
}

Test(ranks, hosts_whose_collectives_never_meet_are_warned_of)
{
    for (int64_t error = 0; error <= 10 * MS; error += 10 * MS) {
        begin(MOST_RANKS, true);
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            parts[rank].host = cl_part_text(&parts[rank], rank < 2 ? "one" : "other");
            add_groups(rank, 60 * MS, rank < 2 ? 0 : error);
        }
        match();
        cr_expect_eq(strstr(warnings_text(&warnings), "unaligned_ranks") != NULL, error != 0);
    }
}

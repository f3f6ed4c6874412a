/* Legion's binary logs, its text logs and those of Legion Spy. */
#include <criterion/criterion.h>

#include "importer/legion/spy.h"
#include "tests/unit/logs.h"

#define PROCESSOR UINT64_C(0x1d00020000000001) /* of node 2 */

static cl_buffer binary;
static cl_supplements *spied;
static cl_warnings spy_warnings;

static void forget(void)
{
    cl_buffer_free(&binary);
    cl_supplement->free(spied);
    cl_warnings_free(&spy_warnings);
    log_forget();
}

TestSuite(legion, .fini = forget);

enum { PROC_DESC = 1, TASK_KIND, TASK_INFO, NOVELTY };

static void add_number(uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        cl_buffer_add(&binary, &(uint8_t){(uint8_t)(number >> 8 * i)}, 1);
}

/* The task's fields have an order and sizes that no release uses, so only the preamble tells. */
static void begin_binary(void)
{
    cl_buffer_add_text(&binary, "FileType: BinaryLegionProf v: 1.0\n"
                                "ProcDesc {id:1, proc_id:ProcID:8, kind:ProcKind:4}\n"
                                "TaskKind {id:2, task_id:TaskID:4, name:string:-1}\n"
                                "TaskInfo {id:3, stop:timestamp_t:8, start:timestamp_t:2, "
                                "op_id:UniqueID:1, proc_id:ProcID:8}\n"
                                "Novelty {id:4, remark:string:-1}\n\n");
    add_number(PROC_DESC, 4);
    add_number(PROCESSOR, 8);
    add_number(2, 4);
    add_number(TASK_KIND, 4);
    add_number(0, 4);
    cl_buffer_add(&binary, "solve", sizeof "solve");
}

static void add_task(uint64_t operation, uint64_t start, uint64_t stop)
{
    add_number(TASK_INFO, 4);
    add_number(stop, 8);
    add_number(start, 2);
    add_number(operation, 1);
    add_number(PROCESSOR, 8);
}

Test(legion, records_are_decoded_as_the_preamble_declares)
{
    begin_binary();
    add_task(1, 300, 5000000000);
    add_number(NOVELTY, 4);
    cl_buffer_add(&binary, "new", sizeof "new");
    add_task(2, 65535, 70000);
    assert_ok(log_read(binary.bytes, binary.size));
    cr_assert_str_eq(log_format->title, "a Legion Prof log");
    cr_assert_eq(log_header.node, 2);
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "300-5000000000 65535-70000 ");
    cr_assert_eq(log_part.items.items[2].operation, 2);
    cr_assert_str_eq(warnings_text(&log_part.warnings), "unknown_record 1 no_events 1 ");
}

Test(legion, a_binary_log_ends_at_a_cut_or_an_undeclared_record)
{
    begin_binary();
    add_task(1, 10, 20);
    add_task(2, 30, 40);
    log_check_every_cut(binary.bytes, 1, binary.size, CL_KIND_TASK);

    assert_ok(log_read(binary.bytes, binary.size - 1));
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "10-20 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "damaged_log 1 no_events 1 ");

    add_number(77, 4);
    add_task(3, 50, 60);
    assert_ok(log_read(binary.bytes, binary.size));
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "10-20 30-40 ");
    cr_assert(strstr(log_part.warnings.list.items[0].message, "77, is not declared"));
}

Test(legion, a_bad_preamble_is_refused_with_its_byte)
{
#define HEADER "FileType: BinaryLegionProf v: 1.0\n"
    assert_fails(log_read_text(HEADER "A {id:1, x:T:8}\n"), "byte 50: the file ends");
    assert_fails(log_read_text(HEADER "A {id:1, x:T:8}\nB {id:1}\n\n"), "byte 50: a line");
    assert_fails(log_read_text(HEADER "A {id:99999}\n\n"), "byte 34: a line");
    assert_fails(log_read_text(HEADER "A {id:1, x:T:-2}\n\n"), "garbled");
    assert_fails(log_read_text(HEADER "A {id:1, x}\n\n"), "garbled");
}

#define PROF(node, text) "[" #node " - 7fa1] 0.2 {3}{legion_prof}: Prof " text "\n"
#define TEXT_TASK(node, operation, times) \
    PROF(node, "Task Info " #operation " 0 1 1d00020000000001 " times)
#define TEXT_START PROF(2, "Proc Desc 1d00020000000001 2") TEXT_TASK(2, 1, "1 2 10 20")

Test(legion, a_text_log_is_found_among_other_output_and_loses_only_its_odd_lines)
{
    assert_ok(log_read_text("starting\n" TEXT_START "step 1\n" PROF(2, "Task Info 2 zero") PROF(
        2, "Novelty 1") TEXT_TASK(3, 3, "1 2 50 60") TEXT_TASK(2, 4, "1 2 30 40")));
    cr_assert_str_eq(log_format->title, "a Legion Prof text log");
    cr_assert_eq(log_header.node, 2);
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "10-20 30-40 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings),
                     "garbled_line 1 unknown_record 1 foreign_line 1 no_events 1 ");
}

Test(legion, a_text_line_with_no_end_is_left_out_since_its_last_number_may_be_cut)
{
    static const char log[] = TEXT_START TEXT_TASK(2, 2, "1 2 30 4000");
    log_check_every_cut(log, 1, strlen(log), CL_KIND_TASK);
    assert_ok(log_read(log, strlen(log) - strlen("0\n")));
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "10-20 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "damaged_log 1 no_events 1 ");
}

#define SPY(node, text) "[" #node " - 7fa1] 0.2 {2}{legion_spy}: " text

static void read_spy(const char *log)
{
    cl_stream stream;
    const char *path = scratch_write("spy", log, strlen(log));
    assert_ok(cl_stream_open(&stream, path, NULL, NULL, &test_error));
    cr_assert(cl_supplement->sniff(&stream));
    assert_ok(cl_supplement->read(&stream, "spy", &spied, &spy_warnings, &test_error));
    cl_stream_close(&stream);
}

static void assert_fact(const lg_spy_log *log, size_t place, lg_spy_fact expected)
{
    cr_assert_lt(place, log->facts.count);
    lg_spy_fact fact = log->facts.items[place];
    cr_assert(fact.sort == expected.sort && fact.operation == expected.operation &&
              fact.before == expected.before && fact.after == expected.after);
}

Test(legion, spy_lines_become_the_facts_of_their_node)
{
    read_spy(SPY(0, "Operation Events 10 a1 ff\n") "[mpi,0]<stdout>:" SPY(3, "Event Event 1 2\r\n")
                 SPY(0, "Event Event Later 1 2\n") "50%\r" SPY(0, "Index Point 10 11\n"));
    cr_assert_eq(spied->logs.count, 2);
    const lg_spy_log *logs = spied->logs.items;
    cr_assert(logs[0].node == 0 && logs[0].facts.count == 2 && logs[1].node == 3);
    assert_fact(&logs[0], 0, (lg_spy_fact){10, 0xa1, 0xff, LG_SPY_OPERATION});
    assert_fact(&logs[0], 1, (lg_spy_fact){11, 10, 0, LG_SPY_PARENT});
    assert_fact(&logs[1], 0, (lg_spy_fact){0, 1, 2, LG_SPY_EDGE});
    cr_assert_str_eq(warnings_text(&spy_warnings), "");
}

Test(legion, a_spy_line_that_is_garbled_or_cut_costs_only_itself)
{
    read_spy(SPY(0, "Event Event 1 xyz\n") SPY(0, "Event Event 1 fffffffffffffffff\n")
                 SPY(0, "Event Event 3 4\n") SPY(0, "Event Event 5"));
    cr_assert_eq(spied->logs.items[0].facts.count, 1);
    assert_fact(spied->logs.items, 0, (lg_spy_fact){0, 3, 4, LG_SPY_EDGE});
    cr_assert_str_eq(warnings_text(&spy_warnings), "spy_damaged_line 3 ");
}

Test(legion, a_spy_log_without_events_is_not_used)
{
    read_spy(SPY(0, "Index Point 10 11\n"));
    cr_assert_eq(spied->logs.count, 0);
    cr_assert_str_eq(warnings_text(&spy_warnings), "spy_without_events 1 ");
}

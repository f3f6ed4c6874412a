#include <criterion/criterion.h>

#include "base/json_scan.h"
#include "base/vec.h"

enum { LONGEST = 200 };

static cl_json_scan scan;

/* The tidy copy of the value at the start of a text, or NULL. */
static const char *tidy_of(const char *text, size_t size)
{
    static uint8_t input[LONGEST + CL_JSON_SLACK];
    static char copy[CL_JSON_GROWTH * LONGEST + CL_JSON_SLACK];
    cr_assert_leq(size, LONGEST);
    memset(input, 0, sizeof input);
    memcpy(input, text, size);
    scan = (cl_json_scan){.at = input, .out = copy};
    if (!cl_json_copy_value(&scan))
        return NULL;
    *scan.out = '\0';
    return copy;
}

static cl_tidy tidy(const char *text)
{
    return (cl_tidy){text, strlen(text)};
}

Test(json_scan, each_fault_is_repaired_and_counted)
{
    static const struct {
        const char *text;
        const char *tidy;
        int repair; /* or -1 */
    } cases[] = {
        {"{ \"a b\" : [ 1 , true ] , \"c\" : { } } rest", "{\"a b\":[1,true],\"c\":{}}", -1},
        {"[007,1.,-0.5E+3]", "[7,1,-0.5e+3]", -1},
        {"\"\xc3\xa4\\ud83d\\ude00\\n\"", "\"\xc3\xa4\\ud83d\\ude00\\n\"", -1},
        {"\"\xff\"", "\"\xef\xbf\xbd\"", CL_JSON_BAD_UTF8},
        {"\"\\ud83d\"", "\"\xef\xbf\xbd\"", CL_JSON_BAD_UTF8},
        {"\"a\tb\"", "\"a\\u0009b\"", CL_JSON_CONTROL_BYTE},
        {"\"C:\\Users\"", "\"C:\\\\Users\"", CL_JSON_LONE_BACKSLASH},
        {"[-Infinity]", "[null]", CL_JSON_NOT_A_NUMBER},
        {"{\"a\":1,}", "{\"a\":1}", CL_JSON_EXTRA_COMMA},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        cr_assert_str_eq(tidy_of(cases[i].text, strlen(cases[i].text)), cases[i].tidy);
        for (int repair = 0; repair < CL_JSON_REPAIR_COUNT; repair++)
            cr_assert_eq(scan.repairs[repair], repair == cases[i].repair, "%s", cases[i].text);
    }
}

Test(json_scan, what_is_cut_malformed_or_too_deep_fails)
{
    static const char whole[] = "{\"key\":[\"a\\\"\\u00e4\",-1.5e3,null,{}]}";
    for (size_t size = 0; size < strlen(whole); size++)
        cr_assert_null(tidy_of(whole, size), "%zu", size);
    static const char *const malformed[] = {"[1 2]", "{1:2}", "{\"a\" 1}", "[1}", "1e", "oops"};
    for (size_t i = 0; i < CL_COUNT(malformed); i++)
        cr_assert_null(tidy_of(malformed[i], strlen(malformed[i])), "%s", malformed[i]);

    char nest[2 * CL_JSON_MAX_DEPTH + 2];
    memset(nest, '[', sizeof nest / 2);
    memset(nest + sizeof nest / 2, ']', sizeof nest / 2);
    cr_assert_not_null(tidy_of(nest + 1, sizeof nest - 2));
    cr_assert(!tidy_of(nest, sizeof nest) && scan.too_deep);
}

Test(json_scan, members_and_texts_are_read_from_the_copy)
{
    cl_tidy object = tidy("{\"a\":{\"b\":\"},\"},\"b\":\"\\u00e4\\ud83d\\ude00\\t\\\"\"}");
    cr_assert(cl_tidy_is(cl_tidy_member(object, "a"), "{\"b\":\"},\"}"));
    cr_assert_eq(cl_tidy_member(object, "c").size, 0);
    cr_assert_eq(cl_tidy_member(tidy("[\"a\",1]"), "a").size, 0);
    cl_buffer text = {0};
    cl_tidy_add_text(&text, cl_tidy_unquoted(cl_tidy_member(object, "b")));
    cr_assert_str_eq(cl_buffer_text(&text), "\xc3\xa4\xf0\x9f\x98\x80\t\"");
    cl_buffer_free(&text);
}

Test(json_scan, decimals_are_exact_beyond_a_double)
{
    int64_t value;
    cr_assert(cl_tidy_decimal(tidy("1712867402305721.001"), 3, &value) &&
              value == 1712867402305721001);
    cr_assert(cl_tidy_decimal(tidy("\"-1.5e-3\""), 3, &value) && value == -2);
    cr_assert(cl_tidy_decimal(tidy("1e-999999"), 3, &value) && value == 0);
    cr_assert_not(cl_tidy_decimal(tidy("1e16"), 3, &value));
    cr_assert_not(cl_tidy_decimal(tidy("\"12us\""), 3, &value));
    cr_assert_not(cl_tidy_decimal(tidy("null"), 3, &value));
}

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "base/vec.h"
#include "tests/unit/random.h"

#define BAD "\xef\xbf\xbd"

Test(text, bad_utf8_is_replaced_byte_by_byte)
{
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 \xf4\x8f\xbf\xbf", "caf\xc3\xa9 \xf4\x8f\xbf\xbf"},
        {"cut \xe2\x82", "cut " BAD BAD},
        {"overlong \xc0\xaf", "overlong " BAD BAD},
        {"surrogate \xed\xa0\x80", "surrogate " BAD BAD BAD},
        {"too high \xf4\x90\x80\x80", "too high " BAD BAD BAD BAD},
        {"\x80 alone", BAD " alone"},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        cl_buffer out = {0};
        bool replaced = cl_text_add_utf8(&out, cases[i][0], strlen(cases[i][0]));
        cr_assert_str_eq(cl_buffer_text(&out), cases[i][1]);
        cr_assert_eq(replaced, i > 0);
        cl_buffer_free(&out);
    }
}

Test(text, any_bytes_give_json_that_parses_back)
{
    static const char alphabet[] = "a\"\\\n\t\x01\x7f\x80\xa0\xbf\xc2\xe0\xed\xf0\xf4\xff";
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char text[12] = {0};
        for (int64_t i = random_between(&seed, 0, sizeof text - 1); i > 0; i--)
            text[i - 1] = alphabet[random_between(&seed, 0, sizeof alphabet - 2)];
        cl_buffer json = {0};
        cl_buffer repaired = {0};
        cl_text_add_json(&json, text);
        cl_text_add_utf8(&repaired, text, strlen(text));
        json_t *parsed = json_loads(cl_buffer_text(&json), JSON_DECODE_ANY, NULL);
        cr_assert_not_null(parsed, "%s", cl_buffer_text(&json));
        cr_assert_str_eq(json_string_value(parsed), cl_buffer_text(&repaired));
        json_decref(parsed);
        cl_buffer_free(&json);
        cl_buffer_free(&repaired);
    }
}

Test(text, control_characters_cannot_reach_a_terminal)
{
    cl_buffer out = {0};
    cl_text_add_printable(&out, "\x1b[2J\r\n\x7f\xc2\x9b \xc2\xb5s");
    cr_assert_str_eq(cl_buffer_text(&out), "\\x1b[2J\\x0d\\n\\x7f\\x9b \xc2\xb5s");
    cl_buffer_free(&out);
}

Test(text, amounts_have_three_digits_and_round_into_the_next_unit)
{
    static const struct {
        cl_short_text (*format)(int64_t);
        int64_t amount;
        const char *text;
    } cases[] = {
        {cl_duration_text, 0, "0 ns"},
        {cl_duration_text, 999, "999 ns"},
        {cl_duration_text, 9996, "10.0 µs"},
        {cl_duration_text, 999600, "1.00 ms"},
        {cl_duration_text, -1350000, "-1.35 ms"},
        {cl_duration_text, 7200000000000, "7200 s"},
        {cl_size_text, 1023, "1023 B"},
        {cl_size_text, 96000000, "91.6 MiB"},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        cl_short_text found = cases[i].format(cases[i].amount);
        cr_assert_str_eq(found.text, cases[i].text);
    }
}

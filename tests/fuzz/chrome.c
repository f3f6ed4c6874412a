/* The parser of Chrome traces, and the look at their ends that finds their run. Whatever the
 * parser hands on must be JSON that jansson accepts. */
#include <jansson.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "importer/chrome/parser.h"
#include "importer/formats.h"
#include "tests/fuzz/harness.h"

extern const cl_format cl_chrome_format;

static void check_value(cl_tidy value)
{
    if (!value.size)
        return;
    json_error_t error;
    json_t *tree = json_loadb(value.bytes, value.size, JSON_DECODE_ANY, &error);
    fuzz_require(tree || json_error_code(&error) == json_error_numeric_overflow, "tidy JSON",
                 error.text);
    if (json_is_string(tree)) {
        cl_buffer text = {0};
        cl_tidy_add_text(&text, cl_tidy_unquoted(value));
        fuzz_require(strcmp(cl_buffer_text(&text), json_string_value(tree)) == 0,
                     "a string's text is jansson's", json_string_value(tree));
        cl_buffer_free(&text);
    }
    int64_t number;
    if (cl_tidy_decimal(value, 0, &number) && json_is_integer(tree))
        fuzz_require(number == json_integer_value(tree), "an integer is jansson's", "it is not");
    json_decref(tree);
}

static void check_event(chrome_event *event)
{
    check_value(event->name);
    check_value(event->ts);
    check_value(event->args);
    cl_tidy key;
    cl_tidy value;
    bool has_members = cl_tidy_is_object(event->args);
    while (has_members && cl_tidy_next_member(&event->args, &key, &value))
        check_value(value);
}

/* An import looks at the end only of long traces, which would be slow to fuzz. */
static void probe_both_ends(const char *path)
{
    cl_stream stream;
    cl_error error;
    cl_log_header header = {0};
    if (!cl_stream_open(&stream, path, NULL, NULL, &error) &&
        !cl_chrome_format.probe(&stream, &header, &error)) {
        cl_chrome_format.probe_end(path, false, &header);
        fuzz_require(header.start <= header.stop, "the trace's span", "it is reversed");
    }
    cl_stream_close(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int file = memfd_create("trace", MFD_CLOEXEC);
    fuzz_require(file >= 0 && write(file, bytes, size) == (ssize_t)size, "the input",
                 "not written");
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    cl_stream stream;
    cl_error error;
    chrome_looks_like_json(bytes, size);
    if (!cl_stream_open(&stream, path, NULL, NULL, &error)) {
        chrome_parser parser;
        chrome_event event;
        fuzz_require(!chrome_parser_open(&parser, &stream), "the parser", "no memory");
        while (chrome_parser_next(&parser, &event))
            check_event(&event);
        chrome_parser_close(&parser);
    }
    cl_stream_close(&stream);
    probe_both_ends(path);
    close(file);
    return 0;
}

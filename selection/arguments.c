/* Checks of what selectors and directives are given. */
#include <ctype.h>
#include <stdlib.h>

#include "selection/tokens.h"

static int compile(cl_literal *literal, cl_error *error)
{
    int code;
    PCRE2_SIZE offset;
    literal->regex =
        pcre2_compile((PCRE2_SPTR)literal->text + (*literal->text == '@'), PCRE2_ZERO_TERMINATED,
                      PCRE2_ANCHORED | PCRE2_ENDANCHORED, &code, &offset, NULL);
    if (literal->regex)
        return 0;
    PCRE2_UCHAR message[256] = "";
    pcre2_get_error_message(code, message, sizeof message);
    return cl_fail_as(error, CL_BAD_PARAMETER, "bad pattern \"%.200s\": %s%s", literal->text,
                      (const char *)message, *literal->text == '*' ? "; any text is .*" : "");
}

/* What the argument should have been, or NULL if it is right. */
static const char *mismatch(char letter, const cl_literal *literal)
{
    bool is_text = literal->type == CL_LITERAL_TEXT;
    bool is_number = literal->type == CL_LITERAL_NUMBER;
    double number = literal->number;
    switch (letter) {
    case 'n':
        return is_number ? NULL : "a number";
    case 'w':
        return is_number && number >= 0 && number <= UINT32_MAX && number == floor(number)
                   ? NULL
                   : "a whole number from 0";
    case 'b':
        return literal->type == CL_LITERAL_BOOLEAN ? NULL : "true or false";
    case 'o':
        /* cl_compare is false for unknown text, and each real comparison holds for one of these. */
        return is_text && (cl_compare(0, literal->text, 1) || cl_compare(1, literal->text, 0) ||
                           cl_compare(0, literal->text, 0))
                   ? NULL
                   : "one of \"<\", \"<=\", \"==\", \"!=\", \">=\" and \">\"";
    default:
        return is_text ? NULL : "a string";
    }
}

int cl_step_check(cl_pipeline_step *step, cl_error *error)
{
    const cl_selector *selector = step->selector;
    const char *name = selector->name;
    const char *letter = selector->arguments;
    for (size_t i = 0; i < step->argument_count; i++) {
        letter += *letter == '?';
        if (!*letter)
            return cl_fail_as(error, CL_BAD_PARAMETER, "too many arguments; try %s(%s)", name,
                              selector->example);
        const char *wanted = mismatch(*letter, &step->arguments[i]);
        if (wanted)
            return cl_fail_as(error, CL_BAD_PARAMETER, "argument %zu must be %s; try %s(%s)", i + 1,
                              wanted, name, selector->example);
        if (*letter == 'p' && compile(&step->arguments[i], error))
            return -1;
        letter += letter[1] != '*';
    }
    if (letter < selector->arguments + strcspn(selector->arguments, "?"))
        return cl_fail_as(error, CL_BAD_PARAMETER, "too few arguments; try %s(%s)", name,
                          selector->example);
    if (step->input_count < selector->least_inputs)
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s takes %zu sets; try [%%a, %%b] |> %s", name,
                          selector->least_inputs, name);
    if (step->input_count > selector->most_inputs)
        return cl_fail_as(
            error, CL_BAD_PARAMETER, "%s takes at most %zu set%s, not %zu; unite sets with |", name,
            selector->most_inputs, selector->most_inputs == 1 ? "" : "s", step->input_count);
    return 0;
}

static bool read_count(const char **at, long long *count)
{
    size_t digits = strspn(*at, "0123456789");
    *count = strtoll(*at, NULL, 10);
    *at += digits;
    return digits > 0 && digits < 16;
}

static bool read_ranges(const char *at, cl_buffer *pairs)
{
    for (;; at++) {
        long long first;
        if (!read_count(&at, &first))
            return false;
        long long last = first;
        if (*at == '-') {
            at++;
            if (!read_count(&at, &last) || last < first)
                return false;
        }
        cl_buffer_printf(pairs, "%s[%lld,%lld]", pairs->size ? "," : "", first, last);
        if (*at != ',')
            return !*at;
    }
}

int cl_output_parse_level(cl_pipeline *pipeline, const char *text, cl_pipeline_output *output,
                          cl_error *error)
{
    size_t size = isdigit((unsigned char)*text) ? 0 : strcspn(text, ":");
    output->level = cl_intern_add(&pipeline->texts, text, size);
    if (!output->level)
        return cl_fail_memory(error);
    if (!text[size])
        return 0;
    cl_buffer pairs = {0};
    bool is_valid = read_ranges(text + size + (text[size] == ':'), &pairs);
    if (is_valid && !pairs.failed)
        output->invocations = cl_intern_add(&pipeline->texts, pairs.bytes, pairs.size);
    cl_buffer_free(&pairs);
    if (!is_valid)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "expected a level and invocations, as in \"detail:1-10,100\"");
    return output->invocations ? 0 : cl_fail_memory(error);
}

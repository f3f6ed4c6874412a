#include "questions/core/options.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/parse.h"
#include "base/sort.h"
#include "schema/duration.h"

static int parse_integer(cl_setting *setting, int64_t least, int64_t most, cl_error *error)
{
    const char *at = setting->text;
    if (cl_scan_integer(&at, &setting->number) && !*at && setting->number >= least &&
        setting->number <= most)
        return 0;
    return cl_fail(error, "takes a whole number from %" PRId64 " to %" PRId64, least, most);
}

static int parse_numbers(const cl_setting *setting, cl_error *error)
{
    const char *at = setting->text;
    int64_t number = 0;
    while (isdigit((unsigned char)*at) && cl_scan_integer(&at, &number)) {
        if (!*at)
            return 0;
        if (!cl_scan_text(&at, ","))
            break;
    }
    return cl_fail(error, "takes numbers with commas between");
}

/* The bytes in a unit such as "", "K", "MB" or "GiB", or 0 if it is none. */
static int64_t unit_size(const char *unit)
{
    static const char letters[] = "KMGT";
    const char *letter = *unit ? strchr(letters, toupper((unsigned char)*unit)) : NULL;
    if (letter)
        unit += 1 + (strcasecmp(unit + 1, "iB") == 0);
    if (*unit && strcasecmp(unit, "B") != 0)
        return 0;
    return letter ? INT64_C(1024) << 10 * (letter - letters) : 1;
}

static int parse_size(cl_setting *setting, cl_error *error)
{
    char *end = NULL;
    double amount = strtod(setting->text, &end);
    size_t digits = strspn(setting->text, "0123456789.");
    int64_t unit = digits && end == setting->text + digits ? unit_size(end) : 0;
    double bytes = amount * (double)unit;
    if (!unit || bytes > 0x1p62)
        return cl_fail(error, "takes a size such as 512M or 4G");
    setting->number = (int64_t)bytes;
    if (setting->number < setting->option->least)
        return cl_fail(error, "must be at least %" PRId64 "M", setting->option->least >> 20);
    return 0;
}

static int parse_choice(cl_setting *setting, cl_error *error)
{
    assert(setting->option->value);
    for (const char *at = setting->option->value; *at; setting->number++) {
        size_t length = strcspn(at, "|");
        if (strlen(setting->text) == length && memcmp(setting->text, at, length) == 0)
            return 0;
        at += length + (at[length] == '|');
    }
    return cl_fail(error, "takes one of %s", setting->option->value);
}

/* The message says what the option takes, and leaves out its name and the value. */
static int parse_value(cl_setting *setting, bool is_command, cl_error *error)
{
    const cl_option *option = setting->option;
    switch (option->type) {
    case CL_OPTION_FLAG:
        return cl_fail(error, "takes no value");
    case CL_OPTION_INTEGER:
        return parse_integer(setting, option->least, option->most, error);
    case CL_OPTION_NUMBERS:
        return parse_numbers(setting, error);
    case CL_OPTION_SIZE:
        return parse_size(setting, error);
    case CL_OPTION_DURATION:
        if (!is_command)
            return parse_integer(setting, INT64_MIN, INT64_MAX, error);
        if (cl_duration_parse(setting->text, &setting->number))
            return 0;
        return cl_fail(error, "takes a time with its unit, such as 1.5s or 200ms");
    case CL_OPTION_CHOICE:
        return parse_choice(setting, error);
    case CL_OPTION_INTERVAL:
        return is_command ? 0 : parse_integer(setting, option->least, INT64_MAX, error);
    default:
        return 0;
    }
}

static int64_t count_values(const cl_arguments *arguments, const cl_option *option)
{
    int64_t count = 0;
    for (size_t place = 0; cl_option_next(arguments, option, &place);)
        count++;
    return count;
}

static int check_setting(const cl_arguments *arguments, cl_setting *setting, cl_error *error)
{
    const cl_option *option = setting->option;
    bool is_flag = arguments->is_command && option->name;
    char label[64];
    (void)snprintf(label, sizeof label, "%s%s", is_flag ? "--" : "",
                   is_flag ? option->name : (option->key ? option->key : option->value));

    if (!setting->text && option->type == CL_OPTION_FLAG)
        return 0;
    if (!setting->text || (is_flag && option->value && !*setting->text))
        return cl_fail(error, "%s needs a value%s%s", label, option->value ? ": " : "",
                       option->value ? option->value : "");
    if (!arguments->is_command && !option->repeats && cl_option_given(arguments, option))
        return cl_fail(error, "%s is given more than once", label);
    if (!arguments->is_command && option->repeats &&
        count_values(arguments, option) == option->most)
        return cl_fail(error, "%s may be given at most %" PRId64 " times", label, option->most);

    cl_error problem;
    if (parse_value(setting, arguments->is_command, &problem))
        return cl_fail(error, "%s %s, not '%.64s'", label, problem.message, setting->text);
    return option->check ? option->check(setting->text, error) : 0;
}

int cl_arguments_add(cl_arguments *arguments, const cl_option *option, const char *text,
                     cl_error *error)
{
    assert(option);
    cl_setting setting = {option, text, 0};
    if (check_setting(arguments, &setting, error)) {
        error->code = CL_WRONG_USAGE;
        return -1;
    }
    return cl_vec_push(&arguments->settings, setting) ? cl_fail_memory(error) : 0;
}

void cl_arguments_free(cl_arguments *arguments)
{
    cl_vec_free(&arguments->settings);
    cl_vec_free(&arguments->operands);
}

const cl_option *cl_option_with_key(const cl_option *const *options, const char *key)
{
    for (; options && *options; options++) {
        if ((*options)->key && strcmp((*options)->key, key) == 0)
            return *options;
    }
    return NULL;
}

static const cl_setting *last_setting(const cl_arguments *arguments, const cl_option *option)
{
    for (size_t i = arguments->settings.count; i-- > 0;) {
        if (arguments->settings.items[i].option == option)
            return &arguments->settings.items[i];
    }
    return NULL;
}

bool cl_option_given(const cl_arguments *arguments, const cl_option *option)
{
    return last_setting(arguments, option) != NULL;
}

const char *cl_option_text(const cl_arguments *arguments, const cl_option *option,
                           const char *otherwise)
{
    const cl_setting *setting = last_setting(arguments, option);
    return setting ? setting->text : otherwise;
}

int64_t cl_option_number(const cl_arguments *arguments, const cl_option *option, int64_t otherwise)
{
    const cl_setting *setting = last_setting(arguments, option);
    return setting ? setting->number : otherwise;
}

const char *cl_option_next(const cl_arguments *arguments, const cl_option *option, size_t *place)
{
    while (*place < arguments->settings.count) {
        const cl_setting *setting = &arguments->settings.items[(*place)++];
        if (setting->option == option)
            return setting->text;
    }
    return NULL;
}

int cl_option_numbers(const cl_arguments *arguments, const cl_option *option, cl_numbers *numbers,
                      cl_error *error)
{
    assert(option->type == CL_OPTION_NUMBERS);
    *numbers = (cl_numbers){0};
    int64_t number = 0;
    for (const char *at = cl_option_text(arguments, option, ""); cl_scan_integer(&at, &number);) {
        if (cl_vec_push(numbers, number))
            return cl_fail_memory(error);
        cl_scan_text(&at, ",");
    }
    if (!numbers->count)
        return 0;
    qsort(numbers->items, numbers->count, sizeof number, cl_compare_integers);
    size_t kept = 1;
    for (size_t i = 1; i < numbers->count; i++) {
        if (numbers->items[i] != numbers->items[kept - 1])
            numbers->items[kept++] = numbers->items[i];
    }
    numbers->count = kept;
    return 0;
}

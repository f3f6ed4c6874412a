#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/duration.h"

static int parse_integer(cl_setting *setting, cl_error *error)
{
    const cl_option *option = setting->option;
    char *end = NULL;
    errno = 0;
    setting->number = strtoll(setting->text, &end, 10);
    if (!errno && !*end && setting->number >= option->least && setting->number <= option->most)
        return 0;
    return cl_fail(error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                   option->name, option->least, option->most, setting->text);
}

static int parse_numbers(const cl_setting *setting, cl_error *error)
{
    enum { MOST_DIGITS = 18 };
    for (const char *at = setting->text;; at++) {
        size_t digits = strspn(at, "0123456789");
        at += digits;
        if (!digits || digits > MOST_DIGITS || (*at && *at != ','))
            return cl_fail(error, "--%s takes numbers with commas between, not '%s'",
                           setting->option->name, setting->text);
        if (!*at)
            return 0;
    }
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
    const cl_option *option = setting->option;
    char *end = NULL;
    double amount = strtod(setting->text, &end);
    size_t digits = strspn(setting->text, "0123456789.");
    int64_t unit = digits && end == setting->text + digits ? unit_size(end) : 0;
    double bytes = amount * (double)unit;
    if (!unit || bytes > 0x1p62)
        return cl_fail(error, "--%s takes a size such as 512M or 4G, not '%s'", option->name,
                       setting->text);
    setting->number = (int64_t)bytes;
    if (setting->number < option->least)
        return cl_fail(error, "--%s must be at least %" PRId64 "M, not '%s'", option->name,
                       option->least >> 20, setting->text);
    return 0;
}

static int parse_duration(cl_setting *setting, cl_error *error)
{
    if (cl_duration_parse(setting->text, &setting->number))
        return 0;
    return cl_fail(error, "--%s takes a time with its unit, such as 1.5s or 200ms, not '%s'",
                   setting->option->name, setting->text);
}

static bool is_word(const char *word, const char *text, size_t length)
{
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

static int parse_choice(cl_setting *setting, cl_error *error)
{
    const cl_option *option = setting->option;
    for (const char *at = option->value; *at; setting->number++) {
        size_t length = strcspn(at, "|");
        if (is_word(setting->text, at, length))
            return 0;
        at += length + (at[length] == '|');
    }
    return cl_fail(error, "--%s takes one of %s, not '%s'", option->name, option->value,
                   setting->text);
}

static int parse_value(cl_setting *setting, cl_error *error)
{
    const cl_option *option = setting->option;
    if (option->type == CL_OPTION_FLAG)
        return setting->text ? cl_fail(error, "--%s takes no value", option->name) : 0;
    if (!setting->text || !*setting->text)
        return cl_fail(error, "--%s needs a value: %s", option->name, option->value);
    switch (option->type) {
    case CL_OPTION_INTEGER:
        return parse_integer(setting, error);
    case CL_OPTION_NUMBERS:
        return parse_numbers(setting, error);
    case CL_OPTION_SIZE:
        return parse_size(setting, error);
    case CL_OPTION_DURATION:
        return parse_duration(setting, error);
    case CL_OPTION_CHOICE:
        return parse_choice(setting, error);
    default:
        return 0;
    }
}

/* The option that a word names, with the value that is joined to it: "--jobs=4" or "-j4". */
static cl_setting find_option(const cl_option *const *options, const char *word)
{
    bool is_long = word[1] == '-';
    const char *rest = word + 2 + (is_long ? strcspn(word + 2, "=") : 0);
    for (; *options; options++) {
        if (is_long ? is_word((*options)->name, word + 2, (size_t)(rest - word - 2))
                    : (*options)->letter == word[1])
            return (cl_setting){.option = *options, .text = *rest ? rest + is_long : NULL};
    }
    return (cl_setting){0};
}

int cl_arguments_parse(const cl_option *const *options, char **words, cl_arguments *arguments,
                       cl_error *error)
{
    *arguments = (cl_arguments){0};
    bool options_ended = false;
    while (*words && !arguments->wants_help) {
        const char *word = *words++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (cl_vec_push(&arguments->operands, word))
                return cl_fail_memory(error);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            arguments->wants_help = true;
        } else {
            cl_setting setting = find_option(options, word);
            if (!setting.option)
                return cl_fail(error, "unknown option '%s'", word);
            if (!setting.text && setting.option->type != CL_OPTION_FLAG && *words)
                setting.text = *words++;
            if (parse_value(&setting, error))
                return -1;
            if (cl_vec_push(&arguments->settings, setting))
                return cl_fail_memory(error);
        }
    }
    return 0;
}

void cl_arguments_free(cl_arguments *arguments)
{
    cl_vec_free(&arguments->settings);
    cl_vec_free(&arguments->operands);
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

int cl_option_numbers(const cl_arguments *arguments, const cl_option *option, cl_numbers *numbers,
                      cl_error *error)
{
    *numbers = (cl_numbers){0};
    for (const char *at = cl_option_text(arguments, option, ""); *at;) {
        char *end;
        int64_t number = strtoll(at, &end, 10);
        if (cl_vec_push(numbers, number))
            return cl_fail_memory(error);
        at = end + (*end == ',');
    }
    return 0;
}

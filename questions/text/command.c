#include "questions/text/command.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%"

static void add_quoted(cl_buffer *out, const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
        cl_buffer_add_text(out, word);
        return;
    }
    cl_buffer_add_text(out, "'");
    cl_text_add_in_quotes(out, word, strlen(word));
    cl_buffer_add_text(out, "'");
}

static void add_setting(cl_buffer *out, const cl_setting *setting)
{
    if (setting->option->name)
        cl_buffer_printf(out, " --%s", setting->option->name);
    if (!setting->text)
        return;
    /* A value that begins with a dash could be taken for a flag. */
    cl_buffer_add_text(out, setting->option->name && *setting->text == '-' ? "=" : " ");
    add_quoted(out, setting->text);
}

static bool is_changed(const cl_option *option, const cl_setting *changes)
{
    while (changes->option && changes->option != option)
        changes++;
    return changes->option != NULL;
}

void cl_add_command(cl_buffer *out, const cl_ask *ask, const cl_setting *changes)
{
    const cl_arguments *typed = ask->arguments;
    assert(typed->is_command);
    cl_buffer_printf(out, "critline %s", ask->question->command);
    for (size_t i = 0; i < typed->operands.count; i++) {
        const char *input = typed->operands.items[i];
        cl_buffer_add_text(out, *input == '-' && input[1] ? " ./" : " ");
        add_quoted(out, input);
    }
    for (const cl_setting *change = changes; change->option; change++) {
        assert(change->option->operand != CL_FIRST_OPERAND);
        add_setting(out, change);
    }
    for (size_t i = 0; i < typed->settings.count; i++) {
        if (!is_changed(typed->settings.items[i].option, changes))
            add_setting(out, &typed->settings.items[i]);
    }
}

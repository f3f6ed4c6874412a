/* A command line, checked against its command's options. */
#include <string.h>

#include "cli/command.h"

/* The option that a word names, with the value that is joined to it: "--jobs=4" or "-j4". */
static cl_setting find_option(const cl_option *const *options, const char *word)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word + 2, "=") : 0;
    const char *rest = word + 2 + length;
    for (; options && *options; options++) {
        const char *name = (*options)->name;
        if (is_long ? strlen(name) == length && memcmp(name, word + 2, length) == 0
                    : (*options)->letter == word[1])
            return (cl_setting){.option = *options, .text = *rest ? rest + is_long : NULL};
    }
    return (cl_setting){0};
}

/* Takes out of the operands the one that is a question's option, such as the SQL of `query`. */
static int take_operand(const cl_question *question, cl_arguments *arguments, cl_error *error)
{
    const cl_option *const *option = question->options;
    while (option && *option && !(*option)->operand)
        option++;
    if (!option || !*option)
        return 0;
    const char **operands = arguments->operands.items;
    if ((*option)->operand == CL_LAST_OPERAND) {
        if (arguments->operands.count < 2)
            return cl_fail_usage(error, "name %s after the input", (*option)->operand_noun);
        return cl_arguments_add(arguments, *option, operands[--arguments->operands.count], error);
    }
    if (!arguments->operands.count)
        return cl_fail_usage(error, "too few arguments");
    const char *first = operands[0];
    memmove(operands, operands + 1, --arguments->operands.count * sizeof *operands);
    return cl_arguments_add(arguments, *option, first, error);
}

int cl_command_parse(const cl_command *command, char **words, cl_arguments *arguments,
                     cl_error *error)
{
    *arguments = (cl_arguments){.is_command = true};
    bool options_ended = false;
    while (*words) {
        const char *word = *words++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (cl_vec_push(&arguments->operands, word))
                return cl_fail_memory(error);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            return 1;
        } else {
            cl_setting setting = find_option(command->options, word);
            if (!setting.option)
                return cl_fail_usage(error, "unknown option '%s'", word);
            if (!setting.text && setting.option->type != CL_OPTION_FLAG && *words)
                setting.text = *words++;
            if (cl_arguments_add(arguments, setting.option, setting.text, error))
                return -1;
        }
    }
    if (command->needs_operand && !arguments->operands.count)
        return cl_fail_usage(error, "too few arguments");
    return command->question ? take_operand(command->question, arguments, error) : 0;
}

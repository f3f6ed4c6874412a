/* The table of commands. */
#include <assert.h>
#include <string.h>

#include "cli/command.h"
#include "cli/help/habits.h"
#include "cli/input/input.h"
#include "cli/input/slow_messages.h"
#include "cli/input/trim.h"
#include "questions/questions.h"

enum { MOST_OPTIONS = 40, MOST_COMMANDS = CL_QUESTION_COUNT + 8 };

typedef struct {
    const cl_option *items[MOST_OPTIONS + 1];
    size_t count;
} option_list;

/* Of two flags with one name, the first stands: `memory --memory` takes a memory's id. */
static void add_flags(option_list *list, const cl_option *const *options)
{
    for (; options && *options; options++) {
        bool is_wanted = (*options)->name != NULL;
        for (size_t i = 0; i < list->count && is_wanted; i++)
            is_wanted = strcmp(list->items[i]->name, (*options)->name) != 0;
        assert(list->count < MOST_OPTIONS);
        if (is_wanted)
            list->items[list->count++] = *options;
    }
}

static cl_command command_of(const cl_question *question, option_list *flags)
{
    add_flags(flags, question->options);
    if (cl_has_habits(question->command))
        add_flags(flags, CL_OPTIONS(CL_TRIM_OPTIONS, CL_MESSAGE_OPTIONS));
    if (question->print)
        add_flags(flags, CL_OPTIONS(&cl_json_option));
    add_flags(flags, CL_OPTIONS(CL_INPUT_OPTIONS));
    return (cl_command){
        .name = question->command,
        .usage = question->usage ? question->usage : "INPUT... [OPTION...]",
        .summary = question->summary,
        .description = question->description,
        .options = flags->items,
        .examples = question->examples,
        .needs_operand = question->operands != CL_MAYBE_A_RUN,
        .question = question,
    };
}

const cl_command *cl_commands(void)
{
    static cl_command commands[MOST_COMMANDS];
    static option_list flags[CL_QUESTION_COUNT + 1];
    if (commands[0].name)
        return commands;
    cl_command *next = commands;
    *next++ = cl_serve_command;
    *next++ = cl_import_command;
    *next++ = cl_record_command;
    *next++ = cl_refine_command;
    for (size_t i = 0; i < CL_QUESTION_COUNT; i++) {
        if (cl_questions[i]->command)
            *next++ = command_of(cl_questions[i], &flags[i]);
    }
    *next++ = command_of(&cl_export_question, &flags[CL_QUESTION_COUNT]);
    *next++ = cl_cache_command;
    *next++ = cl_reference_command;
    assert(next < commands + MOST_COMMANDS);
    return commands;
}

const cl_command *cl_command_named(const char *name)
{
    const cl_command *command = cl_commands();
    while (command->name && strcmp(command->name, cl_habit_name(name)) != 0)
        command++;
    if (!command->name)
        return NULL;
    if (!command->question || strcmp(command->name, name) == 0)
        return command;

    /* Under legion_prof's name for it, --nodes is no scope: the other logs are not even read. */
    static option_list flags;
    static cl_command alias;
    add_flags(&flags, CL_OPTIONS(CL_TRIM_OPTIONS));
    alias = command_of(command->question, &flags);
    return &alias;
}

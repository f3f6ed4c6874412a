/* Expressions, whether written f(g(%%)) or g |> f. A stack of open brackets replaces recursion. */
#include <stdio.h>

#include "selection/parser.h"

enum { MAX_STEPS = 4096, MAX_DEPTH = 256, NAME_SIZE = 128 };

typedef struct {
    enum { WHOLE, GROUP, TUPLE, CALL } type;
    cl_pipeline_step step; /* what a tuple or a call has gathered */
    cl_token operation; /* a |, & or - that waits for its right side; its type is 0 if none does */
    size_t left;        /* the step on the left of that operation */
} frame;

typedef struct {
    cl_query_parser *in;
    const cl_token *token;
    CL_VEC(frame) frames;
    bool has_value; /* otherwise an operand comes next */
    size_t value;   /* the step that the last operand gave */
} reading;

static int open_frame(reading *state, frame opened)
{
    state->has_value = false;
    if (state->frames.count == MAX_DEPTH)
        return cl_parser_fail(state->in, state->token->place,
                              "too deeply nested; give some parts names");
    return cl_vec_push(&state->frames, opened) ? cl_fail_memory(state->in->error) : 0;
}

/* The pipeline takes what the step owns, unless this fails. */
static int add_step(reading *state, const cl_pipeline_step *step)
{
    cl_pipeline *pipeline = state->in->pipeline;
    state->has_value = true;
    state->value = pipeline->steps.count;
    if (pipeline->steps.count >= MAX_STEPS)
        return cl_parser_fail(state->in, step->place, "a query may have %d steps", MAX_STEPS);
    return cl_vec_push(&pipeline->steps, *step) ? cl_fail_memory(state->in->error) : 0;
}

static int add_all(reading *state, cl_query_place place)
{
    return add_step(state,
                    &(cl_pipeline_step){.selector = cl_selector_named("all"), .place = place});
}

static int finish_call(reading *state)
{
    cl_pipeline_step *step = &cl_vec_last(&state->frames)->step;
    if (!step->input_count && step->selector->least_inputs == 1) {
        if (add_all(state, step->place))
            return -1;
        step->inputs[step->input_count++] = state->value;
    }
    if (cl_step_check(step, state->in->error))
        return cl_pipeline_blame(state->in->pipeline, step->place, state->in->error);
    if (add_step(state, step))
        return -1;
    state->frames.count--;
    return 0;
}

static int fail_selector(reading *state, const char *name)
{
    cl_query_place place = state->token->place;
    if (cl_intern_find(&state->in->names, name, strlen(name)))
        return cl_parser_fail(state->in, place, "%s is a set; did you mean %%%s?", name, name);
    cl_suggestion near = {.wanted = name};
    for (const cl_selector *selector = cl_selectors; selector->name; selector++)
        cl_suggestion_offer(&near, selector->name);
    return near.best
               ? cl_parser_fail(state->in, place, "no selector is named %s; did you mean %s?", name,
                                near.best)
               : cl_parser_fail(state->in, place,
                                "no selector is named %s; for a function, try by_name(\"%s\")",
                                name, name);
}

/* `step` holds the inputs that were piped in. */
static int begin_call(reading *state, cl_pipeline_step step)
{
    if (state->token->type != CL_TOKEN_WORD)
        return cl_parser_unexpected(state->in, "a selector");
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%.*s", state->token->size, state->token->start);
    step.selector = cl_selector_named(name);
    step.place = state->token->place;
    if (!step.selector)
        return fail_selector(state, name);
    if (open_frame(state, (frame){.type = CALL, .step = step}) || cl_parser_advance(state->in))
        return -1;
    if (state->token->type != '(')
        return finish_call(state);
    if (cl_parser_advance(state->in))
        return -1;
    if (state->token->type != ')')
        return 0;
    return cl_parser_advance(state->in) ? -1 : finish_call(state);
}

/* After an item of a call or a tuple. */
static int end_item(reading *state)
{
    const frame *top = cl_vec_last(&state->frames);
    int type = state->token->type;
    state->has_value = false;
    if (type != ',' && type != (top->type == CALL ? ')' : ']'))
        return cl_parser_unexpected(state->in, top->type == CALL ? "',' or ')'" : "',' or ']'");
    if (cl_parser_advance(state->in))
        return -1;
    if (type == ',')
        return 0;
    if (top->type == CALL)
        return finish_call(state);
    if (state->token->type != CL_TOKEN_PIPE)
        return cl_parser_unexpected(state->in, "|> and a selector for the tuple to feed");
    state->frames.count--;
    return cl_parser_advance(state->in) ? -1 : begin_call(state, top->step);
}

static int read_argument(reading *state, cl_pipeline_step *step)
{
    cl_query_parser *in = state->in;
    if (step->argument_count == CL_MAX_LITERALS)
        return cl_parser_fail(in, state->token->place, "more than %d arguments", CL_MAX_LITERALS);
    if (cl_token_literal(state->token, &step->arguments[step->argument_count++], in->error))
        return cl_pipeline_blame(in->pipeline, state->token->place, in->error);
    return cl_parser_advance(in) ? -1 : end_item(state);
}

static int read_reference(reading *state)
{
    cl_query_parser *in = state->in;
    const cl_token *token = state->token;
    uint32_t number = cl_intern_find(&in->names, token->start + 1, (size_t)token->size - 1);
    if (number) {
        state->has_value = true;
        state->value = in->definitions.items[number - 1];
        return cl_parser_advance(in);
    }
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%.*s", token->size - 1, token->start + 1);
    cl_suggestion near = {.wanted = name};
    for (uint32_t i = 1; i <= cl_intern_count(&in->names); i++)
        cl_suggestion_offer(&near, cl_intern_get(&in->names, i));
    if (near.best)
        return cl_parser_fail(in, token->place, "%%%s is not defined; did you mean %%%s?", name,
                              near.best);
    return cl_parser_fail(in, token->place, "%%%s is not defined; first write %s = ...", name,
                          name);
}

static int read_operand(reading *state)
{
    frame *top = cl_vec_last(&state->frames);
    const cl_token *token = state->token;
    if (cl_token_is_literal(token) && top->type == CALL && !top->operation.type)
        return read_argument(state, &top->step);
    switch (token->type) {
    case CL_TOKEN_WORD:
        return begin_call(state, (cl_pipeline_step){0});
    case CL_TOKEN_REFERENCE:
        return read_reference(state);
    case CL_TOKEN_ALL:
        return add_all(state, token->place) ? -1 : cl_parser_advance(state->in);
    case '(':
    case '[':
        if (open_frame(state, (frame){.type = token->type == '(' ? GROUP : TUPLE}))
            return -1;
        return cl_parser_advance(state->in);
    default:
        return cl_parser_unexpected(state->in, "a selector, such as by_name(\"main\"), or a %set");
    }
}

static int apply_operation(reading *state, frame *top)
{
    int type = top->operation.type;
    const char *name = type == '|' ? "join" : type == '&' ? "intersect" : "subtract";
    top->operation.type = 0;
    return add_step(state, &(cl_pipeline_step){.selector = cl_selector_named(name),
                                               .inputs = {top->left, state->value},
                                               .input_count = 2,
                                               .place = top->operation.place});
}

static int follow_value(reading *state)
{
    cl_query_parser *in = state->in;
    frame *top = cl_vec_last(&state->frames);
    int type = state->token->type;
    if (type == CL_TOKEN_PIPE) {
        cl_pipeline_step piped = {.inputs = {state->value}, .input_count = 1};
        return cl_parser_advance(in) ? -1 : begin_call(state, piped);
    }
    if (top->operation.type && apply_operation(state, top))
        return -1;
    if (type == '|' || type == '&' || type == '-') {
        top->operation = *state->token;
        top->left = state->value;
        state->has_value = false;
        return cl_parser_advance(in);
    }
    if (top->type == WHOLE) {
        state->frames.count--;
        return 0;
    }
    if (top->type == GROUP) {
        state->frames.count--;
        return type == ')' ? cl_parser_advance(in) : cl_parser_unexpected(in, "')'");
    }
    if (top->step.input_count == CL_MAX_SELECTOR_INPUTS)
        return cl_parser_fail(in, state->token->place, "too many sets; unite them with |");
    top->step.inputs[top->step.input_count++] = state->value;
    return end_item(state);
}

int cl_parse_expression(cl_query_parser *in, size_t *step)
{
    reading state = {.in = in, .token = &in->lexer.token};
    int status = open_frame(&state, (frame){.type = WHOLE});
    while (!status && state.frames.count)
        status = state.has_value ? follow_value(&state) : read_operand(&state);
    for (size_t i = 0; i < state.frames.count; i++)
        cl_step_free(&state.frames.items[i].step);
    cl_vec_free(&state.frames);
    *step = state.value;
    return status;
}

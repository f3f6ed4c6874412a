/* The statements of a query: definitions, directives and imports. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text_file.h"
#include "selection/parser.h"

enum { MAX_QUERY_SIZE = 1 << 20, MAX_IMPORTS = 64, MAX_OUTPUTS = 256 };

typedef struct {
    cl_query_parser in;
    cl_intern imported; /* real paths: a file is read once, so imports cannot loop */
    cl_buffer files[MAX_IMPORTS];
    cl_lexer importers[MAX_IMPORTS];
    size_t depth;
    bool has_result;
    size_t result;
} statements;

int cl_pipeline_blame(const cl_pipeline *pipeline, cl_query_place place, cl_error *error)
{
    cl_error_prefix(error, "%s:%u:%u", (const char *)cl_intern_get(&pipeline->texts, place.source),
                    place.line, place.column);
    return -1;
}

int cl_parser_advance(cl_query_parser *in)
{
    if (cl_lexer_next(&in->lexer, in->error))
        return cl_pipeline_blame(in->pipeline, in->lexer.token.place, in->error);
    return 0;
}

int cl_parser_unexpected(cl_query_parser *in, const char *expected)
{
    const cl_token *token = &in->lexer.token;
    if (token->type == CL_TOKEN_END)
        return cl_parser_fail(in, token->place, "expected %s before the end", expected);
    return cl_parser_fail(in, token->place, "expected %s, not '%.*s'", expected,
                          CL_MIN(token->size, 60), token->start);
}

static int expect(cl_query_parser *in, char type)
{
    const char quoted[] = {'\'', type, '\'', '\0'};
    return in->lexer.token.type == type ? cl_parser_advance(in) : cl_parser_unexpected(in, quoted);
}

static int begin_text(cl_query_parser *in, const char *text, const char *source)
{
    in->lexer = (cl_lexer){text, {cl_intern_add_text(&in->pipeline->texts, source), 1, 1}, {0}};
    return in->lexer.place.source ? cl_parser_advance(in) : cl_fail_memory(in->error);
}

static int define(cl_query_parser *in, const char *name, size_t size, size_t step)
{
    uint32_t label = cl_intern_add(&in->pipeline->texts, name, size);
    if (!label || !cl_intern_add(&in->names, name, size) || cl_vec_push(&in->definitions, step))
        return cl_fail_memory(in->error);
    if (!in->pipeline->steps.items[step].label)
        in->pipeline->steps.items[step].label = label;
    return 0;
}

static int read_definition(statements *all)
{
    cl_query_parser *in = &all->in;
    cl_token name = in->lexer.token;
    cl_lexer ahead = in->lexer;
    bool is_named =
        name.type == CL_TOKEN_WORD && !cl_lexer_next(&ahead, in->error) && ahead.token.type == '=';
    all->has_result = true;
    if (!is_named)
        return cl_parse_expression(in, &all->result);
    if (cl_intern_find(&in->names, name.start, (size_t)name.size))
        return cl_parser_fail(in, name.place, "%%%.*s is already defined; choose another name",
                              name.size, name.start);
    in->lexer = ahead;
    if (cl_parser_advance(in) || cl_parse_expression(in, &all->result))
        return -1;
    return define(in, name.start, (size_t)name.size, all->result);
}

static int read_string(cl_query_parser *in, cl_literal *literal)
{
    if (in->lexer.token.type != CL_TOKEN_STRING)
        return cl_parser_unexpected(in, "a string");
    return cl_token_literal(&in->lexer.token, literal, in->error) ? -1 : cl_parser_advance(in);
}

static int enter_file(statements *all, const char *path, cl_query_place place)
{
    cl_query_parser *in = &all->in;
    uint32_t count = cl_intern_count(&all->imported);
    char *real = realpath(path, NULL);
    uint32_t number = cl_intern_add_text(&all->imported, real ? real : path);
    free(real);
    if (number <= count)
        return number ? 0 : cl_fail_memory(in->error);
    if (number > MAX_IMPORTS)
        return cl_parser_fail(in, place, "more than %d imports", MAX_IMPORTS);
    const char *text = cl_text_file_read(path, MAX_QUERY_SIZE, &all->files[count], in->error);
    if (!text)
        return cl_pipeline_blame(in->pipeline, place, in->error);
    all->importers[all->depth++] = in->lexer;
    return begin_text(in, text, path);
}

static int read_import(statements *all, cl_query_place place)
{
    cl_query_parser *in = &all->in;
    if (!in->options->may_import)
        return cl_parser_fail(in, place, "this query cannot import files; paste their text in");
    cl_literal name = {0};
    cl_buffer path = {0};
    int status = expect(in, '(') || read_string(in, &name) || expect(in, ')');
    if (!status && name.text) {
        const char *source = cl_intern_get(&in->pipeline->texts, place.source);
        const char *slash = *name.text == '/' ? NULL : strrchr(source, '/');
        cl_buffer_printf(&path, "%.*s%s", slash ? (int)(slash + 1 - source) : 0, source, name.text);
        const char *text = cl_buffer_text(&path);
        status = text ? enter_file(all, text, place) : cl_fail_memory(in->error);
    }
    free(name.text);
    cl_buffer_free(&path);
    return status ? -1 : 0;
}

static int add_output(cl_query_parser *in, cl_pipeline_output output)
{
    if (in->pipeline->outputs.count == MAX_OUTPUTS)
        return cl_parser_fail(in, in->lexer.token.place, "more than %d outputs", MAX_OUTPUTS);
    return cl_vec_push(&in->pipeline->outputs, output) ? cl_fail_memory(in->error) : 0;
}

static int read_level(cl_query_parser *in, cl_pipeline_output output)
{
    cl_query_place place = in->lexer.token.place;
    cl_literal level = {0};
    int status = read_string(in, &level);
    if (!status && cl_output_parse_level(in->pipeline, level.text, &output, in->error))
        status = cl_pipeline_blame(in->pipeline, place, in->error);
    free(level.text);
    return status ? -1 : add_output(in, output);
}

static int read_output(cl_query_parser *in, cl_output_role role)
{
    cl_pipeline_output output = {.role = role};
    if (expect(in, '(') || cl_parse_expression(in, &output.step))
        return -1;
    if (in->lexer.token.type != ',' && add_output(in, output))
        return -1;
    while (in->lexer.token.type == ',' && role == CL_OUTPUT_INSTRUMENT) {
        if (cl_parser_advance(in) || read_level(in, output))
            return -1;
    }
    return expect(in, ')');
}

static int read_directive(statements *all)
{
    static const char *const roles[] = {"instrument", "begin_at", "end_at"};
    cl_query_parser *in = &all->in;
    if (cl_parser_advance(in))
        return -1;
    cl_token name = in->lexer.token;
    if (cl_token_is(&name, "import"))
        return cl_parser_advance(in) ? -1 : read_import(all, name.place);
    for (size_t role = 0; role < CL_COUNT(roles); role++) {
        if (cl_token_is(&name, roles[role]))
            return cl_parser_advance(in) ? -1 : read_output(in, (cl_output_role)role);
    }
    return cl_parser_unexpected(in, "import, instrument, begin_at or end_at");
}

static int read_statements(statements *all)
{
    cl_query_parser *in = &all->in;
    while (in->lexer.token.type != CL_TOKEN_END || all->depth) {
        if (in->lexer.token.type == CL_TOKEN_END)
            in->lexer = all->importers[--all->depth];
        else if (in->lexer.token.type == '!' ? read_directive(all) : read_definition(all))
            return -1;
    }
    if (in->pipeline->outputs.count)
        return 0;
    if (!all->has_result)
        return cl_parser_unexpected(in, "a selector, such as by_name(\"main\"),");
    return add_output(in, (cl_pipeline_output){.step = all->result});
}

static int predefine(cl_query_parser *in)
{
    const char *const *names = in->options->predefined;
    for (size_t i = 0; names && names[i]; i++) {
        if (cl_vec_push(&in->pipeline->steps, (cl_pipeline_step){.predefined = i}))
            return cl_fail_memory(in->error);
        if (define(in, names[i], strlen(names[i]), i))
            return -1;
    }
    return 0;
}

static void mark_used(cl_pipeline *pipeline)
{
    cl_pipeline_step *steps = pipeline->steps.items;
    for (size_t i = 0; i < pipeline->outputs.count; i++)
        steps[pipeline->outputs.items[i].step].is_used = true;
    for (size_t i = pipeline->steps.count; i--;) {
        for (size_t j = 0; j < steps[i].input_count; j++)
            steps[steps[i].inputs[j]].is_used |= steps[i].is_used;
    }
}

int cl_pipeline_parse(cl_pipeline *pipeline, const char *text, const char *source,
                      const cl_pipeline_options *options, cl_error *error)
{
    assert(!pipeline->steps.count && "the pipeline must be empty");
    statements all = {.in = {.pipeline = pipeline, .options = options, .error = error}};
    int status = predefine(&all.in) || begin_text(&all.in, text, source) || read_statements(&all);
    if (!status)
        mark_used(pipeline);
    for (size_t i = 0; i < MAX_IMPORTS; i++)
        cl_buffer_free(&all.files[i]);
    cl_intern_free(&all.imported);
    cl_intern_free(&all.in.names);
    cl_vec_free(&all.in.definitions);
    return status ? -1 : 0;
}

int cl_pipeline_read(cl_pipeline *pipeline, const char *query, const cl_pipeline_options *options,
                     cl_error *error)
{
    bool looks_like_path = strpbrk(query, "./") && !strpbrk(query, "(%#");
    if (!looks_like_path && access(query, F_OK))
        return cl_pipeline_parse(pipeline, query, "query", options, error);
    cl_buffer file = {0};
    const char *text = cl_text_file_read(query, MAX_QUERY_SIZE, &file, error);
    int status = text ? cl_pipeline_parse(pipeline, text, query, options, error) : -1;
    cl_buffer_free(&file);
    return status;
}

void cl_step_free(cl_pipeline_step *step)
{
    for (size_t i = 0; i < step->argument_count; i++) {
        free(step->arguments[i].text);
        pcre2_code_free(step->arguments[i].regex);
    }
}

void cl_pipeline_free(cl_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->steps.count; i++)
        cl_step_free(&pipeline->steps.items[i]);
    cl_vec_free(&pipeline->steps);
    cl_vec_free(&pipeline->outputs);
    cl_intern_free(&pipeline->texts);
}

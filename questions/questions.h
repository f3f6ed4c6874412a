/* questions.h: every question. A new one is a file in this folder and a row here. */
#ifndef CRITLINE_QUESTIONS_QUESTIONS_H
#define CRITLINE_QUESTIONS_QUESTIONS_H

#include "questions/core/question.h"

/* In the order of the help and the reference. X(what_if) stands for cl_what_if_question. */
#define CL_QUESTIONS(X) \
    X(report)           \
    X(iterations)       \
    X(path)             \
    X(steps)            \
    X(why)              \
    X(slack)            \
    X(imbalance)        \
    X(efficiency)       \
    X(idle)             \
    X(what_if)          \
    X(diff)             \
    X(code)             \
    X(search)           \
    X(spans)            \
    X(show)             \
    X(interval)         \
    X(relatives)        \
    X(interval_sources) \
    X(memory)           \
    X(memories)         \
    X(contents)         \
    X(traffic)          \
    X(stats)            \
    X(model)            \
    X(query)            \
    X(schema)           \
    X(select)           \
    X(selection)        \
    X(passes)           \
    X(result)           \
    X(profile)          \
    X(machine)          \
    X(tracks)           \
    X(segments)         \
    X(slices)           \
    X(utilization)      \
    X(iteration_bars)   \
    X(iteration_costs)  \
    X(tile)             \
    X(names)

#define CL_DECLARE_QUESTION(name) extern const cl_question cl_##name##_question;
CL_QUESTIONS(CL_DECLARE_QUESTION)

#define CL_QUESTION_NUMBER(name) CL_QUESTION_##name,
enum { CL_QUESTIONS(CL_QUESTION_NUMBER) CL_QUESTION_COUNT };

extern const cl_question *const cl_questions[CL_QUESTION_COUNT];

/* Asks what a route would be asked, with no server. `ask` has the question and the run, and
 * `parameters` holds keys and values in turn, up to a NULL. Appends the answer to `out`. */
int cl_ask_directly(cl_ask *ask, const char *const *parameters, cl_buffer *out, cl_error *error);

#endif

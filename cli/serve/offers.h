/* offers.h: what `serve` lists: each run among its operands, and each input that is of no use. */
#ifndef CRITLINE_CLI_SERVE_OFFERS_H
#define CRITLINE_CLI_SERVE_OFFERS_H

#include "cli/input/input.h"

typedef struct {
    cl_input input;
    bool found;       /* it has a profile or logs */
    cl_error failure; /* if not */
} cl_offer;

typedef struct {
    cl_found_runs found;
    CL_VEC(cl_offer) list;
} cl_offers;

/* Close the offers whether or not this succeeds. */
int cl_offers_find(const cl_arguments *arguments, cl_offers *offers, cl_error *error);
void cl_offers_close(cl_offers *offers);

#endif

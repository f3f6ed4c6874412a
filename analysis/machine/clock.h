/* clock.h: offsets for the nodes' clocks that best put each message's arrival after its sending. */
#ifndef CRITLINE_ANALYSIS_MACHINE_CLOCK_H
#define CRITLINE_ANALYSIS_MACHINE_CLOCK_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The quickest message from one node to another, by their own clocks. It may be negative. */
typedef struct {
    size_t sender;
    size_t receiver;
    int64_t latency;
} cl_clock_link;

/* Finds the offsets that make the worst violation least. Clocks that already agree with every
 * message are left alone; else the first node's offset is 0. A link that is slower than
 * `longest_transit` is taken to have waited for its receiver, and pulls no clock towards it. */
int cl_clock_solve(const cl_clock_link *links, size_t link_count, int64_t longest_transit,
                   int64_t *offsets, size_t node_count, cl_error *error);

#endif

/* watchdog.h: hangs up on clients that trickle. The library's own timeout starts again with every
 * byte, so a byte a minute would hold a connection for ever. */
#ifndef CRITLINE_SERVER_HTTP_WATCHDOG_H
#define CRITLINE_SERVER_HTTP_WATCHDOG_H

#include <microhttpd.h>

#include "base/error.h"

typedef struct cl_watchdog cl_watchdog;

int cl_watchdog_start(int idle_seconds, cl_watchdog **watchdog, cl_error *error);

/* Once every connection is closed. Accepts NULL. */
void cl_watchdog_stop(cl_watchdog *watchdog);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the watchdog as its context. */
void cl_watchdog_notice(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode code);

/* It is the server's turn, which has no deadline. */
void cl_watchdog_pause(struct MHD_Connection *connection);

/* It is the client's turn. It has the idle time, and the time that `bytes` take at the least rate.
 */
void cl_watchdog_expect(struct MHD_Connection *connection, size_t bytes);

/* Ends a pause in a body. The client keeps the time it had left and earns some for these bytes. */
void cl_watchdog_credit(struct MHD_Connection *connection, size_t bytes);

#endif

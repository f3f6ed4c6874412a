/* signals.h: SIGINT, SIGTERM and SIGHUP as a wish to stop. */
#ifndef CRITLINE_CLI_TERMINAL_SIGNALS_H
#define CRITLINE_CLI_TERMINAL_SIGNALS_H

#include "base/progress.h"

/* While they are caught, such a signal is only noted, and the process has to stop by itself. If it
 * does not, another one a second or more later ends it. Calls nest, on the main thread. */
void cl_signals_catch(void);
void cl_signals_release(void);

/* Has a signal cancel this job, even one that came before. NULL ends that. */
void cl_signals_cancel(cl_progress *progress);

/* Whether one has come. */
bool cl_signalled(void);

/* Waits for one, for no longer than `milliseconds`; -1 is for ever. Returns whether one has come.
 */
bool cl_signals_wait(int milliseconds);

/* Ends the process by the signal that came, so that a shell's loop around it ends too. */
void cl_signals_resend(void);

#endif

/* trial.h: whether the start of a container makes the rest worth unpacking. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_TRIAL_H
#define CRITLINE_IMPORTER_CONTAINERS_TRIAL_H

#include <stdbool.h>

/* Whether any file in the tree is a log, a part of one, a profile or a container. The files may be
 * incomplete. If it cannot tell, it says yes. */
bool folder_may_hold_log(const char *folder);

#endif

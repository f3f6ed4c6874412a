/* identity.h: which content a profile's notes, views and links are stored under: see
 * docs/versions.md. */
#ifndef CRITLINE_SERVER_IDENTITY_IDENTITY_H
#define CRITLINE_SERVER_IDENTITY_IDENTITY_H

#include "server/identity/adoption.h"

/* `content` comes as the profile's own id. It becomes that of an older profile of the same run, if
 * people have added to that one. The run also takes over what was stored under the place's id. */
int cl_run_identify(cl_store *store, const cl_profile *profile, const cl_tenancy *tenancy,
                    cl_content_id *content, cl_error *error);

#endif

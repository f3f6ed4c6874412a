/* shares.h: share links, each of which lets its holder read one run: see docs/sharing.md.
 * Only the hash of a link's secret is kept. Every request looks it up, so that a link ends as soon
 * as it is revoked, on every daemon that uses the database. */
#ifndef CRITLINE_SERVER_SHARING_SHARES_H
#define CRITLINE_SERVER_SHARING_SHARES_H

#include "server/http/request.h"

enum { CL_SECRET_LENGTH = 26 };

#define CL_LINK_FOLDER "s/"

/* What the database knows of a secret: its SHA-256 in hex, and the start of that to find it by. */
typedef struct {
    char hash[65];
    char selector[17];
} cl_share_key;

int cl_share_generate(char secret[CL_SECRET_LENGTH + 1], cl_share_key *key, cl_error *error);

/* Whether the path is a link's. It holds a secret, so it must not be logged. */
bool cl_share_is_link(const cl_request *request);

/* Answers a link, to anyone, with a page that leads on to ?token=SECRET and the view. */
int cl_get_link(cl_request *request);

/* If the page was opened with a link's secret as its ?token=, sets a cookie and a `redirect`. */
int cl_share_move_to_cookie(cl_request *request);

/* Sets the cookie of each live link again, as browsers keep none for as long as a link may last. */
int cl_share_renew_cookies(cl_request *request);

/* Makes the client a guest if it shows any live link, in cookies or as its bearer token. */
int cl_share_admit(cl_request *request);

/* Makes the client a guest of this link alone, and sets the request's entry and profile. Refuses
 * any but a live link's secret with CL_NOT_FOUND. */
int cl_share_open(cl_request *request, const char *secret);

/* False only for a guest with no link to the run that this id stands for now. */
bool cl_may_see(const cl_request *request, const char *profile_id);

/* Whether one of a guest's links leads to this entry, and not to another copy of its run. */
bool cl_is_shared_entry(const cl_request *request, const cl_entry *entry);

/* cl_request_open_entry, for what the client may see. */
const cl_profile *cl_open_if_allowed(cl_request *request, const char *id, cl_entry **entry);

/* The entry's name. A guest whose link has gone to a copy sees the one that it was made under. */
const char *cl_shown_name(const cl_request *request, const cl_entry *entry);

int cl_refuse_guest(cl_request *request);

/* Returns 1 for the owner and for whoever shows a link to this profile that shows code, 0 for any
 * other client, or -1. A visitor is not trusted with code: it could be any user of the machine. */
int cl_may_see_code(cl_request *request, const char *profile_id);

#endif

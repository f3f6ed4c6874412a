/* versions.h: runs that a library keeps after their files were replaced or removed: see
 * docs/versions.md.
 * By the time that a poll sees such a change, the old content may be gone. So a run is secured as
 * soon as it is wanted: by a hard link where the profile is the library's own, and else by a copy.
 * Each such file has a kept entry in the catalog, so its run is never out of reach for a moment.
 * Any thread may call these, with the library's lock or without. A failure to keep a run is told to
 * `on_error`, and fails nothing else. */
#ifndef CRITLINE_SERVER_LIBRARY_VERSIONS_H
#define CRITLINE_SERVER_LIBRARY_VERSIONS_H

#include "server/library/version_rows.h"

/* At the start: finds the rows of the kept files, and tells of those that have none. */
int cl_versions_claim(const cl_library *library, cl_error *error);

/* Secures what is wanted, lets go of the rest, and holds to the quota. In a hurry, a large copy is
 * left for the next poll, and an entry that is leaving then `awaits_copy`. */
void cl_versions_settle(cl_library *library, bool is_in_a_hurry);

/* Notes that a page has a ready entry open. */
void cl_versions_watch(cl_library *library, cl_entry *entry);

/* Gives a ready profile its content id, and with that what is stored under its place's id. */
int cl_versions_identify(const cl_library *library, const char *place, const char *name,
                         const cl_profile *profile, cl_content_id *content, cl_error *error);

/* Keeps an older critline's outdated import, if that stored anything under its place's id. Unless
 * this fails, the caller deletes whatever is still at `path`. */
int cl_versions_salvage(cl_library *library, const char *place, const char *name, const char *path,
                        cl_error *error);

/* Unless an entry has the run: deletes its kept profiles and revokes its links. */
int cl_versions_forget(cl_library *library, const cl_run_id *run, cl_error *error);

/* The bytes that count against the quota, and the quota. */
int64_t cl_versions_used(const cl_library *library);
int64_t cl_versions_quota(const cl_library *library);

#endif

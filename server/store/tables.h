/* tables.h: the SQL of the daemon's database. */
#ifndef CRITLINE_SERVER_STORE_TABLES_H
#define CRITLINE_SERVER_STORE_TABLES_H

enum {
    CL_STORE_APPLICATION_ID = 0x43727444, /* "CrtD" */
    CL_STORE_VERSION = 4,
};

/* Each takes the database from the version that is its place to the next. Once a release has had
 * one, it never changes. */
extern const char *const cl_store_migrations[CL_STORE_VERSION];

#endif

#include "server/store_tables.h"

const char *const cl_store_migrations[CL_STORE_VERSION] = {
    "CREATE TABLE settings(key TEXT PRIMARY KEY, value TEXT);\n",
};

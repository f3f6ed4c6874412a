#include "server/store/tables.h"

const char *const cl_store_migrations[CL_STORE_VERSION] = {
    /* Ids are never used twice. `created`, `edited` and `expires` are seconds since 1970. */
    "CREATE TABLE shares(id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL,"
    " selector TEXT NOT NULL UNIQUE, hash TEXT NOT NULL, label TEXT NOT NULL, view TEXT NOT NULL,"
    " created INTEGER NOT NULL, expires INTEGER);\n"
    "CREATE INDEX shares_of_profile ON shares(profile);\n"
    "CREATE TABLE views(id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL,"
    " name TEXT NOT NULL, view TEXT NOT NULL, created INTEGER NOT NULL, UNIQUE (profile, name));\n"
    "CREATE TABLE notes(id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL,"
    " text TEXT NOT NULL, interval_id INTEGER, start_ns INTEGER NOT NULL,"
    " stop_ns INTEGER NOT NULL, created INTEGER NOT NULL, edited INTEGER);\n"
    "CREATE INDEX notes_of_profile ON notes(profile);\n"
    "CREATE TABLE revisions(profile TEXT PRIMARY KEY, revision INTEGER NOT NULL);\n"
    "CREATE TABLE library(id TEXT PRIMARY KEY, name TEXT, deleted_version INTEGER);\n"
    "CREATE TABLE settings(key TEXT PRIMARY KEY, value TEXT);\n",

    /* Links that were made before there was code to show do not show it. */
    "ALTER TABLE shares ADD COLUMN shows_code INTEGER NOT NULL DEFAULT 0;\n",

    /* A folder of a library may hold several runs: see server/library/ids.c and choices.h. */
    ("CREATE TABLE run_ids(first_log TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE);\n"
     "CREATE TABLE groupings(scope TEXT PRIMARY KEY, is_one INTEGER NOT NULL);\n"),

    /* `profile` becomes a content id once its run is served: see server/identity/. A link's `place`
     * and `name` are those of the entry that it was made on, and it has an `import` if it may show
     * no other. For `versions`, see server/library/version_rows.h. */
    ("ALTER TABLE notes ADD COLUMN anchors TEXT;\n"
     "ALTER TABLE views ADD COLUMN anchors TEXT;\n"
     "ALTER TABLE shares ADD COLUMN anchors TEXT;\n"
     "ALTER TABLE shares ADD COLUMN place TEXT NOT NULL DEFAULT '';\n"
     "ALTER TABLE shares ADD COLUMN name TEXT NOT NULL DEFAULT '';\n"
     "ALTER TABLE shares ADD COLUMN import TEXT;\n"
     "CREATE TABLE likenesses(content TEXT PRIMARY KEY, sample TEXT, work TEXT NOT NULL);\n"
     "CREATE TABLE aliases(content TEXT PRIMARY KEY, older TEXT NOT NULL);\n"
     "CREATE TABLE versions(id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL,"
     " import TEXT NOT NULL, place TEXT NOT NULL, name TEXT NOT NULL, modified INTEGER NOT NULL,"
     " watched INTEGER NOT NULL DEFAULT 0, is_dropped INTEGER NOT NULL DEFAULT 0,"
     " library TEXT NOT NULL, UNIQUE (library, content, import));\n"),
};

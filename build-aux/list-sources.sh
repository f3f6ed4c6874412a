#!/bin/sh
# Usage: list-sources.sh TOP
# Lists the C files under TOP in TOP/sources.am, for Makefile.am to include. It writes only when the
# list has changed, because every write runs automake again.
set -eu
export LC_ALL=C
cd "$1"

# Usage: list VARIABLE FOLDER...
list() {
    printf '%s =' "$1"
    shift
    find "$@" -name '*.[ch]' ! -name '.*' | sort | while read -r file; do
        printf ' \\\n\t%s' "$file"
    done
    echo
}

sources=$(
    list libcritline_a_SOURCES base schema analysis selection importer questions server export
    list critline_SOURCES cli
    list tests_unit_run_SOURCES tests/unit
)
if [ ! -f sources.am ] || [ "$(cat sources.am)" != "$sources" ]; then
    printf '%s\n' "$sources" >sources.am
fi

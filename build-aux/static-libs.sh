#!/bin/sh
# Usage: static-libs.sh PACKAGE...
# Prints the flags that link these pkg-config packages statically. GnuTLS refers to p11-kit, which
# loads smart card drivers and so has no static form. Keys in files never reach it.
set -eu

pkg_config=${PKG_CONFIG:-pkg-config}
flags=$("$pkg_config" --static --libs "$@")
for flag in $flags; do
    if [ "$flag" = -lp11-kit ]; then
        nm -u "$("$pkg_config" --variable=libdir gnutls)/libgnutls.a" 2>/dev/null |
            awk '$2 ~ /^p11_/ && !seen[$2]++ { print "-Wl,--defsym=" $2 "=abort" }'
    else
        printf '%s\n' "$flag"
    fi
done

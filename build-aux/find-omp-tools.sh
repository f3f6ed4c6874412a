#!/bin/sh
# Usage: find-omp-tools.sh [FOLDER]
# Prints the folder of an omp-tools.h of OpenMP 5.1 or later, or nothing. Of the usual folders the
# last that has one wins. Run it in the build folder, whose ompt/ holds what ./bootstrap fetched.
if [ $# -eq 0 ]; then
    set -- "$PWD/ompt" /usr/include /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include
    # A clang from an environment module lies in none of those.
    resources=$(clang -print-resource-dir 2>/dev/null) && set -- "$resources/include" "$@"
fi
found=
for folder; do
    if grep -qs ompt_callback_target_emi "$folder/omp-tools.h"; then found=$folder; fi
done
[ -z "$found" ] || (cd "$found" && pwd)

#!/bin/sh
# Usage: unpack-debs.sh FOLDER PACKAGE...
# Unpacks Debian packages into FOLDER, with those that they need and this system lacks. It needs no
# root. They then work from FOLDER/usr, whose full path must hold no odd characters.
set -eu
folder=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p debs lists/partial

# Takes apt-get's options, and then the packages.
download() (
    plan=$(apt-get --simulate --no-install-recommends install "$@") || return 1
    packages=$(printf '%s\n' "$plan" | awk '$1 == "Inst" { print $2 }')
    [ -n "$packages" ] || return 1
    # shellcheck disable=SC2086 # one word for each option and package
    cd debs && apt-get $lists download $packages
)

# The system's package lists may be stale or empty, and only root can renew them.
lists=
if ! download "$@"; then
    lists="-oDir::State::Lists=$scratch/lists -oDir::Cache=$scratch"
    # shellcheck disable=SC2086
    apt-get $lists update || true
    # shellcheck disable=SC2086
    download $lists "$@"
fi
for package in debs/*.deb; do
    dpkg-deb -x "$package" files
done

# Debian keeps some libraries in /lib, which is /usr/lib under another name.
if [ -d files/lib ]; then
    mkdir -p files/usr/lib
    cp -a files/lib/. files/usr/lib/
fi

# Autotools name their own programs and folders in full. This prints sed commands that move those
# which were unpacked. A path that follows a letter has been moved already.
moves() {
    for path in files/usr/bin/* files/usr/share/auto* files/usr/share/aclocal-*; do
        [ -e "$path" ] || continue
        # A version number is often added only when the program runs.
        path=${path%-[0-9]*}
        [ "$path" != files/usr/share/aclocal ] || path=$path-
        printf 's|\\B%s|%s&|g\n' "${path#files}" "$folder"
    done
}
moves >moves.sed
grep -rIls /usr/ files/usr/bin files/usr/share/auto* | xargs -r sed -i -f moves.sed
find files -name '*.pc' -type f -exec sed -i "s|=/usr|=$folder/usr|" {} +
mkdir -p "$folder/usr"
cp -a files/usr/. "$folder/usr/"

# A link such as libz.so may lead to a file that was unpacked too, or to one that the system has.
find "$folder/usr" -type l | while read -r link; do
    target=$(readlink "$link")
    inside=${link#"$folder"}
    case $target in
    /usr/*) ;;
    /*) target=/usr$target ;;
    *) target=${inside%/*}/$target ;;
    esac
    for candidate in "$folder$target" "$target" "${target#/usr}"; do
        if [ -e "$candidate" ]; then
            ln -sfn "$(readlink -f "$candidate")" "$link"
            break
        fi
    done
done

# These two names are made when automake is installed.
for program in "$folder"/usr/bin/automake-* "$folder"/usr/bin/aclocal-*; do
    [ ! -f "$program" ] || ln -sf "$program" "${program%-*}"
done

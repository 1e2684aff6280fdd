#!/usr/bin/env bats
# The release as a centre gets it: built from the tarball, installed, and used without its sources.
# shellcheck disable=SC2016 # inner shells expand these

# bats file_tags=long
load helper

export BATS_TEST_TIMEOUT=300

# private_copy LIBRARY HEADER...: puts the system's library into ./private.
private_copy() {
    mkdir -p private/{lib,include}
    cp -P "$(cc -print-file-name="lib$1.so")"* private/lib
    (cd /usr/include && cp -r "${@:2}" "$OLDPWD/private/include")
}

setup_file() {
    need clang "$MPICC_MPICH" jq
    # Not under bats's own directory, which another user cannot enter.
    SITE=$(mktemp -d)
    export SITE PREFIX="$SITE/my tools"
    chmod 755 "$SITE"
    cd "$SITE" || return
    make --silent -C "$MPITUNER_BUILD" dist
    mv "$MPITUNER_BUILD"/mpituner-*.tar.gz release.tar.gz
    mkdir -p source/build
    tar --extract --file=release.tar.gz --strip-components=1 --directory=source
    private_copy cjson cjson
    private_copy hwloc hwloc hwloc.h
    (cd source/build && ../configure --quiet --prefix="$PREFIX" --without-ucx --with-{cjson,hwloc}="$SITE/private" \
        CC=clang CFLAGS="-O0 -Werror" MPICC="$MPICC_MPICH" && MPICH_CC=clang make --silent --jobs=2 install)
    rm -rf source
    chmod -R a-w "$PREFIX"
    # What mpituner builds on demand skips the optimiser.
    mkdir compiler
    printf '#!/bin/sh\nexec "%s" "$@" -O0\n' "$(command -v cc)" | install /dev/stdin compiler/cc
    cp "$(build_mpich_preload steady)" steady.so
}

teardown_file() {
    [[ -z ${SITE-} ]] || { chmod -R u+w "$SITE" && rm -rf "$SITE"; }
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# as_user COMMAND...: as someone other than root, in a directory of their own.
as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    install -d -m 777 "$SITE/home"
    (cd "$SITE/home" && env -u MPITUNER_CACHE -u XDG_CACHE_HOME -u TMPDIR HOME="$PWD" PATH="$PREFIX/bin:$SITE/compiler:$PATH" \
        MPICH_CC=cc OMPI_CC=cc timeout 200 "${drop[@]}" "$@" </dev/null)
}

@test "the tarball holds what a clone holds" {
    git -C "$TESTS_DIR" rev-parse --git-dir &>/dev/null || skip "this is no clone"
    run -0 comm -23 <(git -C "$TESTS_DIR/.." ls-files | sort) <(tar --list --file="$SITE/release.tar.gz" | cut -d/ -f2- | sort)
    assert_equal "$output" $'.ci/run\n.gitignore'
}

@test "read-only and without its sources or UCX, it tunes two libraries for a user who is not root" {
    need mpiexec.openmpi
    assert_equal "$(ldd "$PREFIX/bin/mpituner" | grep -c "$SITE/private/lib")" 2
    for library in "$MPICC_MPICH:MPICH" "mpicc.openmpi:Open MPI"; do
        jq --null-input --arg mpicc "${library%:*}" '{mpi: [{mpicc: $mpicc}], ranks_per_node: [2], benchmarks: ["allreduce"],
            sizes: [8], vary: {}, env: {LD_PRELOAD: "\(env.SITE)/steady.so"}}' >"$SITE/plan.json"
        as_user mpituner sweep ../plan.json -o sweep --format json >advice.json
        assert_json advice.json '.recommendations[0] | .verdict == "keep-defaults", (.valid_for.library | startswith($name))' \
            --arg name "${library#*:}"
        run -0 as_user mpituner table sweep
        assert_contains "${library#*:}"
        as_user mpituner report sweep -o report.html
        assert_contains "$(<"$SITE/home/report.html")" "<svg"
        rm -r "$SITE/home/sweep"
    done
}

@test "it has all that tune, profile and bench build on demand" {
    cp "$(compile_once ticket_app ticket_app -fopenmp)" "$SITE/app"
    printf '%s\n' '#!/bin/bash' 'export OMP_NUM_THREADS=999' "$MPIEXEC_MPICH -n 1 -bind-to core ../app sum 0" >"$SITE/job.sh"
    as_user mpituner tune --here ../job.sh -o ticket
    assert_equal "$(<"$SITE/home/ticket/tuned.sh")" "$(sed s/=999/=1/ "$SITE/job.sh")"
    assert_json "$SITE/home/ticket/report.json" '.profile.ranks == 1'
    as_user env OMP_NUM_THREADS=1 mpituner profile -o app.json -- "$MPIEXEC_MPICH" -n 1 ../app sum 3
    assert_json "$SITE/home/app.json" '.calls[] | select(.name == "MPI_Allreduce") | .count == 3'
    run -0 as_user env LD_PRELOAD="$SITE/steady.so" mpituner bench allreduce --sizes 8 -- "$MPIEXEC_MPICH" -n 2
    assert_contains "2 ranks on 1 node"
}

@test "its modulefile brings the command and the man pages, with Environment Modules and with Lmod" {
    unset MANPATH
    local init lmod=$MPITUNER_PEERS/lmod/lmod/lmod/init/bash
    need modulecmd man "${lmod%/init/*}/libexec/lmod"
    # Lmod cannot read a modulefile under a path with a space.
    cp -r --no-preserve=mode "$PREFIX/share/modulefiles" .
    for init in /usr/share/modules/init/bash "$lmod"; do
        run -0 bash -c '. "$0"; module use modulefiles; module load mpituner; command -v mpituner; man -w mpituner-bench; echo "${MANPATH: -1}"' "$init"
        assert_equal "$output" "$PREFIX/bin/mpituner"$'\n'"$PREFIX/share/man/man1/mpituner-bench.1"$'\n:'
    done
}

@test "every link of the installed manual leads to a file or a heading" {
    local page link file count=0
    while read -r page; do
        while read -r link; do
            file=${page%/*}/${link%#*}
            [[ $link != \#* ]] || file=$page
            [[ -e $file ]] || complain "$page links to $link"
            [[ $link != *\#* ]] || sed -nE 's/^#+ (.*)/\L\1/; T; s/[^a-z0-9_ -]//g; s/ /-/gp; /-/!p' "$file" | grep -qxF -- "${link#*#}" ||
                complain "$page links to $link, which has no such heading"
            count=$((count + 1))
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
    done < <(find "$PREFIX/share/doc" -name '*.md')
    ((count > 50))
}

@test "install honours DESTDIR, and uninstall removes only what it brought" {
    local root="$PWD/it's staged"
    make --silent -C "$MPITUNER_BUILD" install DESTDIR="$root" prefix=/opt/tools docdir=/opt/doc
    "$root/opt/tools/bin/mpituner" --version
    assert_contains "$(cat "$root"/opt/tools/share/modulefiles/mpituner/*)" "prepend-path PATH {/opt/tools/bin}"
    touch "$root/opt/doc/theirs"
    make --silent -C "$MPITUNER_BUILD" uninstall DESTDIR="$root" prefix=/opt/tools docdir=/opt/doc
    assert_equal "$(find "$root" ! -type d)" "$root/opt/doc/theirs"
}

@test "install and uninstall print short lines, and --help names the manual where it lies" {
    run -0 make --no-print-directory -C "$MPITUNER_BUILD" install prefix="$PWD/tools"
    assert_equal "$(grep -cvE "^  [A-Z]+ +$PWD/tools/[^ ]+$" <<<"$output")" 0
    assert_equal "$(tools/bin/mpituner table --help | tail -1)" "manual: $(pwd -P)/tools/share/doc/mpituner/docs/publishing.md"
    run -0 make --no-print-directory -C "$MPITUNER_BUILD" uninstall prefix="$PWD/tools"
    refute_contains "rm -"
    cp "$PREFIX/bin/mpituner" alone
    assert_equal "$(./alone table --help | tail -1)" "manual: $PREFIX/share/doc/mpituner/docs/publishing.md"
}

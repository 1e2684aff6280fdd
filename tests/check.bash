# For the tests of mpituner check, through `load check` after `load helper`.

# A made-up node whose CPUs 0 and 1 are each a socket with a GPU and an InfiniBand adapter.
export TWO_SOCKETS=HWLOC_XMLFILE=$TESTS_DIR/fixtures/two_sockets.xml

# assert_problems KIND...: the last `run` printed JSON with these problems and no others, and had the status for that.
assert_problems() {
    assert_status $(($# ? 3 : 0)) || return
    # shellcheck disable=SC2016 # jq expands it
    assert_json "${output-}" '[.problems[].kind] | unique == ($kinds | split(" ") | sort)' --arg kinds "$*"
}

# assert_says KIND PART: a problem of that kind has this in its sentence or its fix.
assert_says() {
    assert_contains "$(jq --raw-output --arg kind "$1" '.problems[] | select(.kind == $kind) | .what, .fix' <<<"${output-}")" "$2"
}

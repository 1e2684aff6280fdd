# Shared by the tests that take profiles, through `load profile`.
# shellcheck disable=SC2016 # the variables are jq's

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# profile_take ARGUMENT...: `mpituner profile -o app.json ARGUMENT...`, with a timeout.
profile_take() {
    timeout --kill-after=5 "$MPI_TIMEOUT" "$MPITUNER" profile -o app.json "$@"
}

# assert_profile EXPRESSION [JQ_OPTION...]: as assert_json, on app.json, with some functions to hand.
assert_profile() {
    assert_json app.json '
        def call($name): first(.calls[] | select(.name == "MPI_" + $name)) // {};
        def bins(name): [call(name).bins[] | [.max_bytes, .ranks, .count, .bytes]];
        def near(value; margin): . - value | fabs <= margin;
        '"$1" "${@:2}"
}

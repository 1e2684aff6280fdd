#!/usr/bin/env bats

# bats file_tags=one-core,quick
load helper

@test "the example's generated files are what this code writes; scripts/example pages refreshes them" {
    local file
    cd "$BATS_TEST_TMPDIR"
    "$TESTS_DIR/../scripts/example" pages .
    [[ -s page.md ]]
    for file in *; do
        diff -ru "$TESTS_DIR/../results/example/$file" "$file"
    done
}

@test "the example holds no path of the machine that made it" {
    run -1 grep -rE '/(tmp|home|root)/' "$TESTS_DIR/../results/example"
}

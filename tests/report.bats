#!/usr/bin/env bats
# mpituner report, on made-up sweeps and in a real browser.

# bats file_tags=one-core
load helper

ODD='=<script>alert(1)</script><img src=x>|_&"'\''../é'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# sweep_make DIRECTORY [JQ_OPTION...]
sweep_make() {
    mkdir "$1"
    echo '{}' >"$1/plan.json"
    jq --null-input --compact-output "${@:2}" --from-file "$TESTS_DIR/fixtures/report_sweep.jq" \
        >"$1/journal-001-local.jsonl"
}

# browse FILE: leaves the document as Chromium built it in ./dom, and its console's messages in ./console.
# The page's own policy turns any request into such a message. No host name resolves.
browse() {
    timeout 100 chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
        --enable-logging=stderr --dump-dom "file://$PWD/$1" >dom 2>log </dev/null
    grep CONSOLE log >console || true
}

@test "advice that gains only where it acts is not called faster over everything" {
    sweep_make sweep
    journal=$(jq --compact-output 'def gain($low; $median): {low: $low, median: $median, high: 1.3, rounds: 7};
        if .type == "ending" then .verdict = {kind: "change", attempt: 1, detectable_gain: 1.1, predicted: gain(1; 1),
            speedup: (gain(1.2; 1.29) + {cells: 2}), all_cells: (gain(0.83; 1.04) + {cells: 8}), faster: [], tradeoffs: [], rejected: [],
            settings: [{status: "ok", evidence: "seen", min_bytes: 0, max_bytes: null, speedup: 1.29, added: 1.29}]} else . end' sweep/journal-*)
    echo "$journal" >sweep/journal-001-local.jsonl
    run -0 "$MPITUNER" report sweep -o -
    assert_contains "<strong>1.04x</strong><span>the speed of the default over everything measured"
    assert_contains "and 1.29x where the settings act"
}

@test "the page gives the advice first, and then the journal's values" {
    sweep_make sweep --arg name fast
    run -0 "$MPITUNER" report sweep
    page=$(<report.html)
    assert_contains "${page%%<svg*}" "2.00x faster"
    assert_contains "${page%%<svg*}" "export FAST=fast"
    assert_contains "$page" $'<title>64 B\ndefault: 32 µs\nadvice: 16 µs</title>'
    refute_contains "$page" 'latency in MB/s'
    assert_contains "$page" "<title>latency, 16 B: 2.00x (interval 2.00 to 2.00, 10 rounds)</title>"
    assert_contains "$page" "<title>fast, CPU 2-3: rank 1</title>"
    assert_contains "$page" "<td>x=fast</td><td>skipped</td>"
    refute_contains "$page" "left out"
}

@test "a title stays text, and its page is still known for a report" {
    sweep_make sweep
    "$MPITUNER" report sweep --title "$ODD"
    assert_equal "$(grep -cE '<(title|h1 id="top")>=&lt;script&gt;' report.html)" 2
    "$MPITUNER" report "$TESTS_DIR/fixtures/format1/profile.json" --title "Ticket 7"
    assert_contains "$(<report.html)" "<title>Ticket 7</title>"
    sed -i '/name="generator"/d; s/Ticket 7/MPI profile/' report.html
    "$MPITUNER" report sweep
}

@test "the same results give the same files, under plain names" {
    sweep_make sweep --arg name fast
    run -0 "$MPITUNER" report sweep -o first.html --svg first
    mv sweep moved
    run -0 "$MPITUNER" report moved --svg second
    [[ ! -e report.html ]]
    diff -r first second
    "$MPITUNER" report moved -o - | cmp - first.html
    assert_equal "$(cd first && echo *)" \
        "$(echo fast-1x2-{gain,ranks-advice,ranks-default,time-fast,time-latency}.svg)"
}

@test "in a browser it asks for nothing, logs nothing, and keeps odd names as text" {
    need chromium
    sweep_make sweep --arg name "$ODD" --argjson libraries 2
    run -0 "$MPITUNER" report sweep
    browse report.html
    assert_equal "$(<console)" ""
    assert_contains "$(<dom)" "<b>=&lt;script&gt;alert(1)&lt;/script&gt;&lt;img src=x&gt;|_&amp;\"'../é on 1 node"
    assert_contains "$(<dom)" 'id="method"'
    # Attributes may hold a bare <, so they go first.
    run -1 grep -E '<(script|img)' <(sed 's/aria-label="[^"]*"//' dom)
    grep -o 'href="#[^"]*' dom | cut -d'#' -f2 | sort -u >links
    assert_equal "$(wc -l <links)" 5
    while read -r anchor; do
        assert_contains "$(<dom)" "id=\"$anchor\""
    done <links
}

@test "the browser's console would show a request" {
    need chromium
    sweep_make sweep
    "$MPITUNER" report sweep -o - | sed 's|</body>|<img src="beside.png">&|' >asking.html
    browse asking.html
    assert_contains "$(<console)" beside.png
}

@test "SVG files with odd names stay in their directory, and a browser reads them" {
    need chromium
    sweep_make sweep --arg name "$ODD"$'\001'
    run -0 "$MPITUNER" report sweep --svg charts
    assert_equal "$(find . -name '*.svg' | grep -cE '^\./charts/[a-z0-9_.-]+$')" 5
    for file in charts/*-{gain,time-latency}.svg; do
        browse "$file"
        assert_equal "$(<console)" ""
        refute_contains "$(<dom)" parsererror
        assert_contains "$(<dom)" "=&lt;script&gt;"
    done
}

@test "the page and every chart say when results are simulated or imported" {
    for origin in simulated imported; do
        sweep_make "$origin" --arg origin "$origin" --argjson libraries 2
        run -0 "$MPITUNER" report "$origin" -o page.html --svg "$origin-charts"
        assert_contains "$(<page.html)" "<em>$origin</em>"
        [[ -s $origin-charts/libraries-1x2-time-latency.svg ]]
        assert_equal "$(grep -L "class=\"warning end\">$origin<" "$origin-charts"/*)" ""
    done
}

@test "a large sweep stays under 5 MB, keeps all its advice, and says what is left out" {
    sweep_make sweep --argjson shapes 40 --argjson sizes 200 --argjson rounds 7
    run -0 "$MPITUNER" report sweep
    assert_contains '"Time and bandwidth" in the last'
    (($(wc -c <report.html) < 5000000))
    assert_equal "$(grep -c 'export FAST=' report.html)" 40
    assert_contains "$(head -c 20000 report.html)" "cut short or left out"
    run -0 "$MPITUNER" report sweep --nodes 40
    refute_contains "left out"
}

@test "bad requests name their cause and leave an earlier page alone" {
    sweep_make sweep
    "$MPITUNER" report sweep
    cp report.html earlier
    run -2 "$MPITUNER" report nowhere
    assert_contains nowhere
    run -2 "$MPITUNER" report sweep --mpi other
    assert_contains '"other"'
    run -2 "$MPITUNER" report sweep --nodes 3
    assert_contains "the nearest is 1 node x 2 ranks"
    run -1 "$MPITUNER" report sweep -o nowhere/page.html
    assert_contains "cannot write nowhere/page.html"
    run -2 "$MPITUNER" report sweep --svg report.html -o report.html
    assert_contains report.html
    mkfifo pipe
    run -2 "$MPITUNER" report sweep -o pipe
    assert_contains "pipe is not a plain file"
    [[ -p pipe ]]
    cmp report.html earlier
}

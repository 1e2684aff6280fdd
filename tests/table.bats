#!/usr/bin/env bats
# mpituner table, on an invented sweep with known answers, and through the programs that sites publish with.
# shellcheck disable=SC2016 # the odd text is meant literally

# bats file_tags=one-core
load helper

ODD='=1+1 <script>a</script> |b| _c_ d_ &amp; "e" '\''f'\'' *g* `h` [i](j) --k \l %m $n {o} #p'

# sweep_invent [ORIGIN]
sweep_invent() {
    mkdir -p "$SWEEP"
    echo '{}' >"$SWEEP/plan.json"
    jq --null-input --compact-output --arg odd "$ODD" --arg origin "${1:-measured}" \
        --from-file "$TESTS_DIR/fixtures/site.jq" >"$SWEEP/journal-001-local.jsonl"
}

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    SWEEP='a `b` <c>'
    sweep_invent
}

# rows KIND: its CSV, without the source and the command.
rows() {
    "$MPITUNER" table "$SWEEP" --format csv --kind "$@" | sed 's/,"\?Measured on.*//'
}

# assert_text_survives FILE: a reader of this HTML sees the odd text in a cell, a paragraph and a snippet.
assert_text_survives() {
    local text
    text=$(sed 's/<t[dh][ >]/[cell]&/g; s/<[^>]*>//g' "$1" |
        python3 -c 'import html, sys; print(html.unescape(sys.stdin.read()))')
    assert_contains "$text" "[cell]$ODD"
    assert_contains "$text" "[cell]UCX_TLS=$ODD"
    assert_contains "$text" "Partition: $ODD."
    assert_contains "$text" "Note: $ODD."
    assert_contains "$text" "srun '--odd==1+1 <script>a</script> |b|"
    assert_contains "$text" "mpituner table '$SWEEP' --format"
    assert_equal "$(grep -c '<table' "$1")" 10
}

@test "settings give the confirmed gain, and the snippet its recipe without the account" {
    assert_contains "$(rows settings)" 'first,2 nodes x 4 ranks,distribution=cyclic,2.44,2.38 to 2.50,'
    assert_contains "$(rows settings)" 'last,2 nodes x 4 ranks,the defaults,,,,too little data to tell'
    run -0 "$MPITUNER" table "$SWEEP" --kind snippets --mpi first
    assert_contains $'#SBATCH --nodes=2\n# Measured with more, which is not published: other job options.\nsrun '
    assert_contains ' --distribution=cyclic ./program'
    refute_contains mine
}

@test "times have their units in the headings, and bandwidth is a rate" {
    run -0 rows point-to-point --mpi first
    assert_contains 'Size,latency within a node (us),bandwidth between nodes (MB/s),'
    assert_contains $'\n8 B,0.314,80.0\n1 KiB,0.520,1020\n64 KiB,8.00,4100'
    assert_contains "$(rows collectives --mpi first)" $'\n64 KiB,400'
}

@test "candidates and libraries are faster, slower or tied" {
    assert_contains "$(rows distributions)" 'first,distribution=cyclic,1.98,1.96 to 2.00,8,"faster; advised"'
    [[ $(rows distributions) =~ bind=core,[^,]*,[^,]*,8,tie, ]]
    [[ $(rows transports) =~ UCX_TLS=tcp,0\.25,[^,]*,8,slower, ]]
    run -0 rows libraries
    assert_contains $'\nfirst,1.00,,tie,'
    assert_contains 'last,0.5'
    assert_equal "$(grep -c ',tie,' <<<"$output") $(grep -c ',slower,' <<<"$output")" '2 1'
}

@test "the best algorithm of the search is marked if it did harm afterwards" {
    journal=$(jq --compact-output 'if .type == "ending" then .verdict = {kind: "keep-defaults", detectable_gain: 1.1, tradeoffs: [], rejected: [
        {setting: "allreduce=tree (up to 1 KiB)", status: "ok", drawback: "slower", detail: "it ran at 0.68x"},
        {setting: "allreduce=treetop", status: "ok", drawback: "slower", detail: "another"}]} else . end' "$SWEEP"/journal-*)
    echo "$journal" >"$SWEEP/journal-001-local.jsonl"
    assert_contains "$(rows algorithms)" 'first,allreduce,8 B to 1 KiB,tree,2.00,,not advised: it ran at 0.68x,twin'
}

@test "the best algorithm is never one that was wrong, and that one is to be avoided" {
    run -0 rows algorithms
    assert_contains 'first,allreduce,8 B to 1 KiB,tree,2.00,,not confirmed,twin'
    assert_contains 'first,allreduce,64 KiB,the default,,,none is clearly faster,'
    refute_contains cheat
    run -0 rows avoid
    assert_contains 'allreduce=cheat,wrong results,in allreduce at 16 B: rank 1 received a wrong sum at byte 8'
    assert_contains 'UCX_TLS=tcp,slower,'
    refute_contains bind=core
    refute_contains IDLE
    assert_contains "$("$MPITUNER" report "$SWEEP" -o -)" "<td>IDLE=1</td><td>ignored</td>"
}

@test "the page says once where it was measured, and opens with latency and bandwidth" {
    run -0 "$MPITUNER" table "$SWEEP"
    assert_equal "${lines[0]}" "# MPI settings and performance on north"
    [[ ${lines[1]} == 'Measured on 2024-02-29. Cluster: north. Partition: '*'. Interconnect: InfiniBand. Versions: Lib 1.2 '* ]]
    assert_equal "$(grep -c 'Measured on' <<<"$output")" 1
    assert_equal "$(grep -m 2 '^## ' <<<"$output")" $'## Latency and bandwidth\n## Settings to use'
    assert_contains '| first | within a node | 0.314 us at 8 B |  |'
    assert_contains '| first | between nodes |  | 4100 MB/s at 64 KiB |'
    refute_contains cell
    refute_contains "$("$MPITUNER" report "$SWEEP" -o -)" cell
}

@test "a stored sweep that lacks the cluster's names has a page without them" {
    run -0 "$MPITUNER" table "$TESTS_DIR/fixtures/format1/sweep"
    assert_equal "${lines[0]}" "# MPI settings and performance"
    [[ ${lines[1]} =~ ^Measured\ on\ [0-9-]+\.\ Versions: ]]
}

@test "a page and a part each end on the command that prints them again" {
    local option page
    for option in --title="-$ODD" --kind=overview; do
        page=$("$MPITUNER" table "$SWEEP" --format text "$option")
        assert_equal "$(PATH=${MPITUNER%/*}:$PATH TZ=Asia/Tokyo bash -c "$(grep -o 'mpituner table .*' <<<"$page")")" "$page"
    done
    assert_contains "$page" "Measured on 2024-02-29. Cluster: north."
    assert_contains "$("$MPITUNER" table "$SWEEP" --format html --title 'A <b>')" '<h1>A &lt;b&gt;</h1>'
    run -2 "$MPITUNER" table "$SWEEP" --title A --kind avoid
}

@test "advice on a placement says which programs it suits and slows, and what was measured" {
    local format
    for format in "table --kind=settings" "report --output=-" recommend; do
        # shellcheck disable=SC2086 # a command and its option
        output=$("$MPITUNER" $format "$SWEEP" --mpi first | tr -s ' \n' ' ')
        assert_contains 'puts consecutive ranks on different nodes. That suits programs that exchange mostly between ranks a multiple'
        assert_contains 'can slow those that exchange mostly with the next rank'
        [[ $format == recommend ]] || assert_contains 'it clearly sped up allreduce, bandwidth, latency, and slowed none.'
    done
}

@test "the page, the report and the terminal print the same speed-ups" {
    local stored=$TESTS_DIR/fixtures/format1/sweep figure page report count=0
    page=$("$MPITUNER" table "$stored" --kind settings)
    report=$("$MPITUNER" report "$stored" -o -)
    # The whole with its interval, and where the settings act.
    while read -r figure; do
        assert_contains "$page" "${figure%x}"
        assert_contains "${report%%</a>*}" "$figure"
        count=$((count + 1))
    done < <("$MPITUNER" recommend "$stored" | grep -oE '[0-9]+\.[0-9]+x' | head -4)
    assert_equal "$count" 4
    figure=$("$MPITUNER" recommend "$stored" | awk '$2 ~ /^distribution=/ && $1 ~ /x$/ { print $1 }')
    [[ $(grep '<td>distribution=cyclic:block</td>' <<<"$report") == *">$figure<"* ]]
}

@test "every table of simulated or imported results says so" {
    local origin
    for origin in simulated imported; do
        sweep_invent "$origin"
        run -0 "$MPITUNER" table "$SWEEP" --format html
        assert_equal "$(grep -c "($origin)</caption>" <<<"$output")" "$(grep -c '<table>' <<<"$output")"
        assert_contains "Figures marked $origin"
        refute_contains 'Measured on'
    done
}

@test "mistakes are named, and a kind that the sweep lacks is no error" {
    run -2 "$MPITUNER" table "$SWEEP" --kind transport
    assert_contains 'the nearest is "transports"'
    run -2 "$MPITUNER" table "$SWEEP" --mpi frist
    run -2 "$MPITUNER" table missing
    run -2 "$MPITUNER" table "$SWEEP" --kind snippets --format csv
    run -0 "$MPITUNER" table "$SWEEP" --kind Algorithms --mpi last
    assert_contains 'needs timings of algorithms'
}

@test "the Markdown builds in MkDocs" {
    need mkdocs
    mkdir docs
    echo 'site_name: test' >mkdocs.yml
    "$MPITUNER" table "$SWEEP" >docs/index.md
    mkdocs build --strict --theme readthedocs
    assert_text_survives site/index.html
}

@test "the reStructuredText builds in docutils, with Sphinx's typography and warnings as errors" {
    need rst2html
    "$MPITUNER" table "$SWEEP" --format rst >page.rst
    rst2html --halt=warning --smart-quotes=yes page.rst page.html
    assert_text_survives page.html
}

@test "the HTML keeps text as text" {
    need python3
    "$MPITUNER" table "$SWEEP" --format html >page.html
    assert_text_survives page.html
}

@test "the LaTeX compiles, and keeps text as text" {
    need pdflatex pdftotext
    "$MPITUNER" table "$SWEEP" --format latex >page.tex
    printf '%s\n' '\documentclass{article}\usepackage{array,longtable}\begin{document}\input{page}\end{document}' \
        >main.tex
    TEXMFVAR=$PWD/fonts pdflatex -halt-on-error -interaction=nonstopmode main.tex
    run -0 pdftotext -raw main.pdf -
    assert_contains "$(tr -d ' \n' <<<"$output")" 'Note:=1+1<script>a</script>|b|'
    assert_contains "$(tr -d ' \n' <<<"$output")" '[i](j)--k\l%m$n{o}#p'
}

@test "a spreadsheet takes no text in the CSV for a formula" {
    need ssconvert
    ODD='=1+1' sweep_invent
    "$MPITUNER" table "$SWEEP" --format csv --kind libraries >table.csv
    ssconvert table.csv shown.csv
    assert_contains "$(<shown.csv)" '=1+1,0.99,'
    # Without the guard it would be one.
    tr -d "'" <table.csv >bare.csv
    ssconvert bare.csv shown.csv
    assert_contains "$(<shown.csv)" $'\n2,0.99,'
}

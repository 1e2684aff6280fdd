#!/usr/bin/env bats
# What a user typed or a program printed stays out of all that gets published. Every secret here holds "zq7".
# shellcheck disable=SC2016 # jq and the application's shell expand these

load helper

setup() {
    need "$MPICC_MPICH" jq
    cd "$BATS_TEST_TMPDIR" || return
    quicken_builds
}

# publish SWEEP OTHER [SCALE_OPTION]: writes everything that can be published into ./public, and finds no secret there.
publish() {
    local format
    mkdir public
    for format in markdown rst html latex csv text; do
        "$MPITUNER" table "$1" --format "$format" >"public/table.$format"
        "$MPITUNER" compare "$1" "$2" --format "$format" &>"public/compare.$format" || (($? != 2))
        "$MPITUNER" scale "$1" "${@:3}" --format "$format" --chart public/scale.svg >"public/scale.$format"
    done
    "$MPITUNER" compare "$1" "$2" --format json >public/compare.json || (($? != 2))
    "$MPITUNER" scale "$1" "${@:3}" --format json >public/scale.json
    "$MPITUNER" export "$1" >public/export.csv
    "$MPITUNER" export "$1" --format json >public/export.json
    "$MPITUNER" report "$1" -o public/report.html --svg public/charts
    run -1 grep -r zq7 public
}

# application_plan [JQ_FILTER]: MODE=crash prints a secret and fails, and so do the others in their ways.
application_plan() {
    mkdir -p zq7-work zq7-bin
    printf '#!/bin/sh\nexec %s "$@"\n' "$MPIEXEC_MPICH" | install /dev/stdin zq7-bin/mpiexec
    rank_script zq7-work/app 'case $MODE in
        crash) echo "error: refused zq7-output"; exit 7 ;;
        hang) echo "error: waiting for zq7-output"; sleep 100 ;;
        wrong) echo "time 1 wrong" ;;
        odd) echo "time zq7-output" ;;
        fast) echo "time 1" ;;
        *) echo "time 2" ;;
        esac'
    jq --null-input --arg mpicc "$MPICC_MPICH" --arg here "$PWD" '{
        mpi: [{name: "lib", mpicc: $mpicc, mpiexec: "\($here)/zq7-bin/mpiexec",
               setup: "module() { :; }\nexport SITE=zq7-setup UCX_SITE=zq7-setup; module load mpich/4 # zq7-comment"}],
        ranks_per_node: [1, 2], timeout: 2, vary: {env: {MODE: ["fast", "crash", "hang", "wrong", "odd"]}},
        env: {COLOUR: "zq7-env", MPIR_CVAR_COLOUR: "zq7-env", UCX_RNDV_THRESH: "16k"}, wrapper: ["env", "SIZE=zq7-wrapper"],
        slurm: {partition: "zq7-partition", account: "zq7-account", options: ["--export=ALL,A=zq7-option", "--mem=1G"]},
        application: {command: ["\($here)/zq7-work/app", "--colour", "zq7-argument-{ranks}"], workdir: "zq7-work",
            metric: "time (zq7-metric|.*)", better: "lower", reset: ": zq7-reset",
            check: "if grep -q wrong \"$MPITUNER_OUTPUT\"; then echo error: zq7-check; exit 4; fi"}} | '"${1:-.}"
}

@test "secrets of a plan, the environment and an application's output reach only the owner's advice" {
    application_plan >plan.json
    application_plan '.env.COLOUR = "zq7-other" | .vary.env.MODE = ["fast"]' >other.json
    SLURM_CLUSTER_NAME=zq7-no-job HYDRA_PROXY=http://me:zq7-inherited@proxy.invalid "$MPITUNER" sweep plan.json -o sweep
    "$MPITUNER" sweep other.json -o other
    publish sweep other --strong

    output=$(<public/table.markdown)
    assert_contains '# Measured with more, which is not published: setup commands, COLOUR, MPIR_CVAR_COLOUR, the directory of mpiexec, the plan'\''s wrapper.
module load mpich/4
export UCX_RNDV_THRESH=16k
export MODE=fast
mpiexec -n 2 ./app ARGUMENTS_FOR_2_ranks'
    assert_contains '| MODE=crash | fails | exit status 7 (message not published) |'
    assert_contains '| MODE=hang | hangs | stopped after 2'
    assert_contains '| MODE=wrong | wrong results | the check failed: exit status 4 (message not published) |'
    assert_contains 'UCX\_NET\_DEVICES=lo'
    assert_contains 'HYDRA\_PROXY'
    assert_json public/compare.json '.comparisons[0].stack ==
        ["HYDRA_PROXY: old side only (not published)", "COLOUR: changed (not published)"]'
    assert_json public/scale.json '.recommended.sbatch[-1] == "--mem=1G", any(.notes[]; contains("--format sbatch"))'
    run -2 "$MPITUNER" compare sweep other vs other
    refute_contains zq7

    run -0 "$MPITUNER" recommend sweep --ranks-per-node 2 --format sbatch
    for secret in setup env wrapper argument-2 work bin; do
        assert_contains "zq7-$secret"
    done
    assert_contains "$("$MPITUNER" recommend sweep)" "refused zq7-output"
    "$MPITUNER" scale sweep --strong --format sbatch >job.sh
    assert_contains "$(<job.sh)" "#SBATCH --partition=zq7-partition"
    assert_contains "$(timeout 60 bash job.sh </dev/null)" "time 2"
}

@test "scale --queue asks Slurm with the plan's options, and publishes no answer that may quote them" {
    application_plan '.vary = {} | .application.repeats = 1' >plan.json
    "$MPITUNER" sweep plan.json -o sweep
    install /dev/stdin zq7-bin/sbatch <<'END'
#!/bin/sh
case $* in
*--ntasks-per-node=1*--partition=zq7-partition*) echo "sbatch: Job 1 to start at 2000-01-01T00:00:00 using" ;;
*) echo "sbatch: error: too large for $*" && exit 1 ;;
esac
END
    PATH=$PWD/zq7-bin:$PATH run -0 --separate-stderr "$MPITUNER" scale sweep --strong --queue
    assert_contains "Slurm would refuse 2 cores"
    refute_contains zq7
    assert_contains "${stderr-}" "too large"
}

@test "a sweep of format 1 is published the same way" {
    cp -r "$TESTS_DIR/fixtures/format1/sweep" other
    cp -r other sweep
    jq --compact-output '
        if .recipe then .recipe |= (.setup = "module load mpich; export A=zq7" | .env.COLOUR = "zq7" |
            .sbatch += ["--comment=zq7", "-Czq7"] | .wrapper = ["env", "A=zq7"]) else . end |
        if .type == "proposal" then .recipe.wrapper |= ["/zq7/mpituner", "bind", "--"] + . else . end |
        if .type == "survey" then .variables += ["HYDRA_PROXY=http://me:zq7@proxy"] | .library_file = "/zq7/libmpi.so" |
            .warnings = ["this advice uses mpiexec, since the default launch (srun env A=zq7) does not work: zq7"]
        else . end |
        if .candidate[0].name? == "UCX_TLS" then . + {status: "failed", detail: "in ring at 8 B: zq7 (Aborted)", timings: []}
        else . end' other/journal-* >sweep/journal-001-job-2.jsonl
    jq --compact-output 'if .nodes then .nodes = 4 else . end' sweep/journal-001* >sweep/journal-002-job-3.jsonl
    publish sweep other
    output=$(<public/table.markdown)
    assert_contains $'#SBATCH --exclusive\n# Measured with more, which is not published: other job options, setup commands'
    assert_contains " mpituner bind -- ./program"
    assert_contains "in ring at 8 B: Aborted (message not published)"
    assert_json public/compare.json 'any(.comparisons[0].stack[]; . == "library file: changed (not published)")'
}

@test "the report of a profile names the program, and no more of the launch line" {
    umask 022
    run -0 timeout 100 "$MPITUNER" profile -o app.json -- "$MPIEXEC_MPICH" -n 2 -genv COLOUR zq7-line \
        "$(build_mpich_program stencil_app)" 1 8 10 0 </dev/null
    assert_equal "$(stat -c %a app.json)" 600
    assert_json app.json 'any(.command[]; . == "zq7-line")'
    jq '.command = ["srun", "--export=A=zq7", "-n", "2", "/zq7/stencil_app", "zq7"]' "$TESTS_DIR/fixtures/format1/profile.json" >old.json
    for profile in app old; do
        "$MPITUNER" report $profile.json -o $profile.html --svg $profile
        run -1 grep -r zq7 $profile.html $profile
        assert_contains "$(<$profile.html)" "Profile of stencil_app: 2 ranks"
        assert_contains "$(<$profile.html)" "The launch line is not published."
    done
}

@test "whatever the umask, the plan and journals are the owner's, and tuning files everyone's" {
    tiny_plan '.vary = {hints: {cb_nodes: [1]}}' >plan.json
    for mask in 022 077; do
        (umask $mask && "$MPITUNER" sweep plan.json -o $mask/sweep &&
            "$MPITUNER" recommend "$TESTS_DIR/fixtures/format1/sweep" --tuning-dir $mask/site)
        assert_equal "$(stat -c %a $mask/sweep/{plan.json,journal-*} | sort -u)" 600
        assert_equal "$(stat -c %a $mask $mask/sweep $mask/sweep/tuning $mask/site | sort -u)" 755
        assert_equal "$(stat -c %a $mask/sweep/tuning/* $mask/site/* | sort -u)" 644
    done
    mkdir -m 755 022/sweep/jobs
    chmod 644 022/sweep/{plan.json,journal-*}
    "$MPITUNER" sweep plan.json -o 022/sweep
    assert_equal "$(stat -c %a 022/sweep/{plan.json,journal-*,jobs} | sort -u | xargs)" "600 700"
}

@test "job scripts, and the directory of their logs, are the owner's" {
    mkdir bin
    printf '#!/bin/sh\necho 1\n' | install /dev/stdin bin/sbatch
    printf '#!/bin/sh\n' | install /dev/stdin bin/squeue
    echo '{"nodes": [2]}' >plan.json
    umask 022
    PATH=$PWD/bin:$PATH "$MPITUNER" submit plan.json -o sweep
    assert_equal "$(stat -c %a sweep sweep/jobs sweep/jobs/2-nodes.sbatch sweep/plan.json | xargs)" "755 700 600 600"
}

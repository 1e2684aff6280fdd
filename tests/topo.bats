#!/usr/bin/env bats
# mpituner topo
# shellcheck disable=SC2016 # jq expands these
# bats file_tags=quick

load helper
load affinity

setup() {
    see_devices
    affinity_setup
}

@test "a file's domains, devices and layouts fit one screen" {
    run "$MPITUNER" topo --input "$FOUR_DOMAINS"
    assert_status 0
    assert_contains "2 sockets, 4 NUMA domains, 80 cores, 80 hardware threads"
    assert_contains "GPU 2     0000:ad:00.0  2     40-59"
    assert_contains "mlx5_3:1  0000:bf:00.0  3     60-79"
    assert_contains "4x20, 8x10, 16x5, 20x4, 40x2, 80x1"
    assert_contains "transports are unknown"
    ((${#lines[@]} <= 24))
}

@test "six recorded machines have the counts and localities that are known of them" {
    need_topologies
    local file counts gpus nics
    while read -r file counts gpus nics; do
        assert_json "$("$MPITUNER" topo --input "$MACHINES/$file.xml" --format json)" '
            [.sockets, (.numa_domains | length), .cores, .hardware_threads] == $counts,
            (.gpus | map(.numa_domains | tonumber)) == $gpus,
            (.nics | map(select(.kind == "fabric") | {(.name): (.numa_domains | tonumber)}) | add) == $nics' \
            --argjson counts "$counts" --argjson gpus "$gpus" --argjson nics "$nics"
    done <<'END'
coral-lassen [2,2,40,160] [0,0,1,1] {"mlx5_0:1":0,"mlx5_1:1":0,"mlx5_2:1":1,"mlx5_3:1":1}
eas-tioga [1,4,64,128] [3,3,1,1,0,0,2,2] {"hsi0":3,"hsi1":1,"hsi2":0,"hsi3":2}
epyc-corona [2,8,48,96] [1,2,5,7] {"mlx5_0:1":3}
cts1-quartz-smt1 [2,2,36,36] [] {"hfi1_0:1":1}
knl-snc4-flat-hwloc1 [1,4,68,272] [] {"mlx5_0:1":0}
24em64t-2n6c2t-pci [2,2,12,24] [0,1,1] {"mlx4_0:1":0}
END
    run "$MPITUNER" topo --input "$MACHINES/knl-snc4-flat-hwloc1.xml"
    assert_contains "4x16 (4 idle)"
    assert_contains "34x2, 68x1"
}

@test "this machine is described as hwloc-calc counts it, with UCX's transports by kind" {
    need hwloc-calc
    mkdir bin
    printf '#!/bin/sh\ncat "%s"\n' "$TESTS_DIR/fixtures/ucx_info_mlx5_cuda.txt" >bin/ucx_info
    chmod +x bin/ucx_info
    assert_json "$(PATH=$PWD/bin:$PATH "$MPITUNER" topo --format json)" '.cores == $cores,
        (.transports | map({(.name): .kind}) | add |
            [.self, .posix, .rc_mlx5, .cuda_ipc] == ["loopback", "intra-node", "network", "accelerator"])' \
        --argjson cores "$(hwloc-calc --disallowed -N core all)"
    need ucx_info
    run taskset -c 0 "$MPITUNER" topo
    assert_contains "loopback     self"
    assert_contains "Only CPUs 0 may be used here."
}

@test "a topology that cannot be loaded is an error, never this machine" {
    local file command words
    : >empty.xml
    head -c 3000 "$FOUR_DOMAINS" >torn.xml
    sed 's/topology version="2.0"/topology version="9.0"/' "$FOUR_DOMAINS" >later.xml
    for command in topo "bind --ranks-per-node 1" "bind -- true"; do
        read -ra words <<<"$command"
        for file in absent.xml empty.xml torn.xml later.xml "$TESTS_DIR/fixtures/fattree.xml" "$PWD"; do
            run --separate-stderr "$MPITUNER" "${words[0]}" --input "$file" "${words[@]:1}"
            assert_status 2
            assert_equal "$output" ""
            assert_contains "${stderr-}" "$file"
        done
    done
    HWLOC_XMLFILE=absent.xml run "$MPITUNER" topo
    assert_status 2
    HWLOC_SYNTHETIC=pack:x run "$MPITUNER" topo
    assert_status 2
}

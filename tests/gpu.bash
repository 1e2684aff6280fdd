# For the tests of GPU buffers, through `load gpu` after `load helper`. They use no real GPU.

# stand_in_gpus: the programs that follow find the stand-in driver. Sets AWARE to the library that makes MPICH GPU-aware.
stand_in_gpus() {
    local driver
    driver=$(compile_once gpu_driver gpus/libcuda.so.1 -shared -fPIC -Wl,--as-needed) &&
        compile_once gpu_driver gpus/libamdhip64.so -shared -fPIC -Wl,--as-needed >/dev/null &&
        AWARE=$(build_mpich_preload gpu_aware) || return
    export AWARE LD_LIBRARY_PATH=${driver%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} UCX_MM_RX_BUFS_GROW=$FEW_BUFFERS
    unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES OMP_NUM_THREADS
}

# hide_drivers: the loader stops at these empty files, even on a machine that has the real ones.
hide_drivers() {
    mkdir no-drivers
    touch no-drivers/{libcuda.so.1,libamdhip64.so}
    export LD_LIBRARY_PATH=$PWD/no-drivers:$LD_LIBRARY_PATH
}

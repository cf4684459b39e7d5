package dev.olivine.benchmarks;

/** Where a process runs. */
enum CpuPinning {
    SERVERS_CORE,
    CLIENTS_CORE,
    ANYWHERE
}

//! Builds the BPF instructions of seccomp filters, and the filter that keeps a sandboxed bot on its
//! assigned CPU cores.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

/// For each CPU architecture, the code by which seccomp identifies it (`AUDIT_ARCH_*`) and the
/// number of its `sched_setaffinity` system call.
const SETAFFINITY_NUMBER_BY_ARCH: [(u32, u32); 8] = [
    (0xc000_003e, 203),               // x86-64
    (0xc000_003e, 203 | 0x4000_0000), // x32
    (0x4000_0003, 241),               // x86
    (0xc000_00b7, 122),               // AArch64
    (0x4000_0028, 241),               // Arm
    (0xc000_00f3, 122),               // RISC-V
    (0xc000_0015, 222),               // POWER
    (0x8000_0016, 239),               // s390x
];

/// The byte offset of the system call's number in the kernel's `seccomp_data` structure.
pub(super) const SYSCALL_NUMBER_OFFSET: u32 = 0;
/// The byte offset of the CPU architecture's code in the kernel's `seccomp_data` structure.
pub(super) const ARCHITECTURE_OFFSET: u32 = 4;

/// Returns a seccomp filter under which `sched_setaffinity` does nothing, so that a bot cannot
/// leave its cores. The call still reports success, because an engine that pins its threads may
/// abort on an error.
pub(super) fn filter_ignoring_affinity_changes() -> Vec<u8> {
    let rules = SETAFFINITY_NUMBER_BY_ARCH.into_iter().flat_map(|(architecture, call)| {
        [
            bpf_load_word(ARCHITECTURE_OFFSET),
            bpf_skip_unless_equal(architecture, 3),
            bpf_load_word(SYSCALL_NUMBER_OFFSET),
            bpf_skip_unless_equal(call, 1),
            bpf_return(libc::SECCOMP_RET_ERRNO),
        ]
    });
    encode_bpf_program(rules.chain([bpf_return(libc::SECCOMP_RET_ALLOW)]))
}

/// Encodes a seccomp filter's instructions in the binary form that the kernel reads.
pub(super) fn encode_bpf_program(filter: impl IntoIterator<Item = sock_filter>) -> Vec<u8> {
    let bytes = |sock_filter { code, jt, jf, k }| {
        [&code.to_ne_bytes()[..], &[jt, jf], &k.to_ne_bytes()].concat()
    };
    filter.into_iter().flat_map(bytes).collect()
}

/// Returns the BPF instruction that loads the 32-bit word at `offset` in `seccomp_data`.
pub(super) fn bpf_load_word(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Returns the BPF instruction that jumps over the next `skipped` instructions unless the loaded
/// word equals `value`.
pub(super) fn bpf_skip_unless_equal(value: u32, skipped: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | BPF_JEQ) as u16, jt: 0, jf: skipped, k: value }
}

/// Returns the BPF instruction that ends the filter with `action`, such as allowing the system
/// call.
pub(super) fn bpf_return(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}

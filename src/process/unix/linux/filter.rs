//! The instructions of seccomp filters, and the filter that keeps a sandboxed bot on its cores.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

/// The audit code of each kind of program that Linux may run here, and its `sched_setaffinity`.
const SET_AFFINITY: [(u32, u32); 8] = [
    (0xc000_003e, 203),               // x86-64
    (0xc000_003e, 203 | 0x4000_0000), // x32
    (0x4000_0003, 241),               // x86
    (0xc000_00b7, 122),               // AArch64
    (0x4000_0028, 241),               // Arm
    (0xc000_00f3, 122),               // RISC-V
    (0xc000_0015, 222),               // POWER
    (0x8000_0016, 239),               // s390x
];

/// Offsets in `seccomp_data`.
pub(super) const CALL: u32 = 0;
pub(super) const ARCHITECTURE: u32 = 4;

/// The call does nothing and reports success: an engine that pins its threads may abort on a refusal.
pub(super) fn ignoring_set_affinity() -> Vec<u8> {
    let rules = SET_AFFINITY.into_iter().flat_map(|(architecture, call)| {
        [
            load(ARCHITECTURE),
            skip_unless(architecture, 3),
            load(CALL),
            skip_unless(call, 1),
            decide(libc::SECCOMP_RET_ERRNO),
        ]
    });
    as_bytes(rules.chain([decide(libc::SECCOMP_RET_ALLOW)]))
}

/// Returns a filter's instructions as the kernel takes them.
pub(super) fn as_bytes(filter: impl IntoIterator<Item = sock_filter>) -> Vec<u8> {
    let bytes = |sock_filter { code, jt, jf, k }| {
        [&code.to_ne_bytes()[..], &[jt, jf], &k.to_ne_bytes()].concat()
    };
    filter.into_iter().flat_map(bytes).collect()
}

pub(super) fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

pub(super) fn skip_unless(value: u32, skipped: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | BPF_JEQ) as u16, jt: 0, jf: skipped, k: value }
}

pub(super) fn decide(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}

//! The seccomp filter that keeps a sandboxed bot on its cores.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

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
const CALL: u32 = 0;
const ARCHITECTURE: u32 = 4;

/// The call does nothing and reports success: an engine that pins its threads may abort on a refusal.
pub(super) fn ignoring_set_affinity() -> Vec<u8> {
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, 0, offset);
    let skip_unless = |value, skipped| instruction(BPF_JMP | BPF_JEQ, skipped, value);
    let decide = |action| instruction(BPF_RET, 0, action);
    let rules = SET_AFFINITY.into_iter().flat_map(|(architecture, call)| {
        [
            load(ARCHITECTURE),
            skip_unless(architecture, 3),
            load(CALL),
            skip_unless(call, 1),
            decide(libc::SECCOMP_RET_ERRNO),
        ]
    });
    rules.chain([decide(libc::SECCOMP_RET_ALLOW)]).flatten().collect()
}

/// The bytes of a `sock_filter`.
fn instruction(code: u32, skipped_if_false: u8, operand: u32) -> Vec<u8> {
    [&(code as u16).to_ne_bytes()[..], &[0, skipped_if_false], &operand.to_ne_bytes()].concat()
}

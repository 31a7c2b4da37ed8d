//! The console's events, and the exceptions that end bots.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_DLL_NOT_FOUND,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO, STATUS_STACK_BUFFER_OVERRUN,
    STATUS_STACK_OVERFLOW, TRUE,
};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::calls::check;
use crate::process::signals::INTERRUPTED;

pub const TERMINATING: [i32; 1] = [STATUS_CONTROL_C_EXIT];

pub fn describe(exception: i32) -> String {
    let meaning = match exception {
        STATUS_ACCESS_VIOLATION => " (access violation)",
        STATUS_STACK_OVERFLOW => " (stack overflow)",
        STATUS_STACK_BUFFER_OVERRUN => " (abort)",
        STATUS_INTEGER_DIVIDE_BY_ZERO => " (division by zero)",
        STATUS_ILLEGAL_INSTRUCTION => " (illegal instruction)",
        STATUS_DLL_NOT_FOUND => " (a DLL that it needs is missing)",
        STATUS_CONTROL_C_EXIT => " (Ctrl-C)",
        _ => "",
    };
    format!("exception {exception:#x}{meaning}")
}

/// From now on Ctrl-C and its kin ask the referee to stop, instead of killing it.
pub fn catch() -> io::Result<()> {
    // SAFETY: the handler is a plain function, which may run on any thread.
    check(unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) })
}

extern "system" fn on_event(event: u32) -> BOOL {
    INTERRUPTED.store(true, Relaxed);
    if event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT {
        return TRUE;
    }
    // The console is closing, and the process would end as soon as this returned.
    loop {
        std::thread::park();
    }
}

//! Handles console events such as Ctrl-C on Windows, and names the exceptions that kill bots.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_DLL_NOT_FOUND,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO, STATUS_STACK_BUFFER_OVERRUN,
    STATUS_STACK_OVERFLOW, TRUE,
};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::calls::check_win32_result;
use crate::process::signals::INTERRUPTED;

/// The exit code of a process that Ctrl-C or a closing console has ended.
pub const TERMINATION_SIGNALS: [i32; 1] = [STATUS_CONTROL_C_EXIT];

/// Returns an exception's code and meaning for a message, such as
/// `exception 0xc00000fd (stack overflow)`.
pub fn describe_signal(exception: i32) -> String {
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

/// Installs a console handler, so that Ctrl-C and similar events ask the referee to stop instead of
/// killing it.
pub fn install_handlers() -> io::Result<()> {
    // SAFETY: the handler is a plain function, which may run on any thread.
    check_win32_result(unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) })
}

extern "system" fn on_event(event: u32) -> BOOL {
    INTERRUPTED.store(true, Relaxed);
    if event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT {
        return TRUE;
    }
    // The console is closing, and Windows ends the process as soon as this handler returns. The
    // handler blocks, so that the referee has time to stop cleanly.
    loop {
        std::thread::park();
    }
}

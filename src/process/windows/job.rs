//! Groups a bot and all its descendants in a Windows Job Object. The processes are killed when the
//! job's handle closes, which also happens if the referee is killed.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SUSPEND_RESUME, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

use super::calls::{check_win32_result, take_ownership_of_handle};

// These undocumented calls suspend and resume a whole process. The documented calls act on single
// threads, and would miss a thread that starts meanwhile.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: *mut std::ffi::c_void) -> i32;
    fn NtResumeProcess(process: *mut std::ffi::c_void) -> i32;
}

/// The most processes of one Job Object that are listed. Any further processes are not paused or
/// measured.
const MAX_LISTED_PROCESSES: usize = 1024;
/// How many milliseconds the referee waits for each killed process to be gone.
const KILL_TIMEOUT_MS: u32 = 1000;

/// Windows's `JOBOBJECT_BASIC_PROCESS_ID_LIST` structure, with room for `MAX_LISTED_PROCESSES`
/// process ids.
#[repr(C)]
struct ProcessIdList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED_PROCESSES],
}

/// A Windows Job Object that contains a bot and all its descendants. Dropping the value kills them.
pub(super) struct Job(OwnedHandle);

/// An open handle on one process in a Job Object. While the handle is open, Windows does not reuse
/// the process's id.
pub(super) struct JobProcess(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Job> {
        // SAFETY: both pointers may be null, and the handle is new.
        let job = Job(unsafe { take_ownership_of_handle(CreateJobObjectW(null(), null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without `DIE_ON_UNHANDLED_EXCEPTION`, a crashed bot would wait for someone to close an
        // error dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: `limits` has the type and the size that the other arguments state.
        check_win32_result(unsafe {
            SetInformationJobObject(
                job.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(job)
    }

    /// Adds a process that was created suspended to the Job Object, and then lets the process run.
    pub fn assign_and_resume_process(&self, process: &std::process::Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        unsafe {
            check_win32_result(AssignProcessToJobObject(
                self.0.as_raw_handle(),
                process.as_raw_handle(),
            ))?;
            NtResumeProcess(process.as_raw_handle());
        }
        Ok(())
    }

    pub fn process_ids(&self) -> Vec<u32> {
        let mut list = ProcessIdList { assigned: 0, listed: 0, ids: [0; MAX_LISTED_PROCESSES] };
        // SAFETY: `list` has the layout that `JobObjectBasicProcessIdList` expects.
        unsafe { self.query_information(JobObjectBasicProcessIdList, &mut list) };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    pub fn member_processes(&self) -> impl Iterator<Item = JobProcess> + use<> {
        self.process_ids().into_iter().filter_map(JobProcess::open)
    }

    pub fn cpu_time(&self) -> Duration {
        let mut times = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: `times` has the type that `JobObjectBasicAccountingInformation` expects.
        unsafe { self.query_information(JobObjectBasicAccountingInformation, &mut times) };
        Duration::from_nanos((times.TotalUserTime + times.TotalKernelTime) as u64 * 100)
    }

    /// Fills `answer` with the information of this `kind` about the Job Object.
    ///
    /// # Safety
    ///
    /// `answer` must be the structure that belongs to `kind`.
    unsafe fn query_information<T>(&self, kind: JOBOBJECTINFOCLASS, answer: &mut T) {
        let size = size_of::<T>() as u32;
        let answer = std::ptr::from_mut(answer).cast();
        // SAFETY: no more than `size` bytes are written. After a failure the answer stays empty.
        unsafe {
            QueryInformationJobObject(self.0.as_raw_handle(), kind, answer, size, null_mut())
        };
    }
}

impl Drop for Job {
    /// Kills the job's processes and waits for them to be gone, because their files cannot be
    /// removed until then.
    fn drop(&mut self) {
        let members: Vec<JobProcess> = self.member_processes().collect();
        // SAFETY: all the handles are open.
        unsafe {
            TerminateJobObject(self.0.as_raw_handle(), 1);
            for member in members {
                WaitForSingleObject(member.0.as_raw_handle(), KILL_TIMEOUT_MS);
            }
        }
    }
}

impl JobProcess {
    /// Opens the process with this `id`. Returns `None` if the process has already exited.
    pub fn open(id: u32) -> Option<JobProcess> {
        let rights = PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION | PROCESS_SYNCHRONIZE;
        // SAFETY: the handle is new.
        unsafe { take_ownership_of_handle(OpenProcess(rights, FALSE, id)) }.ok().map(JobProcess)
    }

    /// Suspends all threads of the process. Windows counts suspensions, so each call needs one call
    /// to [`JobProcess::resume`].
    pub fn suspend(&self) {
        // SAFETY: the handle is open.
        unsafe { NtSuspendProcess(self.0.as_raw_handle()) };
    }

    pub fn resume(&self) {
        // SAFETY: the handle is open.
        unsafe { NtResumeProcess(self.0.as_raw_handle()) };
    }

    /// Returns the bytes of memory that the process alone is using. Memory that is only reserved,
    /// or that belongs to a shared library, is left out.
    pub fn private_bytes(&self) -> u64 {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: no more than `size` bytes are written. After a failure the counters stay zero.
        unsafe { K32GetProcessMemoryInfo(self.0.as_raw_handle(), &mut counters, size) };
        counters.WorkingSetSize.min(counters.PagefileUsage) as u64
    }
}

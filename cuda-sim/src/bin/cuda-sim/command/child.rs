//! Runs the program so that a signal to the command has the effect of one to the program.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering};

/// The program's process id, or 0 once it has ended.
static CHILD: AtomicI32 = AtomicI32::new(0);

pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // SAFETY: zeros are a valid set and a valid `sigaction`. The handler and the step before `exec` make only calls that
    // are allowed there.
    let mut child = unsafe {
        // The handlers come after the start, so that the program still ignores what our caller made us ignore. Until
        // then signals are held back.
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_BLOCK, &all, &mut before);
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
            // SIGKILL cannot be passed on.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
        let child = command.spawn();
        CHILD.store(child.as_ref().map_or(0, |child| child.id() as i32), Ordering::SeqCst);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = pass_on as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2]
        {
            libc::sigaction(signal, &action, null_mut());
        }
        libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
        child?
    };
    let status = child.wait();
    CHILD.store(0, Ordering::SeqCst);
    status
}

extern "C" fn pass_on(signal: c_int, details: &libc::siginfo_t, _: *mut c_void) {
    let child = CHILD.load(Ordering::SeqCst);
    // What the terminal sends, as for Ctrl-C, has reached the program too.
    if child != 0 && details.si_code != libc::SI_KERNEL {
        // SAFETY: `kill` has no conditions.
        unsafe { libc::kill(child, signal) };
    }
}

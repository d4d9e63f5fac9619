//! The `cuda-sim` command, which runs any program on the simulated driver and runtime.

// The build script's list of exported names applies to this program too, so it must link their code.
use cuda_sim as _;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod command;

use std::process::ExitCode;

/// The status for a failure of the command itself, as with `env` and `timeout`.
const OWN_FAILURE: u8 = 125;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    let outcome = command::run(std::env::args_os().skip(1).collect());
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    let outcome = Err("this command needs Linux with glibc");
    ExitCode::from(outcome.unwrap_or_else(|error| {
        say(error);
        OWN_FAILURE
    }))
}

/// Prints one line. Unlike `eprintln!`, it does not panic when stderr is closed.
fn say(message: impl std::fmt::Display) {
    _ = std::io::Write::write_all(&mut std::io::stderr(), format!("cuda-sim: {message}\n").as_bytes());
}

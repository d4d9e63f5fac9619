//! Reads what the program's processes have left, in the format that the library's `journal` module describes.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use super::Result;
use crate::say;

/// Further contexts are counted, but not shown.
const MOST_PUSHES: usize = 20;

/// Prints the report, and tells whether it holds anything that fails a check.
pub fn print(journal: &Path) -> Result<bool> {
    let mut files = fs::read_dir(journal)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let (mut pushes, mut findings) = (0, 0);
    for file in files {
        // A process that outlives the program may still remove its files.
        let Ok(text) = fs::read_to_string(&file) else { continue };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let process = name.split('-').next().unwrap_or_default();
        match name.rsplit('.').next() {
            Some("push") => {
                pushes += 1;
                if pushes <= MOST_PUSHES {
                    say(format_args!("process {process} left a context pushed: {}", push(&text)));
                }
            }
            Some("live") => {
                let leaks: Vec<_> = text.lines().filter_map(leak).collect();
                if !leaks.is_empty() {
                    say(format_args!("process {process} leaked {}", leaks.join(", ")));
                }
            }
            _ => findings += text.lines().count(),
        }
    }
    if pushes > MOST_PUSHES {
        say(format_args!("{} more contexts were left pushed", pushes - MOST_PUSHES));
    }
    if findings > 0 {
        say(format_args!("the check has made {findings} report{}", if findings == 1 { "" } else { "s" }));
    }
    Ok(pushes + findings > 0)
}

fn leak(line: &str) -> Option<String> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "0", _] => None,
        [kind, count, "0"] => Some(format!("{count} {kind}")),
        [kind, count, bytes] => Some(format!("{count} {kind} ({bytes} bytes)")),
        _ => None,
    }
}

fn push(text: &str) -> String {
    let mut lines = text.lines();
    let mut shown = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let frames = line.split_once('\t').map_or(line.to_owned(), |(offset, file)| name(offset, file));
        for frame in frames.lines() {
            let frame = frame.split_once(" (discriminator ").map_or(frame, |(place, _)| place);
            _ = write!(shown, "\n    {}", frame.trim());
        }
    }
    shown
}

/// Names the function at an offset in a file, with its line of source and the functions that it was inlined into, as
/// far as the file tells them.
fn name(offset: &str, file: &str) -> String {
    let mut addr2line = Command::new("addr2line");
    addr2line.args(["--functions", "--demangle", "--inlines", "--pretty-print", "--exe", file, offset]);
    let found = addr2line.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
    let found = String::from_utf8_lossy(&found);
    match found.trim().split_once(" at ") {
        Some((_, source)) if !source.starts_with("??") && !source.ends_with(":?") => found.into_owned(),
        Some((function, _)) => format!("{file}+{offset}, after {function}"),
        None => format!("{file}+{offset}"),
    }
}

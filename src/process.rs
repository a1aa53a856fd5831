//! Running other programs.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::{Error, Result, Stop};

/// A command line in which `{}` stands for an input file and `{out}` for a result file. With no
/// `{}`, the input is the last argument. No shell reads it.
pub struct Template {
    words: Vec<String>,
}

impl Template {
    /// Splits a command line that is quoted as for `sh`.
    pub fn new(command: &str) -> Result<Self> {
        let words = split(command, cfg!(windows)).filter(|words| !words.is_empty());
        let mut words = words
            .ok_or_else(|| Error::Options(format!("the command {command:?} is empty or has an unclosed quote")))?;
        if !words.iter().any(|word| word == "{}") {
            words.push("{}".into());
        }
        Ok(Template { words })
    }

    pub(crate) fn program(&self) -> &str {
        &self.words[0]
    }

    pub(crate) fn writes_a_file(&self) -> bool {
        self.words.iter().any(|word| word == "{out}")
    }

    /// The command for these two files.
    pub fn command(&self, input: &Path, result: &Path) -> Command {
        let mut command = Command::new(self.program());
        command.args(self.words[1..].iter().map(|word| match word.as_str() {
            "{}" => input.as_os_str(),
            "{out}" => result.as_os_str(),
            word => OsStr::new(word),
        }));
        command
    }
}

/// The words of a command line, quoted as for `sh`. Where backslashes part folders, they escape nothing.
fn split(command: &str, backslash_in_paths: bool) -> Option<Vec<String>> {
    if !backslash_in_paths {
        return shlex::split(command);
    }
    // No argument can hold a NUL, so that carries the backslashes through.
    Some(shlex::split(&command.replace('\\', "\0"))?.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// Runs a program with its output going to the file `printed`. At `stop` it is killed, with all
/// that it started, and there is no status. Standard error goes beside that file, with the extension `err`.
pub fn run(command: &mut Command, printed: &Path, stop: &Stop) -> io::Result<Option<ExitStatus>> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(File::create(printed)?)
        .stderr(File::create(printed.with_extension("err"))?)
        .spawn()?;
    while !stop.is_stopped() {
        if let Some(status) = child.wait_timeout(Duration::from_millis(20))? {
            return Ok(Some(status));
        }
    }
    #[cfg(unix)]
    rustix::process::kill_process_group(rustix::process::Pid::from_child(&child), rustix::process::Signal::KILL).ok();
    child.kill()?;
    child.wait().map(|_| None)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_backslash_is_part_of_a_path_on_windows_and_an_escape_elsewhere() {
        let words = split(r#"C:\sat\kissat.exe "C:\My Files\" \\host\share {}"#, true).unwrap();
        assert_eq!(words, [r"C:\sat\kissat.exe", r"C:\My Files\", r"\\host\share", "{}"]);
        assert_eq!(split(r"my\ solver '{}'", false).unwrap(), ["my solver", "{}"]);
    }
}

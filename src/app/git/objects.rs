//! A repository's objects, through one `git cat-file --batch`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::command;
use crate::error::{Error, Result};

/// How much of the end of git's error stream is kept.
const COMPLAINT_BYTES: usize = 64 * 1024;
/// A helper that git started, such as ssh, may keep the stream open after git has gone.
const COMPLAINT_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Object {
    pub id: String,
    pub is_commit: bool,
    /// Nothing when it is over the limit.
    pub bytes: Option<Vec<u8>>,
}

pub(super) struct Objects {
    git: Child,
    answers: BufReader<ChildStdout>,
    complaint: Receiver<Vec<u8>>,
}

impl Objects {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let mut command = command::git(folder);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git = command.spawn().map_err(|cause| command::did_not_start(&cause))?;
        let answers = BufReader::new(git.stdout.take().expect("it is piped"));
        let errors = git.stderr.take().expect("it is piped");
        let (sender, complaint) = mpsc::channel();
        // Unread, the stream would fill and stop git in mid-answer.
        std::thread::spawn(move || sender.send(drain(errors)));
        Ok(Self { git, answers, complaint })
    }

    /// Nothing if git knows no object of this name.
    pub(super) fn get(&mut self, name: &str, limit: u64) -> Result<Option<Object>> {
        self.ask(name, limit).map_err(|_| self.failure())
    }

    fn ask(&mut self, name: &str, limit: u64) -> io::Result<Option<Object>> {
        let questions = self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // `ID KIND SIZE`, or the name and why it means nothing.
        let fields: Vec<&str> = header.trim_end().split(' ').collect();
        let [id, kind, size] = fields[..] else { return Ok(None) };
        let Ok(size) = size.parse::<u64>() else { return Ok(None) };
        let mut contents = (&mut self.answers).take(size);
        let bytes = if size > limit {
            io::copy(&mut contents, &mut io::sink())?;
            None
        } else {
            let mut bytes = Vec::new();
            contents.read_to_end(&mut bytes)?;
            Some(bytes)
        };
        // The line end after the contents also proves that they are whole.
        self.answers.read_exact(&mut [0])?;
        Ok(Some(Object { id: id.into(), is_commit: kind == "commit", bytes }))
    }

    /// Ends git, and gives what it has complained of.
    pub(super) fn failure(&mut self) -> Error {
        self.git.stdin = None;
        command::failure(&self.complaint.recv_timeout(COMPLAINT_WAIT).unwrap_or_default())
    }
}

fn drain(mut errors: ChildStderr) -> Vec<u8> {
    let (mut kept, mut chunk) = (Vec::new(), [0; 8192]);
    while let Ok(length @ 1..) = errors.read(&mut chunk) {
        kept.extend_from_slice(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(COMPLAINT_BYTES));
    }
    kept
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}

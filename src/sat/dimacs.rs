//! The DIMACS CNF format, and the comments in which a formula describes itself.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::colouring::Form;
use crate::encoding::{Encoding, Family, Lit, Sink, Symmetry};
use crate::sample::Kind;

/// The first comment, after `c mindfa`, as JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub format: u32,
    pub kind: Kind,
    pub states: usize,
    pub max_errors: usize,
    pub encoding: Encoding,
    pub symmetry: Symmetry,
    pub alphabet: Vec<String>,
    pub labels: Vec<String>,
    /// This and `problem` need format 2, since a reader of the first would drop them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<crate::Classes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<Unusual>,
}

/// What makes a formula's problem another than the usual one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Unusual {
    pub form: Form,
    pub prefix_closed: bool,
}

impl Description {
    /// The oldest format that can hold it.
    pub fn version(&self) -> u32 {
        if self.classes.is_some() || self.problem.is_some() { 2 } else { 1 }
    }
}

/// Streams the header and the clauses. The first failure closes it, and `finish` reports that.
pub(super) struct Writer<W> {
    output: W,
    buffer: Vec<u8>,
    outcome: io::Result<()>,
}

impl<W: Write> Writer<W> {
    const BUFFER: usize = 1 << 16;

    pub fn new(output: W, variables: Lit, clauses: u64) -> Self {
        Writer { output, buffer: format!("p cnf {variables} {clauses}\n").into_bytes(), outcome: Ok(()) }
    }

    #[inline]
    pub fn add(&mut self, clause: &[Lit]) {
        let mut digits = itoa::Buffer::new();
        for &literal in clause {
            self.buffer.extend_from_slice(digits.format(literal).as_bytes());
            self.buffer.push(b' ');
        }
        self.buffer.extend_from_slice(b"0\n");
        if self.buffer.len() >= Self::BUFFER {
            self.drain();
        }
    }

    fn drain(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = self.output.write_all(&self.buffer);
        }
        self.buffer.clear();
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.drain();
        self.outcome.and_then(|()| self.output.flush())
    }
}

impl<W: Write> Sink for Writer<W> {
    #[inline]
    fn clause(&mut self, _: Family, literals: &[Lit]) {
        self.add(literals);
    }

    fn is_closed(&self) -> bool {
        self.outcome.is_err()
    }
}

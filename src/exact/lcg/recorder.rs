//! One solver's part in a proof that a whole team writes.

use std::sync::{Arc, Mutex, MutexGuard};

use super::store::{Literal, Reason};
use crate::proof::{Derivation, Hint};

/// The number of a lemma in the proof.
#[derive(Clone, Copy)]
enum Name {
    /// No other solver knows the lemma, so the next clause in its place may take the number too.
    Own(u32),
    Shared(u32),
}

pub(super) struct Recorder {
    proof: Arc<Mutex<Derivation>>,
    /// By the number of a clause plus one, wrapping.
    names: Vec<Option<Name>>,
}

impl Recorder {
    pub fn new(proof: Arc<Mutex<Derivation>>) -> Self {
        Recorder { proof, names: Vec::new() }
    }

    pub fn proof(&self) -> MutexGuard<'_, Derivation> {
        self.proof.lock().expect("no thread has panicked")
    }

    fn name(&mut self, clause: u32) -> &mut Option<Name> {
        let place = clause.wrapping_add(1) as usize;
        self.names.resize(self.names.len().max(place + 1), None);
        &mut self.names[place]
    }

    pub fn hints(&mut self, reasons: impl Iterator<Item = Reason>) -> Vec<Hint> {
        let hint = |reason| match reason {
            Reason::Decision => None,
            Reason::Clause(clause) => {
                self.name(clause).map(|(Name::Own(lemma) | Name::Shared(lemma))| Hint::Lemma(lemma))
            }
            Reason::Index(number) | Reason::Value(number) | Reason::Entry(number) => Some(Hint::Element(number)),
        };
        reasons.filter_map(hint).collect()
    }

    /// Writes a clause that `hints` prove, and returns its number in the proof.
    pub fn write(&mut self, clause: u32, literals: &[Literal], hints: &[Hint]) -> u32 {
        let spare = if let Some(Name::Own(lemma)) = *self.name(clause) { Some(lemma) } else { None };
        let lemma = self.proof().lemma(spare, literals, hints);
        *self.name(clause) = Some(Name::Own(lemma));
        lemma
    }

    /// Notes that a clause is a lemma which other solvers know too.
    pub fn share(&mut self, clause: u32, lemma: u32) {
        *self.name(clause) = Some(Name::Shared(lemma));
    }
}

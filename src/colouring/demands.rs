//! What is asked of a model, beyond fitting the words of a sample.

use serde::{Deserialize, Serialize};

use crate::sample::{Kind, Sample};
use crate::{Error, Result, setting};

/// The most parts of a decomposition.
const MOST_PARTS: usize = 100;

/// What the answer is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// One complete DFA, Moore machine or Mealy machine, as the sample's [`Kind`] says.
    #[default]
    Deterministic,
    /// An NFA with one initial state and no λ-edges. It needs no sink.
    Nfa,
    /// This many complete DFAs. A word is accepted if all of them accept it, and their states are added up.
    Parts(usize),
}

impl Form {
    /// [`Form::Parts`], if the number is from 1 to 100.
    pub fn parts(parts: usize) -> Result<Self> {
        let refusal = || Error::Options(format!("{} must be from 1 to {MOST_PARTS}", setting("parts")));
        (1..=MOST_PARTS).contains(&parts).then_some(Form::Parts(parts)).ok_or_else(refusal)
    }
}

/// What is asked of a model, beyond fitting the words of a sample. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Demands {
    /// What the answer is made of.
    pub form: Form,
}

impl Demands {
    /// The setting that makes this another problem than the usual one, if any does.
    pub(crate) fn unusual(&self) -> Option<String> {
        match self.form {
            Form::Nfa => Some(setting("kind").text("nfa").to_string()),
            Form::Parts(_) => Some(setting("parts").to_string()),
            Form::Deterministic => None,
        }
    }

    /// Fails unless the problem is the usual one, which `feature` needs: one deterministic automaton for words alone.
    pub fn allow(&self, feature: &str) -> Result<()> {
        self.refuse(&[(true, &feature)])
    }

    /// Refuses the first of `others` that is in use, unless the problem is the usual one.
    pub(crate) fn refuse(&self, others: &[(bool, &dyn std::fmt::Display)]) -> Result<()> {
        match self.unusual().zip(others.iter().find(|other| other.0)) {
            Some((own, (_, other))) => Err(Error::Options(format!("{own} does not go with {other}"))),
            None => Ok(()),
        }
    }

    /// Refuses what cannot be asked of `sample`.
    pub(crate) fn check(&self, sample: &Sample) -> Result<()> {
        if let Form::Parts(parts) = self.form {
            Form::parts(parts)?;
        }
        self.refuse(&[(sample.kind() != Kind::Dfa, &setting("kind").choice(sample.kind()))])
    }
}

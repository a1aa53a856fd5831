//! The certificate and its file format.

use serde::{Deserialize, Serialize};

use super::checker::{check_clique, check_labels};
use super::clique::Clique;
use super::drat::Drat;
use super::hypothesis::Hypothesis;
use super::nogoods::{Derivation, Nogoods};
use super::problems::Refutation;
use super::tree::{Terms, Text, Tree, read_numbers};
use crate::colouring::{Colouring, Problem};
use crate::merging::Node;
use crate::sample::{ErrorBudget, Kind, Sample};
use crate::{Error, Result};

pub(super) const FORMAT: u32 = 2;

/// A proof that every automaton that fits a sample has at least some number of states.
///
/// ```
/// use mindfa::{Certificate, Options, Sample};
///
/// let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
/// let mut options = Options::default();
/// options.certificate = true;
/// let saved = mindfa::solve(&sample, &options)?.certificate.unwrap().to_json();
/// assert_eq!(Certificate::from_json(&saved)?.verify(&sample)?, 3);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Certificate {
    format: u32,
    kind: Kind,
    alphabet: Vec<String>,
    max_errors: usize,
    lower_bound: usize,
    pub(super) proof: Proof,
    /// The text of a tree or of nogoods, in pieces. It comes last, so that it can be checked as it is read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) steps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Proof {
    Labels,
    Clique(Clique),
    Splits(Terms),
    Nogoods(Nogoods),
    /// A tree as format 1 holds it.
    Tree(Vec<u32>),
    Drat(Drat),
    /// For automata as input, an NFA or a decomposition.
    Problem(Refutation),
}

impl Certificate {
    pub(super) fn new(Problem { sample, max_errors, .. }: Problem, lower_bound: usize, proof: Proof) -> Self {
        let alphabet = sample.alphabet().names().map(str::to_owned).collect();
        Certificate { format: FORMAT, kind: sample.kind(), alphabet, max_errors, lower_bound, proof, steps: Vec::new() }
    }

    pub(crate) fn from_clique(colouring: &Colouring, clique: &[Node]) -> Self {
        Certificate::new(Problem::of(colouring.tree()), clique.len(), Proof::Clique(Clique::new(colouring, clique)))
    }

    pub(crate) fn from_tree(problem: Problem, lower_bound: usize, Tree { terms, steps }: Tree) -> Self {
        Certificate::new(problem, lower_bound, Proof::Splits(terms)).with_steps(steps.as_bytes())
    }

    pub(crate) fn from_derivation(problem: Problem, lower_bound: usize, derivation: &Derivation) -> Self {
        Certificate::new(problem, lower_bound, Proof::Nogoods(derivation.terms.clone())).with_steps(&derivation.text)
    }

    fn with_steps(self, text: &[u8]) -> Self {
        Certificate { steps: text.chunks(1 << 16).map(|piece| String::from_utf8_lossy(piece).into()).collect(), ..self }
    }

    /// The bound that it claims. That of a search that was stopped may be below the search's own.
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// The largest error budget under which the bound holds.
    pub fn max_errors(&self) -> usize {
        self.max_errors
    }

    /// The kind of proof: `labels`, `clique`, `tree`, `nogoods` or `drat`.
    pub fn method(&self) -> &'static str {
        match self.proof {
            Proof::Labels => "labels",
            Proof::Clique(_) => "clique",
            Proof::Splits(_) | Proof::Tree(_) => "tree",
            Proof::Nogoods(_) => "nogoods",
            Proof::Drat(_) => "drat",
            Proof::Problem(ref refutation) => refutation.method(),
        }
    }

    /// Checks the proof against `sample`, and returns the lower bound that it proves for automata
    /// that get no label wrong.
    pub fn verify(&self, sample: &Sample) -> Result<usize> {
        self.verify_within(sample, ErrorBudget::default())
    }

    /// [`verify`](Self::verify), for automata that may get `max_errors` labels wrong. A certificate
    /// that was made for a smaller budget says nothing of them, and is refused.
    pub fn verify_within(&self, sample: &Sample, max_errors: ErrorBudget) -> Result<usize> {
        self.check(sample, max_errors, &mut |read| self.steps.iter().for_each(|piece| read(piece)))
    }

    pub(super) fn check(&self, sample: &Sample, max_errors: ErrorBudget, steps: Text) -> Result<usize> {
        let budget = max_errors.allowed(sample);
        if self.max_errors < budget {
            return Err(Error::input(format!(
                "the certificate holds for an error budget of {}, not of {budget}: solve again with that budget",
                self.max_errors
            )));
        }
        let refuse =
            |why: String| Error::input(format!("the certificate does not prove its bound for this sample: {why}"));
        if self.kind != sample.kind() || !sample.alphabet().names().eq(&self.alphabet) {
            return Err(refuse("it is for another alphabet or kind of automaton".into()));
        }
        let smaller = self.lower_bound.checked_sub(1).ok_or_else(|| refuse("its bound is 0".into()))?;
        let is_clique = |Clique { prefixes, suffixes }: &Clique| {
            let words: Vec<_> = sample.words().collect();
            let tree = Hypothesis::new(self.kind, self.alphabet.len(), &words, self.max_errors);
            check_clique(&tree, prefixes, suffixes)
        };
        let claim = (smaller, self.max_errors);
        match &self.proof {
            Proof::Labels => check_labels(sample, smaller, self.max_errors),
            Proof::Clique(clique) if clique.prefixes.len() < self.lower_bound => Err("the clique is too small".into()),
            Proof::Clique(clique) => is_clique(clique),
            Proof::Splits(terms) => terms.check(sample, claim, false, steps)?,
            Proof::Tree(tree) => Terms::default().check(sample, claim, false, &mut |read| read_numbers(tree, read))?,
            Proof::Nogoods(_) if self.max_errors > 0 => Err("nogoods allow no errors".into()),
            Proof::Nogoods(nogoods) => nogoods.check(sample, smaller, steps),
            Proof::Problem(_) => Err("it is for another problem: ask what was asked of the search".into()),
            Proof::Drat(drat) => {
                is_clique(&drat.clique).map_err(refuse)?;
                drat.verify(sample, smaller, self.max_errors)?
            }
        }
        .map_err(refuse)?;
        Ok(self.lower_bound)
    }

    /// The certificate as it is saved.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data") + "\n"
    }
}

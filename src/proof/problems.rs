//! Certificates for automata as input, NFAs and decompositions.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Proof};
use super::drat::Lemmas;
use super::placements;
use super::reading::Verified;
use crate::colouring::{Conflicts, Demands, Form, Problem, Specification, Vertex};
use crate::encoding::{self, ProductFormula, Shape};
use crate::merging::PrefixTree;
use crate::sample::{ErrorBudget, Label, Sample, Symbol};
use crate::sat::Backend;
use crate::{Error, Result, Stop, files, limits};

const OTHER_FORM: &str = "it is for another kind of answer, or another number of parts";

/// Why the size below a certificate's bound is too small. Vertices are numbered as in the product
/// of the demands, which is minimal and in breadth-first order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Refutation {
    /// Each model has a state.
    Trivial,
    /// Vertices that all conflict.
    Clique(Vec<Vertex>),
    /// A tree, as `placements` checks it.
    Placements { anchors: Vec<Vertex>, steps: Vec<u32> },
    /// Words that the product demands, and a certificate for them and the sample together.
    Words { words: Vec<(Vec<Symbol>, Label)>, certificate: Box<Certificate> },
    /// DRAT for the product's formula. There is no clique if the product is too large for its conflicts.
    Product { encoding_version: u32, clique: Option<Vec<Vertex>>, lemmas: Lemmas },
    /// DRAT for the formula of an NFA or a decomposition.
    Form { form: Form, encoding_version: u32, lemmas: Lemmas },
}

impl Refutation {
    pub(super) fn method(&self) -> &'static str {
        match self {
            Refutation::Trivial => "labels",
            Refutation::Clique(_) => "clique",
            Refutation::Placements { .. } => "tree",
            Refutation::Words { certificate, .. } => certificate.method(),
            Refutation::Product { .. } | Refutation::Form { .. } => "drat",
        }
    }

    /// Refutes a fresh formula, unless `stop` comes first.
    pub fn of_product(product: &Specification, states: usize, backend: Backend, stop: &Stop) -> Result<Option<Self>> {
        let conflicts = Conflicts::new(product, stop);
        let clique = conflicts.as_ref().map(Conflicts::clique);
        let formula = ProductFormula::new(product, conflicts.as_ref().zip(clique.as_deref()));
        let lemmas = Lemmas::prove(backend, stop, |mut sink| _ = formula.encode(states, &mut sink))?;
        Ok(lemmas.map(|lemmas| Refutation::Product { encoding_version: encoding::VERSION, clique, lemmas }))
    }

    /// [`Refutation::of_product`] for an NFA or a decomposition.
    pub fn of_form(
        tree: &PrefixTree,
        form: Form,
        states: usize,
        backend: Backend,
        stop: &Stop,
    ) -> Result<Option<Self>> {
        let Some(shape) = Shape::of(form).filter(|_| !stop.is_stopped()) else { return Ok(None) };
        check_formula(encoding::VERSION, shape.estimate(tree, states))?;
        let lemmas = Lemmas::prove(backend, stop, |mut sink| _ = shape.encode(tree, states, &mut sink))?;
        Ok(lemmas.map(|lemmas| Refutation::Form { form, encoding_version: encoding::VERSION, lemmas }))
    }

    /// Checks that `states` states are too few. The outer error is a failure to check, and the inner one a wrong proof.
    fn check(&self, sample: &Sample, demands: &Demands, states: usize) -> Result<Result<(), String>> {
        match (self, Shape::of(demands.form)) {
            (Refutation::Trivial, _) => Ok(require(states < demands.form.models(), "it gives no reason")),
            (Refutation::Form { form, encoding_version, lemmas }, Some(shape)) if *form == demands.form => {
                let tree = &PrefixTree::new(sample)?;
                check_formula(*encoding_version, shape.estimate(tree, states.max(1)))?;
                Ok(lemmas.verify(|mut sink| _ = shape.encode(tree, states.max(1), &mut sink)))
            }
            (_, Some(_)) => Ok(Err(OTHER_FORM.into())),
            (_, None) => self.check_product(sample, demands, states),
        }
    }

    fn check_product(&self, sample: &Sample, demands: &Demands, states: usize) -> Result<Result<(), String>> {
        let product = &demands.product(sample)?;
        let conflicts = || Conflicts::new(product, &Stop::new()).ok_or_else(|| "it is for other demands".to_owned());
        Ok(match self {
            Refutation::Trivial | Refutation::Form { .. } => Err(OTHER_FORM.into()),
            Refutation::Clique(clique) => conflicts().and_then(|conflicts| {
                require(clique.len() > states && conflicts.is_clique(clique), "its clique is not one, or too small")
            }),
            Refutation::Placements { anchors, steps } => {
                conflicts().and_then(|conflicts| placements::check((product, &conflicts), anchors, steps, states))
            }
            Refutation::Words { words, certificate } => {
                let mut all = product.words(&*demands.words(sample)?)?;
                for (word, label) in words {
                    if product.label(word) != Some(*label) {
                        return Ok(Err("it rests on a word that is not demanded".into()));
                    }
                    all.push(word, &[*label], None)?;
                }
                require(certificate.verify(&all.build())? > states, "its words prove a lower bound")
            }
            Refutation::Product { encoding_version, clique, lemmas } => {
                let conflicts = clique.as_ref().and_then(|clique| conflicts().ok().filter(|all| all.is_clique(clique)));
                let formula = ProductFormula::new(product, conflicts.as_ref().zip(clique.as_deref()));
                check_formula(*encoding_version, formula.estimate(states))?;
                require(clique.is_some() == conflicts.is_some(), "its clique is not one")
                    .and_then(|()| lemmas.verify(|mut sink| _ = formula.encode(states.max(1), &mut sink)))
            }
        })
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn check_formula(version: u32, clauses: f64) -> Result<()> {
    if version != encoding::VERSION {
        let cause = format!("the certificate needs encoding version {version}, which this version cannot write");
        return Err(Error::input(cause));
    } else if clauses > limits::CLAUSES {
        let limit = limits::CLAUSES;
        return Err(Error::Limit(format!("the certificate's formula passes the limit of {limit:.0e} clauses")));
    }
    Ok(())
}

impl Certificate {
    pub(crate) fn for_problem(problem: Problem, lower_bound: usize, refutation: Refutation) -> Self {
        Certificate::new(problem, lower_bound, Proof::Problem(refutation))
    }

    /// Checks the proof against `sample` and `demands`, and returns the lower bound that it proves.
    pub fn verify_for(&self, sample: &Sample, demands: &Demands) -> Result<usize> {
        let words = demands.words(sample)?;
        let outcome = match (&self.proof, self.lower_bound().checked_sub(1)) {
            _ if demands.colours_a_tree() => return self.verify(&words),
            (Proof::Problem(refutation), Some(states)) => refutation.check(sample, demands, states)?,
            _ if demands.form == Form::Deterministic => Err("it is for words alone".into()),
            _ => Err(OTHER_FORM.into()),
        };
        let refuse = |why| Error::input(format!("the certificate does not prove its bound for this problem: {why}"));
        outcome.map(|()| self.lower_bound()).map_err(refuse)
    }

    /// [`verify_for`](Self::verify_for) for a saved certificate.
    pub fn verify_file_for(path: impl AsRef<Path>, sample: &Sample, demands: &Demands) -> Result<Verified> {
        let path = path.as_ref();
        if demands.colours_a_tree() {
            return Certificate::verify_file(path, &*demands.words(sample)?, ErrorBudget::default());
        }
        let verify = |read: Certificate| {
            Ok(Verified { lower_bound: read.verify_for(sample, demands)?, max_errors: 0, method: read.method() })
        };
        Certificate::from_json(&files::read_text(path)?)
            .and_then(verify)
            .map_err(|error| error.in_file(files::name(path)))
    }
}

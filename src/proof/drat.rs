//! DRAT proofs: made by a built-in solver, for a formula that the checker writes again.

use std::fs;

use serde::{Deserialize, Serialize};

use super::clique::Clique;
use super::lemmas::Database;
use crate::encoding::{self, Encoder, Encoding, Family, Layout, Lit, Sink, Symmetry};
use crate::merging::{PrefixTree, ROOT};
use crate::sample::{ErrorBudget, Sample};
use crate::sat::{Answer, Backend, Feed};
use crate::{Effort, Error, Result, Stop, limits, runner};

/// The refutation of a formula, as DRAT text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lemmas(String);

impl Sink for Database {
    fn clause(&mut self, _: Family, literals: &[Lit]) {
        self.add(literals);
    }
}

impl Sink for &mut dyn Sink {
    fn clause(&mut self, family: Family, literals: &[Lit]) {
        (**self).clause(family, literals);
    }

    fn is_closed(&self) -> bool {
        (**self).is_closed()
    }
}

impl Lemmas {
    /// Refutes the clauses that `formula` writes, unless `stop` comes first. It is a fault if they can be satisfied.
    pub fn prove(backend: Backend, stop: &Stop, formula: impl FnOnce(&mut dyn Sink)) -> Result<Option<Self>> {
        let file = tempfile::NamedTempFile::new().map_err(Error::io(std::env::temp_dir()))?;
        let mut solver = backend.start(0, stop, Some(file.path()))?;
        formula(&mut Feed { solver: &mut *solver, stop, clauses: 0 });
        match if stop.is_stopped() { Answer::Unknown } else { solver.solve(None, None)? } {
            Answer::Unknown => return Ok(None),
            Answer::Satisfiable(_) => {
                return Err(Error::Internal("a size was both refuted and found to be enough".into()));
            }
            Answer::Unsatisfiable => drop(solver),
        }
        // A solver leaves out the empty clause when the formula refutes itself by unit propagation.
        Ok(Some(Lemmas(fs::read_to_string(&file).map_err(Error::io(&file))? + "0\n")))
    }

    /// Checks that the lemmas refute the clauses that `formula` writes.
    ///
    /// Every thread follows the whole proof, and checks its share of the lemmas.
    pub fn verify(&self, formula: impl FnOnce(&mut dyn Sink)) -> Result<(), String> {
        /// Each thread has a copy of the clauses, which is not worth making for fewer bytes of proof.
        const BYTES_A_THREAD: usize = 1 << 17;
        let mut database = Database::default();
        formula(&mut database);
        let shares = Effort::default().threads().min(self.0.len() / BYTES_A_THREAD);
        if shares <= 1 {
            return database.check(&self.0, |_| true);
        }
        let check = |own: &dyn Fn(usize) -> bool| Ok(database.clone().check(&self.0, |lemma| own(lemma % shares)));
        // This thread also takes the shares of those that the system refuses.
        let own = |threads| check(&|share| share == 0 || share >= threads);
        let outcomes = runner::run(shares, &Stop::new(), own, |thread| check(&|share| share == thread));
        outcomes.map_err(|error| error.to_string())?.into_iter().collect()
    }
}

/// A refutation, with all that it takes to write its formula again from the sample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Drat {
    encoding_version: u32,
    encoding: Encoding,
    symmetry: Symmetry,
    pub clique: Clique,
    lemmas: Lemmas,
}

impl Drat {
    /// Refutes a fresh formula: the live one depends on the history of the search.
    pub fn prove(layout: &Layout, states: usize, backend: Backend, stop: &Stop) -> Result<Option<Self>> {
        let lemmas = Lemmas::prove(backend, stop, |mut sink| _ = Encoder::whole(layout, states, &mut sink))?;
        Ok(lemmas.map(|lemmas| Drat {
            encoding_version: encoding::VERSION,
            encoding: layout.encoding,
            symmetry: layout.symmetry,
            clique: Clique::new(&layout.colouring, &layout.clique),
            lemmas,
        }))
    }

    /// Checks the lemmas. The clique must have been checked. The outer error is a failure to
    /// check, and the inner one a proof that is wrong.
    pub fn verify(&self, sample: &Sample, states: usize, max_errors: usize) -> Result<Result<(), String>> {
        if self.encoding_version != encoding::VERSION {
            return Err(Error::input(format!(
                "the certificate needs encoding version {}, which this version cannot write",
                self.encoding_version
            )));
        }
        let tree = PrefixTree::with_budget(sample, ErrorBudget::Count(max_errors).allowed(sample))?;
        let mut layout = Layout::new(&tree, self.encoding, self.symmetry);
        let node = |prefix: &Vec<u32>| {
            prefix.iter().try_fold(ROOT, |node, &symbol| tree.child(node, symbol).filter(|&child| tree.is_state(child)))
        };
        let Some(clique) = self.clique.prefixes.iter().map(node).collect() else {
            return Ok(Err("its clique is not in the sample".into()));
        };
        layout.clique = clique;
        if layout.estimate(layout.vertices(), states) > limits::CLAUSES {
            let limit = limits::CLAUSES;
            return Err(Error::Limit(format!("the certificate's formula passes the limit of {limit:.0e} clauses")));
        }
        Ok(self.lemmas.verify(|mut sink| _ = Encoder::whole(&layout, states.max(1), &mut sink)))
    }
}

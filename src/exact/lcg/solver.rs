//! Conflict-driven search over element constraints and clauses.

use std::sync::Arc;

use multiversion::multiversion;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::analysis::{Analysis, Reasons};
use super::clauses::Clauses;
use super::elements::Elements;
use super::recorder::Recorder;
use super::store::{Conflict, Literal, Reason, Store, Values, Var};
use crate::proof::Hint;

/// What is left of a variable's activity after each conflict, for the solvers of a team in turn.
const DECAYS: [f64; 3] = [0.98, 0.96, 0.99];
/// A clause over more decision levels is not worth another solver's time.
const WORTH_SHARING: u32 = 6;
/// The conflicts between restarts are this times the Luby sequence.
const RESTART: u64 = 100;
/// The number of the latest clause of one literal, which needs no place among the others.
const UNIT: u32 = u32::MAX;

/// A learned clause, for other solvers of the same formula.
#[derive(Clone)]
pub(super) struct Lemma {
    literals: Arc<[Literal]>,
    levels: u32,
    /// Its number in the proof, if there is one.
    number: u32,
}

/// A search that can pause, and be given more variables and constraints after each solution.
#[derive(Default)]
pub(super) struct Solver {
    store: Store,
    elements: Elements,
    clauses: Clauses,
    analysis: Analysis,
    /// By variable: how much a conflict adds to its activity, that activity, and the value to try first.
    priority: Vec<f64>,
    activity: Vec<f64>,
    phase: Vec<Values>,
    /// By variable, the conflicts that it has taken part in.
    pub involvement: Vec<u64>,
    bump: f64,
    decay: f64,
    is_refuted: bool,
    conflicts: u64,
    /// Knuth's pair for the Luby sequence.
    luby: [u64; 2],
    next_restart: u64,
    next_reduction: u64,
    scans: u64,
    given_clauses: u32,
    recorder: Option<Recorder>,
    /// What it has learned that is worth passing on.
    pub outbox: Vec<Lemma>,
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn propagate(store: &mut Store, elements: &mut Elements, clauses: &mut Clauses) -> Result<(), Conflict> {
    loop {
        while let Some(var) = store.next_changed() {
            clauses.propagate(store, var)?;
            elements.propagate(store, var)?;
        }
        if !elements.sweep(store)? {
            return Ok(());
        }
    }
}

impl Solver {
    /// Each table has `length` entries, with one domain and priority. They are the first variables, table by table.
    pub fn new(tables: &[(Values, f64)], length: usize, recorder: Option<Recorder>) -> Self {
        let elements = Elements::new(tables.len(), length);
        let (bump, decay, luby, next_restart) = (1.0, DECAYS[0], [1; 2], RESTART);
        let mut solver = Solver { elements, bump, decay, luby, next_restart, recorder, ..Solver::default() };
        for &(domain, priority) in tables {
            (0..length).for_each(|_| _ = solver.variable(domain, priority));
        }
        solver
    }

    /// Makes it search otherwise than the solvers in other seats.
    pub fn vary(&mut self, seat: usize) {
        self.decay = DECAYS[seat % DECAYS.len()];
        let mut random = Pcg64Mcg::seed_from_u64(seat as u64);
        for (activity, priority) in self.activity.iter_mut().zip(&self.priority).filter(|_| seat > 0) {
            *activity = priority * random.random::<f64>();
        }
    }

    pub fn variable(&mut self, domain: Values, priority: f64) -> Var {
        self.is_refuted |= domain == 0;
        self.elements.grow();
        self.clauses.grow();
        self.analysis.grow();
        self.priority.push(priority);
        self.activity.push(0.0);
        self.phase.push(0);
        self.involvement.push(0);
        self.store.variable(domain)
    }

    /// Demands that `value` be the entry of `table` at `index`. Only a constant can be the value of two elements.
    pub fn element(&mut self, index: Var, table: usize, value: Var) {
        self.backtrack(0);
        self.elements.add(index, table, value);
    }

    /// Demands one of some literals, each about another variable, as the next of the clauses that order the states.
    pub fn clause(&mut self, literals: &[Literal]) {
        let hints = [Hint::Order(self.given_clauses)];
        self.given_clauses += 1;
        self.demand(literals, 0, |recorder, clause| _ = recorder.write(clause, literals, &hints));
    }

    /// Takes a clause that another solver has learned.
    pub fn adopt(&mut self, Lemma { literals, levels, number }: &Lemma) {
        self.demand(literals, *levels, |recorder, clause| recorder.share(clause, *number));
    }

    fn demand(&mut self, literals: &[Literal], levels: u32, record: impl FnOnce(&mut Recorder, u32)) {
        self.backtrack(0);
        if self.is_refuted || literals.iter().any(|&(var, values)| self.store.domain(var) & !values == 0) {
            return;
        }
        let open: Vec<_> =
            literals.iter().copied().filter(|&(var, values)| self.store.domain(var) & values != 0).collect();
        let clause = self.keep_clause(&open, levels);
        if let Some(recorder) = &mut self.recorder {
            record(recorder, clause);
        }
        if clause == UNIT {
            self.is_refuted = self.store.keep(*open.first().unwrap_or(&literals[0]), Reason::Clause(UNIT)).is_err();
        }
    }

    pub fn is_at_root(&self) -> bool {
        self.store.levels.is_empty()
    }

    /// A variable's value in the solution that was just found.
    pub fn value(&self, var: Var) -> u32 {
        self.store.domain(var).trailing_zeros()
    }

    /// In fold steps.
    pub fn work(&self) -> u64 {
        self.elements.visits + self.clauses.visits + self.analysis.steps + self.scans / 8
    }

    pub fn footprint(&self) -> usize {
        let proof = self.recorder.as_ref().map_or(0, |recorder| recorder.proof().footprint());
        proof + 500 * self.activity.len() + 100 * self.elements.len() + 24 * self.clauses.literals
    }

    /// Returns whether there is a solution, unless it restarts or [`Solver::work`] reaches `until` first.
    pub fn solve(&mut self, until: u64) -> Option<bool> {
        while !self.is_refuted {
            if let Err(conflict) = propagate(&mut self.store, &mut self.elements, &mut self.clauses) {
                self.is_refuted = self.is_at_root() || self.learn(conflict).is_err();
            } else if self.work() >= until {
                return None;
            } else if self.conflicts >= self.next_restart {
                self.restart();
                return None;
            } else if let Some(decision) = self.choose() {
                self.store.levels.push(self.store.trail.len());
                self.store.keep(decision, Reason::Decision).ok().expect("a value of the domain");
            } else {
                return Some(true);
            }
        }
        Some(false)
    }

    /// The most active variable that is still open, with the value that it last had in a conflict.
    fn choose(&mut self) -> Option<Literal> {
        self.scans += self.activity.len() as u64;
        let mut best = (-1.0, None);
        for (var, (&activity, domain)) in self.activity.iter().zip(&self.store.domains).enumerate() {
            if activity > best.0 && !domain.is_power_of_two() {
                best = (activity, Some(var));
            }
        }
        let var = best.1?;
        let (domain, phase) = (self.store.domains[var], self.phase[var]);
        Some((var as Var, if domain & phase != 0 { phase } else { 1 << domain.trailing_zeros() }))
    }

    fn learn(&mut self, conflict: Conflict) -> Result<(), Conflict> {
        self.conflicts += 1;
        let (store, now) = (&self.store, self.conflicts);
        let reasons = &mut Reasons { store, elements: &self.elements, clauses: &mut self.clauses, now };
        self.analysis.learn(reasons, conflict);
        let start = store.levels[store.levels.len() - 1];
        for &position in self.analysis.chain.iter().take_while(|&&position| position >= start) {
            let var = store.trail[position].var;
            let left = store.domain_before(var, position + 1);
            if left.is_power_of_two() {
                self.phase[var as usize] = left;
            }
        }
        for &var in &self.analysis.involved {
            self.involvement[var as usize] += 1;
            self.activity[var as usize] += self.bump * self.priority[var as usize];
        }
        self.bump /= self.decay;
        if self.bump > 1e100 {
            self.activity.iter_mut().chain([&mut self.bump]).for_each(|activity| *activity /= 1e100);
        }

        let mut learned = std::mem::take(&mut self.analysis.learned);
        learned.sort_by_cached_key(|&literal| std::cmp::Reverse(store.level(literal)));
        let levels = learned.chunk_by(|&a, &b| store.level(a) == store.level(b)).count() as u32;
        let hints = self.recorder.as_mut().map(|recorder| {
            self.analysis.chain.sort_unstable();
            recorder.hints(self.analysis.chain.iter().map(|&position| store.trail[position].reason))
        });
        self.backtrack(learned.get(1).map_or(0, |&second| store.level(second) as usize));
        let clause = self.keep_clause(&learned, levels);
        let number = self.recorder.as_mut().zip(hints).map_or(0, |(to, hints)| to.write(clause, &learned, &hints));
        if levels <= WORTH_SHARING {
            self.recorder.iter_mut().for_each(|recorder| recorder.share(clause, number));
            self.outbox.push(Lemma { literals: learned[..].into(), levels, number });
        }
        self.store.keep(learned[0], Reason::Clause(clause))
    }

    /// Keeps a clause, and returns its number. One of a single literal is left for the caller to make true.
    fn keep_clause(&mut self, literals: &[Literal], levels: u32) -> u32 {
        // A fact may rest on the clause that last had the number.
        self.recorder();
        if literals.len() > 1 { self.clauses.add(literals, levels, self.conflicts) } else { UNIT }
    }

    /// The recorder, if there is one, after it has been given the facts so far.
    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        let facts = std::mem::take(&mut self.store.facts);
        let recorder = self.recorder.as_mut()?;
        let hints = recorder.hints(facts.into_iter());
        recorder.proof().facts(&hints);
        Some(recorder)
    }

    fn restart(&mut self) {
        self.backtrack(0);
        let [count, run] = self.luby;
        self.luby = if count & count.wrapping_neg() == run { [count + 1, 1] } else { [count, 2 * run] };
        self.next_restart = self.conflicts + RESTART * self.luby[1];
        if self.conflicts >= self.next_reduction {
            self.clauses.reduce(self.conflicts);
            self.next_reduction = self.conflicts + 1000 + 10 * self.conflicts.isqrt();
        }
    }

    fn backtrack(&mut self, level: usize) {
        if level < self.store.levels.len() {
            self.store.backtrack(level);
            self.elements.forget();
        }
    }
}

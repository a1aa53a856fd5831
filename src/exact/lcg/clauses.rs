//! Clauses over sets of values, with two watched literals each.

use super::store::{Conflict, Literal, Reason, Store, Values, Var};

/// A clause over this few decision levels is kept for good, and one over this many for as long as it is used.
const LASTING: [u32; 2] = [2, 6];
/// The conflicts after which a clause counts as unused.
const LATELY: u64 = 10_000;

struct Clause {
    /// Each is about another variable. The first two are watched. A forgotten clause has none.
    literals: Box<[Literal]>,
    levels: u32,
    /// The conflict that it last took part in.
    used: u64,
}

#[derive(Clone, Copy)]
struct Watch {
    values: Values,
    clause: u32,
    /// Another literal of the clause. While it is true, the clause needs no visit.
    blocker: Var,
    blocking: Values,
}

#[derive(Default)]
pub(super) struct Clauses {
    all: Vec<Clause>,
    /// The numbers of forgotten clauses.
    free: Vec<u32>,
    watches: Vec<Vec<Watch>>,
    pub literals: usize,
    pub visits: u64,
}

impl Clauses {
    /// Makes room for one more variable.
    pub fn grow(&mut self) {
        self.watches.push(Vec::new());
    }

    /// Adds a clause of at least two literals, which spans `levels` decision levels. Returns its number.
    pub fn add(&mut self, literals: &[Literal], levels: u32, now: u64) -> u32 {
        let new = Clause { literals: literals.into(), levels, used: now };
        let clause = self.free.pop().unwrap_or(self.all.len() as u32);
        match self.all.get_mut(clause as usize) {
            Some(place) => *place = new,
            None => self.all.push(new),
        }
        for ((var, values), (blocker, blocking)) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            self.watches[var as usize].push(Watch { values, clause, blocker, blocking });
        }
        self.literals += literals.len();
        clause
    }

    /// The literals of a clause that takes part in the conflict `now`.
    pub fn used(&mut self, clause: u32, now: u64) -> &[Literal] {
        let clause = &mut self.all[clause as usize];
        clause.used = now;
        &clause.literals
    }

    /// Follows up a loss of `var`.
    #[inline(always)]
    pub fn propagate(&mut self, store: &mut Store, var: Var) -> Result<(), Conflict> {
        let is_true = |store: &Store, (var, values): Literal| store.domain(var) & !values == 0;
        let (domain, mut position) = (store.domain(var), 0);
        self.visits += self.watches[var as usize].len() as u64 / 4;
        while let Some(watch) = self.watches[var as usize].get_mut(position) {
            position += 1;
            if watch.values & domain != 0 || is_true(store, (watch.blocker, watch.blocking)) {
                continue;
            }
            self.visits += 4;
            let literals = &mut self.all[watch.clause as usize].literals;
            if literals[0].0 == var {
                literals.swap(0, 1);
            }
            (watch.blocker, watch.blocking) = literals[0];
            if is_true(store, literals[0]) {
                continue;
            }
            if let Some(open) = literals[2..].iter().position(|&(var, values)| store.domain(var) & values != 0) {
                literals.swap(1, 2 + open);
                position -= 1;
                let watch = self.watches[var as usize].swap_remove(position);
                self.watches[literals[1].0 as usize].push(Watch { values: literals[1].1, ..watch });
            } else {
                store.keep(literals[0], Reason::Clause(watch.clause))?;
            }
        }
        Ok(())
    }

    /// Forgets the least used of the learned clauses. No decision may stand, since one of them may be a reason.
    pub fn reduce(&mut self, now: u64) {
        let is_spare = |clause: &Clause| {
            !clause.literals.is_empty() && clause.levels > LASTING[usize::from(clause.used + LATELY > now)]
        };
        let mut spare: Vec<_> = (0..self.all.len() as u32).filter(|&at| is_spare(&self.all[at as usize])).collect();
        spare.sort_by_key(|&at| self.all[at as usize].used);
        for &clause in &spare[..2 * spare.len() / 3] {
            self.literals -= std::mem::take(&mut self.all[clause as usize].literals).len();
            self.free.push(clause);
        }
        for watches in &mut self.watches {
            watches.retain(|watch| !self.all[watch.clause as usize].literals.is_empty());
        }
    }
}

//! From a conflict to a learned clause: the first unique implication point, with sets of values for truth values.

use super::clauses::Clauses;
use super::elements::Elements;
use super::store::{Conflict, Literal, Reason, Store, Values, Var};

/// How far back a literal's reasons are followed, to show that the others imply it.
const DEEPEST: u32 = 10;

/// All that can be a reason, and the number of the conflict.
pub(super) struct Reasons<'a> {
    pub store: &'a Store,
    pub elements: &'a Elements,
    pub clauses: &'a mut Clauses,
    pub now: u64,
}

#[derive(Default)]
pub(super) struct Analysis {
    /// By variable, the values whose loss the conflict rests on. As literals they make the clause.
    needed: Vec<Values>,
    /// By variable, the losses that those are known to imply, and known not to.
    settled: Vec<[Values; 2]>,
    examined: Vec<Var>,
    antecedents: Vec<Literal>,
    /// The decision levels of the clause, as a Bloom filter.
    levels: u64,
    /// The variables that the last conflict went through.
    pub involved: Vec<Var>,
    /// The clause from the last conflict. Its first literal is the only one from the last decision level.
    pub learned: Vec<Literal>,
    /// The positions of the losses that follow from its denial.
    pub chain: Vec<usize>,
    pub steps: u64,
}

impl Analysis {
    /// Makes room for one more variable.
    pub fn grow(&mut self) {
        self.needed.push(0);
        self.settled.push([0; 2]);
    }

    /// Learns from a conflict after at least one decision.
    pub fn learn(&mut self, reasons: &mut Reasons, Conflict(emptied): Conflict) {
        let store = reasons.store;
        let start = *store.levels.last().expect("a decision");
        self.needed[emptied as usize] = store.given[emptied as usize];
        self.involved = vec![emptied];
        self.chain.clear();
        // How many variables have a needed loss at the last level.
        let (mut open, mut position) = (1, store.trail.len());
        let asserted = loop {
            position -= 1;
            let loss = &store.trail[position];
            let needed = self.needed[loss.var as usize];
            if needed & loss.values == 0 {
                continue;
            }
            let at_start = store.domain_before(loss.var, start);
            if open == 1 && at_start & !needed != 0 {
                break loss.var;
            }
            self.chain.push(position);
            self.explain(reasons, position, needed & loss.values);
            self.needed[loss.var as usize] &= !loss.values;
            open -= usize::from(needed & !loss.values & at_start == 0);
            for (var, values) in self.antecedents.drain(..) {
                let (needed, values) = (&mut self.needed[var as usize], values & store.given[var as usize]);
                if values & !*needed != 0 {
                    let at_start = store.domain_before(var, start);
                    open += usize::from(values & at_start != 0 && *needed & at_start == 0);
                    self.involved.extend((*needed == 0).then_some(var));
                    *needed |= values;
                }
            }
        };
        self.involved.sort_unstable();
        self.involved.dedup();
        self.minimise(reasons, asserted);
    }

    fn explain(&mut self, reasons: &mut Reasons, position: usize, lost: Values) {
        let (loss, before) = (&reasons.store.trail[position], self.antecedents.len());
        if let Reason::Clause(clause) = loss.reason {
            let literals = reasons.clauses.used(clause, reasons.now);
            self.antecedents.extend(literals.iter().filter(|literal| literal.0 != loss.var));
        } else {
            reasons.elements.explain(reasons.store, position, lost, &self.needed, &mut self.antecedents);
        }
        self.steps += 2 + (self.antecedents.len() - before) as u64;
    }

    /// Writes the clause, without the values whose loss the rest imply.
    fn minimise(&mut self, reasons: &mut Reasons, asserted: Var) {
        let (store, involved) = (reasons.store, std::mem::take(&mut self.involved));
        let losses = involved.iter().flat_map(|&var| store.losses(var));
        let needed = losses.filter(|(_, loss)| loss.values & self.needed[loss.var as usize] != 0);
        self.levels = needed.fold(0, |levels, (_, loss)| levels | 1 << (loss.level % 64));
        self.learned = vec![(asserted, self.needed[asserted as usize])];
        for &var in involved.iter().filter(|&&var| var != asserted) {
            let mut values = self.needed[var as usize];
            for (position, loss) in store.losses(var) {
                if values & loss.values != 0 && self.is_implied(reasons, position, values & loss.values, 0) {
                    values &= !loss.values;
                }
            }
            self.learned.extend((values != 0).then_some((var, values)));
        }
        involved.iter().for_each(|&var| self.needed[var as usize] = 0);
        self.examined.drain(..).for_each(|var| self.settled[var as usize] = [0; 2]);
        self.involved = involved;
    }

    /// Whether needed losses from before `position` force the loss of `lost` there.
    fn is_implied(&mut self, reasons: &mut Reasons, position: usize, lost: Values, depth: u32) -> bool {
        let (store, loss) = (reasons.store, &reasons.store.trail[position]);
        let [follows, does_not] = self.settled[loss.var as usize];
        if lost & !follows == 0 {
            return true;
        }
        let is_new = matches!(loss.reason, Reason::Decision) || self.levels >> (loss.level % 64) & 1 == 0;
        if is_new || lost & does_not != 0 || depth > DEEPEST {
            return false;
        }
        let first = self.antecedents.len();
        self.explain(reasons, position, lost & !follows);
        let implied = (first..self.antecedents.len()).all(|at| {
            let (var, values) = self.antecedents[at];
            let values = values & store.given[var as usize] & !self.needed[var as usize];
            let mut losses = store.losses(var).filter(|(_, loss)| loss.values & values != 0);
            values == 0 || losses.all(|(at, loss)| self.is_implied(reasons, at, loss.values & values, depth + 1))
        });
        self.antecedents.truncate(first);
        self.examined.push(loss.var);
        self.chain.extend(implied.then_some(position));
        self.settled[loss.var as usize][usize::from(!implied)] |= lost & !follows;
        implied
    }
}

//! Checking a DRAT proof, from its first lemma to its last. It knows nothing of automata.

use rustc_hash::FxHashMap;

/// Twice a variable, plus one if it is negated.
type Literal = u32;

/// In place of the length of a clause that has been deleted.
const DELETED: u32 = 0;

/// Clauses, and the literals that unit propagation makes true.
#[derive(Clone, Default)]
pub(super) struct Database {
    /// For each clause, its length or `DELETED`, and its literals. The first two are watched.
    arena: Vec<u32>,
    /// Where the clauses start, by a hash of their literals. To delete the wrong one is sound.
    starts: FxHashMap<u64, Vec<usize>>,
    /// By literal, the clauses that watch it, each with another of its literals.
    watches: Vec<Vec<(u32, Literal)>>,
    is_true: Vec<bool>,
    trail: Vec<Literal>,
    refuted: bool,
}

fn literal(number: i32) -> Literal {
    2 * number.unsigned_abs() + u32::from(number < 0)
}

/// The distinct literals of a clause, and their hash.
fn normal(clause: &[i32]) -> (Vec<Literal>, u64) {
    let mut literals: Vec<_> = clause.iter().map(|&number| literal(number)).collect();
    literals.sort_unstable();
    literals.dedup();
    let mix = |hash: u64, &literal| (hash.rotate_left(26) ^ u64::from(literal)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = literals.iter().fold(1, mix);
    (literals, hash)
}

impl Database {
    /// Follows a proof up to a conflict, and checks the lemmas whose numbers are `own`.
    pub fn check(mut self, proof: &str, own: impl Fn(usize) -> bool) -> Result<(), String> {
        let most_variables = self.is_true.len() / 2 + proof.len();
        let (mut clause, mut deletes, mut lemmas) = (Vec::new(), false, 0);
        for token in proof.split_ascii_whitespace() {
            match token.parse::<i32>() {
                _ if self.refuted => break,
                _ if token == "d" => deletes = true,
                Ok(0) if std::mem::take(&mut deletes) => self.delete(&std::mem::take(&mut clause)),
                Ok(0) => {
                    lemmas += 1;
                    self.make_room(&clause);
                    if own(lemmas) && !self.allows(&clause) {
                        return Err(format!("lemma {lemmas} of the DRAT proof does not follow"));
                    }
                    self.add(&clause);
                    clause.clear();
                }
                Ok(number) if number != i32::MIN && number.unsigned_abs() as usize <= most_variables => {
                    clause.push(number);
                }
                _ => return Err("the DRAT proof is damaged".into()),
            }
            if self.arena.len() > u32::MAX as usize {
                return Err("the DRAT proof has too many literals".into());
            }
        }
        if self.refuted { Ok(()) } else { Err("the DRAT proof ends before a conflict".into()) }
    }

    pub fn add(&mut self, clause: &[i32]) {
        self.make_room(clause);
        let (mut literals, hash) = normal(clause);
        // What is true now stays true, so such a clause is never needed.
        if self.refuted || literals.iter().any(|&literal| self.is_true[literal as usize]) {
            return;
        }
        literals.retain(|&literal| !self.is_true[literal as usize ^ 1]);
        if let [first, second, ..] = literals[..] {
            let start = self.arena.len();
            self.arena.push(literals.len() as u32);
            self.arena.extend(literals);
            self.starts.entry(hash).or_default().push(start);
            self.watches[first as usize].push((start as u32, second));
            self.watches[second as usize].push((start as u32, first));
        } else {
            self.refuted = literals.first().is_none_or(|&unit| !self.assume([unit]));
        }
    }

    /// A literal that the clause has made true stays so, as solvers expect.
    fn delete(&mut self, clause: &[i32]) {
        let hash = normal(clause).1;
        let mut starts = self.starts.remove(&hash).unwrap_or_default();
        starts.pop().into_iter().for_each(|start| self.arena[start] = DELETED);
        self.starts.extend((!starts.is_empty()).then_some((hash, starts)));
    }

    fn make_room(&mut self, clause: &[i32]) {
        let literals =
            clause.iter().map(|&number| (literal(number) | 1) as usize + 1).fold(self.is_true.len(), usize::max);
        self.is_true.resize(literals, false);
        self.watches.resize(literals, Vec::new());
    }

    /// Whether unit propagation refutes the opposite of a clause, or else of each resolvent on its first literal.
    fn allows(&mut self, clause: &[i32]) -> bool {
        let root = self.trail.len();
        let allowed = !self.assume(clause.iter().map(|&number| literal(-number))) || {
            let (pivot, level) = (clause.first().map(|&number| literal(-number)), self.trail.len());
            pivot.filter(|pivot| !self.trail[..root].contains(pivot)).is_some_and(|pivot| {
                let literals = |&start: &usize| &self.arena[start + 1..][..self.arena[start] as usize];
                let others = self.starts.values().flatten().map(literals).filter(|other| other.contains(&pivot));
                others.map(<[_]>::to_vec).collect::<Vec<_>>().into_iter().all(|other| {
                    let fails = !self.assume(other.into_iter().filter(|&rest| rest != pivot).map(|rest| rest ^ 1));
                    self.undo(level);
                    fails
                })
            })
        };
        self.undo(root);
        allowed
    }

    fn undo(&mut self, level: usize) {
        self.trail.drain(level..).for_each(|literal| self.is_true[literal as usize] = false);
    }

    /// Makes literals true, and all that unit propagation asks. Returns false at a conflict.
    fn assume(&mut self, literals: impl IntoIterator<Item = Literal>) -> bool {
        let mut next = self.trail.len();
        if !literals.into_iter().all(|literal| self.set(literal)) {
            return false;
        }
        while let Some(falsified) = self.trail.get(next).map(|literal| literal ^ 1) {
            next += 1;
            let (mut watches, mut consistent) = (std::mem::take(&mut self.watches[falsified as usize]), true);
            watches.retain_mut(|(start, other)| {
                if !consistent || self.is_true[*other as usize] {
                    return true;
                }
                let length = self.arena[*start as usize] as usize;
                let [first, second, rest @ ..] = &mut self.arena[*start as usize + 1..][..length] else { return false };
                *other = *first ^ *second ^ falsified;
                if self.is_true[*other as usize] {
                    return true;
                }
                let Some(free) = rest.iter_mut().find(|literal| !self.is_true[**literal as usize ^ 1]) else {
                    consistent = self.set(*other);
                    return true;
                };
                (*first, *second) = (*other, std::mem::replace(free, falsified));
                self.watches[*second as usize].push((*start, *other));
                false
            });
            self.watches[falsified as usize] = watches;
            if !consistent {
                return false;
            }
        }
        true
    }

    fn set(&mut self, literal: Literal) -> bool {
        let possible = !self.is_true[literal as usize ^ 1];
        if possible && !std::mem::replace(&mut self.is_true[literal as usize], true) {
            self.trail.push(literal);
        }
        possible
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn check(formula: &[Vec<i32>], proof: &str) -> bool {
        let mut database = Database::default();
        formula.iter().for_each(|clause| database.add(clause));
        database.check(proof, |_| true).is_ok()
    }

    #[test]
    fn a_lemma_may_define_a_variable_but_not_rest_on_a_deleted_clause() {
        let square = [vec![1, 2], vec![1, -2], vec![-1, 2], vec![-1, -2]];
        assert!(check(&square, "3 -1 0 -3 1 0 3 0 0"));
        assert!(!check(&square, "0") && !check(&square, "d 2 1 0 1 0 0") && !check(&square, "1 x 0"));
    }

    /// Each proof takes every random step that is allowed, so it ends in a conflict whenever it can.
    #[test]
    fn only_formulas_that_brute_force_cannot_satisfy_are_refuted() {
        let (mut random, mut refuted) = (rand_pcg::Pcg64Mcg::seed_from_u64(1), 0);
        for round in 0..600 {
            let mut clause = |length, most: i32| -> Vec<i32> {
                (0..length).map(|_| random.random_range(1..=most) * if random.random() { 1 } else { -1 }).collect()
            };
            let formula: Vec<_> = (0..15 + round % 20).map(|_| clause(3, 6)).collect();
            let holds = |bits: u32, clause: &Vec<i32>| clause.iter().any(|&n| (bits >> n.abs() & 1 == 1) == (n > 0));
            let satisfiable = (0..128).any(|bits| formula.iter().all(|clause| holds(bits, clause)));
            let mut database = Database::default();
            formula.iter().for_each(|clause| database.add(clause));
            for step in 0..200 {
                let lemma = clause(1 + step % 3, 8);
                database.make_room(&lemma);
                if database.allows(&lemma) {
                    database.add(&lemma);
                }
                if step % 50 == 49 {
                    database.delete(&formula[step / 50]);
                }
            }
            assert!(!(database.refuted && satisfiable), "round {round}");
            refuted += usize::from(database.refuted);
        }
        assert!(refuted > 100, "{refuted}");
    }
}

//! Checking a refutation for demands that are given as automata. Its reasoning is plain sweeps over
//! the edges, and it shares only the conflicts with the search.
//!
//! A vertex is *in* a state if that state meets all its demands. The anchors are in the first
//! states. The steps are a binary tree in preorder: 0 is a leaf, and any other number is one more
//! than a variable, and is followed by a state. The variables are the cells of the table, and then
//! the vertices. The first branch gives the cell that target, or puts the vertex in that state. The
//! second denies it, and if nothing has yet singled out that state, denies it of all such states.

use crate::colouring::{Conflicts, Specification, Vertex};

/// A set of states.
type Mask = u64;

#[derive(Clone, PartialEq)]
struct Knowledge {
    /// By cell, its possible targets. By vertex, the states that it may be in, and is in.
    targets: Vec<Mask>,
    possible: Vec<Mask>,
    certain: Vec<Mask>,
    /// By vertex, the states from which its conflicts have been barred.
    spread: Vec<Mask>,
    /// The states that something has singled out. The others are interchangeable.
    named: Mask,
}

fn states_in(mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)))
        .take_while(|&mask| mask != 0)
        .map(|mask| mask.trailing_zeros() as usize)
}

impl Knowledge {
    /// Draws every conclusion, or returns `None` at a contradiction.
    fn close(mut self, product: &Specification, conflicts: &Conflicts) -> Option<Self> {
        let (vertices, symbols) = (product.states(), product.symbols());
        loop {
            let before = self.clone();
            for vertex in 0..vertices {
                // Some word leads to each vertex, and so puts it in a state.
                if self.possible[vertex].is_power_of_two() {
                    self.certain[vertex] |= self.possible[vertex];
                }
                let certain = self.certain[vertex];
                if self.possible[vertex] == 0 || certain & !self.possible[vertex] != 0 {
                    return None;
                }
                if std::mem::replace(&mut self.spread[vertex], certain) != certain {
                    self.named |= certain;
                    conflicts.of(vertex as Vertex).ones().for_each(|other| self.possible[other] &= !certain);
                }
                for state in states_in(certain) {
                    for (symbol, next) in product.edges(vertex as Vertex) {
                        let targets = &mut self.targets[state * symbols + symbol as usize];
                        *targets &= self.possible[next as usize];
                        self.certain[next as usize] |= if targets.is_power_of_two() { *targets } else { 0 };
                    }
                }
            }
            if self.targets.contains(&0) {
                return None;
            }
            for vertex in (0..vertices).rev() {
                for (symbol, next) in product.edges(vertex as Vertex) {
                    for state in states_in(self.possible[vertex] & self.named) {
                        if self.targets[state * symbols + symbol as usize] & self.possible[next as usize] == 0 {
                            self.possible[vertex] &= !(1 << state);
                        }
                    }
                }
            }
            if self == before {
                return Some(self);
            }
        }
    }
}

/// Checks that no automaton of at most `states` states meets the demands.
pub(super) fn check(
    (product, conflicts): (&Specification, &Conflicts),
    anchors: &[Vertex],
    steps: &[u32],
    states: usize,
) -> Result<(), String> {
    /// The memory that the open branches may take.
    const MOST_MASKS: usize = 1 << 28;
    let damaged = || "its tree is damaged".to_owned();
    if !conflicts.is_clique(anchors) {
        return Err("its anchors do not all conflict".into());
    } else if anchors.len() > states {
        return Ok(());
    } else if !(1..=Mask::BITS as usize).contains(&states) {
        return Err(damaged());
    }
    let (all, cells) = (Mask::MAX >> (Mask::BITS as usize - states), states * product.symbols());
    let none = vec![0; product.states()];
    let mut start = Knowledge {
        targets: vec![all; cells],
        possible: vec![all; none.len()],
        certain: none.clone(),
        spread: none,
        named: 0,
    };
    anchors.iter().enumerate().for_each(|(state, &vertex)| start.certain[vertex as usize] = 1 << state);

    // `None` is a branch that is already refuted.
    let (mut open, mut steps) = (vec![Some(start)], steps.iter().map(|&number| number as usize));
    while let Some(branch) = open.pop() {
        let known = branch.and_then(|known| known.close(product, conflicts));
        let Some(variable) = steps.next().ok_or_else(damaged)?.checked_sub(1) else {
            if known.is_some() {
                return Err("a leaf of its tree is no contradiction".into());
            }
            continue;
        };
        let bit = 1 << steps.next().filter(|&state| state < states).ok_or_else(damaged)?;
        let Some(mut denied) = known else {
            open.extend([None, None]);
            continue;
        };
        let (mut given, alike) = (denied.clone(), if denied.named & bit == 0 { !denied.named } else { bit });
        given.named |= bit;
        match variable.checked_sub(cells) {
            None if denied.named >> (variable / product.symbols()) & 1 == 1 => {
                given.targets[variable] &= bit;
                denied.targets[variable] &= !alike;
            }
            Some(vertex) if vertex < product.states() => {
                given.certain[vertex] |= bit;
                denied.possible[vertex] &= !alike;
            }
            _ => return Err(damaged()),
        }
        open.extend([Some(denied), Some(given)]);
        if open.len() * (cells + 3 * product.states()) > MOST_MASKS {
            return Err("its tree is too deep".into());
        }
    }
    steps.next().map_or(Ok(()), |_| Err(damaged()))
}

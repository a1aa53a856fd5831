//! What is still possible for each transition and vertex, and the propagation between them.
//!
//! A vertex is *in* a state if that state meets all the vertex's demands. It may be in several, and
//! must be in one. Vertices that conflict are never in the same state. If a vertex is in a state,
//! its successor on a symbol is in that state's target.

use super::shared::Graph;
use crate::automaton::{NO_STATE, State};
use crate::bits::{below, members};
use crate::colouring::Vertex;
use crate::sample::Symbol;

/// A set of states.
pub(super) type Mask = u64;
pub(super) const MOST_STATES: usize = Mask::BITS as usize;

/// A transition, by its cell in the table, or after all those a vertex.
pub(super) type Variable = usize;

#[derive(Clone)]
pub(super) struct Domains {
    /// By cell, the targets that are left.
    pub targets: Vec<Mask>,
    /// By cell, how many vertices in its state have an edge on its symbol.
    pub load: Vec<u32>,
    /// By vertex, the states that it may be in, and those that it is in.
    pub possible: Vec<Mask>,
    pub certain: Vec<Mask>,
    /// By state, the vertices that conflict with one in it, as rows of `usize`.
    barred: Vec<usize>,
    /// The states from this one on are interchangeable.
    pub used: usize,
}

impl Domains {
    pub fn new(graph: &Graph, states: usize) -> Self {
        let (vertices, cells) = (graph.product.states(), states * graph.product.symbols());
        Domains {
            targets: vec![below(states); cells],
            load: vec![0; cells],
            possible: vec![below(states); vertices],
            certain: vec![0; vertices],
            barred: vec![0; states * graph.conflicts.of(0).as_slice().len()],
            used: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        12 * self.targets.len() + 16 * self.possible.len() + 8 * self.barred.len()
    }

    /// The transitions that are decided.
    pub fn table(&self) -> Vec<State> {
        self.targets.iter().map(|mask| if mask.is_power_of_two() { mask.trailing_zeros() } else { NO_STATE }).collect()
    }
}

/// A stack that holds no number twice.
struct Worklist {
    stack: Vec<u32>,
    holds: Vec<bool>,
}

impl Worklist {
    fn new(numbers: usize) -> Self {
        Worklist { stack: Vec::new(), holds: vec![false; numbers] }
    }

    #[inline]
    fn push(&mut self, number: usize) {
        if !std::mem::replace(&mut self.holds[number], true) {
            self.stack.push(number as u32);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<usize> {
        self.stack.pop().map(|number| number as usize).inspect(|&number| self.holds[number] = false)
    }
}

/// Propagates changes until nothing more follows. An error is the variable that was left with no value.
pub(super) struct Propagator<'a> {
    graph: &'a Graph<'a>,
    placed: Vec<(Vertex, u32)>,
    /// The vertices and the cells that have lost states.
    narrowed: Worklist,
    restricted: Worklist,
    /// Steps of about 2 ns.
    pub steps: u64,
}

type Outcome = Result<(), Variable>;

impl<'a> Propagator<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let (narrowed, restricted) =
            (Worklist::new(graph.product.states()), Worklist::new(MOST_STATES * graph.product.symbols()));
        Propagator { graph, placed: Vec::new(), narrowed, restricted, steps: 0 }
    }

    /// Gives a transition the target `state`, or puts a vertex in it.
    pub fn assign(&mut self, domains: &mut Domains, variable: Variable, state: usize) -> Outcome {
        let start = match variable.checked_sub(domains.targets.len()) {
            Some(vertex) => self.place(domains, vertex as Vertex, state),
            None => self.restrict(domains, variable, 1 << state),
        };
        self.finish(domains, start)
    }

    /// Rules out `states` for a variable.
    pub fn exclude(&mut self, domains: &mut Domains, variable: Variable, states: Mask) -> Outcome {
        let start = match variable.checked_sub(domains.targets.len()) {
            Some(vertex) => self.bar(domains, vertex as Vertex, states),
            None => self.restrict(domains, variable, !states),
        };
        self.finish(domains, start)
    }

    fn finish(&mut self, domains: &mut Domains, start: Outcome) -> Outcome {
        let outcome = start.and_then(|()| self.propagate(domains));
        self.placed.clear();
        while self.narrowed.pop().or_else(|| self.restricted.pop()).is_some() {}
        outcome
    }

    fn propagate(&mut self, domains: &mut Domains) -> Outcome {
        loop {
            if let Some((vertex, state)) = self.placed.pop() {
                self.place(domains, vertex, state as usize)?;
            } else if let Some(vertex) = self.narrowed.pop() {
                self.look_back(domains, vertex as Vertex)?;
            } else if let Some(cell) = self.restricted.pop() {
                self.follow(domains, cell)?;
            } else {
                return Ok(());
            }
        }
    }

    #[inline]
    fn restrict(&mut self, domains: &mut Domains, cell: usize, states: Mask) -> Outcome {
        let before = domains.targets[cell];
        domains.targets[cell] = before & states;
        match before & states {
            0 => return Err(cell),
            left if left != before => self.restricted.push(cell),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn bar(&mut self, domains: &mut Domains, vertex: Vertex, states: Mask) -> Outcome {
        let (left, certain) = (domains.possible[vertex as usize] & !states, domains.certain[vertex as usize]);
        if left == 0 || certain & states != 0 {
            return Err(domains.targets.len() + vertex as usize);
        }
        domains.possible[vertex as usize] = left;
        if certain == 0 && left.is_power_of_two() {
            self.placed.push((vertex, left.trailing_zeros()));
        }
        self.narrowed.push(vertex as usize);
        Ok(())
    }

    fn place(&mut self, domains: &mut Domains, vertex: Vertex, state: usize) -> Outcome {
        let (graph, bit) = (self.graph, 1 << state);
        if domains.certain[vertex as usize] & bit != 0 {
            return Ok(());
        } else if domains.possible[vertex as usize] & bit == 0 {
            return Err(domains.targets.len() + vertex as usize);
        }
        domains.certain[vertex as usize] |= bit;
        domains.used = domains.used.max(state + 1);
        let row = graph.conflicts.of(vertex).as_slice();
        self.steps += (8 + row.len() + 2 * graph.product.symbols()) as u64;
        for (index, &word) in row.iter().enumerate() {
            let barred = &mut domains.barred[state * row.len() + index];
            for offset in members((word & !std::mem::replace(barred, *barred | word)) as Mask) {
                let other = index * usize::BITS as usize + offset;
                self.steps += 4;
                if domains.possible[other] & bit != 0 {
                    self.bar(domains, other as Vertex, bit)?;
                }
            }
        }
        for (symbol, next) in graph.product.edges(vertex) {
            let cell = state * graph.product.symbols() + symbol as usize;
            domains.load[cell] += 1;
            self.restrict(domains, cell, domains.possible[next as usize])?;
            if domains.targets[cell].is_power_of_two() {
                self.placed.push((next, domains.targets[cell].trailing_zeros()));
            }
        }
        Ok(())
    }

    /// A transition has lost targets. Its state loses the vertices whose successors can be in none that are left.
    fn follow(&mut self, domains: &mut Domains, cell: usize) -> Outcome {
        let symbols = self.graph.product.symbols();
        let (bit, target, edges) =
            (1 << (cell / symbols), domains.targets[cell], self.graph.edges_on((cell % symbols) as Symbol));
        self.steps += 2 * edges.len() as u64;
        for &(from, to) in edges {
            if domains.certain[from as usize] & bit != 0 {
                self.placed.extend(target.is_power_of_two().then(|| (to, target.trailing_zeros())));
            } else if domains.possible[to as usize] & target == 0 && domains.possible[from as usize] & bit != 0 {
                self.bar(domains, from, bit)?;
            }
        }
        Ok(())
    }

    /// A vertex has lost some states: so may the transitions and the vertices that lead to it.
    fn look_back(&mut self, domains: &mut Domains, vertex: Vertex) -> Outcome {
        let (graph, left) = (self.graph, domains.possible[vertex as usize]);
        for &(symbol, from) in &graph.conflicts.incoming[vertex as usize] {
            let (certain, mut lost) = (domains.certain[from as usize], 0);
            for state in members(domains.possible[from as usize] & below(domains.used)) {
                let cell = state * graph.product.symbols() + symbol as usize;
                self.steps += 2;
                if certain >> state & 1 == 1 {
                    self.restrict(domains, cell, left)?;
                } else if domains.targets[cell] & left == 0 {
                    lost |= 1 << state;
                }
            }
            if lost != 0 {
                self.bar(domains, from, lost)?;
            }
        }
        Ok(())
    }
}

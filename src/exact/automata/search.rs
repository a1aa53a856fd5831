//! Branch and bound for one size, which can pause and give branches away.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::domains::{Domains, Propagator, Variable};
use super::shared::Graph;
use crate::automaton::Automaton;
use crate::bits::below;
use crate::colouring::Vertex;
use crate::{Error, Result};

/// Each failure counts for this much more than the one before it.
const GROWTH: f64 = 1.01;

/// Which vertices are put in the first states, before any search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchoring {
    /// The initial one. The search then grows the automaton from there, transition by transition.
    Root,
    /// A clique. The search then also places vertices, which is best if the clique is nearly as large as the automaton.
    Clique,
}

impl Anchoring {
    pub fn name(self) -> &'static str {
        if self == Anchoring::Root { "csp" } else { "csp-clique" }
    }

    pub fn anchors<'a>(self, graph: &'a Graph) -> &'a [Vertex] {
        if self == Anchoring::Root { &[0] } else { &graph.clique }
    }
}

/// An entry of a refutation, in preorder.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The variable has this state. What follows its refutation is that of the other states.
    Split(u32, u8),
    Failure,
    /// Here belongs the refutation by the search with this number.
    Given(u32),
}

/// The second branch of a split, which is still to be searched.
enum Frame {
    Open(Domains, Variable, usize),
    Given(u32),
}

pub(super) enum Pause {
    Tired,
    Exhausted,
    Found(Box<Automaton>),
}

pub(super) struct Search<'a> {
    graph: &'a Graph<'a>,
    anchoring: Anchoring,
    propagator: Propagator<'a>,
    /// Where the search stands, unless it has just failed.
    current: Option<Domains>,
    frames: Vec<Frame>,
    /// The variable whose last value has just been refuted, and which keeps its turn.
    again: Option<Variable>,
    /// By variable, the weights of the dom/wdeg order, and what the next failure adds.
    blame: Vec<f64>,
    increment: f64,
    pub number: u32,
    pub transcript: Option<Vec<Step>>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph<'a>, anchoring: Anchoring, states: usize, records: bool) -> Self {
        let (mut domains, mut propagator) = (Domains::new(graph, states), Propagator::new(graph));
        let (cells, anchors) = (domains.targets.len(), anchoring.anchors(graph));
        let place = |(state, &vertex)| propagator.assign(&mut domains, cells + vertex as usize, state).is_ok();
        let possible = anchors.len() <= states && anchors.iter().enumerate().all(place);
        Search {
            graph,
            anchoring,
            propagator,
            current: possible.then_some(domains),
            frames: Vec::new(),
            again: None,
            blame: vec![1.0; cells + graph.product.states()],
            increment: 1.0,
            number: 0,
            transcript: records.then(Vec::new),
        }
    }

    /// Makes this search take another way than the last.
    pub fn shuffle(&mut self, random: &mut Pcg64Mcg) {
        self.blame.iter_mut().for_each(|blame| *blame *= random.random_range(1.0..2.0_f64).powi(4));
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.propagator.steps) / 5
    }

    pub fn bytes(&self) -> usize {
        let frames = self.current.as_ref().map_or(0, Domains::bytes) * (1 + self.frames.len());
        frames + self.transcript.as_ref().map_or(0, |steps| size_of_val(&steps[..]))
    }

    /// Goes on until about `work` has been done since [`Search::take_work`].
    pub fn run(&mut self, work: u64) -> Result<Pause> {
        loop {
            let Some(mut domains) = self.current.take() else {
                self.record(Step::Failure);
                while let Some(&Frame::Given(number)) = self.frames.last() {
                    self.frames.pop();
                    self.record(Step::Given(number));
                }
                let Some(Frame::Open(domains, variable, state)) = self.frames.pop() else {
                    return Ok(Pause::Exhausted);
                };
                self.refuse(domains, variable, state);
                continue;
            };
            if self.propagator.steps > work.saturating_mul(5) {
                self.current = Some(domains);
                return Ok(Pause::Tired);
            }
            let Some((variable, state)) = self.choose(&domains) else {
                let initial = domains.certain[0].trailing_zeros();
                let found = self.graph.product.fit(domains.used, initial, &domains.table());
                return found
                    .map(|found| Pause::Found(found.into()))
                    .ok_or_else(|| Error::Internal("the search's automaton does not fit".into()));
            };
            self.record(Step::Split(variable as u32, state as u8));
            self.propagator.steps += (100 + domains.bytes() / 64 + 2 * domains.targets.len()) as u64;
            self.frames.push(Frame::Open(domains.clone(), variable, state));
            let outcome = self.propagator.assign(&mut domains, variable, state);
            self.arrive(outcome.map(|()| domains), variable);
        }
    }

    /// Gives away the second branch nearest the root, as the search with this number.
    pub fn donate(&mut self, number: u32) -> Option<Search<'a>> {
        let frame = self.frames.iter_mut().find(|frame| matches!(frame, Frame::Open(..)))?;
        let Frame::Open(domains, variable, state) = std::mem::replace(frame, Frame::Given(number)) else { return None };
        let mut given = Search {
            propagator: Propagator::new(self.graph),
            current: None,
            frames: Vec::new(),
            blame: self.blame.clone(),
            number,
            transcript: self.transcript.as_ref().map(|_| Vec::new()),
            ..*self
        };
        given.refuse(domains, variable, state);
        Some(given)
    }

    /// Enters the second branch of a split. What fails for one unused state fails for all.
    fn refuse(&mut self, mut domains: Domains, variable: Variable, state: usize) {
        let states = if state < domains.used { 1 << state } else { !below(domains.used) };
        let outcome = self.propagator.exclude(&mut domains, variable, states);
        self.arrive(outcome.map(|()| domains), variable);
        self.again = Some(variable);
    }

    fn arrive(&mut self, outcome: Result<Domains, Variable>, variable: Variable) {
        self.again = None;
        if let Err(emptied) = outcome {
            self.blame[emptied] += self.increment;
            self.blame[variable] += self.increment;
            self.increment *= GROWTH;
            if self.increment > 1e100 {
                self.blame.iter_mut().for_each(|blame| *blame = (*blame / self.increment).max(1e-100));
                self.increment = 1.0;
            }
        }
        self.current = outcome.ok();
    }

    /// The next variable and its least value, unless the automaton is whole.
    fn choose(&mut self, domains: &Domains) -> Option<(Variable, usize)> {
        let (cells, open) = (domains.targets.len(), below(domains.used + 1));
        let values = |variable: Variable| match variable.checked_sub(cells) {
            Some(vertex) => (domains.certain[vertex] == 0).then(|| domains.possible[vertex] & open),
            None => Some(domains.targets[variable])
                .filter(|targets| domains.load[variable] > 0 && !targets.is_power_of_two())
                .map(|targets| targets & open),
        };
        let vertices = if self.anchoring == Anchoring::Root { 0 } else { domains.possible.len() };
        self.propagator.steps += 2 * vertices as u64;
        let urgency = |variable: Variable| {
            let count = f64::from(values(variable)?.count_ones());
            let ease = if vertices == 0 { count.powi(3) / f64::from(domains.load[variable]) } else { count };
            Some((variable, self.blame[variable] / ease))
        };
        let variable = self.again.filter(|&variable| values(variable).is_some()).or_else(|| {
            let variables = (0..domains.used * self.graph.product.symbols()).chain(cells..cells + vertices);
            variables.rev().filter_map(urgency).max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
        })?;
        Some((variable, values(variable)?.trailing_zeros() as usize))
    }

    fn record(&mut self, step: Step) {
        self.transcript.iter_mut().for_each(|transcript| transcript.push(step));
    }
}

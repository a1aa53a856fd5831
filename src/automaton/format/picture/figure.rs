//! What a picture shows: the states that are not hidden, and one labelled link for each pair that is joined.

use indexmap::IndexMap;

use super::View;
use super::labels::{Bundle, Labels, printable};
use crate::automaton::State;
use crate::automaton::format::diagram::{Arrow, Diagram, Shape};
use crate::sample::{Sample, Symbol};

pub(super) struct Node {
    pub state: State,
    pub lines: Vec<String>,
    pub accepts: bool,
}

/// Between positions among the nodes.
pub(super) struct Link {
    pub source: usize,
    pub target: usize,
    pub lines: Vec<String>,
    /// Whether all its transitions are guesses.
    pub is_guess: bool,
}

pub(super) struct Figure {
    pub nodes: Vec<Node>,
    pub initial: usize,
    pub links: Vec<Link>,
    /// Whether the links were too many, so that only a shortest way to each state is left.
    pub is_tree: bool,
    /// What stands below the picture: what is left out, and what the short names mean.
    pub notes: Vec<String>,
}

impl Figure {
    pub fn of(diagram: &Diagram, view: &View) -> Self {
        Self::within(usize::MAX, diagram, view, view.sample.map(|sample| support(diagram, sample)).as_deref())
    }

    /// `support` stands in place of the view's sample.
    pub fn within(most_links: usize, diagram: &Diagram, view: &View, support: Option<&[usize]>) -> Self {
        let is_hidden = if view.hide_sink { sinks(diagram) } else { vec![false; diagram.states.len()] };
        let (hidden, shown): (Vec<State>, _) = (0..is_hidden.len() as State).partition(|&at| is_hidden[at as usize]);
        let position = |state| shown.binary_search(&state).expect("a state that is shown");
        let is_cut = |arrow: &Arrow| view.hide_loops && arrow.source == arrow.target;
        let mut bundles: IndexMap<_, Vec<_>> = IndexMap::new();
        for (index, arrow) in diagram.arrows.iter().enumerate() {
            if !is_hidden[arrow.target as usize] && !is_cut(arrow) {
                let is_guess = arrow.unused || support.is_some_and(|support| support[index] == 0);
                bundles.entry((arrow.source, arrow.target)).or_default().push((arrow, is_guess));
            }
        }
        let mut bundles: Vec<_> = bundles.into_values().collect();
        let is_tree = bundles.len() > most_links;
        if is_tree {
            keep_spanning_tree(&mut bundles, diagram.initial);
        }
        let mut labels = Labels::new(diagram, &bundles);
        let mut links = Vec::new();
        for row in bundles.chunk_by(|a, b| a[0].0.source == b[0].0.source) {
            links.extend(row.iter().zip(labels.of_row(row)).map(|(bundle, lines)| Link {
                source: position(bundle[0].0.source),
                target: position(bundle[0].0.target),
                lines,
                is_guess: bundle.iter().all(|step| step.1),
            }));
        }
        let node = |&state: &State| {
            let (accepts, output) = diagram.states[state as usize];
            let output = diagram.shape.has_state_outputs().then(|| diagram.output_text(output, printable));
            Node { state, lines: [state.to_string()].into_iter().chain(output).collect(), accepts }
        };
        let mut notes = Vec::new();
        match hidden[..] {
            [] => {}
            [only] => notes.push(format!("The sink, state {only}, is left out.")),
            _ => notes.push(format!("{} sinks are left out.", hidden.len())),
        }
        if diagram.arrows.iter().any(|arrow| is_cut(arrow) && !is_hidden[arrow.source as usize]) {
            notes.push("Loops are left out.".into());
        }
        if bundles.iter().flatten().any(|step| step.1) {
            notes.push("Dashed or in brackets: a guess.".into());
        }
        notes.extend(labels.classes());
        notes.extend(labels.key());
        Figure { nodes: shown.iter().map(node).collect(), initial: position(diagram.initial), links, is_tree, notes }
    }
}

/// Keeps only the bundles, which are sorted by source, by which a breadth-first search first meets each state.
fn keep_spanning_tree(bundles: &mut Vec<Bundle>, initial: State) {
    let (mut parents, mut done) = (IndexMap::from([(initial, None)]), 0);
    while let Some((&state, _)) = parents.get_index(done) {
        let rest = &bundles[bundles.partition_point(|bundle| bundle[0].0.source < state)..];
        for bundle in rest.iter().take_while(|bundle| bundle[0].0.source == state) {
            parents.entry(bundle[0].0.target).or_insert(Some(state));
        }
        done += 1;
    }
    bundles.retain(|bundle| parents.get(&bundle[0].0.target) == Some(&Some(bundle[0].0.source)));
}

/// For each state, whether nothing leaves it, and it is neither initial nor the end of an accepted word.
pub(super) fn sinks(diagram: &Diagram) -> Vec<bool> {
    let is_final = |output: Option<_>| diagram.shape == Shape::Transducer && output.is_some();
    let mut sinks: Vec<_> = diagram.states.iter().map(|&(accepts, output)| !accepts && !is_final(output)).collect();
    let leaving = diagram.arrows.iter().filter(|arrow| arrow.source != arrow.target).map(|arrow| arrow.source);
    leaving.chain([diagram.initial]).for_each(|state| sinks[state as usize] = false);
    sinks
}

/// For each arrow, how many words take it on the way to a label. In an NFA a word takes all that it can.
pub(super) fn support(diagram: &Diagram, sample: &Sample) -> Vec<usize> {
    let sample = sample.for_model(diagram.inputs);
    let (arrows, symbols) = (&diagram.arrows, diagram.inputs.positions_of(sample.alphabet()));
    let rows: Vec<_> = (0..=diagram.states.len())
        .map(|state| arrows.partition_point(|arrow| (arrow.source as usize) < state))
        .collect();
    let leaving = |state: State, input: Option<Symbol>| {
        let (start, end) = (rows[state as usize], rows[state as usize + 1]);
        (start + arrows[start..end].partition_point(|arrow| arrow.input < input)..end)
            .take_while(move |&arrow| arrows[arrow].input == input)
    };
    let (mut counts, mut last_word) = (vec![0; arrows.len()], vec![usize::MAX; arrows.len()]);
    let (mut last_step, mut step) = (vec![0_usize; diagram.states.len()], 0);
    let (mut current, mut pending) = (Vec::new(), Vec::new());
    for (index, word) in sample.words().enumerate() {
        let Some((length, _)) = word.observations().last() else { continue };
        let mut take = |arrow: usize| {
            counts[arrow] += usize::from(std::mem::replace(&mut last_word[arrow], index) != index);
            arrows[arrow].target
        };
        pending.push(diagram.initial);
        for at in 0..=length {
            step += 1;
            current.clear();
            while let Some(state) = pending.pop() {
                if std::mem::replace(&mut last_step[state as usize], step) != step {
                    current.push(state);
                    pending.extend(leaving(state, None).map(&mut take));
                }
            }
            let Some(input) = word.symbols[..length].get(at).and_then(|&symbol| symbols[symbol as usize]) else {
                break;
            };
            pending.extend(current.iter().flat_map(|&state| leaving(state, Some(input))).map(&mut take));
        }
    }
    counts
}

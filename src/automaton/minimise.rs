//! Minimising an automaton.

use rustc_hash::FxHashMap;

use super::{Automaton, NO_STATE, State};
use crate::sample::{Alphabet, Kind, Label, REJECT, Sample, UNKNOWN};
use crate::{Result, limits};

impl Automaton {
    /// The smallest complete automaton that labels every word as this one does. A missing
    /// transition leads to a sink, and an unknown label counts as a label of its own.
    pub fn minimised(&self) -> Self {
        self.minimised_over(&self.alphabet)
    }

    /// [`Automaton::minimised`], with symbols matched to those of `alphabet` by name.
    pub(crate) fn minimised_over(&self, alphabet: &Alphabet) -> Self {
        self.with_sink(alphabet).hopcroft()
    }

    /// The complete minimal automaton over the sample's alphabet. If the automaton is consistent,
    /// the transitions that no word uses point at existing states, so a sink is left only where a
    /// word falls into it.
    pub(crate) fn complete_minimal(&self, sample: &Sample) -> Result<Self> {
        limits::transitions(self.states + 1, sample.alphabet().len())?;
        let minimal = self.minimised_over(sample.alphabet());
        if self.kind != sample.kind() || !minimal.mistakes(sample).is_empty() {
            return Ok(minimal);
        }
        Ok(minimal.refit(sample).hopcroft().refit(sample))
    }

    /// The same behaviour over `alphabet`, with one more state for every missing transition.
    fn with_sink(&self, alphabet: &Alphabet) -> Self {
        let (mut complete, sink) = (self.over(alphabet), self.states as State);
        complete.transitions.iter_mut().filter(|target| **target == NO_STATE).for_each(|target| *target = sink);
        complete.states += 1;
        complete.transitions.resize(complete.states * alphabet.len(), sink);
        complete.unused.resize(complete.transitions.len(), false);
        match self.kind {
            Kind::Dfa => complete.labels.push(REJECT),
            Kind::Moore => complete.labels.push(UNKNOWN),
            Kind::Mealy => complete.labels.resize(complete.transitions.len(), UNKNOWN),
        }
        complete
    }

    /// Hopcroft's algorithm, for a complete automaton.
    fn hopcroft(&self) -> Self {
        let symbols = self.alphabet.len();
        let mut incoming: Vec<u32> = (0..self.transitions.len() as u32).collect();
        incoming.sort_unstable_by_key(|&cell| self.transitions[cell as usize]);
        let starts: Vec<_> = (0..=self.states)
            .map(|state| incoming.partition_point(|&cell| (self.transitions[cell as usize] as usize) < state))
            .collect();

        let mut partition = Partition::new(self.states);
        let mut by_labels: FxHashMap<&[Label], Vec<State>> = FxHashMap::default();
        (0..self.states as State).for_each(|state| by_labels.entry(self.labels_of(state)).or_default().push(state));
        by_labels.into_values().for_each(|states| partition.split(states));
        // A split gives its smaller half the new number, so each block need be a splitter only once.
        let mut splitter = 1;
        let mut sources = Vec::new();
        while splitter < partition.blocks.len() {
            sources.clear();
            for &state in &partition.members[partition.blocks[splitter].clone()] {
                let cells = &incoming[starts[state as usize]..starts[state as usize + 1]];
                sources.extend(cells.iter().map(|&cell| (cell as usize % symbols, (cell as usize / symbols) as State)));
            }
            sources.sort_unstable();
            sources.chunk_by(|a, b| a.0 == b.0).for_each(|run| partition.split(run.iter().map(|source| source.1)));
            splitter += 1;
        }
        let leader = |state: State| partition.members[partition.blocks[partition.block[state as usize]].start];
        let transitions = self.transitions.iter().map(|&target| leader(target)).collect();
        Automaton { initial: leader(self.initial), transitions, unused: vec![false; self.unused.len()], ..self.clone() }
            .breadth_first()
    }
}

/// A partition that can be refined in time proportional to the set that splits it.
struct Partition {
    /// The states, block by block.
    members: Vec<State>,
    position: Vec<usize>,
    block: Vec<usize>,
    blocks: Vec<std::ops::Range<usize>>,
    /// How many states at the front of each block are in the set being split off.
    marked: Vec<usize>,
}

impl Partition {
    fn new(states: usize) -> Self {
        Partition {
            members: (0..states as State).collect(),
            position: (0..states).collect(),
            block: vec![0; states],
            blocks: std::iter::once(0..states).collect(),
            marked: vec![0],
        }
    }

    /// Separates `states`, which are distinct, from the rest of their blocks.
    fn split(&mut self, states: impl IntoIterator<Item = State>) {
        let mut touched = Vec::new();
        for state in states {
            let (block, position) = (self.block[state as usize], self.position[state as usize]);
            let front = self.blocks[block].start + self.marked[block];
            self.members.swap(position, front);
            self.position.swap(state as usize, self.members[position] as usize);
            touched.extend((self.marked[block] == 0).then_some(block));
            self.marked[block] += 1;
        }
        for block in touched {
            let whole = self.blocks[block].clone();
            let middle = whole.start + std::mem::take(&mut self.marked[block]);
            let mut halves = [whole.start..middle, middle..whole.end];
            halves.sort_by_key(ExactSizeIterator::len);
            let [smaller, larger] = halves;
            if !smaller.is_empty() {
                self.members[smaller.clone()].iter().for_each(|&state| self.block[state as usize] = self.blocks.len());
                self.blocks[block] = larger;
                self.blocks.push(smaller);
                self.marked.push(0);
            }
        }
    }
}

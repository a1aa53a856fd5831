//! A genetic algorithm over partitions of the maximal canonical automaton.
//!
//! That automaton has a root and a chain of states for each positive word. Gene `j` names the block
//! of state `j`, and the quotient, an NFA, accepts every positive word whatever the genes are.
//! Crossover and mutation seldom lose a block without accepting a negative word, so in each generation
//! the fittest also gets a little local search.

use indexmap::IndexSet;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::effort::in_time;
use super::{Algorithm, Effort, Learner, Tabu};
use crate::automaton::{Model, NO_STATE, Nfa, State};
use crate::merging::Merger;
use crate::sample::{ACCEPT, REJECT, Sample, Symbol};
use crate::{Error, Result, Stop, setting};

/// A genetic algorithm. It returns the NFA that accepts fewest negative words, and of those the smallest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Genetic {
    /// Individuals in a generation.
    pub population: usize,
    /// Generations; by default 200, or as many as fit a fixed amount of work.
    pub generations: Option<usize>,
    /// The best individuals that go on unchanged.
    pub survivors: usize,
    /// The chance that a child is a crossover.
    pub crossover_rate: f64,
    /// The chance that a child is mutated.
    pub mutation_rate: f64,
}

impl Default for Genetic {
    fn default() -> Self {
        Genetic { population: 40, generations: None, survivors: 4, crossover_rate: 0.2, mutation_rate: 0.9 }
    }
}

type Genome = Vec<State>;

#[derive(Clone)]
struct Individual {
    /// Negative words accepted, then blocks: less is fitter.
    cost: (usize, usize),
    genes: Genome,
}

/// The maximal canonical automaton.
struct Canonical<'a> {
    sample: &'a Sample,
    /// For each state after the root, the edge into it.
    edges: Vec<(usize, Symbol)>,
    accepting: Vec<usize>,
}

impl<'a> Canonical<'a> {
    /// The automaton, unless it has more than `most_states`.
    fn new(sample: &'a Sample, most_states: usize) -> Option<Self> {
        let (mut words, mut states) = (IndexSet::with_hasher(FxBuildHasher), 1);
        for word in sample.words().filter(|word| word.label() == Some(ACCEPT)) {
            states += if words.insert(word.symbols) { word.symbols.len() } else { 0 };
            if states > most_states {
                return None;
            }
        }
        let mut edges = Vec::with_capacity(states);
        let chain = |word: &[Symbol]| {
            word.iter().fold(0, |state, &symbol| {
                edges.push((state, symbol));
                edges.len()
            })
        };
        let accepting = words.into_iter().map(chain).collect();
        (states <= most_states).then_some(Canonical { sample, edges, accepting })
    }

    /// The NFA of a genome whose blocks are numbered by first occurrence.
    fn quotient(&self, genes: &[State]) -> Nfa {
        let mut accepting = vec![false; blocks(genes)];
        self.accepting.iter().for_each(|&state| accepting[genes[state] as usize] = true);
        // The first edge into each block needs no hashing, and in a large quotient it is mostly the only one.
        let (mut edges, mut others) = (Vec::new(), FxHashSet::default());
        for (&(source, symbol), &target) in self.edges.iter().zip(&genes[1..]) {
            let edge = (genes[source], Some(symbol), target);
            if target as usize > edges.len() {
                edges.push(edge);
            } else {
                others.insert(edge);
            }
        }
        edges.extend(others);
        Nfa::new(self.sample.alphabet().clone(), 0, accepting, edges)
    }

    /// The genome that follows one accepting run of each word through `nfa`, which has at most 64 states.
    fn runs(&self, nfa: &Nfa) -> Genome {
        let steps = |symbol| nfa.edges.iter().filter(move |edge| edge.1 == Some(symbol));
        let mut reached = vec![1_u64 << nfa.initial];
        for &(source, symbol) in &self.edges {
            reached.push(steps(symbol).fold(0, |set, edge| set | (reached[source] >> edge.0 & 1) << edge.2));
        }
        let mut genes = vec![nfa.initial; reached.len()];
        for &last in self.accepting.iter().filter(|&&last| last > 0) {
            let end = (0..nfa.states()).find(|&state| nfa.accepting[state] && reached[last] >> state & 1 == 1);
            let mut at = last;
            genes[at] = end.expect("an accepted word") as State;
            while let (source @ 1.., symbol) = self.edges[at - 1] {
                let edge = steps(symbol).find(|edge| edge.2 == genes[at] && reached[source] >> edge.0 & 1 == 1);
                (genes[source], at) = (edge.expect("a step of the run").0, source);
            }
        }
        genes
    }

    /// The partition that random merges give, each folded and kept only if the sample allows it.
    fn random_merges(&self, merger: &mut Merger, random: &mut Pcg64Mcg, stop: &Stop) -> Genome {
        let start = merger.mark();
        let mut blues = std::collections::VecDeque::new();
        merger.each_blue(0, |blue| blues.push_back(blue));
        while !blues.is_empty() && !stop.is_stopped() {
            let blue = blues.remove(random.random_range(0..blues.len().min(3))).expect("a blue node");
            let (mark, reds) = (merger.mark(), merger.reds().len() as State);
            let mut targets: Vec<_> = (0..reds).collect();
            targets.shuffle(random);
            if targets.into_iter().any(|red| merger.merge(blue, red).is_some()) {
                merger.each_new_blue(mark, |blue| blues.push_back(blue));
            } else {
                merger.promote(blue);
                merger.each_blue(reds, |blue| blues.push_back(blue));
            }
        }
        let mut genes = vec![merger.reds()[0]];
        for &(source, symbol) in &self.edges {
            genes.push(merger.child(genes[source], symbol).expect("a prefix of the sample"));
        }
        merger.undo(start);
        genes
    }
}

/// One more than the highest block.
fn blocks(genes: &[State]) -> usize {
    genes.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Numbers the blocks by first occurrence.
fn relabel(genes: &mut [State]) {
    let mut numbers = vec![NO_STATE; blocks(genes)];
    let mut blocks = 0;
    for gene in genes {
        if numbers[*gene as usize] == NO_STATE {
            numbers[*gene as usize] = blocks;
            blocks += 1;
        }
        *gene = numbers[*gene as usize];
    }
}

/// The head of one parent, and the tail of the other.
fn cross(head: &[State], tail: &[State], cut: usize) -> Genome {
    [&head[..cut], &tail[cut..]].concat()
}

/// Moves one state to another block, which may be a new one; or moves its whole block there.
fn mutate(genes: &mut [State], random: &mut Pcg64Mcg) {
    let blocks = blocks(genes) as State;
    let block = random.random_range(0..=blocks);
    if random.random_bool(0.5) {
        genes[random.random_range(0..genes.len())] = block;
    } else {
        let moved = random.random_range(0..blocks);
        genes.iter_mut().filter(|gene| **gene == moved).for_each(|gene| *gene = block);
    }
}

impl Learner for Genetic {
    fn learn(&self, sample: &Sample, effort: &Effort) -> Result<Model> {
        /// Fold steps for the first generation, and about as much time again for the rest.
        const WORK: u64 = 30_000_000;
        /// The work of the local search in one generation.
        const SEARCH: u64 = 60_000;
        const MOST_GENES: usize = 200_000_000;
        Algorithm::Ga.check(sample)?;
        if self.survivors == 0
            || self.population <= self.survivors
            || ![self.crossover_rate, self.mutation_rate].iter().all(|rate| (0.0..=1.0).contains(rate))
        {
            return Err(Error::Options(
                "ga needs at least 1 survivor, a larger population, and rates from 0 to 1".into(),
            ));
        }
        let stop = effort.start()?;
        let canonical = Canonical::new(sample, (MOST_GENES / self.population).saturating_sub(16)).ok_or_else(|| {
            Error::Limit(format!(
                "ga is limited to {MOST_GENES} genes in a generation: use fewer words, or lower {}",
                setting("population")
            ))
        })?;
        let length = canonical.edges.len() + 1;
        // Two generations of genes, and the canonical automaton with one quotient.
        let bytes = length * (8 * self.population + 64);
        let tree = effort.tree(sample, &stop, |prefixes| prefixes.merger_bytes() + bytes)?;
        let mut walk = Tabu::default().weighted_walk(sample, effort.seed);
        let negatives = sample.only(REJECT);
        let judge = |mut genes: Genome| {
            relabel(&mut genes);
            let nfa = canonical.quotient(&genes);
            let mut accepted = 0;
            for (index, verdict) in nfa.verdicts(&negatives).enumerate() {
                if index % 64 == 63 && stop.is_stopped() {
                    return None;
                }
                accepted += usize::from(verdict == Some(ACCEPT));
            }
            Some(Individual { cost: (accepted, nfa.states()), genes })
        };
        let (mut random, mut merger) = (Pcg64Mcg::seed_from_u64(effort.seed), Merger::new(&tree));
        let mut population = Vec::new();
        in_time(tree.nodes().len(), &stop)?;
        while population.is_empty()
            || (population.len() < self.population && merger.work() < WORK && !stop.is_stopped())
        {
            let mut genes = canonical.random_merges(&mut merger, &mut random, &stop);
            relabel(&mut genes);
            // The merges allowed no negative word.
            population.push(Individual { cost: (0, blocks(&genes)), genes });
        }
        let usual = (WORK as usize / (self.population * (length + tree.capacity()))).min(200);
        for _ in 0..self.generations.unwrap_or(usual) {
            if stop.is_stopped() {
                break;
            }
            population.sort_by_key(|individual| individual.cost);
            let mut next = population[..self.survivors.min(population.len())].to_vec();
            let fewer = next[0].cost.1 - 1;
            // Where one move is much more than its share of the work, it would get nowhere.
            if (1..=Tabu::MOST_STATES).contains(&fewer) && sample.size() < 1 << 20 && walk.footprint(fewer) < 1 << 23 {
                if walk.states() != fewer {
                    walk.begin(fewer, Some(&canonical.quotient(&next[0].genes)));
                }
                if walk.run(walk.work() + SEARCH, &stop) {
                    next.extend(judge(canonical.runs(&walk.nfa())));
                }
            }
            while next.len() < self.population && !stop.is_stopped() {
                // The population is sorted, so the lesser of two positions wins a tournament.
                let [one, other] = [(); 2].map(|()| {
                    &population[random.random_range(0..population.len()).min(random.random_range(0..population.len()))]
                        .genes
                });
                let cut = if random.random_bool(self.crossover_rate) { random.random_range(0..length) } else { length };
                let mut genes = cross(one, other, cut);
                if random.random_bool(self.mutation_rate) {
                    mutate(&mut genes, &mut random);
                }
                next.extend(judge(genes));
            }
            population = next;
        }
        let best = population.iter().min_by_key(|individual| individual.cost).expect("an individual");
        Ok(Model::Nfa(canonical.quotient(&best.genes)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::all_words;

    fn genome(digits: &str) -> Genome {
        digits.bytes().map(|digit| State::from(digit - b'1')).collect()
    }

    #[test]
    fn operators_match_the_worked_values() {
        let sample = Sample::from_strings(["aaaa", "abba", "baa"], []);
        let canonical = Canonical::new(&sample, 12).unwrap();
        assert_eq!(canonical.edges.len() + 1, 12);

        let nfa = canonical.quotient(&genome("112341232253"));
        assert_eq!((nfa.states(), nfa.edges.len()), (5, 9));
        assert_eq!(nfa.accepting, [false, true, true, true, false]);
        let rejected: Vec<_> =
            all_words("ab", 3).into_iter().filter(|word| !nfa.accepts(word.chars().map(String::from))).collect();
        assert_eq!(rejected, ["", "bab", "bbb"]);

        let mut mutant = genome("142341232253");
        relabel(&mut mutant);
        assert_eq!(mutant, genome("123421343354"));
        assert_eq!(canonical.quotient(&mutant).edges.len(), 10);

        let (one, other) = (genome("112341232253"), genome("123123123123"));
        assert_eq!([cross(&one, &other, 4), cross(&other, &one, 4)], [genome("112323123123"), genome("123141232253")]);
    }
}

//! The search: many short runs of ruin and recreate, each begun in one of several ways.

use std::sync::Arc;

use rand::RngExt;

use super::Noise;
use super::chain::{Chain, Climber};
use super::champions::Champion;
use super::classes::regrouped;
use super::drawing::{DataModel, Walk};
use super::hypothesis::Hypothesis;
use super::recreate::Manner;
use super::shared::Shared;
use super::soft::Soft;
use super::start::Start;
use super::trie::Trie;
use crate::Stop;
use crate::heuristics::briefly_explained;

struct Run {
    start: Start,
    chain: Chain,
    /// The work at which it ends, improving or not.
    until: u64,
}

/// One thread's search. Hypotheses with walks and without are two families, searched in turns.
pub(super) struct Search<'a> {
    pub shared: Arc<Shared<'a>>,
    pub climber: Climber,
    /// The work of each family, and of each way to start in it, each part divided by its share at the time.
    families: [f64; 2],
    starts: [[f64; Start::ALL.len()]; 2],
    /// A start from nothing gives up at this many states. Strict ones that do so double it.
    most_states: usize,
    run: Option<Run>,
    /// The search of the thinned sample, and the merit of the last hypothesis that was taken from it.
    scout: Option<Box<Search<'a>>>,
    taken_up: f64,
    /// The merit of the last that was run on the whole sample.
    replayed: f64,
}

impl<'a> Search<'a> {
    pub fn new(shared: Arc<Shared<'a>>, seed: u64, stop: Stop) -> Self {
        let scout = shared.thinned().clone().map(|thinned| Box::new(Search::new(thinned, !seed, stop.clone())));
        let mut climber = Climber::new(shared.trie.clone(), shared.background.clone(), seed, stop);
        for walks in [false, true] {
            let first = climber.one_state(DataModel::richest(&shared.trie, walks));
            shared.champions().enter(&first, 0);
        }
        let most_states = briefly_explained(shared.tree, 1.0).max(300);
        Search {
            shared,
            climber,
            families: [0.0; 2],
            starts: Default::default(),
            most_states,
            run: None,
            scout,
            taken_up: f64::NEG_INFINITY,
            replayed: f64::NEG_INFINITY,
        }
    }

    pub fn work(&self) -> u64 {
        self.climber.work() + self.scout.as_ref().map_or(0, |scout| scout.work())
    }

    /// The work that a run may take at first: enough for a few hundred rounds, or on a large sample a few dozen.
    pub fn least_quota(nodes: usize) -> u64 {
        (300 * nodes).min(6_000_000 + 30 * nodes) as u64
    }

    /// The most work that one run may take. It grows with the search.
    fn quota(&self) -> u64 {
        self.climber.work() / 8 + Self::least_quota(self.shared.trie.prefixes.len())
    }

    /// Whether more work is unlikely to find better: fresh runs keep coming to the leader, or nothing has
    /// changed for long. A leader that makes errors may be hiding states, so it takes more to settle on one.
    pub fn is_settled(&self) -> bool {
        let (champions, nodes) = (self.shared.champions(), self.shared.trie.prefixes.len() as u64);
        let answer = champions.answer();
        let calm = |factor: u64, work: u64| self.work() > factor * champions.improved_at + work;
        let confirmed = champions.confirmations >= 3 && answer.risk < 0.4;
        let wait =
            if answer.hypothesis.errors == 0 { calm(3, (3_000 * nodes).min(20_000_000)) } else { calm(6, 150_000_000) };
        (confirmed && wait) || calm(4, 200_000 * nodes)
    }

    /// Begins a run, or takes one round of the run under way. `found` is shown each new hypothesis.
    pub fn step(&mut self, found: &mut dyn FnMut(&Hypothesis)) {
        if self.scout() {
            return;
        }
        let (before, shared) = (self.work(), self.shared.clone());
        let champions = shared.champions();
        let mut odds = champions.share_of_walks();
        // Both families get a fair trial first.
        let trial = 4.0 * Self::least_quota(shared.trie.prefixes.len()) as f64;
        if 0.0 < odds && odds < 1.0 && self.families.iter().any(|&used| used < trial) {
            odds = 0.5;
        }
        let walks = match &self.run {
            Some(run) => run.chain.data_model == DataModel::Walks,
            None => odds == 1.0 || (odds > 0.0 && self.families[1] < self.families[0]),
        };
        let [leader, rival] = champions.family(walks).map(|champion| champion.map(|best| best.hypothesis.clone()));
        drop(champions);
        let leader = leader.expect("a first hypothesis");
        let mut enter = |hypothesis: &Hypothesis| {
            shared.champions().enter(hypothesis, before);
            found(hypothesis);
        };
        let (start, begun) = match self.run.take() {
            Some(mut run) => {
                self.climber.round(&mut run.chain, &mut enter);
                let (start, is_spent) = (run.start, self.is_spent(&run));
                let sequel = is_spent.then(|| self.sequel(&run)).flatten();
                self.run = Some(run).filter(|_| !is_spent);
                (start, sequel)
            }
            None => {
                let start = self.next_start(&leader);
                (start, self.begin(start, &leader, rival.as_ref().unwrap_or(&leader)))
            }
        };
        if let Some((first, noise)) = begun {
            enter(&first);
            // Few samples are balanced, and finding out has a cost.
            let plain = first.data_model == DataModel::Labels && leader.data_model != DataModel::Balanced;
            let data_model = if plain { DataModel::Labels } else { DataModel::richest(&shared.trie, walks) };
            let chain = self.climber.chain(first, data_model, noise);
            self.run = Some(Run { start, chain, until: self.climber.work() + self.quota() });
        }
        self.climber.other_work += 20;
        // A start that fails at once must not be tried again at once.
        let work = (self.work() - before).max(if self.run.is_none() { self.quota() / 16 } else { 0 }) as f64;
        self.starts[usize::from(walks)][start as usize] += work / start.share(&leader).max(0.02);
        self.families[usize::from(walks)] += work / if walks { odds } else { 1.0 - odds };
    }

    /// The way to start that would be least ahead of its share afterwards.
    fn next_start(&self, leader: &Hypothesis) -> Start {
        let used = self.starts[usize::from(leader.data_model == DataModel::Walks)];
        let finish = |start: Start| match (start, used[start as usize]) {
            (Start::Strict, _) if !self.shared.can_fit => f64::INFINITY,
            (Start::Scouted, _) if self.scouted().is_none() => f64::INFINITY,
            (Start::Strict, 0.0) => 0.0,
            (_, used) => used + self.quota() as f64 / 3.0 / start.share(leader),
        };
        Start::ALL.into_iter().min_by(|&a, &b| finish(a).total_cmp(&finish(b))).expect("a start")
    }

    fn work_on_classes(&mut self, class_of: Vec<u32>) {
        if class_of != self.climber.trie().class_of {
            self.climber.other_work += 3 * self.shared.tree.capacity() as u64;
            self.climber.work_on(&Arc::new(Trie::new(self.shared.tree, &self.shared.left_out, class_of)));
        }
    }

    /// A share of noise for a run that may make errors, mostly near the share that `like` makes.
    fn some_noise(&mut self, like: &Hypothesis) -> f64 {
        let random = &mut self.climber.random;
        match (self.shared.noise, like.noise()) {
            (Noise::Rate(rate), _) if rate > 0.0 => rate,
            (_, 0.0) => 0.01 * random.random::<f64>().powi(2) + 1e-4,
            (_, rate) if rate < 0.3 && like.table.states > 1 => rate * random.random_range(0.3..1.1),
            _ => random.random_range(0.02..0.22),
        }
    }

    /// The first hypothesis of a run, and the run's share of noise.
    fn begin(&mut self, start: Start, leader: &Hypothesis, rival: &Hypothesis) -> Option<(Hypothesis, f64)> {
        let (shared, quota, random) = (self.shared.clone(), self.quota(), &mut self.climber.random);
        let from_rival =
            start == Start::Rival || (start != Start::Leader && start.inherits() && random.random_bool(0.25));
        let other =
            shared.champions().family(leader.data_model != DataModel::Walks)[0].map(|best| best.hypothesis.clone());
        let scouted = self.scouted().filter(|_| start == Start::Scouted);
        self.taken_up = scouted.as_ref().map_or(self.taken_up, |best| best.merit);
        let random = &mut self.climber.random;
        let parent = match start {
            Start::Scouted => &scouted.as_ref()?.hypothesis,
            Start::Converted => other.as_deref().filter(|other| other.table.states > 1)?,
            _ if from_rival => rival,
            _ => leader,
        };
        let strict = random.random_bool(match start {
            _ if !shared.can_fit => 0.0,
            Start::Strict => 1.0,
            Start::Beam | Start::Leader | Start::Rival | Start::Converted | Start::Scouted if parent.errors == 0 => 0.8,
            Start::Beam => 0.3,
            _ => 0.0,
        });
        // Classes that came with errors may allow no consistent automaton.
        let grouped = start.inherits()
            || ((!strict || parent.errors == 0)
                && random.random_bool(if parent.trie.class_of.len() > 14 { 0.85 } else { 0.5 }));
        let data_model = DataModel::richest(&shared.trie, leader.data_model == DataModel::Walks);
        let mut manner = Manner::new(data_model, if strict { 0.0 } else { self.some_noise(parent) }, parent);
        if start == Start::Classes {
            let class_of = shared.usage.guess(&mut self.climber.random);
            self.work_on_classes(class_of);
            manner.noise = self.climber.random.random_range(0.01..0.1);
        } else if start == Start::Scouted {
            self.work_on_classes(parent.trie.class_of.clone());
        } else {
            self.climber.work_on(if grouped { &parent.trie } else { &shared.trie });
        }
        let (trie, Climber { random, stop, other_work, .. }) = (self.climber.trie().clone(), &mut self.climber);
        let first = match start {
            Start::Leader | Start::Rival => Some(parent.clone()),
            Start::Converted | Start::Scouted => self.climber.build(manner.following(&parent.table, f32::INFINITY)),
            Start::Grown | Start::Twinned => {
                let (guide, work) = Soft::grow(&trie, (start == Start::Twinned).then_some(parent), quota, random, stop);
                (*other_work, manner.noise) = (*other_work + work, manner.noise.max(0.002));
                self.climber.build(manner.following(&guide, f32::INFINITY))
            }
            Start::Regrouped => {
                *other_work += shared.trie.prefixes.len() as u64;
                let (class_of, guide) = shared.usage.regroup(parent, &parent.automaton(shared.tree), random);
                self.work_on_classes(class_of);
                self.climber.build(manner.following(&guide, 5.0))
            }
            Start::Beam => {
                // Uneven walks excuse many a wrong merge.
                let evenness = if random.random_bool(0.7) { Walk::EVEN } else { manner.evenness };
                let expected = (parent.table.states.max(30) as f64 * random.random_range(0.5..1.3)) as usize;
                let (beam, most_states) = (Some((quota, expected)), self.most_states.max(manner.most_states));
                self.climber.build(Manner { beam, evenness, most_states, ..manner })
            }
            Start::Strict | Start::Tolerant | Start::Classes => {
                let (caution, heat) = (10.0 * random.random::<f32>().powi(3), random.random());
                let most_states = if start == Start::Classes { 100 } else { self.most_states };
                let first = self.climber.build(Manner { caution, heat, most_states, ..manner });
                self.most_states = self.most_states.saturating_mul(if first.is_none() && strict { 2 } else { 1 });
                first
            }
        };
        Some((first?, manner.noise))
    }

    /// Takes a step on the thinned sample, if it is that search's turn: it gets most of the work while it shows promise.
    fn scout(&mut self) -> bool {
        let Some(scout) = &mut self.scout else { return false };
        let (before, promise) = (scout.work(), scout.shared.champions().leader().risk < 0.2);
        let own = self.climber.work();
        let due = if promise { 2 * own + 50_000_000 } else { own / 16 + 3_000_000 };
        if before > due || self.starts == <[[f64; Start::ALL.len()]; 2]>::default() || scout.is_settled() {
            return false;
        }
        scout.step(&mut |_| {});
        if scout.run.is_none() {
            self.refine();
        }
        true
    }

    /// Gives the thinned sample the words that its leader gets wrong, if that fits all that it has. Rare
    /// behaviour is then learned there, and not by slow rounds on the whole.
    fn refine(&mut self) -> Option<()> {
        let (scout, mut thinned) = (self.scout.as_mut()?, self.shared.thinned());
        let (latest, leader) = (thinned.as_mut()?, scout.shared.champions().leader().clone());
        let is_current = Arc::ptr_eq(latest, &scout.shared);
        if is_current {
            let is_news = std::mem::replace(&mut self.replayed, leader.merit) + 1.0 < leader.merit;
            (is_news && leader.hypothesis.errors == 0 && leader.risk < 0.2).then_some(())?;
            scout.climber.other_work += self.shared.tree.sample().size() as u64;
            *latest = scout.shared.with_counterexamples(&leader.hypothesis)?;
        }
        let mut next = Search::new(latest.clone(), scout.climber.random.random(), scout.climber.stop.clone());
        (next.climber.other_work, next.starts, next.families) = (scout.work(), scout.starts, scout.families);
        let (parent, data_model) = (&*leader.hypothesis, leader.hypothesis.data_model);
        next.work_on_classes(parent.trie.class_of.clone());
        for noise in [1e-4, 0.0] {
            let first =
                next.climber.build(Manner::new(data_model, noise, parent).following(&parent.table, f32::INFINITY));
            first.inspect(|first| latest.champions().enter(first, next.work()));
        }
        (**scout, self.taken_up, self.replayed) = (next, f64::NEG_INFINITY, f64::NEG_INFINITY);
        Some(())
    }

    /// The leader on the thinned sample, if it shows promise and has improved since it was last taken up.
    fn scouted(&self) -> Option<Champion> {
        let best = self.scout.as_ref()?.shared.champions().leader().clone();
        (best.merit > self.taken_up + 1.0 && best.risk < 0.2).then_some(best)
    }

    /// Whether a run has had its share, or has stopped improving. One that leads gets more, and one far behind less.
    fn is_spent(&self, Run { chain, until, .. }: &Run) -> bool {
        let champions = self.shared.champions();
        let lead = champions.family(chain.data_model == DataModel::Walks)[0].map_or(0.0, |leader| leader.merit);
        let (behind, states) = (lead - champions.merit(&chain.best), chain.best.table.states);
        let gaining = behind < 1.0 && chain.stale < states && self.climber.work() < until + 2 * self.quota();
        (self.climber.work() > *until && !gaining)
            || chain.stale > (2 * states + 30) / if behind > 100.0 { 3 } else { 1 }
    }

    /// What follows from a run that has ended: its symbols in better classes, or its errors mended.
    fn sequel(&mut self, Run { start, chain, .. }: &Run) -> Option<(Hypothesis, f64)> {
        let (shared, best, trie) = (self.shared.clone(), &chain.best, &chain.best.trie);
        let mut champions = shared.champions();
        champions.finish(best);
        let leader = champions.family(chain.data_model == DataModel::Walks)[0]?.clone();
        let behind = leader.merit - champions.merit(best);
        let confirms = !start.inherits() && behind < 3.0 && leader.merit == champions.answer().merit;
        champions.confirmations += u32::from(confirms);
        let distrusted = best.table.states > 1 && champions.distrusts(&leader);
        drop(champions);

        let (symbols, rate) = (trie.class_of.len(), best.noise().clamp(0.005, 0.4));
        if trie.width() > 1 && symbols > 2 && (trie.width() < symbols || behind < 3.0) {
            let certainty = ((1.0 - rate) / trie.slip(rate)).ln() as f32;
            let (class_of, work) = shared.usage.reseat(&best.automaton(shared.tree), &trie.class_of, certainty);
            self.climber.other_work += work;
            if class_of != trie.class_of {
                let (class_of, guide) = regrouped(class_of, &best.table, |class| class);
                self.work_on_classes(class_of);
                let noise = chain.noise.max(1e-4);
                let first =
                    self.climber.build(Manner::new(chain.data_model, noise, best).following(&guide, f32::INFINITY));
                if let Some(first) = first.filter(|first| first.score(noise) > best.score(noise) + 0.5) {
                    let noise = if first.errors == 0 { chain.noise } else { noise };
                    return Some((first, noise));
                }
                self.climber.work_on(trie);
            }
        }
        let few = best.errors < 40 && self.climber.random.random_bool(0.5);
        let hopeful = few || leader.hypothesis.errors == 0 || distrusted;
        (best.errors > 0 && hopeful && behind < if distrusted { 10.0 } else { 60.0 } && shared.can_fit)
            .then(|| self.mended(best, chain.data_model))?
    }

    /// A consistent hypothesis that departs from `hypothesis` only where it must, and a share of noise of 0.
    fn mended(&mut self, hypothesis: &Hypothesis, data_model: DataModel) -> Option<(Hypothesis, f64)> {
        let manner = Manner::new(data_model, 0.0, hypothesis);
        let manner = Manner { most_states: manner.most_states + hypothesis.errors.min(200) as usize, ..manner };
        self.climber.work_on(&hypothesis.trie);
        let first = self.climber.build(manner.following(&hypothesis.table, f32::INFINITY)).or_else(|| {
            // The classes may be what is wrong.
            let guide = hypothesis.trie.by_symbol(&hypothesis.table);
            (guide.width > hypothesis.table.width).then(|| self.climber.work_on(&self.shared.trie))?;
            self.climber.build(manner.following(&guide, f32::INFINITY))
        });
        Some((first?, 0.0))
    }
}

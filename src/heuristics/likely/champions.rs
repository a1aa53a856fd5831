//! The best hypotheses so far, and which of them leads.

use std::sync::Arc;

use super::Noise;
use super::drawing::DataModel;
use super::hypothesis::Hypothesis;

/// The best hypothesis of its sort.
#[derive(Clone)]
pub(super) struct Champion {
    pub hypothesis: Arc<Hypothesis>,
    /// Its log posterior, with the noise that suits it best.
    pub merit: f64,
    /// See [`Hypothesis::risk`].
    pub risk: f64,
}

/// One champion for each sort: with walks or without, and with errors or without.
pub(super) struct Champions {
    noise: Noise,
    best: [[Option<Champion>; 2]; 2],
    /// The best that runs have ended with, the better first.
    finalists: Vec<(Arc<Hypothesis>, f64)>,
    /// The work of the thread that last improved much on the leader, at that moment.
    pub improved_at: u64,
    /// How many runs from nothing have since come as far.
    pub confirmations: u32,
}

impl Champions {
    /// The log odds against a sample having wrong labels at all, the least share that it then usually
    /// has, and the log odds against less. Without them a rare behaviour would pass for a slip.
    const SCEPTICISM: f64 = 22.0;
    const LEAST_NOISE: f64 = 0.003;
    const RARER: f64 = 10.0;
    const FINALISTS: usize = 12;

    pub fn new(noise: Noise) -> Self {
        Champions { noise, best: Default::default(), finalists: Vec::new(), improved_at: 0, confirmations: 0 }
    }

    pub fn merit(&self, hypothesis: &Hypothesis) -> f64 {
        match self.noise {
            Noise::Rate(rate) if rate > 0.0 => hypothesis.score(rate),
            _ if hypothesis.errors == 0 => hypothesis.score(0.0),
            _ => {
                let usual = hypothesis.score(hypothesis.noise().max(Self::LEAST_NOISE));
                usual.max(hypothesis.score(hypothesis.noise()) - Self::RARER) - Self::SCEPTICISM
            }
        }
    }

    /// Keeps a hypothesis if it is the best of its sort. `work` is its finder's so far.
    pub fn enter(&mut self, hypothesis: &Hypothesis, work: u64) {
        let (merit, walks) = (self.merit(hypothesis), hypothesis.data_model == DataModel::Walks);
        let place = &mut self.best[usize::from(walks)][usize::from(hypothesis.errors > 0)];
        let gain = place.as_ref().map_or(f64::INFINITY, |best| merit - best.merit);
        if gain > 0.0 {
            *place = Some(Champion { hypothesis: Arc::new(hypothesis.clone()), merit, risk: hypothesis.risk() });
            if gain > 1.0 && [self.leader().merit, self.answer().merit].contains(&merit) {
                (self.improved_at, self.confirmations) = (work, 0);
            }
        }
    }

    /// Notes what a run has ended with.
    pub fn finish(&mut self, hypothesis: &Hypothesis) {
        let merit = self.merit(hypothesis);
        let place = self.finalists.partition_point(|other| other.1 > merit);
        if place < Self::FINALISTS && self.finalists.iter().all(|other| other.0.table != hypothesis.table) {
            self.finalists.insert(place, (Arc::new(hypothesis.clone()), merit));
            self.finalists.truncate(Self::FINALISTS);
        }
    }

    /// The champions and finalists that make no more errors than the answer, and how far each is behind it.
    pub fn runners_up(&self) -> impl Iterator<Item = (&Hypothesis, f64)> {
        let champions = self.best.iter().flatten().flatten().map(|best| (&*best.hypothesis, best.merit));
        let all = champions.chain(self.finalists.iter().map(|(other, merit)| (&**other, *merit)));
        let answer = self.answer();
        all.filter(|other| other.0.errors <= answer.hypothesis.errors)
            .map(|(other, merit)| (other, (answer.merit - merit).max(0.0)))
    }

    /// The champions with walks or without, the better first.
    pub fn family(&self, walks: bool) -> [Option<&Champion>; 2] {
        let [one, other] = self.best[usize::from(walks)].each_ref().map(Option::as_ref);
        if one.map(|one| one.merit) >= other.map(|other| other.merit) { [one, other] } else { [other, one] }
    }

    /// Walks must both explain the sample better and promise fewer errors, since they can also
    /// explain patterns in the words that have nothing to do with the labels.
    fn better([plain, walks]: [Option<&Champion>; 2]) -> Option<&Champion> {
        match (plain, walks) {
            (Some(plain), Some(walks)) if walks.merit > plain.merit && walks.risk < plain.risk.min(0.5) => Some(walks),
            _ => plain.or(walks),
        }
    }

    pub fn leader(&self) -> &Champion {
        Self::better([false, true].map(|walks| self.family(walks)[0])).expect("a first hypothesis")
    }

    /// Whether a champion overrules labels that it may not, or with no pattern to show for it, or
    /// mostly in a few places.
    pub fn distrusts(&self, Champion { hypothesis, risk, .. }: &Champion) -> bool {
        let aimless = hypothesis.table.states == 1 || *risk > 0.5;
        hypothesis.errors > 0
            && match self.noise {
                Noise::Rate(rate) => rate == 0.0,
                Noise::Auto => aimless || 2.0 * hypothesis.scattered_noise() < hypothesis.noise(),
            }
    }

    /// The leader, or if its errors are not to be believed, the best consistent hypothesis.
    pub fn answer(&self) -> &Champion {
        let consistent = Self::better(self.best.each_ref().map(|family| family[0].as_ref()));
        consistent.filter(|_| self.distrusts(self.leader())).unwrap_or(self.leader())
    }

    /// The share of the work that walks deserve.
    pub fn share_of_walks(&self) -> f64 {
        let [Some(plain), Some(walks)] = [false, true].map(|walks| self.family(walks)[0]) else {
            return f64::from(self.family(true)[0].is_some());
        };
        let behind = plain.merit - walks.merit;
        let hope = if behind < 0.0 { 1.0 } else { 0.3 / (1.0 + behind / 100.0) };
        let odds = hope * (plain.risk.min(0.5) / (walks.risk + 1e-3)).powi(2);
        (odds / (1.0 + odds)).clamp(0.02, if behind < 0.0 { 0.97 } else { 0.5 })
    }
}

//! Searches from below, shared between threads, and short searches from above.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::domains::MOST_STATES;
use super::search::{Anchoring, Pause, Search, Step};
use super::shared::Shared;
use crate::exact::task::{Report, Task};
use crate::proof::Refutation;
use crate::{Result, runner};

pub(super) const DESCENT: &str = "descent";

/// The searches of one size. It is refuted when all that were ever made are exhausted.
struct Round<'a> {
    states: usize,
    waiting: Vec<Search<'a>>,
    running: usize,
    /// By number, the transcript of each search.
    transcripts: Vec<Vec<Step>>,
    /// The work of this turn.
    work: u64,
    found: bool,
}

/// Refutes one size after another.
pub(super) struct Rounds<'a> {
    shared: &'a Shared<'a>,
    anchoring: Anchoring,
    round: Option<Round<'a>>,
}

impl<'a> Rounds<'a> {
    pub fn new(shared: &'a Shared<'a>, anchoring: Anchoring) -> Self {
        Rounds { shared, anchoring, round: None }
    }
}

impl Task for Rounds<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let (shared @ &Shared { ledger, options, tuning, memory, .. }, name) = (self.shared, self.anchoring.name());
        let (graph, sizes) = (shared.graph()?, shared.sizes().filter(|sizes| sizes.0 <= MOST_STATES));
        let Some((graph, (states, _))) = graph.zip(sizes) else { return Ok(Report::Retired) };
        let round = self.round.take().filter(|round| round.states == states).unwrap_or_else(|| {
            let waiting = vec![Search::new(graph, self.anchoring, states, options.certificate)];
            Round { states, waiting, running: 0, transcripts: vec![Vec::new()], work: 0, found: false }
        });
        let (threads, stride) = (options.effort.threads(), 8 * tuning.stride);
        // A thread is not worth starting for a short turn.
        let threads = if tuning.always_shares { threads } else { threads.min(1 + (allowance / stride / 8) as usize) };
        let allowance = allowance * threads as u64;
        let round = Mutex::new(Round { work: 0, ..round });
        let lock = || -> MutexGuard<Round> { round.lock().expect("no thread has panicked") };
        let (stop, shares) = (&ledger.stop.child(), threads > 1 || tuning.always_shares);
        let work = |_| {
            let (mut held, mut room) = (None::<Search>, memory.reservation());
            loop {
                let mut round = lock();
                let is_done = round.waiting.is_empty() && round.running == 0;
                if is_done || round.found || round.work >= allowance || stop.is_stopped() {
                    round.running -= usize::from(held.is_some());
                    round.waiting.extend(held);
                    return Ok(());
                }
                let Some(mut search) = held.take().or_else(|| round.waiting.pop().inspect(|_| round.running += 1))
                else {
                    drop(round);
                    std::thread::sleep(Duration::from_micros(100));
                    continue;
                };
                if shares
                    && round.waiting.is_empty()
                    && let Some(given) = search.donate(round.transcripts.len() as u32)
                {
                    round.transcripts.push(Vec::new());
                    round.waiting.push(given);
                }
                drop(round);
                let pause = search.run(stride)?;
                room.grow_to(search.bytes())?;
                let mut round = lock();
                round.work += search.take_work() + 1;
                match pause {
                    Pause::Tired => held = Some(search),
                    Pause::Exhausted => {
                        round.transcripts[search.number as usize] = search.transcript.unwrap_or_default();
                        round.running -= 1;
                    }
                    Pause::Found(automaton) => {
                        round.found = true;
                        ledger.offer(*automaton, name)?;
                    }
                }
            }
        };
        runner::run(threads, stop, work, work)?;
        let round = round.into_inner().expect("no thread has panicked");
        let work = round.work;
        if !round.found && round.waiting.is_empty() {
            let anchors = self.anchoring.anchors(graph).to_vec();
            shared
                .refute(states, name, || Some(Refutation::Placements { anchors, steps: join(&round.transcripts) }))?;
        } else if !round.found {
            self.round = Some(round);
        }
        Ok(Report::Worked(work))
    }

    fn outlay(&self) -> u64 {
        self.shared.graph_outlay()
    }
}

/// The transcripts as one, in the numbers that a certificate holds.
fn join(transcripts: &[Vec<Step>]) -> Vec<u32> {
    let (mut numbers, mut open) = (Vec::new(), vec![transcripts[0].iter()]);
    while let Some(steps) = open.last_mut() {
        match steps.next() {
            Some(&Step::Split(variable, state)) => numbers.extend([variable + 1, state.into()]),
            Some(Step::Failure) => numbers.push(0),
            Some(&Step::Given(number)) => open.push(transcripts[number as usize].iter()),
            None => drop(open.pop()),
        }
    }
    numbers
}

/// Looks for an automaton just below the best, where there is still room for a wrong choice or two.
/// It restarts after the lengths of Luby's sequence.
pub(super) struct Descent<'a> {
    shared: &'a Shared<'a>,
    random: Pcg64Mcg,
    /// The size, its search, and the work that is left to it.
    attempt: Option<(usize, Search<'a>, u64)>,
    luby: (u64, u64),
}

impl<'a> Descent<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        Descent { shared, random: Pcg64Mcg::seed_from_u64(shared.options.effort.seed), attempt: None, luby: (1, 1) }
    }
}

impl Task for Descent<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let shared @ &Shared { ledger, product, memory, .. } = self.shared;
        let (graph, sizes) = (shared.graph()?, shared.sizes().filter(|sizes| sizes.0 <= MOST_STATES));
        let Some((graph, (_, ceiling))) = graph.zip(sizes) else { return Ok(Report::Retired) };
        let states = ceiling.min(MOST_STATES);
        let (_, mut search, left) = self.attempt.take().filter(|attempt| attempt.0 == states).unwrap_or_else(|| {
            let (count, length) = self.luby;
            self.luby = if count & count.wrapping_neg() == length { (count + 1, 1) } else { (count, 2 * length) };
            let mut search = Search::new(graph, Anchoring::Root, states, false);
            search.shuffle(&mut self.random);
            // A few times what it takes to decide each transition once.
            (states, search, length * (8 * states * product.symbols() * (product.states() + 100)) as u64)
        });
        let pause = search.run(allowance.min(left))?;
        let work = search.take_work();
        memory.reserve(search.bytes())?;
        match pause {
            Pause::Tired => self.attempt = (work < left).then(|| (states, search, left - work)),
            Pause::Found(automaton) => ledger.offer(*automaton, DESCENT)?,
            // With no transcript, the bound is left to a search that has one.
            Pause::Exhausted if shared.options.certificate => return Ok(Report::Retired),
            Pause::Exhausted => ledger.refute(states, DESCENT)?,
        }
        Ok(Report::Worked(work))
    }

    fn outlay(&self) -> u64 {
        self.shared.graph_outlay()
    }
}

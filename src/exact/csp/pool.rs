//! Sharing the rounds of the search between threads, as cubes.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::rounds::{Round, Rounds};
use super::search::{Pause, Search};
use crate::exact::memory::Reservation;
use crate::exact::task::{Context, Report, Task};
use crate::proof::{Decision, Transcript, Tree};
use crate::{Error, Result};

pub(in crate::exact) const NAME: &str = "csp";

/// The cubes of the current round. A round ends when all that were ever made are exhausted.
pub(in crate::exact) struct Pool<'a> {
    context: Context<'a>,
    /// The cube that every round is confined to: empty for a whole problem.
    within: &'a [Decision],
    state: Mutex<State<'a>>,
    changed: Condvar,
    /// Counts rounds, so that a thread can tell that its cube is from one that is over.
    epoch: AtomicU64,
    round_work: AtomicU64,
    /// Whether a thread is short of work.
    hungry: AtomicBool,
}

struct State<'a> {
    rounds: Rounds<'a>,
    round: Option<Round>,
    waiting: Vec<(u32, Vec<Decision>)>,
    unfinished: usize,
    /// By number, the transcript of each cube of the round.
    transcripts: Vec<Transcript>,
    /// The largest size refuted, with the transcripts of its cubes.
    refutation: Option<(usize, Vec<Transcript>)>,
}

impl<'a> Pool<'a> {
    pub fn new(context: Context<'a>, within: &'a [Decision]) -> Self {
        let state = State {
            rounds: Rounds::new(context.profile, context.plan.looks_ahead),
            round: None,
            waiting: Vec::new(),
            unfinished: 0,
            transcripts: Vec::new(),
            refutation: None,
        };
        Pool {
            context,
            within,
            state: Mutex::new(state),
            changed: Condvar::new(),
            epoch: AtomicU64::new(0),
            round_work: AtomicU64::new(0),
            hungry: AtomicBool::new(false),
        }
    }

    /// A thread's part in the search.
    pub fn worker(&'a self) -> impl Task + 'a {
        Worker { pool: self, search: None, held: None, epoch: 0, memory: self.context.memory.reservation() }
    }

    /// The largest size refuted and its refutation tree, if the pool was recording.
    pub fn refutation(&self) -> Option<(usize, Tree)> {
        let (states, transcripts) = self.lock().refutation.take()?;
        Some((states, Transcript::join(&transcripts, self.context.tree)))
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("no thread has panicked")
    }

    /// Takes a cube, starting a round if none is on. Waits a moment if all are taken.
    fn take(&self) -> Option<Held> {
        let mut state = self.lock();
        if state.round.is_some() && state.waiting.is_empty() {
            self.hungry.store(true, Relaxed);
            state = self.changed.wait_timeout(state, Duration::from_micros(300)).expect("no thread has panicked").0;
        }
        if state.round.is_none() {
            state.round = Some(state.rounds.next(self.context.goal()?));
            tracing::debug!(round = ?state.round);
            state.waiting = vec![(0, self.within.to_vec())];
            state.unfinished = 1;
            state.transcripts = vec![Transcript::default()];
            self.round_work.store(0, Relaxed);
        }
        let (number, cube) = state.waiting.pop()?;
        Some(Held { epoch: self.epoch.load(Relaxed), round: state.round?, number, cube })
    }

    /// Locks the pool, unless the round of `held` is over.
    fn current(&self, held: &Held) -> Option<MutexGuard<'_, State<'a>>> {
        Some(self.lock()).filter(|_| self.epoch.load(Relaxed) == held.epoch)
    }

    fn end_round(&self, state: &mut State) {
        state.round = None;
        self.epoch.fetch_add(1, Relaxed);
        self.changed.notify_all();
    }

    /// Ends the round of `held` with no conclusion.
    fn abandon(&self, held: &Held) {
        if let Some(mut state) = self.current(held) {
            self.end_round(&mut state);
        }
    }

    fn overran(&self, held: &Held) {
        let structured = self.context.is_structured();
        if let Some(mut state) = self.current(held) {
            state.rounds.overran(structured, held.round);
            self.end_round(&mut state);
        }
    }

    fn feed(&self, held: &Held, search: &mut Search) {
        let Some(mut state) = self.current(held) else { return };
        let number = state.transcripts.len() as u32;
        if let Some(cube) = search.donate(number) {
            state.transcripts.push(Transcript::default());
            state.waiting.push((number, cube));
            state.unfinished += 1;
            self.hungry.store(false, Relaxed);
            self.changed.notify_all();
        }
    }

    fn exhausted(&self, held: &Held, transcript: Option<Transcript>) -> Result<()> {
        let Some(mut state) = self.current(held) else { return Ok(()) };
        state.transcripts[held.number as usize] = transcript.unwrap_or_default();
        state.unfinished -= 1;
        if state.unfinished == 0 {
            let round = held.round;
            state.rounds.refuted(round, self.round_work.load(Relaxed).max(1));
            if !round.is_race {
                if self.context.plan.records {
                    state.refutation = Some((round.states, std::mem::take(&mut state.transcripts)));
                }
                self.context.ledger.refute(round.states, NAME)?;
            }
            self.end_round(&mut state);
        }
        Ok(())
    }
}

/// A cube that a thread is working on.
struct Held {
    epoch: u64,
    round: Round,
    number: u32,
    cube: Vec<Decision>,
}

struct Worker<'a> {
    pool: &'a Pool<'a>,
    search: Option<Search<'a>>,
    held: Option<Held>,
    /// The round of the last cube that it held.
    epoch: u64,
    memory: Reservation<'a>,
}

impl Worker<'_> {
    /// Works on a cube for one stride. Returns false if there is none to be had.
    fn stride(&mut self) -> Result<bool> {
        let (pool, context) = (self.pool, self.pool.context);
        let fresh = self.held.as_ref().is_none_or(|held| held.epoch != pool.epoch.load(Relaxed));
        if fresh {
            self.held = pool.take();
        }
        let Some(held) = &self.held else { return Ok(false) };
        let recorded =
            self.search.as_ref().and_then(|search| search.transcript.as_ref()).map_or(0, Transcript::footprint);
        let Round { states, strategy, .. } = held.round;
        let needed = Search::footprint(context.profile, states, strategy).saturating_add(recorded);
        if let Err(error) = self.memory.grow_to(needed) {
            // Without this cube the round cannot end, so the other threads start it afresh.
            pool.abandon(held);
            return Err(error);
        }
        let search = self.search.get_or_insert_with(|| Search::new(context.profile, states, strategy));
        let before = search.work();
        if std::mem::replace(&mut self.epoch, held.epoch) != held.epoch && held.round.is_race {
            // Else each strategy would gain or suffer from those that ran before it.
            search.hypothesis.forgive();
        }
        if fresh {
            search.transcript = (context.plan.records && !held.round.is_race).then(Transcript::default);
            if !search.start(&held.cube, states, strategy) {
                return Err(Error::input("the cube does not fit the sample"));
            }
        }
        let pause = search.run(before + context.profile.tuning.stride);
        let work = search.work() - before;
        let round_work = pool.round_work.fetch_add(work, Relaxed) + work;
        if pause == Pause::Exhausted {
            pool.exhausted(held, search.transcript.take())?;
            self.held = None;
            return Ok(true);
        }
        if pause == Pause::Found {
            context.ledger.offer(search.hypothesis.automaton()?, NAME)?;
        }
        let wanted = held.round.is_race
            || context.goal().is_some_and(|goal| (goal.floor..=goal.ceiling).contains(&held.round.states));
        if round_work > held.round.limit && pause != Pause::Found {
            pool.overran(held);
        } else if !wanted || pause == Pause::Found {
            pool.abandon(held);
        } else if pool.hungry.load(Relaxed) || context.profile.tuning.always_shares {
            pool.feed(held, search);
        }
        Ok(true)
    }

    fn work(&self) -> u64 {
        self.search.as_ref().map_or(0, Search::work)
    }
}

impl Task for Worker<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let before = self.work();
        while self.work() - before < allowance && !self.pool.context.ledger.is_over() {
            if !self.stride()? {
                return Ok(Report::Worked((self.work() - before).max(self.pool.context.profile.tuning.stride)));
            }
        }
        Ok(Report::Worked(self.work() - before))
    }
}

//! Variables with small domains, and the trail of what each has lost and why.

/// A variable, by order of creation.
pub(super) type Var = u32;

/// Some of the values from 0 to 63.
pub(super) type Values = u64;

/// "The variable has one of these values". It is false once it has lost them all.
pub(super) type Literal = (Var, Values);

/// Why values were lost. The numbers are those of clauses and of element constraints.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Decision,
    Clause(u32),
    /// The element's index lost them, since those entries share nothing with its value.
    Index(u32),
    /// The element's value lost them, since no entry that it may be has them.
    Value(u32),
    /// An entry lost them, since it is the element's value.
    Entry(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Loss {
    pub var: Var,
    /// The position of the same variable's loss before this one. It is past the end if there is none.
    earlier: u32,
    pub values: Values,
    pub reason: Reason,
    pub level: u32,
}

/// The variable that has lost its last value.
pub(super) struct Conflict(pub Var);

#[derive(Default)]
pub(super) struct Store {
    pub domains: Vec<Values>,
    /// The domains before any decision.
    pub given: Vec<Values>,
    /// The losses since the first decision, and the reasons for those before it.
    pub trail: Vec<Loss>,
    pub facts: Vec<Reason>,
    /// The length of the trail at each decision.
    pub levels: Vec<usize>,
    latest: Vec<u32>,
    /// The variables whose losses are yet to be propagated.
    queue: std::collections::VecDeque<Var>,
    queued: Vec<bool>,
}

impl Store {
    pub fn variable(&mut self, domain: Values) -> Var {
        self.domains.push(domain);
        self.given.push(domain);
        self.latest.push(u32::MAX);
        self.queued.push(false);
        self.domains.len() as Var - 1
    }

    #[inline(always)]
    pub fn domain(&self, var: Var) -> Values {
        self.domains[var as usize]
    }

    /// Makes a literal true.
    #[inline(always)]
    pub fn keep(&mut self, (var, kept): Literal, reason: Reason) -> Result<(), Conflict> {
        let values = self.domain(var) & !kept;
        if values == 0 {
            return Ok(());
        }
        self.domains[var as usize] &= kept;
        if self.levels.is_empty() {
            self.given[var as usize] &= kept;
            self.facts.push(reason);
        } else {
            let earlier = std::mem::replace(&mut self.latest[var as usize], self.trail.len() as u32);
            self.trail.push(Loss { var, earlier, values, reason, level: self.levels.len() as u32 });
        }
        self.wake(var);
        if self.domain(var) == 0 { Err(Conflict(var)) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn wake(&mut self, var: Var) {
        if !std::mem::replace(&mut self.queued[var as usize], true) {
            self.queue.push_back(var);
        }
    }

    #[inline(always)]
    pub fn next_changed(&mut self) -> Option<Var> {
        self.queue.pop_front().inspect(|&var| self.queued[var as usize] = false)
    }

    /// The losses of a variable, latest first, with their positions on the trail.
    #[inline(always)]
    pub fn losses(&self, var: Var) -> impl Iterator<Item = (usize, &Loss)> {
        let at = |position: u32| Some((position as usize, self.trail.get(position as usize)?));
        std::iter::successors(at(self.latest[var as usize]), move |(_, loss)| at(loss.earlier))
    }

    /// The domain just before the loss at `position`.
    #[inline(always)]
    pub fn domain_before(&self, var: Var, position: usize) -> Values {
        self.losses(var).take_while(|loss| loss.0 >= position).fold(self.domain(var), |all, loss| all | loss.1.values)
    }

    /// The level at which a false literal became so.
    pub fn level(&self, (var, values): Literal) -> u32 {
        self.losses(var).find(|loss| loss.1.values & values != 0).map_or(0, |loss| loss.1.level)
    }

    /// Takes back all but the first `level` decisions.
    pub fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.levels.get(level) else { return };
        for loss in self.trail.drain(start..).rev() {
            self.domains[loss.var as usize] |= loss.values;
            self.latest[loss.var as usize] = loss.earlier;
        }
        self.levels.truncate(level);
        while self.next_changed().is_some() {}
    }
}

//! One refutation in pieces, for any scheduler to run.

use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, Progress};
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::profile::Profile;
use super::sizes::{Goal, Sizes};
use super::solution::{Solution, Status};
use super::task::Context;
use super::tuning::Tuning;
use super::{csp, portfolio, solve};
use crate::automaton::Automaton;
use crate::colouring::Problem;
use crate::proof::{Certificate, Decision, Tree, cover};
use crate::sample::{ErrorBudget, Sample};
use crate::{Error, Result, Stop};

const FORMAT: u32 = 1;

/// The automata of at most some size that make some first decisions: a piece of one search.
///
/// It is plain data, to be stored or sent as JSON. It names its sample by a fingerprint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cube {
    format: u32,
    sample: String,
    states: usize,
    max_errors: usize,
    decisions: Vec<Decision>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    certified: bool,
}

/// What the search of a cube came to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "verdict", content = "automaton")]
pub enum Verdict {
    /// No automaton in the cube is consistent.
    Refuted,
    /// This one is.
    Found(Box<Automaton>),
    /// The search was stopped first.
    Unknown,
}

/// A cube with its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CubeResult {
    /// The cube that was searched.
    pub cube: Cube,
    /// What came of it.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The time that it took.
    pub seconds: f64,
    /// The refutation of a certified cube.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    proof: Option<Tree>,
}

impl Cube {
    /// The whole search for an automaton of at most `states` states.
    pub fn whole(sample: &Sample, states: usize, max_errors: ErrorBudget) -> Result<Self> {
        if states == 0 {
            return Err(Error::Options("an automaton has at least 1 state".into()));
        }
        Ok(Cube {
            format: FORMAT,
            sample: sample.fingerprint(),
            states,
            max_errors: max_errors.allowed(sample),
            decisions: Vec::new(),
            certified: false,
        })
    }

    /// The same cube, whose refutation is to come with a proof, as are those of the cubes that it is cut into.
    /// [`join`] checks the proofs, and makes one certificate of them.
    #[must_use]
    pub fn certified(self) -> Self {
        Cube { certified: true, ..self }
    }

    /// The problem, if this is a cube of `sample`.
    fn problem<'a>(&self, sample: &'a Sample) -> Result<Problem<'a>> {
        if self.format != FORMAT {
            return Err(Error::input(format!("this version reads cube format {FORMAT}, not {}", self.format)));
        }
        if self.sample != sample.fingerprint() || self.states == 0 {
            return Err(Error::input("the cube was cut from another sample"));
        }
        Ok(Problem::new(sample, ErrorBudget::Count(self.max_errors)))
    }
}

/// Cuts a cube into about `parts` cubes that together cover it, the hardest first. A cube with too
/// few branches gives fewer, and one with none comes back whole.
///
/// ```
/// use mindfa::{Cube, Options, Sample};
///
/// let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
/// let cubes = mindfa::split(&sample, &Cube::whole(&sample, 2, Default::default())?, 4)?;
/// let results: Result<Vec<_>, _> = cubes.iter().map(|cube| mindfa::solve_cube(&sample, cube, &Options::default())).collect();
/// assert_eq!(mindfa::join(&sample, &results?, None)?.lower_bound, 3);
/// # Ok::<(), mindfa::Error>(())
/// ```
pub fn split(sample: &Sample, cube: &Cube, parts: usize) -> Result<Vec<Cube>> {
    const MOST_PARTS: usize = 1_000_000;
    if parts > MOST_PARTS {
        return Err(Error::Limit(format!("{parts} cubes pass the limit of {MOST_PARTS}")));
    }
    let tree = cube.problem(sample)?.tree()?;
    let parts =
        csp::split(&Profile::new(&tree, &Tuning::USUAL), cube.states.min(tree.capacity()), &cube.decisions, parts)?;
    Ok(parts.into_iter().map(|decisions| Cube { decisions, sample: cube.sample.clone(), ..*cube }).collect())
}

/// Searches one cube with the CSP engine. Of `options`, only the effort and the memory limit count.
pub fn solve_cube(sample: &Sample, cube: &Cube, options: &Options) -> Result<CubeResult> {
    let (problem, progress) = (cube.problem(sample)?, Progress::default());
    let (tree, memory) = (&problem.tree()?, &Memory::new(options.memory_limit));
    let (profile, plan) = (&Profile::new(tree, &Tuning::USUAL), &Plan { records: cube.certified, ..Plan::for_cube() });
    let states = cube.states.min(profile.states);
    let ledger = &Ledger::new(problem, states, Some(states), &progress, &options.effort.start()?);
    let refutation = portfolio::run(Context { tree, profile, plan, options, ledger, memory }, &cube.decisions)?;
    let solution = progress.solution();
    let verdict = match solution.automaton {
        Some(automaton) => Verdict::Found(Box::new(automaton)),
        // No folding has more states than the tree, so this refutes the cube's own size too.
        None if solution.status == Status::Infeasible => Verdict::Refuted,
        None => Verdict::Unknown,
    };
    let proof = refutation.filter(|_| verdict == Verdict::Refuted).map(|refutation| refutation.1);
    Ok(CubeResult { cube: cube.clone(), verdict, seconds: solution.seconds, proof })
}

/// Concludes from the results of the cubes of one search, and from an automaton known before.
///
/// The lower bound rises only if the refuted cubes cover every automaton of that size, which is
/// checked against the sample itself. Results that repeat, or that are for another sample, size or
/// budget, are an error. If the cubes are [certified](Cube::certified), their proofs are checked, and the
/// solution has a certificate. Otherwise the verdicts are taken on trust.
pub fn join(sample: &Sample, results: &[CubeResult], known: Option<&Automaton>) -> Result<Solution> {
    conclude(sample, results, known.map(|known| (known, "model")), None)
}

/// [`join`], or with a lower bound that is already proved, a step of a search that goes on to larger sizes.
fn conclude(
    sample: &Sample,
    results: &[CubeResult],
    known: Option<(&Automaton, &'static str)>,
    lower_bound: Option<usize>,
) -> Result<Solution> {
    let first = &results.first().ok_or_else(|| Error::input("there is no cube result to join"))?.cube;
    let problem = first.problem(sample)?;
    // A sample that contradicts itself is refused, as in any search.
    problem.tree()?;
    let mut refuted = Vec::new();
    let mut automata: Vec<_> = known.into_iter().collect();
    for CubeResult { cube, verdict, proof, .. } in results {
        if (cube.format, &cube.sample, cube.states, cube.max_errors)
            != (first.format, &first.sample, first.states, first.max_errors)
        {
            return Err(Error::input("the results are not all for one sample, size and error budget"));
        }
        match verdict {
            Verdict::Refuted => refuted.push((&cube.decisions[..], proof.as_ref())),
            Verdict::Found(automaton) => automata.push((automaton, csp::NAME)),
            Verdict::Unknown => {}
        }
    }
    refuted.sort_unstable_by_key(|cube| cube.0);
    if refuted.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::input("one cube has two results: a repeated result may stand in place of a missing one"));
    }
    let certified = results.iter().any(|result| result.cube.certified);
    if certified && refuted.iter().any(|cube| cube.1.is_none()) {
        return Err(Error::input(
            "some cubes are certified, but a result has no proof: run it again from a certified cube",
        ));
    }
    let (progress, max_states) =
        (Progress::default(), (automata.is_empty() && lower_bound.is_none()).then_some(first.states));
    let ledger = Ledger::new(problem, 1, max_states, &progress, &Stop::new());
    for (automaton, source) in automata {
        if !problem.is_solved_by(automaton) {
            return Err(Error::input("an automaton to be joined does not fit the sample"));
        }
        ledger.offer(automaton.complete_minimal(sample)?, source)?;
    }
    ledger.refute(lower_bound.unwrap_or(1) - 1, "earlier")?;
    let upper = ledger.upper();
    let mut certificate = None;
    let covered = match cover(sample.alphabet().len(), &refuted) {
        Ok(tree) if certified => {
            let joined = Certificate::from_tree(problem, first.states.saturating_add(1), tree);
            let checked = joined.verify(sample).map(drop).map_err(|error| error.to_string());
            certificate = checked.is_ok().then_some(joined);
            checked
        }
        Ok(tree) => tree.check_trusting(sample, first.states, problem.max_errors)?,
        Err(gap) => Err(gap),
    };
    match covered {
        Ok(()) if upper <= first.states => {
            return Err(Error::input(format!("every cube is said to be refuted, yet {upper} states are enough")));
        }
        Ok(()) => ledger.refute(first.states, csp::NAME)?,
        Err(_) if upper <= first.states => {}
        Err(gap) => ledger.warn(format!("the refuted cubes do not cover the search: {gap}")),
    }
    Ok(Solution { seconds: results.iter().map(|result| result.seconds).sum(), certificate, ..progress.solution() })
}

/// Leads a search whose cubes run elsewhere: it says which size to search next, and keeps the bounds.
///
/// ```
/// use mindfa::{Options, Planner, Sample, Status};
///
/// let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
/// let mut warm_up = Options::default();
/// warm_up.effort.timeout = Some(0.0);
/// let mut planner = Planner::new(&sample, &warm_up)?;
/// while let Some(cube) = planner.next_cube(&[]) {
///     planner.record(&sample, &[mindfa::solve_cube(&sample, &cube, &Options::default())?])?;
/// }
/// assert_eq!((planner.solution().status, planner.solution().states()), (Status::Optimal, Some(3)));
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    whole: Cube,
    known: Solution,
    sizes: Sizes,
}

impl Planner {
    /// Takes the first bounds from a search on this machine, which `options` should give a time limit.
    /// If they ask for a certificate, the cubes are [certified](Cube::certified), and the solution has one.
    pub fn new(sample: &Sample, options: &Options) -> Result<Self> {
        let whole = Cube { certified: options.certificate, ..Cube::whole(sample, 1, options.formula.max_errors)? };
        let mut known = solve::solve(sample, options)?;
        if let Some(shown) =
            known.certificate.as_ref().map(Certificate::lower_bound).filter(|&shown| shown < known.lower_bound)
        {
            (known.lower_bound, known.status) = (shown, Status::Bounded);
        }
        Ok(Planner { whole, known, sizes: Sizes::default() })
    }

    /// The whole cube of the next size, unless the search is over. A size in `begun` comes first if it is still open.
    pub fn next_cube(&self, begun: &[usize]) -> Option<Cube> {
        let floor = self.known.lower_bound;
        let ceiling = self.known.states().map_or(floor, |states| states - 1);
        let goal = Goal { floor, ceiling, settled: ceiling <= floor + floor / 5 };
        // With no sizes to compare, a near upper bound is the best guess at the minimum.
        let planned = if goal.settled && self.sizes.history.len() < 2 { ceiling } else { self.sizes.next(goal).0 };
        let states = begun.iter().copied().find(|size| (floor..=ceiling).contains(size)).unwrap_or(planned);
        (self.known.status == Status::Bounded).then(|| Cube { states, ..self.whole.clone() })
    }

    /// Takes the results of the cubes of one size, as [`join`] does. It is an error if they move neither bound.
    pub fn record(&mut self, sample: &Sample, results: &[CubeResult]) -> Result<()> {
        let Planner { whole, known, sizes } = self;
        if results
            .iter()
            .any(|result| (&result.cube.sample, result.cube.max_errors) != (&whole.sample, whole.max_errors))
        {
            return Err(Error::input("the results are for another sample or error budget"));
        }
        if whole.certified && results.iter().any(|result| !result.cube.certified) {
            return Err(Error::input("a certificate is wanted, but these results are of cubes that are not certified"));
        }
        let mut joined =
            conclude(sample, results, known.automaton.as_ref().zip(known.found_by), Some(known.lower_bound))?;
        if joined.lower_bound > known.lower_bound {
            sizes.history.push((joined.lower_bound - 1, (joined.seconds * 1e8).max(1.0) as u64));
        } else if joined.states() == known.states() {
            return Err(Error::input("the results neither cover their size nor hold a smaller automaton"));
        } else {
            joined.certificate = known.certificate.take();
        }
        *known = Solution { seconds: known.seconds + joined.seconds, ..joined };
        Ok(())
    }

    /// What is known so far.
    pub fn solution(&self) -> &Solution {
        &self.known
    }
}

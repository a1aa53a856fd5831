//! Cases for every combination of some settings.

use super::{Case, Generator};
use crate::automaton::{Automaton, Model};
use crate::sample::{ErrorBudget, Kind};
use crate::{Error, Result, setting};

const MOST_CASES: usize = 1_000_000;
const USUAL_DENSITY: f64 = 50.0;

/// How the words of a sample are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Drawing {
    /// Distinct words, each as likely as any other.
    #[default]
    Uniform,
    /// Random walks, with a label at every step.
    Walks,
    /// Accepted walks through a sparse DFA, and rejected edits of them.
    Stamina,
    /// A characteristic sample. Its test words are uniform.
    Characteristic,
}

/// The settings of `mindfa generate`. It has a case for each combination of the values in its lists.
///
/// ```
/// let mut grid = mindfa::Grid::default();
/// (grid.states, grid.density, grid.seed) = (vec![4, 8], vec![20.0], vec![1, 2, 3]);
/// let cases = grid.cases()?.collect::<mindfa::Result<Vec<_>>>()?;
/// assert_eq!((cases.len(), cases[5].sample.len()), (6, 160));
/// assert_eq!(cases[5].name, "states=8_density=20_noise=0_seed=3");
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grid {
    /// The sizes of the random targets.
    pub states: Vec<usize>,
    /// Their kind.
    pub kind: Kind,
    /// Their input symbols.
    pub symbols: usize,
    /// Their outputs, if they are Moore or Mealy machines.
    pub outputs: usize,
    /// A target to use in place of random ones.
    pub model: Option<Model>,
    /// How the words are drawn.
    pub drawing: Drawing,
    /// The numbers of words or walks.
    pub words: Vec<usize>,
    /// In place of `words`, their numbers for each state of the target. With neither, that is 50.
    pub density: Vec<f64>,
    /// The longest word. By default it suits the drawing and the number of words.
    pub max_length: Option<usize>,
    /// How many labels of the sample are changed. The test sample has no noise.
    pub noise: Vec<ErrorBudget>,
    /// The seeds. One seed and size give one target.
    pub seed: Vec<u64>,
    /// The words or walks of the test sample: by default as many as the sample's, and with 0 there is none.
    pub test_words: Option<usize>,
}

impl Default for Grid {
    fn default() -> Self {
        Grid {
            states: Vec::new(),
            kind: Kind::Dfa,
            symbols: 2,
            outputs: 2,
            model: None,
            drawing: Drawing::Uniform,
            words: Vec::new(),
            density: Vec::new(),
            max_length: None,
            noise: vec![ErrorBudget::default()],
            seed: vec![0],
            test_words: None,
        }
    }
}

#[derive(Clone, Copy)]
enum Amount {
    Words(usize),
    Density(f64),
}

impl Grid {
    /// The cases, each drawn when it is asked for. A case is the same whatever else the grid has.
    pub fn cases(&self) -> Result<impl ExactSizeIterator<Item = Result<Case>>> {
        let refuse = |why: String| Err(Error::Options(why));
        if self.states.is_empty() == self.model.is_none() {
            return refuse(format!("give either {} or {}", setting("states"), setting("model")));
        }
        if !self.words.is_empty() && !self.density.is_empty() {
            return refuse(format!("give {} or {}, not both", setting("words"), setting("density")));
        }
        if !self.density.iter().all(|&density| density > 0.0 && density.is_finite()) {
            return refuse(format!("{} must be a number of words for each state, above 0", setting("density")));
        }
        let model = match &self.model {
            Some(Model::Transducer(_)) => {
                return Err(Error::input(
                    "a transducer gives no labels: use a DFA, NFA, Moore machine or Mealy machine",
                ));
            }
            Some(Model::Automaton(automaton)) => Some(automaton.clone()),
            Some(Model::Nfa(nfa)) => Some(nfa.determinise()?),
            None => None,
        };
        let sizes = model.as_ref().map_or_else(|| self.states.clone(), |model| vec![model.states()]);
        let mut amounts: Vec<_> = self.words.iter().map(|&words| Amount::Words(words)).collect();
        amounts.extend(self.density.iter().map(|&density| Amount::Density(density)));
        amounts.extend(amounts.is_empty().then_some(Amount::Density(USUAL_DENSITY)));
        let lengths = [self.seed.len(), self.noise.len(), amounts.len(), sizes.len()];
        let count = lengths.into_iter().fold(1, usize::saturating_mul);
        if !(1..=MOST_CASES).contains(&count) {
            return refuse(format!("a grid has 1 to {MOST_CASES} cases, and this one has {count}"));
        }
        Ok((0..count).map(move |mut number| {
            let [seed, noise, amount, size] = lengths.map(|length| {
                let position = number % length;
                number /= length;
                position
            });
            self.draw(model.as_ref(), sizes[size], amounts[amount], self.noise[noise], self.seed[seed])
        }))
    }

    fn draw(
        &self,
        model: Option<&Automaton>,
        states: usize,
        amount: Amount,
        noise: ErrorBudget,
        seed: u64,
    ) -> Result<Case> {
        if self.drawing == Drawing::Stamina && model.map_or(self.kind, Automaton::kind) != Kind::Dfa {
            return Err(Error::Options("StaMinA's words are accepted or rejected, so the target must be a DFA".into()));
        }
        let mut generator = Generator::new(seed);
        let target = match model {
            Some(model) => model.clone(),
            None if self.drawing == Drawing::Stamina => generator.sparse_target(states, self.symbols)?,
            None => generator.target(self.kind, states, self.symbols, self.outputs)?,
        };
        let (words, amount) = match amount {
            Amount::Words(words) => (words, format!("words={words}")),
            Amount::Density(density) => {
                (((density * states as f64).round() as usize).max(1), format!("density={density}"))
            }
        };
        let longest = self.max_length.unwrap_or(match (self.drawing, target.alphabet().len()) {
            (Drawing::Walks, _) => 20,
            (Drawing::Stamina, _) => 100,
            (_, 0 | 1) => words.saturating_mul(2),
            (_, symbols) => words.max(1).saturating_mul(8).ilog(symbols) as usize + usize::from(symbols > 2),
        });
        let draw = match self.drawing {
            Drawing::Uniform | Drawing::Characteristic => Generator::words,
            Drawing::Walks => Generator::walks,
            Drawing::Stamina => Generator::stamina_words,
        };
        let clean = match self.drawing {
            Drawing::Characteristic => target.characteristic_sample(),
            _ => draw(&mut generator, &target, words, longest),
        }?;
        let sample = generator.corrupt(&clean, noise.allowed(&clean));
        let test = Some(self.test_words.unwrap_or(words)).filter(|&count| count > 0);
        let test = test.map(|count| draw(&mut generator.excluding(clean), &target, count, longest)).transpose()?;
        let name = format!("states={states}_{amount}_noise={noise}_seed={seed}");
        Ok(Case { name, sample, test, target: Some(target.into()) })
    }
}

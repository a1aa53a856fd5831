//! What is asked of a model, beyond fitting the words of a sample.

use std::borrow::Cow;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::automata::{Specification, Violation, close_words, deterministic};
use crate::automaton::{Automaton, Mistake, Model};
use crate::sample::{ACCEPT, Alphabet, Kind, Sample};
use crate::{Error, Result, setting};

/// The most parts of a decomposition.
const MOST_PARTS: usize = 100;

/// What the answer is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// One complete DFA, Moore machine or Mealy machine, as the sample's [`Kind`] says.
    #[default]
    Deterministic,
    /// An NFA with one initial state and no λ-edges. It needs no sink.
    Nfa,
    /// This many complete DFAs. A word is accepted if all of them accept it, and their states are added up.
    Parts(usize),
}

impl Form {
    /// [`Form::Parts`], if the number is from 1 to 100.
    pub fn parts(parts: usize) -> Result<Self> {
        let refusal = || Error::Options(format!("{} must be from 1 to {MOST_PARTS}", setting("parts")));
        (1..=MOST_PARTS).contains(&parts).then_some(Form::Parts(parts)).ok_or_else(refusal)
    }

    /// How many models make an answer.
    pub fn models(self) -> usize {
        if let Form::Parts(parts) = self { parts } else { 1 }
    }
}

/// What is asked of a model, beyond fitting the words of a sample. By default, nothing.
///
/// ```
/// use mindfa::{Options, Sample, Specification};
///
/// // Accept 0*, and reject 0* 1 (1 0* 1)*: infinitely many words, and no sample.
/// let text = "3 2\ni 0\nt 0 0 0\nt 0 1 1\nt 1 1 2\nt 2 0 2\nt 2 1 1\na 0\nr 1\n";
/// let mut options = Options::default();
/// options.demands.automata.push(Specification::parse(text)?.value);
/// assert_eq!(mindfa::solve(&Sample::default(), &options)?.states(), Some(2));
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Demands {
    /// What the answer is made of.
    pub form: Form,
    /// Automata that label more words. With any of these the sample may be empty.
    pub automata: Vec<Specification>,
    /// Whether rejection must be for ever: every prefix of an accepted word is accepted.
    pub prefix_closed: bool,
}

/// How an answer stands to a sample and the [`Demands`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The size to set beside a lower bound. It counts the sink that a partial deterministic automaton needs.
    pub states: usize,
    /// The sample's labels that it gets wrong.
    pub mistakes: Vec<Mistake>,
    /// A shortest word for each other demand that it fails.
    pub violations: Vec<Violation>,
}

impl Judgement {
    /// Whether it gets nothing wrong.
    pub fn is_consistent(&self) -> bool {
        self.mistakes.is_empty() && self.violations.is_empty()
    }
}

impl Demands {
    /// Whether nothing is asked but one deterministic automaton that fits the words.
    pub fn is_usual(&self) -> bool {
        self.name().is_none()
    }

    /// Fails unless the problem is the usual one, which `feature` needs.
    pub fn allow(&self, feature: &str) -> Result<()> {
        self.refuse(&[(true, &feature)])
    }

    /// Replays the sample and the demands on an answer: one model, or one for each part.
    pub fn judge(&self, sample: &Sample, models: &[Model]) -> Result<Judgement> {
        self.check(sample)?;
        if models.len() != self.form.models() {
            return Err(Error::Options(format!("expected {} models, not {}", self.form.models(), models.len())));
        }
        let kind = self.kind(sample);
        let mut alphabet: Alphabet = sample.alphabet().clone();
        self.automata.iter().flat_map(|one| one.alphabet().names()).for_each(|name| _ = alphabet.intern(name));
        let automaton = |model: &Model| match model {
            Model::Automaton(automaton) if automaton.kind() == kind => Ok(automaton.clone()),
            Model::Nfa(_) if kind == Kind::Dfa => deterministic(model),
            _ => Err(Error::input("the model is not of the kind that the demands describe")),
        };
        if self.form == Form::Nfa {
            let model = &models[0];
            match model {
                Model::Nfa(nfa) if nfa.edges.iter().all(|edge| edge.1.is_some()) => {}
                Model::Nfa(_) => return Err(Error::input("the NFA has λ-edges, so its size is not comparable")),
                _ => drop(automaton(model)?),
            }
            return Ok(Judgement { states: model.states(), mistakes: model.mistakes(sample), violations: Vec::new() });
        }
        let parts = models.iter().map(automaton).collect::<Result<Vec<_>>>()?;
        let size = |part: &Automaton| match part.is_complete_for(&alphabet) {
            true => part.states(),
            false => part.states().max(part.minimised_over(&alphabet).states()),
        };
        let mut violations: Vec<_> = self.automata.iter().filter_map(|one| one.violation(&parts[0])).collect();
        if self.prefix_closed {
            violations.extend(Specification::new("", Kind::Dfa, parts[0].clone()).recovery().map(|[_, accepted]| {
                let word = parts[0].alphabet().spelt(&accepted).map(String::from).collect();
                Violation { demand: setting("prefix_closed").to_string(), word, label: "reject".into() }
            }));
        }
        Ok(Judgement { states: parts.iter().map(size).sum(), mistakes: mistakes_of_parts(&parts, sample), violations })
    }

    /// What makes this another problem than the usual one, if anything does.
    fn name(&self) -> Option<String> {
        match self.form {
            Form::Nfa => Some(setting("kind").text("nfa").to_string()),
            Form::Parts(_) => Some(setting("parts").to_string()),
            _ if !self.automata.is_empty() => Some("an automaton as input".into()),
            _ => self.prefix_closed.then(|| setting("prefix_closed").to_string()),
        }
    }

    /// Refuses the first of `others` that is in use, unless the problem is the usual one.
    pub(crate) fn refuse(&self, others: &[(bool, &dyn Display)]) -> Result<()> {
        match self.name().zip(others.iter().find(|other| other.0)) {
            Some((own, (_, other))) => Err(Error::Options(format!("{own} does not go with {other}"))),
            None => Ok(()),
        }
    }

    /// Whether the problem is one of colouring the prefix tree of [`Demands::words`].
    pub(crate) fn colours_a_tree(&self) -> bool {
        self.form == Form::Deterministic && self.automata.is_empty()
    }

    fn kind(&self, sample: &Sample) -> Kind {
        self.automata.first().filter(|_| sample.is_empty()).map_or(sample.kind(), Specification::kind)
    }

    /// Refuses what cannot be asked together, or of `sample`.
    pub(crate) fn check(&self, sample: &Sample) -> Result<()> {
        if let Form::Parts(parts) = self.form {
            Form::parts(parts)?;
        }
        let (special, kind) = (self.form != Form::Deterministic, self.kind(sample));
        if self.prefix_closed && kind != Kind::Dfa {
            return Err(Error::Options(format!("{} goes only with a DFA", setting("prefix_closed"))));
        }
        self.refuse(&[
            (!self.automata.is_empty() && sample.alphabet().classes().is_some(), &setting("classes")),
            (special && !self.automata.is_empty(), &"an automaton as input"),
            (special && self.prefix_closed, &setting("prefix_closed")),
            (special && kind != Kind::Dfa, &setting("kind").choice(kind)),
            (special && sample.words().any(|word| word.labels.len() > 1), &"a label at each step of a word"),
        ])
    }

    /// The words of `sample`, with the labels that follow from theirs.
    pub(crate) fn words<'a>(&self, sample: &'a Sample) -> Result<Cow<'a, Sample>> {
        self.check(sample)?;
        if self.prefix_closed { close_words(sample).map(Cow::Owned) } else { Ok(Cow::Borrowed(sample)) }
    }

    /// All that is demanded, the sample's words too, as one automaton.
    pub(crate) fn product(&self, sample: &Sample) -> Result<Specification> {
        let product = Specification::product(&self.automata, sample)?;
        if self.prefix_closed { product.closed() } else { Ok(product) }
    }
}

/// The labels of a sample that the intersection of `parts` gets wrong.
pub(crate) fn mistakes_of_parts(parts: &[Automaton], sample: &Sample) -> Vec<Mistake> {
    let mut all: Vec<_> = parts.iter().flat_map(|part| part.mistakes(sample)).collect();
    all.sort_unstable_by_key(|mistake| (mistake.word, mistake.length));
    // One part is enough to reject a word.
    let is_wrong = |alike: &&[Mistake]| alike[0].expected == ACCEPT || alike.len() == parts.len();
    all.chunk_by(|a, b| a == b).filter(is_wrong).map(|alike| alike[0]).collect()
}

//! Labelled words, and the files that hold them.

mod alphabet;
mod budget;
mod builder;
mod classes;
mod pairs;
mod read;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};

pub use alphabet::Alphabet;
pub use budget::ErrorBudget;
pub use builder::SampleBuilder;
pub use classes::Classes;
pub(crate) use pairs::Pair;
pub use pairs::Pairs;
pub(crate) use read::is_three_valued;
pub use read::{DateOrder, Format, MinusOne, Parsed, Reader};

/// A position in the input [`Alphabet`].
pub type Symbol = u32;
/// A position in the [`Alphabet`] of labels.
pub type Label = u32;

/// The label of a word that a DFA rejects.
pub const REJECT: Label = 0;
/// The label of a word that a DFA accepts.
pub const ACCEPT: Label = 1;
/// Stands where a label is not known.
pub(crate) const UNKNOWN: Label = Label::MAX;

/// Where an automaton keeps its labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Each state accepts or rejects.
    #[default]
    Dfa,
    /// Each state has one of any number of labels.
    Moore,
    /// Each transition has one of any number of labels.
    Mealy,
}

/// Words with their labels, in the order given. Repeated words are kept.
///
/// ```
/// let sample = mindfa::Sample::from_strings(["aa", "bba"], ["ab"]);
/// assert_eq!(sample.len(), 3);
/// assert_eq!(sample.alphabet().len(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct Sample {
    kind: Kind,
    alphabet: Alphabet,
    label_names: Alphabet,
    symbols: Vec<Symbol>,
    labels: Vec<Label>,
    rows: Vec<Row>,
    files: Vec<String>,
    /// What stood between the symbols of a word, if they were read from one text.
    separator: Option<String>,
    /// The same words before their symbols were put in classes.
    raw: Option<Arc<Sample>>,
}

/// A DFA sample with no words.
impl Default for Sample {
    fn default() -> Self {
        Sample {
            kind: Kind::Dfa,
            alphabet: Alphabet::default(),
            label_names: Alphabet::verdicts(),
            symbols: Vec::new(),
            labels: Vec::new(),
            rows: Vec::new(),
            files: Vec::new(),
            separator: None,
            raw: None,
        }
    }
}

/// Where a word ends in the sample's flat arrays, and where it was read.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    symbols_end: u32,
    labels_end: u32,
    /// Counted from 1; 0 if the word came from no file.
    line: u32,
    /// How many files had been opened: the word is from the last of them.
    files: u32,
}

/// One word of a [`Sample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// The word itself.
    pub symbols: &'a [Symbol],
    /// The labels of the last prefixes: none, the word's own, or one a step of a Mealy trace.
    pub(crate) labels: &'a [Label],
}

impl<'a> Word<'a> {
    /// The label of the whole word, if it is known.
    pub fn label(&self) -> Option<Label> {
        self.labels.last().copied().filter(|&label| label != UNKNOWN)
    }

    /// Each known label with the length of the prefix that has it, shortest first.
    pub fn observations(&self) -> impl Iterator<Item = (usize, Label)> + use<'a> {
        let first = self.symbols.len() + 1 - self.labels.len();
        (first..).zip(self.labels.iter().copied()).filter(|&(_, label)| label != UNKNOWN)
    }
}

impl Sample {
    /// A DFA sample in which each character is a symbol. [`SampleBuilder`] builds any other.
    ///
    /// # Panics
    ///
    /// Past 20 million words, 20 million characters in one, or 200 million in all.
    pub fn from_strings<'a>(
        accepting: impl IntoIterator<Item = &'a str>,
        rejecting: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut builder = SampleBuilder::new(Kind::Dfa);
        let accepting = accepting.into_iter().map(|word| (word, true));
        for (word, accepted) in accepting.chain(rejecting.into_iter().map(|word| (word, false))) {
            builder.add(word.chars().map(String::from), accepted).expect("a sample within the limits");
        }
        builder.build()
    }

    /// The sample with each of the classes as one symbol. The models that are learned from it keep them.
    pub fn with_classes(self, classes: &Classes) -> Sample {
        let raw = self.raw.clone().unwrap_or_else(|| Arc::new(self));
        let mut grouped = Sample::clone(&raw);
        let moved = grouped.alphabet.group(classes);
        grouped.symbols.iter_mut().for_each(|symbol| *symbol = moved[*symbol as usize]);
        Sample { raw: Some(raw), ..grouped }
    }

    /// The same words as they were before [`Sample::with_classes`].
    pub fn raw(&self) -> &Sample {
        self.raw.as_deref().unwrap_or(self)
    }

    /// The sample in symbols that a model over `alphabet` can look up.
    pub(crate) fn for_model(&self, alphabet: &Alphabet) -> &Sample {
        if self.alphabet.classes() == alphabet.classes() { self } else { self.raw() }
    }

    /// The kind of automaton that the sample describes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The input symbols, sorted.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The labels: `reject` and `accept` for a DFA, else the outputs, sorted.
    pub fn labels(&self) -> &Alphabet {
        &self.label_names
    }

    /// How many words there are, labelled or not.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no word.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The symbols of all the words together, and one more a word.
    pub(crate) fn size(&self) -> usize {
        self.symbols.len() + self.rows.len()
    }

    /// The word at `index`, which must be below [`Sample::len`].
    pub fn word(&self, index: usize) -> Word<'_> {
        let before = index.checked_sub(1).map_or_else(Row::default, |before| self.rows[before]);
        let row = self.rows[index];
        Word {
            symbols: &self.symbols[before.symbols_end as usize..row.symbols_end as usize],
            labels: &self.labels[before.labels_end as usize..row.labels_end as usize],
        }
    }

    /// The words in order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Word<'_>> + Clone {
        (0..self.len()).map(|index| self.word(index))
    }

    pub(crate) fn labels_mut(&mut self) -> &mut [Label] {
        &mut self.labels
    }

    /// How many times each label is given.
    pub fn label_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.label_names.len()];
        self.labels.iter().filter(|&&label| label != UNKNOWN).for_each(|&label| counts[label as usize] += 1);
        counts
    }

    /// The words that have `label`, over the same alphabet.
    pub(crate) fn only(&self, label: Label) -> Sample {
        self.part(self.words().filter(|word| word.label() == Some(label)))
    }

    /// Some of the sample's words, over the same alphabet.
    pub(crate) fn part<'a>(&'a self, words: impl Iterator<Item = Word<'a>>) -> Sample {
        let mut builder = SampleBuilder::from(Sample {
            kind: self.kind,
            alphabet: self.alphabet.clone(),
            label_names: self.label_names.clone(),
            ..Sample::default()
        });
        for word in words {
            builder.push(word.symbols, word.labels, None).expect("a part of a sample");
        }
        builder.build()
    }

    /// A SHA-256 hash of the alphabets and the labelled words, in whatever order they come.
    pub(crate) fn fingerprint(&self) -> String {
        let mut words: Vec<_> =
            self.words().map(|word| (word.symbols, word.observations().collect::<Vec<_>>())).collect();
        words.sort_unstable();
        let names = [&self.alphabet, &self.label_names].map(|alphabet| alphabet.names().collect::<Vec<_>>());
        let content = serde_json::to_vec(&(self.kind, names, words)).expect("plain data");
        <sha2::Sha256 as sha2::Digest>::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// A word of symbol names as the sample's file writes one, or else with spaces. The empty word is λ.
    pub fn written(&self, word: &[String]) -> String {
        let is_free = |mark: &&str| self.alphabet.raw_names().all(|name| !name.contains(mark));
        let separator = self.separator.as_deref().or_else(|| [" ", ";", "|", ","].into_iter().find(is_free));
        if word.is_empty() { "λ".into() } else { word.join(separator.unwrap_or(" ")) }
    }

    /// The file that the word at `index` came from.
    pub(crate) fn file(&self, index: usize) -> Option<&str> {
        self.files[..self.rows[index].files as usize].last().map(String::as_str)
    }

    /// The line that the word at `index` came from.
    pub fn line(&self, index: usize) -> Option<usize> {
        Some(self.rows[index].line as usize).filter(|&line| line > 0)
    }
}

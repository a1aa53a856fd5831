//! Samples, from Python's words.

use std::collections::HashMap;
use std::path::PathBuf;

use mindfa::{Choice, Classes, Kind, Reader, SampleBuilder};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};

use crate::options::{Value, choice, settings};
use crate::{raise, to_json};

/// A word and the labels of its last steps, by name.
type Row<'a> = (Vec<&'a str>, Vec<Option<&'a str>>);

#[pyclass(frozen, module = "mindfa._native")]
pub struct Sample(pub mindfa::Sample);

pub fn kind(name: &str) -> PyResult<Kind> {
    choice("kind", name)
}

impl Sample {
    /// The prefix that each mistake is about.
    pub fn prefixes(&self, mistakes: &[mindfa::Mistake]) -> Vec<Vec<&str>> {
        let prefix = |mistake: &mindfa::Mistake| &self.0.raw().word(mistake.word).symbols[..mistake.length];
        mistakes.iter().map(|mistake| self.0.raw().alphabet().spelt(prefix(mistake)).collect()).collect()
    }

    /// A word of names, with a member in the place of each class.
    pub fn raw_word(&self, word: &[mindfa::Symbol]) -> Vec<String> {
        let classes = || self.0.alphabet().classes().into_iter().flat_map(Classes::iter);
        let raw = |name: &str| classes().find(|class| class.0 == name).map_or(name.into(), |class| class.1[0].clone());
        self.0.alphabet().spelt(word).map(raw).collect()
    }
}

#[pymethods]
impl Sample {
    /// `groups` are words that share their labels, and `names` maps each symbol to its name.
    #[new]
    fn new(kind: &str, groups: &Bound<PyAny>, names: &Bound<PyAny>, alphabet: Vec<String>) -> PyResult<Self> {
        let mut builder = SampleBuilder::new(self::kind(kind)?);
        alphabet.iter().for_each(|name| _ = builder.symbol(name));
        // Asking Python once for each distinct character makes a string as quick to add as in Rust.
        let mut letters: HashMap<char, PyBackedStr> = HashMap::new();
        let mut plain = [false; 128];
        for group in groups.try_iter()? {
            let (words, labels): (Bound<PyAny>, Vec<Option<PyBackedStr>>) = group?.extract()?;
            let labels = labels.iter().map(Option::as_deref);
            for word in words.try_iter()? {
                let word = word?;
                let Ok(text) = word.cast::<PyString>() else {
                    let spelt: PyResult<Vec<PyBackedStr>> =
                        word.try_iter()?.map(|symbol| names.get_item(symbol?)?.extract()).collect();
                    builder.add_trace(spelt?, labels.clone()).map_err(raise)?;
                    continue;
                };
                let text = text.to_str()?;
                let is_plain = |plain: &[bool; 128], letter: char| plain.get(letter as usize) == Some(&true);
                for letter in text.chars() {
                    if !is_plain(&plain, letter) && !letters.contains_key(&letter) {
                        let name: PyBackedStr = names.get_item(letter)?.extract()?;
                        plain
                            .get_mut(letter as usize)
                            .into_iter()
                            .for_each(|plain| *plain = name.len() == 1 && name.starts_with(letter));
                        letters.insert(letter, name);
                    }
                }
                let spelt = text
                    .char_indices()
                    .map(|(at, letter)| if is_plain(&plain, letter) { &text[at..=at] } else { &*letters[&letter] });
                builder.add_trace(spelt, labels.clone()).map_err(raise)?;
            }
        }
        Ok(Sample(builder.build()))
    }

    #[staticmethod]
    fn read(
        py: Python,
        path: Option<PathBuf>,
        positive: Option<PathBuf>,
        negative: Option<PathBuf>,
        options: &Bound<PyDict>,
    ) -> PyResult<(Self, Vec<String>)> {
        let reader: Reader = settings(options)?;
        let read = py.detach(|| {
            path.map_or_else(|| reader.read_lists(positive.as_deref(), negative.as_deref()), |path| reader.read(path))
        });
        read.map(|read| (Sample(read.value), read.warnings)).map_err(raise)
    }

    #[staticmethod]
    fn parse_csv(py: Python, text: &str, options: &Bound<PyDict>) -> PyResult<(Self, Vec<String>)> {
        let reader: Reader = settings(options)?;
        let read = py.detach(|| reader.parse_file(text, "frame.csv".as_ref()));
        read.map(|read| (Sample(read.value), read.warnings)).map_err(raise)
    }

    /// Whether a file holds an automaton, and not words.
    #[staticmethod]
    fn is_automaton(path: PathBuf) -> bool {
        mindfa::files::read_text(&path).is_ok_and(|text| mindfa::Specification::is_in(&text, &path))
    }

    /// The positions of the columns of words, of events and of answers.
    #[staticmethod]
    fn columns(text: &str, options: &Bound<PyDict>) -> PyResult<[Option<usize>; 3]> {
        Ok(settings::<Reader>(options)?.columns_of(text).unwrap_or_default())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raise)
    }

    fn kind(&self) -> &str {
        self.0.kind().name()
    }

    fn alphabet(&self) -> Vec<&str> {
        self.0.raw().alphabet().names().collect()
    }

    fn with_classes(&self, classes: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Sample(self.0.clone().with_classes(&Classes::of("classes", classes)?)))
    }

    fn classes(&self) -> Option<String> {
        self.0.alphabet().classes().map(to_json)
    }

    /// A symbol of the other sample that this one lacks.
    fn stranger<'a>(&self, other: &'a Sample) -> Option<&'a str> {
        other.0.raw().alphabet().names().find(|name| self.0.alphabet().index(name).is_none())
    }

    fn labels(&self) -> Vec<&str> {
        self.0.labels().names().collect()
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let raw = self.0.raw();
        let row = |word: mindfa::Word| {
            let first = word.observations().next().map_or(word.symbols.len() + 1, |seen| seen.0);
            let mut labels = vec![None; word.symbols.len() + 1 - first];
            word.observations().for_each(|(length, label)| labels[length - first] = Some(self.0.labels().name(label)));
            (word.symbols.iter().map(|&symbol| raw.alphabet().name(symbol)).collect(), labels)
        };
        raw.words().map(row).collect()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

//! Building a sample a word at a time.

use super::{Alphabet, Kind, Label, Row, Sample, Symbol, UNKNOWN};
use crate::{Error, Result, limits};

/// Collects words into a [`Sample`]. Any string is a symbol.
///
/// ```
/// use mindfa::{Kind, SampleBuilder};
///
/// let mut builder = SampleBuilder::new(Kind::Dfa);
/// builder.add(["open", "close"], true)?;
/// builder.add(["close"], false)?;
/// assert_eq!(builder.build().len(), 2);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SampleBuilder {
    sample: Sample,
    /// The symbols of one byte, which are most, and so are found with no hashing.
    letters: [Option<Symbol>; 128],
}

impl SampleBuilder {
    /// An empty sample for automata of this kind.
    pub fn new(kind: Kind) -> Self {
        let label_names = if kind == Kind::Dfa { Alphabet::verdicts() } else { Alphabet::default() };
        Sample { kind, label_names, ..Sample::default() }.into()
    }

    /// Puts a symbol in the alphabet, whether or not a word uses it. The number that comes back
    /// holds only until [`SampleBuilder::build`] sorts the alphabet.
    pub fn symbol(&mut self, name: &str) -> Symbol {
        let &[byte] = name.as_bytes() else { return self.sample.alphabet.intern(name) };
        *self.letters[usize::from(byte)].get_or_insert_with(|| self.sample.alphabet.intern(name))
    }

    /// Adds a word that is accepted or rejected.
    pub fn add(&mut self, word: impl IntoIterator<Item: AsRef<str>>, accepted: bool) -> Result<()> {
        self.add_labelled(word, if accepted { "accept" } else { "reject" })
    }

    /// Adds a word with the label of its last state (Moore) or last transition (Mealy).
    pub fn add_labelled(&mut self, word: impl IntoIterator<Item: AsRef<str>>, label: &str) -> Result<()> {
        self.add_trace(word, [Some(label)])
    }

    /// Adds a word with the labels of its last steps, `None` for one that is not known. A Mealy
    /// trace has a label a symbol; a Moore trace may have one more, for the initial state.
    pub fn add_trace<'a>(
        &mut self,
        word: impl IntoIterator<Item: AsRef<str>>,
        labels: impl IntoIterator<Item = Option<&'a str>>,
    ) -> Result<()> {
        let symbols: Vec<_> = word.into_iter().map(|name| self.symbol(name.as_ref())).collect();
        let labels = labels.into_iter().map(|name| name.map_or(Ok(UNKNOWN), |name| self.label(name)));
        let labels = labels.collect::<Result<Vec<_>>>()?;
        self.push(&symbols, &labels, None)
    }

    /// The sample, with its alphabets sorted so that the order of the words does not matter.
    pub fn build(self) -> Sample {
        let mut sample = self.sample;
        sample.symbols.shrink_to_fit();
        sample.labels.shrink_to_fit();
        sample.rows.shrink_to_fit();
        let moved = sample.alphabet.sort();
        sample.symbols.iter_mut().for_each(|symbol| *symbol = moved[*symbol as usize]);
        if sample.kind != Kind::Dfa {
            let moved = sample.label_names.sort();
            let known = sample.labels.iter_mut().filter(|label| **label != UNKNOWN);
            known.for_each(|label| *label = moved[*label as usize]);
        }
        sample
    }

    /// How many distinct symbols there are so far.
    pub(crate) fn symbols(&self) -> usize {
        self.sample.alphabet.len()
    }

    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        self.sample.alphabet.name(symbol)
    }

    /// The number of a label, for [`SampleBuilder::push`].
    pub(crate) fn label(&mut self, name: &str) -> Result<Label> {
        let names = &mut self.sample.label_names;
        match self.sample.kind {
            Kind::Dfa => names
                .index(name)
                .ok_or_else(|| Error::input(format!("a DFA has no label {name:?}: use a Moore machine"))),
            Kind::Moore | Kind::Mealy => Ok(names.intern(name)),
        }
    }

    /// Says that the next words come from this file.
    pub(crate) fn start_file(&mut self, name: &str) {
        self.sample.files.push(name.to_owned());
    }

    /// Says what stands between the symbols of a written word.
    pub(crate) fn split_at(&mut self, separator: &str) {
        self.sample.separator.get_or_insert_with(|| separator.into());
    }

    pub(crate) fn check_alphabets(&self, line: Option<usize>) -> Result<()> {
        if self.sample.alphabet.len().max(self.sample.label_names.len()) > limits::ALPHABET {
            let cause = format!("the sample passes the limit of {} distinct symbols or labels", limits::ALPHABET);
            return Err(Error::Input { file: None, line, cause });
        }
        Ok(())
    }

    /// Adds a word by number. `labels` belong to its last prefixes.
    pub(crate) fn push(&mut self, symbols: &[Symbol], labels: &[Label], line: Option<usize>) -> Result<()> {
        self.check_alphabets(line)?;
        let sample = &mut self.sample;
        // An empty Mealy trace has no step for even an unknown label.
        let labels = if labels == [UNKNOWN] { &[] } else { labels };
        if labels.len() > symbols.len() + usize::from(sample.kind != Kind::Mealy) {
            let cause = format!("{} outputs are too many for {} input symbols", labels.len(), symbols.len());
            return Err(Error::Input { file: None, line, cause });
        }
        limits::sample(sample.rows.len() + 1, sample.symbols.len() + symbols.len(), symbols.len(), line)?;
        sample.symbols.extend_from_slice(symbols);
        sample.labels.extend_from_slice(labels);
        sample.rows.push(Row {
            symbols_end: sample.symbols.len() as u32,
            labels_end: sample.labels.len() as u32,
            line: line.unwrap_or(0) as u32,
            files: sample.files.len() as u32,
        });
        Ok(())
    }
}

/// Goes on from a sample, to add more words.
impl From<Sample> for SampleBuilder {
    fn from(sample: Sample) -> Self {
        SampleBuilder { sample: Sample { raw: None, ..sample }, letters: [None; 128] }
    }
}

//! Input words with their translations.

use super::{Alphabet, Classes, Sample, Symbol};

/// Words with the strings that they translate to: the sample of a transducer.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    pub(crate) inputs: Alphabet,
    pub(crate) outputs: Alphabet,
    pub(crate) rows: Vec<Pair>,
    pub(crate) file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pair {
    pub input: Vec<Symbol>,
    pub output: Vec<Symbol>,
    pub line: Option<usize>,
}

impl Pairs {
    /// Adds a word and its translation. Any string is a symbol.
    pub fn add(&mut self, input: impl IntoIterator<Item: AsRef<str>>, output: impl IntoIterator<Item: AsRef<str>>) {
        let input = input.into_iter().map(|name| self.inputs.intern(name.as_ref())).collect();
        let output = output.into_iter().map(|name| self.outputs.intern(name.as_ref())).collect();
        self.rows.push(Pair { input, output, line: None });
    }

    /// Each labelled word of a sample, with its label as its translation.
    pub(crate) fn of_labels(sample: &Sample) -> Self {
        let pair = |(index, word): (usize, super::Word)| {
            Some(Pair { input: word.symbols.to_vec(), output: vec![word.label()?], line: sample.line(index) })
        };
        let rows = sample.words().enumerate().filter_map(pair).collect();
        let file = (!sample.is_empty()).then(|| sample.file(0)).flatten().map(str::to_owned);
        Pairs { inputs: sample.alphabet().clone(), outputs: sample.labels().clone(), rows, file }
    }

    /// With the alphabets sorted, so that the order of the pairs does not matter.
    pub(crate) fn sorted(mut self) -> Self {
        let (inputs, outputs) = (self.inputs.sort(), self.outputs.sort());
        for pair in &mut self.rows {
            pair.input.iter_mut().for_each(|symbol| *symbol = inputs[*symbol as usize]);
            pair.output.iter_mut().for_each(|symbol| *symbol = outputs[*symbol as usize]);
        }
        self
    }

    /// The pairs with each of the classes as one symbol of the words. The translations stay as they are.
    pub fn with_classes(mut self, classes: &Classes) -> Self {
        let moved = self.inputs.group(classes);
        self.rows.iter_mut().flat_map(|pair| &mut pair.input).for_each(|symbol| *symbol = moved[*symbol as usize]);
        self
    }

    /// The symbols of the words.
    pub fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    /// The symbols of the translations.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    /// The words, without their translations.
    pub fn words(&self) -> impl Iterator<Item = &[Symbol]> {
        self.rows.iter().map(|pair| &pair.input[..])
    }

    /// How many pairs there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no pair.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

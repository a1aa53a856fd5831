//! Writing samples.

use std::path::Path;

use super::{Alphabet, Kind, Label, Reader, Sample, UNKNOWN, Word};
use crate::{Error, Result, files, limits};

impl Sample {
    /// Saves the sample: as a table if the name ends in `.csv` or `.tsv`, as JSON for `.json`, and
    /// else in Abbadingo format. `-` is standard output.
    ///
    /// Words that a plain table would not give back are written as an event log. A sample that the
    /// format cannot hold is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let name_bytes = |alphabet: &Alphabet, names: &[u32]| -> u64 {
            let lengths: Vec<_> = alphabet.names().map(|name| name.len() as u64 + 1).collect();
            names.iter().filter_map(|&name| lengths.get(name as usize)).sum()
        };
        if name_bytes(&self.alphabet, &self.symbols) + name_bytes(&self.label_names, &self.labels) > limits::FILE_SIZE {
            let (name, most) = (files::name(path), limits::FILE_SIZE >> 20);
            return Err(Error::Limit(format!("{name}: the file would pass the limit of {most} MB: save fewer words")));
        }
        let fits_a_log = self.symbols.len() <= limits::WORDS;
        let forms: &[&dyn Fn() -> String] = match files::extension(path).as_str() {
            "csv" if fits_a_log => &[&|| self.table(b','), &|| self.event_log(b',')],
            "tsv" if fits_a_log => &[&|| self.table(b'\t'), &|| self.event_log(b'\t')],
            "csv" => &[&|| self.table(b',')],
            "tsv" => &[&|| self.table(b'\t')],
            "json" => &[&|| self.json()],
            _ => &[&|| self.abbadingo()],
        };
        let reader = Reader {
            kind: Some(self.kind),
            allow_unlabelled: true,
            minus_one: Some(super::MinusOne::Unknown),
            ..Reader::default()
        };
        let reads_back =
            |text: &String| reader.parse_file(text, path).is_ok_and(|read| self.has_the_words_of(&read.value));
        let cannot = || {
            Error::input(
                "this format cannot hold these symbols or labels: save the sample as .csv, or as .json for a DFA",
            )
            .in_file(path.display())
        };
        files::write_text(path, &forms.iter().map(|form| form()).find(reads_back).ok_or_else(cannot)?)
    }

    fn has_the_words_of(&self, other: &Sample) -> bool {
        let (symbols, labels) =
            (self.alphabet.positions_of(&other.alphabet), self.label_names.positions_of(&other.label_names));
        let same = |ours: Word, theirs: Word| {
            ours.symbols
                .iter()
                .map(|&symbol| Some(symbol))
                .eq(theirs.symbols.iter().map(|&symbol| symbols[symbol as usize]))
                && ours
                    .observations()
                    .map(|(length, label)| (length, Some(label)))
                    .eq(theirs.observations().map(|(length, label)| (length, labels[label as usize])))
        };
        // JSON groups the words by label.
        let grouped = || {
            [super::ACCEPT, super::REJECT]
                .into_iter()
                .flat_map(|label| self.words().filter(move |word| word.label() == Some(label)))
        };
        let in_order = self.words().zip(other.words()).all(|(ours, theirs)| same(ours, theirs));
        self.len() == other.len()
            && (in_order
                || (self.kind == Kind::Dfa
                    && grouped().count() == self.len()
                    && grouped().zip(other.words()).all(|(ours, theirs)| same(ours, theirs))))
    }

    fn label_text(&self, label: Option<Label>) -> &str {
        match label.filter(|&label| label != UNKNOWN) {
            Some(label) if self.kind == Kind::Dfa => ["0", "1"][label as usize],
            Some(label) => self.label_names.name(label),
            None => "?",
        }
    }

    /// The label after each symbol of a word.
    fn steps<'a>(&'a self, word: Word<'a>) -> impl Iterator<Item = &'a str> {
        (0..word.symbols.len()).map(move |step| {
            self.label_text((step + word.labels.len()).checked_sub(word.symbols.len()).map(|index| word.labels[index]))
        })
    }

    pub(crate) fn has_traces(&self) -> bool {
        self.words().any(|word| word.labels.len() > 1)
    }

    fn abbadingo(&self) -> String {
        let paired = self.kind == Kind::Mealy && self.has_traces();
        let unknown =
            if self.kind == Kind::Dfa && self.label_counts()[super::REJECT as usize] > 0 { "-1" } else { "?" };
        let mut text = format!("{} {}\n", self.len(), self.alphabet.len().max(1));
        for word in self.words() {
            text += if paired { "1" } else { word.label().map_or(unknown, |label| self.label_text(Some(label))) };
            text.extend([" ", itoa::Buffer::new().format(word.symbols.len())]);
            for (name, output) in self.alphabet.spelt(word.symbols).zip(self.steps(word)) {
                text.extend([" ", name]);
                text.extend(paired.then_some(["/", output]).into_iter().flatten());
            }
            text.push('\n');
        }
        text
    }

    fn table(&self, delimiter: u8) -> String {
        let traces = self.has_traces();
        let header = if traces { ["input", "output"] } else { ["word", "label"] };
        let rows = self.words().map(|word| {
            let answer = if traces {
                self.steps(word).collect::<Vec<_>>().join(" ")
            } else {
                self.label_text(word.label()).into()
            };
            [self.alphabet.spelt(word.symbols).collect::<Vec<_>>().join(" "), answer]
        });
        files::csv(delimiter, [header.map(String::from)].into_iter().chain(rows))
    }

    fn event_log(&self, delimiter: u8) -> String {
        let traces = self.has_traces();
        let header = ["id", "symb", if traces { "output" } else { "type" }].map(String::from);
        let events = (1_usize..).zip(self.words()).flat_map(|(id, word)| {
            let own = self.label_text(word.label());
            let start = if word.labels.len() > word.symbols.len() && (traces || word.symbols.is_empty()) {
                Some(("", self.label_text(Some(word.labels[0]))))
            } else {
                word.symbols.is_empty().then_some(("", ""))
            };
            let answers = self.steps(word).map(move |output| if traces { output } else { own });
            let events = start.into_iter().chain(self.alphabet.spelt(word.symbols).zip(answers));
            events.map(move |(symbol, answer)| [id.to_string(), symbol.into(), answer.into()])
        });
        files::csv(delimiter, [header].into_iter().chain(events))
    }

    fn json(&self) -> String {
        let list = |names: Vec<&str>| serde_json::to_string(&names).expect("plain data");
        let mut text = format!("{{\"alphabet\":{}", list(self.alphabet.names().collect()));
        for (key, label) in [("accepting", super::ACCEPT), ("rejecting", super::REJECT)] {
            text.extend([",\"", key, "\":["]);
            for (index, word) in self.words().filter(|word| word.label() == Some(label)).enumerate() {
                text.extend([if index > 0 { "," } else { "" }, &list(self.alphabet.spelt(word.symbols).collect())]);
            }
            text.push(']');
        }
        text + "}\n"
    }
}

//! The one path by which samples are read.
//!
//! No word is dropped, changed or relabelled in silence: what is skipped is a warning, and what is
//! ambiguous is an error that names the option that settles it.

mod abbadingo;
mod classes;
mod columns;
mod events;
mod grid;
mod json;
mod labels;
mod lists;
mod order;
mod row;
mod signed;
mod split;
mod table;
mod time;
mod xes;

pub(crate) use abbadingo::is_three_valued;

use std::borrow::Cow;
use std::path::Path;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{ACCEPT, Alphabet, Classes, Kind, Pairs, REJECT, Sample, SampleBuilder};
use crate::{Error, Result, files, limits, setting};

/// The shape of a sample file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A header, then `label length symbols...` a line.
    Abbadingo,
    /// A word and its label, or an input and its output, a row.
    #[strum(serialize = "table", serialize = "csv", serialize = "pairs")]
    Table,
    /// One event a row, with the id of its trace.
    Events,
    /// One input and its output a row: a trace for each id, or with no ids one long trace.
    Steps,
    /// `+`, `-` or `?`, then the symbols, a line.
    Signed,
    /// A header, then `length symbols...` a line. Every word is accepted.
    Lengths,
    /// A process log in XML.
    Xes,
    /// `{"accepting": [...], "rejecting": [...]}`.
    Json,
    /// An unlabelled word a line.
    Words,
}

/// What the label -1 means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum MinusOne {
    /// The word is rejected.
    Reject,
    /// The word has no label.
    Unknown,
}

/// How a date such as 01/02/03 is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

/// Reads samples. Each field settles something that is otherwise worked out from the file.
///
/// ```
/// let read = mindfa::Reader::default().parse("word,label\nab,yes\nba,no\n")?;
/// assert_eq!(read.value.len(), 2);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reader {
    /// Read the labels for this kind of automaton; by default, a DFA.
    pub kind: Option<Kind>,
    /// The format of the sample, if its content and extension do not say.
    pub format: Option<Format>,
    /// What stands between the symbols of a word; `""` makes each character a symbol.
    pub separator: Option<String>,
    /// What the label -1 means.
    pub minus_one: Option<MinusOne>,
    /// The name of a table's column of words.
    pub word_column: Option<String>,
    /// The name of a table's column of labels, one a word; `""` accepts every trace of a log.
    pub label_column: Option<String>,
    /// The name of a table's column of outputs, one a step.
    pub output_column: Option<String>,
    /// The name of an event log's column of trace ids.
    pub id_column: Option<String>,
    /// The name of an event log's column of symbols.
    pub symbol_column: Option<String>,
    /// The name of the column that orders a log's events; `""` keeps the order of the file.
    pub time_column: Option<String>,
    /// How a log's dates are written, if they can be read in two ways.
    pub date_order: Option<DateOrder>,
    /// Groups of symbols that count as one each.
    pub classes: Option<Classes>,
    /// A model's alphabet, which then decides how words are split.
    pub alphabet: Option<Alphabet>,
    /// A transducer's output alphabet, which then decides how translations are split.
    pub output_alphabet: Option<Alphabet>,
    /// Whether a file with no labels is acceptable.
    pub allow_unlabelled: bool,
}

/// What was read, and what the user should know about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The sample or pairs.
    pub value: T,
    /// Each row that was skipped, and anything else that was not as declared.
    pub warnings: Vec<String>,
}

/// A sample being read.
struct Reading<'a> {
    reader: &'a Reader,
    kind: Kind,
    builder: SampleBuilder,
    warnings: Vec<String>,
}

impl Reader {
    /// Reads a sample from a file, which may be gzipped; `-` is standard input.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Parsed<Sample>> {
        self.parse_file(&files::read_text(path.as_ref())?, path.as_ref())
    }

    /// Reads a sample from text.
    pub fn parse(&self, text: &str) -> Result<Parsed<Sample>> {
        let mut reading = Reading::new(self);
        reading.any_format(&normalise(text), "")?;
        reading.finish()
    }

    /// Reads the text of the file at `path`.
    pub fn parse_file(&self, text: &str, path: &Path) -> Result<Parsed<Sample>> {
        let mut reading = Reading::new(self);
        reading.builder.start_file(&files::name(path));
        in_file(reading.any_format(&normalise(text), &files::extension(path)).and_then(|()| reading.finish()), path)
    }

    /// Reads a file of accepted words, a file of rejected ones, or both; a word a line.
    pub fn read_lists(&self, positive: Option<&Path>, negative: Option<&Path>) -> Result<Parsed<Sample>> {
        let mut reading = Reading::new(self);
        if reading.kind != Kind::Dfa {
            return Err(Error::Options(format!(
                "lists of positive and negative words describe a DFA: leave out {}",
                setting("kind")
            )));
        }
        let mut texts = Vec::new();
        for (path, label) in [(positive, ACCEPT), (negative, REJECT)] {
            if let Some(path) = path {
                let text = normalise(&files::read_text(path)?).into_owned();
                check_size(&text)
                    .and_then(|()| lists::check(&text, self))
                    .map_err(|error| error.in_file(files::name(path)))?;
                texts.push((files::name(path), text, label));
            }
        }
        let lists: Vec<_> = texts
            .iter()
            .map(|(name, text, label)| lists::List { name: Some(name), text, label: Some(*label) })
            .collect();
        lists::read(&lists, &mut reading)?;
        let names: Vec<_> = texts.iter().map(|text| text.0.as_str()).collect();
        reading.finish().map_err(|error| error.in_file(names.join(" and ")))
    }

    /// Reads a table of inputs and their translations.
    pub fn read_pairs(&self, path: impl AsRef<Path>) -> Result<Parsed<Pairs>> {
        self.parse_pairs(&files::read_text(path.as_ref())?, path.as_ref())
    }

    /// [`Reader::read_pairs`] for a file that has been read.
    pub fn parse_pairs(&self, text: &str, path: &Path) -> Result<Parsed<Pairs>> {
        let text = normalise(text);
        let pairs = check_size(&text).and_then(|()| table::read_pairs(&text, &files::extension(path), self));
        let finish = |Parsed { value, mut warnings }| {
            let mut pairs = Pairs { file: Some(files::name(path)), ..value };
            if let Some(classes) = &self.classes {
                warnings.extend(self.idle_members(classes, pairs.inputs()));
                pairs = pairs.with_classes(classes);
            }
            Parsed { value: pairs, warnings }
        };
        in_file(pairs.map(finish), path)
    }

    /// A warning for each class that no word has, or that has several characters in a row for a member
    /// where words are split into characters.
    fn idle_members(&self, classes: &Classes, alphabet: &Alphabet) -> Vec<String> {
        let is_long = |name: &str| name.chars().nth(1).is_some();
        let is_text = !alphabet.names().any(is_long);
        let warning = |(symbol, members): (&str, &[String])| {
            let is_used = members.iter().map(String::as_str).chain([symbol]).any(|name| alphabet.index(name).is_some());
            match members.iter().find(|member| is_text && is_long(member)) {
                Some(long) => Some(format!(
                    "no word has the symbol {} of the class {symbol}: put spaces between characters",
                    quote(long)
                )),
                None => (!is_used).then(|| format!("no word has a symbol of the class {symbol}")),
            }
        };
        classes.iter().filter(|_| self.alphabet.is_none()).filter_map(warning).take(10).collect()
    }

    /// Whether the text of a file is a table of translations, and not of labels.
    pub fn holds_pairs(&self, text: &str, path: &Path) -> bool {
        let (text, extension) = (normalise(text), files::extension(path));
        self.kind.is_none()
            && self.format_of(&text, &extension) == Format::Table
            && check_size(&text).is_ok()
            && table::has_translations(&text, &extension, self)
    }

    /// Whether the file has rows with columns, as a table or log does.
    pub fn is_table(&self, text: &str, path: &Path) -> bool {
        let format = self.format_of(&normalise(text), &files::extension(path));
        matches!(format, Format::Table | Format::Events | Format::Steps | Format::Xes)
    }

    /// The columns that options name.
    fn named_columns(&self) -> impl Iterator<Item = &str> {
        [
            &self.word_column,
            &self.label_column,
            &self.output_column,
            &self.id_column,
            &self.symbol_column,
            &self.time_column,
        ]
        .into_iter()
        .filter_map(|name| name.as_deref().filter(|name| !name.is_empty()))
    }

    fn kind(&self) -> Kind {
        self.kind.unwrap_or(if self.format == Some(Format::Steps) { Kind::Mealy } else { Kind::Dfa })
    }

    fn format_of(&self, text: &str, extension: &str) -> Format {
        match self.format {
            Some(format) => format,
            None if extension == "json" || json::is_likely(text) => Format::Json,
            None if extension == "xes" || xes::is_likely(text) => Format::Xes,
            None if self.named_columns().next().is_some() || matches!(extension, "csv" | "tsv") => Format::Table,
            None if signed::is_likely(text) => Format::Signed,
            None if abbadingo::has_lengths_only(text) => Format::Lengths,
            None if abbadingo::is_likely(text) => Format::Abbadingo,
            None => Format::Table,
        }
    }
}

impl<'a> Reading<'a> {
    fn new(reader: &'a Reader) -> Self {
        let kind = reader.kind();
        Reading { reader, kind, builder: SampleBuilder::new(kind), warnings: Vec::new() }
    }

    fn any_format(&mut self, text: &str, extension: &str) -> Result<()> {
        let list = [lists::List { name: None, text, label: None }];
        let format = self.reader.format_of(text, extension);
        if !matches!(format, Format::Json | Format::Xes) {
            check_size(text)?;
        }
        if self.kind != Kind::Dfa && matches!(format, Format::Json | Format::Signed | Format::Lengths) {
            return Err(Error::input(format!(
                "accepted and rejected words describe a DFA: leave out {}",
                setting("kind")
            )));
        }
        match format {
            _ if text.trim().is_empty() => Ok(()),
            _ if format != Format::Words && is_three_valued(text) => Err(Error::input(
                "this is a three-valued automaton, not a list of words: only solve, encode and check take one",
            )),
            Format::Abbadingo | Format::Lengths => {
                abbadingo::read(text, format == Format::Abbadingo, self).map_err(|mut error| {
                    // A list of words whose symbols are numbers can start as these formats do.
                    if let Error::Input { cause, .. } = &mut error
                        && self.reader.allow_unlabelled
                        && self.reader.format.is_none()
                    {
                        *cause += &format!(
                            "; if the file is only a list of words, use {}",
                            setting("format").choice(Format::Words)
                        );
                    }
                    error
                })
            }
            Format::Signed => signed::read(text, self),
            Format::Xes => xes::read(text, self),
            Format::Json => json::read(text, self),
            Format::Words => lists::read(&list, self),
            Format::Table | Format::Events | Format::Steps => match table::read(text, extension, self)? {
                table::Outcome::Read => Ok(()),
                table::Outcome::NotATable(_) if self.reader.allow_unlabelled && self.reader.format.is_none() => {
                    lists::read(&list, self)
                }
                table::Outcome::NotATable(why) => Err(why),
            },
        }
    }

    fn finish(mut self) -> Result<Parsed<Sample>> {
        let mut sample = self.builder.build();
        if let Some(classes) = &self.reader.classes {
            self.warnings.extend(self.reader.idle_members(classes, sample.alphabet()));
            sample = sample.with_classes(classes);
        }
        let unlabelled = sample.words().filter(|word| word.observations().next().is_none()).count();
        if !self.reader.allow_unlabelled {
            if unlabelled == sample.len() {
                return Err(Error::input("the file has no labelled words"));
            }
            if let Some(first) = sample.words().position(|word| word.observations().next().is_none()) {
                let place = sample.line(first).map_or(String::new(), |line| format!(", the first on line {line}"));
                self.warnings.push(format!(
                    "words with an unknown label constrain nothing: {unlabelled} of {}{place}",
                    sample.len()
                ));
            }
        }
        Ok(Parsed { value: sample, warnings: self.warnings })
    }
}

fn in_file<T>(parsed: Result<Parsed<T>>, path: &Path) -> Result<Parsed<T>> {
    let mut parsed = parsed.map_err(|error| error.in_file(files::name(path)))?;
    parsed.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", files::name(path)));
    Ok(parsed)
}

/// Refuses a file of a word or an event a line that is past the limits, before memory is spent on it.
fn check_size(text: &str) -> Result<()> {
    if text.len() <= limits::WORDS {
        return Ok(());
    }
    for (count, (line, number)) in text.split('\n').zip(1..).filter(|(line, _)| !line.is_empty()).enumerate() {
        limits::sample(count.saturating_sub(grid::HEAD), 0, 0, None)?;
        if line.len() > limits::LINE_SIZE {
            let (size, length) = (limits::LINE_SIZE >> 20, limits::WORD_LENGTH);
            let cause =
                format!("the line passes the limit of {size} MB: cut it into words of at most {length} symbols");
            return Err(Error::at_line(number, cause));
        }
    }
    Ok(())
}

/// The lines that are not blank or comments, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> + Clone {
    text.split('\n').map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}

/// The warning for the comments that [`lines`] leaves out, if there are any.
fn skipped_comments(text: &str) -> Option<String> {
    let first = text.contains('#').then(|| text.split('\n').position(|line| line.trim_start().starts_with('#')))??;
    Some(format!("lines that start with # are skipped, the first on line {}", first + 1))
}

/// One kind of line end, and one way to write each accented letter.
fn normalise(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.trim_start_matches('\u{feff}'));
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if !text.is_ascii() && !is_nfc(&text) {
        text = text.nfc().collect::<String>().into();
    }
    text
}

/// A name that an escape may have hidden from [`normalise`].
pub(super) fn normalise_name(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// Text from a file, quoted for a message and cut if it is long.
fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

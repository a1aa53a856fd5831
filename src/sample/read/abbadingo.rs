//! The Abbadingo format, with FlexFringe's additions, and PAutomaC's, which is the same without labels.

use rustc_hash::FxHashSet;

use super::labels::{LabelReader, verdict};
use super::{MinusOne, Reading, lines, quote, skipped_comments};
use crate::sample::{ACCEPT, Kind, Symbol};
use crate::{Error, Result, limits};

struct Header {
    words: usize,
    symbols: usize,
    /// Whether a length may be followed by attributes, and whether a symbol may.
    attributes: [bool; 2],
}

fn header(line: &str) -> Option<Header> {
    let count = |field: &str| {
        let (number, attributes) = field.split_once(':').unwrap_or((field, "0"));
        Some((number.parse().ok()?, attributes != "0"))
    };
    let mut fields = line.split_whitespace();
    let (words, symbols) = (count(fields.next()?)?, count(fields.next()?)?);
    let well_ended = fields.next().is_none_or(|third| third.parse::<u64>().is_ok()) && fields.next().is_none();
    well_ended.then_some(Header { words: words.0, symbols: symbols.0, attributes: [words.1, symbols.1] })
}

/// The label of a line that has the shape of a word.
pub(super) fn word_label(line: &str) -> Option<&str> {
    let mut fields = line.split_whitespace();
    let label = fields.next()?;
    (bare(fields.next()?).parse() == Ok(fields.count())).then_some(label)
}

/// Whether a line is a length and that many symbols.
fn is_counted(line: &str) -> bool {
    let mut fields = line.split_whitespace();
    fields.next().is_some_and(|length| length.parse() == Ok(fields.count()))
}

/// A field without FlexFringe's `:attributes` and `/data`.
fn bare(field: &str) -> &str {
    field.split([':', '/']).next().unwrap_or("")
}

fn without_data(field: &str) -> &str {
    field.split_once('/').map_or(field, |parts| parts.0)
}

/// The header and the first lines under it, if there is a header.
fn head(text: &str) -> Option<(Header, Vec<&str>)> {
    let mut lines = lines(text).map(|(line, _)| line);
    Some((header(lines.next()?)?, lines.take(100).collect()))
}

/// Whether more lines under a header start with their length than with a label and their length.
pub(super) fn has_lengths_only(text: &str) -> bool {
    head(text).is_some_and(|(_, lines)| {
        let counted = lines.iter().filter(|line| is_counted(line)).count();
        2 * counted > lines.len() && counted > lines.iter().filter_map(|line| word_label(line)).count()
    }) && !is_tabbed(text)
}

/// Whether the text is beyond doubt in one of these formats: its words are as many and as long as it says.
pub(super) fn is_certain(text: &str) -> bool {
    head(text).is_some_and(|(header, first)| {
        (first.iter().all(|line| is_counted(line)) || first.iter().all(|line| word_label(line).is_some()))
            && header.words > 2
            && lines(text).count() - 1 == header.words
    })
}

/// Whether the text starts as DFAMiner's three-valued automata do, with the same header.
/// As a labelled word, `t 2 0 1` would have the right length.
pub(crate) fn is_three_valued(text: &str) -> bool {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).take(20);
    let is_number = |field: &str| field.bytes().all(|byte| byte.is_ascii_digit());
    let shape =
        |line| str::split_whitespace(line).take(5).map(|field| if is_number(field) { "#" } else { field }).collect();
    let (shapes, sources): (Vec<Vec<_>>, Vec<_>) =
        lines.map(|line| (shape(line), line.split_whitespace().nth(1))).unzip();
    let has = |wanted: &[&[&str]]| shapes.iter().any(|shape| wanted.contains(&&shape[..]));
    let is_no_word = |(shape, source): (&Vec<_>, &Option<_>)| shape[..] == ["t", "#", "#", "#"] && *source != Some("2");
    shapes.first().is_some_and(|header| header[..] == ["#", "#"])
        && (shapes.iter().zip(&sources).any(is_no_word)
            || (shapes.get(1).is_some_and(|second| matches!(second[..], ["#"] | ["i", "#"]))
                && has(&[&["t", "#", "#", "#"], &["a", "#"], &["r", "#"]])))
}

/// `0101<tab>1` could be a header, but rows that all have one tab are a table.
fn is_tabbed(text: &str) -> bool {
    lines(text).take(20).all(|(line, _)| line.matches('\t').count() == 1)
}

/// Whether the text starts as this format does, if perhaps with no header or under a title.
pub(super) fn is_likely(text: &str) -> bool {
    let first: Vec<_> = lines(text).take(20).map(|(line, _)| line).collect();
    if is_tabbed(text) {
        return false;
    }
    let undelimited = |line: &str| !line.contains([',', ';']);
    let words = first
        .iter()
        .filter(|line| {
            word_label(line).is_some_and(undelimited) && line.split_whitespace().last().is_some_and(undelimited)
        })
        .count();
    first.first().is_some_and(|line| header(line).is_some()) || 2 * words >= first.len().max(1)
}

/// Whether the symbols are written `symbol/data`: only without the data are they as few as declared.
fn has_data<'a>(fields: impl Iterator<Item = &'a str> + Clone, declared: usize) -> bool {
    let within = |name: fn(&str) -> &str| {
        let mut names = FxHashSet::default();
        fields.clone().map(name).all(|name| {
            names.insert(name);
            !name.is_empty() && names.len() <= declared.min(limits::ALPHABET)
        })
    };
    !within(|field| field) && within(without_data)
}

/// Reads the words, each after a label if the file is `labelled`.
pub(super) fn read(text: &str, labelled: bool, reading: &mut Reading) -> Result<()> {
    let mut lines = lines(text);
    let (first, number) = lines.next().unwrap_or(("", 1));
    let remedy = format!(
        "start the file with the number of words and the size of the alphabet, as in `{} 2`",
        lines.clone().take(1 << 20).count() + 1
    );
    if word_label(first)
        .filter(|_| labelled)
        .is_some_and(|label| verdict(label).is_some() || (reading.kind != Kind::Dfa && header(first).is_none()))
    {
        return Err(Error::at_line(number, format!("the header is missing, or reads as a word: {remedy}")));
    }
    let header = header(first).ok_or_else(|| {
        Error::at_line(
            number,
            format!("{} is not an Abbadingo header: {remedy}, or put # before a title", quote(first)),
        )
    })?;
    let before = usize::from(labelled);
    if text.len() > limits::WORD_LENGTH {
        let mut total = 0;
        for (line, number) in lines.clone() {
            let length = line.split_whitespace().nth(before).and_then(|length| bare(length).parse().ok()).unwrap_or(0);
            total += line.len().min(length);
            limits::sample(0, total, line.len().min(length), Some(number))?;
        }
    }
    // FlexFringe writes a Mealy step as `input/output`.
    let steps = || lines.clone().flat_map(|(line, _)| line.split_whitespace().skip(before + 1));
    let paired = reading.kind == Kind::Mealy && steps().next().is_some() && steps().all(|step| step.contains('/'));
    if paired {
        reading
            .warnings
            .push("each step is read as input/output, and the labels at the starts of the lines are not used".into());
    }
    let data = labelled && !paired && !header.attributes[1] && text.contains('/') && has_data(steps(), header.symbols);
    if data {
        reading.warnings.push(format!(
            "the header declares {} symbols, so what follows / in each is dropped as data: to keep it, raise that number",
            header.symbols
        ));
    }
    let annotated = data || header.attributes.contains(&true);
    let mut labels = LabelReader::new(MinusOne::Unknown);
    let (mut symbols, mut outputs, mut words) = (Vec::<Symbol>::new(), Vec::new(), 0);
    for (line, number) in lines {
        let mut fields = line.split_whitespace();
        let label = labelled.then(|| fields.next()).flatten();
        let Some(length) = fields.next().and_then(|length| bare(length).parse::<usize>().ok()) else {
            let start = if labelled { "a label, a length" } else { "a length" };
            return Err(Error::at_line(number, format!("{} is not {start} and that many symbols", quote(line))));
        };
        symbols.clear();
        outputs.clear();
        for mut field in fields {
            if let Some((input, output)) = paired.then(|| field.split_once('/')).flatten() {
                outputs.push(labels.read(output, number, reading)?);
                field = input;
            }
            let name = match field {
                _ if header.attributes[1] => bare(field),
                _ if data => without_data(field),
                _ => field,
            };
            if name.is_empty() {
                let cause = format!("a symbol has no name in {}: write one before the : or /", quote(line));
                return Err(Error::at_line(number, cause));
            }
            symbols.push(reading.builder.symbol(name));
        }
        if symbols.len() != length {
            return Err(Error::at_line(
                number,
                format!(
                    "the word is said to have length {length}, but has {} symbols: correct one or the other",
                    symbols.len()
                ),
            ));
        }
        match label {
            None => outputs.push(ACCEPT),
            Some(_) if paired => {}
            Some(label) => {
                // Any text can be a Moore machine's label, so there the rest of the file must show that it is annotated.
                let name = match label {
                    _ if reading.kind == Kind::Dfa => bare(label),
                    _ if annotated => without_data(label),
                    _ => label,
                };
                outputs.push(labels.read(if name.is_empty() { label } else { name }, number, reading)?);
            }
        }
        reading.builder.push(&symbols, &outputs, Some(number))?;
        words += 1;
    }
    if words < header.words {
        let cause = format!(
            "the header declares {} words, but the file has {words}: it may be cut off; if it is whole, correct the header",
            header.words
        );
        return Err(Error::at_line(number, cause));
    }
    if words > header.words {
        reading
            .warnings
            .push(format!("the header declares {} words, but the file has {words}; all are read", header.words));
    }
    if reading.builder.symbols() > header.symbols {
        reading.warnings.push(format!(
            "the header declares {} symbols, but the words use {}",
            header.symbols,
            reading.builder.symbols()
        ));
    }
    if !labelled {
        reading.warnings.push("the words have lengths but no labels, so every one is taken as accepted".into());
    }
    reading.warnings.extend(skipped_comments(text));
    labels.finish(reading)
}

//! Splitting a written word into symbols.

use rustc_hash::FxHashSet;

use super::{Reader, quote};
use crate::sample::{Alphabet, Classes, SampleBuilder, Symbol};
use crate::{Error, Result, limits, setting};

/// A word as it is written, and its line.
pub(super) type Written<'a> = (&'a str, Option<usize>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    Characters,
    WhiteSpace,
    At(String),
}

/// How all the words of a command are split.
pub(super) struct Splitter {
    pub cut: Cut,
    /// Those of λ and ε that stand for the empty word, being no symbol.
    empty_words: Vec<&'static str>,
}

impl Splitter {
    /// Follows the reader's separator, or a model's alphabet, or else what is plain from the words.
    pub fn decide<'a>(words: impl Iterator<Item = Written<'a>> + Clone, reader: &Reader) -> Result<Self> {
        let cut = match (reader.separator.as_deref(), &reader.alphabet) {
            (Some(""), _) => Cut::Characters,
            (Some(" "), _) => Cut::WhiteSpace,
            (Some("\\t"), _) => Cut::At("\t".into()),
            (Some(separator), _) => Cut::At(separator.into()),
            (None, Some(alphabet)) => fitting(words.clone(), alphabet),
            (None, None) => {
                let words = words.clone().filter(|word| !matches!(word.0, "λ" | "ε"));
                match reader.classes.as_ref().filter(|classes| classes.are_characters()) {
                    Some(classes) => text(words, classes)?,
                    None => plain(words)?,
                }
            }
        };
        cut.check_size(words.clone())?;
        let is_symbol = |mark: &str| {
            reader.alphabet.as_ref().is_some_and(|alphabet| alphabet.index(mark).is_some())
                || words.clone().any(|(word, _)| !word.is_ascii() && word != mark && word.contains(mark))
        };
        Ok(Splitter { cut, empty_words: ["λ", "ε"].into_iter().filter(|mark| !is_symbol(mark)).collect() })
    }

    /// Visits the symbols of a word. Returns false if a separator has no symbol before it.
    pub fn each<'a>(&self, word: &'a str, visit: impl FnMut(&'a str)) -> bool {
        self.empty_words.contains(&word) || self.cut.each(word, visit)
    }

    /// Puts the symbols of a word in `symbols`, numbered by `builder`.
    pub fn symbols(
        &self,
        word: &str,
        line: Option<usize>,
        builder: &mut SampleBuilder,
        symbols: &mut Vec<Symbol>,
    ) -> Result<()> {
        symbols.clear();
        builder.split_at(match &self.cut {
            Cut::Characters => "",
            Cut::WhiteSpace => " ",
            Cut::At(separator) => separator,
        });
        if self.each(word, |name| symbols.push(builder.symbol(name))) { Ok(()) } else { Err(empty_symbol(word, line)) }
    }
}

pub(super) fn empty_symbol(word: &str, line: Option<usize>) -> Error {
    Error::Input {
        file: None,
        line,
        cause: format!("the word {} has a separator with no symbol before it", quote(word)),
    }
}

impl Cut {
    pub fn count(&self, word: &str) -> usize {
        if *self == Cut::Characters {
            return word.chars().count();
        }
        let mut count = 0;
        self.each(word, |_| count += 1);
        count
    }

    /// Refuses words that are past the limits, before any is stored.
    fn check_size<'a>(&self, mut words: impl Iterator<Item = Written<'a>> + Clone) -> Result<()> {
        let (bytes, longest) =
            words.clone().fold((0, 0), |(bytes, longest), (word, _)| (bytes + word.len(), word.len().max(longest)));
        let mut total = 0;
        limits::sample(0, bytes, longest, None).or_else(|_| {
            words.try_for_each(|(word, line)| {
                let length = self.count(word);
                total += length;
                limits::sample(0, total, length, line)
            })
        })
    }

    pub fn each<'a>(&self, word: &'a str, mut visit: impl FnMut(&'a str)) -> bool {
        match self {
            Cut::Characters => word.split_inclusive(|_| true).for_each(visit),
            Cut::WhiteSpace => word.split_whitespace().for_each(visit),
            Cut::At(separator) => {
                return word
                    .split_terminator(separator.as_str())
                    .map(str::trim)
                    .inspect(|name| visit(name))
                    .all(|name| !name.is_empty());
            }
        }
        true
    }
}

pub(super) fn has_space(word: &str) -> bool {
    // Most words fail the first test, which takes many bytes at a time.
    word.bytes().fold(false, |found, byte| found | !byte.is_ascii_graphic()) && word.contains(char::is_whitespace)
}

/// The distinct names, or as many as an alphabet may have.
pub(super) fn distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> FxHashSet<&'a str> {
    let mut set = FxHashSet::default();
    names.find(|name| set.insert(*name) && set.len() > limits::ALPHABET);
    set
}

/// The cut under which most words are over the alphabet.
fn fitting<'a>(words: impl Iterator<Item = Written<'a>> + Clone, alphabet: &Alphabet) -> Cut {
    const LOOKED_AT: usize = 2000;
    let known = |cut: &Cut| {
        let is_known = |&(word, _): &Written| {
            let mut known = true;
            cut.each(word, |name| known &= alphabet.index(name).is_some()) && known
        };
        words.clone().filter(|word| word.0.len() > 1).take(LOOKED_AT).filter(is_known).count()
    };
    let spaced = alphabet.index(" ").is_none() && words.clone().any(|(word, _)| has_space(word));
    let mut cuts = vec![Cut::Characters, Cut::WhiteSpace];
    if spaced || alphabet.raw_names().any(|name| name.chars().count() > 1) {
        cuts.reverse();
    }
    cuts.extend([";", ",", "|"].map(|separator| Cut::At(separator.into())));
    cuts.into_iter().rev().max_by_key(known).expect("some cuts")
}

/// Classes of characters are meant for text, whose marks are symbols. Only its spaces can be in doubt.
fn text<'a>(words: impl Iterator<Item = Written<'a>> + Clone, classes: &Classes) -> Result<Cut> {
    let is_symbol = |token: &str| token.chars().nth(1).is_none() || classes.members(token).is_some();
    match words.clone().find(|word| has_space(word.0)).filter(|_| classes.class_of(" ").is_none()) {
        None => Ok(Cut::Characters),
        Some(_) if words.flat_map(|word| word.0.split_whitespace()).all(is_symbol) => Ok(Cut::WhiteSpace),
        Some((word, line)) => {
            let [characters, tokens] = ["", " "].map(|text| setting("separator").text(text));
            let remedy = format!("use {characters} if that is a symbol, or {tokens} if it stands between symbols");
            Err(Error::Input { file: None, line, cause: format!("the word {} has a space: {remedy}", quote(word)) })
        }
    }
}

/// Tokens or characters, unless the words leave that in doubt.
fn plain<'a>(words: impl Iterator<Item = Written<'a>> + Clone) -> Result<Cut> {
    let doubt = |(word, line): Written, why: &str, remedy: &str| {
        Err(Error::Input { file: None, line, cause: format!("the word {} {why}: {remedy}", quote(word)) })
    };
    let set_to = |text: &str| setting("separator").text(text);
    let either = || format!("use {} for white space or {} for characters", set_to(" "), set_to(""));
    let filled = words.filter(|word| !word.0.is_empty());
    let is_list =
        |word: &str| ["[]", "()"].iter().any(|pair| word.starts_with(&pair[..1]) && word.ends_with(&pair[1..]));
    if filled.clone().all(|word| is_list(word.0))
        && let Some(list) = filled.clone().find(|word| word.0.contains(','))
    {
        return doubt(
            list,
            "looks like a list in brackets",
            &format!("write the symbols with spaces between them, or set {}", setting("separator")),
        );
    }
    if let Some(number) = filled.clone().find(|word| is_reformatted(word.0)) {
        let remedy = &format!("export the column as text, or use {} if these are its symbols", set_to(""));
        return doubt(number, "looks like a number that a spreadsheet has rewritten", remedy);
    }
    let spaced = filled.clone().filter(|word| has_space(word.0.trim()));
    let first_spaced = spaced.clone().next();
    for separator in [";", ",", "|", "->", "→", ">", "/", "-", "_", ".", ":"] {
        // Marks within the names of spaced words, as in `log-in log-out`, separate nothing.
        let weak = !matches!(separator, ";" | "," | "|" | "->" | "→");
        if let Some(example) = recurring(filled.clone(), separator, first_spaced.is_some(), weak) {
            return doubt(
                example,
                &format!("seems to have {separator:?} between its symbols"),
                &format!("say so with {}, or {}", set_to(separator), either()),
            );
        }
    }
    let Some(example) = first_spaced else { return Ok(Cut::Characters) };
    let solid = filled.filter(|word| !has_space(word.0.trim()) && word.0.chars().nth(1).is_some());
    if solid.clone().next().is_none() {
        return Ok(Cut::WhiteSpace);
    }
    let tokens = distinct(spaced.clone().flat_map(|word| word.0.split_whitespace()));
    let mut strangers = solid.filter(|word| !tokens.contains(word.0));
    let remedy = &format!("correct it, or {}", either());
    if distinct(strangers.clone().map(|word| word.0)).len() >= spaced.count() {
        return doubt(example, "has a space, but most words have none", remedy);
    }
    let single = tokens.iter().all(|token| token.chars().count() == 1);
    match strangers.find(|word| single && word.0.split_inclusive(|_| true).all(|character| tokens.contains(character)))
    {
        Some(run_together) => {
            doubt(run_together, "has no spaces, but other words have them between the same symbols", remedy)
        }
        None => Ok(Cut::WhiteSpace),
    }
}

/// Whether a word of digits seems to have become a number, as `1.01E+11` or `110.0`.
fn is_reformatted(word: &str) -> bool {
    with_exponent(word).is_some() || (word.ends_with(".0") && word.parse::<f64>().is_ok())
}

/// The value of a number that is written as `1.01E+11` is.
pub(super) fn with_exponent(text: &str) -> Option<f64> {
    (text.len() > 4 && text.contains('+') && text.contains(['e', 'E'])).then(|| text.replace(',', ".").parse().ok())?
}

/// A word with `separator`, if that stands between names throughout, and never as a symbol might.
fn recurring<'a>(
    words: impl Iterator<Item = Written<'a>> + Clone,
    separator: &str,
    spaced: bool,
    weak: bool,
) -> Option<Written<'a>> {
    const LOOKED_AT: usize = 5000;
    let words: Vec<_> = words.take(LOOKED_AT).collect();
    let holders: Vec<_> = words.iter().filter(|word| word.0.contains(separator)).collect();
    let always_last = !weak && holders.len() == words.len() && holders.iter().all(|word| word.0.ends_with(separator));
    let between = |word: &str| {
        let inner = word.strip_suffix(separator).filter(|_| always_last).unwrap_or(word);
        inner.split(separator).all(|name| !name.trim().is_empty())
    };
    // Among spaced words it must account for the spaces, as in `a, b`, or outnumber them by far.
    let gaps =
        |word: &str| word.split(separator).map(|name| name.split_whitespace().count().saturating_sub(1)).sum::<usize>();
    let beside_space = |word: &str| word.contains(&format!("{separator} "));
    let explains = !spaced
        || holders.iter().any(|word| beside_space(word.0)) && words.iter().all(|word| gaps(word.0) == 0)
        || !weak && holders.iter().any(|word| gaps(word.0) > 0) && {
            let names = distinct(words.iter().flat_map(|word| word.0.split(separator).map(str::trim)));
            let tokens = distinct(words.iter().flat_map(|word| word.0.split_whitespace()));
            names.len() <= tokens.len()
        };
    (3 * holders.len() >= words.len() && explains && holders.iter().all(|word| between(word.0)))
        .then(|| holders.first().map(|word| **word))
        .flatten()
}

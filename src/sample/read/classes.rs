//! Classes by name, and the files that define them.

use std::path::Path;

use super::{lines, normalise, normalise_name, quote};
use crate::sample::classes::{Classes, Groups};
use crate::{Error, Result, files};

/// The classes that have a name, and their ranges.
const NAMED: [(&str, &str); 4] = [("digits", "0-9"), ("letters", "A-Za-z"), ("lower", "a-z"), ("upper", "A-Z")];

impl Classes {
    /// Some of `digits`, `letters`, `lower` and `upper`, with commas between them; or else the file of that name.
    pub fn load(source: impl AsRef<Path>) -> Result<Self> {
        let path = source.as_ref();
        let named = |name: &str| NAMED.iter().find(|named| name.trim().eq_ignore_ascii_case(named.0));
        if let Some(named) = path.to_string_lossy().split(',').map(named).collect::<Option<Vec<_>>>() {
            return Self::new(named.iter().map(|&&(_, text)| (text, ranges(text).expect("ranges"))));
        }
        if !path.exists() {
            let cause = "there is no such file, and the classes with a name are digits, letters, lower and upper";
            return Err(Error::input(cause).in_file(path.display()));
        }
        let classes = Self::parse(&files::read_text(path)?).map_err(|error| error.in_file(files::name(path)));
        classes.map(|mut classes| {
            classes.file = Some(path.into());
            classes
        })
    }

    /// Reads lines such as `hex: 0-9 a-f`, or a JSON object with a list of symbols for each name.
    pub fn parse(text: &str) -> Result<Self> {
        let (text, mut groups) = (normalise(text), Groups::default());
        if text.trim_start().starts_with('{') {
            return files::parse_json(&text, "file of classes");
        }
        for (line, number) in lines(&text) {
            let (name, rest) =
                line.split_once([':', '=']).filter(|(name, _)| !name.trim().is_empty()).ok_or_else(|| {
                    let remedy = "write its name, a colon and its symbols, as in `vowel: a e i o u`";
                    Error::at_line(number, format!("{} is not a class: {remedy}", quote(line)))
                })?;
            let added = members(rest).and_then(|members| groups.add(name.trim(), members));
            added.map_err(|cause| Error::at_line(number, cause))?;
        }
        groups.finish()
    }
}

/// The symbols and ranges of a line, with white space or commas between them.
fn members(text: &str) -> Result<Vec<String>, String> {
    let (mut rest, mut members) = (text.trim_start(), Vec::new());
    let is_gap = |letter: char| letter.is_whitespace() || letter == ',';
    // One more than the limit is enough to be refused.
    while !rest.is_empty() && members.len() <= Groups::MOST {
        let (bare, mut length) = rest.split_once(is_gap).map_or((rest, rest.len()), |(bare, _)| (bare, bare.len()));
        if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let quoted = strings.next().and_then(Result::ok);
            length = strings.byte_offset();
            let quoted = quoted.filter(|_| rest[length..].chars().next().is_none_or(is_gap));
            members.push(normalise_name(&quoted.ok_or(r#"a quote is not closed: the symbol " is written "\"""#)?));
        } else if bare.is_empty() || bare == "#" {
            return Err(format!("a lone {} could be a symbol or not: put it in double quotes, or drop it", &rest[..1]));
        } else if bare.chars().nth(1).is_some() && bare.starts_with(['[', '\'', '“', '‘']) {
            return Err(format!("{} has brackets or quotes: drop them, or put it in plain double quotes", quote(bare)));
        } else {
            members.extend(ranges(bare).unwrap_or_else(|| vec![bare.into()]));
        }
        rest = rest[length..].strip_prefix(',').unwrap_or(&rest[length..]).trim_start();
    }
    Ok(members)
}

/// The characters of one or more ranges, such as `a-zA-Z`, if the text is nothing else.
fn ranges(text: &str) -> Option<Vec<String>> {
    let range = |three: &[char]| match *three {
        [first, '-' | '–', last] if first < last => Some(first..=last),
        _ => None,
    };
    let ranges: Vec<_> = text.chars().collect::<Vec<_>>().chunks(3).map(range).collect::<Option<_>>()?;
    Some(ranges.into_iter().flatten().take(Groups::MOST + 1).map(String::from).collect())
}

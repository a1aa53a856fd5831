//! The text beside an arrow: its symbols in groups, as short as they can be said.

use indexmap::{IndexMap, IndexSet};
use unicode_width::UnicodeWidthStr;

use crate::automaton::format::diagram::{Arrow, Diagram, Output, Shape};
use crate::sample::Symbol;

/// Columns in a line of a list, and lines in a label.
const LINE: usize = 26;
const LINES: usize = 30;
/// Outputs wider than this go into a key, once there are more of them than `SPELT_OUT` to write.
const SHORT: usize = 12;
const SPELT_OUT: usize = 6;

const OTHERS: &str = "all others";

/// The transitions between two states, each with whether it is a guess.
pub(super) type Bundle<'a> = Vec<(&'a Arrow<'a>, bool)>;

/// The inputs of a bundle, by their output and whether they are guesses.
type Groups<'a> = IndexMap<(Output<'a>, bool), Vec<Option<Symbol>>>;

fn groups<'a>(bundle: &Bundle<'a>) -> Groups<'a> {
    let mut groups = Groups::new();
    bundle.iter().for_each(|&(arrow, is_guess)| groups.entry((arrow.output, is_guess)).or_default().push(arrow.input));
    groups
}

pub(super) struct Labels<'a> {
    diagram: &'a Diagram<'a>,
    /// The outputs that are written as their number here, if long ones are.
    key: Option<IndexSet<String>>,
}

impl<'a> Labels<'a> {
    pub fn new(diagram: &'a Diagram, bundles: &[Bundle]) -> Self {
        let outputs = bundles.iter().flat_map(|bundle| groups(bundle).into_keys());
        let long = outputs.filter(|group| diagram.output_text(group.0, output_name).width() > SHORT);
        Labels { diagram, key: (long.take(SPELT_OUT + 1).count() > SPELT_OUT).then(IndexSet::new) }
    }

    /// What each class stands for, unless its name says so.
    pub fn classes(&self) -> Vec<String> {
        let classes = self.diagram.inputs.classes().into_iter().flat_map(|classes| classes.iter());
        let note = |(symbol, members): (&str, &[String])| {
            let list = list(members.iter().map(String::as_str));
            let is_plain = symbol == format!("[{}]", list.concat());
            let (more, shown) = (if list.len() > LINES { ", …" } else { "" }, &list[..list.len().min(LINES)]);
            (!is_plain).then(|| format!("{} is {}{more}", printable(symbol), shown.join(", ")))
        };
        classes.filter(|class| self.diagram.inputs.index(class.0).is_some()).filter_map(note).collect()
    }

    pub fn key(self) -> impl Iterator<Item = String> {
        (1..).zip(self.key.into_iter().flatten()).map(|(number, output)| format!("[{number}] {output}"))
    }

    /// The lines of each bundle that is shown leaving one state.
    pub fn of_row(&mut self, row: &[Bundle]) -> Vec<Vec<String>> {
        let row: Vec<_> = row.iter().map(groups).collect();
        let mut lists: Vec<_> = row.iter().flat_map(Groups::values).map(|inputs| self.shortest_list(inputs)).collect();
        // "All others" is true only where every other symbol is in sight.
        let shown: usize = row.iter().flat_map(Groups::values).map(Vec::len).sum();
        if self.diagram.shape != Shape::Nfa && shown == self.diagram.inputs.len() && lists.len() > 1 {
            let sizes = row.iter().flat_map(Groups::values).map(Vec::len);
            let others = lists.iter_mut().zip(sizes).filter(|(list, size)| *size > 2 && columns(list) > 12);
            if let Some((list, _)) = others.max_by_key(|other| other.1) {
                *list = vec![OTHERS.into()];
            }
        }
        let mut lists = lists.into_iter();
        let mut label = |groups: &Groups| {
            let (mut lines, is_mixed) = (Vec::new(), groups.keys().any(|group| !group.1));
            let mut listed: Vec<_> = groups.keys().zip(&mut lists).collect();
            listed.sort_by_key(|(_, list)| *list == [OTHERS]);
            for (&(output, is_guess), list) in listed {
                let mut group = wrapped(list, ",");
                if self.diagram.shape.has_arrow_outputs() {
                    let (inputs, output) = (group.pop().expect("a line") + " /", self.output(output));
                    match output.width() > 4 && inputs.width() + output.width() > LINE {
                        true => {
                            group.extend([inputs].into_iter().chain(wrapped(output.split(' ').map(String::from), "")))
                        }
                        false => group.push(format!("{inputs} {output}")),
                    }
                }
                if is_guess && is_mixed {
                    group[0].insert(0, '(');
                    group.last_mut().expect("a line").push(')');
                }
                lines.extend(group);
            }
            if lines.len() > LINES {
                let more = lines.drain(LINES - 1..).count();
                lines.push(format!("and {more} more lines"));
            }
            lines
        };
        row.iter().map(&mut label).collect()
    }

    /// An output, or its number in the key.
    fn output(&mut self, output: Output) -> String {
        let text = self.diagram.output_text(output, output_name);
        match &mut self.key {
            Some(key) if text.width() > SHORT => format!("[{}]", key.insert_full(text).0 + 1),
            _ => text,
        }
    }

    /// The inputs, which are sorted, or those that are not among them if that is much shorter.
    fn shortest_list(&self, inputs: &[Option<Symbol>]) -> Vec<String> {
        let (symbols, all) = (Vec::from_iter(inputs.iter().flatten().copied()), self.diagram.inputs.len());
        let listed = |symbols: &[Symbol]| list(self.diagram.inputs.spelt(symbols));
        let mut list = listed(&symbols);
        if symbols.len() > 2 && 2 * symbols.len() > all {
            let absent = (0..all as Symbol).filter(|symbol| symbols.binary_search(symbol).is_err());
            let mut rest = listed(&Vec::from_iter(absent));
            match rest.first_mut() {
                Some(first) => first.insert_str(0, "all but "),
                None => rest.push("all".into()),
            }
            if columns(&rest) + 6 < columns(&list) {
                list = rest;
            }
        }
        list.extend(inputs.contains(&None).then(|| "λ".into()));
        list
    }
}

/// The names, with three or more numbers or letters in a row as a range.
fn list<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let rank = |name: &str| match (name.parse::<u32>(), name.parse::<char>()) {
        (Ok(number), _) if number.to_string() == name => (0, u64::from(number)),
        (_, Ok(letter)) if letter.is_alphabetic() => (1, letter as u64),
        _ => (2, 0),
    };
    let mut names: Vec<_> = names.map(|name| (rank(name), name)).collect();
    names.sort_by_key(|name| name.0);
    let pieces = |run: &[(_, &str)]| match run {
        [first, _, .., last] => vec![format!("{}-{}", printable(first.1), printable(last.1))],
        _ => run.iter().map(|name| input_name(name.1)).collect(),
    };
    names.chunk_by(|a, b| (a.0.0, a.0.1 + 1) == b.0).flat_map(pieces).collect()
}

fn columns(list: &[String]) -> usize {
    list.iter().map(|piece| piece.width() + 2).sum::<usize>().saturating_sub(2)
}

/// The pieces in lines, with `mark` and a space or a line break between them.
fn wrapped(list: impl IntoIterator<Item = String>, mark: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in list {
        match lines.last_mut() {
            Some(line) if line.width() + 2 + piece.width() <= LINE => line.extend([mark, " ", &piece]),
            last => {
                last.into_iter().for_each(|line| line.push_str(mark));
                lines.push(piece);
            }
        }
    }
    lines
}

/// In quotes if it would be invisible, or could pass for a list, a range or a phrase of the picture's own.
fn input_name(name: &str) -> String {
    let is_end = |end: &str| end.parse::<u32>().is_ok() || end.parse().is_ok_and(char::is_alphabetic);
    let is_range = name.split_once('-').is_some_and(|(first, last)| is_end(first) && is_end(last));
    let is_phrase = matches!(name, "," | "λ" | "all" | OTHERS) || name.starts_with("all but ");
    let is_bracketed = name.starts_with('(') || name == ")";
    quoted(name, is_range || is_phrase || is_bracketed || name.contains(", ") || name.contains(" / "))
}

fn output_name(name: &str) -> String {
    let number = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    quoted(name, matches!(name, "?" | "λ") || number.is_some_and(|number| number.parse::<u32>().is_ok()))
}

fn quoted(name: &str, is_confusing: bool) -> String {
    match is_confusing || name.is_empty() || name.trim() != name {
        true => format!("“{}”", printable(name)),
        false => printable(name),
    }
}

/// A name with the characters that XML cannot hold, or that would not show, written out. A very long one is cut.
pub(super) fn printable(name: &str) -> String {
    const SHOWN: usize = 200;
    let hidden = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    let shown =
        |character: char| if hidden(character) { character.escape_default().to_string() } else { character.into() };
    name.chars().take(SHOWN).map(shown).chain(name.chars().nth(SHOWN).map(|_| "…".into())).collect()
}

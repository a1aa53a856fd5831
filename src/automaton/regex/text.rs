//! An expression in the syntax that Python's `re` and Rust's `regex` share.

use super::expression::{EMPTY, Expressions, Id, NOTHING, Node};
use crate::sample::Symbol;

/// Past this many symbols, groups do not capture: a matcher keeps every capture for every place in the expression.
const CAPTURING: usize = 300;

/// How tightly a text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Sequence,
    Atom,
}

pub(super) fn write(expressions: &Expressions, id: Id) -> String {
    let open = if expressions.size(id).written_out > CAPTURING { "(?:" } else { "(" };
    let writer = Writer { expressions, open };
    // A choice is grouped, so that anchors can be put around the text. Spaces at the ends would get lost.
    let text = writer.at_least(Binding::Sequence, id);
    if text.starts_with(' ') || text.ends_with(' ') { format!("{open}{text})") } else { text }
}

struct Writer<'a> {
    expressions: &'a Expressions<'a>,
    open: &'static str,
}

impl Writer<'_> {
    fn at_least(&self, needed: Binding, id: Id) -> String {
        let (text, binding) = self.text(id);
        if binding < needed { format!("{}{text})", self.open) } else { text }
    }

    fn text(&self, id: Id) -> (String, Binding) {
        match self.expressions.node(id) {
            _ if id == NOTHING => (r"[^\s\S]".into(), Binding::Atom),
            _ if id == EMPTY => ("()".into(), Binding::Atom),
            Node::Set(symbols) => self.set(symbols),
            Node::Sequence(parts) => {
                (parts.iter().map(|&part| self.at_least(Binding::Sequence, part)).collect(), Binding::Sequence)
            }
            Node::Choice(branches) => {
                let mut texts: Vec<_> = branches.iter().map(|&branch| self.text(branch).0).collect();
                texts.sort_by(|a, b| a.trim_start_matches(['[', '(']).cmp(b.trim_start_matches(['[', '('])));
                (texts.join("|"), Binding::Choice)
            }
            &Node::Repeat(body, least, most) => {
                let body = self.at_least(Binding::Atom, body);
                let text = match (least, most) {
                    (0, None) => body + "*",
                    (1, None) => body + "+",
                    (_, None) => format!("{body}{{{least},}}"),
                    (0, Some(1)) => body + "?",
                    (2, Some(2)) if body.len() <= 2 => body.repeat(2),
                    (_, Some(most)) if most == least => format!("{body}{{{least}}}"),
                    (_, Some(most)) => format!("{body}{{{least},{most}}}"),
                };
                (text, Binding::Sequence)
            }
        }
    }

    fn set(&self, symbols: &[Symbol]) -> (String, Binding) {
        let (mut letters, mut branches) = (Vec::new(), Vec::<String>::new());
        for name in symbols.iter().flat_map(|&symbol| self.expressions.alphabet.members(symbol)) {
            match name.parse() {
                Ok(letter) => letters.push(letter),
                Err(_) => branches.push(name.chars().map(literal).collect()),
            }
        }
        let binding = match branches.len() + usize::from(!letters.is_empty()) {
            1 if branches.is_empty() => Binding::Atom,
            1 => Binding::Sequence,
            _ => Binding::Choice,
        };
        match letters[..] {
            [] => {}
            [only] => branches.push(literal(only)),
            _ => branches.push(class(letters)),
        }
        (branches.join("|"), binding)
    }
}

fn class(mut letters: Vec<char>) -> String {
    letters.sort_unstable();
    let (mut text, mut hyphen) = (String::from("["), "");
    let member = |letter| escaped(letter, r"\[]^-");
    // A range of punctuation is no help to a reader, unless it is long.
    for run in letters.chunk_by(|&a, &b| a as u32 + 1 == b as u32) {
        for run in run.chunk_by(|a, b| run.len() > 30 || a.is_alphanumeric() && b.is_alphanumeric()) {
            match *run {
                [first, _, .., last] => text += &format!("{}-{}", member(first), member(last)),
                ['-'] => hyphen = "-",
                _ => text.extend(run.iter().copied().map(member)),
            }
        }
    }
    text + hyphen + "]"
}

fn literal(letter: char) -> String {
    escaped(letter, r"\.+*?()|[]{}^$")
}

fn escaped(letter: char, special: &str) -> String {
    let is_unseen = letter.is_control() || letter.is_whitespace() && letter != ' ' || letter == '\u{feff}';
    match letter {
        '\t' | '\n' | '\r' => letter.escape_default().to_string(),
        '\0'..='\u{ff}' if is_unseen => format!(r"\x{:02x}", letter as u32),
        _ if is_unseen => format!(r"\u{:04x}", letter as u32),
        _ if special.contains(letter) => format!(r"\{letter}"),
        _ => letter.into(),
    }
}

//! From a solver's output back to an automaton.

use std::io::BufRead;
use std::path::Path;

use super::dimacs::Description;
use super::output::read_answer;
use super::{Answer, Assignment};
use crate::automaton::Automaton;
use crate::encoding::{Lit, TRUE, Variables};
use crate::merging::PrefixTree;
use crate::sample::{SampleBuilder, UNKNOWN};
use crate::{Error, Result, files, limits};

/// The automaton in a solver's `output` for a `formula` that [`Formula::write`](crate::Formula::write)
/// wrote, or `None` if the solver found it unsatisfiable.
///
/// The assignment is checked against every clause, and the automaton against the sample.
pub fn decode(formula: impl BufRead, output: &[u8]) -> Result<Option<Automaton>> {
    decode_named(formula, output, ["the formula", "the solver's output"])
}

/// [`decode`] from two files, which may be gzipped; `-` is standard input.
pub fn decode_files(formula: &Path, output: &Path) -> Result<Option<Automaton>> {
    let answer = files::read_bytes(output)?;
    decode_named(files::open(formula)?, &answer, [&files::name(formula), &files::name(output)])
}

fn decode_named(formula: impl BufRead, output: &[u8], names: [&str; 2]) -> Result<Option<Automaton>> {
    let mut lines =
        formula.lines().zip(1..).map(|(line, number)| line.map(|line| (line, number)).map_err(Error::io(names[0])));
    let head = Head::read(&mut lines).map_err(|error| error.in_file(names[0]))?;
    let assignment = match read_answer(output, head.count).map_err(|error| error.in_file(names[1]))? {
        Answer::Satisfiable(assignment) => assignment,
        Answer::Unsatisfiable => return Ok(None),
        Answer::Unknown => {
            return Err(Error::input("the solver gave up, which says nothing about the formula").in_file(names[1]));
        }
    };
    check_clauses(lines, head.clauses, &assignment, names[1]).map_err(|error| error.in_file(names[0]))?;
    let sample = head.sample.build();
    let tree = PrefixTree::with_budget(&sample, head.max_errors).map_err(|error| error.in_file(names[0]))?;
    let mut variables = Variables { states: head.states, ..Variables::default() };
    let mut complete = true;
    for (is_colour, index, row) in head.rows {
        let (rows, length) = if is_colour {
            (&mut variables.colours, tree.capacity())
        } else {
            (&mut variables.transitions, head.states * tree.symbols())
        };
        rows.resize(length, Vec::new());
        complete &= row.len() == head.states && rows.get_mut(index).map(|place| *place = row).is_some();
    }
    let read = complete.then(|| variables.read(&tree, |literal| assignment.holds(literal))).flatten();
    let automaton = read.map(|read| read.0).filter(|automaton| automaton.mistakes(&sample).len() <= head.max_errors);
    automaton.map(Some).ok_or_else(|| {
        Error::input("the comments do not describe these clauses: encode the sample again").in_file(names[0])
    })
}

/// What stands before the clauses.
struct Head {
    sample: SampleBuilder,
    states: usize,
    max_errors: usize,
    /// Whether the variables are a node's colours or a transition's targets, its index, and they.
    rows: Vec<(bool, usize, Vec<Lit>)>,
    count: Lit,
    clauses: u64,
}

impl Head {
    fn read(lines: &mut impl Iterator<Item = Result<(String, usize)>>) -> Result<Self> {
        let mut known: Option<(Description, SampleBuilder)> = None;
        let mut rows = Vec::new();
        let foreign = || {
            Error::input("this is not a formula from `mindfa encode`: its first comment or its `p cnf` line is missing")
        };
        for line in lines {
            let (line, number) = line?;
            let line = line.trim_start_matches('\u{feff}');
            let damaged = || Error::at_line(number, "this line is damaged: encode the sample again");
            let mut fields = line.split_whitespace();
            let key = (fields.next().unwrap_or("c"), fields.next().unwrap_or(""));
            let numbers =
                || fields.map(|field| field.parse::<Lit>().map_err(|_| damaged())).collect::<Result<Vec<_>>>();
            match key {
                ("c", "mindfa") => {
                    known = Some(describe(line.split_once("mindfa").map_or("", |halves| halves.1), number)?)
                }
                ("c", "word") => {
                    let (description, sample) = known.as_mut().ok_or_else(foreign)?;
                    let numbers: Vec<_> = numbers()?.into_iter().map(|number| number as u32).collect();
                    let parts =
                        numbers.split_first().and_then(|(&length, rest)| rest.split_at_checked(length as usize));
                    let in_range = |&(symbols, labels): &(&[u32], &[u32])| {
                        symbols.iter().all(|&symbol| (symbol as usize) < description.alphabet.len())
                            && labels
                                .iter()
                                .all(|&label| label == UNKNOWN || (label as usize) < description.labels.len())
                    };
                    let (symbols, labels) = parts.filter(in_range).ok_or_else(damaged)?;
                    sample.push(symbols, labels, Some(number))?;
                }
                ("c", name @ ("colour" | "transition")) => {
                    let numbers = numbers()?;
                    let (&index, row) = numbers.split_first().ok_or_else(damaged)?;
                    rows.push((
                        name == "colour",
                        index as usize,
                        row.iter().map(|&literal| if literal == 0 { -TRUE } else { literal }).collect(),
                    ));
                }
                ("c", _) => {}
                ("p", "cnf") => {
                    let (description, sample) = known.ok_or_else(foreign)?;
                    let [count @ 0..=Lit::MAX, clauses @ 0..=Lit::MAX] = numbers()?[..] else { return Err(damaged()) };
                    let Description { states, max_errors, .. } = description;
                    return Ok(Head { sample, states, max_errors, rows, count, clauses: clauses as u64 });
                }
                _ => break,
            }
        }
        Err(foreign())
    }
}

/// Reads the first comment, and starts a sample over its alphabets.
fn describe(json: &str, line: usize) -> Result<(Description, SampleBuilder)> {
    let damaged = |why: String| Error::at_line(line, format!("the description of the formula is damaged: {why}"));
    let description: Description = serde_json::from_str(json).map_err(|error| damaged(error.to_string()))?;
    if description.format != Description::version(description.classes.as_ref()) {
        return Err(Error::at_line(
            line,
            format!("this version reads formula format 1, or 2 with classes, not {}", description.format),
        ));
    }
    let mut sample = SampleBuilder::new(description.kind);
    if let Some(classes) = &description.classes {
        sample = sample.build().with_classes(classes).into();
    }
    let symbols_distinct = (0..).zip(&description.alphabet).all(|(index, name)| sample.symbol(name) == index);
    let labels_distinct =
        (0..).zip(&description.labels).all(|(index, name)| sample.label(name).is_ok_and(|label| label == index));
    if !symbols_distinct
        || !labels_distinct
        || description.states.saturating_mul(description.alphabet.len().max(1)) > limits::TRANSITIONS
    {
        return Err(damaged("its names repeat or its size is past the limit".into()));
    }
    Ok((description, sample))
}

fn check_clauses(
    lines: impl Iterator<Item = Result<(String, usize)>>,
    expected: u64,
    assignment: &Assignment,
    output: &str,
) -> Result<()> {
    let (mut clauses, mut satisfied) = (0, false);
    for line in lines {
        let (line, number) = line?;
        for field in line.split_ascii_whitespace().take_while(|&field| field != "c") {
            match field.parse::<Lit>().map_err(|_| Error::at_line(number, format!("{field:?} is not a literal")))? {
                0 if std::mem::take(&mut satisfied) => clauses += 1,
                0 => {
                    return Err(Error::at_line(
                        number,
                        format!(
                            "the assignment in {output} does not satisfy this clause: it is wrong, or for another formula"
                        ),
                    ));
                }
                literal => satisfied |= assignment.holds(literal),
            }
        }
    }
    if clauses < expected {
        return Err(Error::input(format!("the file is cut off: it has {clauses} of its {expected} clauses")));
    }
    Ok(())
}

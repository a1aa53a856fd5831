//! From a solver's output back to an automaton.

use std::io::BufRead;
use std::path::Path;

use super::dimacs::{Description, Unusual};
use super::output::read_answer;
use super::{Answer, Assignment};
use crate::automaton::{Automaton, Model};
use crate::colouring::{Form, Problem, Specification};
use crate::encoding::{Lit, ProductVariables, TRUE, Tables, Variables};
use crate::merging::PrefixTree;
use crate::sample::{Alphabet, Kind, SampleBuilder, UNKNOWN};
use crate::{Error, Result, files, limits};

/// The answer in a solver's output, for a formula of any problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded {
    /// What the formula asked for.
    pub form: Form,
    /// The automaton, the NFA or each of the parts; none if the solver found the formula unsatisfiable.
    pub models: Vec<Model>,
}

impl Decoded {
    /// Reads a solver's `output` for a `formula` that [`Formula::write`](crate::Formula::write) wrote.
    ///
    /// The assignment is checked against every clause, and the answer against the sample and the demands.
    pub fn read(formula: impl BufRead, output: &[u8]) -> Result<Self> {
        decode_named(formula, output, ["the formula", "the solver's output"])
    }

    /// [`Decoded::read`] from two files, which may be gzipped; `-` is standard input.
    pub fn read_files(formula: &Path, output: &Path) -> Result<Self> {
        let answer = files::read_bytes(output)?;
        decode_named(files::open(formula)?, &answer, [&files::name(formula), &files::name(output)])
    }

    fn into_automaton(mut self) -> Result<Option<Automaton>> {
        match (self.form, self.models.pop()) {
            (_, None) => Ok(None),
            (Form::Deterministic, Some(Model::Automaton(automaton))) => Ok(Some(automaton)),
            _ => Err(Error::Options("the formula is for an NFA or a decomposition, which `Decoded` reads".into())),
        }
    }
}

/// [`Decoded::read`] for a formula of one deterministic automaton: it, or `None` if there is none.
pub fn decode(formula: impl BufRead, output: &[u8]) -> Result<Option<Automaton>> {
    Decoded::read(formula, output)?.into_automaton()
}

/// [`decode`] from two files, which may be gzipped; `-` is standard input.
pub fn decode_files(formula: &Path, output: &Path) -> Result<Option<Automaton>> {
    Decoded::read_files(formula, output)?.into_automaton()
}

fn decode_named(formula: impl BufRead, output: &[u8], names: [&str; 2]) -> Result<Decoded> {
    let mut lines =
        formula.lines().zip(1..).map(|(line, number)| line.map(|line| (line, number)).map_err(Error::io(names[0])));
    let head = Head::read(&mut lines).map_err(|error| error.in_file(names[0]))?;
    let form = head.description.problem.unwrap_or_default().form;
    let assignment = match read_answer(output, head.count).map_err(|error| error.in_file(names[1]))? {
        Answer::Satisfiable(assignment) => assignment,
        Answer::Unsatisfiable => return Ok(Decoded { form, models: Vec::new() }),
        Answer::Unknown => {
            return Err(Error::input("the solver gave up, which says nothing about the formula").in_file(names[1]));
        }
    };
    check_clauses(lines, head.clauses, &assignment, names[1]).map_err(|error| error.in_file(names[0]))?;
    let models = head.models(&assignment).map_err(|error| error.in_file(names[0]))?;
    models.map(|models| Decoded { form, models }).ok_or_else(|| {
        Error::input("the comments do not describe these clauses: encode the sample again").in_file(names[0])
    })
}

/// What stands before the clauses.
struct Head {
    sample: SampleBuilder,
    description: Description,
    /// For automata as input, the product.
    product: Option<Automaton>,
    /// The variables as JSON, for a problem that is not one of colouring a tree.
    variables: String,
    /// Whether the variables are a node's colours or a transition's targets, its index, and they.
    rows: Vec<(bool, usize, Vec<Lit>)>,
    count: Lit,
    clauses: u64,
}

impl Head {
    /// The answer that `assignment` describes, if it describes one that fits.
    fn models(self, assignment: &Assignment) -> Result<Option<Vec<Model>>> {
        let Description { kind, states, max_errors, problem, .. } = self.description;
        let (Unusual { form, prefix_closed }, holds) =
            (problem.unwrap_or_default(), |literal| assignment.holds(literal));
        let finish = |found: Automaton| if prefix_closed && kind == Kind::Dfa { found.prefix_closed() } else { found };
        if let Some(table) = self.product {
            let suits = table.kind() == if kind == Kind::Mealy { kind } else { Kind::Moore }
                && (kind != Kind::Dfa || *table.labels() == Alphabet::verdicts());
            let variables = serde_json::from_str::<ProductVariables>(&self.variables).ok().filter(|_| suits);
            let product = Specification::new("", kind, table);
            let found = variables.and_then(|variables| variables.read(&product, holds)).map(finish);
            return Ok(found.filter(|found| product.violation(found).is_none()).map(|found| vec![found.into()]));
        }
        let sample = self.sample.build();
        let tree = PrefixTree::with_budget(&sample, max_errors)?;
        if form != Form::Deterministic {
            let problem = Problem { form, ..Problem::of(&tree) };
            let tables = serde_json::from_str::<Tables>(&self.variables).ok().filter(|_| kind == Kind::Dfa);
            let nfa = |tables: Tables| tables.nfa(&sample, holds).filter(|nfa| problem.is_solved_by_nfa(nfa));
            let parts = |tables: Tables| tables.parts(&sample, holds).filter(|parts| problem.is_solved_by_parts(parts));
            return Ok(match form {
                Form::Nfa => tables.and_then(nfa).map(|nfa| vec![Model::Nfa(nfa)]),
                _ => tables.and_then(parts).map(|parts| parts.into_iter().map(Model::from).collect()),
            });
        }
        let mut variables = Variables { states, ..Variables::default() };
        let mut complete = true;
        for (is_colour, index, row) in self.rows {
            let (rows, length) = if is_colour {
                (&mut variables.colours, tree.capacity())
            } else {
                (&mut variables.transitions, states * tree.symbols())
            };
            rows.resize(length, Vec::new());
            complete &= row.len() == states && rows.get_mut(index).map(|place| *place = row).is_some();
        }
        let found = complete.then(|| variables.read(&tree, holds)).flatten().map(|read| finish(read.0));
        Ok(found.filter(|found| found.mistakes(&sample).len() <= max_errors).map(|found| vec![found.into()]))
    }

    fn read(lines: &mut impl Iterator<Item = Result<(String, usize)>>) -> Result<Self> {
        let mut known: Option<(Description, SampleBuilder)> = None;
        let (mut rows, mut product, mut variables) = (Vec::new(), None, String::new());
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
            let rest = || line.split_once(key.1).map_or("", |halves| halves.1);
            let is_unusual = known.as_ref().is_some_and(|known| known.0.problem.is_some());
            match key {
                ("c", "mindfa") => known = Some(describe(rest(), number)?),
                ("c", "product") if is_unusual => product = Some(serde_json::from_str(rest()).map_err(|_| damaged())?),
                ("c", "variables") if is_unusual && rest().trim_start().starts_with('{') => variables = rest().into(),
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
                    return Ok(Head { sample, description, product, variables, rows, count, clauses: clauses as u64 });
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
    if description.format != description.version() {
        return Err(Error::at_line(
            line,
            format!(
                "this version reads formula format 1, or 2 with classes or another problem, not {}",
                description.format
            ),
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

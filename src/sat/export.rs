//! One formula as a DIMACS file.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::dimacs::{Description, Writer};
use crate::colouring::Demands;
use crate::encoding::{Encoder, Encoding, Family, Layout, Lit, Sink, Symmetry, TRUE};
use crate::merging::PrefixTree;
use crate::sample::{ErrorBudget, Sample, UNKNOWN};
use crate::{Choice, Error, Result, limits, setting};

/// Which formula to write.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// How the colouring becomes clauses.
    pub encoding: Encoding,
    /// How renumberings of one automaton are ruled out.
    pub symmetry: Symmetry,
    /// Allow this many wrong labels: a number, or a percentage such as 1%.
    pub max_errors: ErrorBudget,
}

impl EncodeOptions {
    /// Refuses choices among the usual problem's formulas, if `demands` make it another.
    pub(crate) fn check(self, demands: &Demands) -> Result<()> {
        demands.refuse(&[
            (self.max_errors != ErrorBudget::default(), &setting("max_errors")),
            (self.encoding != Encoding::default(), &setting("encoding")),
            (self.symmetry != Symmetry::default(), &setting("symmetry")),
        ])
    }
}

/// The size of a formula.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The encoding used; never `Auto`.
    pub encoding: Encoding,
    /// How many variables there are.
    pub variables: u32,
    /// How many clauses there are.
    pub clauses: u64,
    /// How many clauses each family has, leaving out those with none.
    pub families: indexmap::IndexMap<String, u64>,
}

/// A CNF formula that is satisfiable exactly when a consistent automaton of at most some size exists.
///
/// ```
/// let sample = mindfa::Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
/// let formula = mindfa::Formula::new(&sample, 2, Default::default())?;
/// let mut dimacs = Vec::new();
/// formula.write(&mut dimacs)?;
/// assert!(String::from_utf8(dimacs)?.contains("p cnf"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Formula<'a> {
    tree: PrefixTree<'a>,
    states: usize,
    options: EncodeOptions,
}

#[derive(Default)]
struct Counter([u64; Family::Symmetry as usize + 1]);

impl Sink for Counter {
    #[inline]
    fn clause(&mut self, family: Family, _: &[Lit]) {
        self.0[family as usize] += 1;
    }
}

impl<'a> Formula<'a> {
    /// The formula for at most `states` states. One past the limit on size is refused at once.
    pub fn new(sample: &'a Sample, states: usize, options: EncodeOptions) -> Result<Self> {
        if states == 0 {
            return Err(Error::Options("an automaton has at least 1 state".into()));
        }
        let formula =
            Formula { tree: PrefixTree::with_budget(sample, options.max_errors.allowed(sample))?, states, options };
        check_size(&formula.layout(), states)?;
        Ok(formula)
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(&self.tree, self.options.encoding, self.options.symmetry)
    }

    /// Counts the variables and clauses.
    pub fn statistics(&self) -> Statistics {
        let (layout, mut counter) = (self.layout(), Counter::default());
        let variables = Encoder::whole(&layout, self.states, &mut counter).count() as u32;
        let names = Family::ALL.iter().map(|family| family.name().to_owned());
        let families = names.zip(counter.0).filter(|&(_, count)| count > 0).collect();
        Statistics { encoding: layout.encoding, variables, clauses: counter.0.iter().sum(), families }
    }

    /// Streams DIMACS, with comments that hold all that [`decode`](crate::decode) needs.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let (layout, mut counter) = (self.layout(), Counter::default());
        let mut output = BufWriter::new(output);
        let encoder = Encoder::whole(&layout, self.states, &mut counter);
        self.describe(&layout, &encoder, &mut output)?;
        stream(&layout, encoder, &counter, output)
    }

    /// Writes the formula to a file, whole or not at all; `-` is standard output.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::files::write(path.as_ref(), |output| self.write(output))
    }

    fn describe(&self, layout: &Layout, encoder: &Encoder, output: &mut impl Write) -> io::Result<()> {
        let sample = self.tree.sample();
        let description = Description {
            format: Description::version(sample.alphabet().classes()),
            classes: sample.alphabet().classes().cloned(),
            kind: sample.kind(),
            states: self.states,
            max_errors: self.tree.max_errors(),
            encoding: layout.encoding,
            symmetry: layout.symmetry,
            alphabet: sample.alphabet().names().map(str::to_owned).collect(),
            labels: sample.labels().names().map(str::to_owned).collect(),
        };
        writeln!(output, "c mindfa {}", serde_json::to_string(&description)?)?;
        let mut digits = itoa::Buffer::new();
        let mut comment = |name: &str, numbers: &mut dyn Iterator<Item = i64>| {
            output.write_all(name.as_bytes())?;
            for number in numbers {
                output.write_all(b" ")?;
                output.write_all(digits.format(number).as_bytes())?;
            }
            output.write_all(b"\n")
        };
        for word in sample.words() {
            let labels = word.labels.iter().map(|&label| if label == UNKNOWN { -1 } else { label.into() });
            comment(
                "c word",
                &mut [word.symbols.len() as i64]
                    .into_iter()
                    .chain(word.symbols.iter().map(|&symbol| symbol.into()))
                    .chain(labels),
            )?;
        }
        let variables = &encoder.variables;
        for (name, rows) in
            [("c colour", &variables.colours), ("c transition", &variables.transitions), ("c label", &encoder.labels)]
        {
            for (index, row) in (0..).zip(rows).filter(|(_, row)| !row.is_empty()) {
                comment(
                    name,
                    &mut [index]
                        .into_iter()
                        .chain(row.iter().map(|&literal| if literal == -TRUE { 0 } else { literal.into() })),
                )?;
            }
        }
        Ok(())
    }
}

fn check_size(layout: &Layout, states: usize) -> Result<()> {
    let clauses = layout.estimate(layout.vertices(), states);
    if clauses > limits::CLAUSES {
        return Err(Error::Limit(format!(
            "the formula would have about {clauses:.1e} clauses and take {:.0} GB, past the limit of {:.0e} clauses: ask for fewer states or a smaller encoding",
            clauses * 22e-9,
            limits::CLAUSES
        )));
    }
    Ok(())
}

/// Encodes again, into `output`: the header needs the counts, and the clauses are never stored.
fn stream(layout: &Layout, counted: Encoder, counter: &Counter, output: impl Write) -> io::Result<()> {
    let (states, mut writer) = (counted.variables.states, Writer::new(output, counted.count(), counter.0.iter().sum()));
    drop(counted);
    Encoder::whole(layout, states, &mut writer);
    writer.finish()
}

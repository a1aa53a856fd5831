//! One formula as a DIMACS file.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::dimacs::{Description, Unusual, Writer};
use crate::colouring::{Conflicts, Demands, Form, Specification};
use crate::encoding::{
    Encoder, Encoding, Family, Layout, Lit, ProductFormula, ProductVariables, Shape, Sink, Symmetry, TRUE, Tables,
};
use crate::merging::PrefixTree;
use crate::sample::{ErrorBudget, Sample, UNKNOWN};
use crate::{Choice, Error, Result, Stop, limits, setting};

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
            (self.encoding != Encoding::default() && !demands.colours_a_tree(), &setting("encoding")),
            (self.symmetry != Symmetry::default() && !demands.colours_a_tree(), &setting("symmetry")),
        ])
    }
}

/// The size of a formula.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The encoding used. It is `Auto` only for a problem that has no choice of one.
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
    sample: Cow<'a, Sample>,
    /// For automata as input, all that is demanded.
    product: Option<Specification>,
    unusual: Option<Unusual>,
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

/// A formula, ready to write its clauses.
enum Prepared<'a> {
    Colouring(Layout<'a>),
    Product(ProductFormula<'a>, &'a Specification),
    Shape(Shape, &'a PrefixTree<'a>),
}

/// The variables of a formula that has been written.
enum Numbered<'a> {
    Colouring(Box<Encoder<'a>>),
    Product(ProductVariables),
    Shape(Tables),
}

impl Prepared<'_> {
    fn estimate(&self, states: usize) -> f64 {
        match self {
            Prepared::Colouring(layout) => layout.estimate(layout.vertices(), states),
            Prepared::Product(formula, _) => formula.estimate(states),
            Prepared::Shape(shape, tree) => shape.estimate(tree, states),
        }
    }

    fn encode(&self, states: usize, sink: &mut impl Sink) -> Numbered<'_> {
        match self {
            Prepared::Colouring(layout) => Numbered::Colouring(Box::new(Encoder::whole(layout, states, sink))),
            Prepared::Product(formula, _) => Numbered::Product(formula.encode(states, sink)),
            Prepared::Shape(shape, tree) => Numbered::Shape(shape.encode(tree, states, sink)),
        }
    }

    fn choices(&self) -> (Encoding, Symmetry) {
        if let Prepared::Colouring(layout) = self { (layout.encoding, layout.symmetry) } else { Default::default() }
    }
}

impl Numbered<'_> {
    fn count(&self) -> Lit {
        match self {
            Numbered::Colouring(encoder) => encoder.count(),
            Numbered::Product(variables) => variables.count,
            Numbered::Shape(tables) => tables.variables,
        }
    }
}

impl<'a> Formula<'a> {
    /// The formula for at most `states` states. One past the limit on size is refused at once.
    pub fn new(sample: &'a Sample, states: usize, options: EncodeOptions) -> Result<Self> {
        Self::with_demands(sample, &Demands::default(), states, options)
    }

    /// [`Formula::new`] for any problem. The states of a decomposition are those of all its parts.
    pub fn with_demands(sample: &'a Sample, demands: &Demands, states: usize, options: EncodeOptions) -> Result<Self> {
        if states == 0 {
            return Err(Error::Options("an automaton has at least 1 state".into()));
        }
        options.check(demands)?;
        let words = demands.words(sample)?;
        let product = (!demands.automata.is_empty()).then(|| demands.product(sample)).transpose()?;
        let unusual = Some(Unusual { form: demands.form, prefix_closed: demands.prefix_closed });
        let formula =
            Formula { sample: words, product, unusual: unusual.filter(|_| !demands.is_usual()), states, options };
        let clauses = formula.prepare(|prepared| prepared.estimate(states))?;
        if clauses > limits::CLAUSES {
            return Err(Error::Limit(format!(
                "the formula would have about {clauses:.1e} clauses and take {:.0} GB, past the limit of {:.0e} clauses: ask for fewer states or a smaller encoding",
                clauses * 22e-9,
                limits::CLAUSES
            )));
        }
        Ok(formula)
    }

    fn max_errors(&self) -> usize {
        self.options.max_errors.allowed(&self.sample)
    }

    /// It fails only if the sample contradicts itself.
    fn prepare<T>(&self, work: impl FnOnce(&Prepared) -> T) -> Result<T> {
        if let Some(product) = &self.product {
            let conflicts = Conflicts::new(product, &Stop::new());
            let clique = conflicts.as_ref().map(Conflicts::clique);
            let formula = ProductFormula::new(product, conflicts.as_ref().zip(clique.as_deref()));
            return Ok(work(&Prepared::Product(formula, product)));
        }
        let tree = &PrefixTree::with_budget(&self.sample, self.max_errors())?;
        if let Some(shape) = self.unusual.and_then(|unusual| Shape::of(unusual.form)) {
            return Ok(work(&Prepared::Shape(shape, tree)));
        }
        Ok(work(&Prepared::Colouring(Layout::new(tree, self.options.encoding, self.options.symmetry))))
    }

    /// Counts the variables and clauses.
    pub fn statistics(&self) -> Statistics {
        let mut counter = Counter::default();
        let count =
            |prepared: &Prepared| (prepared.choices().0, prepared.encode(self.states, &mut counter).count() as u32);
        let (encoding, variables) = self.prepare(count).expect("a sample that was prepared before");
        let names = Family::ALL.iter().map(|family| family.name().to_owned());
        let families = names.zip(counter.0).filter(|&(_, count)| count > 0).collect();
        Statistics { encoding, variables, clauses: counter.0.iter().sum(), families }
    }

    /// Streams DIMACS, with comments that hold all that [`decode`](crate::decode) needs.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let write = |prepared: &Prepared| {
            // The header needs the counts, and the clauses are never stored, so they are made twice.
            let (mut output, mut counter) = (BufWriter::new(output), Counter::default());
            let numbered = prepared.encode(self.states, &mut counter);
            let variables = numbered.count();
            self.describe(prepared, numbered, &mut output)?;
            let mut writer = Writer::new(output, variables, counter.0.iter().sum());
            prepared.encode(self.states, &mut writer);
            writer.finish()
        };
        self.prepare(write).expect("a sample that was prepared before")
    }

    /// Writes the formula to a file, whole or not at all; `-` is standard output.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::files::write(path.as_ref(), |output| self.write(output))
    }

    fn describe(&self, prepared: &Prepared, numbered: Numbered, output: &mut impl Write) -> io::Result<()> {
        let (sample, (encoding, symmetry)) = (&self.sample, prepared.choices());
        let (kind, alphabet, labels) = match prepared {
            Prepared::Product(_, product) => (product.kind(), product.alphabet(), product.table.labels()),
            _ => (sample.kind(), sample.alphabet(), sample.labels()),
        };
        let mut description = Description {
            format: 0,
            kind,
            states: self.states,
            max_errors: self.max_errors(),
            encoding,
            symmetry,
            alphabet: alphabet.names().map(str::to_owned).collect(),
            labels: labels.names().map(str::to_owned).collect(),
            classes: alphabet.classes().cloned(),
            problem: self.unusual,
        };
        description.format = description.version();
        writeln!(output, "c mindfa {}", serde_json::to_string(&description)?)?;
        if let Prepared::Product(_, product) = prepared {
            writeln!(output, "c product {}", serde_json::to_string(&product.table)?)?;
        } else {
            for word in sample.words() {
                let labels = word.labels.iter().map(|&label| if label == UNKNOWN { -1 } else { label.into() });
                let symbols = word.symbols.iter().map(|&symbol| symbol.into());
                comment(output, "word", word.symbols.len(), symbols.chain(labels))?;
            }
        }
        let encoder = match numbered {
            Numbered::Colouring(encoder) => encoder,
            Numbered::Shape(tables) => return writeln!(output, "c variables {}", serde_json::to_string(&tables)?),
            Numbered::Product(variables) => {
                return writeln!(output, "c variables {}", serde_json::to_string(&variables)?);
            }
        };
        let variables = &encoder.variables;
        for (name, rows) in
            [("colour", &variables.colours), ("transition", &variables.transitions), ("label", &encoder.labels)]
        {
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
                comment(
                    output,
                    name,
                    index,
                    row.iter().map(|&literal| if literal == -TRUE { 0 } else { literal.into() }),
                )?;
            }
        }
        Ok(())
    }
}

fn comment(output: &mut impl Write, name: &str, first: usize, rest: impl Iterator<Item = i64>) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    write!(output, "c {name} {first}")?;
    for number in rest {
        output.write_all(b" ")?;
        output.write_all(digits.format(number).as_bytes())?;
    }
    output.write_all(b"\n")
}

impl Shape {
    /// The formula for a form, unless that is one deterministic automaton.
    pub(crate) fn of(form: Form) -> Option<Self> {
        match form {
            Form::Deterministic => None,
            Form::Nfa => Some(Shape::Nfa),
            Form::Parts(parts) => Some(Shape::Parts(parts)),
        }
    }
}

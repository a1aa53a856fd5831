//! Tables with a word and its answer a row.

use super::columns::{Columns, is_id};
use super::grid::{Grid, HEAD, open_quote, skipped};
use super::labels::{LabelReader, not_a_label, verdict};
use super::row::Row;
use super::split::{Cut, Splitter, Written, distinct, empty_symbol, has_space};
use super::{Format, MinusOne, Parsed, Reader, Reading, events, lines, lists, quote};
use crate::sample::{Kind, Pair, Pairs};
use crate::{Error, Result, limits, setting};

pub(super) enum Outcome {
    Read,
    /// There is no header and no column of labels, for this reason. Nothing was read.
    NotATable(Error),
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    line: usize,
    word: &'a str,
    answer: &'a str,
}

/// The entries of a table, which are gone through many times and never stored.
trait Entries<'a>: Iterator<Item = Entry<'a>> + Clone {
    fn words(&self) -> impl Iterator<Item = Written<'a>> + Clone {
        self.clone().map(|entry| (entry.word, Some(entry.line)))
    }

    fn answers(&self) -> impl Iterator<Item = Written<'a>> + Clone {
        self.clone().map(|entry| (entry.answer, Some(entry.line)))
    }
}

impl<'a, I: Iterator<Item = Entry<'a>> + Clone> Entries<'a> for I {}

pub(super) fn read(text: &str, extension: &str, reading: &mut Reading) -> Result<Outcome> {
    let (reader, verdicts) = (reading.reader, reading.kind == Kind::Dfa);
    let grid = match Grid::parse(text, extension, reader, verdicts) {
        Err(why) if !text.contains([',', ';', '\t']) => return Ok(Outcome::NotATable(why)),
        grid => grid?,
    };
    let header = grid.header(reader);
    if let Some((position, columns)) = header
        && let Some(columns) = as_log(&grid, position, columns, reader)?
    {
        return events::read(&grid, position, columns, reading).map(|()| Outcome::Read);
    }
    if reader.format == Some(Format::Events) {
        return Err(Error::input(format!(
            "an event log needs a header with the columns id and symb: or name them with {} and {}",
            setting("id_column"),
            setting("symbol_column")
        )));
    }
    if reader.format == Some(Format::Steps) {
        return Err(Error::input(format!(
            "a step log needs a header with the columns input and output: or name them with {} and {}",
            setting("symbol_column"),
            setting("output_column")
        )));
    }
    if header.is_none()
        && let Some(why) = lacks_labels(text, &grid, reader, verdicts)
    {
        return Ok(Outcome::NotATable(why));
    }
    let entries = entries(&grid, header, reader, verdicts, &mut reading.warnings)?;
    let splitter = Splitter::decide(entries.words(), reader)?;
    let per_step = !verdicts && header.is_none_or(|header| header.1.label.is_none());
    let steps = per_step.then(|| step_cut(&entries, &splitter, reading.kind)).flatten();
    if let Some((position, columns)) = header
        && per_step
        && columns.input.is_some()
        && reader.format.is_none()
        && reader.separator.is_none()
        && reader.word_column.is_none()
        && steps.is_none()
        && splitter.cut == Cut::Characters
    {
        // A few names, each used many times or once for each id, are the inputs of a log.
        let (inputs, rows) = (distinct(entries.clone().map(|entry| entry.word)), entries.clone().count());
        let names = inputs.iter().all(|input| input.chars().count() > 1);
        if rows > 0 && (3 * inputs.len() <= 2 * rows || (columns.id.is_some() && names && reading.kind == Kind::Mealy))
        {
            return Err(step_or_word(grid.row(position).line));
        }
    }
    let mut labels = LabelReader::new(MinusOne::Reject);
    let (mut symbols, mut outputs, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for Entry { line, word, answer } in entries {
        splitter.symbols(word, Some(line), &mut reading.builder, &mut symbols)?;
        names.clear();
        match &steps {
            Some(cut) if !answer.is_empty() || symbols.is_empty() => _ = cut.each(answer, |name| names.push(name)),
            _ => names.push(answer),
        }
        if ![1, symbols.len(), symbols.len() + usize::from(reading.kind == Kind::Moore)].contains(&names.len()) {
            let remedy =
                "give one output a symbol, or only the last; a column named label is read as one output a word";
            return Err(Error::at_line(
                line,
                format!("there are {} outputs for {} input symbols: {remedy}", names.len(), symbols.len()),
            ));
        }
        outputs.clear();
        for name in &names {
            outputs.push(labels.read(name, line, reading)?);
        }
        reading.builder.push(&symbols, &outputs, Some(line))?;
    }
    labels.finish(reading).map(|()| Outcome::Read)
}

/// The columns of a log, if a row is one event or step and not a whole word.
fn as_log(grid: &Grid, header: usize, columns: Columns, reader: &Reader) -> Result<Option<Columns>> {
    if columns.symbol.is_some() {
        return Ok(Some(columns));
    }
    let Some(input) = columns.input.filter(|_| reader.format.is_none() && reader.word_column.is_none()) else {
        return Ok(None);
    };
    let rows = grid.body(header);
    let is_log = match columns.id {
        Some(id) => {
            let mut seen = rustc_hash::FxHashSet::default();
            rows.clone().any(|row| !row.cell(id).is_empty() && !seen.insert(row.cell(id)))
        }
        None => columns.time.is_some() && columns.output.is_some() && reader.kind() != Kind::Dfa,
    };
    if !is_log {
        return Ok(None);
    }
    let length = |row: Row, column| Cut::WhiteSpace.count(row.cell(column));
    let holds_traces = |output| {
        rows.clone().any(|row| has_space(row.cell(input)))
            && rows.clone().all(|row| length(row, input) == length(row, output))
    };
    if reader.separator.is_some() || columns.output.is_none_or(holds_traces) {
        return Err(step_or_word(grid.row(header).line));
    }
    Ok(Some(Columns { symbol: Some(input), word: None, ..columns }))
}

fn step_or_word(line: usize) -> Error {
    let remedy = format!(
        "use {} for a step a row, with {} if a column tells the traces apart, or {} for a word a row",
        setting("format").choice(Format::Steps),
        setting("id_column"),
        setting("format").choice(Format::Table)
    );
    Error::at_line(line, format!("a row may be one step of a trace, or a whole word: {remedy}"))
}

/// How an answer is split into one output a step, if that is how most rows are written.
fn step_cut<'a>(entries: &impl Entries<'a>, inputs: &Splitter, kind: Kind) -> Option<Cut> {
    let fitting = |cut: &Cut| {
        let (mut fit, mut misfit) = (0, 0);
        for entry in entries.clone() {
            let (inputs, outputs) = (inputs.cut.count(entry.word), cut.count(entry.answer));
            let fits = outputs == inputs || (kind == Kind::Moore && outputs == inputs + 1);
            *(if fits { &mut fit } else { &mut misfit }) += usize::from(outputs > 1);
        }
        fit > misfit || (kind == Kind::Mealy && *cut != Cut::Characters && misfit > 0)
    };
    // A label such as `ok` has as many letters as some words have symbols, so all must agree.
    let spelt_out = || {
        entries
            .clone()
            .filter(|entry| entry.word.chars().count() > 1)
            .filter(|entry| entry.answer.chars().count() < entry.word.chars().count())
            .count()
            * 10
            < entries.clone().count()
    };
    [inputs.cut.clone(), Cut::WhiteSpace]
        .into_iter()
        .filter(|cut| {
            *cut != Cut::Characters || (spelt_out() && !entries.answers().any(|answer| answer.0.contains(' ')))
        })
        .find(fitting)
}

/// Why rows with no header are not a table of labels, if they are not.
fn lacks_labels(text: &str, grid: &Grid, reader: &Reader, verdicts: bool) -> Option<Error> {
    let names: Vec<_> = reader.named_columns().map(quote).collect();
    if !names.is_empty() {
        return Some(Error::input(format!(
            "no header has {} among its columns, with both a word and a label or both an id and a symbol",
            names.join(" and ")
        )));
    }
    let Some(first) = grid.rows(0).find(|row| row.len() > 1) else {
        let is_markup = |(line, _): (&str, _)| line.starts_with(['<', '{', '[']) || line.ends_with('{');
        let remedy = if lists::has_labels(text, &[' ', '|', ':', '=']) {
            "put a comma, semicolon or tab between each word and its label".into()
        } else if lines(text).take(1).any(is_markup) || lines(text).take(20).any(|(line, _)| line.contains('|')) {
            format!(
                "save the sample as a table with commas, semicolons or tabs, or say what it is with {}",
                setting("format")
            )
        } else {
            format!(
                "add a column of labels, or if each line is only a word, use {} and {}",
                setting("positive"),
                setting("negative")
            )
        };
        return Some(Error::input(format!("no row has both a word and a label: {remedy}")));
    };
    let is_label = |cell| !verdicts || verdict(cell).is_some();
    let labelled =
        grid.rows(0).any(|row| row.len() > 1 && (is_label(row.cell(1)) || is_label(row.cell(row.len() - 1))));
    let separates = reader.allow_unlabelled
        && reader.separator.as_deref().is_some_and(|separator| separator.starts_with(grid.delimiter))
        && grid.rows(0).any(|row| row.len() != first.len());
    let swapped =
        Error::at_line(first.line, "the label comes before the word: say so with a header, as in `label,word`");
    (!labelled || separates).then(|| {
        if grid.rows(0).all(|row| is_label(row.cell(0))) { swapped } else { not_a_label(first.cell(1), first.line) }
    })
}

fn entries<'a>(
    grid: &'a Grid,
    header: Option<(usize, Columns)>,
    reader: &Reader,
    verdicts: bool,
    warnings: &mut Vec<String>,
) -> Result<impl Entries<'a> + use<'a>> {
    let (first, word, answer, width) = match header {
        Some((position, columns)) => {
            grid.check_header(position, columns, warnings)?;
            (position + 1, columns.word.unwrap_or(0), columns.answer(), grid.row(position).len())
        }
        None => {
            let titles = grid.rows(0).take_while(|row| row.len() == 1).count();
            warnings.extend(grid.rows(0).take(titles.min(HEAD)).map(skipped));
            warnings.extend((titles > HEAD).then(|| format!("{} more lines are skipped as titles", titles - HEAD)));
            (titles, 0, Some(1), unnamed_width(grid.rows(titles), reader, verdicts, grid.delimiter, warnings)?)
        }
    };
    let rows = grid.data(first, header.map(|header| header.0));
    // Given a separator, the word is known to go on to the label, delimiters and all.
    let runs_on = reader.separator.is_some() && (word, answer, width) == (0, Some(1), 2);
    for row in rows.clone() {
        if [Some(word), answer].into_iter().flatten().any(|column| row.cell(column).contains('\n')) {
            return Err(open_quote(row.line));
        }
        if row.len() > width && !runs_on {
            let remedy = format!(
                "quote a word that holds {:?}, or say how its symbols are separated with {}",
                grid.delimiter,
                setting("separator")
            );
            let cause = format!("this row has {} cells where {width} are expected: {remedy}", row.len());
            return Err(Error::at_line(row.line, cause));
        }
    }
    Ok(rows.map(move |row| match row.len() > width {
        true => Entry { line: row.line, word: row.all_but_last(), answer: row.cell(row.len() - 1) },
        false => Entry { line: row.line, word: row.cell(word), answer: answer.map_or("", |column| row.cell(column)) },
    }))
}

/// How many cells a row with no header should have. The first is the word, and the second the answer.
fn unnamed_width<'a>(
    rows: impl Iterator<Item = Row<'a>> + Clone,
    reader: &Reader,
    verdicts: bool,
    delimiter: char,
    warnings: &mut Vec<String>,
) -> Result<usize> {
    let is_label = |cell| verdict(cell).is_some();
    if let Some((first, second)) = rows.clone().next().zip(rows.clone().nth(1))
        && verdicts
        && !first.cells().skip(1).any(is_label)
        && is_label(second.cell(1))
    {
        let remedy = format!(
            "if the row is a header, name its columns word and label, or use {} and {}",
            setting("word_column"),
            setting("label_column")
        );
        return Err(Error::at_line(first.line, format!("{} is not a label: {remedy}", quote(first.cell(1)))));
    }
    if let Some(first) = rows.clone().next().filter(|&first| !verdicts && is_names(first, rows.clone().skip(1))) {
        let remedy = "name its columns word and label, or input and output; if it is data, put such a header above it";
        return Err(Error::at_line(first.line, format!("this row looks like a header: {remedy}")));
    }
    let Some(wide) = rows.clone().find(|row| row.len() > 2) else { return Ok(2) };
    let separates = reader.separator.as_deref().is_some_and(|separator| separator.starts_with(delimiter));
    let last_is_label = rows.clone().all(|row| is_label(row.cell(row.len() - 1)));
    let extra = if verdicts {
        rows.clone().all(|row| is_label(row.cell(1)))
    } else {
        rows.clone().all(|row| row.len() == wide.len())
    };
    if separates || !extra {
        return Ok(2);
    }
    if verdicts && last_is_label {
        return Err(Error::at_line(
            wide.line,
            format!(
                "more than one column could be the label: add a header with the names word and label, or set {}",
                setting("separator")
            ),
        ));
    }
    warnings.push("the file has no header, so its first two columns are read and the rest are not".into());
    Ok(usize::MAX)
}

/// Whether the first row seems to name the columns, where any text could be an answer: it names an id, or its answer
/// and several letters of its word occur in no other row.
fn is_names<'a>(first: Row, rest: impl Iterator<Item = Row<'a>> + Clone) -> bool {
    if first.len() > 2 && first.cells().any(is_id) {
        return true;
    }
    let mut own: Vec<_> = first.cell(0).chars().take(40).filter(|letter| letter.is_alphabetic()).collect();
    own.retain(|&letter| !rest.clone().any(|row| row.cell(0).contains(letter)));
    own.dedup();
    own.len() >= 3 && rest.clone().nth(1).is_some() && rest.clone().all(|row| row.cell(1) != first.cell(1))
}

/// Whether the answers of a table are translations: some are no DFA label.
pub(super) fn has_translations(text: &str, extension: &str, reader: &Reader) -> bool {
    let Ok(grid) = Grid::parse(text, extension, reader, false) else { return false };
    match grid.header(reader) {
        Some((position, columns)) => {
            columns.label.is_none()
                && columns.output.is_some()
                && matches!(as_log(&grid, position, columns, reader), Ok(None))
        }
        None => {
            2 * grid
                .rows(0)
                .filter(|row| {
                    row.len() > 1 && verdict(row.cell(1)).is_none() && verdict(row.cell(row.len() - 1)).is_none()
                })
                .count()
                > grid.rows(0).count() / 5
        }
    }
}

pub(super) fn read_pairs(text: &str, extension: &str, reader: &Reader) -> Result<Parsed<Pairs>> {
    let grid = Grid::parse(text, extension, reader, false)?;
    let header = grid
        .header(reader)
        .map(|(position, columns)| (position, Columns { label: columns.output.or(columns.label), ..columns }));
    if let Some((position, columns)) = header
        && as_log(&grid, position, columns, reader)?.is_some()
    {
        let remedy = format!(
            "read it as a sample with {}, or use {} if each row is a pair",
            setting("kind").choice(Kind::Mealy),
            setting("format").choice(Format::Table)
        );
        return Err(Error::input(format!("this is a log of steps, and not a table of translations: {remedy}")));
    }
    if header.is_none()
        && let Some(why) = lacks_labels(text, &grid, reader, false)
    {
        return Err(why);
    }
    let hollow =
        |line| format!("empty rows are skipped, the first on line {line}; to pair two empty words, write λ for each");
    let mut warnings: Vec<_> = grid.hollow_line.map(hollow).into_iter().collect();
    let entries = entries(&grid, header, reader, false, &mut warnings)?;
    let inputs = Splitter::decide(entries.words(), reader)?;
    let outputs = Splitter::decide(
        entries.answers(),
        &Reader { alphabet: reader.output_alphabet.clone(), classes: None, ..reader.clone() },
    )?;
    let mut pairs = Pairs::default();
    for Entry { line, word, answer } in entries {
        let (mut input, mut output) = (Vec::new(), Vec::new());
        if !inputs.each(word, |name| input.push(pairs.inputs.intern(name))) {
            return Err(empty_symbol(word, Some(line)));
        }
        if !outputs.each(answer, |name| output.push(pairs.outputs.intern(name))) {
            return Err(empty_symbol(answer, Some(line)));
        }
        pairs.rows.push(Pair { input, output, line: Some(line) });
        if pairs.inputs.len().max(pairs.outputs.len()) > limits::ALPHABET {
            return Err(Error::at_line(
                line,
                format!("the pairs pass the limit of {} distinct symbols", limits::ALPHABET),
            ));
        }
    }
    if pairs.is_empty() {
        return Err(Error::input("the file has no pairs"));
    }
    Ok(Parsed { value: pairs.sorted(), warnings })
}

impl Reader {
    /// In CSV text with a header, the positions of the columns of words, of events, and of labels or outputs.
    pub fn columns_of(&self, csv: &str) -> Option<[Option<usize>; 3]> {
        let grid = Grid::parse(csv, "csv", self, self.kind() == Kind::Dfa).ok()?;
        let (position, columns) = grid.header(self)?;
        let columns = as_log(&grid, position, columns, self).ok()?.unwrap_or(columns);
        Some([columns.word, columns.symbol, columns.answer()])
    }
}

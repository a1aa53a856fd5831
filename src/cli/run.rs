//! `mindfa run`.

use std::path::PathBuf;

use serde::Serialize;

use super::Exit;
use super::console::Console;
use super::flags::Flags;
use super::input::{reader_for, reported};
use super::summary::count;
use crate::{Alphabet, Format, Kind, Model, Reader, Response, Result, Symbol, files};

#[derive(clap::Args)]
#[command(after_help = "A DFA or NFA rejects a word with a symbol that it does not know; the other models answer ?.

Examples:
  mindfa run model.json words.txt
  mindfa run model.json test.txt --json")]
pub(super) struct Run {
    /// The model, as JSON, DOT or AT&T text
    model: PathBuf,
    /// A word a line, or any sample; - is standard input
    words: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Reading")]
    reader: Flags<Reader>,
}

#[derive(Serialize)]
struct Line<'a> {
    word: Vec<&'a str>,
    output: Response<'a>,
    /// Whether the output is the file's, if it has one.
    correct: Option<bool>,
}

impl Run {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let model = Model::load_as(&self.model, self.reader.kind)?;
        let mut reader = reader_for(&model, &self.reader)?;
        // The model looks up the classes itself, so the words are printed as they were written.
        (reader.allow_unlabelled, reader.classes) = (true, None);
        let text = files::read_text(&self.words)?;
        if let Model::Transducer(transducer) = &model {
            if reader.holds_pairs(&text, &self.words)
                && let Ok(pairs) = reader.parse_pairs(&text, &self.words)
            {
                let pairs = reported(Ok(pairs), console)?;
                let lines = pairs.words().zip(transducer.reproduced(&pairs).map(Some));
                return self.print(&model, pairs.inputs(), lines.collect(), console);
            }
            if *transducer.outputs() != Alphabet::verdicts() && self.reader.format != Some(Format::Json) {
                reader.kind = reader.kind.or(Some(Kind::Moore));
            }
        }
        let sample = reported(reader.parse_file(&text, &self.words), console)?;
        let mut lines: Vec<_> =
            sample.words().map(|word| (word.symbols, word.observations().next().map(|_| true))).collect();
        model.mistakes(&sample).into_iter().for_each(|mistake| lines[mistake.word].1 = Some(false));
        self.print(&model, sample.alphabet(), lines, console)
    }

    fn print(
        &self,
        model: &Model,
        alphabet: &Alphabet,
        words: Vec<(&[Symbol], Option<bool>)>,
        console: &Console,
    ) -> Result<Exit> {
        let known: Vec<_> = alphabet.names().map(|name| model.alphabet().index(name)).collect();
        let strange: Vec<_> = words
            .iter()
            .filter_map(|(word, _)| word.iter().find(|&&symbol| known[symbol as usize].is_none()))
            .collect();
        if let Some(&&first) = strange.first() {
            console.warn(format!("{} a symbol that the model does not know, such as {:?}: an acceptor rejects such a word, and other models answer ?", count(strange.len(), "word") + if strange.len() == 1 { " has" } else { " have" }, alphabet.name(first)));
        }
        let (scored, correct) = (
            words.iter().filter(|word| word.1.is_some()).count(),
            words.iter().filter(|word| word.1 == Some(true)).count(),
        );
        let accuracy = (scored > 0).then(|| correct as f64 / scored as f64);
        let lines = words.iter().map(|&(word, correct)| {
            let word: Vec<_> = alphabet.spelt(word).collect();
            Line { output: model.run(&word), word, correct }
        });
        if self.json {
            console.write(|output| {
                write!(
                    output,
                    "{{\"words\":{},\"scored\":{scored},\"errors\":{},\"accuracy\":{},\"results\":",
                    words.len(),
                    scored - correct,
                    serde_json::json!(accuracy)
                )?;
                serde::Serializer::collect_seq(
                    &mut serde_json::Serializer::new(std::io::BufWriter::new(&mut *output)),
                    lines,
                )?;
                writeln!(output, "}}")
            })?;
            return Ok(Exit::Done);
        }
        let gap = if alphabet.names().all(|name| name.chars().count() == 1) { "" } else { " " };
        let row = |line: Line| [line.word.join(gap), line.output.to_string()];
        console.print(files::csv(b'\t', lines.map(row)))?;
        accuracy.inspect(|accuracy| console.note(format!("{correct} of {scored} correct ({:.2}%)", 100.0 * accuracy)));
        Ok(Exit::Done)
    }
}

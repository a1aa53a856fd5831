//! Model files.

mod att_reader;
mod att_writer;
mod diagram;
mod dot_dialects;
mod dot_drawing;
mod dot_labels;
mod dot_reader;
mod dot_syntax;
mod dot_writer;
mod draft;
mod json;
mod layout;
mod picture;

use std::path::{Path, PathBuf};

use super::Model;
use crate::{Error, Kind, Result, files, setting};
pub use picture::View;

/// A format that models are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelFormat {
    /// `.json`
    Json,
    /// `.dot` or `.gv`
    Dot,
    /// `.svg`
    Svg,
    /// `.html`
    Html,
    /// `.regex`
    Regex,
    /// `.att`
    Att,
}

impl ModelFormat {
    /// The format that a file's name calls for. A stream with no extension takes JSON.
    pub fn of(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "json" => Ok(ModelFormat::Json),
            "dot" | "gv" => Ok(ModelFormat::Dot),
            "svg" => Ok(ModelFormat::Svg),
            "html" | "htm" => Ok(ModelFormat::Html),
            "regex" => Ok(ModelFormat::Regex),
            "att" => Ok(ModelFormat::Att),
            _ if files::is_stream(path) => Ok(ModelFormat::Json),
            _ => Err(Error::Options(format!(
                "{}: a model's file must end in .json, .dot, .svg, .html, .regex or .att",
                path.display()
            ))),
        }
    }
}

/// Where the symbol table of AT&T text is kept.
fn symbol_table(path: &Path) -> PathBuf {
    path.with_extension("syms")
}

/// AT&T text can look just like an Abbadingo file, so only its name tells.
fn is_att(path: &Path) -> bool {
    files::extension(path) == "att"
}

impl Model {
    /// Whether a file with this text holds a model, and not a sample.
    pub fn is_in(text: &str, path: &Path) -> bool {
        matches!(files::extension(path).as_str(), "att" | "dot" | "gv")
            || dot_syntax::is_likely(text)
            || (text.trim_start().starts_with('{')
                && ["\"format\"", "\"transitions\""].iter().any(|key| text.contains(key))
                && !text.contains("\"rejecting\""))
    }

    /// Every file that saving a model to `path` writes.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>> {
        let symbols = (ModelFormat::of(path)? == ModelFormat::Att).then(|| symbol_table(path));
        Ok([path.to_owned()].into_iter().chain(symbols).collect())
    }

    /// Reads a model from a file of JSON, DOT or AT&T text, which may be gzipped; `-` is standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_as(path, None)
    }

    /// [`Model::load`], where `kind` settles what another tool's file leaves open, such as whether the
    /// labels of states are outputs. A model of another kind is an error, except that an NFA passes
    /// for a DFA and a transducer for any kind, since they label the same samples.
    pub fn load_as(path: impl AsRef<Path>, kind: Option<Kind>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse_file(&files::read_text(path)?, path, kind)
    }

    /// [`Model::load_as`] for a file that has been read.
    pub fn parse_file(text: &str, path: &Path, kind: Option<Kind>) -> Result<Self> {
        let table = Some(symbol_table(path)).filter(|table| is_att(path) && table.is_file());
        let symbols = table.map(|table| files::read_text(&table)).transpose()?.unwrap_or_default();
        Self::read(text, is_att(path).then_some(&symbols), kind).map_err(|error| error.in_file(files::name(path)))
    }

    /// Reads a model from JSON, DOT or AT&T text. The JSON may also be a result that holds one, as
    /// the command prints.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text, None, None)
    }

    /// `symbols` is the symbol table of a file that is named as AT&T text.
    fn read(text: &str, symbols: Option<&str>, kind: Option<Kind>) -> Result<Self> {
        let lines = || text.replace("\r\n", "\n").replace('\r', "\n");
        let model = if text.trim_start().starts_with('{') {
            json::parse(text)?
        } else if dot_syntax::is_likely(text) {
            dot_reader::parse(&lines(), kind)?
        } else if symbols.is_some() || att_reader::is_likely(text) {
            att_reader::parse(&lines(), symbols.unwrap_or(""), kind)?
        } else {
            return Err(Error::input("this is not a model: it is not JSON, a DOT `digraph` or AT&T text"));
        };
        match kind.zip(model.answers_as()).is_none_or(|(wanted, found)| wanted == found) {
            true => Ok(model),
            false => Err(Error::Options(format!(
                "the model is not of that kind, but {}: leave out {}",
                model.description(),
                setting("kind")
            ))),
        }
    }

    /// Writes the model, whole or not at all, in the format that the name ends in: `.json`, `.dot`,
    /// `.svg`, `.html`, `.regex`, or `.att` with its symbol table beside it as `.syms`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &View::default())
    }

    /// [`Model::save`], with pictures drawn as `view` says.
    pub fn save_with(&self, path: impl AsRef<Path>, view: &View) -> Result<()> {
        let path = path.as_ref();
        let text = match ModelFormat::of(path)? {
            ModelFormat::Dot if !view.alters_dot() => self.without_classes()?.to_dot(),
            ModelFormat::Json => self.to_json(),
            ModelFormat::Dot => self.to_dot_with(view),
            ModelFormat::Svg => self.to_svg_with(view)?,
            ModelFormat::Html => self.to_html(view)?,
            ModelFormat::Regex => self.to_regex()? + "\n",
            ModelFormat::Att => {
                let (arcs, symbols) = att_writer::write(self.without_classes()?.as_ref());
                files::write_text(&symbol_table(path), &symbols)?;
                arcs
            }
        };
        files::write_text(path, &text)
    }

    /// The model as it is saved.
    ///
    /// ```
    /// use mindfa::{Model, Options, Sample};
    ///
    /// let solution = mindfa::solve(&Sample::from_strings(["aa"], ["a"]), &Options::default())?;
    /// let model = Model::from(solution.automaton.unwrap());
    /// assert_eq!(Model::parse(&model.to_json())?, model);
    /// assert_eq!(Model::parse(&model.to_dot())?, model);
    /// # Ok::<(), mindfa::Error>(())
    /// ```
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data") + "\n"
    }

    /// The model for Graphviz and AALpy, with an edge for each member of a class.
    pub fn to_dot(&self) -> String {
        dot_writer::write(&self.spelt_out())
    }
}

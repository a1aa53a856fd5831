//! Models.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::sample::{Sample, kind};
use crate::{Error, raise, to_json};

#[pyclass(frozen, eq, module = "mindfa._native")]
#[derive(PartialEq)]
pub struct Model(pub mindfa::Model);

impl From<mindfa::Automaton> for Model {
    fn from(automaton: mindfa::Automaton) -> Self {
        Model(automaton.into())
    }
}

/// The fields of a view, in their order.
#[derive(FromPyObject)]
struct View(Option<Py<Sample>>, bool, bool, bool);

impl View {
    fn get(&self) -> mindfa::View<'_> {
        let sample = self.0.as_ref().map(|sample| &sample.get().0);
        mindfa::View { sample, hide_sink: self.1, hide_loops: self.2, group: self.3 }
    }
}

impl Model {
    /// A bool from an acceptor, and else the names of the outputs.
    fn reply<'py>(&self, py: Python<'py>, word: impl IntoIterator<Item: AsRef<str>>) -> PyResult<Bound<'py, PyAny>> {
        match &self.0 {
            mindfa::Model::Automaton(dfa) if dfa.kind() == mindfa::Kind::Dfa => dfa.accepts(word).into_bound_py_any(py),
            mindfa::Model::Nfa(nfa) => nfa.accepts(word).into_bound_py_any(py),
            model => model.answer(word).into_bound_py_any(py),
        }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        mindfa::Model::parse(text).map(Model).map_err(raise)
    }

    #[staticmethod]
    fn load(path: PathBuf, kind: Option<&str>) -> PyResult<Self> {
        mindfa::Model::load_as(path, kind.map(self::kind).transpose()?).map(Model).map_err(raise)
    }

    fn save(&self, path: PathBuf, view: View) -> PyResult<()> {
        self.0.save_with(path, &view.get()).map_err(raise)
    }

    fn states(&self) -> usize {
        self.0.states()
    }

    /// The symbols that it knows, with the members of each class.
    fn raw_names(&self) -> Vec<&str> {
        self.0.alphabet().raw_names().collect()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn to_dot(&self, view: View) -> String {
        self.0.to_dot_with(&view.get())
    }

    fn to_svg(&self, view: View) -> PyResult<String> {
        self.0.to_svg_with(&view.get()).map_err(raise)
    }

    fn to_html(&self, view: View) -> PyResult<String> {
        self.0.to_html(&view.get()).map_err(raise)
    }

    fn to_regex(&self) -> PyResult<String> {
        self.0.to_regex().map_err(raise)
    }

    fn diff(&self, py: Python, other: &Model) -> PyResult<String> {
        py.detach(|| self.0.diff(&other.0).map(|diff| to_json(&diff))).map_err(raise)
    }

    fn support(&self, other: &Model, sample: &Sample) -> String {
        to_json(&self.0.support(&other.0, &sample.0))
    }

    /// The symbols that `mindfa run` finds in a line, if it reads the line as one word.
    fn symbols(&self, line: &str) -> Option<Vec<String>> {
        let mut reader = mindfa::Reader::default();
        reader.format = Some(mindfa::Format::Words);
        reader.alphabet = Some(self.0.alphabet().clone());
        reader.allow_unlabelled = true;
        let sample = reader.parse(line).ok().map(|read| read.value).filter(|sample| sample.len() == 1)?;
        Some(sample.alphabet().spelt(sample.word(0).symbols).map(String::from).collect())
    }

    fn answer<'py>(&self, py: Python<'py>, word: Vec<PyBackedStr>) -> PyResult<Bound<'py, PyAny>> {
        self.reply(py, word)
    }

    /// The answer to each word. A string of `letters`, which are their own names, and a list or tuple of
    /// symbols that have `names`, need no help from Python. `spell` gives the names in any other word.
    fn answers<'py>(
        &self,
        words: &Bound<'py, PyAny>,
        letters: &str,
        names: &Bound<PyDict>,
        spell: &Bound<PyAny>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, letters) = (words.py(), letters.chars().collect::<BTreeSet<_>>());
        let name = |symbol: PyResult<Bound<PyAny>>| names.get_item(symbol.ok()?).ok()??.extract::<PyBackedStr>().ok();
        let answer = |word: Bound<PyAny>| {
            py.check_signals()?;
            if let Ok(text) = word.cast::<PyString>().map(|text| text.to_str()) {
                let text = text?;
                if text.chars().all(|letter| letters.contains(&letter)) {
                    return self.reply(py, text.split_inclusive(|_| true));
                }
            } else if (word.is_instance_of::<PyList>() || word.is_instance_of::<PyTuple>())
                && let Some(spelt) = word.try_iter()?.map(name).collect::<Option<Vec<_>>>()
            {
                return self.reply(py, spelt);
            }
            self.answer(py, spell.call1((word,))?.extract()?)
        };
        words.try_iter()?.map(|word| answer(word?)).collect()
    }

    fn answers_to<'py>(&self, py: Python<'py>, sample: &Sample) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let raw = sample.0.raw();
        raw.words().map(|word| self.reply(py, raw.alphabet().spelt(word.symbols))).collect()
    }

    /// The mislabelled prefixes of a sample.
    fn mistakes<'a>(&self, sample: &'a Sample) -> Vec<Vec<&'a str>> {
        sample.prefixes(&self.0.mistakes(&sample.0))
    }

    fn without_classes(&self) -> PyResult<Self> {
        Ok(Model(self.0.without_classes().map_err(raise)?.into_owned()))
    }

    fn minimised(&self) -> PyResult<Self> {
        match &self.0 {
            mindfa::Model::Automaton(automaton) => Ok(automaton.minimised().into()),
            mindfa::Model::Nfa(nfa) => Ok(nfa.determinise().map_err(raise)?.minimised().into()),
            mindfa::Model::Transducer(_) => Err(Error::new_err("a transducer has no minimal automaton")),
        }
    }
}

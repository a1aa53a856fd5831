//! One problem of an experiment, and the files that hold it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::automaton::Model;
use crate::sample::{Kind, Parsed, Reader, Sample};
use crate::{Error, Result, files};

/// A sample to learn from, with what is held back to judge a learner by.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// What a report calls it.
    pub name: String,
    /// The words that learners see.
    pub sample: Sample,
    /// Words that they do not see.
    pub test: Option<Sample>,
    /// The model that labelled the words.
    pub target: Option<Model>,
}

impl Case {
    /// A case with no test sample and no target yet.
    pub fn new(name: impl Into<String>, sample: Sample) -> Self {
        Case { name: name.into(), sample, test: None, target: None }
    }

    /// Writes `NAME.txt`, `NAME.test.txt` and `NAME.target.json` into a folder, which is made if need be. The
    /// samples are `.csv` files if they are for a Mealy machine, or if a symbol or label is not letters and digits.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let file = |ending: &str| folder.as_ref().join(format!("{}.{ending}", self.name));
        std::fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let samples = || [&self.sample].into_iter().chain(&self.test);
        let mut names = samples().flat_map(|sample| sample.alphabet().names().chain(sample.labels().names()));
        let plain = names.all(|name| !name.is_empty() && name.chars().all(char::is_alphanumeric));
        let extension = if plain && self.sample.kind() != Kind::Mealy { "txt" } else { "csv" };
        self.sample.save(file(extension))?;
        let mut tests = self.test.iter().filter(|test| !test.is_empty());
        tests.try_for_each(|test| test.save(file(&format!("test.{extension}"))))?;
        self.target.iter().try_for_each(|target| target.save(file("target.json")))
    }
}

/// Where a [`Case`] is: `X.test.EXT` is the test sample of `X.EXT`, and `X.target.json`, `.dot` or `.att` its target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CaseFiles {
    /// The sample.
    pub sample: PathBuf,
    /// Its test sample.
    pub test: Option<PathBuf>,
    /// Its target.
    pub target: Option<PathBuf>,
}

impl CaseFiles {
    /// The cases in these files and folders, a folder's in the order of their names. A file that belongs
    /// to another is no case of its own.
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Parsed<Vec<Self>>> {
        let (mut cases, mut strays) = (Vec::new(), BTreeSet::new());
        for path in paths.iter().map(AsRef::as_ref) {
            if !path.is_dir() {
                cases.push(Self::beside(path));
                continue;
            }
            let (companions, samples): (Vec<_>, Vec<_>) =
                listed(path)?.into_iter().partition(|file| is_companion(file));
            if samples.is_empty() {
                return Err(Error::input("the folder has no samples").in_file(path.display()));
            }
            strays.extend(companions);
            cases.extend(samples.iter().map(|sample| Self::beside(sample)));
        }
        let taken: BTreeSet<_> = cases.iter().flat_map(|case| case.test.iter().chain(&case.target)).cloned().collect();
        cases.retain(|case| !taken.contains(&case.sample));
        let warning = |stray: &PathBuf| format!("{}: skipped, since no sample has a name to match", stray.display());
        Ok(Parsed { value: cases, warnings: strays.difference(&taken).map(warning).collect() })
    }

    fn beside(sample: &Path) -> Self {
        let unzipped = without_gz(sample);
        let existing = |role: &str, extension: &OsString| {
            ["", ".gz"].into_iter().find_map(|zipped| {
                let mut name = unzipped.file_stem()?.to_owned();
                name.extend([role.as_ref(), extension.as_os_str(), zipped.as_ref()]);
                Some(sample.with_file_name(name)).filter(|path| path.is_file())
            })
        };
        let own = unzipped.extension().map_or_else(OsString::new, |own| [".".as_ref(), own].into_iter().collect());
        CaseFiles {
            sample: sample.to_owned(),
            test: existing(".test", &own),
            target: [".json", ".dot", ".att"].into_iter().find_map(|format| existing(".target", &format.into())),
        }
    }

    /// Each of its files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.sample].into_iter().chain(&self.test).chain(&self.target).map(PathBuf::as_path)
    }

    /// Reads the files. The target says what kind of labels the samples have, unless `reader` does.
    pub fn read(&self, reader: &Reader) -> Result<Parsed<Case>> {
        let target = self.target.as_ref().map(|path| Model::load_as(path, reader.kind)).transpose()?;
        let mut reader = reader.clone();
        if let Some(Model::Automaton(target)) = &target {
            reader.kind = reader.kind.or(Some(target.kind()).filter(|&kind| kind != Kind::Dfa));
        }
        let Parsed { value: sample, mut warnings } = reader.read(&self.sample)?;
        let mut case = Case { target, ..Case::new(files::name(&self.sample), sample) };
        if let Some(path) = &self.test {
            warnings.extend(case.parse_test(&files::read_text(path)?, path, &reader)?);
        }
        Ok(Parsed { value: case, warnings })
    }
}

impl Case {
    /// Sets the test sample from the text of a file, whose words are split as the sample's are. Returns the warnings.
    pub fn parse_test(&mut self, text: &str, path: &Path, reader: &Reader) -> Result<Vec<String>> {
        let mut reader = reader.clone();
        (reader.kind, reader.alphabet) = (Some(self.sample.kind()), Some(self.sample.alphabet().clone()));
        let read = reader.parse_file(text, path)?;
        self.test = Some(read.value);
        Ok(read.warnings)
    }
}

fn without_gz(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz")) {
        path.with_extension("")
    } else {
        path.into()
    }
}

fn is_companion(path: &Path) -> bool {
    let name = without_gz(path);
    let is_role = |path: &Path| path.extension().is_some_and(|role| role == "test" || role == "target");
    is_role(&name.with_extension("")) || (is_role(&name) && name.with_extension("").is_file())
}

/// The files of a folder that could be samples or targets. Numbers in their names are ordered by value.
fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut paths = entries.map_err(Error::io(folder))?;
    paths.retain(|path| {
        let name = name(path).to_lowercase();
        let is_other = name.starts_with('.') || name.starts_with("readme") || name == "minima.tsv";
        path.is_file() && !is_other && !matches!(&*files::extension(path), "html" | "syms")
    });
    paths.sort_by_cached_key(|path| {
        let name = name(path);
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec()))
            .collect::<Vec<_>>()
    });
    Ok(paths)
}

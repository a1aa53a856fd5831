//! Names for symbols and labels.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Classes;

/// Distinct names, each known by its position. Some may be those of [`Classes`].
#[derive(Clone, Debug, Default, Eq)]
pub struct Alphabet {
    names: IndexSet<String, FxBuildHasher>,
    classes: Option<Classes>,
}

impl Alphabet {
    /// How many names there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no name.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The name at `index`, which must be below [`Alphabet::len`].
    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }

    /// The position of `name`, or of its class.
    pub fn index(&self, name: &str) -> Option<u32> {
        self.names.get_index_of(self.own_name(name)).map(|index| index as u32)
    }

    fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.classes.as_ref().and_then(|classes| classes.class_of(name)).unwrap_or(name)
    }

    /// The groups of symbols that count as one, if it has any.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// The symbols of raw text that it knows: the names, with each class's members in its place.
    pub fn raw_names(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).flat_map(|index| self.members(index)).map(String::as_str)
    }

    /// The symbols of raw text that the name at `index` stands for.
    pub(crate) fn members(&self, index: u32) -> &[String] {
        let name = &self.names[index as usize];
        self.classes.as_ref().and_then(|classes| classes.members(name)).unwrap_or(std::slice::from_ref(name))
    }

    /// The alphabet in which each class is one name. Names that stay keep their order.
    pub(crate) fn with_classes(&self, classes: &Classes) -> Self {
        let mut grouped = Alphabet { classes: Some(classes.clone()), ..Alphabet::default() };
        self.names().for_each(|name| _ = grouped.intern(name));
        grouped
    }

    /// Puts each class in the place of its members, and sorts. Returns each old name's new position.
    pub(crate) fn group(&mut self, classes: &Classes) -> Vec<u32> {
        let raw = std::mem::replace(self, self.with_classes(classes));
        self.sort();
        self.positions_of(&raw).into_iter().flatten().collect()
    }

    /// The names in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The names of a word's symbols.
    pub fn spelt<'a>(&'a self, word: &'a [u32]) -> impl Iterator<Item = &'a str> {
        word.iter().map(|&symbol| self.name(symbol))
    }

    /// For each name of `other`, its position here.
    pub(crate) fn positions_of(&self, other: &Alphabet) -> Vec<Option<u32>> {
        other.names().map(|name| self.index(name)).collect()
    }

    /// The two labels of a DFA, at [`REJECT`](super::REJECT) and [`ACCEPT`](super::ACCEPT).
    pub fn verdicts() -> Self {
        ["reject", "accept"].into_iter().collect()
    }

    /// The position of `name`, which is added if it is new.
    pub(crate) fn intern(&mut self, name: &str) -> u32 {
        self.index(name).unwrap_or_else(|| self.names.insert_full(self.own_name(name).to_owned()).0 as u32)
    }

    /// Sorts whole numbers by value and other names after them. Returns each name's new position.
    pub(crate) fn sort(&mut self) -> Vec<u32> {
        let before = self.names.clone();
        self.names.sort_by_cached_key(|name| (name.parse().unwrap_or(i64::MAX), name.clone()));
        before.iter().map(|name| self.intern(name)).collect()
    }

    /// A word for a person to read: run together if every name is one character, and cut if long.
    pub fn spell(&self, word: &[u32]) -> String {
        const SHOWN: usize = 60;
        if word.is_empty() {
            return "λ".to_owned();
        }
        let separator = if self.names().all(|name| name.chars().count() == 1) { "" } else { " " };
        let names: Vec<_> = word.iter().take(SHOWN).map(|&symbol| self.name(symbol)).collect();
        names.join(separator) + if word.len() > SHOWN { "…" } else { "" }
    }
}

impl PartialEq for Alphabet {
    fn eq(&self, other: &Self) -> bool {
        self.names().eq(other.names()) && self.classes == other.classes
    }
}

impl<S: Into<String>> FromIterator<S> for Alphabet {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Alphabet { names: names.into_iter().map(Into::into).collect(), classes: None }
    }
}

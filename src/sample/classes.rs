//! Groups of symbols that count as one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

/// Groups of symbols that count as one symbol each, such as the digits. A class's own symbol is its name in
/// square brackets, and a symbol in no class stands for itself.
///
/// ```
/// use mindfa::{Classes, Model, Options, Sample};
///
/// let sample = Sample::from_strings(["1", "23"], ["", "x", "x4", "5x"]).with_classes(&Classes::load("digits")?);
/// let model = Model::from(mindfa::solve(&sample, &Options::default())?.automaton.unwrap());
/// assert_eq!(model.run(["9"]).to_string(), "accept");
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Classes {
    groups: Arc<Groups>,
    pub(super) file: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub(super) struct Groups {
    /// The members of each class, by its symbol.
    members: IndexMap<String, Vec<String>>,
    class_of: FxHashMap<String, usize>,
}

impl Groups {
    /// The most symbols in all the classes together.
    pub const MOST: usize = 100_000;

    pub fn add(&mut self, name: &str, members: impl IntoIterator<Item = String>) -> Result<(), String> {
        let symbol = if name.starts_with('[') && name.ends_with(']') { name.into() } else { format!("[{name}]") };
        let (class, mut kept) = (self.members.len(), Vec::new());
        if self.members.contains_key(&symbol) || self.class_of.contains_key(&symbol) {
            return Err(format!("the class {symbol} is named twice: give each class once"));
        }
        for member in members {
            if member == symbol || self.members.contains_key(&member) {
                return Err(format!("the class {symbol} holds the class {member}: list its symbols"));
            }
            match self.class_of.insert(member.clone(), class) {
                None if self.class_of.len() > Self::MOST => {
                    return Err(format!("the classes pass the limit of {} symbols", Self::MOST));
                }
                None => kept.push(member),
                Some(other) if other == class => {}
                Some(other) => {
                    let other = self.members.get_index(other).expect("a class").0;
                    return Err(format!("{member:?} is in both {other} and {symbol}: keep it in one"));
                }
            }
        }
        if kept.is_empty() {
            return Err(format!("the class {symbol} has no symbols"));
        }
        kept.sort_unstable();
        self.members.insert(symbol, kept);
        Ok(())
    }

    pub fn finish(self) -> Result<Classes> {
        match self.members.is_empty() {
            true => Err(Error::input("no class is given")),
            false => Ok(Classes { groups: Arc::new(self), file: None }),
        }
    }
}

impl Classes {
    /// From each class's name and symbols. No symbol may be in two, and there may be 100,000 in all.
    pub fn new(
        classes: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item: AsRef<str>>)>,
    ) -> Result<Self> {
        let mut groups = Groups::default();
        for (name, members) in classes {
            let members = members.into_iter().map(|member| super::read::normalise_name(member.as_ref()));
            groups.add(name.as_ref(), members).map_err(Error::input)?;
        }
        groups.finish()
    }

    /// Each class's own symbol, and its members.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.groups.members.iter().map(|(symbol, members)| (symbol.as_str(), members.as_slice()))
    }

    /// The file that they were loaded from.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The symbol of the class that holds `name`.
    pub(crate) fn class_of(&self, name: &str) -> Option<&str> {
        Some(self.groups.members.get_index(*self.groups.class_of.get(name)?)?.0)
    }

    /// The members of the class whose own symbol this is.
    pub(crate) fn members(&self, symbol: &str) -> Option<&[String]> {
        self.groups.members.get(symbol).map(Vec::as_slice)
    }

    /// Whether every member is one character.
    pub(crate) fn are_characters(&self) -> bool {
        self.groups.class_of.keys().all(|member| member.chars().count() == 1)
    }
}

/// The order of the classes, and their file, are of no account.
impl PartialEq for Classes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.groups, &other.groups) || self.groups.members == other.groups.members
    }
}

impl Eq for Classes {}

impl Serialize for Classes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.groups.members.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Classes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A map would keep only the last of two classes with one name.
        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = Classes;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an object with a list of symbols for each class")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Classes, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry::<String, Vec<String>>().transpose());
                Classes::new(entries.collect::<Result<Vec<_>, _>>()?).map_err(A::Error::custom)
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

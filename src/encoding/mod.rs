//! The colouring as clauses. Nothing here knows a solver. `encodings/` explains each clause.

mod budget;
mod clauses;
mod compact;
mod direct;
mod encoder;
mod growth;
mod layout;
mod nfa;
mod parts;
mod product;
mod shape;
mod symmetry;
mod variables;
mod words;

pub(crate) use clauses::{Family, Lit, Sink, TRUE};
pub(crate) use encoder::Encoder;
pub(crate) use layout::{HEAVY, Layout};
pub(crate) use nfa::{FoolingSet, NfaEncoder};
pub(crate) use parts::{PartsEncoder, Sizes};
pub(crate) use product::{ProductFormula, ProductVariables};
pub(crate) use shape::{Shape, Tables, accept_all, part};
pub(crate) use variables::Variables;
pub(crate) use words::{Cost, WordEncoder, Words};

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};

/// Changes whenever the clauses do, since a DRAT certificate holds only for one formula.
pub(crate) const VERSION: u32 = 1;

/// How the colouring becomes clauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// `dag` for a sample with many equal subtrees, else `compact`.
    #[default]
    Auto,
    /// The textbook constraints, pair by pair.
    Direct,
    /// Heule and Verwer's, with a variable for each transition.
    Compact,
    /// `compact`, with equal subtrees shared.
    Dag,
}

/// How the renumberings of one automaton are ruled out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Symmetry {
    /// A clique takes the first colours, and the rest come in order of first use.
    #[default]
    CliqueOrder,
    /// Not at all.
    None,
    /// A clique takes the first colours.
    Clique,
    /// States are numbered breadth first.
    Bfs,
    /// `bfs` in fewer clauses, with bounds from the shape of the search tree.
    TightBfs,
    /// States are numbered depth first.
    Dfs,
}

impl Symmetry {
    fn anchors_a_clique(self) -> bool {
        matches!(self, Symmetry::Clique | Symmetry::CliqueOrder)
    }

    fn follows_a_traversal(self) -> bool {
        matches!(self, Symmetry::Bfs | Symmetry::TightBfs | Symmetry::Dfs)
    }
}

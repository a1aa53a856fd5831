//! An automaton's transitions as text.

use super::{Automaton, Nfa, State};
use crate::sample::{ACCEPT, Kind, Symbol};
use crate::terminal::align;

impl Automaton {
    /// Its transitions in aligned columns, a state a row and a symbol a column.
    pub fn to_table(&self) -> String {
        let label = |slot| self.label_at(Some(slot)).map_or("?", |label| self.label_names.name(label));
        let mut rows = vec![["", "state"].into_iter().chain(self.alphabet.names()).map(String::from).collect()];
        for state in 0..self.states as State {
            let name = match self.kind {
                Kind::Dfa if self.labels[state as usize] == ACCEPT => format!("{state} accept"),
                Kind::Moore => format!("{state}/{}", label(state as usize)),
                Kind::Dfa | Kind::Mealy => state.to_string(),
            };
            let target = |symbol| {
                let cell = self.cell(state, symbol);
                let target = self.next(state, symbol).map_or("-".into(), |target| target.to_string());
                let target = if self.unused[cell] { format!("({target})") } else { target };
                if self.kind == Kind::Mealy { format!("{target}/{}", label(cell)) } else { target }
            };
            let mark = if state == self.initial { "→" } else { "" };
            rows.push([mark.into(), name].into_iter().chain((0..self.alphabet.len() as Symbol).map(target)).collect());
        }
        align(&rows) + if self.unused.contains(&true) { "No word depends on a target in brackets.\n" } else { "" }
    }
}

impl Nfa {
    /// Its edges on symbols in aligned columns, a state a row and a symbol a column.
    pub fn to_table(&self) -> String {
        let mut rows = vec![["", "state"].into_iter().chain(self.alphabet.names()).map(String::from).collect()];
        for (state, &accepts) in (0..).zip(&self.accepting) {
            let targets = |symbol| {
                let edges = self.edges.iter().filter(|edge| (edge.0, edge.1) == (state, Some(symbol)));
                let targets: Vec<_> = edges.map(|edge| edge.2.to_string()).collect();
                if targets.is_empty() { "-".into() } else { targets.join(",") }
            };
            let mark = if state == self.initial { "→" } else { "" };
            let name = format!("{state}{}", if accepts { " accept" } else { "" });
            rows.push([mark.into(), name].into_iter().chain((0..self.alphabet.len() as u32).map(targets)).collect());
        }
        align(&rows)
    }
}

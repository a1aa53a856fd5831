//! Putting refuted cubes together into one tree.

use serde::{Deserialize, Serialize};

use super::steps::{self, COMPLETIONS, TRANSITION};
use super::tree::{Terms, Tree};
use crate::automaton::State;
use crate::sample::Symbol;

/// Sends the transition out of a state on a symbol to a target. States are numbered as they are
/// first named, and the next number stands for a state that differs from all before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Decision(pub State, pub Symbol, pub State);

/// The tree of the decisions of `cubes`, which are sorted, with each cube's own tree below it. Where a cube
/// has none, there is a leaf that only [`Tree::check_trusting`] lets pass.
pub(crate) fn cover(symbols: usize, cubes: &[(&[Decision], Option<&Tree>)]) -> Result<Tree, String> {
    let (mut text, mut prefixes) = (Vec::new(), Vec::new());
    let close = |text: &mut Vec<u8>, splits| (0..splits).for_each(|_| steps::write(text, 0));
    let mut before: Option<&[Decision]> = None;
    for &(cube, tree) in cubes {
        let mut shared = 0;
        if let Some(before) = before {
            // A cube that was split may have been refuted whole as well.
            if cube.starts_with(before) {
                continue;
            }
            shared = before.iter().zip(cube).take_while(|(a, b)| a == b).count();
            if (before[shared].0, before[shared].1) != (cube[shared].0, cube[shared].1) {
                return Err("they come from different splits".into());
            }
            close(&mut text, before.len() - shared - 1);
        }
        for (depth, &Decision(source, symbol, target)) in cube.iter().enumerate().skip(shared) {
            if symbol as usize >= symbols {
                return Err("a decision is out of range".into());
            }
            if depth > shared || before.is_none() {
                steps::write(&mut text, 4 * (u64::from(source) * symbols as u64 + u64::from(symbol)) + TRANSITION);
            }
            steps::write(&mut text, u64::from(target) + 1);
        }
        match tree {
            Some(tree) => text.extend_from_slice(tree.steps.as_bytes()),
            None => steps::write(&mut text, COMPLETIONS),
        }
        prefixes.extend(tree.into_iter().flat_map(|tree| &tree.terms.prefixes));
        before = Some(cube);
    }
    close(&mut text, before.map_or(0, <[_]>::len));
    prefixes.sort_unstable();
    prefixes.dedup();
    Ok(Tree { terms: Terms { words: Vec::new(), prefixes }, steps: String::from_utf8(text).expect("text") })
}

//! The smallest DFAs whose intersection fits.

use super::task::Context;
use crate::automaton::Automaton;
use crate::{Error, Result, Stop};

pub(super) fn run(_: Context, _parts: usize) -> Result<()> {
    Err(Error::Options("this build has no engine for decompositions".into()))
}

pub(super) fn front(context: Context, parts: usize, _: &Stop) -> Result<(Vec<Vec<Automaton>>, bool)> {
    run(context, parts).map(|()| (Vec::new(), false))
}

//! The smallest NFA.

use super::task::Context;
use crate::{Error, Result};

pub(super) fn run(_: Context) -> Result<()> {
    Err(Error::Options("this build has no engine for NFAs".into()))
}

//! Models for a person to look at: SVG, grouped DOT, and a page to explore.

mod dot;
mod figure;
mod labels;
mod page;
mod svg;

use super::diagram::Diagram;
use crate::automaton::Model;
use crate::{Result, Sample};
pub(super) use dot::MARK;
use figure::Figure;

/// How a model is drawn. The formats that are not pictures always hold the whole model.
///
/// ```
/// use mindfa::{Model, Options, Sample, View};
///
/// let sample = Sample::from_strings(["ab", "abab"], ["a", "b", "aa", "abb", "bab", "aab"]);
/// let model = Model::from(mindfa::solve(&sample, &Options::default())?.automaton.unwrap());
/// let view = View { sample: Some(&sample), hide_sink: true, ..View::default() };
/// assert!(model.to_svg_with(&view)?.starts_with("<svg"));
/// assert!(model.to_html(&view)?.starts_with("<!doctype html>"));
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct View<'a> {
    /// The words behind the model. A transition that none of them takes is drawn as a guess, and the
    /// page shows how many take each, and which labels the model overrules.
    pub sample: Option<&'a Sample>,
    /// Leave out each state that nothing leaves, unless it is initial or accepts.
    pub hide_sink: bool,
    /// Leave out the transitions from a state to itself.
    pub hide_loops: bool,
    /// In DOT, let symbols share an arrow, as they always do in SVG. Hiding anything does so too.
    /// Such DOT is only a picture: it does not load as a model.
    pub group: bool,
}

impl View<'_> {
    /// Whether DOT is to be only a picture.
    pub(super) fn alters_dot(&self) -> bool {
        self.group || self.hide_sink || self.hide_loops
    }
}

impl Model {
    /// A picture of the model. One past 1,000 states or 2,000 arrows is an error.
    pub fn to_svg(&self) -> Result<String> {
        self.to_svg_with(&View::default())
    }

    /// [`Model::to_svg`], as `view` says.
    pub fn to_svg_with(&self, view: &View) -> Result<String> {
        svg::write(self, view)
    }

    /// [`Model::to_dot`], or a picture for Graphviz if `view` groups or hides anything.
    pub fn to_dot_with(&self, view: &View) -> String {
        match view.alters_dot() {
            true => dot::write(&Figure::of(&Diagram::of(self), view)),
            false => self.to_dot(),
        }
    }

    /// A page to explore the model in, which needs no other file and no network. One past 10,000 states
    /// or 500,000 transitions is an error.
    pub fn to_html(&self, view: &View) -> Result<String> {
        page::write(self, view)
    }
}

//! One HTML file that holds a model, its pictures, and the script to explore them.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::figure::{Figure, sinks, support};
use super::{View, svg};
use crate::automaton::format::diagram::{Diagram, Output};
use crate::automaton::{Mistake, Model};
use crate::{Error, Result, Sample};

const MOST_STATES: usize = 10_000;
const MOST_TRANSITIONS: usize = 500_000;
/// More arrows than this are a tangle. The picture is then a tree, and the script adds arrows on demand.
const MOST_ARROWS: usize = 400;
/// The most overruled labels that are listed, and the most symbols in their words.
const LISTED: usize = 1000;

pub(super) fn write(model: &Model, view: &View) -> Result<String> {
    let too_large = || {
        Error::Limit(format!(
            "a page is limited to {MOST_STATES} states and {MOST_TRANSITIONS} transitions: save the model as .json"
        ))
    };
    let diagram = (model.states() <= MOST_STATES).then(|| Diagram::of(model));
    let diagram = diagram.filter(|diagram| diagram.arrows.len() <= MOST_TRANSITIONS).ok_or_else(too_large)?;
    let support = view.sample.map(|sample| support(&diagram, sample));
    let has_sink = sinks(&diagram).contains(&true);
    let has_loop = diagram.arrows.iter().any(|arrow| arrow.source == arrow.target);

    // Each choice of what to hide has its own layout, unless there is nothing to hide.
    let mut choices = IndexSet::new();
    let shown = [false, true]
        .map(|sink| [false, true].map(|loops| choices.insert_full((sink && has_sink, loops && has_loop)).0));
    let picture = |(hide_sink, hide_loops)| {
        let figure =
            Figure::within(MOST_ARROWS, &diagram, &View { hide_sink, hide_loops, ..*view }, support.as_deref());
        Ok(json!({"svg": svg::draw(&figure).ok_or_else(too_large)?, "isTree": figure.is_tree}))
    };
    let names = |output: Output| output.map(|output| diagram.outputs.spelt(output).collect::<Vec<_>>().join(" "));
    let mut outputs = IndexSet::new();
    let mut number = |output| names(output).map(|name| outputs.insert_full(name).0);
    let states: Vec<_> = diagram.states.iter().map(|&(accepts, output)| (accepts, number(output))).collect();
    let transitions = diagram.arrows.iter().enumerate().map(|(index, arrow)| {
        let words = support.as_ref().map(|support| support[index]);
        (arrow.source, arrow.input, number(arrow.output), arrow.target, u8::from(arrow.unused), words)
    });
    let transitions: Vec<_> = transitions.collect();
    let data = json!({
        "kind": diagram.shape,
        "inputs": diagram.inputs.names().collect::<Vec<_>>(),
        "classes": diagram.inputs.classes(),
        "outputs": outputs,
        "initial": diagram.initial,
        "states": states,
        "transitions": transitions,
        "pictures": choices.into_iter().map(picture).collect::<Result<Vec<_>>>()?,
        "pictureByHiding": shown,
        "hideSink": has_sink.then_some(view.hide_sink),
        "hideLoops": has_loop.then_some(view.hide_loops),
        "sample": view.sample.map(|sample| evidence(model, sample)),
    });
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        // Nothing in the data can then end its element.
        data = data.to_string().replace('<', "\\u003c"),
    ))
}

fn evidence(model: &Model, sample: &Sample) -> Value {
    let (mistakes, sample) = (model.mistakes(sample), sample.raw());
    let describe = |mistake: &Mistake| {
        let word: Vec<_> = sample.alphabet().spelt(&sample.word(mistake.word).symbols[..mistake.length]).collect();
        json!({"word": word, "label": sample.labels().name(mistake.expected), "line": sample.line(mistake.word)})
    };
    let listed: Vec<_> =
        mistakes.iter().filter(|mistake| mistake.length <= LISTED).take(LISTED).map(describe).collect();
    json!({"words": sample.len(), "overruled": mistakes.len(), "listed": listed})
}

//! Results for a person to read.

use crate::terminal::align;
use crate::{Alphabet, Automaton, Demands, Form, Kind, Mistake, Model, Sample, Solution, Status};

/// Lines of a name and a value, then a small automaton's table.
#[derive(Default)]
pub(super) struct Summary {
    rows: Vec<Vec<String>>,
    table: String,
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn names(alphabet: &Alphabet) -> String {
    const SHOWN: usize = 20;
    let show = |name: &str| {
        if name.is_empty() || name.contains(char::is_whitespace) { format!("{name:?}") } else { name.into() }
    };
    let more = if alphabet.len() > SHOWN { " …" } else { "" };
    format!("{}: {}{more}", alphabet.len(), alphabet.names().take(SHOWN).map(show).collect::<Vec<_>>().join(" "))
}

/// Whether a table of that size is worth printing.
fn is_small(states: usize, alphabet: &Alphabet) -> bool {
    states <= 30 && alphabet.len() <= 10
}

impl Summary {
    pub fn of(sample: &Sample) -> Self {
        let mut summary = Summary::default();
        let labels = sample.label_counts();
        let unlabelled = sample.words().filter(|word| word.observations().next().is_none()).count();
        let rest = if unlabelled > 0 { format!(", {unlabelled} unlabelled") } else { String::new() };
        match sample.kind() {
            Kind::Dfa => {
                summary.add("words", format!("{}: {} accepted, {} rejected{rest}", sample.len(), labels[1], labels[0]))
            }
            _ => summary
                .add("words", format!("{}, with {}{rest}", sample.len(), count(labels.iter().sum(), "known output"))),
        }
        summary.add("alphabet", names(sample.alphabet()));
        if sample.kind() != Kind::Dfa {
            summary.add("outputs", names(sample.labels()));
        }
        summary
    }

    /// [`Summary::of`], with the automata that are given beside the words or in their place.
    pub fn of_problem(sample: &Sample, demands: &Demands) -> Self {
        let has_words = !sample.is_empty() || demands.automata.is_empty();
        let mut summary = if has_words { Summary::of(sample) } else { Summary::default() };
        for one in &demands.automata {
            let (states, alphabet) = (count(one.states(), "state"), names(one.alphabet()));
            summary.add("automaton", format!("{}: {states}, alphabet {alphabet}", one.name()));
        }
        summary
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        self.rows.push(vec![name.into(), value.to_string()]);
    }

    pub fn solution(&mut self, solution: &Solution) {
        let bound = solution.lower_bound;
        self.add(
            "states",
            match (solution.status, solution.states()) {
                (Status::Optimal, _) => format!("{bound}, proved minimal"),
                (Status::Infeasible, _) => format!("at least {bound}: proved that nothing smaller fits"),
                (Status::Bounded, Some(states)) => {
                    format!("{states}, not proved minimal; the minimum is at least {bound}")
                }
                (Status::Bounded, None) => format!("none found; the minimum is at least {bound}"),
            },
        );
        solution.found_by.inspect(|source| self.add("found by", source));
        self.add("seconds", format!("{:.3}", solution.seconds));
        if let Some(near) = solution.near_miss {
            let (states, labels) = (count(near.states, "state"), count(near.errors, "label"));
            self.add("near miss", format!("an automaton of {states} fits all but {labels}, which may be wrong"));
            self.add("", format!("`mindfa learn` lists them; `mindfa solve --max-errors {}` allows them", near.errors));
        }
        match &solution.tradeoff {
            Some(tradeoff) => self.table = format!("\n{tradeoff}"),
            None => solution.automaton.iter().for_each(|automaton| self.automaton(automaton)),
        }
        if solution.automaton.is_none() && solution.states().is_some() {
            self.models(
                solution.parts.as_ref().map_or(Form::Nfa, |parts| Form::Parts(parts.len())),
                &solution.models(),
            );
        }
    }

    /// The tables of an answer of any form.
    pub fn models(&mut self, form: Form, models: &[Model]) {
        if matches!(form, Form::Parts(_)) && !models.is_empty() {
            self.add("parts", models.iter().map(|part| part.states().to_string()).collect::<Vec<_>>().join(" + "));
        }
        for model in models.iter().filter(|model| is_small(model.states(), model.alphabet())) {
            match model {
                Model::Automaton(automaton) => self.table += &format!("\n{}", automaton.to_table()),
                Model::Nfa(nfa) => self.table += &format!("\n{}", nfa.to_table()),
                Model::Transducer(_) => {}
            }
        }
    }

    /// Lists at most `shown` of the labels that a model gets wrong.
    pub fn mistakes(&mut self, sample: &Sample, mistakes: &[Mistake], shown: usize) {
        let sample = sample.raw();
        for mistake in mistakes.iter().take(shown) {
            let word = sample.alphabet().spell(&sample.word(mistake.word).symbols[..mistake.length]);
            let place = sample.line(mistake.word).map_or(String::new(), |line| format!(" on line {line}"));
            self.add("", format!("{word}, labelled {}{place}", sample.labels().name(mistake.expected)));
        }
        if mistakes.len() > shown {
            self.add("", format!("and {} more", mistakes.len() - shown));
        }
    }

    pub fn model(&mut self, model: &Model) {
        if let Model::Automaton(automaton) = model {
            self.automaton(automaton);
        }
    }

    pub fn automaton(&mut self, automaton: &Automaton) {
        if is_small(automaton.states(), automaton.alphabet()) {
            self.table = format!("\n{}", automaton.to_table());
        }
    }

    pub fn finish(self) -> String {
        align(&self.rows) + &self.table
    }
}

/// A wrong label, as JSON shows it.
#[derive(serde::Serialize)]
pub(super) struct Mislabelled<'a> {
    word: Vec<&'a str>,
    label: &'a str,
    line: Option<usize>,
}

pub(super) fn mislabelled<'a>(sample: &'a Sample, mistakes: &[Mistake]) -> Vec<Mislabelled<'a>> {
    let sample = sample.raw();
    let describe = |mistake: &Mistake| Mislabelled {
        word: sample.alphabet().spelt(&sample.word(mistake.word).symbols[..mistake.length]).collect(),
        label: sample.labels().name(mistake.expected),
        line: sample.line(mistake.word),
    };
    mistakes.iter().map(describe).collect()
}

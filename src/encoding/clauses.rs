//! Literals, and where clauses go.

/// A literal as in DIMACS: a variable from 1 on, negated by its sign.
pub(crate) type Lit = i32;

/// A constant that may stand in a clause. No sink ever sees it.
pub(crate) const TRUE: Lit = Lit::MAX;
pub(super) const FALSE: Lit = -TRUE;

/// What a clause is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Family {
    AtLeastOneColour,
    AtMostOneColour,
    Global,
    Propagation,
    Determinism,
    Label,
    ChildColour,
    ParentRelation,
    AtLeastOneTarget,
    AtMostOneTarget,
    Conflict,
    ErrorBudget,
    Closure,
    Support,
    TotalStates,
    Symmetry,
}

/// Takes the clauses of a formula.
pub(crate) trait Sink {
    fn clause(&mut self, family: Family, literals: &[Lit]);

    /// Whether the formula is no longer wanted. The encoder may then leave it unfinished.
    fn is_closed(&self) -> bool {
        false
    }
}

/// Numbers variables, and simplifies constants out of clauses on their way to a sink.
pub(super) struct Clauses<'s, S> {
    pub sink: &'s mut S,
    pub variables: &'s mut Lit,
    buffer: Vec<Lit>,
}

impl<'s, S: Sink> Clauses<'s, S> {
    pub fn new(sink: &'s mut S, variables: &'s mut Lit) -> Self {
        Clauses { sink, variables, buffer: Vec::new() }
    }

    pub fn fresh(&mut self) -> Lit {
        *self.variables += 1;
        *self.variables
    }

    #[inline(always)]
    pub fn add(&mut self, family: Family, literals: impl IntoIterator<Item = Lit>) {
        self.buffer.clear();
        for literal in literals {
            match literal {
                TRUE => return,
                FALSE => {}
                _ => self.buffer.push(literal),
            }
        }
        self.sink.clause(family, &self.buffer);
    }

    /// No two of `literals` hold, given that this is already so for those before `first_new`.
    pub fn at_most_one(&mut self, family: Family, literals: &[Lit], first_new: usize) {
        for (later, &literal) in literals.iter().enumerate().skip(first_new) {
            literals[..later].iter().for_each(|&earlier| self.add(family, [-earlier, -literal]));
        }
    }

    /// A literal that holds exactly when one of `literals` does.
    pub fn any(&mut self, family: Family, literals: impl IntoIterator<Item = Lit>) -> Lit {
        let literals: Vec<_> = literals.into_iter().filter(|&literal| literal != FALSE).collect();
        match literals[..] {
            [] => FALSE,
            [only] => only,
            _ if literals.contains(&TRUE) => TRUE,
            _ => {
                let any = self.fresh();
                literals.iter().for_each(|&literal| self.add(family, [-literal, any]));
                self.add(family, literals.into_iter().chain([-any]));
                any
            }
        }
    }

    /// A literal that holds exactly when all of `literals` do.
    pub fn all(&mut self, family: Family, literals: impl IntoIterator<Item = Lit>) -> Lit {
        -self.any(family, literals.into_iter().map(|literal| -literal))
    }
}

/// The pairs of colours below `colours` of which at least one is `first_new` or later.
pub(super) fn new_pairs(first_new: usize, colours: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..colours)
        .flat_map(move |one| (if one < first_new { first_new } else { 0 }..colours).map(move |other| (one, other)))
}

//! A refutation tree as text, and as the steps that the checker takes.
//!
//! A number is written in base 32, lowest digit first, in the characters of Base64. Each digit but
//! the last has 32 added. A node of the tree starts with a number: four times a value, plus a rule.

/// The rules, by their numbers. The first two split on the state of a node: there follow, for each
/// branch, the state plus one and the tree below, and then 0.
pub(super) const TRANSITION: u64 = 0;
pub(super) const PREFIX: u64 = 1;
/// The value is a count, and so many prefixes follow.
pub(super) const CLIQUE: u64 = 2;
/// The value is a count of words.
pub(super) const COMPLETIONS: u64 = 3;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VALUES: [u8; 256] = {
    let (mut values, mut digit) = ([u8::MAX; 256], 0);
    while digit < 64 {
        values[DIGITS[digit] as usize] = digit as u8;
        digit += 1;
    }
    values
};

#[inline]
pub(super) fn write(text: &mut Vec<u8>, mut number: u64) {
    while number >= 32 {
        text.push(DIGITS[32 + number as usize % 32]);
        number /= 32;
    }
    text.push(DIGITS[number as usize]);
}

/// Reads what [`write()`] wrote. It holds the digits so far of a number.
#[derive(Default)]
pub(super) struct Numbers {
    value: u64,
    bits: u32,
}

impl Numbers {
    /// Takes a character, unless it is wrong. Returns the number that it ends, if any.
    #[inline]
    pub fn read(&mut self, character: u8) -> Option<Option<u64>> {
        let digit = Some(VALUES[character as usize]).filter(|&digit| digit < 64)?;
        self.value |= u64::from(digit % 32).checked_shl(self.bits)?;
        self.bits += 5;
        Some((digit < 32).then(|| std::mem::take(self).value))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// Splits on the state after a transition, `state * symbols + symbol`.
    Transition(u32),
    /// Splits on the state after a prefix.
    Prefix(u32),
    Branch(u32),
    Close,
    /// One prefix of the clique that follows.
    Member(u32),
    Clique,
    Completions(u32),
}

/// Cuts the text of a tree into segments that can be checked apart. Each starts with the splits that
/// are open at that point, and their branches so far.
#[derive(Default)]
pub(super) struct Parser {
    numbers: Numbers,
    expects: Expects,
    path: Vec<Step>,
    segment: Vec<Step>,
    /// About the work of checking its own steps.
    weight: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expects {
    #[default]
    Node,
    Branch,
    Members(u32),
    Nothing,
}

impl Parser {
    /// Reads on, and gives `check` a segment whenever one is as much work as `length` splits or branches.
    pub fn read(&mut self, text: &[u8], length: usize, check: &mut dyn FnMut(Vec<Step>)) -> Result<(), String> {
        for &character in text {
            let Some(number) = self.numbers.read(character).ok_or("the tree is damaged")? else { continue };
            self.take(number).ok_or("the tree is damaged")?;
            let is_full = self.expects == Expects::Node && self.weight > length + self.path.len();
            if is_full || self.expects == Expects::Nothing {
                self.weight = 0;
                check(std::mem::replace(&mut self.segment, self.path.clone()));
            }
        }
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        self.expects == Expects::Nothing && self.numbers.bits == 0
    }

    fn take(&mut self, number: u64) -> Option<()> {
        let small = |number| u32::try_from(number).ok();
        let (step, members) = match (self.expects, number % 4) {
            (Expects::Nothing, _) => return None,
            (Expects::Branch, _) => (small(number)?.checked_sub(1).map_or(Step::Close, Step::Branch), 0),
            (Expects::Members(left), _) => (Step::Member(small(number)?), left - 1),
            (Expects::Node, TRANSITION) => (Step::Transition(small(number / 4)?), 0),
            (Expects::Node, PREFIX) => (Step::Prefix(small(number / 4)?), 0),
            (Expects::Node, CLIQUE) => (Step::Clique, small(number / 4)?),
            (Expects::Node, _) => (Step::Completions(small(number / 4)?), 0),
        };
        self.weight += if matches!(step, Step::Completions(_)) { 256 } else { 1 };
        match step {
            Step::Member(_) | Step::Clique => {
                self.segment.extend(matches!(step, Step::Member(_)).then_some(step));
                self.segment.extend((members == 0).then_some(Step::Clique));
            }
            _ => self.segment.push(step),
        }
        match step {
            Step::Transition(_) | Step::Prefix(_) | Step::Branch(_) => self.path.push(step),
            Step::Close => while let Some(Step::Branch(_)) = self.path.pop() {},
            _ => {}
        }
        self.expects = match step {
            _ if members > 0 => Expects::Members(members),
            Step::Branch(_) => Expects::Node,
            _ if self.path.is_empty() => Expects::Nothing,
            _ => Expects::Branch,
        };
        Some(())
    }
}

//! Element constraints: `value = table[index]`, where all three are unknown.

use super::store::{Conflict, Literal, Reason, Store, Values, Var};
use crate::bits::members;

/// With more values than this an index tells too little about its element's value to be worth asking.
const FEW: u32 = 4;

#[inline(always)]
fn rows_of(index: Values) -> impl Iterator<Item = u32> {
    members(index).map(|row| row as u32)
}

#[derive(Clone, Copy)]
struct Element {
    index: Var,
    /// The first entry of the table.
    table: Var,
    value: Var,
    number: u32,
}

/// The first variables are the entries of the tables, which all have one length.
#[derive(Default)]
pub(super) struct Elements {
    length: u32,
    all: Vec<Element>,
    /// By variable, the elements that it is the index of, and the one that it is the value of.
    indexed: Vec<Vec<Element>>,
    defining: Vec<Option<Element>>,
    /// By table, its elements and the entries that have changed since they were last looked at.
    readers: Vec<Vec<Element>>,
    changed: Vec<Values>,
    pub visits: u64,
}

impl Elements {
    pub fn new(tables: usize, length: usize) -> Self {
        let (readers, changed) = (vec![Vec::new(); tables], vec![0; tables]);
        Elements { length: length as u32, readers, changed, ..Elements::default() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Makes room for one more variable.
    pub fn grow(&mut self) {
        self.indexed.push(Vec::new());
        self.defining.push(None);
    }

    /// Unless `value` is a constant, it must be the value of no other element.
    pub fn add(&mut self, index: Var, table: usize, value: Var) {
        let element = Element { index, table: table as Var * self.length, value, number: self.all.len() as u32 };
        self.all.push(element);
        self.indexed[index as usize].push(element);
        self.defining[value as usize] = Some(element);
        self.readers[table].push(element);
        self.changed[table] = Values::MAX;
    }

    /// Follows up a loss of `var`. What a table's loss means is left to [`Elements::sweep`], which costs far more.
    #[inline(always)]
    pub fn propagate(&mut self, store: &mut Store, var: Var) -> Result<(), Conflict> {
        if var < self.changed.len() as u32 * self.length {
            self.changed[(var / self.length) as usize] |= 1 << (var % self.length);
        }
        self.visits += 2;
        if let Some(element) = self.defining[var as usize] {
            element.revise(store, Values::MAX)?;
        }
        if store.domain(var).count_ones() <= FEW {
            self.visits += self.indexed[var as usize].len() as u64;
            for element in &self.indexed[var as usize] {
                element.revise(store, 0)?;
            }
        }
        Ok(())
    }

    /// Revises the elements of one table that has changed, the last if there are several. Returns false if none has.
    #[inline(always)]
    pub fn sweep(&mut self, store: &mut Store) -> Result<bool, Conflict> {
        let Some(table) = self.changed.iter().rposition(|&entries| entries != 0) else { return Ok(false) };
        let entries = std::mem::take(&mut self.changed[table]);
        self.visits += self.readers[table].len() as u64 / 4;
        for element in &self.readers[table] {
            if store.domain(element.index) & entries != 0 {
                self.visits += 1;
                element.revise(store, entries)?;
            }
        }
        Ok(true)
    }

    /// Must follow backtracking.
    pub fn forget(&mut self) {
        self.changed.fill(0);
    }

    /// Appends literals that were false before the loss at `position`, and that force the loss of `lost` there.
    /// Where there is a choice, it favours the values that are `needed` already.
    pub fn explain(&self, store: &Store, position: usize, lost: Values, needed: &[Values], out: &mut Vec<Literal>) {
        let loss = store.trail[position];
        let (given, before) = (|var: Var| store.given[var as usize], |var| store.domain_before(var, position));
        match loss.reason {
            Reason::Entry(number) => {
                let Element { index, table, value, .. } = self.all[number as usize];
                out.extend([(index, !(1 << (loss.var - table))), (value, lost)]);
            }
            Reason::Value(number) => {
                let Element { index, table, .. } = self.all[number as usize];
                let (open, mut closed) = (before(index), 0);
                for row in rows_of(given(index)).filter(|row| given(table + row) & lost != 0) {
                    let entry = table + row;
                    let is_free = || given(entry) & lost & !needed[entry as usize] == 0 && before(entry) & lost == 0;
                    if open >> row & 1 == 1 || (needed[index as usize] >> row & 1 == 0 && is_free()) {
                        out.push((entry, lost));
                    } else {
                        closed |= 1 << row;
                    }
                }
                out.push((index, closed));
            }
            Reason::Index(number) => {
                let Element { table, value, .. } = self.all[number as usize];
                let (open, mut closed) = (before(value), 0);
                for entry in rows_of(lost).map(|row| table + row) {
                    let common = given(entry) & given(value);
                    let by_entry = common & (open | !before(entry) & needed[entry as usize]);
                    out.push((entry, by_entry));
                    closed |= common & !by_entry;
                }
                out.push((value, closed));
            }
            Reason::Decision | Reason::Clause(_) => unreachable!("no element is the reason"),
        }
    }
}

impl Element {
    /// Removes what has no support. Only the rows in `doubtful` can have lost theirs.
    #[inline(always)]
    fn revise(self, store: &mut Store, doubtful: Values) -> Result<(), Conflict> {
        let (mut rows, value) = (store.domain(self.index), store.domain(self.value));
        let entry = |store: &Store, row| store.domain(self.table + row);
        if rows.count_ones() > 1 {
            rows ^= rows_of(rows & doubtful).map(|row| u64::from(entry(store, row) & value == 0) << row).sum::<u64>();
            store.keep((self.index, rows), Reason::Index(self.number))?;
        }
        if rows.count_ones() == 1 {
            let row = rows.trailing_zeros();
            store.keep((self.table + row, value), Reason::Entry(self.number))?;
            store.keep((self.value, entry(store, row)), Reason::Value(self.number))?;
        } else if rows.count_ones() <= FEW && value.count_ones() > 1 {
            let reached = rows_of(rows).fold(0, |all, row| all | entry(store, row));
            store.keep((self.value, reached), Reason::Value(self.number))?;
        }
        Ok(())
    }
}

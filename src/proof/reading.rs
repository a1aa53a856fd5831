//! Reading a certificate, and checking a long one as it is read.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::certificate::{Certificate, FORMAT, Proof};
use crate::sample::{ErrorBudget, Sample};
use crate::{Error, Result, files, limits};

/// What a certificate has been found to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// No automaton has fewer states.
    pub lower_bound: usize,
    /// The largest error budget under which that holds.
    pub max_errors: usize,
    /// The kind of proof, as [`Certificate::method`] gives it.
    pub method: &'static str,
}

impl Certificate {
    /// Reads what [`Certificate::to_json`] wrote.
    pub fn from_json(text: &str) -> Result<Self> {
        Reading::default().read(serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')))
    }

    /// [`verify_within`](Self::verify_within) for a saved certificate. A tree is checked as it is
    /// read, so it may be larger than the memory.
    pub fn verify_file(path: impl AsRef<Path>, sample: &Sample, max_errors: ErrorBudget) -> Result<Verified> {
        let (path, held) = (path.as_ref(), &Cell::new(0));
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(files::open(path)?);
        let mut reading = Reading { against: Some((sample, max_errors, held)), ..Reading::default() };
        let read = reading.read(serde_json::Deserializer::from_reader(BufReader::new(Limited(text, held))));
        let verify = |read: Certificate| {
            let lower_bound = reading.verdict.unwrap_or_else(|| read.verify_within(sample, max_errors))?;
            Ok(Verified { lower_bound, max_errors: read.max_errors(), method: read.method() })
        };
        read.and_then(verify).map_err(|error| error.in_file(files::name(path)))
    }
}

/// Counts the bytes that are held in memory, and refuses too many.
struct Limited<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.get() > limits::FILE_SIZE {
            return Err(io::Error::other(format!("it passes the limit of {} MB", limits::FILE_SIZE >> 20)));
        }
        self.0.read(buffer).inspect(|&bytes| self.1.set(self.1.get() + bytes as u64))
    }
}

#[derive(Default)]
struct Reading<'a> {
    /// What to check the steps against, in place of keeping them, and the count of bytes held.
    against: Option<(&'a Sample, ErrorBudget, &'a Cell<u64>)>,
    verdict: Option<Result<usize>>,
    unknown_format: Option<u64>,
}

impl Reading<'_> {
    fn read<'de>(&mut self, mut json: serde_json::Deserializer<impl serde_json::de::Read<'de>>) -> Result<Certificate> {
        let read = json.deserialize_map(&mut *self).and_then(|read| json.end().map(|()| read));
        read.map_err(|error| match self.unknown_format {
            Some(found) => Error::input(format!(
                "this certificate is in format {found}, and this version of mindfa reads up to format {FORMAT}: upgrade mindfa"
            )),
            None => Error::input(format!("this is not a valid certificate: {error}")),
        })
    }
}

impl<'de> Visitor<'de> for &mut Reading<'_> {
    type Value = Certificate;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Certificate, A::Error> {
        // The proof may be far too large for a `Value`, so a short one stands in for it.
        let mut fields = Map::from_iter([("proof".into(), "labels".into())]);
        let head = |fields: &Map<_, _>| serde_json::from_value::<Certificate>(Value::Object(fields.clone()));
        let (mut proof, mut steps) = (None::<Proof>, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            match (key.as_str(), self.against) {
                ("proof", _) => proof = Some(map.next_value()?),
                ("steps", Some((sample, max_errors, held)))
                    if matches!(proof, Some(Proof::Splits(_) | Proof::Nogoods(_))) && head(&fields).is_ok() =>
                {
                    let mut certificate = head(&fields).map_err(de::Error::custom)?;
                    certificate.proof = proof.expect("a proof that was just matched");
                    let mut outcome = None;
                    self.verdict = Some(certificate.check(sample, max_errors, &mut |read| {
                        outcome = Some(map.next_value_seed(Pieces(read, held)));
                    }));
                    outcome.unwrap_or_else(|| map.next_value_seed(Pieces(&mut |_| {}, held)))?;
                    while map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
                    return Ok(certificate);
                }
                ("steps", _) => steps = map.next_value()?,
                _ => _ = fields.insert(key, map.next_value()?),
            }
            let format = fields.get("format").and_then(Value::as_u64);
            self.unknown_format = format.filter(|format| !(1..=FORMAT.into()).contains(format));
            if self.unknown_format.is_some() {
                return Err(de::Error::custom("unknown format"));
            }
        }
        let mut certificate = head(&fields).map_err(de::Error::custom)?;
        (certificate.proof, certificate.steps) = (proof.ok_or_else(|| de::Error::missing_field("proof"))?, steps);
        Ok(certificate)
    }
}

/// Passes on each text of a list, and forgets it.
struct Pieces<'a>(&'a mut dyn FnMut(&str), &'a Cell<u64>);

impl<'de> DeserializeSeed<'de> for Pieces<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Pieces<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of texts")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pieces: A) -> Result<(), A::Error> {
        while let Some(piece) = pieces.next_element::<String>()? {
            self.0(&piece);
            self.1.set(0);
        }
        Ok(())
    }
}

//! The compiled pack as a file: a magic number, the format, a length, a checksum, and postcard.

use std::borrow::Cow;
use std::hash::Hasher;

use crate::{ClassAdditions, ClassId, Function, Pack};

/// Why a compiled pack cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    #[error("this is not a compiled pack; `turnwright build` makes one")]
    NotAPack,
    #[error("the pack is of format {format}, and this version of Turnwright reads up to {}", Pack::FORMAT)]
    Newer { format: u32 },
    #[error("the pack is truncated")]
    Truncated,
    #[error("the pack is damaged: {0}")]
    Damaged(String),
    #[error("the engine could not compile the pack: {0}")]
    Backend(String),
}

/// Its line ending and high bit do not survive a transfer as text, which is then noticed at once.
const MAGIC: &[u8; 8] = b"\x89TWPACK\n";

/// Format 2 is format 1 with this many tables after it. An empty table is one zero byte.
const ADDED_TABLES: usize = 6;

/// FNV-1a: the same on every platform. It catches accidents, and is no signature.
pub fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

fn file(format: u32, body: &[u8]) -> Vec<u8> {
    let length = body.len() as u64;
    [&MAGIC[..], &format.to_le_bytes(), &length.to_le_bytes(), &checksum(body).to_le_bytes(), body].concat()
}

impl Pack {
    /// The newest format of compiled pack that this runtime reads, and the one that it writes.
    pub const FORMAT: u32 = 2;

    pub fn to_bytes(&self) -> Vec<u8> {
        file(Pack::FORMAT, &self.body())
    }

    /// The file as format 1 would have had it. The pack must be verified.
    pub fn to_format_1_bytes(&self) -> Vec<u8> {
        let functions = self.functions.iter().map(Function::in_format_1).collect();
        let (marks, unnamed, origins, round_seconds, narrations) = Default::default();
        let mut pack = Pack { functions, marks, unnamed, origins, round_seconds, narrations, ..self.clone() };
        pack.classes.iter_mut().for_each(|class| class.additions = ClassAdditions::default());
        let body = pack.body();
        file(1, &body[..body.len() - ADDED_TABLES])
    }

    fn body(&self) -> Vec<u8> {
        let additions = self.classes.entries().map(|(id, class)| (id, &class.additions));
        let additions = Vec::from_iter(additions.filter(|(_, it)| **it != ClassAdditions::default()));
        postcard::to_allocvec(&(self, additions)).expect("a pack is plain data")
    }

    /// Reads a compiled pack, for `Rules::load` to verify.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Pack, LoadError> {
        fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], LoadError> {
            let (first, rest) = bytes.split_first_chunk().ok_or(LoadError::Truncated)?;
            *bytes = rest;
            Ok(*first)
        }
        if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(found, wanted)| found == wanted) {
            return Err(LoadError::NotAPack);
        }
        take::<{ MAGIC.len() }>(&mut bytes)?;
        let damaged = |why: &str| LoadError::Damaged(why.into());
        let missing_tables: &[u8] = match u32::from_le_bytes(take(&mut bytes)?) {
            Pack::FORMAT => &[],
            1 => &[0; ADDED_TABLES],
            0 => return Err(damaged("it has no format number")),
            format => return Err(LoadError::Newer { format }),
        };
        let (length, sum) = (u64::from_le_bytes(take(&mut bytes)?), u64::from_le_bytes(take(&mut bytes)?));
        if (bytes.len() as u64) < length {
            return Err(LoadError::Truncated);
        } else if bytes.len() as u64 > length || checksum(bytes) != sum {
            return Err(damaged("its checksum does not match"));
        }
        let body = if missing_tables.is_empty() { Cow::from(bytes) } else { [bytes, missing_tables].concat().into() };
        let Ok(((mut pack, additions), [])) = postcard::take_from_bytes::<(Pack, Vec<(ClassId, _)>)>(&body) else {
            return Err(damaged("its contents are not laid out as its format says"));
        };
        for (id, additions) in additions {
            pack.classes.get(id).ok_or_else(|| damaged("it adds to a class that it lacks"))?;
            pack.classes[id].additions = additions;
        }
        Ok(pack)
    }
}

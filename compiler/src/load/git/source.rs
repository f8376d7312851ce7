//! What a manifest asks of git. Each word is checked here, so that git cannot take it for an option or a command.

use std::fmt;

use serde::{Deserialize, Serialize};

const SCHEMES: [&str; 5] = ["https", "ssh", "http", "git", "file"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    #[serde(rename = "git")]
    pub url: String,
    #[serde(flatten)]
    pub reference: Reference,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    Tag(String),
    Branch(String),
    /// A commit's id, or the start of it.
    Rev(String),
}

/// A commit's whole id, which is safe to use as the name of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Commit(String);

/// The transports that git may use, as `GIT_ALLOW_PROTOCOL` lists them.
pub(super) fn allowed_protocols() -> String {
    SCHEMES.join(":")
}

impl Source {
    pub fn new(url: &str, reference: Reference) -> Result<Source, String> {
        let is_address = match url.split_once("://") {
            Some((scheme, rest)) => SCHEMES.contains(&scheme) && !rest.starts_with('-'),
            None => !url.is_empty() && !url.starts_with('-') && !url.contains("::"),
        };
        if !is_address || url.contains(char::is_control) {
            return Err(format!("`{url}` is not a repository's address; write an `https` or `ssh` one, or a folder"));
        }
        let is_special = |it: char| it.is_control() || " ~^:?*[\\".contains(it);
        match &reference {
            Reference::Rev(rev) if rev.len() < 7 || rev.len() > Commit::DIGITS || !is_hexadecimal(rev) => {
                Err(format!("`{rev}` is not a commit's id, which is 7 to 40 of the characters 0-9 and a-f"))
            }
            Reference::Tag(name) | Reference::Branch(name)
                if name.is_empty() || name.starts_with('-') || name.contains(is_special) =>
            {
                Err(format!("`{name}` cannot be the name of a tag or a branch"))
            }
            _ => Ok(Source { url: url.into(), reference }),
        }
    }

    /// Whether the address is a folder. As in git, a colon before any slash makes it a server's, but for a drive's.
    pub fn is_folder(&self) -> bool {
        let is_drive = |start: &str| cfg!(windows) && start.len() == 1;
        self.url.split_once(':').is_none_or(|(start, _)| start.contains('/') || is_drive(start))
    }

    /// Whether the repository is on this machine.
    pub fn is_local(&self) -> bool {
        self.is_folder() || self.url.starts_with("file://")
    }
}

impl Reference {
    /// The commit, if this spells it out in full.
    pub fn commit(&self) -> Option<Commit> {
        let Reference::Rev(rev) = self else { return None };
        rev.clone().try_into().ok()
    }

    /// Whether it could have led to a commit. A tag or a branch could lead to any.
    pub fn allows(&self, commit: &Commit) -> bool {
        !matches!(self, Reference::Rev(rev) if !commit.0.starts_with(rev))
    }
}

impl Commit {
    const DIGITS: usize = 40;

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Enough of the id for a message.
    pub fn short(&self) -> &str {
        &self.0[..10]
    }
}

impl TryFrom<String> for Commit {
    type Error = String;

    fn try_from(id: String) -> Result<Commit, String> {
        let is_whole = id.len() == Commit::DIGITS && is_hexadecimal(&id);
        if is_whole { Ok(Commit(id)) } else { Err(format!("`{id}` is not a commit's whole id")) }
    }
}

fn is_hexadecimal(text: &str) -> bool {
    text.chars().all(|it| matches!(it, '0'..='9' | 'a'..='f'))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.reference {
            Reference::Tag(tag) => write!(f, "tag `{tag}`"),
            Reference::Branch(branch) => write!(f, "branch `{branch}`"),
            Reference::Rev(rev) => write!(f, "commit `{rev}`"),
        }?;
        write!(f, " of `{}`", self.url)
    }
}

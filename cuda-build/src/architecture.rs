//! The name of a GPU architecture.

use std::fmt;

use crate::{Error, Result};

/// A compute capability as nvcc numbers it. It displays as `86`, or with its suffix as `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Architecture {
    pub(crate) number: u32,
    pub(crate) suffix: Option<char>,
}

impl Architecture {
    /// Ten times the major version plus the minor one: 90 for `sm_90a`.
    #[must_use]
    pub fn number(self) -> u32 {
        self.number
    }

    /// `a` for code with the features of that GPU alone, and `f` for those of its family.
    #[must_use]
    pub fn suffix(self) -> Option<char> {
        self.suffix
    }

    /// Takes `86`, `8.6`, `sm_86`, `compute_86` and `8.6+PTX`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let bare = lower.trim_start_matches("sm_").trim_start_matches("compute_").trim_end_matches("+ptx");
        let suffix = bare.chars().last().filter(|last| matches!(last, 'a' | 'f'));
        let digits = &bare[..bare.len() - usize::from(suffix.is_some())];
        let digits = match digits.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}"),
            _ => digits.to_owned(),
        };
        match digits.parse() {
            Ok(number @ 10..1000) => Ok(Self { number, suffix }),
            _ => Err(Error::invalid(format!(
                "{text:?} is not a GPU architecture such as 86, 8.6, sm_86 or 90a"
            ))),
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "{suffix}"))
    }
}

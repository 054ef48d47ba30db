//! Places in the user's input, and errors that point at them.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, InputError>;

const LONGEST_EXCERPT: usize = 120;

/// A line of a file, or something without lines: a whole file or a command-line flag.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    name: Arc<str>,
    text_and_offset: Option<(Arc<str>, usize)>,
}

impl Place {
    pub fn whole(name: &str) -> Self {
        Self { name: name.into(), text_and_offset: None }
    }

    pub fn start_of(name: &str, text: &str) -> Self {
        Self { name: name.into(), text_and_offset: Some((text.into(), 0)) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Another byte of the same text.
    pub fn at(&self, offset: usize) -> Self {
        let text_and_offset = self.text_and_offset.as_ref().map(|(text, _)| (text.clone(), offset));
        Self { name: self.name.clone(), text_and_offset }
    }

    /// The line's number, from 1, and its text.
    pub fn line(&self) -> Option<(usize, &str)> {
        let (text, offset) = self.text_and_offset.as_ref()?;
        let (before, _) = text.split_at(text.floor_char_boundary(*offset));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Some((before.matches('\n').count() + 1, text[start..].lines().next().unwrap_or("")))
    }

    /// The text from so many bytes `before` this place to so many `after` it, or nothing.
    pub fn around(&self, before: usize, after: usize) -> &str {
        let text = self.text_and_offset.as_ref();
        text.and_then(|(text, offset)| text.get(offset.saturating_sub(before)..offset + after)).unwrap_or("")
    }

    pub fn error(&self, cause: impl Into<String>, help: impl Into<String>) -> InputError {
        let (location, excerpt) = match self.line() {
            Some((number, text)) => (format!("{}:{number}", self.name), shortened(text.trim())),
            None => (self.name.to_string(), String::new()),
        };
        let offset = self.text_and_offset.as_ref().map(|(_, offset)| *offset);
        InputError { location, offset, excerpt, cause: cause.into(), help: help.into() }
    }
}

/// A fault in a scene, a mesh or an override. It prints as `FILE:LINE: cause`, the line, and a suggestion.
#[derive(Clone, Debug)]
pub struct InputError {
    location: String,
    offset: Option<usize>,
    excerpt: String,
    cause: String,
    help: String,
}

impl InputError {
    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// The byte of the scene's text at which it is, if it is in that text.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// This fault of another file, reported at the `place` that names that file.
    pub(crate) fn reached_from(self, place: &Place, path: &str) -> Self {
        let error = place.error(format!("{path}: {}: {}", self.location, self.cause), self.help);
        if self.excerpt.is_empty() { error } else { Self { excerpt: self.excerpt, ..error } }
    }

    /// With a warning that may be the real cause.
    pub(crate) fn noting(self, warning: &str) -> Self {
        Self { help: format!("{} (also, {warning})", self.help), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The input's control characters must not reach a terminal.
        let plain = |text: &str| text.replace(char::is_control, " ");
        writeln!(f, "{}: {}", plain(&self.location), plain(&self.cause))?;
        if !self.excerpt.is_empty() {
            writeln!(f, "    | {}", plain(&self.excerpt))?;
        }
        write!(f, "  help: {}", plain(&self.help))
    }
}

impl std::error::Error for InputError {}

pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Offers the candidate nearest to a misspelt `word`, or else lists them as "the `plural` are ...".
pub(crate) fn suggest<'a>(word: &str, plural: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 24;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    let word = shortened(word).to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &shortened(candidate).to_lowercase());
    match candidates.iter().min_by_key(|candidate| distance(candidate)) {
        None => format!("there are no {plural}"),
        Some(nearest) if distance(nearest) <= word.len().div_ceil(3) => format!("did you mean `{nearest}`?"),
        Some(_) => {
            let listed = &candidates[..candidates.len().min(MOST_LISTED)];
            let more = if listed.len() < candidates.len() { ", ..." } else { "" };
            format!("the {plural} are {}{more}", listed.join(", "))
        }
    }
}

//! Names the slips that word processors, input methods and other locales bring to a file.

pub(crate) struct Slip {
    /// Such as "a decimal comma".
    pub name: &'static str,
    pub help: String,
}

/// A sign that only looks like ASCII, or else a comma between digits.
pub(crate) fn in_word(word: &str) -> Option<Slip> {
    word.chars().find_map(lookalike).or_else(|| decimal_comma(word))
}

pub(crate) fn decimal_comma(text: &str) -> Option<Slip> {
    let is_comma = |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    text.as_bytes().windows(3).any(is_comma).then(|| Slip {
        name: "a decimal comma, or a comma between thousands",
        help: "write numbers with a decimal point and no comma, as in 1200.5".into(),
    })
}

pub(crate) fn lookalike(letter: char) -> Option<Slip> {
    const FULL_WIDTH_SHIFT: u32 = '！' as u32 - '!' as u32;
    let (name, plain) = match letter {
        '，' => ("a full-width comma", ','),
        '、' => ("an ideographic comma", ','),
        '。' => ("an ideographic full stop", '.'),
        '【' => ("a full-width bracket", '['),
        '】' => ("a full-width bracket", ']'),
        '！'..='～' => ("a full-width character", char::from_u32(u32::from(letter) - FULL_WIDTH_SHIFT)?),
        '“' | '”' | '„' => ("a curly quote", '"'),
        '‘' | '’' => ("a curly quote", '\''),
        '−' | '–' | '—' | '‐' => ("a typographic dash", '-'),
        '\u{200b}'..='\u{200f}' => ("an invisible character", ' '),
        _ if letter.is_whitespace() && !letter.is_ascii() => ("a wide or no-break space", ' '),
        _ => return None,
    };
    let code = u32::from(letter);
    Some(Slip { name, help: format!("replace `{letter}` (U+{code:04X}) with a plain `{plain}`") })
}

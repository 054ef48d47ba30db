//! Tables of colours in the Cube format.

use super::{COPY_AGAIN, TextFile, text};
use crate::ColorTable;
use crate::error::{Place, Result};

const SIZES: std::ops::RangeInclusive<u32> = 2..=256;

pub(crate) fn read_color_table(name: &str, bytes: &[u8]) -> Result<ColorTable> {
    let text = text::decode(bytes);
    let (file, mut size, mut colors, mut offset) = (TextFile { name, text: &text }, None, Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        let are = |words: &[&str], wanted: f32| words.iter().all(|word| word.parse() == Ok(wanted));
        match words[..] {
            [] | ["TITLE", ..] => {}
            ["LUT_3D_SIZE", number] if number.parse().is_ok_and(|size| SIZES.contains(&size)) => {
                size = number.parse().ok()
            }
            ["LUT_3D_SIZE", ..] => {
                return Err(file.error(
                    offset,
                    format!("the size is not in {SIZES:?}"),
                    "export a smaller table",
                ));
            }
            ["DOMAIN_MIN", ..] if are(&words[1..], 0.0) => {}
            ["DOMAIN_MAX", ..] if are(&words[1..], 1.0) => {}
            ["LUT_3D_INPUT_RANGE", low, high] if are(&[low], 0.0) && are(&[high], 1.0) => {}
            [word, ..] if word.starts_with("LUT_") || word.starts_with("DOMAIN_") => {
                return Err(file.error(
                    offset,
                    "only a 3D table of colours from 0 to 1 is read",
                    "export one of those, for sRGB",
                ));
            }
            _ => {
                colors.push(file.triple(offset, words.into_iter(), "a colour needs three finite numbers")?)
            }
        }
        offset += line.len();
    }
    let size: u32 =
        size.ok_or_else(|| Place::whole(name).error("it has no LUT_3D_SIZE", "name a .cube file"))?;
    if colors.len() != size.pow(3) as usize {
        return Err(Place::whole(name).error(
            format!("it has {} colours, and its size needs {}", colors.len(), size.pow(3)),
            COPY_AGAIN,
        ));
    }
    Ok(ColorTable { size, colors })
}

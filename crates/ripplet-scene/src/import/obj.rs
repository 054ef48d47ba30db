//! Wavefront OBJ. Only vertices and faces are read, so a fault in a material or normal does no harm.

use super::{BAD_POINT, POINT_HELP, Soup, parse_point, text};
use crate::error::{Place, Result};

/// The vertices keep the file's order, so that a scene can name them by number.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Soup> {
    // A backslash continues a line.
    let text = &text::decode(bytes).replace("\\\n", " ");
    let error = |offset, cause: &str, help: &str| Place::start_of(name, text).at(offset).error(cause, help);
    let total = text.lines().filter(|line| line.split_whitespace().next() == Some("v")).count() as i64;
    let mut soup = Soup::default();
    for (offset, line) in text::lines(text) {
        let mut words = line.split('#').next().unwrap_or(line).split_whitespace();
        match words.next() {
            Some("v") => {
                soup.vertices.push(parse_point(words).ok_or_else(|| error(offset, BAD_POINT, POINT_HELP))?)
            }
            Some("f") => {
                let vertex = |corner: &str| {
                    // A negative number counts back from the last vertex so far.
                    let number: i64 = corner.split('/').next()?.parse().ok()?;
                    let index = if number < 0 { soup.vertices.len() as i64 + number } else { number - 1 };
                    (0..total).contains(&index).then_some(index as u32)
                };
                let Some(face) = words.map(vertex).collect::<Option<Vec<_>>>().filter(|face| face.len() >= 3)
                else {
                    let help = format!("the file's vertices are numbered from 1 to {total}");
                    return Err(error(offset, "a face needs three or more vertices that exist", &help));
                };
                soup.triangles.extend(face[1..].windows(2).map(|side| [face[0], side[0], side[1]]));
            }
            _ => {}
        }
    }
    Ok(soup)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n";

    #[test]
    fn faces_are_read_however_they_are_written() {
        for face in
            ["f 1 2 3 4", "f -4 -3 -2 -1 # a quad", "mtllib gone.mtl\nf 1/9/9 2//9 3/9\r\ng\nf\t1 3 \\\n4"]
        {
            let soup = read("a.obj", format!("\u{feff}{SQUARE}{face}").as_bytes()).unwrap();
            let corners = soup.triangles.iter().map(|triangle| triangle.map(|i| soup.vertices[i as usize]));
            assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum::<f32>(), 2.0, "{face}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        for line in ["f 1 2 5", "f 0 1 2", "f 1 2", "f -5 1 2", "v 0,5 1 2", "v nan 0 0", "v 1 2"] {
            let error = read("a.obj", format!("{SQUARE}{line}").as_bytes()).unwrap_err();
            assert!(error.to_string().starts_with("a.obj:5: "), "{error}");
        }
    }
}

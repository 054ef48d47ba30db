//! Wavefront OBJ. Only vertices and faces are read, so a fault in a material or normal does no harm.

use super::faces::Faces;
use super::{Soup, TextFile, limits, text};
use crate::error::Result;

/// The vertices keep the file's order, so that a scene can name them by number.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Soup> {
    let file = TextFile { name, text: &text::decode(bytes) };
    let count = |keyword| file.text.lines().filter(|line| words(line).next() == Some(keyword)).count();
    let total = count("v");
    limits::VERTICES.check(name, total)?;
    limits::TRIANGLES.check(name, count("f"))?;
    let (mut vertices, mut faces, mut face) = (Vec::with_capacity(total), Faces::default(), Vec::new());
    for (offset, statement) in statements(file.text) {
        let mut words = words(statement);
        match words.next() {
            Some("v") => vertices.push(file.point(offset, words)?),
            Some("f") => {
                let refuse = |word| {
                    let help = format!("the file's vertices are numbered from 1 to {total}");
                    file.bad_number(offset, word, "a face needs three or more vertices that exist", &help)
                };
                face.clear();
                for corner in words {
                    let index = vertex_index(corner, vertices.len()).filter(|&index| index < total);
                    face.push(index.ok_or_else(|| refuse(corner))? as u32);
                }
                if face.len() < 3 {
                    return Err(refuse(""));
                }
                faces.push(name, &face)?;
            }
            _ => {}
        }
    }
    Ok(faces.cut(vertices))
}

/// A negative number counts back from the last of the vertices `so_far`.
fn vertex_index(corner: &str, so_far: usize) -> Option<usize> {
    let number: isize = corner.split('/').next()?.parse().ok()?;
    if number < 0 { so_far.checked_add_signed(number) } else { 0usize.checked_add_signed(number - 1) }
}

fn words(statement: &str) -> impl Iterator<Item = &str> {
    let code = statement.split('#').next().unwrap_or(statement);
    code.split(|letter: char| letter.is_whitespace() || letter == '\\').filter(|word| !word.is_empty())
}

/// Each line, with those that a backslash joins to it. A line that starts a vertex or a face is never joined,
/// since the backslash before it only ends a Windows path.
fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = text::lines(text).peekable();
    let is_fresh = |line| matches!(words(line).next(), Some("v" | "f"));
    std::iter::from_fn(move || {
        let (start, mut last) = lines.next()?;
        let mut end = start + last.len();
        while last.trim_end().ends_with('\\')
            && let Some((_, next)) = lines.next_if(|&(_, next)| !is_fresh(next))
        {
            (last, end) = (next, end + next.len());
        }
        Some((start, &text[start..end]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n";

    #[test]
    fn faces_are_read_however_they_are_written() {
        for face in [
            "f 1 2 3 4",
            "# from C:\\parts\\\nf 1 2 3 4",
            "f -4 -3 -2 -1 # a quad",
            "mtllib gone.mtl\nf 1/9/9 2//9 3/9\r\ng\nf\t1 3 \\\n4",
        ] {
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

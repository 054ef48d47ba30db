//! Wavefront OBJ. Only vertices and faces are read, so a fault in a material or normal does no harm.

use super::{BAD_POINT, POINT_HELP, Soup, parse_point, text};
use crate::error::{Place, Result};
use ripplet::Vec3;

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Soup> {
    // A backslash continues a line.
    let text = text::decode(bytes).replace("\\\n", " ");
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let no_materials = |_: &_| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) =
        tobj::load_obj_buf(&mut geometry_lines(name, &text)?.as_bytes(), &options, no_materials)
            .map_err(|error| Place::whole(name).error(error.to_string(), "export the mesh again"))?;
    let mut soup = Soup::default();
    for tobj::Model { mesh, .. } in models {
        let first = soup.vertices.len() as u32;
        soup.vertices.extend(mesh.positions.as_chunks::<3>().0.iter().map(|&point| Vec3::from(point)));
        soup.triangles
            .extend(mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| first + i)));
    }
    Ok(soup)
}

/// The `v` and `f` lines, checked here because the library's errors give no line.
fn geometry_lines(name: &str, text: &str) -> Result<String> {
    let error = |offset, cause: &str, help: &str| Place::start_of(name, text).at(offset).error(cause, help);
    let total = text.lines().filter(|line| line.split_whitespace().next() == Some("v")).count() as i64;
    let (mut kept, mut so_far) = (String::new(), 0);
    for (offset, line) in text::lines(text) {
        let mut words = line.split('#').next().unwrap_or(line).split_whitespace();
        match words.next() {
            Some("v") => {
                parse_point(words.clone()).ok_or_else(|| error(offset, BAD_POINT, POINT_HELP))?;
                so_far += 1;
                kept.push('v');
                kept.extend(words.take(3).flat_map(|word| [" ", word]));
            }
            Some("f") => {
                let indices = words.map(|corner| corner.split('/').next().unwrap_or(corner));
                let exists = |i: &str| i.parse().is_ok_and(|i: i64| i != 0 && (-so_far..=total).contains(&i));
                if indices.clone().count() < 3 || !indices.clone().all(exists) {
                    let help = format!("the file's vertices are numbered from 1 to {total}");
                    return Err(error(offset, "a face needs three or more vertices that exist", &help));
                }
                kept.push('f');
                kept.extend(indices.flat_map(|index| [" ", index]));
            }
            _ => continue,
        }
        kept.push('\n');
    }
    Ok(kept)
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

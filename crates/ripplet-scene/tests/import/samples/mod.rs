//! One solid, written in every format and with every quirk, and one scene. They also seed the mutations and
//! the fuzzers.

pub mod gltf;
pub mod ply;

pub const SCENE: &str = include_str!("everything.toml");

/// A file's name, which says what is odd about it, and its bytes.
pub type Sample = (String, Vec<u8>);

#[derive(Clone)]
pub struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<Vec<u32>>,
}

impl Mesh {
    /// An L with legs of 2 along x and 3 along y, all 1 thick. A fan from the first corner of either end
    /// would reach outside it.
    pub fn bracket() -> Self {
        let outline = [[2.0, 1.0], [1.0, 1.0], [1.0, 3.0], [0.0, 3.0], [0.0, 0.0], [2.0, 0.0]];
        let vertices = [0.0, 1.0].into_iter().flat_map(|z| outline.map(|[x, y]| [x, y, z])).collect();
        let sides = (0..6).map(|i| vec![i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6]);
        Self { vertices, faces: sides.chain([vec![2, 1, 0, 5, 4, 3], (6..12).collect()]).collect() }
    }

    /// The bracket in fans from each face's second corner, which at the ends is the inner one.
    pub fn triangles() -> Self {
        let Self { vertices, faces } = Self::bracket();
        let fans = (faces.iter())
            .flat_map(|face| (2..face.len()).map(|i| vec![face[1], face[i], face[(i + 1) % face.len()]]));
        Self { vertices, faces: fans.collect() }
    }

    pub fn moved(self, map: impl Fn([f32; 3]) -> [f32; 3]) -> Self {
        Self { vertices: self.vertices.into_iter().map(map).collect(), ..self }
    }

    fn corners(&self, face: &[u32]) -> Vec<[f32; 3]> {
        face.iter().map(|&corner| self.vertices[corner as usize]).collect()
    }

    fn unwelded(&self) -> Self {
        let faces = (0..self.faces.len() as u32).map(|i| vec![3 * i, 3 * i + 1, 3 * i + 2]).collect();
        Self { vertices: self.corners(&self.faces.concat()), faces }
    }

    fn reversing_every(mut self, step: usize) -> Self {
        self.faces.iter_mut().step_by(step).for_each(|face| face.reverse());
        self
    }

    fn with(mut self, vertex: [f32; 3], faces: &[[u32; 3]]) -> Self {
        self.vertices.push(vertex);
        self.faces.extend(faces.iter().map(Vec::from));
        self
    }

    pub fn obj(&self) -> String {
        self.obj_with(|corner| (corner + 1).to_string())
    }

    fn obj_with(&self, corner: impl Fn(i64) -> String) -> String {
        let vertices = self.vertices.iter().map(|[x, y, z]| format!("v {x:?} {y:?} {z:?}\n"));
        let faces = self.faces.iter().map(|face| {
            format!("f {}\n", face.iter().map(|&i| corner(i.into())).collect::<Vec<_>>().join(" "))
        });
        vertices.chain(faces).collect()
    }

    pub fn ascii_stl(&self) -> String {
        let facets = self.faces.iter().map(|face| {
            let corners =
                self.corners(face).into_iter().map(|[x, y, z]| format!("vertex {x:e} {y:e} {z:e}\n"));
            format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", corners.collect::<String>())
        });
        format!("solid bracket\n{}endsolid bracket\n", facets.collect::<String>())
    }

    pub fn binary_stl(&self, header: &str, word: fn(u32) -> [u8; 4]) -> Vec<u8> {
        let facets = self.faces.iter().flat_map(|face| {
            let floats = [0.0; 3].into_iter().chain(self.corners(face).into_iter().flatten());
            floats.map(f32::to_bits).flat_map(word).chain([0, 0])
        });
        format!("{header:80}").bytes().chain(word(self.faces.len() as u32)).chain(facets).collect()
    }

    pub fn in_every_format(&self, name: &str) -> [Sample; 4] {
        [
            ("obj", self.obj().into()),
            ("stl", self.binary_stl("", u32::to_le_bytes)),
            ("ply", ply::write(self, "binary_little_endian", &ply::USUAL)),
            ("glb", gltf::File::of(self).glb()),
        ]
        .map(|(extension, bytes)| (format!("{name}.{extension}"), bytes))
    }
}

/// The text with a byte-order mark, in UTF-16, and with other line ends.
pub fn as_editors_save(name: &str, text: &str) -> [Sample; 5] {
    let (marked, windows) = (format!("\u{feff}{text}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    [
        ("bom", marked.as_str().into()),
        ("crlf", text.replace('\n', "\r\n").into()),
        ("cr", text.replace('\n', "\r").into()),
        ("utf-16le", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf-16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
    .map(|(quirk, bytes)| (format!("{quirk}-{name}"), bytes))
}

/// What is wrong with the triangles themselves, in every format.
pub fn flawed() -> Vec<Sample> {
    let clean = Mesh::triangles;
    let flaws = [
        ("clean", clean()),
        ("unwelded", clean().unwelded()),
        ("inward", clean().reversing_every(1)),
        ("mixed-winding", clean().reversing_every(3)),
        ("unwelded-and-mixed", clean().reversing_every(2).unwelded()),
        ("duplicate-faces", clean().with([9.0; 3], &[[1, 7, 6], [6, 1, 7], [7, 1, 6]])),
        ("zero-area-faces", clean().with([1.0, 0.0, 0.0], &[[0, 0, 1], [3, 3, 3], [4, 12, 5]])),
    ];
    flaws.iter().flat_map(|(name, mesh)| mesh.in_every_format(name)).collect()
}

pub fn obj() -> Vec<Sample> {
    let mesh = Mesh::bracket();
    let text = mesh.obj();
    let attributes = "vt 0 0\nvn 0 0 1\n".to_owned() + &mesh.obj_with(|i| format!("{}/1/1", i + 1));
    let files = [
        ("quads-and-n-gons", text.clone()),
        ("negative-indices", mesh.obj_with(|i| (i - 12).to_string()) + "v 9 9 9\n"),
        (
            "missing-material",
            format!("mtllib not here.mtl\no 支架\ng a\nusemtl steel\ns 1\n{text}l 1 2\np 3"),
        ),
        ("textures-and-normals", attributes),
        ("vertex-colours", text.replace("\nv", " 0.5 0.5 0.5\nv")),
        ("tabs-and-joined-lines", text.replace("f ", "f \\\n").replace(' ', " \t")),
    ];
    let files = files.map(|(name, text)| (format!("{name}.obj"), text.into()));
    files.into_iter().chain(as_editors_save("text.obj", &text)).collect()
}

pub fn stl() -> Vec<Sample> {
    let mesh = Mesh::triangles();
    let (text, binary) = (mesh.ascii_stl(), mesh.binary_stl("solid bracket\nfacet normal", u32::to_le_bytes));
    let files = [
        ("ascii", text.as_str().into()),
        ("capitals", text.to_uppercase().into()),
        ("several-solids", text.replacen("endfacet\n", "endfacet\nendsolid\nsolid\n", 3).into()),
        ("big-endian", mesh.binary_stl("", u32::to_be_bytes)),
        ("no-count", [&binary[..80], &[0; 4], &binary[84..]].concat()),
        ("padded", [&binary[..], &[0; 70]].concat()),
        ("binary-that-says-solid", binary),
    ];
    let files = files.map(|(name, bytes)| (format!("{name}.stl"), bytes));
    files.into_iter().chain(as_editors_save("text.stl", &text)).collect()
}

pub fn all() -> Vec<Sample> {
    [flawed(), obj(), stl(), ply::samples(), gltf::samples()].concat()
}

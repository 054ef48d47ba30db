//! One USD stage, as text. It lists all the samples of an attribute together, so each attribute is a channel of the store.

use super::cast::{Actor, Kind, Rigid};
use super::mesh::{Mesh, Placement};
use super::{Exporter, names};
use crate::Frame;
use ripplet::{Aabb, Quat, Vec3};
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

pub(super) const STAGE: &str = "scene.usda";

/// In spacings. Particles this small stay inside the liquid's surface, so a stage can show both.
const PARTICLE_WIDTH: f32 = 0.5;

/// An attribute in one frame.
struct Attribute {
    /// Its type and name.
    declaration: String,
    interpolation: Option<&'static str>,
    value: String,
}

impl Attribute {
    fn new(declaration: &str, value: impl Display) -> Self {
        Self { declaration: declaration.into(), interpolation: None, value: value.to_string() }
    }

    fn list(declaration: &str, items: impl IntoIterator<Item: Display>) -> Self {
        let mut value = String::from("[");
        for (index, item) in items.into_iter().enumerate() {
            // Writing to a string cannot fail.
            let _ = write!(value, "{}{item}", if index == 0 { "" } else { ", " });
        }
        Self { value: value + "]", ..Self::new(declaration, "") }
    }

    fn vectors(declaration: &str, vectors: impl IntoIterator<Item = Vec3>) -> Self {
        Self::list(declaration, vectors.into_iter().map(Triple))
    }

    fn per(self, interpolation: &'static str) -> Self {
        Self { interpolation: Some(interpolation), ..self }
    }

    fn metadata(&self) -> String {
        self.interpolation.map(|kind| format!(" (interpolation = \"{kind}\")")).unwrap_or_default()
    }

    fn write_constant(&self, file: &mut impl Write) -> io::Result<()> {
        writeln!(file, "{} = {}{}", self.declaration, self.value, self.metadata())
    }
}

struct Triple(Vec3);

impl Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:?}, {:?}, {:?})", self.0.x, self.0.y, self.0.z)
    }
}

fn quaternion(Quat { xyz: Vec3 { x, y, z }, w }: Quat) -> String {
    format!("({w:?}, {x:?}, {y:?}, {z:?})")
}

fn extent(bounds: Aabb) -> Attribute {
    let corners = if bounds.min.x <= bounds.max.x { [bounds.min, bounds.max] } else { [Vec3::ZERO; 2] };
    Attribute::vectors("float3[] extent", corners)
}

fn surface(actor: &Actor, mesh: &Mesh) -> Vec<Attribute> {
    let (normals, interpolation) = match actor.kind {
        Kind::Body | Kind::SoftBody | Kind::Figure | Kind::Form => {
            (mesh.corner_normals(&actor.creases), "faceVarying")
        }
        _ => (mesh.vertex_normals(), "vertex"),
    };
    let shortened = |normal: Vec3| Vec3::from(normal.to_array().map(|part| (part * 1e4).round() / 1e4));
    vec![
        extent(Aabb::from_points(mesh.positions.iter().copied())),
        Attribute::list("int[] faceVertexCounts", mesh.triangles.iter().map(|_| 3)),
        Attribute::list("int[] faceVertexIndices", mesh.triangles.as_flattened()),
        Attribute::vectors("point3f[] points", mesh.positions.iter().copied()),
        Attribute::vectors("normal3f[] normals", normals.into_iter().map(shortened)).per(interpolation),
    ]
}

fn particles(mesh: &Mesh, spacing: f32) -> Vec<Attribute> {
    let width = PARTICLE_WIDTH * spacing;
    let fields = mesh.fields.iter().map(|(name, values)| {
        let values = values.iter().map(|value| fmt::from_fn(move |f| write!(f, "{value:?}")));
        Attribute::list(&format!("float[] primvars:{name}"), values).per("vertex")
    });
    let own = [
        extent(Aabb::from_points(mesh.positions.iter().copied()).expanded(0.5 * width)),
        Attribute::vectors("point3f[] points", mesh.positions.iter().copied()),
        Attribute::list("int64[] ids", mesh.ids.iter().flatten()),
        Attribute::list("float[] widths", [width]).per("constant"),
    ];
    own.into_iter().chain(fields).collect()
}

/// One copy is a transform, and more are a point instancer. USD has angular velocities in degrees.
fn copies(placements: &[Placement]) -> Vec<Attribute> {
    let spin = |copy: &Placement| copy.movement.angular_velocity * 1f32.to_degrees();
    if let [only] = placements {
        return vec![
            Attribute::new("float3 xformOp:translate", Triple(only.pose.position)),
            Attribute::new("quatf xformOp:orient", quaternion(only.pose.rotation)),
            Attribute::new("custom vector3f velocity", Triple(only.velocity())),
            Attribute::new("custom vector3f angularVelocity", Triple(spin(only))),
        ];
    }
    let rotations = || placements.iter().map(|copy| quaternion(copy.pose.rotation));
    vec![
        Attribute::vectors("point3f[] positions", placements.iter().map(|copy| copy.pose.position)),
        // Older readers know only the first, which has half precision.
        Attribute::list("quath[] orientations", rotations()),
        Attribute::list("quatf[] orientationsf", rotations()),
        Attribute::vectors("vector3f[] velocities", placements.iter().map(|copy| copy.velocity())),
        Attribute::vectors("vector3f[] angularVelocities", placements.iter().map(spin)),
    ]
}

/// What an actor that is no body has in each frame.
fn points(actor: &Actor, mesh: &Mesh) -> Vec<Attribute> {
    let mut attributes = match actor.kind {
        Kind::Particles => particles(mesh, actor.spacing),
        _ => surface(actor, mesh),
    };
    attributes.push(Attribute::vectors("vector3f[] velocities", mesh.velocities.iter().copied()));
    attributes
}

fn turned_copies(exporter: &Exporter, placements: &[Placement]) -> Vec<Attribute> {
    copies(&placements.iter().map(|copy| copy.turned(exporter.up)).collect::<Vec<_>>())
}

pub(super) fn store_frame(exporter: &Exporter, number: u64, frame: &Frame) -> io::Result<()> {
    let moving = exporter.cast.actors.iter().filter(|actor| !actor.is_fixed());
    let attributes = moving.flat_map(|actor| match actor.kind {
        Kind::Body => turned_copies(exporter, &actor.placements(frame)),
        _ => points(actor, &exporter.cast.mesh(actor, frame, exporter.up)),
    });
    exporter
        .store
        .write(number, &attributes.map(|attribute| attribute.value.into_bytes()).collect::<Vec<_>>())
}

pub(super) fn write_stage(exporter: &Exporter, frames: u64) -> io::Result<()> {
    exporter.write(STAGE, |file| {
        let (rate, up, last) = (exporter.rate, exporter.up.name().to_uppercase(), frames.saturating_sub(1));
        writeln!(file, "#usda 1.0\n(\ndefaultPrim = \"World\"\nmetersPerUnit = 1\nupAxis = \"{up}\"")?;
        writeln!(file, "timeCodesPerSecond = {rate}\nframesPerSecond = {rate}")?;
        writeln!(file, "startTimeCode = 0\nendTimeCode = {last}\n)\n\ndef Xform \"World\"\n{{")?;
        let mut stage = Stage { exporter, file: &mut *file, frames, next_channel: 0 };
        exporter.cast.actors.iter().try_for_each(|actor| stage.actor(actor))?;
        writeln!(file, "def Scope \"Materials\"\n{{")?;
        exporter.cast.actors.iter().try_for_each(|actor| material(file, actor))?;
        writeln!(file, "}}\n}}")
    })
}

struct Stage<'a, W> {
    exporter: &'a Exporter,
    file: W,
    frames: u64,
    next_channel: usize,
}

impl<W: Write> Stage<'_, W> {
    fn actor(&mut self, actor: &Actor) -> io::Result<()> {
        if let Some(rigid) = &actor.rigid {
            return self.body(actor, rigid);
        }
        self.open_geometry(actor, &actor.identifier)?;
        points(actor, &actor.blank()).iter().try_for_each(|attribute| self.samples(attribute))?;
        writeln!(self.file, "}}\n")
    }

    fn body(&mut self, actor: &Actor, rigid: &Rigid) -> io::Result<()> {
        let (identifier, name, count) =
            (&actor.identifier, names::usd_string(&actor.name), rigid.start.len());
        let schema = if count == 1 { "Xform" } else { "PointInstancer" };
        writeln!(self.file, "def {schema} \"{identifier}\" (\ndisplayName = {name}\n)\n{{")?;
        for attribute in turned_copies(self.exporter, &rigid.start) {
            if rigid.is_fixed { attribute.write_constant(&mut self.file)? } else { self.samples(&attribute)? }
        }
        if count == 1 {
            writeln!(self.file, r#"uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]"#)?;
        } else {
            Attribute::list("int[] protoIndices", (0..count).map(|_| 0)).write_constant(&mut self.file)?;
            Attribute::list("int64[] ids", 0..count).write_constant(&mut self.file)?;
            writeln!(self.file, "rel prototypes = </World/{identifier}/shape>")?;
        }
        self.open_geometry(actor, "shape")?;
        let shape = surface(actor, &rigid.shape.clone().turned(self.exporter.up));
        shape.iter().try_for_each(|attribute| attribute.write_constant(&mut self.file))?;
        writeln!(self.file, "}}\n}}\n")
    }

    fn open_geometry(&mut self, actor: &Actor, prim: &str) -> io::Result<()> {
        let (file, name) = (&mut self.file, names::usd_string(&actor.name));
        let schema = if actor.kind == Kind::Particles { "Points" } else { "Mesh" };
        writeln!(file, "def {schema} \"{prim}\" (\ndisplayName = {name}")?;
        writeln!(file, "prepend apiSchemas = [\"MaterialBindingAPI\"]\n)\n{{")?;
        writeln!(file, "rel material:binding = </World/Materials/{}>", actor.identifier)?;
        Attribute::vectors("color3f[] primvars:displayColor", [actor.linear_color()]).write_constant(file)?;
        Attribute::list("float[] primvars:displayOpacity", [actor.opacity]).write_constant(file)?;
        if actor.kind != Kind::Particles {
            writeln!(file, "uniform token subdivisionScheme = \"none\"\nuniform bool doubleSided = 1")?;
        }
        Ok(())
    }

    /// Writes the next channel. Readers rebuild a mesh at every sample of its faces, so those are given only as they change.
    fn samples(&mut self, attribute: &Attribute) -> io::Result<()> {
        let (declaration, channel) = (&attribute.declaration, self.next_channel);
        self.next_channel += 1;
        let (is_topology, mut previous) = (declaration.starts_with("int[] face"), Vec::new());
        writeln!(self.file, "{declaration}{}", attribute.metadata())?;
        writeln!(self.file, "{}.timeSamples = {{", declaration.trim_start_matches("custom "))?;
        for number in 0..self.frames {
            let value = self.exporter.store.read(number, channel)?;
            if !is_topology || value != previous {
                write!(self.file, "{number}: ")?;
                self.file.write_all(&value)?;
                writeln!(self.file, ",")?;
            }
            previous = value;
        }
        writeln!(self.file, "}}")
    }
}

fn material(file: &mut impl Write, actor: &Actor) -> io::Result<()> {
    let (identifier, color) = (&actor.identifier, Triple(actor.linear_color()));
    writeln!(file, "def Material \"{identifier}\"\n{{")?;
    writeln!(file, "token outputs:surface.connect = </World/Materials/{identifier}/shader.outputs:surface>")?;
    writeln!(file, "def Shader \"shader\"\n{{\nuniform token info:id = \"UsdPreviewSurface\"")?;
    writeln!(file, "color3f inputs:diffuseColor = {color}\nfloat inputs:opacity = {}", actor.opacity)?;
    writeln!(file, "float inputs:roughness = {}\ntoken outputs:surface\n}}\n}}", actor.roughness())
}

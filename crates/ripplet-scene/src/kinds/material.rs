//! Materials, and the looks of liquids.

use super::mesh_file::MeshFiles;
use super::placement::COLOR;
use crate::error::Result;
use crate::graph::schema::{Kind, LENGTH, Param, SIGNED, Type};
use crate::graph::{Graph, Node};
use crate::{Color, LiquidForm, LiquidLook, Material, Quantity, Texture, Wrap, linear};
use ripplet::Vec3;

/// Beside the material that has them.
const MOST_LAYERS: usize = 3;
const SHARE: Type = Type::Number(0.0, 1.0);

static ANY_MATERIAL: [Type; 2] = [Type::Edge(&[&MATERIAL]), Type::Table(&MATERIAL)];
pub(crate) static MADE_OF: Param =
    Param::new("material", Type::Either(&ANY_MATERIAL), "How its surface looks in a render.");

static METALLIC: Param = Param::new("metallic", SHARE, "0 for paint, and 1 for bare metal.").default("0");
static ROUGHNESS: Param = Param::new("roughness", SHARE, "0 for a mirror, and 1 for chalk.").default("0.5");
static OPACITY: Param = Param::new("opacity", SHARE, "Under 1, what is behind shows through.").default("1");
static GLOW: Param = Param::new(
    "glow",
    Type::Number(0.0, 1e3),
    "Its own light, in its colour; 1 is as bright as it would be if lit.",
)
.default("0");
static TEXTURE: Param = Param::new(
    "texture",
    Type::File,
    "A PNG or JPEG picture that multiplies its colour, projected along each axis.",
);
static TILE: Param =
    Param::new("tile", LENGTH, "The length that one copy of the `texture` covers.").unit("m").default("1");
static LAYERS: Param = Param::new(
    "layers",
    Type::List(&Type::Table(&LAYER)),
    "On a height field, up to three materials that take over higher up.",
)
.default("[]");
pub(super) static MATERIAL: Kind =
    Kind::new("material", &[&COLOR, &METALLIC, &ROUGHNESS, &OPACITY, &GLOW, &TEXTURE, &TILE, &LAYERS]);

static ABOVE: Param =
    Param::new("above", SIGNED, "The height in the field at which it takes over.").unit("m").required();
static COVER: Param =
    Param::new("material", Type::Either(&ANY_MATERIAL), "What covers the ground there.").required();
static LAYER: Kind = Kind::new("layer", &[&ABOVE, &COVER]);

static FORM: Param = Param::new(
    "form",
    Type::Choice(&["surface", "spheres", "ellipsoids"]),
    "One clear body, or its particles; a surface if left out, unless it has a `color_by`.",
);
static COLOR_BY: Param = Param::new(
    "color_by",
    Type::Choice(&["speed", "pressure", "density"]),
    "Colours its particles, with a legend.",
);
static COLOR_RANGE: Param = Param::new(
    "color_range",
    Type::Tuple(2, &SIGNED),
    "The ends of that legend; chosen for you if left out.",
);
static CLARITY: Param = Param::new(
    "clarity",
    LENGTH,
    "The depth after which white light has the fluid's `color`; to suit the scene if left out.",
)
.unit("m");
static CLOUDINESS: Param =
    Param::new("cloudiness", SHARE, "How much it scatters: 1 hides all that is behind that depth.")
        .default("0.03");
static FOAM: Param = Param::new(
    "foam",
    Type::Flag,
    "Whether fast spray is white; so if left out, unless the fluid has a `color`.",
);
static REFRACTIVE_INDEX: Param =
    Param::new("refractive_index", Type::Number(1.0, 3.0), "Against air.").default("1.33");
pub(super) static LOOK_KIND: Kind =
    Kind::new("look", &[&FORM, &COLOR_BY, &COLOR_RANGE, &CLARITY, &CLOUDINESS, &FOAM, &REFRACTIVE_INDEX]);
pub(super) static LOOK: Param = Param::new(
    "look",
    Type::Either(&[Type::Edge(&[&LOOK_KIND]), Type::Table(&LOOK_KIND)]),
    "How a render draws it.",
)
.default("{}");

/// A node's own colour, or else its material's.
pub(crate) fn color_of(owner: &Node, graph: &Graph) -> Option<Color> {
    owner.optional(&COLOR).or_else(|| graph.node_at(owner, &MADE_OF)?.optional(&COLOR))
}

pub(crate) fn of(owner: &Node, graph: &Graph, files: &mut MeshFiles) -> Result<Option<Material>> {
    let Some(node) = graph.node_at(owner, &MADE_OF) else { return Ok(None) };
    let mut material = describe(node, color_of(owner, graph), files)?;
    let layers: Vec<&Node> = node.get(&LAYERS)?;
    if layers.len() > MOST_LAYERS {
        return Err(node.error(
            &LAYERS,
            format!("{} layers are over the limit of {MOST_LAYERS}", layers.len()),
            "use fewer",
        ));
    }
    for (layer, cover) in layers.into_iter().filter_map(|layer| Some((layer, graph.node_at(layer, &COVER)?)))
    {
        material.layers.push((layer.get(&ABOVE)?, describe(cover, cover.optional(&COLOR), files)?));
    }
    material.layers.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Some(material))
}

fn describe(node: &Node, color: Option<Color>, files: &mut MeshFiles) -> Result<Material> {
    let (texture, opacity, glow): (_, f32, f32) =
        (files.image(node, &TEXTURE)?, node.get(&OPACITY)?, node.get(&GLOW)?);
    let color = color.map(linear).or((texture.is_some() || glow > 0.0).then(|| Vec3::splat(1.0)));
    let texture = texture.map(|image| Texture { image, wraps: [Wrap::Repeat; 2], is_blocky: false });
    Ok(Material {
        color,
        opacity,
        is_blended: opacity < 1.0,
        cutoff: if texture.is_some() && opacity == 1.0 { 0.5 } else { 0.0 },
        metallic: node.get(&METALLIC)?,
        roughness: node.get(&ROUGHNESS)?,
        glow: color.unwrap_or_default() * glow,
        textures: [texture.clone(), None, None, None, texture.filter(|_| glow > 0.0)],
        tile: node.get(&TILE)?,
        ..Material::default()
    })
}

pub(crate) fn look_of(fluid: &Node, graph: &Graph) -> Result<LiquidLook> {
    let node = graph.nodes_at(fluid, &LOOK)?[0];
    let color_by = node.optional(&COLOR_BY).map(|word| match word {
        "speed" => Quantity::Speed,
        "pressure" => Quantity::Pressure,
        _ => Quantity::Density,
    });
    let form = match (node.optional(&FORM), color_by) {
        (Some("surface"), Some(_)) => {
            return Err(node.error(
                &COLOR_BY,
                "a surface has the fluid's own colour",
                "set form = \"spheres\"",
            ));
        }
        (Some("surface") | None, None) => LiquidForm::Surface,
        (Some("ellipsoids"), _) => LiquidForm::Ellipsoids,
        _ => LiquidForm::Spheres,
    };
    let color_range: Option<[f32; 2]> = node.optional(&COLOR_RANGE);
    if color_range.is_some_and(|[low, high]| low >= high) {
        return Err(node.error(&COLOR_RANGE, "the range is empty", "give the lower end first"));
    }
    Ok(LiquidLook {
        form,
        color_by,
        color_range,
        clarity: node.optional(&CLARITY),
        cloudiness: node.get(&CLOUDINESS)?,
        has_foam: node.optional(&FOAM).unwrap_or(!fluid.has(&COLOR)),
        refractive_index: node.get(&REFRACTIVE_INDEX)?,
    })
}

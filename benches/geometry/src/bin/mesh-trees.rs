//! Times a tree of oriented boxes against one of axis-aligned boxes, at finding the near triangles of two
//! meshes. Both trees have the same branches, and are tested on the six axes of their faces.

use ripplet_geometry::{Aabb, Obb, Pose, Quat, Vec3, closest_on_triangle, vec3};
use std::f32::consts::TAU;
use std::time::Instant;

type Triangle = [Vec3; 3];

struct Tree {
    aligned: Aabb,
    oriented: Obb,
    children: Result<Box<[Tree; 2]>, Triangle>,
}

impl Tree {
    fn new(triangles: &mut [Triangle]) -> Self {
        let aligned = Aabb::from_points(triangles.as_flattened().iter().copied());
        let oriented = Obb::around(triangles.as_flattened()).expect("the corners are finite");
        if let [only] = *triangles {
            return Self { aligned, oriented, children: Err(only) };
        }
        let axis = (0..3).find(|&axis| aligned.size()[axis] == aligned.size().max_element()).unwrap_or(0);
        triangles.sort_by(|a, b| (a[0] + a[1] + a[2])[axis].total_cmp(&(b[0] + b[1] + b[2])[axis]));
        let (low, high) = triangles.split_at_mut(triangles.len() / 2);
        Self { aligned, oriented, children: Ok(Box::new([Self::new(low), Self::new(high)])) }
    }

    /// Counts the corners of `other`'s triangles that are within `reach` of one of this tree's.
    fn near(&self, other: &Self, pose: &Pose, reach: f32, are_near: &impl Fn(&Self, &Self) -> bool) -> usize {
        let is_larger = || self.aligned.size().max_element() > other.aligned.size().max_element();
        match (&self.children, &other.children) {
            _ if !are_near(self, other) => 0,
            (Ok(own), theirs) if theirs.is_err() || is_larger() => {
                own.iter().map(|child| child.near(other, pose, reach, are_near)).sum()
            }
            (_, Ok(theirs)) => theirs.iter().map(|child| self.near(child, pose, reach, are_near)).sum(),
            (Err(corners @ [a, b, c]), Err(theirs)) => {
                let gaps = theirs.map(|corner| pose.to_world(corner)).map(|corner| {
                    let weights = closest_on_triangle(corner, *corners);
                    (*a * weights.x + *b * weights.y + *c * weights.z - corner).length()
                });
                gaps.into_iter().filter(|&gap| gap < reach).count()
            }
            (Ok(_), Err(_)) => unreachable!("the first branch takes it"),
        }
    }
}

/// Whether a box at `offset`, with these axes, is within `reach` of one at the origin on all six axes.
#[inline]
fn boxes_are_near(offset: Vec3, axes @ [x, y, z]: [Vec3; 3], [own, other]: [Vec3; 2], reach: f32) -> bool {
    let gaps = offset.abs() - (own + x.abs() * other.x + y.abs() * other.y + z.abs() * other.z) * 0.5;
    gaps.max_element() <= reach
        && (0..3).all(|i| axes[i].dot(offset).abs() - 0.5 * (other[i] + axes[i].abs().dot(own)) <= reach)
}

/// A ring about y, of radius 1 to the middle of a tube of radius 0.2.
fn ring(columns: u16) -> Vec<Triangle> {
    let at = |i: u16, j: u16| {
        let [(sin, cos), (rise, out)] =
            [i, 4 * j].map(|step| (TAU * f32::from(step) / f32::from(columns)).sin_cos());
        vec3((1.0 + 0.2 * out) * cos, 0.2 * rise, (1.0 + 0.2 * out) * sin)
    };
    let cells = (0..columns).flat_map(|i| (0..columns / 4).map(move |j| (i, j)));
    cells
        .flat_map(|(i, j)| [at(i, j + 1), at(i + 1, j)].map(|third| [at(i, j), at(i + 1, j + 1), third]))
        .collect()
}

fn main() {
    let stacked = Pose { position: vec3(0.05, 0.4, 0.0), rotation: Quat::from_axis_angle(Vec3::Y, 0.7) };
    let linked = Pose { position: vec3(1.6, 0.0, 0.0), rotation: Quat::from_axis_angle(Vec3::X, 1.4) };
    println!(
        "ms for two rings that touch, at a reach of 5% of their size, as the narrow phase has, and of 0.5%"
    );
    for columns in [32, 128] {
        let (triangles, tree) = (ring(columns).len(), Tree::new(&mut ring(columns)));
        for (name, pose, reach) in [0.12, 0.012]
            .into_iter()
            .flat_map(|reach| [("stacked", stacked, reach), ("linked", linked, reach)])
        {
            let axes @ [x, y, z] = pose.rotation.axes();
            let aligned = |a: &Tree, b: &Tree| {
                let center = b.aligned.center();
                let offset = pose.position + x * center.x + y * center.y + z * center.z - a.aligned.center();
                boxes_are_near(offset, axes, [a.aligned.size(), b.aligned.size()], reach)
            };
            let oriented = |a: &Tree, b: &Tree| {
                let Pose { position, rotation } = (pose * b.oriented.pose).relative_to(&a.oriented.pose);
                boxes_are_near(position, rotation.axes(), [a.oriented.size, b.oriented.size], reach)
            };
            let searches: [&dyn Fn() -> usize; 2] =
                [&|| tree.near(&tree, &pose, reach, &aligned), &|| tree.near(&tree, &pose, reach, &oriented)];
            assert_eq!(searches[0](), searches[1](), "the trees find different corners");
            let mut least = [f64::INFINITY; 2];
            for which in [0, 1].repeat(15) {
                let start = Instant::now();
                std::hint::black_box(searches[which]());
                least[which] = least[which].min(1e3 * start.elapsed().as_secs_f64());
            }
            let [aligned, oriented] = least;
            println!(
                "  {triangles:5} triangles, {name:<7} reach {reach:<5}: aligned {aligned:7.3}, oriented {oriented:7.3}"
            );
        }
    }
}

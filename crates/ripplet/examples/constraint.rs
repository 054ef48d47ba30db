//! Two constraints of a user's own on one rope: a rail that its top slides along, and a tether between its ends.

use ripplet::{Constraint, ConstraintRows, Error, Rope, Vec3, World};

/// An equality: the vertex stays on the x axis.
struct Rail(u32);

impl Constraint for Rail {
    fn rows(&self, _time: f64, positions: &[Vec3], rows: &mut ConstraintRows) -> Result<(), Error> {
        let at = positions[self.0 as usize];
        rows.equality(at.y, &[(self.0, Vec3::Y)], 0.0)?;
        rows.equality(at.z, &[(self.0, Vec3::Z)], 0.0)
    }
}

/// An inequality: two vertices are at most `length` apart.
struct Tether {
    ends: [u32; 2],
    length: f32,
}

impl Constraint for Tether {
    fn rows(&self, _time: f64, positions: &[Vec3], rows: &mut ConstraintRows) -> Result<(), Error> {
        let [from, to] = self.ends;
        let span = positions[to as usize] - positions[from as usize];
        let along = span.normalize_or_zero();
        rows.inequality(self.length - span.length(), &[(from, along), (to, -along)], 0.0)
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let rope = Rope::between(Vec3::ZERO, Vec3::X * 0.4, 20).length(1.0).drag(2.0);
    let rope = world.add_rope(rope)?;
    world.add_constraint(rope, Rail(0))?;
    world.add_constraint(rope, Tether { ends: [0, 20], length: 0.5 })?;
    for _ in 0..300 {
        world.step(1.0 / 60.0)?;
    }
    let points = world.deformable(rope)?.positions();
    println!("The top has slid to {:.3?}.", points[0].to_array());
    println!("The other end hangs {:.3} m from it.", (points[20] - points[0]).length());
    Ok(())
}

//! How a user describes a cloth, and the checks on that description.

use super::Sheet;
use super::fabric::{Fabric, Material};
use crate::error::{Check, FASTEST};
use crate::rigid::DEFAULT_GROUPS;
use crate::{ClothId, Error, Pose, Quat, Vec3, World, vec3};

/// The most vertices that one cloth may have.
pub const MAX_CLOTH_VERTICES: usize = 4_000_000;

const CHECK: Check = Check("cloth");

/// Which vertices of a cloth are held in place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pins {
    /// All four edges.
    Edges,
    /// The four corners.
    Corners,
    /// These vertices. A grid numbers them along x first: `row * (cells_x + 1) + column`.
    Vertices(Vec<u32>),
}

/// Describes a cloth for [`World::add_cloth`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Cloth {
    size: [f32; 2],
    cells: [u32; 2],
    gather: [f32; 2],
    pose: Pose,
    pub(super) velocity: Vec3,
    material: Material,
    pins: Pins,
    pub(super) groups: u32,
}

impl Cloth {
    /// A level rectangle of `size` metres along x and z, centred on its position.
    pub fn grid(size: [f32; 2], cells: [u32; 2]) -> Self {
        Self {
            size,
            cells,
            gather: [1.0; 2],
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            material: Material {
                area_density: 0.2,
                stretch_stiffness: 5000.0,
                shear_stiffness: None,
                bend_stiffness: 1e-5,
                friction: 0.5,
                thickness: 0.005,
                drag: 0.0,
            },
            pins: Pins::Vertices(Vec::new()),
            groups: DEFAULT_GROUPS,
        }
    }

    /// Where its centre is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How it is turned about its centre.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// The velocity of its free vertices, in m/s.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// The groups that queries and triggers know it by, one for each bit; the lowest bit by default.
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Starts it drawn in to these fractions of its size, so that it hangs slack between its pins.
    pub fn gather(self, gather: [f32; 2]) -> Self {
        Self { gather, ..self }
    }

    /// Holds vertices where they start. None are held by default.
    pub fn pin(self, pins: Pins) -> Self {
        Self { pins, ..self }
    }

    /// Mass per area in kg/m², 0.2 by default.
    pub fn area_density(mut self, area_density: f32) -> Self {
        self.material.area_density = area_density;
        self
    }

    /// Tension per width and per strain along the weave, in N/m. 5000 by default.
    pub fn stretch_stiffness(mut self, stiffness: f32) -> Self {
        self.material.stretch_stiffness = stiffness;
        self
    }

    /// The stiffness of each cell's diagonal, in N/m. A fiftieth of the stretch stiffness by default.
    pub fn shear_stiffness(mut self, stiffness: f32) -> Self {
        self.material.shear_stiffness = Some(stiffness);
        self
    }

    /// Bending moment per width and per curvature along the weave, in N m. 1e-5, that of a shirt, by default.
    pub fn bend_stiffness(mut self, stiffness: f32) -> Self {
        self.material.bend_stiffness = stiffness;
        self
    }

    /// The coefficient of friction, 0.5 by default. With a body it takes the geometric mean.
    pub fn friction(mut self, friction: f32) -> Self {
        self.material.friction = friction;
        self
    }

    /// Its thickness in metres, 0.005 by default. Vertices rest half of it away from bodies.
    pub fn thickness(mut self, thickness: f32) -> Self {
        self.material.thickness = thickness;
        self
    }

    /// The rate at which every vertex loses its velocity, in 1/s. None by default.
    pub fn drag(mut self, drag: f32) -> Self {
        self.material.drag = drag;
        self
    }

    fn check(&self) -> Result<(), Error> {
        let vertices = (f64::from(self.cells[0]) + 1.0) * (f64::from(self.cells[1]) + 1.0);
        if self.cells.contains(&0) || vertices > MAX_CLOTH_VERTICES as f64 {
            let limit = format!("must be at least 1 each way and give at most {MAX_CLOTH_VERTICES} vertices");
            return CHECK.refuse("cells", format!("{limit}, but is {:?}", self.cells));
        }
        for axis in 0..2 {
            CHECK.within("size", self.size[axis], 1e-5 * self.cells[axis] as f32..=1e5)?;
            CHECK.within("gather", self.gather[axis], 0.05..=1.0)?;
        }
        let material = &self.material;
        CHECK.within("area_density", material.area_density, 1e-6..=1e6)?;
        CHECK.within("stretch_stiffness", material.stretch_stiffness, 1e-6..=1e12)?;
        CHECK.within("shear_stiffness", material.shear_stiffness.unwrap_or(0.0), 0.0..=1e12)?;
        CHECK.within("bend_stiffness", material.bend_stiffness, 0.0..=1e9)?;
        CHECK.within("friction", material.friction, 0.0..=1e3)?;
        CHECK.within("thickness", material.thickness, 1e-6..=1e3)?;
        CHECK.within("drag", material.drag, 0.0..=1e6)?;
        CHECK.vector("velocity", self.velocity, FASTEST)?;
        if let Pins::Vertices(pins) = &self.pins
            && let Some(pin) = pins.iter().find(|&&pin| f64::from(pin) >= vertices)
        {
            return CHECK.refuse("pin", format!("names vertex {pin}, but the last is {}", vertices - 1.0));
        }
        Ok(())
    }

    /// The column and row of each vertex.
    fn sites(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let [columns, rows] = self.cells;
        (0..=rows).flat_map(move |row| (0..=columns).map(move |column| [column, row]))
    }

    /// Diagonals alternate, so that the cloth has no preferred direction of shear.
    fn triangles(&self) -> Vec<[u32; 3]> {
        let [columns, rows] = self.cells;
        let cells = self.sites().filter(|&[column, row]| column < columns && row < rows);
        cells
            .flat_map(|[column, row]| {
                let a = row * (columns + 1) + column;
                let (b, c, d) = (a + 1, a + columns + 2, a + columns + 1);
                if (column + row) % 2 == 0 { [[a, c, b], [a, d, c]] } else { [[a, d, b], [b, d, c]] }
            })
            .collect()
    }

    fn pinned(&self) -> Vec<bool> {
        let on_rim = |site: [u32; 2], axis: usize| site[axis] == 0 || site[axis] == self.cells[axis];
        let mut pinned: Vec<bool> = (self.sites())
            .map(|site| match self.pins {
                Pins::Edges => on_rim(site, 0) || on_rim(site, 1),
                Pins::Corners => on_rim(site, 0) && on_rim(site, 1),
                Pins::Vertices(_) => false,
            })
            .collect();
        if let Pins::Vertices(pins) = &self.pins {
            pins.iter().for_each(|&pin| pinned[pin as usize] = true);
        }
        pinned
    }
}

impl Cloth {
    fn build(self, gravity: Vec3) -> Result<Sheet, Error> {
        self.check()?;
        let pose = CHECK.pose(self.pose.position, self.pose.rotation)?;
        let along = |site: [u32; 2], axis: usize| {
            (site[axis] as f32 / self.cells[axis] as f32 - 0.5) * self.size[axis]
        };
        let rest: Vec<Vec3> = self.sites().map(|site| vec3(along(site, 0), 0.0, along(site, 1))).collect();
        let gather = vec3(self.gather[0], 1.0, self.gather[1]);
        let positions = rest.iter().map(|&point| pose.to_world(point.scale(gather))).collect();
        let fabric = Fabric::new(&rest, self.triangles(), &self.pinned(), self.material);
        Ok(Sheet::new(self, fabric, positions, gravity))
    }
}

impl World {
    /// Adds a cloth.
    pub fn add_cloth(&mut self, cloth: Cloth) -> Result<ClothId, Error> {
        let sheet = cloth.build(self.state.gravity)?;
        let generation = self.state.next_generation();
        Ok(ClothId(self.state.cloths.insert(sheet, generation)))
    }

    /// Changes a cloth's material or pins. `change` gets the description that it was made from. Its vertices stay
    /// where they are, unless it is given another grid or pose, which makes it start afresh.
    pub fn change_cloth(&mut self, id: ClothId, change: impl FnOnce(Cloth) -> Cloth) -> Result<(), Error> {
        let index = self.state.cloths.find(id)?;
        let old = &self.state.cloths[index];
        let mut new = change(Cloth::clone(&old.description)).build(self.state.gravity)?;
        let layout = |cloth: &Cloth| (cloth.size, cloth.cells, cloth.gather, cloth.pose);
        if layout(&new.description) == layout(&old.description) {
            new.positions.clone_from(&old.positions);
            for (vertex, velocity) in new
                .velocities
                .iter_mut()
                .enumerate()
                .filter(|(vertex, _)| new.fabric.inverse_masses[*vertex] > 0.0)
            {
                *velocity = old.velocities[vertex];
            }
        }
        self.state.wake_cloth(index);
        self.state.cloths[index] = new;
        self.state.index.outdate();
        Ok(())
    }

    /// Removes a cloth, and wakes what it held. Its handle is stale from now on.
    pub fn remove_cloth(&mut self, id: ClothId) -> Result<(), Error> {
        let index = self.state.cloths.find(id)?;
        self.state.wake_cloth(index);
        self.state.cloths.remove(index);
        self.state.index.outdate();
        Ok(())
    }
}

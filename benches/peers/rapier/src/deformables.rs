//! Cloth and soft cubes, at the cheapest settings that meet their bounds. benches/README.md explains them.

use bench_scenes::{Cloth, SoftPile};
use rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, SoftBodyBuilder, SoftBodyCellModel, SoftBodyHandle, SoftBodyMaterial,
    SpringCoefficients, Vector,
};

const CLOTH_SUBSTEPS: usize = 44;
const PILE_SUBSTEPS: usize = 5;
/// In each substep.
const PILE_PASSES: usize = 2;
/// In Hz. Far above the rate of substeps, a spring is as stiff as the solver can make it.
const EDGE_FREQUENCY: f32 = 1e6;
const CELL_DAMPING_RATIO: f32 = 0.01;
/// In metres. The default suits bodies of a metre.
const PREDICTION_DISTANCE: f32 = 0.002;

pub fn add_cloth(world: &mut PhysicsWorld, cloth: &Cloth) -> SoftBodyHandle {
    spend_only_on_solving(world, CLOTH_SUBSTEPS, 1);
    let edge_softness = SpringCoefficients::new(EDGE_FREQUENCY, 1.0);
    let sheet = SoftBodyBuilder::new(cloth.vertices().into_iter().map(Vector::from).collect())
        .edges(cloth.edges())
        .bend_edges(second_neighbours(cloth.resolution))
        .material(SoftBodyMaterial { edge_softness, ..SoftBodyMaterial::default() })
        .mass(cloth.mass)
        .pinned_particles(cloth.pinned)
        .no_surface_collider();
    insert(world, sheet)
}

pub fn add_cubes(world: &mut PhysicsWorld, pile: &SoftPile) -> Vec<SoftBodyHandle> {
    spend_only_on_solving(world, PILE_SUBSTEPS, PILE_PASSES);
    world.integration_parameters.normalized_prediction_distance = PREDICTION_DISTANCE;
    let material = SoftBodyMaterial {
        young_modulus: pile.young_modulus,
        poisson_ratio: pile.poisson_ratio,
        elastic_damping_ratio: CELL_DAMPING_RATIO,
        ..SoftBodyMaterial::default()
    };
    let count = pile.cells as usize + 1;
    let cube = SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.5 * pile.side), count, count, count)
        .cell_model(SoftBodyCellModel::Corotational)
        .material(material)
        .mass(pile.density * pile.side.powi(3))
        // The cube's surface takes the place of this shape.
        .surface_collider(ColliderBuilder::ball(1.0).friction(pile.pit.friction));
    pile.centres.iter().map(|&centre| insert(world, cube.clone().translated(centre.into()))).collect()
}

/// Along rows and columns, which is how Rapier's own cloth resists bending.
fn second_neighbours(count: u32) -> Vec<[u32; 2]> {
    let along_rows =
        (0..count * count).filter(|index| index % count + 2 < count).map(|index| [index, index + 2]);
    along_rows.chain((0..count * (count - 2)).map(|index| [index, index + 2 * count])).collect()
}

fn spend_only_on_solving(world: &mut PhysicsWorld, substeps: usize, passes: usize) {
    let parameters = &mut world.integration_parameters;
    parameters.num_solver_iterations = substeps;
    parameters.num_internal_pgs_iterations = passes;
    parameters.num_internal_stabilization_iterations = 0;
    parameters.max_ccd_substeps = 0;
    parameters.soft_bodies.max_extra_substeps = 0;
    let recovery = &mut parameters.soft_bodies.recovery;
    recovery.inverted_cell_detection = false;
    recovery.self_crossing_detection = false;
    recovery.cross_body_detection = false;
    recovery.overlap_constraints = false;
}

fn insert(world: &mut PhysicsWorld, body: SoftBodyBuilder) -> SoftBodyHandle {
    world.insert_soft_body(body.can_sleep(false).additional_pgs_iterations(0))
}

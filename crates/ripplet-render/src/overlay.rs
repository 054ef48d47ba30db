//! Lines that may be drawn over a scene.

use ripplet::DebugLayer;

/// Lines over a picture. A frame must have been asked for an overlay's [layers](Self::layers), and a
/// [shot](crate::Shot::has_wireframe) for the wireframe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// The edges of triangles.
    Wireframe,
    /// Contact points and their normals.
    Contacts,
    /// The anchors and axes of joints.
    Joints,
    /// The boxes of the broad phase.
    Boxes,
    /// The outlines of bodies, coloured by whether they sleep.
    Sleep,
}

impl Overlay {
    /// Every one.
    pub const ALL: [Self; 5] = [Self::Wireframe, Self::Contacts, Self::Joints, Self::Boxes, Self::Sleep];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wireframe => "wireframe",
            Self::Contacts => "contacts",
            Self::Joints => "joints",
            Self::Boxes => "boxes",
            Self::Sleep => "sleep",
        }
    }

    /// The engine's layers that it shows.
    pub fn layers(self) -> &'static [DebugLayer] {
        match self {
            Self::Wireframe => &[],
            Self::Contacts => &[DebugLayer::Contacts],
            Self::Joints => &[DebugLayer::Joints],
            Self::Boxes => &[DebugLayer::Tree],
            Self::Sleep => &[DebugLayer::Shapes, DebugLayer::SleepingShapes],
        }
    }
}
